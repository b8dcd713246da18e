"""A car enters a junction, or swings out of its lane, only when it can get through. It would block others there."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from ...navigation.streets.lane_lines import Span
from .car_following import Leader
from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


class Queuer(NamedTuple):
    vehicle: Vehicle
    route: VehicleRoute
    drive: Drive
    cars: list[Leader]
    hazards: tuple[Leader, ...]


class Queues:
    """How far each car gets before it must stand. The head of its queue tells that, while all still roll."""

    def __init__(self, cars: Mapping[str, Queuer]) -> None:
        self._cars, self._runs = cars, dict[str, float]()

    def short_of_junctions(self, name: str) -> list[Leader]:
        """One more leader for each of its own that will leave it standing in a junction or a swing."""
        (vehicle, route, now, leaders, _), found = self._cars[name], []
        for leader in leaders:
            gap = self._run_behind(vehicle, leader)
            if (free := gap_outside_junctions(vehicle, route, now, gap)) < gap:
                stop = free + vehicle.standstill_gap
                found.append(Leader(leader.key, stop, stop * leader.is_ahead, is_ahead=leader.is_ahead))
        return found

    def _run_behind(self, vehicle: Vehicle, leader: Leader) -> float:
        if leader.is_ahead and leader.speed and leader.key in self._cars:
            return leader.stop - vehicle.standstill_gap + self._run_of(leader.key)
        return leader.stop - vehicle.standstill_gap if leader.speed < vehicle.crawl else math.inf

    def _run_of(self, name: str) -> float:
        """From the head of the queue back, since that may be too long to recurse along."""
        line = []
        while name in self._cars and name not in self._runs:
            self._runs[name] = math.inf  # as it stays in a ring
            line.append(name)
            ahead = (car for car in self._cars[name].cars if car.is_ahead)
            name = min(ahead, key=lambda own: own.stop, default=Leader("", 0.0)).key
        for own in reversed(line):
            vehicle, _, _, leaders, hazards = self._cars[own]
            near = (each for each in (*leaders, *hazards) if each.key in self._runs or not each.is_ahead)
            self._runs[own] = min((self._run_behind(vehicle, each) for each in near), default=math.inf)
        return self._runs[line[0] if line else name]


def gap_outside_junctions(vehicle: Vehicle, route: VehicleRoute, now: Drive, gap: float) -> float:
    """And outside swings."""
    return gap_outside(vehicle, route, now, (*route.lanes.junctions, *route.lanes.swings), gap) if route.lanes else gap


def gap_outside(vehicle: Vehicle, route: VehicleRoute, now: Drive, spans: Iterable[Span], gap: float) -> float:
    """How far to go in place of `gap`, so as to stand in none of some spans that the car can still stop before."""
    nose = route.travelled + vehicle.footprint.nose
    least = now.speed**2 / (2 * vehicle.spec.braking) - vehicle.standstill_gap
    for start, end, _ in sorted(spans, reverse=True):
        if least < start - nose < gap < end - nose + vehicle.length:
            gap = start - nose
    return gap
