"""A car enters a junction, or swings out of its lane, only when it can get through. It would block others there."""

from __future__ import annotations

from collections.abc import Iterable

from ...navigation.streets.lane_lines import Span
from .car_following import Leader
from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


def short_of_junctions(vehicle: Vehicle, route: VehicleRoute, now: Drive, leader: Leader) -> Leader:
    """A standing leader that leaves no room beyond one is waited for before that."""
    if not route.lanes or leader.speed >= vehicle.crawl:
        return leader
    gap = leader.stop - vehicle.standstill_gap
    free = gap_outside(vehicle, route, now, (*route.lanes.junctions, *route.lanes.swings), gap)
    stop = free + vehicle.standstill_gap
    return leader if free == gap else Leader(leader.key, stop, stop * leader.is_ahead, is_ahead=leader.is_ahead)


def gap_outside(vehicle: Vehicle, route: VehicleRoute, now: Drive, spans: Iterable[Span], gap: float) -> float:
    """How far to go in place of `gap`, so as to stand in none of some spans that the car can still stop before."""
    nose = route.travelled + vehicle.footprint.nose
    least = now.speed**2 / (2 * vehicle.spec.braking) - vehicle.standstill_gap
    for start, end, _ in sorted(spans, reverse=True):
        if least < start - nose < gap < end - nose + vehicle.length:
            gap = start - nose
    return gap
