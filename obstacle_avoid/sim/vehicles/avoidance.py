"""One decision: the sensors advise, rollouts check the advice, and hazards are looked for along the result."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...maths.easing import clamp
from ..objectives import Course
from .hazards import Hazards, Timetable, hazards_on, seconds_along
from .rollout import Rollout, hold_angle, nearest_free_angle, roll_out, safe_speed
from .route_following import pursuit
from .routes import VehicleRoute
from .sensors import SENSOR_NAMES, STRAIGHT, Ray, SensorHit, advice_from
from .traffic import Traffic
from .vehicle import Drive, Vehicle


class Decision(NamedTuple):
    steer: float | None  # None to follow the route
    speed: float
    side: float  # 1 while going round something by the left, -1 by the right
    rollout: Rollout
    hazards: Hazards = Hazards()
    gear: int = 1
    to_signal: float = math.inf  # from its nose, if it stops for one
    extra_look: float = 0.0  # added to the distance at which it aims along the route


def decide(
    traffic: Traffic, route: VehicleRoute, now: Drive, rays: list[Ray], side: float, top_speed: float
) -> Decision:
    vehicle, start = traffic.vehicle, now._replace(velocity=max(now.speed, traffic.vehicle.crawl / 2) * route.leg.gear)
    distance = sight_distance(traffic, route, now.speed, top_speed)
    decision = keep_to_plan(traffic, route, start, side, distance) if vehicle.plans else None
    decision = decision or steer_by_sensors(traffic, route, start, rays, side, distance)
    rollout, gear = decision.rollout, route.leg.gear
    if not traffic.to_wait_for:
        return decision._replace(gear=gear)
    seconds = seconds_along(vehicle, rollout, now.speed, min(top_speed, route.leg.speed_at(route.segment)))
    timetable = Timetable(vehicle, rollout.poses, seconds, traffic.frame)
    hazards = hazards_on(timetable, rollout.stride, gear, traffic.to_wait_for, keeps_lane=route.lanes is not None)
    return decision._replace(hazards=hazards, gear=gear)


def sight_distance(traffic: Traffic, route: VehicleRoute, speed: float, top_speed: float) -> float:
    vehicle, spec, params = traffic.vehicle, traffic.vehicle.spec, traffic.vehicle.params
    to_stop = vehicle.stopping_distance(speed) + params.braking.reaction_time * speed + vehicle.wheelbase / 2
    watch = params.hazards.watch_time if traffic.to_pass or traffic.to_wait_for else 0.0
    to_watch = watch * min(top_speed, speed + spec.acceleration * watch / 2)
    return min(
        max(to_stop, to_watch, params.sensors.decision_share * spec.sensors.length),
        max(route.leg_remaining, vehicle.margin),
    )


def keep_to_plan(traffic: Traffic, route: VehicleRoute, start: Drive, side: float, distance: float) -> Decision | None:
    """The sensors have had their say in the plan. None if something is in its way that it does not know."""
    vehicle = traffic.vehicle
    extra_look, rollout = along_plan(traffic, route, start, distance)
    # A plan keeps its distance from what it knows. It may graze anything else.
    unplanned = traffic._replace(to_pass=[obstacle for obstacle in traffic.to_pass if obstacle.key not in route.parked])
    for index, pose in enumerate(rollout.poses[1:], 1):
        if unplanned.is_in_the_way(pose, vehicle.traffic_margin, index * rollout.stride / start.speed):
            return None
    is_known = rollout.is_free or (rollout.met_scenery and not side)
    return Decision(None, safe_speed(vehicle, rollout), 0.0, rollout, extra_look=extra_look) if is_known else None


def along_plan(traffic: Traffic, route: VehicleRoute, start: Drive, distance: float) -> tuple[float, Rollout]:
    """The extra look with which to follow it, and the rollout of that.

    A path or a lane need not begin where the car is. Steering onto it swings the nose across it, unless the car aims
    past its nose.
    """
    vehicle, nose = traffic.vehicle, traffic.vehicle.footprint.nose
    direct = roll_out(traffic, start, pursuit(vehicle, route, start.speed), distance, vehicle.margin)
    if direct.met_scenery and start.velocity > 0 and (route.lanes or isinstance(route.objective, Course)):
        gentle = roll_out(traffic, start, pursuit(vehicle, route, start.speed, nose), distance, vehicle.margin)
        if gentle.is_free:
            return nose, gentle
    return 0.0, direct


def steer_by_sensors(
    traffic: Traffic, route: VehicleRoute, start: Drive, rays: list[Ray], side: float, distance: float
) -> Decision:
    """The angle that the rule asks for, or the nearest one to it that is free. A wide margin is tried first."""
    vehicle = traffic.vehicle
    following = pursuit(vehicle, route, start.speed)(start.pose, 0.0)
    hits = [hit if hit and hit.distance < route.leg_remaining else None for hit in traffic.hits_to_pass(rays)]
    advised, speed, side = heed_sensors(vehicle, start, rays, hits, following, side)
    for margin in (max(vehicle.spec.wall_distance / 2, vehicle.margin), vehicle.margin):
        policy = pursuit(vehicle, route, start.speed) if advised is None else hold_angle(vehicle, advised, distance)
        steer, rollout = advised, roll_out(traffic, start, policy, distance, margin)
        is_unseen = (
            rollout.met_scenery and rollout.free > vehicle.params.sensors.decision_share * vehicle.spec.sensors.length
        )
        if advised is None and (rollout.is_free or is_unseen):
            side = 0.0
            break
        if not rollout.is_free:
            wanted = following if advised is None else advised
            steer, rollout = nearest_free_angle(traffic, start, wanted, side, distance, margin)
            side = math.copysign(1, steer - wanted) if rollout.is_free else side
        if rollout.is_free:
            break
    return Decision(steer, min(speed, safe_speed(vehicle, rollout)), side, rollout)


def heed_sensors(
    vehicle: Vehicle, now: Drive, rays: list[Ray], hits: list[SensorHit | None], following: float, side: float
) -> tuple[float | None, float, float]:
    """The rule's steering angle, scaled by nearness and capped by grip; the speed that suits the hits; and the side."""
    m, is_blocked = advice_from(vehicle, now.pose, hits)
    if is_blocked:
        m = -side or 1.0
    if not m or now.velocity < 0:
        return None, math.inf, side
    if m * side > 0 and hits[SENSOR_NAMES.index("centre")]:
        m = -m  # with something dead ahead, changing sides now would steer across it
    grip = vehicle.steer_for_grip(now.speed, vehicle.params.sensors.grip_share)
    nearness = max(1 - hit.distance / ray.length for ray, hit in zip(rays, hits) if hit)
    steer = following + (clamp(-m * vehicle.spec.max_steer, -grip, grip) - following) * nearness
    nearest = min((hit.distance for hit in hits[STRAIGHT] if hit), default=math.inf)
    if not side and abs(m) == 1:  # an angled ray alone commits the car to no side
        side = -m
    return steer, max(vehicle.stopping_speed(nearest), vehicle.crawl), side
