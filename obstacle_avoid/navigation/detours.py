"""Checking a capsule's path, and leading it round what blocks it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

from ..collision.capsule import Capsule, Sweep
from ..collision.clearance import Clearance
from ..maths.arrays import Array
from ..maths.polylines import stations
from ..maths.vectors import lengths, normalize
from .fence import Fence
from .planner import Planner


class Detour(NamedTuple):
    points: Array
    end: Clearance
    rejoins_at: int  # the path's point that `end` stands for


class Side(NamedTuple):
    """On which side of a contact to pass."""

    contact: Array
    direction: Array  # along the surface
    max_stretch: float  # of the shortest route, past which that side is given up


def cast_along(body: Capsule, start: Clearance, point: Sequence[float]) -> Sweep:
    """Straight to a path's point. For a walker the ground decides the height, not the path."""
    return body.cast(start, *body.toward(start, point, body.flies))


def find_detour(planner: Planner, start: Clearance, path: Array, blocked: int, lead: int, lift: float) -> Detour | None:
    """The shortest way to the first stretch of a path past `blocked` that can be reached.

    It ends as many points past the obstacle as it begins before it, `lead`, so that both turns are equally gentle.
    `lift` is how far the ground lies above the path, which tells on which floor to look.
    """
    body, points, index = planner.body, path.tolist(), blocked
    while index < len(points):
        x, y, z = points[index]
        end = planner.standing_place((x, y, z + lift), start)
        if end and end.clearance >= 0:
            end, index = follow(body, end, points, index, max(lead, planner.params.rejoin_points))
            if route := planner.connect(start, end):
                return Detour(route.points, end, index)
            _, index = follow(body, end, points, index, len(points))  # the rest of this stretch is shut in too
        index += 1
    return None


def follow(body: Capsule, start: Clearance, points: list[list[float]], index: int, count: int) -> tuple[Clearance, int]:
    """From one point of a path on to at most `count` more, as far as it is free."""
    for point in points[index + 1 : index + 1 + count]:
        sweep = cast_along(body, start, point)
        if sweep.normal:
            break
        start, index = sweep.end, index + 1
    return start, index


def pass_on_side(planner: Planner, start: Clearance, end: Clearance, shortest: Array, side: Side) -> Array:
    """A route on a given side of a contact, or else the shortest one.

    A fence from the contact out to the other side leaves the search no choice.
    """
    body, level = planner.body, side.direction * (1, 1, 0)
    limit = side.max_stretch * stations(shortest)[-1]
    if lengths(level) < abs(side.direction[2]):
        return shortest
    span = -complex(*normalize(level)[:2]) * limit
    fence = Fence(tuple(side.contact.tolist()), span, limit if body.flies else body.height)
    route = fence.parts(shortest.tolist()) and planner.behind(fence).connect(start, end, max_length=limit)
    return route.points if route else shortest
