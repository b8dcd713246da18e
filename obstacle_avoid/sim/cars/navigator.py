"""Guide: which line a car follows, and how far along it the car is."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...collision.chassis import Chassis, Pose
from ...collision.scenery import Array
from ..polyline import course_along
from ..shot import CarSpec, Shot, at
from .line import Leg, drivable, turning_radius
from .lookout import Policy

LOOK_TIME = 0.55  # seconds of travel to the point that is steered at. Less weaves; more cuts corners
LOOK_AT_REST = 0.7  # wheelbases
EXACT_LOOK_AT_REST = 0.35


class Navigator:
    def __init__(self, shot: Shot, spec: CarSpec, chassis: Chassis, pose: Pose, locate: Callable[[str], Array]) -> None:
        self.shot, self.spec, self.chassis, self._locate = shot, spec, chassis, locate
        self.is_planned = self.is_unreachable = False
        self._target = spec.goal.points[0]
        self._follow([Leg(self._course(pose), spec)])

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

    def update(self, pose: Pose, frame: int) -> None:
        goal = self.spec.goal
        if goal.kind == "TARGET":
            self._target = self._locate(goal.leader) if goal.leader else at(goal.points, frame)
            self._follow([Leg(self._course(pose), self.spec)])
        self._index, self._station, _ = self.leg.locate(pose.x, pose.y, self._index)

    def lines_ahead(self) -> list[Array]:
        return [self.leg.points[self._index :], *(leg.points for leg in self.legs[1:])]

    def next_leg(self) -> None:
        self._follow(self.legs[1:])

    def corner_speed(self) -> float:
        return self.leg.speed_at(self._index)

    def pursuit(self, speed: float) -> Policy:
        """A policy that follows the leg from where the car is now."""
        leg, index, wheelbase = self.leg, self._index, self.spec.footprint.wheelbase
        look = (EXACT_LOOK_AT_REST if leg.is_exact else LOOK_AT_REST) * wheelbase + LOOK_TIME * speed
        radius = turning_radius(self.spec)

        def policy(pose: Pose, _: float) -> float:
            nonlocal index
            index, _, curvature = leg.pursue(pose, index, look, radius)
            return 0.0 if self._would_orbit(pose) else math.atan(curvature * wheelbase)

        return policy

    def _would_orbit(self, pose: Pose) -> bool:
        """A target inside the turning circle cannot be steered at until the car has pulled away."""
        if self.is_planned or self.spec.goal.kind != "TARGET":
            return False
        radius = turning_radius(self.spec)
        return any(math.dist(pose.ahead(0, side * radius), self._target[:2]) < 0.95 * radius for side in (-1, 1))

    def _course(self, pose: Pose) -> Array:
        spec, here = self.spec, np.array(pose[:3])
        if spec.goal.kind == "FORWARD":
            return np.array([here, (*pose.ahead(2 * self.shot.range_of(spec) + spec.footprint.length), pose.z)])
        if spec.goal.kind == "TARGET":
            toward = (self._target - here) * (1, 1, 0)
            short = spec.footprint.middle + (spec.goal.size and spec.goal.size + 0.7 * spec.footprint.length)
            return np.array([here, here + toward * max(1 - short / max(np.linalg.norm(toward), 1e-9), 1e-6)])
        points = course_along(spec.goal, here, self.shot.range_of(spec))
        is_away = spec.goal.is_waypoints or math.dist(points[0, :2], here[:2]) > 2 * spec.footprint.length
        return drivable(np.vstack([here, points]) if is_away else points, spec)

    def _follow(self, legs: list[Leg]) -> None:
        self.legs, self._index, self._station = legs, 0, 0.0
