"""A car among things that move: what it waits for, and what it drives round."""

from __future__ import annotations

import math

import numpy as np
from mathutils import Vector

from ...collision.casts import cast_ray
from ...collision.chassis import Chassis, Pose
from ...maths.arrays import Array
from ..hazards import Hazard, are_apart, touches_car
from ..shot import CarSpec
from .lookout import Trial
from .sensors import Echo

HEADWAY = 0.9  # seconds that are left between the car and anything else that uses the same ground
FRAMES_TRIED = 5  # of those on which boxes overlap, for the exact test


class Traffic:
    def __init__(self, chassis: Chassis, spec: CarSpec, fps: float) -> None:
        self.chassis, self.spec, self.fps = chassis, spec, fps
        self.frame = 0
        self.hazards: list[Hazard] = []
        self.to_pass: list[Hazard] = []
        self._oncoming: set[str] = set()

    def observe(self, frame: int, hazards: list[Hazard], are_all: bool) -> None:
        """Unless they are all that is in sight, they are only those within touching distance."""
        self.frame, self.hazards = frame, hazards
        if are_all:
            self._oncoming &= {hazard.name for hazard in hazards}
            self.to_pass = [hazard for hazard in hazards if hazard.name in self._oncoming or hazard.stays_put(frame)]

    def is_in_the_way(self, pose: Pose, margin: float, seconds: float) -> bool:
        """Whether something that must be driven round will be at a pose."""
        frame = self.frame + round(seconds * self.fps)
        return any(touches_car(hazard, frame, self.chassis, pose, margin) for hazard in self.to_pass)

    def toucher(self, pose: Pose, margin: float, frame: int) -> Hazard | None:
        return next((hazard for hazard in self.hazards if touches_car(hazard, frame, self.chassis, pose, margin)), None)

    def echo(self, start: Vector, direction: Vector, reach: float) -> Echo | None:
        """For the sensors."""
        first = None
        for hazard in self.to_pass:
            if not (placed := hazard.placed(self.frame)):
                continue
            surface, to_local = placed
            rotation = to_local.to_3x3()
            if hit := cast_ray([surface], to_local @ start, rotation @ direction, reach):
                first, reach = Echo(start + direction * hit.distance, hit.normal @ rotation, hit.distance), hit.distance
        return first

    def room_ahead(self, trial: Trial, seconds: list[float], margin: float) -> float:
        """How far along a trial the car may go. It stops short of all the ground that the other is about to use."""
        waited_for = [hazard for hazard in self.hazards if hazard not in self.to_pass]
        if not waited_for:
            return math.inf
        headway, arrivals = round(HEADWAY * self.fps), np.round(np.multiply(seconds, self.fps)).astype(int)
        ahead = np.arange(arrivals[-1] + headway + 1)
        own_low, own_high = self.spec.footprint.bounds(np.array([pose[:4] for pose in trial.poses]))
        own = tuple(own_low.min(axis=0).tolist()), tuple(own_high.max(axis=0).tolist())
        room = math.inf
        for hazard in waited_for:
            if are_apart(own, hazard.extent(self.frame, self.frame + len(ahead)), margin):
                continue
            low, high = hazard.bounds(self.frame + ahead)
            gaps = np.maximum(low.T[:, None] - own_high.T[:, :, None], own_low.T[:, :, None] - high.T[:, None])
            near = gaps.max(axis=0) <= margin  # by pose and frame
            meeting = self._first_touch(hazard, trial, near & (np.abs(ahead - arrivals[:, None]) <= headway), margin, 1)
            if meeting is None:
                continue
            shared = self._first_touch(hazard, trial, near & (ahead <= arrivals[meeting] + 3 * headway), margin, 0)
            if not shared or self._is_head_on(trial.poses[meeting], low, high):
                # There is nowhere to wait: get out of the way of what comes head-on, and ahead of the rest.
                if self._is_head_on(trial.poses[meeting], low, high):
                    self._oncoming.add(hazard.name)
                shared = self._first_touch(hazard, trial, near & (ahead == 0), margin, 1)
            if shared:
                room = min(room, (shared - 1) * trial.stride)
        return room

    def _first_touch(self, hazard: Hazard, trial: Trial, near: Array, margin: float, start: int) -> int | None:
        for index in np.flatnonzero(near.any(axis=1)).tolist():
            frames = self.frame + np.flatnonzero(near[index])
            tried = frames[:: len(frames) // FRAMES_TRIED + 1].tolist()
            if index >= start and any(
                touches_car(hazard, frame, self.chassis, trial.poses[index], margin) for frame in tried
            ):
                return index
        return None

    def _is_head_on(self, pose: Pose, low: Array, high: Array) -> bool:
        with np.errstate(invalid="ignore"):
            dx, dy, _ = (low[-1] + high[-1] - low[0] - high[0]) / 2
        return (
            dx * math.cos(pose.yaw) + dy * math.sin(pose.yaw)
            < -0.85 * math.hypot(dx, dy) - 0.1 * self.spec.footprint.wheelbase
        )
