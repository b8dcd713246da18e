"""Phases 4 and 5: the car moves as a bicycle does about its pivot, as far as its footprint is free."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...collision.chassis import Pose
from ...collision.forecast import Forecast
from ...maths.easing import clamp, eased
from ..events import Contact
from .traffic import Traffic
from .vehicle import Controls, Drive, Vehicle


class VehicleMove(NamedTuple):
    """One frame's move, before anything is in its way."""

    velocity: float  # at its end
    steer: float
    curvature: float
    lean: float
    end: tuple[float, float, float] | None = None  # x, y and yaw, in place of the arc's


def move(vehicle: Vehicle, now: Drive, controls: Controls, top_speed: float) -> VehicleMove:
    spec, params, dt = vehicle.spec, vehicle.params.driving, vehicle.dt
    wanted = (
        0.0 if controls.velocity * now.velocity < 0 else min(abs(controls.velocity), top_speed)
    )  # stop to change gear
    is_late = now.speed - wanted > params.emergency_time * spec.braking
    braking = spec.braking * (params.emergency_braking if is_late else 1)
    gain = clamp((wanted - now.speed) * eased(dt, params.pedal_lag), -braking * dt, spec.acceleration * dt)
    speed = now.speed + min(gain, max(controls.acceleration, -params.emergency_braking * spec.braking) * dt)
    if max(wanted * (controls.acceleration > 0), speed / 2) < params.rest_speed * vehicle.crawl:
        speed = 0.0
    grip = vehicle.steer_for_grip(speed, params.grip_margin)
    steer = turn_wheels(vehicle, now.steer, clamp(controls.steer, -grip, grip), dt)
    curvature = math.tan((now.steer + steer) / 2) / vehicle.wheelbase
    velocity = math.copysign(speed, now.velocity or controls.velocity)
    return VehicleMove(velocity, steer, curvature, lean_after(vehicle, now, speed, curvature))


def lean_after(vehicle: Vehicle, now: Drive, speed: float, curvature: float) -> float:
    lean = now.pose.lean
    return lean + (vehicle.lean_for(speed, curvature) - lean) * eased(vehicle.dt, vehicle.params.driving.lean_lag)


def turn_wheels(vehicle: Vehicle, steer: float, target: float, dt: float) -> float:
    """The steering angle `dt` later."""
    spec = vehicle.spec
    change = (clamp(target, -spec.max_steer, spec.max_steer) - steer) * eased(dt, vehicle.params.driving.steer_lag)
    return steer + clamp(change, -spec.steer_speed * dt, spec.steer_speed * dt)


def collide(traffic: Traffic, now: Drive, arc: VehicleMove) -> Drive:
    """Go along the arc as far as it is free. If that is not all of it, the car stops dead."""
    vehicle, pose, is_free = traffic.vehicle, now.pose, True
    distance, margin = (
        (now.velocity + arc.velocity) / 2 * vehicle.dt,
        vehicle.params.driving.collision_share * vehicle.margin,
    )

    def meets(own: Pose, within: float) -> bool:
        return vehicle.chassis.touches(own, within) or traffic.touching(own, within) is not None

    if arc.end:
        distance = math.dist(pose[:2], arc.end[:2])
    count = math.ceil(abs(distance) / (vehicle.params.rollout.stride * vehicle.wheelbase))
    for left in range(count, 0, -1):
        if arc.end:
            ahead = vehicle.chassis.move(pose, *(a + (b - a) / left for a, b in zip((*pose[:2], pose.yaw), arc.end)))
        else:
            ahead = vehicle.chassis.roll(pose, distance / count, arc.curvature)
        ahead = ahead._replace(lean=arc.lean) if ahead and arc.lean else ahead
        # A car that is within the margin of something already may still move, so long as it touches nothing.
        if ahead is None or (meets(ahead, margin) and (not meets(pose, margin) or meets(ahead, 0.0))):
            is_free = False
            break
        pose = ahead
    if pose.lean and not count and not meets(upright := pose._replace(lean=arc.lean), 0.0):
        pose = upright
    velocity = arc.velocity if is_free else 0.0
    return Drive(pose, velocity, arc.steer, (velocity - now.velocity) / vehicle.dt, arc.curvature, not is_free)


def least_clearance(traffic: Traffic, before: float, now: Drive, has_moved: bool) -> float:
    """From the scenery, still or moving, to 1% of what it was `before`."""
    moving = [own for own in (*traffic.to_pass, *traffic.to_wait_for) if not isinstance(own, Forecast)]

    def is_near(margin: float) -> bool:
        return traffic.vehicle.chassis.touches(now.pose, margin) or bool(traffic.touching(now.pose, margin, moving))

    if not ((has_moved or moving) and is_near(before)):
        return before
    free = 0.0
    for _ in range(7):
        margin = (free + before) / 2
        free, before = (free, margin) if is_near(margin) else (margin, before)
    return free


def contacts_of(traffic: Traffic, now: Drive) -> list[Contact]:
    """Only a car that stands can be run into, since one that moves has just been swept."""
    name = None if now.velocity else traffic.touching(now.pose, 0.0)
    return [Contact(traffic.frame + 1, traffic.vehicle.spec.name, name)] if name else []
