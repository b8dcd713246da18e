"""Routes that keep to a path."""

from __future__ import annotations

import math

import numpy as np

from ..collision.capsule import Capsule
from ..collision.clearance import Clearance
from ..maths.arrays import Array, Point
from ..maths.polylines import resampled
from .planner import Planner, Route

PATH_SPACING = 1.5  # radii
LEAD = 4  # path points by which a detour starts early and ends late


def along(planner: Planner, start: Clearance, path: Array) -> Route:
    """Keep to a path, and make a detour wherever it is blocked."""
    stops = resampled(path, PATH_SPACING * planner.body.radius).tolist()
    points: list[Point] = [start.foot[:3]]
    spots, index = [start], 0  # `spots` are the last of `points`, since the last detour
    while index < len(stops):
        if spot := walked(planner.body, spots[-1], stops[index]):
            spots.append(spot)
            points.append(spot.foot[:3])
            index += 1
            continue
        early = min(LEAD, len(spots) - 1)
        del points[len(points) - early :], spots[len(spots) - early :]
        detour = detour_from(planner, spots[-1], stops, index)
        if detour is None:
            rest = planner.to_point(spots[-1], tuple(stops[-1]))
            return Route(np.vstack([points, rest.points[1:]]), rest.is_complete)
        around, spot, index = detour
        points += map(tuple, around[1:].tolist())
        spots = [spot]
    return Route(np.array(points), True)


def walked(body: Capsule, spot: Clearance, point: list[float]) -> Clearance | None:
    """Straight to a path's point. For a walker the ground decides the height, not the path."""
    dx, dy, dz = point[0] - spot.foot.x, point[1] - spot.foot.y, point[2] - spot.foot.z if body.flies else 0.0
    if not (length := math.hypot(dx, dy, dz)):
        return spot
    sweep = body.cast(spot, (dx / length, dy / length, dz / length), length)
    return None if sweep.normal else sweep.spot


def detour_from(
    planner: Planner, start: Clearance, stops: list[list[float]], index: int
) -> tuple[Array, Clearance, int] | None:
    """The way to the first stretch of the path from `index` on that can be reached, its end, and the next stop."""
    lift = start.foot.z - stops[max(index - 1, 0)][2] if index and not planner.body.flies else 0.0
    while index < len(stops):
        x, y, z = stops[index]
        spot = planner.spot_for((x, y, z + lift), start)
        index += 1
        if spot is None or spot.clearance < 0:
            continue
        stretch = [spot]
        while index < len(stops) and len(stretch) <= LEAD and (spot := walked(planner.body, stretch[-1], stops[index])):
            stretch.append(spot)
            index += 1
        if (points := planner.connect(start, stretch[-1])) is not None:
            return points, stretch[-1], index
        while spot and index < len(stops):  # the rest of this stretch is shut in too
            spot, index = walked(planner.body, spot, stops[index]), index + 1
    return None
