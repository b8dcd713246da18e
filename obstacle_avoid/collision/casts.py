"""Ray and capsule casts in any direction, against any surfaces."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

from mathutils import Vector

from .surface import Surface

SPHERE_SPACING = 0.4  # radii between the spheres that stand in for a capsule, which makes them 2% fatter
TOUCH = 0.01  # a gap of this many radii counts as contact
LEAVING = 1e-4  # a contact approached more slowly than this is being passed or left


class CastHit(NamedTuple):
    position: Vector
    normal: Vector  # faces the caster
    distance: float
    surface: Surface
    face: int


def cast_ray(surfaces: Sequence[Surface], origin: Vector, direction: Vector, distance: float) -> CastHit | None:
    first = None
    for surface in surfaces:
        position, normal, face, travelled = surface.ray(origin, direction, distance)
        if position is not None:
            first = CastHit(position, -normal if normal.dot(direction) > 0 else normal, travelled, surface, face)
            distance = travelled
    return first


def cast_capsule(
    surfaces: Sequence[Surface], point1: Vector, point2: Vector, radius: float, direction: Vector, distance: float
) -> CastHit | None:
    """Never late, and early by about 3% of the radius at most."""
    length = (point2 - point1).length
    gaps = max(1, math.ceil(length / (SPHERE_SPACING * radius)))
    covering = math.hypot(radius, length / gaps / 2)
    first = None
    for index in range(gaps + 1):
        centre = point1.lerp(point2, index / gaps)
        for surface in surfaces:
            if contact := cast_sphere(surface, centre, covering, direction, distance):
                first, distance = contact, contact.distance
    return first


def cast_sphere(surface: Surface, start: Vector, radius: float, direction: Vector, distance: float) -> CastHit | None:
    travelled = 0.0
    while True:
        centre = start + direction * travelled
        clear = surface.nearest(centre, distance - travelled + 2 * radius)[3]
        if clear is None:
            return None
        advance = max(clear - radius, radius / 2)
        if clear < 1.5 * radius:
            # The distance to a triangle is convex along a line, so one Newton step never overshoots, and a
            # triangle that is being left stays left. Asking for all keeps such a one from hiding the others.
            for position, face_normal, face, apart in surface.within(centre, 1.5 * radius):
                normal = (centre - position) / apart if apart > 0 else face_normal * -face_normal.dot(direction)
                closing = -normal.dot(direction)
                if closing > LEAVING:
                    if apart - radius <= TOUCH * radius:
                        return CastHit(position, normal.normalized(), travelled, surface, face)
                    advance = min(advance, (apart - radius) / closing)
        travelled += advance
        if travelled > distance:
            return None
