"""Agents that follow their own animation: exactly where it is free, and by a detour where it is not."""

from __future__ import annotations

import math

import numpy as np

from ...collision.capsule import GRAZE
from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.polylines import stations
from ...maths.vectors import TINY, lengths, wrapped
from ..shot import at
from .detours import detoured
from .state import Agents

RETURN_TIME = 0.7  # seconds in which an agent closes on its keys again
LEASH = 3.0  # radii behind, at which its clock stops to wait for it
CATCH_UP = 1.5  # the fastest that its clock then runs
FACING_LAG = 0.2


class Timing:
    def __init__(self, agents: Agents, frame: int) -> None:
        self.agents = agents
        self.indices = [index for index, spec in enumerate(agents.specs) if spec.goal.kind == "ANIMATION"]
        self.draw_lines()
        self._clock = dict.fromkeys(self.indices, float(frame))
        self._veer = dict.fromkeys(self.indices, 0.0)
        self.carried = np.zeros((agents.count, 3))  # the keys' own velocity, which is not eased
        self.is_on_time = np.zeros(agents.count, bool)
        self.remaining = np.zeros(agents.count)
        for index, line in self.lines.items():
            fastest = float(lengths(np.diff(line, axis=0)).max(initial=0)) / agents.dt
            agents.pace[index], agents.velocity[index] = max(agents.pace[index], fastest), 0

    def draw_lines(self) -> None:
        self.lines = {index: detoured(self.agents.specs[index], self.agents.bodies[index]) for index in self.indices}
        self._along = {index: stations(line) for index, line in self.lines.items()}

    def steer(self, frame: int, wish: Array) -> None:
        """Overwrite the wishes of the animated agents."""
        agents = self.agents
        for index, line in self.lines.items():
            clock, radius = self._clock[index], agents.radius[index]
            here = point_at(line, clock)
            error = here - agents.position[index]
            behind = float(lengths(error * agents.axes[index])) / radius
            stride = float(lengths(point_at(line, clock + 1) - here))
            fastest = min(
                max(agents.top_speed[index] * agents.dt / max(stride, TINY), 1.1), CATCH_UP if stride else math.inf
            )
            rate = min(1 + (frame - clock) * agents.dt, fastest) * min(max(LEASH + 1 - behind, 0), 1)
            self._clock[index] = clock = min(clock + rate, frame + 1)
            carried = (point_at(line, clock) - here) / agents.dt
            agents.velocity[index] += (carried - self.carried[index]) * agents.axes[index]
            self.carried[index], self.is_on_time[index] = carried, behind < GRAZE
            wanted = (carried + error / RETURN_TIME) * agents.axes[index]
            limit = max(agents.top_speed[index], 1.1 * float(lengths(carried)))
            wish[index] = wanted * min(1, limit / max(float(lengths(wanted)), TINY))
            along = self._along[index]
            self.remaining[index] = along[-1] - np.interp(clock, np.arange(len(along)), along) + behind * radius

    def lift(self, step: Array) -> None:
        """Those that do not fly take their height straight from their keys."""
        for index, line in self.lines.items():
            if not self.agents.flies[index]:
                step[index, 2] = point_at(line, self._clock[index])[2] - self.agents.position[index, 2]

    def face(self, frame: int) -> None:
        """As keyed, but turned by as much as the way has turned from the keyed one."""
        agents = self.agents
        for index in self.indices:
            goal = agents.specs[index].goal
            keyed, actual = at(goal.points, frame + 1) - at(goal.points, frame), agents.velocity[index] * agents.dt
            brisk = 0.3 * agents.pace[index] * agents.dt
            weight = min(math.hypot(*keyed[:2]) / brisk, math.hypot(*actual[:2]) / brisk, 1)
            veer = float(wrapped(np.arctan2(actual[1], actual[0]) - np.arctan2(keyed[1], keyed[0])))
            self._veer[index] += (veer * weight * (abs(veer) < 2) - self._veer[index]) * eased(agents.dt, FACING_LAG)
            agents.yaw[index] = at(goal.yaws, frame + 1) + self._veer[index]


def point_at(line: Array, clock: float) -> Array:
    frame = int(clock)
    return at(line, frame) + (at(line, frame + 1) - at(line, frame)) * (clock - frame)
