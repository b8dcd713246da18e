"""Samples with cars."""

from __future__ import annotations

import math

import numpy as np
from bpy.types import Scene

from .actors import car, person
from .car_model import parked_car
from .kit import SceneBuilder, configure
from .shapes import ASPHALT, BLUE, GRASS, GREY, LEAVES, ORANGE, RED, TEAL, WHITE, WOOD, XY, YELLOW, Shape


def road(scene: Scene) -> None:
    def centre(x: float) -> XY:
        return x, 5 * math.sin(x / 16), 0.0

    builder = SceneBuilder(scene, 18)
    builder.camera((51, -14, 12), (35, 3, -0.5), lens=36)
    builder.ground(GRASS, height=-0.02)
    builder.ribbon("Road", centre, [np.arange(-60.0, 120).tolist()], 5, -5, ASPHALT)
    dashes = builder.ribbon("Markings", centre, [(x, x + 1, x + 2) for x in range(-60, 118, 5)], 0.08, -0.08, WHITE)
    configure(dashes, role="IGNORE").location.z = 0.02
    builder.add("Parked Car", parked_car(BLUE), (20, centre(20)[1] - 0.7), heading=6)
    builder.block("Crate", (41, 1.9, 0), (42.6, 3.5, 1.3), WOOD)
    for x, y in ((58, -3.0), (58.6, -3.9), (59.4, -3.1)):
        builder.add(
            "Barrel",
            Shape().cone((0, 0, 0), (0, 0, 1), 0.35, ORANGE).cone((0, 0, 0.55), (0, 0, 0.75), 0.355, WHITE),
            (x, y),
        )
    for index, x in enumerate(range(-20, 70, 7)):
        builder.tree(
            (x, centre(x)[1] + (9 + index % 3 * 2) * (-1 if index % 2 and x < 35 else 1)), 1 + index % 4 * 0.15
        )
    path = builder.curve("Lane", [centre(x) for x in range(0, 82, 2)])
    car(builder, "Car", RED, (0, 0), 17, goal="PATH", path=path, use_planning=False)


def hills(scene: Scene) -> None:
    def height(x: float, y: float) -> float:
        wildness = min(max(math.hypot(x - 58, y) - 20, 0) / 16, 1)
        return wildness**2 * (3 - 2 * wildness) * (1.3 + 1.8 * math.sin(x / 8 - 0.5) * math.cos(y / 11))

    builder = SceneBuilder(scene, 30)
    builder.camera((76, -30, 22), (43, 1, -1), lens=38)
    rows = [[(x, y, height(x, y) - 0.02) for x in range(-60, 100, 2)] for y in range(-50, 100, 2)]
    configure(builder.add("Hills", Shape().sheet(rows, GRASS)), role="GROUND")
    builder.block("Car Park", (47, -9, -0.1), (69, 9.5, 0.0), ASPHALT)
    bays = Shape()
    for index in range(8):
        bays.box((48.45 + 2.8 * index, 3.8, 0), (48.55 + 2.8 * index, 9, 0.02), WHITE)
    configure(builder.add("Bays", bays), role="IGNORE")
    for index, colour in ((0, WHITE), (1, TEAL), (2, YELLOW), (4, BLUE), (6, GREY)):
        builder.add("Parked Car", parked_car(colour), (49.9 + 2.8 * index, 6.5), heading=-90)
    builder.block("Hedge", (47, 9.5, 0), (69, 10.3, 1.1), LEAVES)
    builder.block("Kiosk", (46, -4, 0), (49, -0.5, 2.6), ORANGE)
    for x, y in ((22, 1), (24, -2), (33, -9), (35, 9), (12, 10), (30, 18), (14, -12), (44, 17), (2, 22)):
        builder.tree((x, y, height(x, y)), 1.3)
    bay = builder.target("Bay", (58.3, 6.5), heading=-90)
    car(builder, "Car", RED, (2, 0, height(2, 0)), 0, goal="TARGET", target=bay, use_target_facing=True, speed=6.0)


def street(scene: Scene) -> None:
    builder = SceneBuilder(scene, 28)
    builder.camera((-19, -16, 10), (-4.5, 0, 0), lens=36)
    builder.ground(ASPHALT)
    for (x, y), colour, top in zip(((1, 1), (-1, 1), (1, -1), (-1, -1)), (TEAL, ORANGE, WHITE, None), (7, 5, 3, 0)):
        (x0, x1), (y0, y1) = sorted((4 * x, 70 * x)), sorted((5 * y, 70 * y))
        builder.block("Pavement", (x0, y0, 0), (x1, y1, 0.12), GREY)
        if colour:
            builder.block("Building", (x0 + 5, y0 + 5, 0.12), (x1 - 5, y1 - 5, top), colour)
    stripes = Shape()
    for y in range(-4, 5):
        stripes.box((-9.5, y - 0.25, 0), (-6, y + 0.25, 0.02), WHITE)
    configure(builder.add("Crossing", stripes), role="IGNORE")
    for at in ((-26, -7.5), (-16, 7.5), (13, -7)):
        builder.tree(at, 0.9)

    glass = (0.02, 0.035, 0.05)
    tram = builder.add(
        "Tram", Shape().box((-1.2, -6, 0.2), (1.2, 6, 2.9), YELLOW).box((-1.22, -6.02, 1.5), (1.22, 6.02, 2.4), glass)
    )
    for frame, y in ((1, 45), (420, -45)):
        tram.location.y = y
        tram.keyframe_insert("location", frame=frame)
    for name, colour, start, end, lane in (
        ("Red", RED, -36, 45, -2.3),
        ("White", WHITE, -46, 36, -2.3),
        ("Blue", BLUE, 40, -45, 2.3),
    ):
        car(
            builder,
            f"{name} Car",
            colour,
            (start, lane),
            0 if end > start else 180,
            goal="PATH",
            path=builder.curve("Lane", [(start, lane), (end, lane)]),
        )
    for index in range(8):
        side, along = (-1) ** index, -9.3 + 0.45 * index
        goal = builder.target("Destination", (along - 1.5 * (index % 3), -side * (7 + index % 3), 0.12))
        kerb = along, side * (6.2 + index % 4), 0.12
        person(builder, "Person", kerb, -90 * side, goal="TARGET", target=goal, speed_variation=0.15)
