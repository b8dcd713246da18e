"""Samples with cars."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from bpy.types import Scene

from .car_model import add_car, parked_car
from .kit import ASPHALT, BLUE, GRASS, ORANGE, RED, WHITE, WOOD, XY, Colour, Set, Shape, configure


def car(stage: Set, name: str, colour: Colour, at: XY, heading: float, **settings: Any) -> Any:
    obj = add_car(stage.scene, stage.scene.collection, colour)
    obj.name, obj.location, obj.rotation_euler.z = name, (*at, 0)[:3], math.radians(heading + 90)
    return configure(obj, **settings)


def road(scene: Scene) -> None:
    def centre(x: float) -> XY:
        return x, 5 * math.sin(x / 16), 0.0

    stage = Set(scene, 15)
    stage.camera((70, -24, 20), (38, 1, -1), lens=40)
    stage.ground(GRASS, height=-0.02)
    stage.ribbon("Road", centre, [np.arange(-60.0, 120).tolist()], 5, -5, ASPHALT)
    dashes = stage.ribbon("Markings", centre, [(x, x + 1, x + 2) for x in range(-60, 118, 5)], 0.08, -0.08, WHITE)
    configure(dashes, role="IGNORE").location.z = 0.004
    stage.add("Parked Car", parked_car(BLUE), (20, centre(20)[1] - 0.7), heading=6)
    stage.block("Crate", (41, 1.9, 0), (42.6, 3.5, 1.3), WOOD)
    for x, y in ((58, -3.0), (58.6, -3.9), (59.4, -3.1)):
        stage.add(
            "Barrel",
            Shape().cone((0, 0, 0), (0, 0, 1), 0.35, ORANGE).cone((0, 0, 0.55), (0, 0, 0.75), 0.355, WHITE),
            (x, y),
        )
    for index, x in enumerate(range(-20, 70, 7)):
        stage.tree((x, centre(x)[1] + (9 + index % 3 * 2) * (-1 if index % 2 and x < 35 else 1)), 1 + index % 4 * 0.15)
    path = stage.curve("Lane", [centre(x) for x in range(0, 82, 2)])
    car(stage, "Car", RED, (0, 0), 17, goal="PATH", path=path, use_planning=False)
