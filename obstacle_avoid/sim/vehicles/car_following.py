"""The Intelligent Driver Model: how fast a car may gain speed, or must lose it, for what is ahead.

A car that it gives way to at a crossing is a leader too, placed on its own way as far ahead as the other is from being
through. So it slots in behind without stopping, where it can.
"""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

from ...maths.vectors import TINY
from .vehicle import Drive, Vehicle


class Leader(NamedTuple):
    key: str
    stop: float  # the distance that is free, whatever it does
    gap: float = 0.0  # to where it counts as being. Not positive if it cannot be followed
    speed: float = 0.0
    acceleration: float = 0.0
    is_ahead: bool = False  # in line, and going the same way

    def later(self, driven: float, dt: float) -> Leader:
        speed = max(self.speed + self.acceleration * dt, 0.0)
        gap = self.gap + (self.speed + speed) / 2 * dt - driven
        return self._replace(stop=gap if self.is_ahead else self.stop - driven, gap=gap, speed=speed)


def leader_ahead(key: str, gap: float, speed: float, acceleration: float = 0.0) -> Leader:
    return Leader(key, gap, gap, speed, acceleration, is_ahead=True)


def desired_gap(vehicle: Vehicle, speed: float, leader_speed: float) -> float:
    spec, braking = vehicle.spec, vehicle.params.following.braking_share * vehicle.spec.braking
    closing = speed * (speed - leader_speed) / (2 * math.sqrt(spec.acceleration * braking))
    return vehicle.standstill_gap + max(speed * spec.time_gap + closing, 0.0)


def intelligent_driver(vehicle: Vehicle, speed: float, gap: float, leader_speed: float, leader_braking: float) -> float:
    """The model's term for the leader. Alone, it would brake hard for one that cuts in and is not slower."""
    if gap <= 0:
        return -math.inf
    wanted = vehicle.spec.acceleration * (1 - (desired_gap(vehicle, speed, leader_speed) / gap) ** 2)
    needed = leader_braking + max(speed - leader_speed, 0.0) ** 2 / max(2 * gap - vehicle.standstill_gap, TINY)
    return max(wanted, -max(needed, vehicle.params.following.braking_share * vehicle.spec.braking))


def acceleration_behind(vehicle: Vehicle, speed: float, leader: Leader) -> float:
    following = intelligent_driver(vehicle, speed, leader.gap, leader.speed, max(-leader.acceleration, 0.0))
    return following if leader.is_ahead else max(following, intelligent_driver(vehicle, speed, leader.stop, 0.0, 0.0))


def holders(vehicle: Vehicle, now: Drive, leaders: Iterable[Leader]) -> list[Leader]:
    """Those that keep the car from moving off, or from speeding up. The nearest is first."""
    least = vehicle.params.following.moving_off * vehicle.spec.acceleration
    found = (leader for leader in leaders if acceleration_behind(vehicle, now.speed, leader) < least)
    return sorted(found, key=lambda own: own.stop)


def allowed_acceleration(vehicle: Vehicle, now: Drive, leaders: tuple[Leader, ...]) -> float:
    if not now.velocity and holders(vehicle, now, leaders):
        return 0.0
    return min((acceleration_behind(vehicle, now.speed, leader) for leader in leaders), default=math.inf)
