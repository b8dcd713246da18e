"""Guide: where each agent would like to go, and how fast."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from ...collision.scenery import Array
from ..polyline import course_along, dots, norms, units
from ..progress import Progress
from ..shot import Shot, at
from .guard import Guard
from .locomotion import VELOCITY_LAG
from .state import Agents
from .tracks import Tracks

PATH_LOOK = 0.35  # seconds of travel to the point that is aimed at. More cuts corners; less wobbles
ROUTE_LOOK = 0.9
ARRIVAL = 0.15  # radii from the goal
ROAMING_STRIDE = 2.0  # radii that a roaming agent must get from a place to have left it


class Guide:
    def __init__(self, shot: Shot, agents: Agents, guard: Guard, locate: Callable[[str], Array]) -> None:
        self.shot, self.agents, self.guard, self._locate = shot, agents, guard, locate
        kinds = np.array([spec.goal.kind for spec in agents.specs])
        self.roams = kinds == "FORWARD"
        self.is_reactive = np.ones(agents.count, bool)
        self.heading = agents.facing()
        self.remaining = np.full(agents.count, np.inf)
        self.progress = Progress(agents.radius, agents.dt)
        self.tracks = Tracks(agents.axes)
        self.goal = np.array([spec.goal.points[-1 if spec.goal.kind == "PATH" else 0] for spec in agents.specs])
        self._routed_goal = self.goal.copy()
        self._look_time = np.where(kinds == "PATH", PATH_LOOK, ROUTE_LOOK)
        self._stop_short = np.zeros(agents.count)
        self._last_place, self._places_left = agents.position.copy(), np.zeros(agents.count)
        self._chasers = [
            i
            for i, spec in enumerate(agents.specs)
            if kinds[i] == "TARGET" and (spec.goal.leader or len(spec.goal.points) > 1)
        ]
        for index in np.flatnonzero(~self.roams).tolist():
            self._route(index)

    def steer(self, frame: int) -> Array:
        """Update `heading`, and return each agent's speed along it."""
        agents, tracks = self.agents, self.tracks
        self._follow_targets(frame)
        speed = norms(agents.velocity)
        # Near a wall the point aimed at comes closer, or the line to it would cut the corner.
        look = agents.radius + np.minimum(
            self._look_time * agents.top_speed, np.maximum(self.guard.side(), 0) + 0.2 * speed
        )
        tracks.advance(agents.position, look)
        beyond = np.maximum(tracks.length - tracks.progress - look, 0)
        aim = tracks.ahead(look) + (self.goal - self._routed_goal) * (beyond == 0)[:, None]
        toward = (aim - agents.position) * agents.axes
        self.heading = np.where(self.roams[:, None], self.heading, units(toward))
        self.remaining = np.where(self.roams, np.inf, np.maximum(norms(toward) + beyond - self._stop_short, 0))

        to_brake = np.maximum(self.remaining - speed * VELOCITY_LAG, 0)
        self.progress.arrived = to_brake < np.where(self.progress.arrived, 4, 1) * ARRIVAL * agents.radius
        is_waiting = (frame < agents.start_frame) | (agents.top_speed < 0.05 * agents.pace)
        self.progress.update(frame, np.where(self.roams, self._roamed(), self.remaining), is_waiting)

        next_leg = (tracks.ahead(look + 0.5 * speed) - aim) * agents.axes
        straightness = np.where(beyond > 0, dots(units(next_leg), self.heading), 1)
        limit = np.minimum(np.sqrt(agents.acceleration * to_brake), to_brake / VELOCITY_LAG)
        limit = np.minimum(
            limit, agents.top_speed * np.where(next_leg.any(axis=1), np.clip(0.6 + 0.5 * straightness, 0.4, 1), 1)
        )
        return np.where(self.progress.arrived | (frame < agents.start_frame), 0, limit)

    def _route(self, index: int) -> None:
        spec = self.agents.specs[index]
        if spec.goal.kind == "PATH":
            line = course_along(spec.goal, spec.position, self.shot.range_of(spec))
        else:
            line = self.goal[index : index + 1].copy()
            self._stop_short[index] = spec.goal.size and spec.goal.size + 2 * spec.radius
        self.tracks.assign(index, line)

    def _follow_targets(self, frame: int) -> None:
        for index in self._chasers:
            goal = self.agents.specs[index].goal
            point = self._locate(goal.leader) if goal.leader else at(goal.points, frame)
            if (point != self.goal[index]).any():
                self.goal[index] = point

    def _roamed(self) -> Array:
        """Stands in for the way that is left: it falls whenever a roaming agent gets somewhere new."""
        has_left = norms(self.agents.position - self._last_place) > ROAMING_STRIDE * self.agents.radius
        self._last_place[has_left] = self.agents.position[has_left]
        self._places_left += has_left
        return -self._places_left * ROAMING_STRIDE * self.agents.radius
