"""A car's plan: legs to a target, or along a path and round whatever blocks it."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ..collision.capsule import Capsule
from ..collision.chassis import Chassis, Pose
from ..maths import ufuncs
from ..maths.arrays import Array
from ..maths.polylines import resampled, stations
from ..maths.vectors import direction, lengths, normalize
from .hybrid_astar import HybridAStar, Manoeuvre, PoseGoal, Stretch
from .legs import Leg, length_of
from .params import GridParams
from .path_repair import PathRepair, SideChooser
from .planner import Planner, Route
from .pose_validator import PoseValidator
from .vehicle_limits import VehicleLimits


class Plan(NamedTuple):
    legs: tuple[Leg, ...]
    is_complete: bool
    end: Pose

    @classmethod
    def standing_at(cls, pose: Pose, limits: VehicleLimits, is_complete: bool) -> Plan:
        return cls(legs_of([], pose, limits), is_complete, pose)

    @property
    def length(self) -> float:
        return length_of(self.legs)

    @property
    def stretches(self) -> list[Stretch]:
        return [(leg.gear, leg.points) for leg in self.legs]


def guide_planners(chassis: Chassis, limits: VehicleLimits, is_grounded: bool, params: GridParams) -> list[Planner]:
    """Planners for bodies that turn on the spot. Their routes are Hybrid A*'s estimate."""
    size, margin = limits.footprint, limits.collision_margin
    # A capsule as wide as the car is too tall for it, and one as low is too narrow. Each is right somewhere.
    low = min(size.half_width, max(size.height - size.step_height, size.step_height) / 2.2)
    wanted = size.half_width + max(limits.wall_distance, limits.params.margin_factor * margin)
    shape = size.height, size.step_height, is_grounded, False, chassis.support.radius
    return [
        Planner(Capsule(chassis.terrain, radius, *shape), wanted - radius, params)
        for radius in (size.half_width + 0.9 * margin, low)
    ]


class VehiclePlanner:
    def __init__(self, validator: PoseValidator, guides: list[Planner]) -> None:
        self.validator, self.limits, self._guides = validator, validator.limits, guides

    def to_target(self, pose: Pose, gear: int, point: Array, facing: float | None, size: float) -> Plan:
        destination = PoseGoal(point)
        if facing is not None:
            behind = self.limits.footprint.middle * direction(facing)
            destination = PoseGoal(point - behind, facing, is_parking=True)
        manoeuvre = self._manoeuvre(pose, gear, destination, size)
        return Plan(legs_of(manoeuvre.stretches, pose, self.limits), manoeuvre.is_complete, manoeuvre.end)

    def with_one_swerve(self, pose: Pose, point: Array, sensors: SideChooser) -> Plan | None:
        """To a target that is straight ahead but for one obstacle. The line there is passed as a path would be."""
        size, offset = self.limits.footprint, (point - pose[:3]) * (1, 1, 0)
        off_course = abs(math.remainder(math.atan2(offset[1], offset[0]) - pose.yaw, math.tau))
        if off_course > self.limits.params.swerve.max_target_angle or lengths(offset) < 2 * size.length:
            return None
        repair = PathRepair(
            self.validator, sensors, pose, np.array([pose[:3], point - normalize(offset) * size.middle])
        )
        if not repair.run_one_swerve() or abs(repair.end.z - point[2]) > size.height:
            return None
        return Plan(legs_of(repair.stretches, pose, self.limits), True, repair.end)

    def in_one_arc(self, pose: Pose, point: Array) -> Plan | None:
        """To a target that is roughly ahead. A search would turn tightly first, and a pursuer brake for that."""
        size, (dx, dy, rise) = self.limits.footprint, (point - pose[:3]).tolist()
        angle, chord = math.remainder(math.atan2(dy, dx) - pose.yaw, math.tau), math.hypot(dx, dy)
        if abs(angle) > self.limits.params.swerve.max_arc_angle or chord < size.length:
            return None
        length = chord * angle / math.sin(angle) if angle else chord
        shares = np.linspace(0, 1 - size.middle / length, math.ceil(length / self.limits.point_spacing))
        chords, yaws = length * shares * ufuncs.sinc(angle * shares), pose.yaw + angle * shares
        line = np.column_stack([chords * ufuncs.cos(yaws), chords * ufuncs.sin(yaws), rise * shares]) + pose[:3]
        poses = self.validator.poses_along(pose, line, self.validator.margin)
        if not (end := poses[-1]) or not all(poses) or self.validator.too_sharp(line).any():
            return None
        return Plan((Leg(line, self.limits),), True, end) if abs(end.z - point[2]) < size.height else None

    def along(
        self, pose: Pose, gear: int, path: Array, sensors: SideChooser, is_final: bool, stops_short: bool = False
    ) -> Plan:
        """Unless it `is_final`, the path goes on, and the plan may end short of the last point.

        If it `stops_short`, it keeps to the path up to what it cannot pass, instead of getting as near as it can.
        """
        repair = PathRepair(self.validator, sensors, pose, path)
        if not is_final:
            repair.end_in_the_open()
        is_complete = repair.run(
            lambda start, end: self._manoeuvre(start, gear if start is pose else 1, end, 0.0), stops_short
        )
        return Plan(legs_of(repair.stretches, pose, self.limits), is_complete, repair.end)

    def _manoeuvre(self, pose: Pose, gear: int, destination: PoseGoal, size: float) -> Manoeuvre:
        middle = destination.middle(self.limits.footprint)
        near_enough = size + self.limits.params.goal_slack * self.limits.footprint.length
        best, least = None, math.inf
        for route in self.guides_between(middle_on_ground(pose, self.limits), middle, size):
            is_at_goal = math.dist(route.points[-1, :2], middle[:2]) < self.validator.margin
            search = HybridAStar(
                self.validator, destination if is_at_goal else PoseGoal(route.points[-1]), route.points
            )
            nodes = search.params.nodes_without_gain if is_at_goal else search.params.nodes_to_get_near
            found = search.run(pose, gear, nodes, 0.0 if search.has_room_at_goal(pose) else near_enough)
            missed = math.dist(found.end.ahead(self.limits.footprint.middle), middle[:2])
            if missed < least:
                will_do = route.is_complete and missed < near_enough and not destination.is_parking
                best, least = found._replace(is_complete=will_do or (found.is_complete and is_at_goal)), missed
            if found.is_complete:
                break
        assert best
        stretches = [(way, resampled(points, self.limits.point_spacing)) for way, points in best.stretches]
        if len(stretches) == 1 and stretches[0][0] > 0:
            stretches = [(1, self.validator.relaxed(pose, stretches[0][1]))]
        return best._replace(stretches=stretches)

    def guides_between(self, start: Array, goal: Array, size: float) -> list[Route]:
        """Guides for the search, the most promising first."""
        routes: list[Route] = []
        for planner in self._guides:
            spot = planner.body.measure_at(start.tolist())
            route = planner.to_point(spot, tuple(goal.tolist()), size)
            length = stations(route.points)[-1]
            if not routes or (
                route.is_complete and (not routes[0].is_complete or length < 0.85 * stations(routes[0].points)[-1])
            ):
                routes.insert(0, route)
            if route.is_complete and length < 1.15 * math.dist(start, goal):
                break
        return routes


def middle_on_ground(pose: Pose, limits: VehicleLimits) -> Array:
    middle = limits.footprint.middle
    return np.array((*pose.ahead(middle), pose.z + pose.climb * middle))


def legs_of(stretches: list[Stretch], start: Pose, limits: VehicleLimits) -> tuple[Leg, ...]:
    """Stretches in one gear are joined. With nowhere to go, there is one leg of next to no length."""
    joined: list[Stretch] = []
    for gear, points in stretches:
        if joined and joined[-1][0] == gear:
            joined[-1] = gear, np.vstack([joined[-1][1], points])
        elif len(points):
            joined.append((gear, points))
    legs = tuple(Leg(points, limits, gear) for gear, points in joined if len(points) > 1)
    return legs or (Leg(np.array([start[:3], (*start.ahead(1e-3 * limits.point_spacing), start.z)]), limits),)
