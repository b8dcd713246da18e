"""The overlay's lines, as arrays. Nothing here needs a GPU."""

from __future__ import annotations

import math
from collections import defaultdict

import numpy as np

from ..collision.chassis import Footprint
from ..maths.arrays import Array
from ..maths.transforms import rotations_about, transformed
from ..sim.debug_view import NORMAL_ROW
from ..sim.vehicles.sensors import SENSOR_NAMES

Colour = tuple[float, float, float, float]
SHAPE: Colour = (0.35, 0.8, 1.0, 0.9)
SPACE: Colour = (0.35, 0.8, 1.0, 0.35)
CLEAR: Colour = (0.35, 1.0, 0.45, 0.95)
HIT: Colour = (1.0, 0.2, 0.15, 1.0)
NORMAL: Colour = (1.0, 0.4, 1.0, 1.0)
TRAIL: Colour = (1.0, 0.8, 0.15, 1.0)
SIDE: Colour = (1.0, 0.55, 0.1, 1.0)
ROUTE: Colour = (1.0, 1.0, 1.0, 0.7)
STOP: Colour = (0.7, 0.55, 1.0, 1.0)
LANE: Colour = (1.0, 1.0, 1.0, 0.45)
CIRCLE = np.exp(1j * np.linspace(0, math.tau, 25))


class Sketch:
    def __init__(self) -> None:
        self.segments: dict[Colour, list[Array]] = defaultdict(list)  # pairs of points

    def line(self, colour: Colour, points: Array) -> None:
        self.segments[colour].append(np.repeat(points, 2, axis=0)[1:-1])

    def arrow(self, colour: Colour, start: Array, vector: Array) -> None:
        tip, wing = start + vector, np.array([-vector[1], vector[0], 0]) * 0.12
        self.line(colour, np.array([start, tip, tip - 0.25 * vector + wing, tip, tip - 0.25 * vector - wing]))

    def cross(self, colour: Colour, centre: Array, size: float) -> None:
        for diagonal in np.array([(1, 1, 0), (1, -1, 0)]) * size:
            self.line(colour, np.array([centre - diagonal, centre + diagonal]))

    def add(self, other: Sketch, matrix: Array) -> Sketch:
        for colour, parts in other.segments.items():
            self.segments[colour].append(transformed(matrix, np.concatenate(parts)))
        return self


def placed(position: Array, yaw: float) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotations_about(2, np.array(yaw)), position
    return matrix


def capsule(radius: float, height: float, personal_space: float) -> Sketch:
    sketch, x, y = Sketch(), CIRCLE.real * radius, CIRCLE.imag * radius
    for level in (radius, height - radius):
        sketch.line(SHAPE, np.column_stack([x, y, np.full_like(x, level)]))
    across = np.concatenate([x[:13], x[12:], x[:1]])
    up = np.concatenate([y[:13] + height - radius, y[12:] + radius, [height - radius]])
    sketch.line(SHAPE, np.column_stack([across, 0 * up, up]))
    sketch.line(SHAPE, np.column_stack([0 * up, across, up]))
    feet = np.array([0, 0, 0.02 * radius])
    sketch.arrow(SHAPE, feet, np.array([2.5 * radius, 0, 0]))
    sketch.line(SPACE, feet + ring(radius + personal_space))
    return sketch


def box(size: Footprint) -> Sketch:
    sketch, side = Sketch(), size.half_width
    outline = np.array(
        [
            (-size.tail, side, 0),
            (size.nose, side, 0),
            (size.nose, -side, 0),
            (-size.tail, -side, 0),
            (-size.tail, side, 0),
        ]
    )
    floor, roof = outline + np.array([0, 0, size.step_height]), outline + np.array([0, 0, size.height])
    for points in (floor, roof, *np.stack([floor, roof], axis=1)[:4]):
        sketch.line(SHAPE, points)
    sketch.arrow(SHAPE, np.array([0, 0, size.height]), np.array([size.rear_axle + size.wheelbase, 0, 0]))
    return sketch


def capsule_cast(rows: Array, radius: float) -> Sketch:
    """From an agent's row of the debug view, with its feet at the origin."""
    (cast, touch, normal, heading), sketch, centre = rows.astype(float) * radius, Sketch(), np.array([0, 0, radius])
    if normal.any():
        contact = centre + touch - normal
        sketch.line(HIT, np.array([centre, centre + touch, contact]))
        sketch.line(HIT, centre + touch + ring(radius))
        sketch.arrow(NORMAL, contact, 2 * normal)
        sketch.arrow(SIDE, contact, 4 * heading)
    elif cast.any():
        sketch.line(CLEAR, np.array([centre, centre + cast]))
        sketch.line(CLEAR, centre + cast + ring(radius))
    return sketch


def sensor_rays(rows: Array, size: Footprint) -> Sketch:
    """From a car's row of the debug view, with its rear axle at the origin."""
    *rays, side = rows.astype(float)
    sketch = Sketch()
    for ray in rays:
        points, normal = ray[:NORMAL_ROW] * size.length, ray[NORMAL_ROW]
        sketch.line(HIT if normal.any() else CLEAR, points)
        if normal.any():
            sketch.arrow(NORMAL, points[-1], size.half_width * normal)
    if side.any():
        sketch.arrow(SIDE, rays[SENSOR_NAMES.index("centre")][0] * size.length, 3 * size.half_width * side[NORMAL_ROW])
    return sketch


def ring(radius: float) -> Array:
    return np.column_stack([CIRCLE.real, CIRCLE.imag, 0 * CIRCLE.real]) * radius
