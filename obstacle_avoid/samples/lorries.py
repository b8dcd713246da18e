"""A bus and an articulated lorry, rigged, at the world's origin and facing -Y."""

from __future__ import annotations

import math
from typing import Any

from ..blender.setup.cars import make_car, make_trailer
from .kit import SceneBuilder, configure
from .shapes import DARK, GREY, ORANGE, RED, WHITE, Shape


def tyres(builder: SceneBuilder, *axles: float) -> list[Any]:
    shapes = (Shape().cone((x - 0.2, y, 0.5), (x + 0.2, y, 0.5), 0.5, DARK) for x in (-1, 1) for y in axles)
    return [builder.add("Tyre", shape) for shape in shapes]


def bus(builder: SceneBuilder) -> Any:
    body = Shape().box((-1.25, -5.5, 0.4), (1.25, 5.5, 3.1), ORANGE).box((-1.26, -5.51, 1.7), (1.26, 5.2, 2.7), DARK)
    rig = make_car(builder.scene, [builder.add("Body", body), *tyres(builder, -3, 2.5)], "NEG_Y")
    rig.name = "Bus"
    return configure(rig, max_steer=math.radians(48))


def lorry(builder: SceneBuilder) -> Any:
    cab = Shape().box((-1.2, -3, 1.05), (1.2, -0.9, 3.2), RED)
    cab.box((-1.22, -3.02, 2.1), (1.22, -2.1, 2.9), DARK).box((-0.7, -3, 0.5), (0.7, 2.2, 1.15), GREY)
    rig = make_car(builder.scene, [builder.add("Cab", cab), *tyres(builder, -2, 1.5)], "NEG_Y")
    load = builder.add("Load", Shape().box((-1.25, 0.6, 1.2), (1.25, 10.5, 3.8), WHITE))
    make_trailer(builder.scene, rig, [load, *tyres(builder, 7.6, 8.8)])
    rig.name = "Lorry"
    return rig
