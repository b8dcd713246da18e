"""Phases 1 and 2, first part: the line that a vehicle follows, how far along it is, and when it is planned anew."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...maths.vectors import dot, normalize
from ...navigation.legs import Leg, drivable
from ...navigation.planner import Route
from ...navigation.pose_validator import PoseValidator
from ...navigation.vehicle_planner import Plan, VehiclePlanner, legs_of, middle_on_ground
from ...navigation.waypoint_plans import WaypointPlanner, is_at_waypoint, passing_distances
from ..itinerary import FollowPath, Visit, Wait, Wander
from ..objectives import (
    Course,
    Destination,
    Objective,
    Situation,
    needs_new_route,
    objective_for,
    review_frame,
)
from ..orders import Orders
from .sensors import PlanningSensors
from .traffic import Traffic
from .vehicle import Drive, Vehicle


class Waypoint(NamedTuple):
    place: Array  # on the ground
    distance: float  # along the legs, at which it is passed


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
    def has_end(self) -> bool:
        return self.objective.is_final

    @property
    def brakes_for_leg_end(self) -> bool:
        return self.objective.halts or len(self.legs) > 1 or not self.is_complete

    def lines_ahead(self) -> list[Array]:
        return [self.leg.points[self.segment :], *(leg.points for leg in self.legs[1:])]

    def situation(self, frame: int, pose: Pose) -> Situation:
        return Situation(frame, np.array(pose[:3]), self.objective, self.length - self.remaining - self.joining_length)


def update_route(traffic: Traffic, route: VehicleRoute, now: Drive, is_stuck: bool, orders: Orders) -> VehicleRoute:
    """A car that `is_stuck` plans afresh from where it is, and so does one that is given another stage."""
    order, pose = orders.of(traffic.vehicle.spec), now.pose
    if order.stage and order.stage is not route.objective.stage:
        objective = objective_of(traffic.vehicle, route.situation(traffic.frame, pose), orders)
        return plan_route(traffic, objective, pose, -1 if now.velocity < 0 else 1)._replace(pace=order.pace)
    return renewed_route(traffic, route, now, is_stuck, orders)._replace(pace=order.pace)


def renewed_route(traffic: Traffic, route: VehicleRoute, now: Drive, is_stuck: bool, orders: Orders) -> VehicleRoute:
    vehicle, frame, pose = traffic.vehicle, traffic.frame, now.pose
    params, size = vehicle.shared_params.itinerary, vehicle.footprint.length
    segment, station, _ = route.leg.locate(pose.x, pose.y, route.segment)
    route = past_waypoints(vehicle, route._replace(segment=segment, station=station), frame, pose, orders)
    is_done = isinstance(route.objective.stage, Wander) and route.remaining < size
    situation, gear = route.situation(frame, pose)._replace(is_done=is_done), -1 if now.velocity < 0 else 1
    is_stuck |= not route.is_complete and vehicle.movers.has_halted(frame - 1, frame)  # there may be a way now
    if (
        is_stuck
        or is_done
        or (vehicle.carrier and isinstance(route.objective, Destination))
        or frame >= review_frame(route.objective)
        or not (vehicle.plans or isinstance(route.objective, Course))
    ):
        objective, drift = (
            objective_of(vehicle, situation, orders),
            vehicle.params.pursuit.target_drift * size,
        )
        if is_stuck or not vehicle.plans or needs_new_route(situation, objective, route.remaining, drift, params):
            return plan_route(traffic, objective, pose, gear)
    if (
        isinstance(route.objective, Course)
        and route.is_complete
        and not route.has_end
        and route.remaining < params.renewal_share * route.course_length
    ):
        return extend_route(traffic, route, orders)
    if len(route.legs) > 1 and is_at_leg_end(vehicle, route, now):
        return route._replace(legs=route.legs[1:], segment=0, station=0.0)
    return route


def objective_of(vehicle: Vehicle, now: Situation, orders: Orders) -> Objective:
    def route_from_start(point: Array, size: float) -> Route:
        """Among the still scenery alone, so that no other actor has a say in the choice of a target."""
        planner = planner_for(Traffic(vehicle, now.frame, [], []))
        route = planner.guides_between(middle_on_ground(vehicle.start, vehicle.limits), point, size)[0]
        return route._replace(points=np.vstack([vehicle.spec.position, route.points]))

    if vehicle.first_carrier:
        now = now._replace(drift=vehicle.first_carrier.carries(0, now.frame))
    return objective_for(vehicle.spec, now, orders, route_from_start, vehicle.shared_params.itinerary)


def past_waypoints(vehicle: Vehicle, route: VehicleRoute, frame: int, pose: Pose, orders: Orders) -> VehicleRoute:
    """Strike off those that the legs have led past. The legs are followed in plan, so the car may not be there."""
    slack = vehicle.shared_params.itinerary.car_waypoint_slack
    while route.waypoints and route.length - route.remaining >= route.waypoints[0].distance:
        now = route.situation(frame, pose)
        is_there = bool(is_at_waypoint(now.position[None], route.waypoints[0].place, vehicle.limits, slack)[0])
        # A plan answers for the last one itself, and may yet be replaced by one that gets there.
        is_missed = not is_there and (len(route.waypoints) > 1 or not vehicle.plans)
        objective = objective_of(vehicle, now._replace(is_done=True, is_missed=is_missed), orders)
        is_complete = route.is_complete and is_there
        route = route._replace(objective=objective, is_complete=is_complete, waypoints=route.waypoints[1:])
    return route


def is_at_leg_end(vehicle: Vehicle, route: VehicleRoute, now: Drive) -> bool:
    return route.leg_remaining < 2 * vehicle.params.pursuit.arrival * vehicle.wheelbase and not now.velocity


def plan_route(traffic: Traffic, objective: Objective, pose: Pose, gear: int) -> VehicleRoute:
    """Moving floors that are out of sight are counted on, as they stand now, only where there is no other way.

    With no way at all, a car on a floor that is going somewhere waits for that, and does not drive to its edge.
    """
    route = route_in(traffic, objective, pose, gear)
    if not route.is_complete and (vehicle := traffic.vehicle.among_all_floors(pose, traffic.frame)):
        other = route_in(traffic._replace(vehicle=vehicle), objective, pose, gear)
        route = other if other.is_complete else route
    if not route.is_complete and (floor := traffic.vehicle.carrier) and floor.will_halt(traffic.frame):
        return VehicleRoute(objective, legs_of([], pose, traffic.vehicle.limits), False, pose)
    return route


def route_in(traffic: Traffic, objective: Objective, pose: Pose, gear: int) -> VehicleRoute:
    vehicle, here = traffic.vehicle, np.array(pose[:3])
    if isinstance(objective.stage, Wait):
        return VehicleRoute(objective, legs_of([], pose, vehicle.limits), True, pose)
    if isinstance(objective, Destination):
        plan = plan_to(traffic, objective, pose, gear)
        return VehicleRoute(objective, *plan, length=sum(leg.length for leg in plan.legs))
    if isinstance(objective.stage, Visit):
        return route_through(traffic, objective, pose, gear)
    away = math.dist(objective.points[0, :2], here[:2])
    joins = away > vehicle.params.pursuit.joining_distance * vehicle.footprint.length
    plan = plan_along(
        traffic, objective, np.vstack([here, objective.points]) if joins else objective.points, pose, gear
    )
    return VehicleRoute(
        objective, *plan, stations(objective.points)[-1], sum(leg.length for leg in plan.legs), away * joins
    )


def route_through(traffic: Traffic, course: Course, pose: Pose, gear: int) -> VehicleRoute:
    """The course's points are waypoints. Those that the car is at already are not turned back for."""
    vehicle, limits, guide = traffic.vehicle, traffic.vehicle.limits, traffic.vehicle.guides[-1]
    here, start = np.array(pose[:3]), guide.body.measure_at(pose[:3])
    places = np.array([guide.on_ground(point, start) for point in course.points])
    first = int(np.append(is_at_waypoint(places[:-1], here, limits), False).argmin())
    if vehicle.plans:
        sensors = PlanningSensors(vehicle, traffic.to_pass, traffic.frame)
        plan = WaypointPlanner(planner_for(traffic), sensors).through(pose, gear, places[first:])
    else:
        plan = Plan((Leg(drivable(np.vstack([here, places[first:]]), limits), limits),), True, pose)
    distances = (-math.inf,) * first + passing_distances(plan.legs, places[first:], limits)
    return VehicleRoute(
        course,
        plan.legs,
        plan.is_complete and not course.has_missed,
        plan.end,
        length=sum(leg.length for leg in plan.legs),
        waypoints=tuple(map(Waypoint, places, distances)),
    )


def extend_route(traffic: Traffic, route: VehicleRoute, orders: Orders) -> VehicleRoute:
    """On an endless course, the next part is planned from the end of this one, so that the car's line does not jump."""
    vehicle, end = traffic.vehicle, route.legs[-1].points[-1]
    situation = Situation(traffic.frame, end, route.objective, route.length - route.joining_length)
    course = objective_of(vehicle, situation, orders)
    assert isinstance(course, Course)
    plan = plan_along(traffic, course, np.vstack([end, course.points[1:]]), route.end, 1)
    stretches = [
        *zip((leg.gear for leg in route.legs), route.lines_ahead()),
        *((leg.gear, leg.points) for leg in plan.legs),
    ]
    legs = legs_of(stretches, route.end, vehicle.limits)
    return VehicleRoute(
        course, legs, *plan[1:], stations(course.points)[-1], sum(leg.length for leg in legs), route.remaining
    )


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
        plan = planner.with_one_swerve(pose, point, sensors) if goal.facing is None and gear > 0 else None
        return plan or planner.to_target(pose, gear, point, goal.facing, 0.0 if stands_off else goal.size)
    distance = float(dot(point - here, toward)) - size.middle
    return Plan(
        legs_of([(1, np.array([here, here + toward * distance]))] if distance > 0 else [], pose, vehicle.limits),
        True,
        pose,
    )


def planner_for(traffic: Traffic) -> VehiclePlanner:
    vehicle = traffic.vehicle
    return VehiclePlanner(PoseValidator(vehicle.chassis, vehicle.limits, traffic.is_occupied), vehicle.guides)
