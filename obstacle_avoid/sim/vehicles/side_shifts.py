"""Moving a car's leg aside and back, to overtake or to make room."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import smoothstep
from ...maths.vectors import leftward, normalize
from ...navigation.legs import Leg
from .plans import planner_for
from .routes import VehicleRoute
from .traffic import Traffic
from .vehicle import Drive


class SideShift(NamedTuple):
    """Distances are along the leg, from where the car is."""

    offset: float  # to the left
    out_at: float
    turn_at: float
    back_at: float

    def applied_to(self, points: Array, along: Array) -> Array:
        back = smoothstep((along - self.turn_at) / (self.back_at - self.turn_at))
        shares = smoothstep(along / self.out_at) - back
        return points + normalize(leftward(np.gradient(points, axis=0))) * (self.offset * shares)[:, None]


def shifted_route(traffic: Traffic, route: VehicleRoute, now: Drive, shift: SideShift) -> VehicleRoute | None:
    """None if something is in the way, or if the car would have to begin by braking."""
    validator = planner_for(traffic, route.lanes.line if route.lanes else None).validator
    along = route.leg.stations[route.segment :] - route.station
    line = shift.applied_to(route.leg.points[route.segment :], along)
    if not all(validator.poses_along(now.pose, line[along < shift.back_at], validator.margin)):
        return None
    leg = Leg(line, traffic.vehicle.limits)
    return route.with_leg(leg) if leg.speed_at(0) >= now.speed else None
