"""Which walkers are on a flight of stairs, and so go at their Stair Pace."""

from __future__ import annotations

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.polylines import resampled, stations
from .clearances import Surroundings
from .crowd import Crowd
from .params import StairParams
from .routes import AgentRoute


def on_stairs(crowd: Crowd, before: Array, heading: Array, around: Surroundings) -> Array:
    """A flight begins where two risers lead the same way, so a kerb is none. It lasts while there is one near."""
    params, clearances, found = crowd.params.stairs, around.clearances, np.zeros(crowd.count, bool)
    may_be = clearances.free_ground_radius - around.used < params.nearness * crowd.height
    for index in np.flatnonzero(may_be & crowd.grounded & ~clearances.is_on_tile).tolist():
        (body, here), (dx, dy, _) = around.of(index), (heading[index] * params.stride * crowd.height[index]).tolist()
        risers = body.support.count_risers(here.foot, dx, dy, params.strides_ahead)
        risers -= body.support.count_risers(here.foot, -dx, -dy, params.strides_behind)
        found[index] = abs(risers) >= (1 if before[index] else 2)
    return found


def stairs_along(route: AgentRoute, body: Capsule, params: StairParams) -> Array:
    """For each stride of a route that is taken at Stair Pace, how far that is from the route's end."""
    stride = params.stride * body.height
    points = resampled(route.points * (1, 1, 0), stride)
    foot, rises = body.measure_at(route.points[0].tolist()).foot, [0]
    for x, y, _ in points[1:].tolist():
        rises.append(body.support.count_risers(foot, x - foot.x, y - foot.y, 1))
        foot = body.support.step_to(foot, x, y) or foot._replace(x=x, y=y)
    in_view = np.convolve(rises, np.ones(params.strides_ahead + params.strides_behind))[params.strides_ahead :]
    along = stations(points)
    return (along[-1] - along)[: len(in_view)][np.abs(in_view[: len(along)]) >= 2]
