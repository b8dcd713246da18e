"""Legs along a line or to a point, round whatever stands in the way."""

from __future__ import annotations

import math

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.point_trees import tree_of
from ...maths.vectors import dot, normalize
from ...navigation.legs import Leg, drivable
from ...navigation.pose_validator import PoseValidator
from ...navigation.vehicle_planner import Plan, VehiclePlanner, legs_of
from ..itinerary import FollowPath
from ..objectives import (
    Course,
    Destination,
)
from .sensors import PlanningSensors
from .traffic import Traffic
from .vehicle import Vehicle


def plan_along(traffic: Traffic, course: Course, points: Array, pose: Pose, gear: int) -> Plan:
    vehicle = traffic.vehicle
    line = drivable(points, vehicle.limits) if isinstance(course.stage, FollowPath) else points
    if not vehicle.plans:
        return Plan((Leg(line, vehicle.limits),), True, pose)
    return planner_for(traffic).along(
        pose, gear, line, PlanningSensors(vehicle, traffic.to_pass, traffic.frame), course.is_final
    )


def plan_to(traffic: Traffic, goal: Destination, pose: Pose, gear: int) -> Plan:
    vehicle, here, point, size = traffic.vehicle, np.array(pose[:3]), goal.point, traffic.vehicle.footprint
    toward, apart = normalize((point - here) * (1, 1, 0)), math.dist(point[:2], here[:2])
    stands_off = goal.needs_standoff(vehicle.plans)
    if stands_off:
        point = point - toward * min(goal.size + vehicle.params.pursuit.standoff * size.length, apart - size.middle)
    if vehicle.plans:
        planner, sensors = planner_for(traffic), PlanningSensors(vehicle, traffic.to_pass, traffic.frame)
        plan = None
        if goal.facing is None and gear > 0:
            plan = planner.in_one_arc(pose, point) if goal.is_moving else None
            plan = plan or planner.with_one_swerve(pose, point, sensors)
        return plan or planner.to_target(pose, gear, point, goal.facing, 0.0 if stands_off else goal.size)
    distance = float(dot(point - here, toward)) - size.middle
    return Plan(
        legs_of([(1, np.array([here, here + toward * distance]))] if distance > 0 else [], pose, vehicle.limits),
        True,
        pose,
    )


def on_ground(vehicle: Vehicle, points: Array, pose: Pose) -> Array:
    """Each at the height of the floor that it stands for."""
    guide = vehicle.guides[-1]
    start = guide.body.measure_at(pose[:3])
    return np.array([guide.on_ground(point, start) for point in points])


def planner_for(traffic: Traffic, lane: Array | None = None, is_joining: bool = False) -> VehiclePlanner:
    """Given the line of its `lane`, the car is kept on the roads, once it has joined them."""
    vehicle, graph = traffic.vehicle, traffic.vehicle.streets
    if lane is None or graph is None:
        return VehiclePlanner(PoseValidator(vehicle.chassis, vehicle.limits, traffic.is_occupied), vehicle.guides)
    drawn, size = tree_of(lane * (1, 1, 0)), vehicle.footprint
    joining = vehicle.limits.params.swerve.detour_lead * size.length + 2 * vehicle.limits.turning_radius

    def is_occupied(pose: Pose, margin: float) -> bool:
        if (overhang := graph.overhang((*pose.ahead(size.middle), pose.z))) > 0:
            _, index, apart = drawn.find((pose.x, pose.y, 0))
            is_drawn = apart < vehicle.limits.point_spacing and overhang < graph.params.turn_overhang * size.length
            if not (is_drawn or (is_joining and index * vehicle.limits.point_spacing < joining)):
                return True
        return traffic.is_occupied(pose, margin)

    return VehiclePlanner(PoseValidator(vehicle.chassis, vehicle.limits, is_occupied), vehicle.guides)
