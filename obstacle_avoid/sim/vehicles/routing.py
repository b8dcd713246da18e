"""Phase 1: keeping a vehicle's route up to date, and when it is planned anew."""

from __future__ import annotations

from ...collision.chassis import Pose
from ...maths.vectors import direction
from ...navigation.waypoint_plans import is_at_waypoint
from ..itinerary import FollowKeys, Wander
from ..objectives import (
    Course,
    Destination,
    Objective,
    needs_new_route,
    review_frame,
)
from ..orders import Orders
from .envelopes import horizon_of
from .keyed_plans import extend_along_keys, part_length
from .planning import extend_route, objective_of, plan_route, roam_on, round_parked
from .routes import Quarry, VehicleRoute, is_at_leg_end
from .traffic import Traffic
from .vehicle import Drive, Vehicle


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
    route = past_waypoints(vehicle, route.located(now), frame, pose, orders)
    is_done = isinstance(route.objective.stage, Wander) and route.remaining < size and not route.lanes
    situation, gear = route.situation(frame, pose)._replace(is_done=is_done), -1 if now.velocity < 0 else 1
    is_stuck |= not route.is_complete and vehicle.movers.has_halted(frame - 1, frame)  # there may be a way now
    is_stuck |= has_strayed(vehicle, route, pose)
    if (
        is_stuck
        or is_done
        or (vehicle.carrier and isinstance(route.objective, Destination))
        or frame >= review_frame(route.objective)
        or not (vehicle.plans or route.lanes or isinstance(route.objective, Course))
    ):
        objective, drift = (
            objective_of(vehicle, situation, orders),
            vehicle.params.pursuit.target_drift * size,
        )
        if (
            is_stuck
            or not (vehicle.plans or route.lanes)
            or needs_new_route(situation, objective, route.remaining, drift, params)
        ):
            return pursuing(plan_route(traffic, objective, pose, gear), objective, route.quarry, vehicle.dt)
        route = pursuing(route, objective, route.quarry, vehicle.dt)
    if isinstance(route.objective, Course) and route.is_complete and not route.has_end:
        is_keyed = isinstance(route.objective.stage, FollowKeys)
        if route.remaining < params.renewal_share * (part_length(vehicle) if is_keyed else route.course_length):
            return extend_along_keys(traffic, route) if is_keyed else extend_route(traffic, route, orders)
    if route.lanes and not route.has_end and route.remaining < horizon_of(vehicle, 0.0, vehicle.spec.top_speed):
        return roam_on(traffic, route)
    if len(route.legs) > 1 and is_at_leg_end(vehicle, route, now):
        return route._replace(legs=route.legs[1:], segment=0, station=0.0)
    return round_parked(traffic, route, pose) if vehicle.plans and vehicle.is_avoidance_tick(frame) else route


def has_strayed(vehicle: Vehicle, route: VehicleRoute, pose: Pose) -> bool:
    """Whether its leg's end lies more beside it than ahead. Going on, it would draw level with that and stop."""
    offset = abs(route.leg.locate(pose.x, pose.y, route.segment)[2])
    return vehicle.plans and offset > max(vehicle.footprint.length, route.leg_remaining)


def pursuing(route: VehicleRoute, latest: Objective, before: Quarry | None, dt: float) -> VehicleRoute:
    """With what a moving target has done since the route was planned."""
    planned = route.objective
    if not (isinstance(latest, Destination) and isinstance(planned, Destination) and latest.is_moving):
        return route
    if not (before and route.is_complete):
        return route._replace(quarry=Quarry(latest.point))
    way = direction(route.legs[-1].headings[-1])
    lead, speed = (latest.point - planned.point) @ way, (latest.point - before.point) @ way / dt
    return route._replace(quarry=Quarry(latest.point, float(lead), float(speed)))


def past_waypoints(vehicle: Vehicle, route: VehicleRoute, frame: int, pose: Pose, orders: Orders) -> VehicleRoute:
    """Strike off those that the legs have led past. The legs are followed in plan, so the car may not be there."""
    slack = vehicle.shared_params.itinerary.car_waypoint_slack
    while route.waypoints and route.travelled >= route.waypoints[0].distance:
        now = route.situation(frame, pose)
        is_there = bool(is_at_waypoint(now.position[None], route.waypoints[0].place, vehicle.limits, slack)[0])
        # A plan answers for the last one itself, and may yet be replaced by one that gets there.
        is_missed = not is_there and (len(route.waypoints) > 1 or not vehicle.plans)
        objective = objective_of(vehicle, now._replace(is_done=True, is_missed=is_missed), orders)
        is_complete = route.is_complete and is_there
        route = route._replace(objective=objective, is_complete=is_complete, waypoints=route.waypoints[1:])
    return route
