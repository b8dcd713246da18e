"""From world-space motion to an object's own location and rotation channels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, PoseBone
from mathutils import Matrix

from ..maths.arrays import Array
from ..maths.transforms import unscaled
from ..maths.vectors import dot, lengths, normalize

ANGLE_TOLERANCE = 8e-4  # radians that thinning may be off by


class Channel(NamedTuple):
    """One property over time. `values` has a row per frame, and a column per component."""

    path: str
    values: Array
    tolerance: float


Frames = slice | Array
Value = tuple[Object, str, Any]  # an object, a data path, and what it holds


class Performance(NamedTuple):
    obj: Object
    channels: list[Channel]

    def first_values(self) -> list[Value]:
        return [
            (self.obj, path, rows[0].tolist() if rows.shape[1] > 1 else rows.item(0)) for path, rows, _ in self.channels
        ]


def rotation_path(obj: Object | PoseBone) -> str:
    return {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}.get(
        obj.rotation_mode, "rotation_euler"
    )


def steady(path: str, value: Any, frames: int) -> Channel:
    return Channel(path, np.tile(np.array(value, float), (frames, 1)), 0.01)


def rows(series: Array, frames: Frames) -> Array:
    return series if len(series) == 1 else series[frames]


@dataclass(frozen=True)
class Mount:
    """How an object's channels place it. Both arrays are Series of matrices."""

    obj: Object
    space: Array  # from the channels' space to the world
    basis: Array  # the channels before the bake, with their deltas
    is_animated: bool  # the unbaked motion is the goal
    held: dict[str, Any]  # data paths that the bake keeps at one value, since they would add a motion of their own
    delta_location: tuple[float, ...]
    delta_rotation: Matrix

    @classmethod
    def of(
        cls, obj: Object, space: Array, basis: Array, is_animated: bool = False, held: dict[str, Any] | None = None
    ) -> Mount:
        """With the deltas that the object has now."""
        return cls(obj, space, basis, is_animated, held or {}, obj.delta_location[:], delta_rotation(obj))

    def channels(self, origins: Array, turns: Array, frames: slice, tolerance: float) -> list[Channel]:
        """Put the origin at `origins`, and turn the unbaked orientation by `turns`, both in world space."""
        obj, (to_space, to_channels, unbaked) = self.obj, (rows(series, frames) for series in self._conversions)
        location = (to_space @ (origins - rows(self.space, frames)[:, :3, 3])[:, :, None])[:, :, 0]
        stretch = float(np.abs(self.space[0, :3, :3]).sum(axis=1).max())
        return [
            Channel("location", location - self.delta_location, tolerance / stretch),
            Channel(rotation_path(obj), rotation_values(obj, to_channels @ turns @ unbaked), ANGLE_TOLERANCE / 2),
            *(steady(path, value, len(origins)) for path, value in self.held.items()),
        ]

    @cached_property
    def _conversions(self) -> tuple[Array, Array, Array]:
        """Series of: world offsets to locations, world orientations to rotations, and the unbaked orientation."""
        obj, linear = self.obj, self.space[:, :3, :3]
        signs = np.where(np.multiply(obj.scale[:], obj.delta_scale[:]) < 0, -1, 1)
        upright = unscaled(linear)
        unbaked = (upright if self.is_animated else upright[:1]) @ unscaled(self.basis[:, :3, :3] * signs)
        return np.linalg.pinv(linear), np.array(self.delta_rotation).T @ upright.transpose(0, 2, 1), unbaked


def delta_rotation(obj: Any) -> Matrix:
    if obj.rotation_mode == "QUATERNION":
        return obj.delta_rotation_quaternion.normalized().to_matrix()
    return Matrix.Identity(3) if obj.rotation_mode == "AXIS_ANGLE" else obj.delta_rotation_euler.to_matrix()


def rotation_values(obj: Any, matrices: Array) -> Array:
    """Each frame's values are the nearest to the last frame's, so that nothing flips in between."""
    mode, rotations = obj.rotation_mode, [Matrix(matrix) for matrix in matrices.tolist()]
    if mode not in {"QUATERNION", "AXIS_ANGLE"}:
        euler = obj.rotation_euler
        return np.array([(euler := rotation.to_euler(mode, euler))[:] for rotation in rotations])
    quaternions = aligned(np.array([rotation.to_quaternion()[:] for rotation in rotations]), obj.rotation_quaternion[:])
    if mode == "QUATERNION":
        return quaternions
    # With no rotation there is no axis, so such frames borrow the last one.
    has_axis = np.flatnonzero(lengths(quaternions[:, 1:]) > 1e-4)
    if not len(has_axis):
        return np.tile((0.0, 0.0, 0.0, 1.0), (len(quaternions), 1))
    lender = has_axis[np.maximum(np.searchsorted(has_axis, np.arange(len(quaternions)), "right") - 1, 0)]
    axes = aligned(normalize(quaternions[lender, 1:]), obj.rotation_axis_angle[1:])
    return np.column_stack([2 * np.unwrap(np.arctan2(dot(quaternions[:, 1:], axes), quaternions[:, 0])), axes])


def aligned(vectors: Array, first: Any) -> Array:
    """Negate rows as needed for each to point the way of the one before it."""
    flips = np.where(dot(vectors, np.vstack([first, vectors[:-1]])) < 0, -1, 1)
    return vectors * np.cumprod(flips)[:, None]
