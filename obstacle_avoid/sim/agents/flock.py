"""One step for all agents, phase by phase."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...collision.scenery import Array
from ..easing import frames_per_thought
from ..motion import AgentMotion
from ..polyline import norms
from ..shot import Shot
from . import locomotion
from .deflection import Deflector
from .guard import Guard
from .guide import Guide
from .state import Agents


class Flock:
    def __init__(self, shot: Shot, locate: Callable[[str], Array]) -> None:
        self.shot = shot
        self.agents = Agents(shot)
        self.guard = Guard(self.agents)
        self.guide = Guide(shot, self.agents, self.guard, locate)
        self.deflector = Deflector(self.agents, self.guard)
        self._period = frames_per_thought(shot.fps)

    def step(self, frame: int) -> None:
        """Go from `frame` to the next."""
        agents, guide = self.agents, self.guide
        agents.read_keyed_speeds(frame)
        speed = guide.steer(frame)

        if frame % self._period == 0:
            looking = np.flatnonzero(~guide.router.is_planned & (speed > 0))
            self.deflector.look(looking, guide.heading, guide.remaining, guide.roams)
        wish = self.deflector.cushion(self.deflector.bend(guide.heading) * speed[:, None])

        wish = locomotion.walkable(agents, wish, locomotion.turn(agents, wish))
        velocity = locomotion.accelerated(agents, agents.velocity, wish)

        start = agents.position.copy()
        self.guard.move(velocity * agents.dt)
        agents.velocity = (agents.position - start) * agents.axes / agents.dt
        self.guard.ease_stairs()
        locomotion.bank(agents, self.shot.gravity, self.guard.side())

    def record(self, motion: AgentMotion, frame: int) -> None:
        motion.position[frame] = self.agents.position
        motion.position[frame, :, 2] += self.guard.sink
        motion.yaw[frame], motion.bank[frame] = self.agents.yaw, self.agents.bank
        motion.speed[frame] = norms(self.agents.velocity)
