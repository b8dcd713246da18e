"""A car or an agent as an obstacle to others: a box that is expected to pass through some poses."""

from __future__ import annotations

import bisect
import math
from collections.abc import Sequence
from functools import cached_property, lru_cache

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array, Box
from ..maths.boxes import BOX_SIDES
from ..maths.polylines import sampled
from ..maths.rotations import turned
from ..maths.transforms import composed, rotations_about
from .chassis import BOX_TRIANGLES, Footprint
from .joined import Placed
from .meshes import Mesh, Piece
from .terrain import DEFAULT_SLOPE, MeshTerrain


def box_mesh(size: Footprint) -> Mesh:
    triangles = np.array(BOX_TRIANGLES[: 2 * len(BOX_SIDES)], "i4")
    corners = np.array(size.corners(0.0, 0.0), "f4")
    return Mesh(corners, triangles, corners.tobytes())


@lru_cache(maxsize=2048)
def box_terrain(name: str, size: Footprint) -> MeshTerrain:
    return MeshTerrain([Piece(name, box_mesh(size), np.eye(4), "OBSTACLE")], np.zeros(3), DEFAULT_SLOPE)


class Forecast:
    def __init__(
        self, name: str, size: Footprint, frames: Sequence[float], poses: Sequence[Sequence[float]], is_parked: bool
    ) -> None:
        """`poses` has x, y, z and yaw for each of `frames`. It is expected to stay at the last."""
        self.key, self._size, self._frames, self._poses, self._is_parked = name, size, frames, poses, is_parked
        self._placed: dict[int, Placed] = {}

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        """Its box alone, since that is longer than its way in a frame."""
        return self._size.bounds(self._poses_on(frames))

    def to_local(self, frames: Array) -> Array:
        poses = self._poses_on(frames)
        back = rotations_about(2, -poses[:, 3])
        return composed(turned(back, -poses[:, :3]), back)

    def deformation(self, frames: Array) -> Array:
        return np.zeros(len(frames))

    def travel(self, frame: int) -> float:
        return 0.0

    def extent(self, first: int, last: int) -> Box:
        if len(self._poses) == 1:
            return self._box_at_rest
        size, start, end = self._size, bisect.bisect(self._frames, first), bisect.bisect_left(self._frames, last)
        xs, ys, zs, _ = zip(*self._poses[max(start - 1, 0) : end + 1])
        reach = math.hypot(max(size.nose, size.tail), size.half_width)
        return (min(xs) - reach, min(ys) - reach, min(zs)), (max(xs) + reach, max(ys) + reach, max(zs) + size.height)

    def placed(self, frame: int, max_slope: float) -> Placed:
        if frame not in self._placed:
            x, y, z, yaw = self._pose_on(frame)
            matrix = Matrix.Rotation(-yaw, 4, "Z") @ Matrix.Translation((-x, -y, -z))
            self._placed[frame] = Placed(self.key, box_terrain(self.key, self._size), matrix.freeze())
        return self._placed[frame]

    def stays_put(self, frame: int, speed: float) -> bool:
        return self._is_parked

    @cached_property
    def _box_at_rest(self) -> Box:
        (x, y, z, yaw), size = self._poses[0], self._size
        cos, sin, length, width = math.cos(yaw), math.sin(yaw), size.length / 2, size.half_width
        x, y = x + size.middle * cos, y + size.middle * sin
        half_x, half_y = length * abs(cos) + width * abs(sin), length * abs(sin) + width * abs(cos)
        return (x - half_x, y - half_y, z), (x + half_x, y + half_y, z + size.height)

    def _poses_on(self, frames: Array) -> Array:
        return sampled(np.array(self._poses), np.array(self._frames), frames)

    def _pose_on(self, frame: int) -> Sequence[float]:
        frames, poses, after = self._frames, self._poses, bisect.bisect(self._frames, frame)
        if not 0 < after < len(frames):
            return poses[max(after - 1, 0)]
        share = (frame - frames[after - 1]) / (frames[after] - frames[after - 1])
        return [a + (b - a) * share for a, b in zip(poses[after - 1], poses[after])]


class Headway(Forecast):
    """The ground that a car will use a little later. It is kept clear, but nothing is there to be touched."""
