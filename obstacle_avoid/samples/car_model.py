"""The car that Add Car makes: a small saloon, facing -Y."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import Any

from bpy.types import Collection, Scene

from ..blender.evaluation import evaluate, metre_of
from ..blender.setup.cars import make_car
from .kit import place
from .shapes import BLUE, DARK, GREY, RED, TEAL, WHITE, YELLOW, Colour, Shape, material

RADIUS, HALF_TRACK, AXLES = 0.33, 0.79, (-1.33, 1.3)
ARCH = 0.39
PAINTS = RED, BLUE, WHITE, YELLOW, GREY, TEAL
# From nose to tail: y, half the width, and the height of the bonnet, waist or boot.
OUTLINE = [
    (-2.15, 0.62, 0.58),
    (-2.05, 0.8, 0.7),
    (-1.72, 0.88, 0.8),
    (-0.9, 0.89, 0.92),
    (1.5, 0.89, 0.97),
    (2.0, 0.84, 0.93),
    (2.12, 0.7, 0.8),
]


def outline_at(y: float) -> tuple[float, float]:
    (y0, w0, z0), (y1, w1, z1) = next(pair for pair in pairwise(OUTLINE) if y <= pair[1][0])
    share = (y - y0) / (y1 - y0)
    return w0 + (w1 - w0) * share, z0 + (z1 - z0) * share


def section(y: float) -> list[tuple[float, float, float]]:
    width, top = outline_at(y)
    arches = [RADIUS + math.sqrt(ARCH**2 - (y - axle) ** 2) for axle in AXLES if abs(y - axle) < ARCH - 1e-6]
    bottom = max(arches, default=0.24)
    half = [
        (width, bottom),
        (width, max(top - 0.12, bottom + 0.01)),
        (width - 0.04, top - 0.03),
        (width - 0.14, top),
        (0.3, top + 0.03),
    ]
    return [(x, y, z) for x, z in half] + [(-x, y, z) for x, z in reversed(half)]


def body(colour: Colour) -> Shape:
    paint, glass = material(colour, 0.25), material((0.02, 0.035, 0.05), 0.08)
    arches = [axle + ARCH * math.cos(math.pi * step / 10) for axle in AXLES for step in range(11)]
    stations = sorted({round(y, 6) for y in arches + [row[0] for row in OUTLINE]}, reverse=True)
    shape = Shape().sheet([section(y) for y in stations], paint, is_tube=True)

    def ring(width: float, front: float, rear: float, z: float) -> list[tuple[float, float, float]]:
        return [(-width, front, z), (width, front, z), (width, rear, z), (-width, rear, z)]

    waist, eaves = ring(0.76, -0.95, 1.62, 0.9), ring(0.61, -0.25, 1.0, 1.38)
    shape.sheet([waist, eaves], glass, is_tube=True)
    shape.sheet(
        [ring(0.63, -0.29, 1.04, 1.37), ring(0.62, -0.25, 1.0, 1.41), ring(0.5, -0.1, 0.88, 1.44)], paint, is_tube=True
    )
    shape.box((-0.66, -1.8, 0.2), (0.66, 1.8, 0.7), DARK).box((-0.36, -2.17, 0.34), (0.36, -2.1, 0.52), DARK)
    for low, high in [*zip(waist, eaves), *(((0.76 * x, 0.35, 0.9), (0.61 * x, 0.38, 1.38)) for x in (-1, 1))]:
        shape.cone(low, high, 0.035, paint, sides=8)
    for x in (-1, 1):
        shape.box((0.54 * x - 0.13, -2.14, 0.53), (0.54 * x + 0.13, -2.0, 0.63), material((1.0, 0.95, 0.8), 0.2, 1.5))
        shape.box((0.52 * x - 0.17, 2.0, 0.68), (0.52 * x + 0.17, 2.135, 0.78), material((0.7, 0.0, 0.0), 0.2, 0.8))
    return shape


def wheel(side: int, at: tuple[float, float, float] = (0, 0, 0), shape: Shape | None = None) -> Shape:
    def point(out: float, reach: float = 0.0, angle: float = 0.0) -> tuple[float, float, float]:
        return at[0] + out * side, at[1] + reach * math.cos(angle), at[2] + reach * math.sin(angle)

    steel = material((0.7, 0.72, 0.75), 0.3)
    shape = (shape or Shape()).cone(point(-0.11), point(0.11), RADIUS, DARK, sides=32)
    shape.cone(point(0.1), point(0.113), 0.22, GREY, sides=24).cone(point(0.1), point(0.13), 0.06, steel)
    for spoke in range(5):
        shape.cone(point(0.105), point(0.105, 0.21, spoke * math.tau / 5), 0.025, steel, sides=6)
    return shape


def parked_car(colour: Colour) -> Shape:
    """The same model in one piece, as scenery."""
    shape = body(colour)
    for side in (-1, 1):
        for axle in AXLES:
            wheel(side, (side * HALF_TRACK, axle, RADIUS), shape)
    return shape


def add_car(scene: Scene, collection: Collection, colour: Colour = RED) -> Any:
    """A rigged car at the world's origin, sized in the scene's units."""
    metre = metre_of(scene)
    parts = [place(collection, "Car Body", body(colour).data("Car Body", metre))]
    for end, axle in zip(("Front", "Rear"), AXLES):
        for hand, side in (("Left", 1), ("Right", -1)):
            name, hub = f"Wheel {end} {hand}", (side * HALF_TRACK * metre, axle * metre, RADIUS * metre)
            parts.append(place(collection, name, wheel(side).data(name, metre), hub))
    evaluate()
    return make_car(scene, parts, "NEG_Y")
