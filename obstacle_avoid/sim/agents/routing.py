"""The line that each agent follows, and when it is drawn anew."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...collision.capsule import Capsule
from ...collision.scenery import Array
from ...collision.surface import Surface
from ..hazards import Hazard, frozen
from ..polyline import course_along, norms
from ..progress import Progress
from ..routes.planner import Planner, Route
from ..shot import Shot, at
from .guard import Guard
from .state import Agents
from .tracks import Tracks

REPLAN_AFTER = 2.0  # seconds without progress. The wait doubles each time
TARGET_DRIFT = 0.15  # of the way that is left, by which a target may move before the route does
WANDER_TRIES = 6


class Router:
    def __init__(
        self, shot: Shot, agents: Agents, guard: Guard, progress: Progress, locate: Callable[[str], Array]
    ) -> None:
        self.shot, self.agents, self.guard, self.progress, self._locate = shot, agents, guard, progress, locate
        specs = agents.specs
        self.kinds = np.array([spec.goal.kind for spec in specs])
        self.is_planned = agents.column("planning", bool) & (self.kinds != "FORWARD")
        self.tracks = Tracks(agents.axes)
        self.goal = np.array([spec.goal.points[0 if spec.goal.kind == "TARGET" else -1] for spec in specs])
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
        self._standing: tuple[bytes, Surface | None, dict[Planner, Planner]] = b"", None, {}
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

    def update(self, frame: int, remaining: Array, hazards: list[Hazard]) -> None:
        agents, progress = self.agents, self.progress
        for index in self._chasers:
            goal = agents.specs[index].goal
            point = self._locate(goal.leader) if goal.leader else at(goal.points, frame)
            if (moved := point - self.goal[index]).any():
                self.goal[index] = point
                self.drift[index] += moved
                progress.excuse(index, float(norms(moved)))
                if norms(self.drift[index]) > max(agents.radius[index], TARGET_DRIFT * remaining[index]):
                    self.drawn_on[index] = frame
                    self._to_goal(index, frame)
        for index in self._randoms:
            if remaining[index] < 3 * agents.radius[index] or progress.stalled[index] > self._patience[index]:
                self._patience[index] += progress.stalled[index]
                self._wander(index, frame)

        self._patience[progress.stalled == 0] = REPLAN_AFTER
        for index in np.flatnonzero(self.is_planned & (progress.stalled > self._patience)).tolist():
            self._patience[index] *= 2
            if self.kinds[index] in {"TARGET", "PATH"}:
                self._recover(index, frame, hazards)

    def _recover(self, index: int, frame: int, hazards: list[Hazard]) -> None:
        """Plan again for a stalled agent: round the hazards that stay put if there is a way, else as if they will go."""
        spot, spec, is_path = self.guard.spot(index), self.agents.specs[index], self.kinds[index] == "PATH"
        if planner := self._planner_among(index, [hazard for hazard in hazards if hazard.stays_put(frame)], frame):
            spot = planner.body.measure(spot.foot)
            route = (
                planner.along(spot, self.tracks.rest_of(index))
                if is_path
                else planner.to_point(spot, tuple(self.goal[index].tolist()), spec.goal.size)
            )
            if route.is_complete:
                self._follow(index, route)
                return
        if not is_path:
            self._to_goal(index, frame)
        elif not self.progress.unreachable[index]:
            self._along(index, self.tracks.rest_of(index))

    def _planner_among(self, index: int, standing: list[Hazard], frame: int) -> Planner | None:
        places = b"".join(corner.tobytes() for hazard in standing for corner in hazard.bounds(np.array([frame])))
        if places != self._standing[0]:
            self._standing = places, frozen(standing, frame), {}
        _, surface, planners = self._standing
        plain = self.planner(index)
        if surface and plain not in planners:
            planners[plain] = Planner(plain.body.among(surface), plain.comfort.distance, plain.altitudes)
        return planners.get(plain)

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
            self.guard.spot(index), tuple(point.tolist()), size, reach + 4 * self.agents.radius[index]
        )

    def _along(self, index: int, path: Array) -> None:
        self._follow(
            index,
            self.planner(index).along(self.guard.spot(index), path) if self.is_planned[index] else Route(path, True),
        )

    def _wander(self, index: int, frame: int) -> None:
        """Head for some place near home that can be reached."""
        goal, random = self.agents.specs[index].goal, self._randoms[index]
        for _ in range(WANDER_TRIES):
            angle, distance = random.uniform(0, math.tau), goal.size * math.sqrt(random.uniform())
            self.goal[index] = goal.points[0] + distance * np.array([math.cos(angle), math.sin(angle), 0])
            route = self._route_to(index, self.goal[index], 0.0, frame)
            if route.is_complete and norms(self.goal[index] - self.agents.position[index]) > goal.size / 2:
                break
        self._follow(index, route._replace(is_complete=True))

    def _follow(self, index: int, route: Route) -> None:
        self.tracks.assign(index, route.points)
        self.progress.unreachable[index] = not route.is_complete
        self.progress.rebase(index)
