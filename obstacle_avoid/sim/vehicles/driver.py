"""Phase 3: from the route and what is in its way to the controls."""

from __future__ import annotations

import math
from typing import NamedTuple

from .avoidance import Decision, decide
from .recovery import Recovery, reverse
from .route_following import controls_for, top_speed_on
from .routing import VehicleRoute, is_at_leg_end
from .sensors import Ray
from .traffic import Traffic
from .vehicle import Controls, Drive, Vehicle


class Driver(NamedTuple):
    controls: Controls = Controls(0.0, 0.0)
    decision: Decision | None = None  # the last one. None while backing up
    side: float = 0.0  # 1 while going round something by the left, -1 by the right
    passing: frozenset[str] = frozenset()  # the keys of what moves but is not waited for, while it is in sight
    to_reverse: float = 0.0

    @property
    def waits_for_traffic(self) -> bool:
        return self.decision is not None and self.decision.free_way.distance < math.inf


def must_decide(vehicle: Vehicle, driver: Driver, now: Drive, recovery: Recovery, frame: int) -> bool:
    """On avoidance ticks, and whenever the last decision no longer holds."""
    return vehicle.is_avoidance_tick(frame) or driver.decision is None or now.is_blocked or recovery.is_trying


def avoid(
    traffic: Traffic, before: Driver, now: Drive, route: VehicleRoute, rays: list[Ray], recovery: Recovery
) -> Driver:
    vehicle, decision, side, passing = traffic.vehicle, before.decision, before.side, traffic.passing
    to_reverse = before.to_reverse
    if recovery.is_trying and vehicle.plans:
        side = 0.0
    elif recovery.is_trying:
        to_reverse = vehicle.params.recovery.reversing_distance * vehicle.wheelbase
    if to_reverse > 0:
        controls, to_reverse = reverse(traffic, now, to_reverse, side)
        return Driver(controls, None, side, passing, to_reverse)
    if is_at_leg_end(vehicle, route, now):
        return Driver(Controls(now.steer, 0.0), passing=passing)

    if (
        decision is None
        or decision.gear != route.leg.gear
        or must_decide(vehicle, before, now, recovery, traffic.frame)
    ):
        decision = decide(traffic, route, now, rays, side, top_speed_on(vehicle, route, traffic.frame))
        side, passing = decision.side, decision.free_way.oncoming | (passing & {own.key for own in traffic.to_pass})
    return Driver(controls_for(vehicle, route, now, decision.steer, decision.speed), decision, side, passing)
