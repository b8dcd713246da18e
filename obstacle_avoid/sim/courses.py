"""The part of a path that is left."""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import stations
from ..maths.vectors import TINY, dot, lengths
from .shot import Goal


def course_along(goal: Goal, start: Array, reach: float) -> Array:
    """The part of a path that lies ahead of `start`. A closed one is repeated until it is longer than `reach`."""
    points = np.concatenate([goal.points, goal.points[:1]]) if goal.closed else goal.points
    if goal.is_waypoints or len(points) < 2:
        return points
    steps = np.diff(points, axis=0)
    share = np.clip(dot(start - points[:-1], steps) / np.maximum(dot(steps, steps), TINY), 0, 1)
    nearest = points[:-1] + steps * share[:, None]
    apart, length = lengths(nearest - start), stations(points)[-1]
    index = int(apart.argmin())
    rest = np.concatenate([nearest[index : index + 1], points[index + 1 :]])
    if goal.closed:
        return np.concatenate([rest, *[points[1:]] * (int(reach / length) + 1)])
    # Beside the far end, as on a loop that is left open, the whole path is meant.
    return points if stations(rest)[-1] < 0.05 * length and not goal.is_begun else rest
