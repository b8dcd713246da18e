"""A car's plan: legs to a target, or along a path and round whatever blocks it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.capsule import Capsule
from ...collision.chassis import Pose
from ...collision.terrain import GroundHit
from ...maths.arrays import Array
from ...maths.polylines import resampled, stations
from ...maths.vectors import direction
from ...navigation.planner import Planner, Route
from .line import SPACING, Leg
from .manoeuvres import PATIENCE, Destination, Manoeuvre, ManoeuvreSearch, Stretch
from .repairs import PathRepair
from .roadway import Roadway

NEAR_ENOUGH = 0.75  # car lengths from a goal that the car does not fit on


class Plan(NamedTuple):
    legs: list[Leg]
    is_complete: bool


class CarPlanner:
    def __init__(self, roadway: Roadway, is_grounded: bool) -> None:
        self.roadway, self.spec = roadway, roadway.spec
        size = self.spec.footprint
        self._spacing = SPACING * size.wheelbase
        # A capsule as wide as the car is too tall for it, and one as low is too narrow. Each is right somewhere.
        radii = (
            size.half_width + roadway.least,
            min(size.half_width, max(size.height - size.step_height, size.step_height) / 2.2),
        )
        bodies = [
            Capsule(roadway.chassis.terrain, radius, size.height, size.step_height, is_grounded, False)
            for radius in radii
        ]
        self._guides = [Planner(body, size.half_width + roadway.comfort - body.radius) for body in bodies]

    def to_target(self, pose: Pose, gear: int, point: Array, facing: float | None, size: float) -> Plan:
        destination = Destination(point)
        if facing is not None:
            behind = self.spec.footprint.middle * direction(facing)
            destination = Destination(point - behind, facing, is_parking=True)
        manoeuvre = self._manoeuvre(pose, gear, destination, size)
        return self._plan(pose, manoeuvre.stretches, manoeuvre.is_complete)

    def along(self, pose: Pose, gear: int, path: Array) -> Plan:
        repair = PathRepair(self.roadway, pose, path)
        is_complete = repair.run(lambda start, end: self._manoeuvre(start, gear if start is pose else 1, end, 0.0))
        return self._plan(pose, repair.stretches, is_complete)

    def _manoeuvre(self, pose: Pose, gear: int, destination: Destination, size: float) -> Manoeuvre:
        middle = destination.middle(self.spec.footprint)
        near_enough = size + NEAR_ENOUGH * self.spec.footprint.length
        best, least = None, math.inf
        for route in self._routes(pose, middle, size):
            is_at_goal = math.dist(route.points[-1, :2], middle[:2]) < self.roadway.margin
            search = ManoeuvreSearch(
                self.roadway, destination if is_at_goal else Destination(route.points[-1]), route.points
            )
            found = search.run(pose, gear, PATIENCE if is_at_goal else PATIENCE // 10)
            missed = math.dist(found.end.ahead(self.spec.footprint.middle), middle[:2])
            if missed < least:
                will_do = route.is_complete and missed < near_enough and not destination.is_parking
                best, least = found._replace(is_complete=will_do or (found.is_complete and is_at_goal)), missed
            if found.is_complete:
                break
        assert best
        stretches = [(way, resampled(points, self._spacing)) for way, points in best.stretches]
        if len(stretches) == 1 and stretches[0][0] > 0:
            stretches = [(1, self.roadway.relaxed(pose, stretches[0][1]))]
        return best._replace(stretches=stretches)

    def _routes(self, pose: Pose, goal: Array, size: float) -> list[Route]:
        """Guides for the search, the most promising first."""
        x, y = pose.ahead(self.spec.footprint.middle)
        z = pose.z + pose.climb * self.spec.footprint.middle
        routes: list[Route] = []
        for planner in self._guides:
            spot = planner.body.stand(x, y, z) or planner.body.measure(GroundHit(x, y, z))
            route = planner.to_point(spot, tuple(goal.tolist()), size)
            length = stations(route.points)[-1]
            if not routes or (
                route.is_complete and (not routes[0].is_complete or length < 0.85 * stations(routes[0].points)[-1])
            ):
                routes.insert(0, route)
            if route.is_complete and length < 1.15 * math.dist((x, y, z), goal):
                break
        return routes

    def _plan(self, pose: Pose, stretches: list[Stretch], is_complete: bool) -> Plan:
        joined: list[Stretch] = []
        for gear, points in stretches:
            if joined and joined[-1][0] == gear:
                joined[-1] = gear, np.vstack([joined[-1][1], points])
            elif len(points):
                joined.append((gear, points))
        legs = [Leg(points, self.spec, gear) for gear, points in joined if len(points) > 1]
        return Plan(
            legs or [Leg(np.array([pose[:3], (*pose.ahead(1e-3 * self._spacing), pose.z)]), self.spec)], is_complete
        )
