"""The line that a vehicle follows, and how far along it is."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...navigation.hybrid_astar import Stretch
from ...navigation.legs import Leg, length_of
from ...navigation.streets.lane_graph import Carriageway, Place
from ...navigation.streets.lane_lines import Span
from ..objectives import (
    Course,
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


class LaneRoute(NamedTuple):
    """What the lanes say of a route. Spans are along its legs."""

    line: Array = np.empty((0, 3))  # before anything was passed
    carriageways: tuple[Span, ...] = ()  # with the speed limit of each
    lane_changes: tuple[Span, ...] = ()
    giving_way: tuple[Span, ...] = ()
    junctions: tuple[Span, ...] = ()
    swings: tuple[Span, ...] = ()  # on which the plan leaves the lane
    end: Place | None = None
    closed: frozenset[Carriageway] = frozenset()  # found to be blocked
    refusal: str = ""  # why it is not complete

    def shifted(self, distance: float) -> LaneRoute:
        return self._replace(
            carriageways=shifted(self.carriageways, distance),
            lane_changes=shifted(self.lane_changes, distance),
            giving_way=shifted(self.giving_way, distance),
            junctions=shifted(self.junctions, distance),
            swings=shifted(self.swings, distance),
        )

    def then(self, other: LaneRoute) -> LaneRoute:
        return other._replace(
            line=np.vstack([self.line, other.line]),
            carriageways=self.carriageways + other.carriageways,
            lane_changes=self.lane_changes + other.lane_changes,
            giving_way=self.giving_way + other.giving_way,
            junctions=self.junctions + other.junctions,
            swings=self.swings + other.swings,
            refusal=other.refusal or self.refusal,
        )


def shifted(spans: tuple[Span, ...], distance: float) -> tuple[Span, ...]:
    """Without those that then lie behind the start."""
    return tuple(Span(start + distance, end + distance, value) for start, end, value in spans if end + distance > 0)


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
    lane_changes: tuple[Span, ...] = ()  # for overtaking, with 1 to the left or -1
    lanes: LaneRoute | None = None  # on the streets
    last_key: int = -1  # on a route along keys, the frame of those at which its legs end
    parked: frozenset[str] = frozenset()  # the keys of what stands, and has been planned for

    @property
    def leg(self) -> Leg:
        return self.legs[0]

    @property
    def leg_remaining(self) -> float:
        return self.legs[0].length - self.station

    @property
    def remaining(self) -> float:
        return length_of(self.legs) - self.station

    @property
    def travelled(self) -> float:
        return self.length - self.remaining

    @property
    def has_end(self) -> bool:
        return self.objective.is_final

    @property
    def brakes_for_leg_end(self) -> bool:
        return self.objective.halts or len(self.legs) > 1 or not self.is_complete

    @property
    def meant_line(self) -> Array:
        """The path or the lane that it keeps to. Empty if there is none."""
        if self.lanes:
            return self.lanes.line
        return self.objective.points if isinstance(self.objective, Course) else np.empty((0, 3))

    def stretches_ahead(self) -> list[Stretch]:
        return [(self.leg.gear, self.leg.points[self.segment :]), *((leg.gear, leg.points) for leg in self.legs[1:])]

    def situation(self, frame: int, pose: Pose) -> Situation:
        return Situation(frame, np.array(pose[:3]), self.objective, self.travelled - self.joining_length)

    def located(self, now: Drive) -> VehicleRoute:
        has_backed = now.velocity * self.leg.gear < 0
        segment, station, _ = self.leg.locate(now.pose.x, now.pose.y, max(self.segment - 2 * has_backed, 0))
        return self._replace(segment=segment, station=station)

    def with_leg(self, leg: Leg) -> VehicleRoute:
        """In place of the first one from the car's segment on."""
        return self.with_legs((leg, *self.legs[1:]))

    def with_legs(self, legs: tuple[Leg, ...]) -> VehicleRoute:
        """In place of all from the car's segment on."""
        station = self.station - self.leg.stations.item(self.segment)
        route = self._replace(legs=legs, segment=0, station=station)
        return route._replace(length=self.travelled + route.remaining)

    def in_reverse(self, leg: Leg) -> VehicleRoute:
        """A way to back along, while this route waits."""
        return VehicleRoute(self.objective, (leg,), False, self.end, length=leg.length)


def is_at_leg_end(vehicle: Vehicle, route: VehicleRoute, now: Drive) -> bool:
    return route.leg_remaining < 2 * vehicle.params.pursuit.arrival * vehicle.wheelbase and not now.velocity
