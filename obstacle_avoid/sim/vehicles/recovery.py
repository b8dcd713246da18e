"""A car that stands with nothing to wait for plans again, and backs up if that is no help. It has a few tries."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...maths.easing import clamp
from ...navigation.legs import Leg
from .rollout import roll_out
from .route_following import pursuit
from .routes import VehicleRoute
from .traffic import Traffic
from .vehicle import Drive, Vehicle

STRAIGHT_BACK = 0.0  # in place of a side


class Recovery(NamedTuple):
    standing: float = 0.0  # seconds
    tries: int = 0
    tried_at: float = math.inf  # the way that was left at the first of them
    is_trying: bool = False  # the next try is to begin


def update_recovery(vehicle: Vehicle, before: Recovery, is_held_up: bool, remaining: float) -> Recovery:
    """A car `is_held_up` if it stands though it wants to go, and not for traffic."""
    params, spec = vehicle.params.recovery, vehicle.spec
    standing = before.standing + vehicle.dt if is_held_up else 0.0
    if standing < params.standing_time + 2 * spec.max_steer / spec.steer_speed:
        return Recovery(standing, before.tries, before.tried_at)
    has_got_on = remaining < before.tried_at - vehicle.footprint.length
    tries, tried_at = (0, remaining) if has_got_on else (before.tries, before.tried_at)
    return Recovery(0.0, min(tries + 1, params.tries), tried_at, is_trying=tries < params.tries)


def backing_to_recover(traffic: Traffic, route: VehicleRoute, now: Drive, side: float) -> Leg | None:
    """A plan takes for granted that the car can steer onto its line. Where it cannot, it backs up straight."""
    if not traffic.vehicle.plans:
        return swing_back(traffic, now, (side or -1, STRAIGHT_BACK))
    return swing_back(traffic, now, (STRAIGHT_BACK,)) if is_kept_off_line(traffic, route, now) else None


def is_kept_off_line(traffic: Traffic, route: VehicleRoute, now: Drive) -> bool:
    """Whether the car is beside its leg, and would meet the scenery within a wheelbase of steering for it."""
    vehicle, leg, lock = traffic.vehicle, route.leg, traffic.vehicle.spec.max_steer
    offsets = (leg.locate(*now.pose.ahead(ahead), route.segment)[2] for ahead in (0.0, vehicle.wheelbase))
    if leg.gear < 0 or route.leg_remaining < vehicle.wheelbase or max(map(abs, offsets)) < vehicle.margin / 2:
        return False
    policy = pursuit(vehicle, route, 0.0)
    start = now._replace(velocity=vehicle.crawl, steer=clamp(policy(now.pose, 0.0), -lock, lock))
    return roll_out(traffic, start, policy, vehicle.wheelbase, vehicle.margin).met_scenery


def swing_back(traffic: Traffic, now: Drive, sides: tuple[float, ...]) -> Leg | None:
    """An arc to back along, which swings the nose toward the first of `sides` that there is room for."""
    vehicle, params = traffic.vehicle, traffic.vehicle.params.recovery
    lock, distance = vehicle.spec.max_steer * params.reversing_lock, params.reversing_distance * vehicle.wheelbase

    def backed(steer: float) -> list[Pose]:
        start = now._replace(velocity=-vehicle.crawl, steer=steer)
        return roll_out(traffic, start, lambda *_: steer, distance, vehicle.margin).poses

    for side in sides if vehicle.limits.can_reverse else ():
        if len(poses := backed(-side * lock)) > 1:
            return Leg(np.array([pose[:3] for pose in poses]), vehicle.limits, -1)
    return None
