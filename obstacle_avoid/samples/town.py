"""A town of four blocks, with lanes, signals and crossings, a bus, a lorry, cars and people."""

from __future__ import annotations

import math
from itertools import product

import numpy as np
from bpy.types import Scene

from ..blender.properties import settings_of
from ..blender.setup.streets import add_signals
from ..blender.setup.traffic import scatter_cars
from .actors import car, person
from .kit import SceneBuilder, configure
from .lorries import bus, lorry
from .shapes import ASPHALT, BLUE, GRASS, GREY, RED, TEAL, WHITE, WOOD, YELLOW, Shape

BLOCK, LANE, KERB, PAVEMENT = 80, 1.75, 4.2, 5.6  # the last three from a centre line
CORNERS = [(-1, -1), (-1, 1), (1, 1), (1, -1)]


def town(scene: Scene, seconds: float = 24, fps: int = 24, cars: int = 8, people: int = 10) -> None:
    builder = SceneBuilder(scene, seconds, fps)
    builder.camera((14, -31, 19), (-1, -1, 0), lens=34)
    lay_streets(builder)
    for x in (0, -BLOCK):
        scene.cursor.location = (x, 0, 0)
        add_signals(scene, 16, 3)
    for vehicle, y in ((bus(builder), -35), (lorry(builder), 40)):
        vehicle.location = (-LANE, y, 0)
        configure(vehicle, goal="WANDER", speed=8.0, acceleration=1.3, cornering=2.5)
    sources = [
        car(builder, "Car", colour, (x, -LANE), 0, goal="WANDER", speed=11.0, speed_variation=0.15)
        for x, colour in ((-55, BLUE), (-35, RED))
    ]
    scatter_cars(scene, sources, cars - len(sources))
    add_people(builder, people)


def lay_streets(builder: SceneBuilder) -> None:
    builder.ground(ASPHALT)
    for at, turn in product((-BLOCK, 0, BLOCK), (1, -1)):
        configure(builder.curve("Road", [(-BLOCK, at)[::turn], (BLOCK, at)[::turn]]), role="ROAD", speed_limit=11.0)
    for (x, y), colour, top in zip(CORNERS, (YELLOW, WOOD, TEAL, GRASS), (5, 11, 8, 0.5)):
        for name, inset, height, paint in (("Pavement", KERB, 0.1, GREY), ("Block", 9, top, colour)):
            xs, ys = (sorted((side * inset, side * (BLOCK - inset))) for side in (x, y))
            builder.block(name, (xs[0], ys[0], 0), (xs[1], ys[1], height), paint)
    builder.block("Skip", (-50, -BLOCK - 3.3, 0), (-45, -BLOCK - 1.3, 1.4), TEAL)
    for heading in range(0, 360, 90):
        marks = Shape().box((-3.5, 9.3, 0), (-0.1, 9.6, 0.02), WHITE)
        for x in range(-3, 4):
            marks.box((x - 0.25, PAVEMENT - 1.3, 0), (x + 0.25, PAVEMENT + 1.7, 0.02), WHITE)
        for y in range(12, BLOCK - 10, 5):
            marks.box((-0.07, y, 0), (0.07, y + 2, 0.02), WHITE)
        configure(builder.add("Markings", marks, heading=heading), role="IGNORE")


def add_people(builder: SceneBuilder, count: int) -> None:
    """They go round the middle junction, from one crossing to the next."""
    random = np.random.default_rng(settings_of(builder.scene).seed)
    for number in range(count):
        corners = np.roll(CORNERS[:: 1 - 2 * (number % 2)], number // 2, axis=0)
        start, heading = corners[0] * (PAVEMENT + 3 + 2.2 * number, PAVEMENT), math.degrees(math.acos(-corners[0, 0]))
        walker = person(builder, "Person", (*start, 0.1), heading, goal="STOPS", use_loop=True, speed_variation=0.2)
        settings_of(walker).cycle_output = "STRIPS"
        for corner in corners:
            place = corner * (PAVEMENT + random.uniform(-0.4, 1.2, 2))
            settings_of(walker).stops.add().target = builder.target("Corner", (*place, 0.1))
