"""Agents and hazards: when each of several velocities would meet one, and the last-moment push out of its way."""

from __future__ import annotations

import math

import numpy as np

from ...collision.clearance import SKIN
from ...maths.arrays import Array
from ..hazards import Hazard, gap_to_axis
from .state import Agents

HORIZON = 3.5  # seconds
RESPONSE_TIME = 0.55  # to turn and pick up speed. Without it, doubling back looks as good as carrying on
SAMPLES = 18
BERTH = 0.6  # radii that are left to spare


class Dodger:
    def __init__(self, agents: Agents) -> None:
        self.agents = agents
        seconds = np.concatenate(
            [np.linspace(0, HORIZON, SAMPLES + 1)[1:], np.linspace(HORIZON, 2.5 * HORIZON, SAMPLES // 2)]
        )
        self._ahead = np.unique(np.ceil(seconds / agents.dt)).astype(int)
        self._levels: dict[int, list[float]] = {}

    def threats(self, wish: Array, to_stop: Array, hazards: list[Hazard], frame: int) -> dict[int, list[Hazard]]:
        """The agents whose wish leads into a hazard, each with all the hazards near it."""
        durations = np.minimum(to_stop, HORIZON)
        return {
            index: near
            for index, near in self._near(hazards, frame).items()
            if self.seconds_to_meet(index, wish[index, None], durations[index, None], near, frame)[0] < HORIZON
        }

    def _near(self, hazards: list[Hazard], frame: int) -> dict[int, list[Hazard]]:
        """The hazards that each agent could meet within the horizon."""
        agents, found = self.agents, dict[int, list[Hazard]]()
        reach = 2 * agents.radius + HORIZON * agents.pace
        for hazard, index in self._within(hazards, frame, frame + int(self._ahead[-1]), agents.position, reach):
            found.setdefault(index, []).append(hazard)
        return found

    def seconds_to_meet(
        self, index: int, velocities: Array, durations: Array, hazards: list[Hazard], frame: int
    ) -> Array:
        """Each velocity lasts for its duration, and then the agent stands.

        That tells fleeing ahead of a hazard from stepping out of its way.
        """
        agents = self.agents
        radius, seconds = agents.radius[index], self._ahead * agents.dt
        feet = (
            agents.position[index] + velocities[:, None] * np.minimum(seconds, durations[:, None])[:, :, None]
        )  # by velocity and time
        lag = RESPONSE_TIME * (1 - np.exp(-np.minimum(seconds, durations[:, None]) / RESPONSE_TIME))
        feet += (agents.velocity[index] - velocities)[:, None] * lag[:, :, None]
        result = np.full(len(velocities), np.inf)
        for hazard in hazards:
            low, high = hazard.bounds(frame + self._ahead)
            with np.errstate(invalid="ignore"):  # its bounds are infinite while it is hidden
                travel = np.nan_to_num(np.linalg.norm(np.diff(low, axis=0, prepend=low[:1]), axis=1), posinf=0)
            # Nothing may slip between two samples, and being close already is no reason to stay put.
            x, y, z = agents.position[index].tolist()
            now = gap_to_axis(hazard, frame, x, y, self._heights(index, z), 2 * radius)[0]
            reach = np.minimum((1 + BERTH) * radius, 0.98 * now) + np.where(
                seconds <= HORIZON + agents.dt, travel / 2, 0
            )
            outside = np.maximum(low - feet - (0, 0, agents.height[index]), feet - high).max(axis=2)
            for option, moment in zip(*(indices.tolist() for indices in np.nonzero(outside < reach))):
                if seconds[moment] < result[option]:
                    x, y, z = feet[option, moment].tolist()
                    if gap_to_axis(hazard, frame + self._ahead[moment], x, y, self._heights(index, z), reach[moment])[
                        1
                    ]:
                        result[option] = seconds[moment]
        return result

    def intrusions(self, hazards: list[Hazard], frame: int, positions: Array) -> list[tuple[int, Hazard, Array, float]]:
        """Each agent whose skin a hazard is in: the way out, and the depth in radii."""
        agents, found = self.agents, []
        for hazard, index in self._within(hazards, frame, frame, positions, 1.5 * agents.radius):
            (x, y, z), radius = positions[index].tolist(), agents.radius[index]
            gap, away = gap_to_axis(hazard, frame, x, y, self._heights(index, z), (1 + 2 * SKIN) * radius)
            if away:
                found.append((index, hazard, np.array(away) * agents.axes[index], 1 + 2 * SKIN - gap / radius))
        return found

    def _within(
        self, hazards: list[Hazard], first: int, last: int, positions: Array, reach: Array
    ) -> list[tuple[Hazard, int]]:
        """Each hazard with each agent that it may come within reach of, over some frames."""
        if not hazards:
            return []
        low, high = np.array([hazard.extent(first, last) for hazard in hazards]).transpose(1, 2, 0)[:, :, :, None]
        below, above = low - positions.T[:, None], positions.T[:, None] - high  # by axis, hazard and agent
        below[2] -= self.agents.height
        numbers, indices = np.nonzero(np.maximum(below, above).max(axis=0) < reach)
        return [(hazards[number], index) for number, index in zip(numbers.tolist(), indices.tolist())]

    def _heights(self, index: int, feet: float) -> list[float]:
        """Spheres along the capsule's axis, near enough together for the doubled skin to cover the gaps."""
        if index not in self._levels:
            body = self.agents.bodies[index]
            self._levels[index] = np.linspace(
                body.lower_cap, body.upper_cap, math.ceil((body.upper_cap - body.lower_cap) / (0.7 * body.radius)) + 1
            ).tolist()
        return [feet + level for level in self._levels[index]]
