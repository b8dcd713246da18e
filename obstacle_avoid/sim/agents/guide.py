"""Guide: where each agent would like to go, and how fast."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY, dot, lengths, normalize
from ..progress import Progress
from ..shot import Shot
from .locomotion import VELOCITY_LAG
from .neighbours import Pairs
from .routing import Router
from .spots import Spots
from .state import Agents
from .timing import Timing

PATH_LOOK = 0.35  # seconds of travel to the point that is aimed at. More cuts corners; less wobbles
ROUTE_LOOK = 0.9
REJOINING = 2.0, 8.0  # an agent beside a path, or a route, aims this many times its offset further on
CORNER_LOOK = 0.5  # and from there on, to see a corner coming
CARE = 0.4  # of the usual look and speed, where an agent has stalled at a tight spot before
QUEUE_GAP = 2.0  # sums of two radii, within which one who is ahead explains a stall
ARRIVAL = 0.15  # radii from the goal
GATHERING_PATIENCE = 6.0  # seconds that an agent tries to get round a huddle for a place nearer its goal
ROAMING_STRIDE = 2.0  # radii that a roaming agent must get from a place to have left it


class Guide:
    def __init__(
        self, shot: Shot, agents: Agents, spots: Spots, timing: Timing, locate: Callable[[str], Array]
    ) -> None:
        self.agents, self.spots, self.timing = agents, spots, timing
        self.progress = Progress(agents.radius, agents.dt)
        self.router = Router(shot, agents, spots, self.progress, locate)
        self.tracks, kinds = self.router.tracks, self.router.kinds
        self.roams, self._has_end = kinds == "FORWARD", (kinds == "TARGET") | (kinds == "PATH")
        self.heading = agents.facing()
        self.remaining = np.full(agents.count, np.inf)
        self.is_gathered = np.zeros(agents.count, bool)  # as near to a shared goal as those already there allow
        self._look_time = np.where(kinds == "PATH", PATH_LOOK, ROUTE_LOOK)
        self._keep_off = agents.column("wall_distance") * 0.7
        self._straying = np.where(kinds == "PATH", *REJOINING)
        self._last_place, self._places_left = np.copy(agents.position), np.zeros(agents.count)

    def steer(self, frame: int) -> Array:
        """Update `heading`, and return each agent's speed along it."""
        agents, progress = self.agents, self.progress
        self.router.update(frame, self.remaining, self._is_queueing)
        self.is_gathered &= self.router.drawn_on < frame
        speed, is_early = lengths(agents.velocity), frame < agents.start_frame
        care = np.where((frame < self.router.careful_until) & (self.spots.room < 2 * agents.radius), CARE, 1)
        cornering = self._aim(self._look(speed) * care, speed)

        to_brake = np.where(self._has_end, np.maximum(self.remaining - speed * VELOCITY_LAG, 0), np.inf)
        progress.arrived = (to_brake < np.where(progress.arrived, 4, 1) * ARRIVAL * agents.radius) | self.is_gathered
        limit = np.minimum(np.sqrt(agents.acceleration * to_brake), to_brake / VELOCITY_LAG)
        limit = np.minimum(limit, agents.top_speed * np.minimum(cornering, care)) * ~(progress.arrived | is_early)
        if self.timing.indices:
            self._keep_time(frame, limit)
        is_waiting = is_early | (agents.top_speed < 0.05 * agents.pace) | self.timing.is_on_time
        progress.update(frame, self._left_to_do(), is_waiting)
        return limit

    def bearing(self) -> Array:
        return np.where(self._has_end[:, None], normalize(self.router.goal - self.agents.position), self.heading)

    def gather(self, close: Pairs) -> Array:
        """Count an agent as arrived once it is up against others who stand on its goal.

        Takes close pairs, and returns a mask of those in which the other is part of such a huddle.
        """
        agents, arrived, goal = self.agents, self.progress.arrived, self.router.goal
        if not arrived.any():
            return np.zeros(len(close.first), bool)
        me, other, span = close.first, close.second, close.span
        is_huddle = arrived[other] & self._has_end[me] & (lengths(goal[me] - goal[other]) < 1.1 * span)
        is_behind = is_huddle & ~arrived[me] & (lengths(agents.position[me] - agents.position[other]) < 1.4 * span)
        for index in np.unique(me[is_behind]).tolist():
            radius = agents.radius[index]
            there = np.count_nonzero(lengths(goal[arrived] - goal[index]) < 2.2 * radius)
            is_stuck = self.progress.stalled[index] > GATHERING_PATIENCE
            self.is_gathered[index] = is_stuck or self.remaining[index] < (1.2 + 1.6 * np.sqrt(there)) * radius
        return is_huddle

    def _is_queueing(self, index: int) -> bool:
        agents = self.agents
        offsets = agents.position - agents.position[index]
        is_near = lengths(offsets) < QUEUE_GAP * (agents.radius + agents.radius[index])
        return bool((offsets[is_near] @ self.heading[index] > 0).any())

    def _look(self, speed: Array) -> Array:
        """How far along its track each aims. Near a wall or a step it is less, or the way there would cut a corner."""
        wanted = self._look_time * self.agents.top_speed + self._straying * self.tracks.offset
        allowed = (self.spots.side() - self._keep_off).clip(0, self.spots.room / 2) + 0.2 * speed
        return 0.7 * self.agents.radius + np.minimum(wanted, allowed)

    def _aim(self, look: Array, speed: Array) -> Array:
        """Update `heading` and `remaining`. Returns the share of its speed that each may keep for what comes next."""
        agents, tracks = self.agents, self.tracks
        tracks.advance(agents.position, look)
        beyond, aim = np.maximum(tracks.remaining() - look, 0), tracks.ahead(look)
        if len(ending := np.flatnonzero(beyond == 0)):
            aim[ending] += self.router.drift[ending]
        toward = (aim - agents.position) * agents.axes
        distance = lengths(toward)
        np.copyto(self.heading, toward / np.maximum(distance, TINY)[:, None], where=~self.roams[:, None])
        self.remaining = np.where(self.roams, np.inf, np.maximum(distance + beyond - self.router.stop_short, 0))
        if len(ending):  # tracks are followed in plan, so one can be run to its end on the wrong floor
            is_misled = np.abs(aim[:, 2] - agents.position[:, 2]) > agents.height / 2 + look
            self.remaining += agents.height * (is_misled & (beyond == 0) & self.router.is_planned & self._has_end)

        next_leg = normalize((tracks.ahead(look + CORNER_LOOK * speed) - aim) * agents.axes)
        return np.where((beyond > 0) & (speed > 0), (0.6 + 0.5 * dot(next_leg, self.heading)).clip(0.4, 1), 1)

    def _keep_time(self, frame: int, speed: Array) -> None:
        animated, wish = self.timing.indices, np.zeros_like(self.heading)
        self.timing.steer(frame, wish)
        self.heading[animated], speed[animated] = normalize(wish[animated]), lengths(wish[animated])
        self.remaining[animated] = self.timing.remaining[animated]
        self.progress.arrived[animated] = self.remaining[animated] < ARRIVAL * self.agents.radius[animated]

    def _left_to_do(self) -> Array:
        """The way that is left. For one with no end to its way, a figure that falls whenever it gets somewhere new."""
        if self._has_end.all():
            return self.remaining
        has_left = lengths(self.agents.position - self._last_place) > ROAMING_STRIDE * self.agents.radius
        np.copyto(self._last_place, self.agents.position, where=has_left[:, None])
        self._places_left += has_left
        return np.where(self._has_end, self.remaining, -self._places_left * ROAMING_STRIDE * self.agents.radius)
