"""The line that each agent follows, and when it is drawn anew."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.vectors import lengths, random_offset
from ...navigation.detours import along
from ...navigation.planner import Planner, Route
from ..courses import course_along
from ..progress import Progress
from ..shot import Shot, at
from .spots import Spots
from .state import Agents
from .tracks import Tracks

REPLAN_AFTER = 2.0  # seconds without progress. The wait doubles each time
CAREFUL_FOR = 3.0  # seconds after that, in which the new route is followed slowly and to the letter
TARGET_DRIFT = 0.15  # of the way that is left, by which a target may move before the route does
WANDER_TRIES = 6


class Router:
    def __init__(
        self, shot: Shot, agents: Agents, spots: Spots, progress: Progress, locate: Callable[[str], Array]
    ) -> None:
        self.shot, self.agents, self.spots, self.progress, self._locate = shot, agents, spots, progress, locate
        specs = agents.specs
        self.kinds = np.array([spec.goal.kind for spec in specs])
        self.is_planned = agents.column("planning", bool) & (self.kinds != "FORWARD")
        self.tracks = Tracks(agents.axes)
        self.goal = np.asfortranarray([spec.goal.points[0 if spec.goal.kind == "TARGET" else -1] for spec in specs])
        self.drift = np.zeros_like(self.goal)  # how far each target has moved since its route was drawn
        self.stop_short = np.zeros(agents.count)
        self._chasers = [
            i
            for i, spec in enumerate(specs)
            if spec.goal.kind == "TARGET" and (spec.goal.leader or len(spec.goal.points) > 1)
        ]
        self._randoms = {
            i: np.random.default_rng(spec.seed) for i, spec in enumerate(specs) if spec.goal.kind == "WANDER"
        }
        self.drawn_on = np.full(agents.count, -1)  # the frame on which the target last took the route with it
        self.careful_until = np.full(agents.count, -1.0)  # a frame
        self._patience = np.full(agents.count, REPLAN_AFTER)
        self._planners: dict[tuple[Capsule, float, tuple[float, float]], Planner] = {}

        for index in np.flatnonzero(self.is_planned & (self.kinds == "TARGET")).tolist():
            self.planner(index).expect(tuple(agents.position[index].tolist()), tuple(self.goal[index].tolist()))
        for index, spec in enumerate(specs):
            if spec.goal.kind == "TARGET":
                self._to_goal(index, 0)
            elif spec.goal.kind == "PATH":
                self._along(index, course_along(spec.goal, spec.position, shot.range_of(spec)))
            elif spec.goal.kind == "WANDER":
                self._wander(index, 0)

    def planner(self, index: int) -> Planner:
        spec = self.agents.specs[index]
        key = self.agents.bodies[index], spec.wall_distance, spec.altitudes
        if key not in self._planners:
            self._planners[key] = Planner(*key)
        return self._planners[key]

    def update(self, frame: int, remaining: Array, is_queueing: Callable[[int], bool]) -> None:
        agents, progress = self.agents, self.progress
        for index in self._chasers:
            goal = agents.specs[index].goal
            point = self._locate(goal.leader) if goal.leader else at(goal.points, frame)
            if (moved := point - self.goal[index]).any():
                self.goal[index] = point
                self.drift[index] += moved
                progress.excuse(index, float(lengths(moved)))
                if lengths(self.drift[index]) > max(agents.radius[index], TARGET_DRIFT * remaining[index]):
                    self.drawn_on[index] = frame
                    self._to_goal(index, frame)
        for index in self._randoms:
            if remaining[index] < 3 * agents.radius[index] or progress.stalled[index] > self._patience[index]:
                self._patience[index] += progress.stalled[index]
                self._wander(index, frame)

        self._patience[progress.stalled == 0] = REPLAN_AFTER
        for index in np.flatnonzero(self.is_planned & (progress.stalled > self._patience)).tolist():
            self._patience[index] *= 2
            if not is_queueing(index):  # or it would creep through the door that it has waited for
                self.careful_until[index] = frame + CAREFUL_FOR / agents.dt
            self._redraw(index, frame)

    def reconsider(self, frame: int, low: Array, high: Array) -> None:
        """The scenery has changed within a box. Draw the routes anew that pass it, or that found no way."""
        self._planners.clear()
        for index in np.flatnonzero(self.is_planned & (~self.progress.arrived | self.progress.unreachable)).tolist():
            rest, margin = self.tracks.rest_of(index), self.agents.height[index]
            if (
                self.progress.unreachable[index]
                or ((rest.min(axis=0) < high + margin) & (rest.max(axis=0) > low - margin)).all()
            ):
                self._redraw(index, frame)

    def _redraw(self, index: int, frame: int) -> None:
        if self.kinds[index] == "TARGET":
            self._to_goal(index, frame)
        elif self.kinds[index] == "PATH":
            rest = self.tracks.rest_of(index)
            if self.progress.unreachable[index]:  # the track ends early, so go back to the path itself
                spec = self.agents.specs[index]
                rest = course_along(
                    replace(spec.goal, is_waypoints=False, is_begun=True), rest[0], self.shot.range_of(spec)
                )
            self._along(index, rest)

    def _to_goal(self, index: int, frame: int) -> None:
        spec = self.agents.specs[index]
        route = self._route_to(index, self.goal[index], 0.0 if spec.goal.leader else spec.goal.size, frame)
        if spec.goal.size and (spec.goal.leader or len(spec.goal.points) > 1 or not self.is_planned[index]):
            self.stop_short[index] = spec.goal.size + 2 * spec.radius
        self.drift[index] = 0
        self._follow(index, route)

    def _route_to(self, index: int, point: Array, size: float, frame: int) -> Route:
        if not self.is_planned[index]:
            return Route(point[None].copy(), True)
        reach = self.shot.range_of(self.agents.specs[index]) * (1 - frame / self.shot.frame_count)
        return self.planner(index).to_point(
            self.spots[index], tuple(point.tolist()), size, reach + 4 * self.agents.radius[index]
        )

    def _along(self, index: int, path: Array) -> None:
        self._follow(
            index,
            along(self.planner(index), self.spots[index], path) if self.is_planned[index] else Route(path, True),
        )

    def _wander(self, index: int, frame: int) -> None:
        """Head for some place near home that can be reached."""
        goal, random = self.agents.specs[index].goal, self._randoms[index]
        for _ in range(WANDER_TRIES):
            self.goal[index] = goal.points[0] + random_offset(random, goal.size)
            route = self._route_to(index, self.goal[index], 0.0, frame)
            if route.is_complete and lengths(self.goal[index] - self.agents.position[index]) > goal.size / 2:
                break
        self._follow(index, route._replace(is_complete=True))

    def _follow(self, index: int, route: Route) -> None:
        self.tracks.assign(index, route.points)
        self.progress.unreachable[index] = not route.is_complete
        self.progress.rebase(index)
