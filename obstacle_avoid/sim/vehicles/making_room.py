"""Two cars that come head-on share the width that there is, and each moves its leg to its own side."""

from __future__ import annotations

import numpy as np

from ...maths.easing import clamp
from ...navigation.swerves import lead_for_grip
from .routes import VehicleRoute
from .side_shifts import SideShift, shifted_route
from .state import VehicleState
from .traffic import Traffic

RIGHT = -1
Driving = tuple[Traffic, VehicleState, float]  # with its top speed


def making_room(first: Driving, second: Driving) -> tuple[VehicleRoute, VehicleRoute] | None:
    """Their new routes. None where it is too late or too narrow, which leaves it to right of way and the sensors."""
    if any(state.backing or state.route.leg.gear < 0 or not top_speed for _, state, top_speed in (first, second)):
        return None
    one, two = Approach(first, second), Approach(second, first)
    vehicles, params, offsets = (one.vehicle, two.vehicle), one.vehicle.params.making_room, one.offsets_from(two)
    width = sum(max(size.half_width for _, size in own.boxes(0.0)) for own in vehicles)
    margin = max(own.traffic_margin for own in vehicles)
    least_gap, wanted_gap = params.least_gap * margin, params.wanted_gap * margin
    fair_share = (1 + np.sign(two.vehicle.spec.priority - one.vehicle.spec.priority)) / 2
    kerb = next((own.streets.kerb for own in vehicles if own.streets), RIGHT)
    for side in (kerb, -kerb) if kerb * np.mean(offsets) < params.kerb_bias * width else (-kerb, kerb):
        overlap = width + max(side * offset for offset in offsets)
        if overlap + least_gap <= 0:
            return None
        rooms = [own.room_toward(side, overlap + 2 * wanted_gap) for own in (one, two)]
        if (spare := sum(rooms) - overlap - least_gap) < 0:
            continue
        clearance = min(spare / 3, wanted_gap)  # the gap between them and the two outer sides get as much each
        limit, other_limit = (max(room - clearance, 0.0) for room in rooms)
        both_shifts = min(overlap + wanted_gap, limit + other_limit)
        shift = clamp(fair_share * both_shifts, both_shifts - other_limit, limit)
        if (route := one.shifted(side * shift)) and (other := two.shifted(side * (both_shifts - shift))):
            return route, other
    return None


class Approach:
    """One car's, toward the other. Distances are along its leg."""

    def __init__(self, own: Driving, other: Driving) -> None:
        (traffic, state, self._top_speed), (their_traffic, their_state, their_top_speed) = own, other
        self._traffic, self._now, self._route = traffic._replace(to_pass=traffic.parked), state.drive, state.route
        self.vehicle, theirs = traffic.vehicle, their_traffic.vehicle
        apart, _ = self._locate(*their_state.drive.pose[:2])

        # They meet somewhere between where they would at their present speeds and at their top speeds.
        speed, their_speed = max(state.drive.speed, self.vehicle.crawl), max(their_state.drive.speed, theirs.crawl)
        shares = speed / (speed + their_speed), self._top_speed / (self._top_speed + their_top_speed)
        gap = apart - self.vehicle.footprint.nose - theirs.footprint.nose
        self._past = gap + self.vehicle.length + theirs.length  # where the other is now
        self._meets, self._parts = min(shares) * gap, max(shares) * self._past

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
        """It stays aside until it is past where the other is now, which makes room for those behind that one too."""
        if not offset:
            return self._route
        vehicle, end = self.vehicle, self._route.leg_remaining
        sharp, gentle = (lead_for_grip(vehicle.limits, abs(offset), speed) for speed in (0.0, self._top_speed))
        gentle = max(gentle, vehicle.params.overtaking.change_time * self._top_speed)
        turn_at = max(self._parts, min(self._past, end - gentle))
        shift = SideShift(offset, min(gentle, self._meets), turn_at, min(turn_at + gentle, end))
        if min(shift.out_at, shift.back_at - turn_at) < sharp:
            return None
        return shifted_route(self._traffic, self._route, self._now, shift)

    def _locate(self, x: float, y: float) -> tuple[float, float]:
        """How far ahead a place is, and how far to the left."""
        _, station, offset = self._route.leg.locate(x, y, self._route.segment)
        return station - self._route.station, offset
