"""A car that stands with nothing to wait for plans again, or without a plan backs up. After a few tries it gives up."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...navigation.legs import Leg
from .rollout import roll_out
from .traffic import Traffic
from .vehicle import Drive, Vehicle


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


def swing_back(traffic: Traffic, now: Drive, side: float) -> Leg | None:
    """An arc to back along, which swings the nose toward the side to be tried next if there is room for that."""
    vehicle, params = traffic.vehicle, traffic.vehicle.params.recovery
    lock, distance = vehicle.spec.max_steer * params.reversing_lock, params.reversing_distance * vehicle.wheelbase

    def backed(steer: float) -> list[Pose]:
        start = now._replace(velocity=-vehicle.crawl, steer=steer)
        return roll_out(traffic, start, lambda *_: steer, distance, vehicle.margin).poses

    for steer in (-(side or -1) * lock, 0.0) if vehicle.limits.can_reverse else ():
        if len(poses := backed(steer)) > 1:
            return Leg(np.array([pose[:3] for pose in poses]), vehicle.limits, -1)
    return None
