"""The hazards that each actor must mind on a frame."""

from __future__ import annotations

import math

import numpy as np

from ..collision.chassis import Footprint
from ..maths.vectors import lengths
from .agents.flock import Flock
from .forecast import Forecast
from .hazards import Hazard, are_apart
from .shot import Shot
from .vehicles.car import Car
from .vehicles.driver import WATCH_TIME

WALKING_FORECAST = 3.0  # seconds for which an agent is expected to keep its velocity
MAX_AGENTS_WATCHED = 16


class Surroundings:
    def __init__(self, shot: Shot, cars: list[Car], flock: Flock | None) -> None:
        self.shot, self.flock = shot, flock
        self.cars_by_rank = sorted(cars, key=lambda car: -car.spec.priority)
        self._agent_priority = max((spec.priority for spec in shot.agents), default=0)
        self._forecasts: dict[tuple[Car, bool], tuple[int, Forecast]] = {}

    def _forecast(self, car: Car, frame: int, has_right_of_way: bool) -> Forecast:
        """Made once for all who ask."""
        made_for, forecast = self._forecasts.get((car, has_right_of_way), (-1, None))
        if forecast is None or made_for != frame:
            forecast = car.forecast(frame, has_right_of_way)
            self._forecasts[car, has_right_of_way] = frame, forecast
        return forecast

    def of_agents(self, frame: int) -> list[Hazard]:
        """The cars have moved already. They stop for people, unless they have the higher priority."""
        return [
            *self.shot.movers,
            *(self._forecast(car, frame + 1, car.spec.priority > self._agent_priority) for car in self.cars_by_rank),
        ]

    def of_car(self, car: Car, frame: int) -> list[Hazard]:
        """Between its thoughts, a car needs only what it could touch."""
        speed, size = abs(car.velocity), car.spec.footprint
        is_thinking = car.thinks_on(frame)
        sight = 2 * size.length + max(WATCH_TIME * car.spec.top_speed, speed**2 / car.spec.braking)
        watch = sight if is_thinking else size.length + speed / self.shot.fps
        here, soon = car.pose[:3], frame + round(2 * WATCH_TIME * self.shot.fps)
        hazards: list[Hazard] = [
            m for m in self.shot.movers if not are_apart(m.extent(frame, soon), (here, here), sight)
        ]
        outranks = True
        for other in self.cars_by_rank:
            outranks &= other is not car
            reach = sight + WATCH_TIME * abs(other.velocity) if is_thinking else watch + other.spec.footprint.length
            if other is not car and math.dist(other.pose[:3], car.pose[:3]) < reach:
                hazards.append(self._forecast(other, frame + outranks, outranks))
        return hazards + self._agents_near(car, frame, watch)

    def _agents_near(self, car: Car, frame: int, sight: float) -> list[Hazard]:
        if not self.flock:
            return []
        agents, size = self.flock.agents, car.spec.footprint
        offset = agents.position - (*car.pose.ahead(size.middle), car.pose.z)
        distance = lengths(offset)
        if distance.min() >= sight:
            return []
        cos, sin = math.cos(car.pose.yaw), math.sin(car.pose.yaw)
        ahead, aside = offset[:, :2] @ (cos, sin) * car.navigator.leg.gear, np.abs(offset[:, :2] @ (-sin, cos))
        is_ahead = (ahead > -size.length) & (aside < size.length + WALKING_FORECAST * agents.pace + ahead / 2)
        near = np.flatnonzero((distance < sight) & is_ahead)
        nearest = near[np.argsort((distance + 2 * aside)[near], kind="stable")[:MAX_AGENTS_WATCHED]]
        return [self._walking(self.flock, index, car, frame) for index in nearest.tolist()]

    def _walking(self, flock: Flock, index: int, watcher: Car, frame: int) -> Forecast:
        """An agent that must give way is expected to stop at once."""
        spec, position = flock.agents.specs[index], flock.agents.position[index]
        seconds = WALKING_FORECAST if spec.priority >= watcher.spec.priority else 0.3
        poses = [(*place.tolist(), 0.0) for place in (position, position + flock.agents.velocity[index] * seconds)]
        box = Footprint(spec.radius, spec.radius, spec.radius, max(spec.height, 2 * spec.radius), 0.0, 0.0, 0.0)
        frames = frame, frame + seconds * self.shot.fps
        return Forecast(spec.name, box, frames, poses, bool(flock.guide.progress.arrived[index]))
