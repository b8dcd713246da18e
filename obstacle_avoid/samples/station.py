"""A station hall: entrances, a queue, benches, stairs, an escalator, and a camera that glides through it."""

from __future__ import annotations

import math
from typing import Any

import bpy
from bpy.types import Scene

from ..blender.properties import settings_of
from .actors import person
from .kit import SceneBuilder, configure
from .person import clip_of
from .shapes import BLUE, DARK, GREY, ORANGE, TEAL, WHITE, WOOD, Shape

GALLERY, STEPS, TREAD = 2.4, 14, 0.29
EDGE = 3.0  # the Y at which the gallery begins
STAIRS, ESCALATOR = (5.5, 8.0), 2.5  # along X
TRAVELLERS, HEADWAY = 11, 30  # and the frames between two of them


def station(scene: Scene) -> None:
    builder = SceneBuilder(scene, 32)
    builder.camera((-3, -19, 11), (0, -0.3, 0.8), lens=36)
    build_hall(builder)
    build_ways_up(builder)
    counter = builder.target("Ticket Counter", (-5.5, 1.3), heading=90)
    seats = bpy.data.collections.new("Seats")
    scene.collection.children.link(seats)
    for x in (-2.6, -0.4):
        bench = Shape().box((-0.9, 0, 0), (0.9, 0.4, 0.44), WOOD).box((-0.9, 0.36, 0.44), (0.9, 0.44, 0.9), WOOD)
        builder.add("Bench", bench, (x, 2.3))
        for side in (-0.45, 0.45):
            seats.objects.link(builder.target("Seat", (x + side, 1.98)))
    tops = [builder.target(name, (x, EDGE + 1, GALLERY)) for name, x in (("Stairs", 6.7), ("Escalator", ESCALATOR))]
    platform = builder.target("To the Trains", (-1.5, 6.2, GALLERY))

    for number in range(TRAVELLERS):
        at, heading = ((-9.5, -3.2), 0) if number % 2 else ((1, -6.5), 90)
        cues = {"start_frame": 1 + HEADWAY * number, "hide_before_start": True, "hide_after_arrival": True}
        traveller = person(builder, "Traveller", at, heading, goal="STOPS", start_speed=1.2, **cues)
        if number in {1, 3, 5, 7}:
            add_stop(traveller, target=counter, wait=70, use_target_facing=True)
        elif number in {0, 4, 9}:
            sitting = clip_of(scene, traveller.data, "Sit")
            add_stop(traveller, targets=seats, wait=220, wait_variation=60, use_target_facing=True, action=sitting)
        for place in (tops[number % 4 != 2], platform):
            add_stop(traveller, target=place)

    camera = builder.agent("Gliding Camera", bpy.data.cameras.new("Gliding Camera"), (-8, -5.5, 1.6), 0)
    camera.rotation_euler, camera.data.lens = (math.pi / 2, 0, math.radians(-60)), 24
    balcony = builder.target("Balcony", (9, 4.4, GALLERY), heading=-160)
    configure(camera, goal="TARGET", target=balcony, use_target_facing=True, speed=1.1)


def add_stop(actor: Any, **values: Any) -> None:
    stop = settings_of(actor).stops.add()
    for name, value in values.items():
        setattr(stop, name, value)


def build_hall(builder: SceneBuilder) -> None:
    """The near walls are low, so that the camera can see in."""
    builder.ground(GREY, height=-0.2)
    builder.block("Floor", (-11, -8, -0.2), (10.2, 7.2, 0), (0.6, 0.57, 0.5))
    for low, high in (
        ((-10.2, 7, 0), (10.2, 7.2, 5.5)),
        ((10, -7, 0), (10.2, 7, 5.5)),
        ((-10.2, -2, 0), (-10, 7, 5.5)),
        ((-10.2, -7, 0), (-10, -4.4, 0.6)),
        ((-10.2, -7.2, 0), (-0.2, -7, 0.6)),
        ((2.2, -7.2, 0), (10.2, -7, 0.6)),
    ):
        builder.block("Wall", low, high, WHITE)
    builder.block("Gallery", (-10, EDGE, 0), (10, 7, GALLERY), WHITE)
    for x0, x1 in ((-10, ESCALATOR - 0.7), (ESCALATOR + 0.7, STAIRS[0]), (STAIRS[1], 10)):
        railing = Shape().box((x0, EDGE, GALLERY + 0.95), (x1, EDGE + 0.06, GALLERY + 1), DARK)
        for post in range(count := math.ceil((x1 - x0) / 0.4) + 1):
            x = x0 + (x1 - x0) * post / (count - 1)
            railing.cone((x, EDGE + 0.03, GALLERY), (x, EDGE + 0.03, GALLERY + 0.95), 0.015, DARK, sides=6)
        builder.add("Railing", railing)
    builder.block("Gate", (-2.7, 6.9, GALLERY), (-0.3, 7, GALLERY + 2.3), BLUE)
    builder.block("Ticket Office", (-7, 1.9, 0), (-4, EDGE, 1.1), TEAL)
    builder.add("Kiosk", Shape().cone((0, 0, 0), (0, 0, 2.2), 0.6, ORANGE), (-2, -3))


def build_ways_up(builder: SceneBuilder) -> None:
    flight = Shape()
    for step in range(STEPS):
        y, z = EDGE - TREAD * (STEPS - step), GALLERY * (step + 1) / STEPS
        flight.box((STAIRS[0], y, 0), (STAIRS[1], y + TREAD, z), WOOD)
    builder.add("Stairs", flight)

    # It carries along its -Y axis, so it is built running that way, and turned round.
    run = GALLERY / math.tan(math.radians(30))
    belt = Shape().sheet([[(x, y, z) for x in (-0.6, 0.6)] for y, z in ((0, GALLERY), (run, 0))], DARK)
    configure(builder.add("Escalator", belt, (ESCALATOR, EDGE), heading=90), surface_speed=0.65)
    outline = ((0, 0), (0, GALLERY + 0.7), (run, 0.7), (run, 0))
    for inner in (-0.7, 0.6):
        side = Shape().sheet([[(x, y, z) for y, z in outline] for x in (inner, inner + 0.1)], GREY, is_tube=True)
        builder.add("Balustrade", side, (ESCALATOR, EDGE), heading=90)
