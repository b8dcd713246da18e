"""Phase 3: what a driver keeps in mind from one decision to the next, and the controls that come of it."""

from __future__ import annotations

import math
from typing import NamedTuple

from .avoidance import Decision, decide
from .car_following import Leader, allowed_acceleration
from .recovery import Recovery
from .route_following import controls_for, pursuit
from .routes import VehicleRoute, is_at_leg_end
from .sensors import Ray
from .signals import heeding_signals
from .traffic import Traffic
from .vehicle import Controls, Drive, Vehicle


class Driver(NamedTuple):
    decision: Decision | None = None  # the last one. None at the end of a leg
    side: float = 0.0  # 1 while going round something by the left, -1 by the right
    passing: frozenset[str] = frozenset()  # the keys of what moves but is not waited for
    leaders: tuple[Leader, ...] = ()

    @property
    def waits_at_signal(self) -> bool:
        return self.decision is not None and self.decision.to_signal < math.inf

    def later(self, driven: float, dt: float) -> Driver:
        return (
            self._replace(leaders=tuple(leader.later(driven, dt) for leader in self.leaders)) if self.leaders else self
        )


def must_decide(vehicle: Vehicle, driver: Driver, now: Drive, recovery: Recovery, frame: int) -> bool:
    """On avoidance ticks, and whenever the last decision no longer holds."""
    return vehicle.is_avoidance_tick(frame) or driver.decision is None or now.is_blocked or recovery.is_trying


def avoid(
    traffic: Traffic,
    before: Driver,
    now: Drive,
    route: VehicleRoute,
    rays: list[Ray],
    recovery: Recovery,
    top_speed: float,
) -> Driver:
    """All but the other cars."""
    vehicle, decision = traffic.vehicle, before.decision
    if is_at_leg_end(vehicle, route, now):
        return Driver(side=before.side * (not vehicle.plans), passing=before.passing)
    if decision and decision.gear == route.leg.gear and not must_decide(vehicle, before, now, recovery, traffic.frame):
        return before
    side = 0.0 if recovery.is_trying and vehicle.plans else before.side
    decision = decide(traffic, route, now, rays, side, top_speed)
    decision = heeding_signals(vehicle, decision, route, now, top_speed, traffic.frame)
    passing = decision.hazards.oncoming | (before.passing & {obstacle.key for obstacle in traffic.to_pass})
    return Driver(decision, decision.side if route.leg.gear > 0 else side, passing, before.leaders)


def controls_of(vehicle: Vehicle, driver: Driver, now: Drive, route: VehicleRoute, speed_limit: float) -> Controls:
    if (decision := driver.decision) is None:
        return Controls(now.steer, 0.0)
    steer = (
        pursuit(vehicle, route, now.speed, decision.extra_look)(now.pose, 0.0)
        if decision.steer is None
        else decision.steer
    )
    controls = controls_for(vehicle, route, now, steer, min(decision.speed, speed_limit))
    return controls._replace(acceleration=allowed_acceleration(vehicle, now, driver.leaders))


def launched(vehicle: Vehicle, driver: Driver, now: Drive) -> Drive:
    """A car that sets off at its Start Speed is no faster than it could stop from."""
    braking = vehicle.params.driving.emergency_braking * vehicle.spec.braking * vehicle.params.braking.share
    rooms = [leader.stop + leader.is_ahead * leader.speed**2 / (2 * braking) for leader in driver.leaders]
    room = min((*rooms, driver.decision.rollout.free if driver.decision else 0.0))
    return now._replace(velocity=math.copysign(min(now.speed, math.sqrt(2 * braking * max(room, 0.0))), now.velocity))
