"""Guide: where each agent would like to go, and how fast."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...collision.scenery import Array
from ..polyline import dots, norms, units
from ..progress import Progress
from ..shot import Shot
from .guard import Guard
from .locomotion import VELOCITY_LAG
from .routing import Router
from .state import Agents

PATH_LOOK = 0.35  # seconds of travel to the point that is aimed at. More cuts corners; less wobbles
ROUTE_LOOK = 0.9
CORNER_LOOK = 0.5  # and from there on, to see a corner coming
ARRIVAL = 0.15  # radii from the goal
ROAMING_STRIDE = 2.0  # radii that a roaming agent must get from a place to have left it


class Guide:
    def __init__(self, shot: Shot, agents: Agents, guard: Guard, locate: Callable[[str], Array]) -> None:
        self.agents, self.guard = agents, guard
        self.progress = Progress(agents.radius, agents.dt)
        self.router = Router(shot, agents, guard, self.progress, locate)
        self.tracks, kinds = self.router.tracks, self.router.kinds
        self.roams, self._has_end = kinds == "FORWARD", (kinds == "TARGET") | (kinds == "PATH")
        self.heading = agents.facing()
        self.remaining = np.full(agents.count, np.inf)
        self.is_gathered = np.zeros(agents.count, bool)  # as near to a shared goal as those already there allow
        self._look_time = np.where(kinds == "PATH", PATH_LOOK, ROUTE_LOOK)
        self._last_place, self._places_left = agents.position.copy(), np.zeros(agents.count)

    def steer(self, frame: int) -> Array:
        """Update `heading`, and return each agent's speed along it."""
        agents, tracks, progress = self.agents, self.tracks, self.progress
        self.router.update(frame, self.remaining)
        speed = norms(agents.velocity)
        # Near a wall the point aimed at comes closer, or the line to it would cut the corner.
        look = 0.7 * agents.radius + np.minimum(self._look_time * agents.top_speed, np.maximum(self.guard.side(), 0) + 0.2 * speed)
        tracks.advance(agents.position, look)
        beyond = np.maximum(tracks.length - tracks.progress - look, 0)
        aim = tracks.ahead(look) + self.router.drift * (beyond == 0)[:, None]
        toward = (aim - agents.position) * agents.axes
        self.heading = np.where(self.roams[:, None], self.heading, units(toward))
        self.remaining = np.where(self.roams, np.inf, np.maximum(norms(toward) + beyond - self.router.stop_short, 0))

        to_brake = np.where(self._has_end, np.maximum(self.remaining - speed * VELOCITY_LAG, 0), np.inf)
        progress.arrived = (to_brake < np.where(progress.arrived, 4, 1) * ARRIVAL * agents.radius) | self.is_gathered
        is_early = frame < agents.start_frame
        progress.update(frame, np.where(self._has_end, self.remaining, self._roamed()), is_early | (agents.top_speed < 0.05 * agents.pace))

        next_leg = units((tracks.ahead(look + CORNER_LOOK * speed) - aim) * agents.axes)
        cornering = np.where((beyond > 0) & (speed > 0), np.clip(0.6 + 0.5 * dots(next_leg, self.heading), 0.4, 1), 1)
        limit = np.minimum(np.minimum(np.sqrt(agents.acceleration * to_brake), to_brake / VELOCITY_LAG), agents.top_speed * cornering)
        return np.where(progress.arrived | is_early, 0, limit)

    def _roamed(self) -> Array:
        """Stands in for the way that is left: it falls whenever an agent gets somewhere new."""
        has_left = norms(self.agents.position - self._last_place) > ROAMING_STRIDE * self.agents.radius
        self._last_place[has_left] = self.agents.position[has_left]
        self._places_left += has_left
        return -self._places_left * ROAMING_STRIDE * self.agents.radius
