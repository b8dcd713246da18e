"""Two cars that come head-on share the width that there is, and each moves its leg to its own side."""

from __future__ import annotations

import numpy as np

from ...maths.easing import clamp
from ...navigation.swerves import lead_for_grip
from .routes import VehicleRoute
from .side_shifts import SideShift, shifted_route
from .state import VehicleState
from .traffic import Traffic

LEFT, RIGHT = 1, -1
Driving = tuple[Traffic, VehicleState, float]  # with its top speed


def making_room(first: Driving, second: Driving) -> tuple[VehicleRoute, VehicleRoute] | None:
    """Their new routes. None where it is too late or too narrow, which leaves it to the sensors."""
    if any(state.backing or state.route.leg.gear < 0 or not top_speed for _, state, top_speed in (first, second)):
        return None
    one, two = Approach(first, second), Approach(second, first)
    params, offsets = one.vehicle.params.making_room, one.offsets_from(two)
    width = one.vehicle.footprint.half_width + two.vehicle.footprint.half_width
    margin = max(one.vehicle.traffic_margin, two.vehicle.traffic_margin)
    least_gap, wanted_gap = params.least_gap * margin, params.wanted_gap * margin
    fair_share = (1 + np.sign(two.vehicle.spec.priority - one.vehicle.spec.priority)) / 2
    for side in (LEFT, RIGHT) if np.mean(offsets) < -params.right_bias * width else (RIGHT, LEFT):
        overlap = width + max(side * offset for offset in offsets)
        if overlap + least_gap <= 0:
            return None
        rooms = [own.room_toward(side, overlap + 2 * wanted_gap) for own in (one, two)]
        if (spare := sum(rooms) - overlap - least_gap) < 0:
            continue
        # What is to spare is shared between the gap and the two sides.
        most, other_most = (max(room - min(spare / 3, wanted_gap), 0.0) for room in rooms)
        total = min(overlap + wanted_gap, most + other_most)
        own = clamp(fair_share * total, total - other_most, most)
        if (route := one.shifted(side * own)) and (other := two.shifted(side * (total - own))):
            return route, other
    return None


class Approach:
    """One car's, toward the other. Distances are along its leg."""

    def __init__(self, own: Driving, other: Driving) -> None:
        (traffic, state, self._top_speed), (their_traffic, their_state, their_top_speed) = own, other
        self._traffic, self._now, self._route = traffic._replace(to_pass=traffic.parked), state.drive, state.route
        self.vehicle, theirs = traffic.vehicle, their_traffic.vehicle
        self._apart, _ = self._locate(*their_state.drive.pose[:2])

        # They meet somewhere between where they would at their present speeds and at their top speeds.
        speed, their_speed = max(state.drive.speed, self.vehicle.crawl), max(their_state.drive.speed, theirs.crawl)
        shares = speed / (speed + their_speed), self._top_speed / (self._top_speed + their_top_speed)
        gap = self._apart - self.vehicle.footprint.nose - theirs.footprint.nose
        self._meets, self._parts = min(shares) * gap, max(shares) * (gap + self.vehicle.length + theirs.length)

    def offsets_from(self, other: Approach) -> list[float]:
        """How far each leg lies to the left of the other, where they meet and where they part."""
        places = self._route.leg.poses_at(self._route.station + np.array([self._meets, self._parts]))
        return [other._locate(x, y)[1] for x, y, _, _ in places.tolist()]

    def room_toward(self, side: int, most: float) -> float:
        """The largest shift that it can make. Keys are not moved, and a car with no plan has only its sensors."""
        if self.vehicle.keys or not self.vehicle.plans:
            return 0.0
        if self.shifted(side * most):
            return most
        free, blocked = 0.0, most
        for _ in range(self.vehicle.params.making_room.bisections):
            middle = (free + blocked) / 2
            free, blocked = (middle, blocked) if self.shifted(side * middle) else (free, middle)
        return free

    def shifted(self, offset: float) -> VehicleRoute | None:
        """It stays aside as far as the other is now, which also makes room for those who follow that one."""
        if not offset:
            return self._route
        vehicle, end = self.vehicle, self._route.leg_remaining
        sharp, gentle = (lead_for_grip(vehicle.limits, abs(offset), speed) for speed in (0.0, self._top_speed))
        gentle = max(gentle, vehicle.params.overtaking.change_time * self._top_speed)
        turns_back = max(self._parts, min(self._apart, end - gentle))
        shift = SideShift(offset, min(gentle, self._meets), turns_back, min(turns_back + gentle, end))
        if min(shift.is_out, shift.is_back - turns_back) < sharp:
            return None
        return shifted_route(self._traffic, self._route, self._now, shift)

    def _locate(self, x: float, y: float) -> tuple[float, float]:
        """How far ahead a place is, and how far to the left."""
        _, station, offset = self._route.leg.locate(x, y, self._route.segment)
        return station - self._route.station, offset
