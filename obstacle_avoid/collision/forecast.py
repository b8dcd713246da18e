"""A car or an agent as an obstacle to others: a box that is expected to pass through some poses."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array, Box
from ..maths.polylines import sampled
from .chassis import BOX_SIDES, Footprint
from .surface import Surface


@lru_cache(maxsize=256)
def box_surface(size: Footprint) -> Surface:
    triangles = np.array([triangle for a, b, c, d in BOX_SIDES for triangle in ((a, b, c), (a, c, d))])
    return Surface(np.array(size.corners(0.0, 0.0), "f4"), triangles, np.zeros(len(triangles), "i4"))


class Forecast:
    def __init__(
        self, name: str, size: Footprint, frames: Sequence[float], poses: Sequence[Sequence[float]], is_parked: bool
    ) -> None:
        """`poses` has x, y, z and yaw for each of `frames`. It is expected to stay at the last."""
        self.name, self._size, self._frames, self._poses, self._is_parked = name, size, frames, poses, is_parked
        self.key = name
        self._placed: dict[int, tuple[Surface, Matrix]] = {}

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        return self._size.bounds(sampled(np.array(self._poses), np.array(self._frames), frames))

    def extent(self, first: int, last: int) -> Box:
        size, start, end = self._size, bisect.bisect(self._frames, first), bisect.bisect_left(self._frames, last)
        xs, ys, zs, _ = zip(*self._poses[max(start - 1, 0) : end + 1])
        reach = math.hypot(max(size.nose, size.tail), size.half_width)
        return (min(xs) - reach, min(ys) - reach, min(zs)), (max(xs) + reach, max(ys) + reach, max(zs) + size.height)

    def placed(self, frame: int) -> tuple[Surface, Matrix]:
        if frame not in self._placed:
            x, y, z, yaw = self._pose_on(frame)
            matrix = Matrix.Rotation(-yaw, 4, "Z") @ Matrix.Translation((-x, -y, -z))
            self._placed[frame] = box_surface(self._size), matrix
        return self._placed[frame]

    def stays_put(self, frame: int) -> bool:
        return self._is_parked

    def _pose_on(self, frame: int) -> Sequence[float]:
        frames, poses, after = self._frames, self._poses, bisect.bisect(self._frames, frame)
        if not 0 < after < len(frames):
            return poses[max(after - 1, 0)]
        share = (frame - frames[after - 1]) / (frames[after] - frames[after - 1])
        return [a + (b - a) * share for a, b in zip(poses[after - 1], poses[after])]
