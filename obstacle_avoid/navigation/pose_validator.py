"""Where a plan may put a car: the margins that planning keeps, and checks of whole lines against them."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ..collision.chassis import Chassis, Pose
from ..maths import ufuncs
from ..maths.arrays import Array
from ..maths.polylines import smoothed, stations
from ..maths.vectors import yaws_of
from .vehicle_limits import VehicleLimits


class PoseValidator:
    def __init__(self, chassis: Chassis, limits: VehicleLimits, is_occupied: Callable[[Pose, float], bool]) -> None:
        self.chassis, self.limits, self.is_occupied = chassis, limits, is_occupied
        self.wheelbase, self.radius = limits.footprint.wheelbase, limits.turning_radius
        self.least_margin = 0.9 * limits.collision_margin
        self.margin = limits.params.margin_factor * limits.collision_margin
        self.wanted_margin = max(limits.wall_distance, self.margin)

    def poses_along(self, start: Pose, points: Array, margin: float) -> list[Pose | None]:
        """The pose at each point, or None where the car cannot be."""
        steps = np.gradient(points[:, :2], axis=0)
        poses: list[Pose | None] = []
        last, lift = start, start.z - points[0, 2]
        for (x, y, z), yaw in zip(points.tolist(), yaws_of(steps).tolist()):
            pose = self.chassis.move(last, x, y, yaw) if not poses or poses[-1] else None
            if pose is None and poses and not poses[-1]:  # beyond a gap, the line itself says which floor is meant
                pose = self.chassis.stand(Pose(x, y, z + lift if start.feet else start.z, yaw))
                pose = pose if bool(pose.feet) == bool(start.feet) else None
            if pose and not self.is_occupied(pose, margin):
                last, lift = pose, pose.z - z
                poses.append(pose)
            else:
                poses.append(None)
        return poses

    def too_sharp(self, points: Array) -> Array:
        steps = np.gradient(points[:, :2], axis=0)
        turn = np.abs(np.gradient(np.unwrap(yaws_of(steps))))
        return turn * self.radius > 1.25 * np.hypot(*steps.T)

    def relaxed(self, start: Pose, points: Array) -> Array:
        """Smooth a searched line wherever that brings it no nearer to anything. Its ends stay as they are."""
        if stations(points)[-1] < 4 * self.radius:
            return points
        width = 1.2 * self.radius / self.limits.point_spacing
        smooth, held = smoothed(points, width), np.zeros(len(points), bool)
        held[[0, -1]] = True
        for _ in range(4):
            fixed, index = np.flatnonzero(held), np.arange(len(points))
            after = np.clip(np.searchsorted(fixed, index), 1, len(fixed) - 1)
            apart = np.minimum(index - fixed[after - 1], fixed[after] - index)
            share = (1 - ufuncs.cos(math.pi * np.clip(apart / (3 * width), 0, 1))) / 2
            line = points + (smooth - points) * share[:, None]
            is_bad = np.array(
                [pose is None for pose in self.poses_along(start, line, (self.margin + self.wanted_margin) / 2)]
            )
            if not (worse := (is_bad | self.too_sharp(line)) & (share > 0)).any():
                return line
            held |= worse
        return points
