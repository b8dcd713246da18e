"""One step for all agents, phase by phase."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...collision.clearance import SKIN
from ...maths.arrays import Array
from ...maths.vectors import TINY, lengths
from ..hazards import Hazard, frozen
from ..motion import AgentMotion
from ..rates import frames_per_steer, frames_per_thought
from ..shot import Shot
from . import locomotion, spacing
from .crowd import Crowd, Intent
from .deflection import Deflector
from .dodging import Dodger
from .guard import Guard
from .guide import Guide
from .neighbours import Neighbours
from .right_of_way import RightOfWay
from .state import Agents
from .timing import Timing

SETTLE_EVERY = 8  # thoughts, so that a heap of things coming to rest does not rebuild a tree on every frame


class Flock:
    def __init__(self, shot: Shot, frame: int, locate: Callable[[str], Array]) -> None:
        self.shot, self._period, self._first = shot, frames_per_thought(shot.fps), frame
        self.agents = agents = Agents(shot)
        self.guard = Guard(agents)
        self.spots = spots = self.guard.spots
        self.timing = Timing(agents, frame)
        self.guide = Guide(shot, agents, spots, self.timing, locate)
        self.deflector = Deflector(agents, spots)
        self.dodger = Dodger(agents)
        self.neighbours = Neighbours(agents, self._period * agents.dt)
        self.crowd = Crowd(agents, spots, self.neighbours, self.dodger)
        self.right_of_way = RightOfWay(agents)
        self._settled: set[int] = set()
        # Those who follow their keys must be on time on every frame.
        self._steer_period = 1 if self.timing.indices else frames_per_steer(shot.fps)
        self._wish, self._steered_on = locomotion.Wish(agents, agents.velocity), frame - self._steer_period
        for index in np.flatnonzero(spots.budget() < -1.5 * SKIN * agents.radius).tolist():
            self.guide.progress.note_contact(index, frame, agents.bodies[index].nearest_name(spots[index].foot))

    def step(self, frame: int, hazards: list[Hazard]) -> None:
        """Go from `frame` to the next."""
        hazards = self._still_moving(hazards, frame)
        thinks = (frame - self._first) % self._period == 0
        if thinks or frame - self._steered_on >= self._steer_period:
            self._steer(frame, hazards, thinks)
        self._guard(self._move(self._wish), frame, hazards)
        self.guard.ease_stairs()
        locomotion.bank(self.agents, self.shot.gravity, self.spots)
        self.timing.face(frame)

    def record(self, motion: AgentMotion, frame: int) -> None:
        motion.position[frame] = self.agents.position
        motion.position[frame, :, 2] += self.guard.sink
        motion.yaw[frame], motion.bank[frame] = self.agents.yaw, self.agents.bank
        motion.speed[frame] = lengths(self.agents.velocity)

    def _still_moving(self, hazards: list[Hazard], frame: int) -> list[Hazard]:
        """Hazards that stay put become scenery, so that they are planned round. Returns the others."""
        staying = {number for number, hazard in enumerate(hazards) if hazard.stays_put(frame)}
        is_due = (frame - self._first) % (SETTLE_EVERY * self._period) == 0
        if self._settled - staying or (is_due and staying != self._settled):
            boxes = np.array([hazards[number].extent(frame, frame) for number in staying ^ self._settled])
            self._settled = staying
            self.agents.add_scenery(frozen([hazards[number] for number in sorted(staying)], frame))
            self.guard.place(np.arange(self.agents.count), self.agents.position)
            self.timing.draw_lines()
            self.guide.router.reconsider(frame, boxes[:, 0].min(axis=0), boxes[:, 1].max(axis=0))
        return [hazard for number, hazard in enumerate(hazards) if number not in self._settled]

    def _steer(self, frame: int, hazards: list[Hazard], thinks: bool) -> None:
        """Guide and avoid."""
        elapsed, self._steered_on = (frame - self._steered_on) * self.agents.dt, frame
        self.agents.read_keyed_speeds(frame)
        guide = self.guide
        speed = guide.steer(frame)
        without_route = np.flatnonzero(~guide.router.is_planned & (speed > 0))
        self.deflector.look(without_route, guide.heading, guide.remaining, guide.roams)
        if thinks:
            self.spots.renew(self._period * self.agents.dt)
            self._think(speed, frame, hazards)
        self.deflector.ease(elapsed)
        wish = self.crowd.adjusted(self.right_of_way.wish(self._deflected(speed)), elapsed)
        wish = np.where(self.timing.is_on_time[:, None], wish, self.deflector.cushion(wish))
        self._wish = locomotion.Wish(self.agents, wish)

    def _deflected(self, speed: Array) -> Array:
        return self.deflector.bent(self.guide.heading) * speed[:, None]

    def _think(self, speed: Array, frame: int, hazards: list[Hazard]) -> None:
        """Look at who is in whose way, and then for the best velocity."""
        guide, right_of_way, stalled = self.guide, self.right_of_way, self.guide.progress.stalled
        own = self._deflected(speed)
        self.neighbours.update(own)
        close = self.neighbours.close.both_ways()
        right_of_way.update(frame, own, stalled, close.subset(~guide.gather(close)))
        guide.is_gathered &= ~right_of_way.is_yielding

        to_stop = np.where(right_of_way.is_yielding, np.inf, guide.remaining) / np.maximum(speed, TINY)
        self.crowd.choose(Intent(right_of_way.wish(own), guide.bearing(), to_stop, stalled), hazards, frame)

    def _move(self, wish: locomotion.Wish) -> Array:
        agents, animated = self.agents, self.timing.indices
        allowed = locomotion.walkable(agents, wish, locomotion.turn(agents, wish))
        if animated:
            allowed[animated] = wish.velocity[animated]  # keys may go sideways, and at any speed
        step = locomotion.accelerated(agents, agents.velocity, allowed) * agents.dt
        self.timing.lift(step)
        return step

    def _guard(self, step: Array, frame: int, hazards: list[Hazard]) -> None:
        agents, close = self.agents, self.neighbours.close
        start = np.copy(agents.position)
        if close:
            is_settled = self.guide.progress.arrived & ~self.right_of_way.is_yielding
            step = spacing.pushed_apart(agents, step, close, np.where(is_settled, 1e-3, 1.0))
        for index, _, away, depth in self.dodger.intrusions(hazards, frame + 1, start + step):
            step[index] += away * depth * agents.radius[index] / max(away @ away, 0.3)
        self.guard.move(step)
        if close and len(held := spacing.to_hold_back(agents, start, close)):
            self.guard.place(held, start[held])
            agents.position[held] = start[held]  # to the last digit, or it would seem to have moved
        for index, hazard, _, depth in self.dodger.intrusions(hazards, frame + 1, agents.position):
            if depth > 2 * SKIN:
                self.guide.progress.note_contact(index, frame + 1, hazard.name)
        agents.velocity = (agents.position - start) * agents.axes / agents.dt
