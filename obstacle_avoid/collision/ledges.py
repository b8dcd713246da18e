"""Feeling for where the ground gives out round a foot, along eight spokes."""

from __future__ import annotations

import math
from itertools import pairwise

from ..maths.arrays import Point
from .support import COMPASS, Support, riser
from .terrain import GroundHit

STRIDES = 6  # along each spoke
FIRST_TREAD = 2  # strides before the side of a flight becomes too high to climb, from which it is kept clear of


def nearest_ledge(support: Support, foot: GroundHit, stride: float, knee: float) -> tuple[float, Point]:
    """Roughly, the distance to it, and the way back from there."""
    ends = [even_end(support, foot, dx * stride, dy * stride, knee) for dx, dy in COMPASS]
    if all(a and b and abs(a.z - b.z) <= support.step for a, b in pairwise((ends[-1], *ends))):
        return math.inf, (0.0, 0.0, 0.0)
    spokes = [spoke(support, foot, dx * stride, dy * stride, knee, end) for (dx, dy), end in zip(COMPASS, ends)]
    found = [(len(own) + 1, *way) for own, way in zip(spokes, COMPASS) if len(own) < STRIDES]
    # The side of a flight of stairs, seen from its foot, lies between two spokes that both get through.
    for index, (dx, dy) in enumerate(COMPASS):
        for count, (a, b) in enumerate(zip(spokes[index - 1], spokes[index]), 1):
            if abs(a.z - b.z) > support.step and len(walk(support, a, b[:2], count, knee)) < count:
                found.append(
                    (max(count - FIRST_TREAD, 1), (dx + COMPASS[index - 1][0]) / 2, (dy + COMPASS[index - 1][1]) / 2)
                )
                break
    back_x, back_y = (-sum(own[axis] / own[0] for own in found) for axis in (1, 2))
    length = max(math.hypot(back_x, back_y), 1e-3)  # between two ledges there is no way back
    return min((own[0] for own in found), default=math.inf) * stride, (back_x / length, back_y / length, 0.0)


def even_end(support: Support, foot: GroundHit, dx: float, dy: float, knee: float) -> GroundHit | None:
    """The ground at a spoke's end, if that shows no step. One look then does for the whole spoke."""
    end = support.step_to(foot, foot.x + dx * STRIDES, foot.y + dy * STRIDES, knee)
    return end if end and abs(riser(foot, end)) <= support.step / 4 else None


def spoke(
    support: Support, foot: GroundHit, dx: float, dy: float, knee: float, end: GroundHit | None
) -> list[GroundHit]:
    """The ground after each stride, as far as it goes on."""
    x, y, z = foot[:3]
    if end is None:
        return walk(support, foot, (x + dx * STRIDES, y + dy * STRIDES), STRIDES, knee)
    rise = (end.z - z) / STRIDES
    return [GroundHit(x + dx * count, y + dy * count, z + rise * count) for count in range(1, STRIDES + 1)]


def walk(support: Support, start: GroundHit, end: tuple[float, float], strides: int, knee: float) -> list[GroundHit]:
    dx, dy, feet = (end[0] - start.x) / strides, (end[1] - start.y) / strides, [start]
    while len(feet) <= strides and (ahead := support.step_to(feet[-1], feet[-1].x + dx, feet[-1].y + dy, knee)):
        feet.append(ahead)
    return feet[1:]
