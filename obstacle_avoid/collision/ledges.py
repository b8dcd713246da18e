"""Feeling for where the ground gives out round a foot, along eight spokes."""

from __future__ import annotations

import math
from itertools import pairwise
from typing import NamedTuple

from ..maths.arrays import Point
from .support import COMPASS, Support, riser
from .terrain import GroundHit

STRIDES = 6  # along each spoke
FIRST_TREAD = 2  # strides before the side of a flight becomes too high to climb, from which it is kept clear of
NO_LEDGE = math.inf, (0.0, 0.0, 0.0)


class Feeler(NamedTuple):
    support: Support
    stride: float
    knee: float  # tops up to this height are noticed


def nearest_ledge(feeler: Feeler, foot: GroundHit) -> tuple[float, Point]:
    """Roughly, the distance to it, and the way back from there."""
    step, reach = feeler.support.step, STRIDES * feeler.stride
    places = [(foot.x + dx * reach, foot.y + dy * reach) for dx, dy in COMPASS]
    ends = [even_ground(feeler, foot, place) for place in places]
    if all(a and b and abs(a.z - b.z) <= step for a, b in pairwise((ends[-1], *ends))):
        return NO_LEDGE
    spokes = [between(foot, end) if end else walk(feeler, foot, place, STRIDES) for place, end in zip(places, ends)]
    found = [(len(own) + 1, *way) for own, way in zip(spokes, COMPASS) if len(own) < STRIDES]
    # The side of a flight of stairs, seen from its foot, lies between two spokes that both get through.
    for index, (dx, dy) in enumerate(COMPASS):
        for count, (a, b) in enumerate(zip(spokes[index - 1], spokes[index]), 1):
            if abs(a.z - b.z) > step and len(walk(feeler, a, b[:2], count)) < count:
                found.append(
                    (max(count - FIRST_TREAD, 1), (dx + COMPASS[index - 1][0]) / 2, (dy + COMPASS[index - 1][1]) / 2)
                )
                break
    if not found:
        return NO_LEDGE
    back_x, back_y = (-sum(own[axis] / own[0] for own in found) for axis in (1, 2))
    length = max(math.hypot(back_x, back_y), 1e-3)  # between two ledges there is no way back
    return min(own[0] for own in found) * feeler.stride, (back_x / length, back_y / length, 0.0)


def even_ground(feeler: Feeler, foot: GroundHit, place: tuple[float, float]) -> GroundHit | None:
    """At a spoke's end, if that shows no step. One look then does for the whole spoke."""
    end = feeler.support.step_to(foot, *place, feeler.knee)
    return end if end and abs(riser(foot, end)) <= feeler.support.step / 4 else None


def between(start: GroundHit, end: GroundHit) -> list[GroundHit]:
    (x, y, z), (dx, dy, dz) = start[:3], ((b - a) / STRIDES for a, b in zip(start[:3], end))
    return [GroundHit(x + dx * count, y + dy * count, z + dz * count) for count in range(1, STRIDES + 1)]


def walk(feeler: Feeler, start: GroundHit, end: tuple[float, float], strides: int) -> list[GroundHit]:
    """The ground after each stride, as far as it goes on."""
    (support, _, knee), feet = feeler, [start]
    dx, dy = (end[0] - start.x) / strides, (end[1] - start.y) / strides
    while len(feet) <= strides and (ahead := support.step_to(feet[-1], feet[-1].x + dx, feet[-1].y + dy, knee)):
        feet.append(ahead)
    return feet[1:]
