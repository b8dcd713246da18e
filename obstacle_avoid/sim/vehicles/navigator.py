"""Guide: which line a car follows, and how far along it the car is."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...maths.vectors import TINY, random_offset
from ..courses import course_along
from ..shot import Shot, at
from .line import Leg, drivable
from .lookout import Policy
from .planning import CarPlanner
from .roadway import Roadway

LOOK_TIME = 0.55  # seconds of travel to the point that is steered at. Less weaves; more cuts corners
LOOK_AT_REST = 0.7  # wheelbases
PLANNED_LOOK_AT_REST = 0.25  # a plan may pass close, and has no corners to round
TARGET_DRIFT = 0.2  # of the way that is left, by which a target may move before the plan does
CATCH_UP_TIME = 1.5  # seconds in which an animated car makes up for a delay


class Navigator:
    def __init__(self, shot: Shot, roadway: Roadway, pose: Pose, locate: Callable[[str], Array]) -> None:
        self.shot, self.spec, self.roadway, self._locate = shot, roadway.spec, roadway, locate
        goal = self.spec.goal
        self.is_planned, self.is_unreachable = self.spec.planning and goal.kind != "FORWARD", False
        self.has_end = goal.kind not in {"FORWARD", "WANDER"} and not goal.closed
        self._planner = CarPlanner(roadway, bool(pose.feet))
        self._random = np.random.default_rng(self.spec.seed)
        self._target = self._planned_for = self._somewhere() if goal.kind == "WANDER" else goal.points[0]
        self._path = None if goal.kind in {"TARGET", "WANDER"} else self._course(pose)
        self.legs: list[Leg] = []
        self._index, self._station = 0, 0.0
        self.replan(pose, 1)
        self._timing, self._whole = stations(goal.points * (1, 1, 0)), self.total_remaining

    @property
    def leg(self) -> Leg:
        return self.legs[0]

    @property
    def remaining(self) -> float:
        """Along the present leg."""
        return self.leg.length - self._station

    @property
    def total_remaining(self) -> float:
        return self.remaining + sum(leg.length for leg in self.legs[1:])

    def update(self, pose: Pose, gear: int, frame: int) -> float:
        """Returns how much of a change in the way that is left is not the car's own doing."""
        goal, length = self.spec.goal, self.spec.footprint.length
        self._index, self._station, _ = self.leg.locate(pose.x, pose.y, self._index)
        before = self.total_remaining
        if goal.kind == "TARGET":
            self._target = self._locate(goal.leader) if goal.leader else at(goal.points, frame)
        elif goal.kind == "WANDER" and before < length:
            self._target = self._somewhere()
        drift = math.dist(self._target, self._planned_for)
        if self._path is None and (not self.is_planned or drift > max(length / 3, TARGET_DRIFT * before)):
            self.replan(pose, gear)
        return self.total_remaining - before if drift else 0.0

    def replan(self, pose: Pose, gear: int) -> None:
        goal, self._planned_for = self.spec.goal, self._target
        if not self.is_planned:
            self._follow([Leg(self._beeline(pose) if self._path is None else self._path, self.spec)])
            return
        if self._path is None:
            legs, is_complete = self._planner.to_target(pose, gear, self._aim(pose), goal.facing, self._target_size())
        else:
            legs, is_complete = self._planner.along(pose, gear, self._path)
        self.is_unreachable = not is_complete and self.has_end
        self._follow(legs)

    def give_up_line(self, pose: Pose) -> None:
        """Plan afresh from where the car is stuck."""
        if self._path is not None:
            self._path = np.vstack(self.lines_ahead()) if not self.is_unreachable else self._path[-2:]
        self.replan(pose, 1)

    def top_speed(self, frame: int) -> float:
        if frame < self.spec.start_frame:
            return 0.0
        if self.spec.goal.kind != "ANIMATION":
            return float(at(self.spec.speed, frame))
        timing, fps = self._timing, self.shot.fps
        keyed = float(at(timing, frame + 1) - at(timing, frame)) * fps
        late = float(at(timing, frame)) - timing[-1] * (1 - self.total_remaining / max(self._whole, TINY))
        return min(max(keyed + late / CATCH_UP_TIME, 0.0), max(1.3 * keyed, float(at(self.spec.speed, frame))))

    def lines_ahead(self) -> list[Array]:
        return [self.leg.points[self._index :], *(leg.points for leg in self.legs[1:])]

    def next_leg(self) -> None:
        self._follow(self.legs[1:])

    def corner_speed(self) -> float:
        return self.leg.speed_at(self._index)

    def pursuit(self, speed: float) -> Policy:
        """A policy that follows the leg from where the car is now."""
        leg, index, wheelbase = self.leg, self._index, self.roadway.wheelbase
        look = (PLANNED_LOOK_AT_REST if self.is_planned else LOOK_AT_REST) * wheelbase + LOOK_TIME * speed

        def policy(pose: Pose, _: float) -> float:
            nonlocal index
            index, _, curvature = leg.pursue(pose, index, look, self.roadway.radius)
            return 0.0 if self._would_orbit(pose) else math.atan(curvature * wheelbase)

        return policy

    def _would_orbit(self, pose: Pose) -> bool:
        """A target inside the turning circle cannot be steered at until the car has pulled away."""
        if self.is_planned or self._path is not None:
            return False
        radius = self.roadway.radius
        return any(math.dist(pose.ahead(0, side * radius), self._target[:2]) < 0.95 * radius for side in (-1, 1))

    def _target_size(self) -> float:
        goal = self.spec.goal
        return goal.size if goal.kind == "TARGET" and len(goal.points) == 1 and not goal.leader else 0.0

    def _aim(self, pose: Pose) -> Array:
        """The target, or the place short of it if it is solid and the plan cannot know where."""
        goal, toward = self.spec.goal, (self._target - pose[:3]) * (1, 1, 0)
        if goal.kind != "TARGET" or not goal.size or (self.is_planned and self._target_size()):
            return self._target
        apart = max(float(np.linalg.norm(toward)), 1e-9)
        return self._target - toward / apart * min(
            goal.size + 0.7 * self.spec.footprint.length, apart - self.spec.footprint.middle
        )

    def _beeline(self, pose: Pose) -> Array:
        here = np.array(pose[:3])
        toward = (self._aim(pose) - here) * (1, 1, 0)
        return np.array(
            [here, here + toward * max(1 - self.spec.footprint.middle / max(float(np.linalg.norm(toward)), 1e-9), 1e-6)]
        )

    def _somewhere(self) -> Array:
        return self.spec.goal.points[0] + random_offset(self._random, self.spec.goal.size, hole=0.6)

    def _course(self, pose: Pose) -> Array:
        spec, here = self.spec, np.array(pose[:3])
        reach = 1.1 * self.shot.range_of(spec) + 10 * spec.footprint.length
        if spec.goal.kind == "FORWARD":
            return np.array([here, (*pose.ahead(2 * reach), pose.z)])
        if spec.goal.kind == "ANIMATION":
            return np.vstack([here, spec.goal.points])
        points = course_along(spec.goal, here, reach)
        is_away = spec.goal.is_waypoints or math.dist(points[0, :2], here[:2]) > 2 * spec.footprint.length
        line = drivable(np.vstack([here, points]) if is_away else points, spec)
        return line[: int(np.searchsorted(stations(line), reach)) + 1] if spec.goal.closed else line

    def _follow(self, legs: list[Leg]) -> None:
        self.legs, self._index, self._station = legs, 0, 0.0
