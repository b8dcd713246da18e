"""When an agent has done with a waypoint that is not its last."""

from __future__ import annotations

import math
from enum import Enum, auto

from ...maths.arrays import Array
from .crowd import Crowd
from .routes import AgentRoute


class Approach(Enum):
    UNDER_WAY = auto()
    ASTRAY = auto()  # its route has run out on another level
    PASSED = auto()
    MISSED = auto()


def turning_distance(crowd: Crowd, index: int) -> float:
    """From a waypoint, at which the agent heads for the next. Its momentum carries it the rest of the way."""
    spec, lag = crowd.specs[index], crowd.velocity_lag.item(index)
    return max(crowd.shared_params.itinerary.waypoint_radii * spec.radius, spec.top_speed * lag)


def approach_of(
    crowd: Crowd, index: int, route: AgentRoute, remaining: float, position: Array, stalled: float = 0.0
) -> Approach:
    """`remaining` is measured along the route, which is followed in plan, and from which one can be pushed."""
    spec, params, turning = crowd.specs[index], crowd.shared_params.itinerary, turning_distance(crowd, index)
    offset, is_held_up = route.points[-1] - position, stalled >= crowd.params.routing.retry_time
    spread = (params.crowded_radii if is_held_up else params.waypoint_radii) * spec.radius
    apart = math.hypot(*(offset * crowd.free_axes[index]))
    if remaining <= turning + is_held_up * spread and apart <= turning + spread:
        if abs(offset[2]) <= crowd.height[index] / 2 + apart * math.tan(min(spec.max_slope, params.waypoint_slope)):
            return Approach.PASSED if route.is_complete else Approach.MISSED
        if not spec.planning:
            return Approach.MISSED
        if stalled < params.give_up_time:
            return Approach.ASTRAY
    is_hopeless = stalled >= params.give_up_time or (is_held_up and not route.is_complete)
    return Approach.MISSED if is_hopeless else Approach.UNDER_WAY
