"""A flock that flies between towers, and circles its roost."""

from __future__ import annotations

from itertools import product
from typing import Any

from bpy.types import Scene

from .kit import SceneBuilder, configure
from .shapes import DARK, GRASS, RED, WHITE, Shape

FLIGHT = {"movement": "FLY", "flocking": 1.0, "speed": 6.0, "least_speed": 3.5, "goal": "TARGET"}


def bird() -> Any:
    shape = Shape().cone((0, -0.1, 0), (0, 0.22, 0), 0.05, DARK, tip=0.01, sides=6)
    shape.cone((0, -0.1, 0), (0, -0.2, 0), 0.05, DARK, tip=0.005, sides=6)
    wings = [(0.34, 0.08, 0.11, 0.04), (0.16, -0.08, 0.06, 0.07), (0, -0.08, 0.08, 0.02)]
    wings += [(-x, *rest) for x, *rest in wings[1::-1]]  # type: ignore[misc]
    return shape.sheet([[(x, front, z), (x, back, z)] for x, front, back, z in wings], DARK).data("Bird")


def add_flock(builder: SceneBuilder, start: tuple[float, float, float], roost: Any, rows: int, columns: int) -> None:
    mesh = bird()
    for row, column in product(range(rows), range(columns)):
        at = start[0] - 1.5 * row, start[1] + 1.5 * (column - columns / 2), start[2] + 0.6 * ((row + 2 * column) % 4)
        configure(builder.add("Bird", mesh, at, 0), role="AGENT", target=roost, **FLIGHT)


def flock(scene: Scene) -> None:
    builder = SceneBuilder(scene, 16)
    builder.camera((5, -21, 6), (-1, 0, 7.4), lens=30)
    builder.ground(GRASS)
    for at, height in (((-7, 0.5), 11), ((0, -3), 9), ((3, 3.5), 12)):
        tower = Shape().cone((0, 0, 0), (0, 0, height), 1.3, WHITE, tip=1.0)
        builder.add("Tower", tower.cone((0, 0, height), (0, 0, height + 2.2), 1.3, RED, tip=0.0), at)
    for x, y in ((-16, 12), (-9, 17), (9, 16), (16, 8), (-24, 20), (0, 24)):
        builder.tree((x, y), 1.2)
    add_flock(builder, (-22, 0, 5.5), builder.target("Roost", (14, 0, 8)), 10, 6)
