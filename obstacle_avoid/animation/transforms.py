"""From world-space motion to an object's own location and rotation channels."""

from __future__ import annotations

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from mathutils import Euler, Matrix

from ..maths.arrays import Array
from ..maths.rotations import aligned, matrices_of, quaternions_of, turned
from ..maths.transforms import rotations_about, unscaled
from ..maths.vectors import dot, lengths, normalize
from .channels import Channel, Owner, constant_channel, rows

ROTATION_PATHS = {"QUATERNION": "rotation_quaternion", "AXIS_ANGLE": "rotation_axis_angle"}
REST_VALUES = {"scale": (1, 1, 1), "rotation_quaternion": (1, 0, 0, 0), "rotation_axis_angle": (0, 0, 1, 0)}
ANGLE_TOLERANCE = 8e-4  # radians that key reduction may be off by


def rotation_path(mode: str) -> str:
    return ROTATION_PATHS.get(mode, "rotation_euler")


def rest_value(path: str) -> tuple[float, ...]:
    """Of a location, a rotation or a scale."""
    return REST_VALUES.get(path.rpartition(".")[2], (0, 0, 0))


@dataclass(frozen=True)
class LocalTransform:
    """An object's transform properties, as they were when it was read."""

    rotation_mode: str
    rotation: tuple[float, ...]  # in that mode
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
        location = turned(to_space, origins - rows(self.space, frames)[:, :3, 3])
        rotation = rotation_values(self.local.rotation_mode, to_channels @ turns @ unbaked, self.local.rotation)
        return [
            Channel("location", location - self.local.delta_location, tolerance / self._stretch),
            Channel(rotation_path(self.local.rotation_mode), rotation, ANGLE_TOLERANCE / 2),
            *(constant_channel(path, value, len(origins)) for path, value in self.held.items()),
        ]

    def poses(self, location: Array, rotation: Array) -> tuple[Array, Array]:
        """The origins and the turns that the channels' values stand for, from the first frame on."""
        frames = slice(len(location))
        (_, to_channels, unbaked), space = (
            (rows(series, frames) for series in self._conversions),
            rows(self.space, frames),
        )
        origins = turned(space[:, :3, :3], location + self.local.delta_location) + space[:, :3, 3]
        turns = rotation_matrices(self.local.rotation_mode, rotation)
        return origins, to_channels.swapaxes(1, 2) @ turns @ unbaked.swapaxes(1, 2)

    @cached_property
    def _stretch(self) -> float:
        return float(stretch_of(self.space[0]))

    @cached_property
    def _conversions(self) -> tuple[Array, Array, Array]:
        """Series of: world offsets to locations, world orientations to rotations, and the unbaked orientation."""
        linear = self.space[:, :3, :3]
        upright = unscaled(linear)
        signs, delta = np.where(np.less(self.local.scale, 0), -1, 1), np.array(self.local.delta_rotation, float)
        unbaked = (upright if self.is_animated else upright[:1]) @ unscaled(self.basis[:, :3, :3] * signs)
        return np.linalg.pinv(linear), delta.T @ upright.transpose(0, 2, 1), unbaked


def stretch_of(spaces: Array) -> Array:
    """How far an error of 1 in each location curve can move an object along an axis, for one space or many."""
    return np.abs(spaces[..., :3, :3]).sum(axis=-1).max(axis=-1)


def rotation_values(mode: str, matrices: Array, first: Any) -> Array:
    """Each frame's values are the nearest to the last frame's, or to `first`, so that nothing flips in between."""
    if mode not in ROTATION_PATHS:
        euler = Euler(first, mode)
        return np.array([(euler := Matrix(matrix).to_euler(mode, euler))[:] for matrix in matrices.tolist()])
    quaternions = quaternions_of(matrices)
    if mode == "QUATERNION":
        return aligned(quaternions, first)
    # With no rotation there is no axis, so such frames reuse the last axis.
    has_axis = np.flatnonzero(lengths(quaternions[:, 1:]) > 1e-4)
    if not len(has_axis):
        return np.tile((0.0, 0.0, 0.0, 1.0), (len(quaternions), 1))
    source = has_axis[np.maximum(np.searchsorted(has_axis, np.arange(len(quaternions)), "right") - 1, 0)]
    axes = aligned(normalize(quaternions[source, 1:]), first[1:])
    return np.column_stack([2 * np.unwrap(np.arctan2(dot(quaternions[:, 1:], axes), quaternions[:, 0])), axes])


def rotation_matrices(mode: str, values: Array) -> Array:
    if mode not in ROTATION_PATHS:
        first, second, third = (rotations_about(axis, values[:, axis]) for axis in map("XYZ".index, mode))
        return third @ second @ first
    if mode == "AXIS_ANGLE":
        values = np.column_stack([np.cos(values[:, :1] / 2), np.sin(values[:, :1] / 2) * normalize(values[:, 1:])])
    return matrices_of(values)
