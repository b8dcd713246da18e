"""From the agents' motion to their objects' channels, in batches where possible."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
from mathutils import Quaternion

from ..maths.arrays import Array
from ..maths.rotations import turned
from ..maths.transforms import rotations_about, unscaled
from ..maths.vectors import lengths
from ..sim.motion import AgentMotion
from .channels import Channel, ObjectChannels, Value, rows
from .transforms import ANGLE_TOLERANCE, TransformBinding, stretch_of

BATCH_SIZE = 256  # bounds the memory that a long shot takes


@dataclass(frozen=True)
class AgentBinding:
    transform: TransformBinding
    yaw: Array  # a Series of the unbaked object's heading
    offset: Array  # a Series of the vector from its feet to its origin
    tolerance: float
    is_upright: bool  # it only ever turns about Z

    def object_channels(self, motion: AgentMotion, index: int, origin: Array, frames: slice) -> ObjectChannels:
        angles = (own[frames, index] for own in (motion.yaw, motion.tilt, motion.bank))
        rotations = rotations_of(*angles)
        pose = object_poses(
            motion.position[frames, index] + origin, rotations, rows(self.yaw, frames), rows(self.offset, frames)
        )
        return ObjectChannels(self.transform.owner, self.transform.channels(*pose, frames, self.tolerance))

    def motion_from(self, location: Array, rotation: Array, origin: Array) -> tuple[Array, Array]:
        """The feet, and the rotations from x ahead, that the channels' values stand for."""
        (origins, turns), frames = self.transform.poses(location, rotation), slice(len(location))
        rotations = turns @ rotations_about(2, rows(self.yaw, frames))
        return origins - origin - turned_offsets(
            rotations, rows(self.yaw, frames), rows(self.offset, frames)
        ), rotations


def rotations_of(yaw: Array, tilt: Array, bank: Array) -> Array:
    return rotations_about(2, yaw) @ rotations_about(1, -tilt) @ rotations_about(0, -bank)


def object_poses(feet: Array, rotations: Array, unbaked_yaw: Array, offset: Array) -> tuple[Array, Array]:
    """Each object's origin, and its turn from the unbaked orientation, in world space."""
    return feet + turned_offsets(rotations, unbaked_yaw, offset), rotations @ rotations_about(2, -unbaked_yaw)


def turned_offsets(rotations: Array, unbaked_yaw: Array, offset: Array) -> Array:
    """About Z alone, since the capsule stays upright."""
    yaw = np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])
    return turned(rotations_about(2, yaw - unbaked_yaw), offset)


class ChannelSpaces(NamedTuple):
    """For some objects under parents that stand still, a row each."""

    linear: Array  # takes an offset in the world to one in the location channel
    zero: Array  # the location channel's value at the world's origin
    axis: Array  # about which the rotation channel turns, when the object turns about Z
    stretch: Array  # of the location channel, at most

    @classmethod
    def of(cls, transforms: list[TransformBinding]) -> ChannelSpaces:
        spaces = np.array([transform.space[0] for transform in transforms], float).reshape(-1, 4, 4)
        deltas = np.reshape(
            [column[:] for transform in transforms for column in transform.local.delta_rotation.col[:]], (-1, 3, 3)
        )
        shifts = np.reshape([transform.local.delta_location for transform in transforms], (-1, 3))
        linear, upright = spaces[:, :3, :3].copy(), spaces[:, :3, :3].copy()
        is_turned = (linear != np.eye(3)).any(axis=(1, 2))  # decomposing is slow, and most have no parent
        linear[is_turned], upright[is_turned] = np.linalg.pinv(linear[is_turned]), unscaled(linear[is_turned])
        axis = turned(deltas, upright[:, 2]) * np.sign(np.linalg.det(upright))[:, None]
        return cls(linear, -turned(linear, spaces[:, :3, 3]) - shifts, axis, stretch_of(spaces))


class BindingBatch:
    """Upright agents with one kind of rotation. Gives the same values as each binding, many times faster."""

    def __init__(self, bindings: dict[int, AgentBinding], spaces: ChannelSpaces) -> None:
        self._indices, self._spaces = np.array(list(bindings)), spaces
        self._owners = [binding.transform.owner for binding in bindings.values()]
        self._tolerances = (np.array([binding.tolerance for binding in bindings.values()]) / spaces.stretch).tolist()
        # All arrays are by agent, component and frame.
        self._yaws = np.array([binding.yaw for binding in bindings.values()])[:, :, None]
        rotations = (binding.transform.local.rotation for binding in bindings.values())
        self._rotations = np.array(
            [rotation if len(rotation) == 3 else Quaternion(rotation).normalized()[:] for rotation in rotations]
        )[:, :, None]
        offsets = np.concatenate([binding.offset for binding in bindings.values()])[:, :, None]
        self._offsets, self._lifts = offsets[:, :2], offsets * [[0], [0], [1]]

    def all_channels(self, motion: AgentMotion, origin: Array) -> Iterator[tuple[int, ObjectChannels]]:
        location, (path, rotation, tolerance, _) = self._channels_at(motion, origin, slice(None))
        for index, owner, places, turns, own in zip(
            self._indices.tolist(), self._owners, location, rotation, self._tolerances
        ):
            channels = [Channel("location", places.T, own), Channel(path, turns.T, tolerance)]
            yield index, ObjectChannels(owner, channels)

    def values_on(self, motion: AgentMotion, origin: Array, frame: int) -> Iterator[Value]:
        location, (path, rotation, *_) = self._channels_at(motion, origin, slice(frame, frame + 1))
        yield from zip(self._owners, repeat("location"), location[:, :, 0].tolist())
        yield from zip(self._owners, repeat(path), rotation[:, :, 0].tolist())

    def _channels_at(self, motion: AgentMotion, origin: Array, frames: slice) -> tuple[Array, Channel]:
        turn = motion.yaw[frames].T[self._indices, None] - self._yaws
        location = motion.position[frames].transpose(1, 2, 0)[self._indices]
        location += origin[:, None] + self._lifts  # in place, since a long shot's arrays are large
        if self._offsets.any():
            location[:, :2] += np.cos(turn) * self._offsets + np.sin(turn) * self._offsets[:, ::-1] * [[-1], [1]]
        location = self._spaces.linear @ location
        location += self._spaces.zero[:, :, None]
        return location, self._rotation_channel(turn)

    def _rotation_channel(self, turn: Array) -> Channel:
        unbaked, axis = self._rotations, self._spaces.axis[:, :, None]
        if unbaked.shape[1] == 3:
            angles = turn * axis.round()
            angles += unbaked
            return Channel("rotation_euler", angles, ANGLE_TOLERANCE)
        w, vector = unbaked[:, :1], unbaked[:, 1:]
        half_turned = np.hstack(
            [-(axis * vector).sum(axis=1, keepdims=True), w * axis + np.cross(axis, vector, axis=1)]
        )
        quaternions = np.cos(turn / 2) * unbaked + np.sin(turn / 2) * half_turned
        return Channel("rotation_quaternion", quaternions, ANGLE_TOLERANCE / 2)


def batches_of(bindings: list[AgentBinding]) -> Iterator[tuple[dict[int, AgentBinding], ChannelSpaces]]:
    """A quaternion turns about any axis by simple arithmetic, and Euler angles only about their last."""
    for modes in (("XYZ", "YXZ"), ("QUATERNION",)):
        alike = [
            (index, binding)
            for index, binding in enumerate(bindings)
            if binding.is_upright
            and len(binding.transform.space) == 1
            and binding.transform.local.rotation_mode in modes
        ]
        spaces = ChannelSpaces.of([own.transform for _, own in alike])
        fit = np.flatnonzero((lengths(spaces.axis[:, :2]) < ANGLE_TOLERANCE / 100) | ("QUATERNION" in modes)).tolist()
        for first in range(0, len(fit), BATCH_SIZE):
            chosen = fit[first : first + BATCH_SIZE]
            yield dict(alike[row] for row in chosen), ChannelSpaces(*(column[chosen] for column in spaces))


class AgentBindings:
    """Every agent's binding, batched where possible."""

    def __init__(self, bindings: list[AgentBinding]) -> None:
        self.bindings, batches = bindings, list(batches_of(bindings))
        batched = {index for batch, _ in batches for index in batch}
        self._batches = [BindingBatch(*batch) for batch in batches]
        self._unbatched = [(index, binding) for index, binding in enumerate(bindings) if index not in batched]

    def all_channels(self, motion: AgentMotion, origin: Array) -> Iterator[tuple[int, ObjectChannels]]:
        """Each with its agent's index."""
        for batch in self._batches:
            yield from batch.all_channels(motion, origin)
        for index, binding in self._unbatched:
            yield index, binding.object_channels(motion, index, origin, slice(None))

    def values_on(self, motion: AgentMotion, origin: Array, frame: int) -> Iterator[Value]:
        for batch in self._batches:
            yield from batch.values_on(motion, origin, frame)
        for index, binding in self._unbatched:
            yield from binding.object_channels(motion, index, origin, slice(frame, frame + 1)).first_values()

    def poses(self, motion: AgentMotion, origin: Array, frames: Array) -> tuple[Array, Array]:
        """As `object_poses`, by agent and frame."""
        yaws, offsets = np.empty((len(self.bindings), len(frames))), np.empty((len(self.bindings), len(frames), 3))
        for index, binding in enumerate(self.bindings):
            yaws[index], offsets[index] = rows(binding.yaw, frames), rows(binding.offset, frames)
        feet = motion.position[frames].swapaxes(0, 1) + origin
        rotations = rotations_of(*(own[frames].T for own in (motion.yaw, motion.tilt, motion.bank)))
        return object_poses(feet, rotations, yaws, offsets)
