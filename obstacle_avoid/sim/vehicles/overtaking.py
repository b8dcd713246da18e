"""Passing slower traffic. The leg is moved aside and back, where that is free for as long as it takes."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import product

import numpy as np

from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle
from ...maths.arrays import Array
from ...maths.vectors import TINY
from ...navigation.streets.lane_lines import Span
from ...navigation.streets.trips import starts_for
from ...navigation.swerves import lead_for_grip
from .car_following import Leader, desired_gap
from .envelopes import poses_on_leg, seconds_for
from .hazards import Timetable
from .routes import VehicleRoute
from .side_shifts import SideShift, shifted_route
from .traffic import Traffic
from .vehicle import Drive, Vehicle

Forecaster = Callable[[float, float], list[DynamicObstacle]]  # all that moves, over some seconds and within a reach


def one_to_overtake(
    vehicle: Vehicle, route: VehicleRoute, now: Drive, leaders: tuple[Leader, ...], frame: int
) -> Leader | None:
    params = vehicle.params.overtaking
    is_due = (frame - 1) % (params.period * vehicle.shared_params.avoidance_period(vehicle.fps)) == 0
    if not (vehicle.spec.overtakes and is_due) or any(change.end > route.travelled for change in route.lane_changes):
        return None
    leader = min((own for own in leaders if own.is_ahead), key=lambda own: own.gap, default=None)
    is_near = leader and leader.gap < params.notice * desired_gap(vehicle, now.speed, leader.speed)
    return leader if is_near and route.leg.gear > 0 else None


def overtaking(
    traffic: Traffic, route: VehicleRoute, now: Drive, leader: Leader, top_speed: float, forecast: Forecaster
) -> VehicleRoute:
    """By the left if that is free. On a road, by the next lane away from the kerb."""
    vehicle, params = traffic.vehicle, traffic.vehicle.params.overtaking
    others = forecast(params.max_time + 2 * params.change_time, params.max_time * top_speed)
    width = 2 * vehicle.footprint.half_width + 4 * vehicle.traffic_margin
    offsets = [side * share * width for side, share in product((1, -1), params.widths)]
    if vehicle.streets and route.lanes:
        places = starts_for(vehicle.streets, vehicle.middle_at(now.pose), now.pose.yaw)
        offsets = [-vehicle.streets.kerb * place.carriageway.road.lane_width for place in places[:1]]
    for offset in offsets:
        if found := Overtake(traffic, route, now, leader, top_speed, offset).shortest(others):
            return found
    return route


class Overtake:
    """At one offset."""

    def __init__(
        self, traffic: Traffic, route: VehicleRoute, now: Drive, leader: Leader, top_speed: float, offset: float
    ) -> None:
        self._traffic, self._route, self._now, self._leader, self._offset = traffic, route, now, leader, offset
        vehicle = self._vehicle = traffic.vehicle
        self._top_speed = top_speed
        self._out, self._in = (self._change_length(speed) for speed in (now.speed, top_speed))
        params, stride = vehicle.params.overtaking, vehicle.params.right_of_way.stride * vehicle.wheelbase
        end = min(route.leg.length - vehicle.stopping_distance(top_speed), route.station + params.max_time * top_speed)
        self._poses = poses_on_leg(route, np.array(now.pose[:4]), end, stride)
        self._along = np.linspace(0, end - route.station, len(self._poses) + 1)[1:]

    def shortest(self, others: list[DynamicObstacle]) -> VehicleRoute | None:
        vehicle, leader, along = self._vehicle, self._leader, self._along
        if len(along) < 2:
            return None
        seconds = self._seconds()
        is_past = along - leader.speed * seconds > leader.gap + vehicle.footprint.length
        if not (starts := along[is_past & (along > self._out)]).size:
            return None
        step = vehicle.params.overtaking.time_step * self._top_speed
        for start in np.arange(starts[0], along[-1] - self._in, step).tolist():
            shift = SideShift(self._offset, self._out, start, start + self._in)
            if (meeting := self._first_meeting(others, shift, seconds)) is None:
                return self._route_for(shift)
            if meeting < start:
                break
        return None

    def _change_length(self, speed: float) -> float:
        """A bend leaves less grip for it."""
        vehicle, route, params = self._vehicle, self._route, self._vehicle.params.overtaking
        ahead = route.station + np.linspace(0, params.max_time / 2 * self._top_speed, 8)
        spare = max(1 - (speed / max(route.leg.speeds_at(ahead).min(), TINY)) ** 2, params.least_grip)
        return max(params.change_time * speed, lead_for_grip(vehicle.limits, abs(self._offset) / spare, speed))

    def _seconds(self) -> Array:
        """Until it is out, it may have to keep to the leader's speed."""
        vehicle, leader, along = self._vehicle, self._leader, np.append(0.0, self._along)
        spare = leader.gap - desired_gap(vehicle, leader.speed, leader.speed)
        limits = self._route.leg.speeds_at(self._route.station + along)
        behind = spare / max(1 - leader.speed / self._top_speed, TINY)
        limits[(along > behind) & (along < self._out)] = leader.speed
        return seconds_for(vehicle, along, self._now.speed, limits, self._top_speed)[1:]

    def _first_meeting(self, others: list[DynamicObstacle], shift: SideShift, seconds: Array) -> float | None:
        """How far along it comes within a headway of another. Pulling out behind the leader is left to following."""
        count = min(int(np.searchsorted(self._along, shift.back_at)) + 1, len(self._along))
        rows = np.column_stack([shift.applied_to(self._poses[:, :3], self._along), self._poses[:, 3]])[:count]
        units = zip(*(unit.tolist() for unit in self._vehicle.unit_poses(self._now.pose, rows)))
        poses = [Pose(*first)._replace(trailers=tuple(Pose(*own) for own in rest)) for first, *rest in units]
        timetable = Timetable(self._vehicle, poses, seconds[:count].tolist(), self._traffic.frame)
        out, meetings = int(np.searchsorted(self._along, self._out)), []
        for other in others:
            if (near := timetable.nearness(other)) is not None:
                is_in_line = other.key == self._leader.key or near[0].any()
                meetings.append(timetable.meeting(other, near, out if is_in_line and self._leader.speed else 1))
        return min((self._along[meeting] for meeting in meetings if meeting is not None), default=None)

    def _route_for(self, shift: SideShift) -> VehicleRoute | None:
        side, here = int(math.copysign(1, shift.offset)), self._route.travelled
        changes = Span(here, here + shift.out_at, side), Span(here + shift.turn_at, here + shift.back_at, -side)
        route = shifted_route(self._traffic, self._route, self._now, shift)
        return route._replace(lane_changes=changes) if route else None
