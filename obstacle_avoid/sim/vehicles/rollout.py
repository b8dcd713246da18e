"""Sweeping the footprint along the way that some steering would lead. It finds what five rays miss."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...collision.chassis import Pose
from ...maths.easing import clamp
from ...maths.vectors import TINY
from .bicycle import turn_wheels
from .traffic import Traffic
from .vehicle import Drive, Vehicle

Policy = Callable[[Pose, float], float]  # from a pose, and the distance driven to it, to a steering angle


class Rollout(NamedTuple):
    poses: list[Pose]  # a stride apart, starting with the present one
    stride: float
    free: float  # infinite if nothing was in the way
    met_scenery: bool = False

    @property
    def is_free(self) -> bool:
        return self.free == math.inf

    def driven_by(self, pose: Pose) -> float:
        """How much of it a car has covered since."""
        return math.dist(self.poses[0][:2], pose[:2])


def roll_out(traffic: Traffic, start: Drive, policy: Policy, distance: float, margin: float) -> Rollout:
    """At the velocity of `start`, which must not be zero."""
    vehicle, pose, steer = traffic.vehicle, start.pose, start.steer
    params, chassis, wheelbase = vehicle.params.rollout, vehicle.chassis, vehicle.wheelbase
    count = (
        math.ceil(
            distance / clamp(params.stride_time * start.speed, params.stride * wheelbase, params.max_stride * wheelbase)
        )
        or 1
    )
    poses, stride = [pose], distance / count
    if margin <= vehicle.margin and chassis.touches(pose, margin):
        margin *= params.pinched_margin
    for index in range(count):
        before, steer = steer, turn_wheels(vehicle, steer, policy(pose, index * stride), stride / start.speed)
        curvature = math.tan((before + steer) / 2) / wheelbase
        ahead = chassis.roll(pose, math.copysign(stride, start.velocity), curvature)
        if ahead and vehicle.is_two_wheeler:
            ahead = ahead._replace(lean=vehicle.lean_for(start.speed, curvature))
        if ahead is None or chassis.touches(ahead, margin):
            return Rollout(poses, stride, index * stride, met_scenery=True)
        if traffic.is_in_the_way(ahead, margin, (index + 1) * stride / start.speed):
            return Rollout(poses, stride, index * stride)
        poses.append(pose := ahead)
    return Rollout(poses, stride, math.inf)


def nearest_free_angle(
    traffic: Traffic, start: Drive, wanted: float, side: float, distance: float, margin: float
) -> tuple[float, Rollout]:
    """Failing that, the one that gets farthest. `side` is 1 to favour the left, -1 the right, or 0."""
    vehicle, params = traffic.vehicle, traffic.vehicle.params.rollout
    bias, angles = (
        side or -params.right_bias,
        [0.0, *(share * vehicle.spec.max_steer * sign for share in params.angles for sign in (-1, 1))],
    )
    angles.sort(
        key=lambda angle: abs(angle - wanted) * (1 + params.other_side_cost * abs(bias) * ((angle - wanted) * bias < 0))
    )
    rollouts = (
        (angle, roll_out(traffic, start, hold_angle(vehicle, angle, distance), distance, margin)) for angle in angles
    )
    best = next(rollouts)
    while not best[1].is_free and (other := next(rollouts, None)):
        best = other if other[1].free > best[1].free + other[1].stride else best
    return best


def hold_angle(vehicle: Vehicle, angle: float, distance: float) -> Policy:
    """For half the distance at most, and then straight on."""
    held = min(distance / 2, vehicle.params.rollout.max_swerve * vehicle.wheelbase / max(abs(math.tan(angle)), TINY))
    return lambda _, driven: angle if driven < held else 0.0


def safe_speed(vehicle: Vehicle, rollout: Rollout) -> float:
    """From which the car can stop short of what ends a rollout."""
    return vehicle.stopping_speed(rollout.free - rollout.stride / 2)
