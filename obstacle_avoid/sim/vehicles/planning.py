"""Planning a vehicle's route for an objective."""

from __future__ import annotations

import math

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...navigation.legs import Leg, drivable, length_of
from ...navigation.path_repair import PathRepair
from ...navigation.planner import Route
from ...navigation.vehicle_planner import Plan, legs_of, middle_on_ground
from ...navigation.waypoint_plans import WaypointPlanner, is_at_waypoint, passing_distances
from ..itinerary import FollowKeys, FollowPath, Visit, Wait, Wander
from ..objectives import (
    Course,
    Destination,
    Objective,
    Situation,
    objective_for,
)
from ..orders import Orders
from .keyed_plans import route_along_keys
from .plans import on_ground, plan_along, plan_to, planner_for
from .routes import VehicleRoute, Waypoint, shifted
from .sensors import PlanningSensors
from .street_plans import StreetPlan, legal_route, roaming, then, through_places, to_destination
from .traffic import Traffic
from .vehicle import Vehicle


def objective_of(vehicle: Vehicle, now: Situation, orders: Orders) -> Objective:
    def route_from_start(point: Array, size: float) -> Route:
        """Among the still scenery alone, so that no other actor has a say in the choice of a target."""
        if vehicle.streets:
            return legal_route(vehicle, point)
        planner = planner_for(Traffic(vehicle, now.frame, [], []))
        route = planner.guides_between(middle_on_ground(vehicle.start, vehicle.limits), point, size)[0]
        return route._replace(points=np.vstack([vehicle.spec.position, route.points]))

    if vehicle.first_carrier:
        now = now._replace(drift=vehicle.first_carrier.carries(0, now.frame))
    return objective_for(vehicle.spec, now, orders, route_from_start, vehicle.shared_params.itinerary)


def plan_route(traffic: Traffic, objective: Objective, pose: Pose, gear: int) -> VehicleRoute:
    """Moving floors that are out of sight are counted on, as they stand now, only where there is no other way.

    With no way at all, a car on a floor that is going somewhere waits for that, and does not drive to its edge.
    """
    route = route_in(traffic, objective, pose, gear)
    if not route.is_complete and (vehicle := traffic.vehicle.among_all_floors(pose, traffic.frame)):
        other = route_in(traffic._replace(vehicle=vehicle), objective, pose, gear)
        route = other if other.is_complete else route
    if not route.is_complete and (floor := traffic.vehicle.carrier) and floor.will_halt(traffic.frame):
        return VehicleRoute(objective, *Plan.standing_at(pose, traffic.vehicle.limits, is_complete=False))
    return route


def route_in(traffic: Traffic, objective: Objective, pose: Pose, gear: int) -> VehicleRoute:
    vehicle, here = traffic.vehicle, np.array(pose[:3])
    if isinstance(objective.stage, Wait):
        return VehicleRoute(objective, *Plan.standing_at(pose, vehicle.limits, is_complete=True))
    if vehicle.streets and isinstance(objective, Destination):
        if isinstance(objective.stage, Wander):
            return street_route(objective, roaming(traffic, pose, gear, objective.draws, None))
        return street_route(objective, to_destination(traffic, objective, pose, gear))
    if isinstance(objective, Destination):
        plan = plan_to(traffic, objective, pose, gear)
        return VehicleRoute(objective, *plan, length=plan.length)
    if isinstance(objective.stage, FollowKeys):
        first = int(np.searchsorted(stations(objective.stage.places), objective.station))
        return route_along_keys(traffic, objective, pose, first, vehicle.plans)
    if isinstance(objective.stage, Visit):
        return route_through(traffic, objective, pose, gear)
    away = math.dist(objective.points[0, :2], here[:2])
    joins = away > vehicle.params.pursuit.joining_distance * vehicle.footprint.length
    plan = plan_along(
        traffic, objective, np.vstack([here, objective.points]) if joins else objective.points, pose, gear
    )
    return VehicleRoute(objective, *plan, stations(objective.points)[-1], plan.length, away * joins)


def street_route(objective: Destination, found: StreetPlan) -> VehicleRoute:
    """A wanderer that cannot go on has reached its end."""
    objective = objective if found.plan.is_complete else objective._replace(is_final=True)
    return VehicleRoute(objective, *found.plan, length=found.plan.length, lanes=found.lanes)


def roam_on(traffic: Traffic, route: VehicleRoute) -> VehicleRoute:
    """The next part is planned from the end of this one."""
    objective, lanes, vehicle = route.objective, route.lanes, traffic.vehicle
    assert isinstance(objective, Destination)
    assert lanes
    ahead = legs_of(route.stretches_ahead(), route.end, vehicle.limits)
    passed, kept = (
        route.length - length_of(ahead),
        math.ceil(2 * route.remaining / vehicle.limits.point_spacing),
    )
    rest = StreetPlan(Plan(ahead, True, route.end), lanes._replace(line=lanes.line[-kept:]).shifted(-passed))
    found = then(traffic, rest, roaming(traffic, route.end, 1, objective.draws + 1, lanes))
    extended = street_route(objective._replace(draws=objective.draws + 1), found)
    return extended._replace(station=route.travelled - passed, lane_changes=shifted(route.lane_changes, -passed))


def route_through(traffic: Traffic, course: Course, pose: Pose, gear: int) -> VehicleRoute:
    """The course's points are waypoints. Those that the car is at already are not turned back for."""
    vehicle, limits = traffic.vehicle, traffic.vehicle.limits
    here, places = np.array(pose[:3]), on_ground(vehicle, course.points, pose)
    first = int(np.append(is_at_waypoint(places[:-1], here, limits), False).argmin())
    lanes = None
    if vehicle.streets:
        (plan, lanes), passing = through_places(traffic, places[first:], pose, gear)
    elif vehicle.plans:
        sensors = PlanningSensors(vehicle, traffic.to_pass, traffic.frame)
        plan = WaypointPlanner(planner_for(traffic), sensors).through(pose, gear, places[first:])
    else:
        plan = Plan((Leg(drivable(np.vstack([here, places[first:]]), limits), limits),), True, pose)
    distances = (-math.inf,) * first + (
        tuple(passing) if lanes else passing_distances(plan.legs, places[first:], limits)
    )
    return VehicleRoute(
        course,
        plan.legs,
        plan.is_complete and not course.has_missed,
        plan.end,
        length=plan.length,
        waypoints=tuple(map(Waypoint, places, distances)),
        lanes=lanes,
    )


def extend_route(traffic: Traffic, route: VehicleRoute, orders: Orders) -> VehicleRoute:
    """On an endless course, the next part is planned from the end of this one, so that the car's line does not jump."""
    vehicle, end = traffic.vehicle, route.legs[-1].points[-1]
    situation = Situation(traffic.frame, end, route.objective, route.length - route.joining_length)
    course = objective_of(vehicle, situation, orders)
    assert isinstance(course, Course)
    plan = plan_along(traffic, course, np.vstack([end, course.points[1:]]), route.end, 1)
    legs = legs_of(route.stretches_ahead() + plan.stretches, route.end, vehicle.limits)
    extended = VehicleRoute(course, legs, *plan[1:], stations(course.points)[-1], length_of(legs), route.remaining)
    return extended._replace(lane_changes=shifted(route.lane_changes, -route.travelled))


def round_parked(traffic: Traffic, route: VehicleRoute, pose: Pose) -> VehicleRoute:
    """With swerves round what has come to stand on the leg. Where none will do, that is left to the sensors.

    Cars that share a path line up at its end.
    """
    vehicle, leg = traffic.vehicle, route.leg
    new = [obstacle for obstacle in traffic.parked if obstacle.key not in route.parked]
    if not new or leg.gear < 0:
        return route
    sight, margin = vehicle.sight(vehicle.spec.top_speed), vehicle.footprint.length
    last = min(int(np.searchsorted(leg.stations, route.station + 2 * sight)), len(leg.points) - 1)
    line = leg.points[route.segment : last + 1]
    near = line[: math.ceil(sight / vehicle.limits.point_spacing), :2]
    boxes = {own.key: np.array(own.extent(traffic.frame, traffic.frame))[:, :2] for own in new}
    met = {key for key, (low, high) in boxes.items() if np.maximum(low - near, near - high).max(axis=1).min() < margin}
    if not met:
        return route
    route, standing = route._replace(parked=route.parked | met), traffic._replace(to_pass=traffic.parked)
    sensors = PlanningSensors(vehicle, standing.to_pass, traffic.frame)
    repair = PathRepair(planner_for(standing, route.lanes.line if route.lanes else None).validator, sensors, pose, line)
    is_end = route.has_end and len(route.legs) == 1 and last == len(leg.points) - 1
    if not repair.run_swerves(
        stops_short=is_end and (isinstance(route.objective.stage, FollowPath) or bool(route.lanes))
    ):
        return route
    points = np.vstack([*(points for _, points in repair.stretches), leg.points[last + 1 :]])
    return route.with_leg(Leg(points, vehicle.limits))
