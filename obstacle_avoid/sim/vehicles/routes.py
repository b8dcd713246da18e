"""The line that a vehicle follows, and how far along it is."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...navigation.legs import Leg
from ..objectives import (
    Objective,
    Situation,
)
from .vehicle import Drive, Vehicle


class Waypoint(NamedTuple):
    place: Array  # on the ground
    distance: float  # along the legs, at which it is passed


class Quarry(NamedTuple):
    """A moving target, as it was last seen."""

    point: Array
    lead: float = 0.0  # by which it has gone on from the route's end, along that
    speed: float = 0.0  # likewise


class LaneChange(NamedTuple):
    start: float  # along the legs
    end: float
    side: int  # 1 is to the left


class VehicleRoute(NamedTuple):
    objective: Objective
    legs: tuple[Leg, ...]
    is_complete: bool
    end: Pose
    course_length: float = 0.0  # of the objective's course, which the legs have been fitted to
    length: float = 0.0  # of the legs, as they were planned
    joining_length: float = 0.0  # of those, before the course begins
    segment: int = 0  # of the first leg, at which the car is
    station: float = 0.0
    waypoints: tuple[Waypoint, ...] = ()  # that are still to be passed
    pace: float = math.inf  # at which it is to be driven
    quarry: Quarry | None = None
    lane_changes: tuple[LaneChange, ...] = ()
    parked: frozenset[str] = frozenset()  # the keys of what stands, and has been planned for

    @property
    def leg(self) -> Leg:
        return self.legs[0]

    @property
    def leg_remaining(self) -> float:
        return self.leg.length - self.station

    @property
    def remaining(self) -> float:
        return self.leg_remaining + sum(leg.length for leg in self.legs[1:])

    @property
    def travelled(self) -> float:
        return self.length - self.remaining

    @property
    def has_end(self) -> bool:
        return self.objective.is_final

    @property
    def brakes_for_leg_end(self) -> bool:
        return self.objective.halts or len(self.legs) > 1 or not self.is_complete

    def lines_ahead(self) -> list[Array]:
        return [self.leg.points[self.segment :], *(leg.points for leg in self.legs[1:])]

    def situation(self, frame: int, pose: Pose) -> Situation:
        return Situation(frame, np.array(pose[:3]), self.objective, self.travelled - self.joining_length)

    def located(self, now: Drive) -> VehicleRoute:
        has_backed = now.velocity * self.leg.gear < 0
        segment, station, _ = self.leg.locate(now.pose.x, now.pose.y, max(self.segment - 2 * has_backed, 0))
        return self._replace(segment=segment, station=station)

    def with_leg(self, leg: Leg) -> VehicleRoute:
        """In place of the first one from the car's segment on."""
        station = self.station - self.leg.stations.item(self.segment)
        route = self._replace(legs=(leg, *self.legs[1:]), segment=0, station=station)
        return route._replace(length=self.travelled + route.remaining)

    def in_reverse(self, leg: Leg) -> VehicleRoute:
        """A way to back along, while this route waits."""
        return VehicleRoute(self.objective, (leg,), False, self.end, length=leg.length)


def is_at_leg_end(vehicle: Vehicle, route: VehicleRoute, now: Drive) -> bool:
    return route.leg_remaining < 2 * vehicle.params.pursuit.arrival * vehicle.wheelbase and not now.velocity
