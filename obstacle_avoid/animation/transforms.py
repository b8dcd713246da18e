"""From world-space motion to an object's own location and rotation channels."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ..maths.arrays import Array
from ..maths.transforms import rotations_about, unscaled
from ..maths.vectors import dot, lengths, normalize
from .channels import Channel, Owner, constant_channel, rows

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
ANGLE_TOLERANCE = 8e-4  # radians that key reduction may be off by


def rotation_path(mode: str) -> str:
    return ROTATION_PATHS.get(mode, "rotation_euler")


@dataclass(frozen=True)
class LocalTransform:
    """An object's transform properties, as they were when it was read."""

    rotation_mode: str
    euler: tuple[float, ...]
    quaternion: tuple[float, ...]
    axis: tuple[float, ...]  # of the axis-angle rotation
    scale: tuple[float, ...]  # with its delta
    delta_location: tuple[float, ...]
    delta_rotation: Matrix


@dataclass(frozen=True)
class TransformBinding:
    """How an object's channels place it. Both arrays are Series of matrices."""

    owner: Owner
    local: LocalTransform
    space: Array  # from the channels' space to the world
    basis: Array  # the channels before the bake, with their deltas
    is_animated: bool = False  # the unbaked motion is the goal
    # Data paths that the bake keeps at one value, since they would add a motion of their own.
    held: dict[str, Any] = field(default_factory=dict)

    def channels(self, origins: Array, turns: Array, frames: slice, tolerance: float) -> list[Channel]:
        """Put the origin at `origins`, and turn the unbaked orientation by `turns`, both in world space."""
        to_space, to_channels, unbaked = (rows(series, frames) for series in self._conversions)
        location = (to_space @ (origins - rows(self.space, frames)[:, :3, 3])[:, :, None])[:, :, 0]
        stretch = float(np.abs(self.space[0, :3, :3]).sum(axis=1).max())
        rotation = rotation_values(self.local, to_channels @ turns @ unbaked)
        return [
            Channel("location", location - self.local.delta_location, tolerance / stretch),
            Channel(rotation_path(self.local.rotation_mode), rotation, ANGLE_TOLERANCE / 2),
            *(constant_channel(path, value, len(origins)) for path, value in self.held.items()),
        ]

    def poses(self, location: Array, rotation: Array) -> tuple[Array, Array]:
        """The origins and the turns that the channels' values stand for, from the first frame on."""
        frames = slice(len(location))
        (_, to_channels, unbaked), space = (rows(own, frames) for own in self._conversions), rows(self.space, frames)
        origins = (space[:, :3, :3] @ (location + self.local.delta_location)[:, :, None])[:, :, 0] + space[:, :3, 3]
        turns = rotation_matrices(self.local.rotation_mode, rotation)
        return origins, to_channels.swapaxes(1, 2) @ turns @ unbaked.swapaxes(1, 2)

    @cached_property
    def _conversions(self) -> tuple[Array, Array, Array]:
        """Series of: world offsets to locations, world orientations to rotations, and the unbaked orientation."""
        linear = self.space[:, :3, :3]
        upright = unscaled(linear)
        signs, delta = np.where(np.less(self.local.scale, 0), -1, 1), np.array(self.local.delta_rotation, float)
        unbaked = (upright if self.is_animated else upright[:1]) @ unscaled(self.basis[:, :3, :3] * signs)
        return np.linalg.pinv(linear), delta.T @ upright.transpose(0, 2, 1), unbaked


def rotation_values(local: LocalTransform, matrices: Array) -> Array:
    """Each frame's values are the nearest to the last frame's, so that nothing flips in between."""
    mode, rotations = local.rotation_mode, [Matrix(matrix) for matrix in matrices.tolist()]
    if mode not in {"QUATERNION", "AXIS_ANGLE"}:
        euler = Euler(local.euler, mode)
        return np.array([(euler := rotation.to_euler(mode, euler))[:] for rotation in rotations])
    quaternions = aligned(np.array([rotation.to_quaternion()[:] for rotation in rotations]), local.quaternion)
    if mode == "QUATERNION":
        return quaternions
    # With no rotation there is no axis, so such frames reuse the last axis.
    has_axis = np.flatnonzero(lengths(quaternions[:, 1:]) > 1e-4)
    if not len(has_axis):
        return np.tile((0.0, 0.0, 0.0, 1.0), (len(quaternions), 1))
    source = has_axis[np.maximum(np.searchsorted(has_axis, np.arange(len(quaternions)), "right") - 1, 0)]
    axes = aligned(normalize(quaternions[source, 1:]), local.axis)
    return np.column_stack([2 * np.unwrap(np.arctan2(dot(quaternions[:, 1:], axes), quaternions[:, 0])), axes])


def rotation_matrices(mode: str, values: Array) -> Array:
    if mode not in ROTATION_PATHS:
        first, second, third = (rotations_about(axis, values[:, axis]) for axis in map("XYZ".index, mode))
        return third @ second @ first
    if mode == "AXIS_ANGLE":
        values = np.column_stack([np.cos(values[:, :1] / 2), np.sin(values[:, :1] / 2) * normalize(values[:, 1:])])
    values = normalize(values)
    cross = np.cross(np.eye(3), values[:, None, 1:])
    return np.eye(3) + 2 * (values[:, :1, None] * cross + cross @ cross)


def aligned(vectors: Array, first: Any) -> Array:
    """Negate rows as needed for each to point in the direction of the previous row."""
    flips = np.where(dot(vectors, np.vstack([first, vectors[:-1]])) < 0, -1, 1)
    return vectors * np.cumprod(flips)[:, None]
