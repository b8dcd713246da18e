"""From the agents' motion to their objects' channels, for many agents at one go."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import repeat

import numpy as np
from bpy.types import Object

from ..maths.arrays import Array
from ..maths.transforms import rotations_about
from ..sim.motion import AgentMotion
from .channels import ANGLE_TOLERANCE, Channel, Frames, Mount, Performance, Value, rows

TROUPE_SIZE = 256  # bounds the memory that a long shot takes


@dataclass(frozen=True)
class AgentPuppet:
    mount: Mount
    yaw: Array  # a Series of the way that the unbaked object faces
    offset: Array  # and one of the way from its feet to its origin
    tolerance: float
    upright: tuple[float, ...] | None  # the unbaked Euler angles or quaternion, if it can be in a Troupe

    def pose(self, motion: AgentMotion, index: int, origin: Array, frames: Frames) -> tuple[Array, Array]:
        """The object's origin, and its turn from the unbaked orientation, in world space."""
        yaw, offset = motion.yaw[frames, index], rows(self.offset, frames)
        turn = yaw - rows(self.yaw, frames)
        location = motion.position[frames, index] + origin + (rotations_about(2, turn) @ offset[:, :, None])[:, :, 0]
        return location, rotations_about(2, yaw) @ rotations_about(0, -motion.bank[frames, index]) @ rotations_about(
            2, turn - yaw
        )

    def performance(self, motion: AgentMotion, index: int, origin: Array, frames: slice) -> Performance:
        pose = self.pose(motion, index, origin, frames)
        return Performance(self.mount.obj, self.mount.channels(*pose, frames, self.tolerance))


def upright_rotation(obj: Object) -> tuple[float, ...] | None:
    """The rotation of an object whose channels are in world space, and take a turn about Z by simple arithmetic."""
    if obj.parent or any(obj.delta_location[:]):
        return None
    if obj.rotation_mode in {"XYZ", "YXZ"} and not any(obj.delta_rotation_euler[:]):
        return obj.rotation_euler[:]
    if obj.rotation_mode == "QUATERNION" and not any(obj.delta_rotation_quaternion[1:]):
        return obj.rotation_quaternion.normalized()[:]
    return None


class Troupe:
    """Upright agents with one kind of rotation. Gives what each puppet would, many times faster."""

    def __init__(self, puppets: dict[int, AgentPuppet]) -> None:
        self._puppets, self._indices = puppets, np.array(list(puppets))
        self._objects = [puppet.mount.obj for puppet in puppets.values()]
        # All arrays are by agent, component and frame.
        self._yaws = np.array([puppet.yaw for puppet in puppets.values()])[:, :, None]
        self._rotations = np.array([puppet.upright for puppet in puppets.values()])[:, :, None]
        offsets = np.concatenate([puppet.offset for puppet in puppets.values()])[:, :, None]
        self._offsets, self._lifts = offsets[:, :2], offsets * [[0], [0], [1]]

    def performances(self, motion: AgentMotion, origin: Array) -> Iterator[tuple[int, Performance]]:
        location, (path, rotation, tolerance) = self._moved(motion, origin, slice(None))
        for (index, puppet), places, turns in zip(self._puppets.items(), location, rotation):
            channels = [Channel("location", places.T, puppet.tolerance), Channel(path, turns.T, tolerance)]
            yield index, Performance(puppet.mount.obj, channels)

    def values_on(self, motion: AgentMotion, origin: Array, frame: int) -> Iterator[Value]:
        location, (path, rotation, _) = self._moved(motion, origin, slice(frame, frame + 1))
        yield from zip(self._objects, repeat("location"), location[:, :, 0].tolist())
        yield from zip(self._objects, repeat(path), rotation[:, :, 0].tolist())

    def _moved(self, motion: AgentMotion, origin: Array, frames: slice) -> tuple[Array, Channel]:
        turn = motion.yaw[frames].T[self._indices, None] - self._yaws
        location = motion.position[frames].transpose(1, 2, 0)[self._indices] + (origin[:, None] + self._lifts)
        if self._offsets.any():
            location[:, :2] += np.cos(turn) * self._offsets + np.sin(turn) * self._offsets[:, ::-1] * [[-1], [1]]
        return location, self._turned(turn)

    def _turned(self, turn: Array) -> Channel:
        unbaked = self._rotations
        if unbaked.shape[1] == 3:
            return Channel("rotation_euler", unbaked + turn * [[0], [0], [1]], ANGLE_TOLERANCE)
        half_turned = unbaked[:, ::-1] * [[-1], [-1], [1], [1]]
        quaternions = np.cos(turn / 2) * unbaked + np.sin(turn / 2) * half_turned
        return Channel("rotation_quaternion", quaternions, ANGLE_TOLERANCE / 2)


class Company:
    """All the agents' puppets."""

    def __init__(self, puppets: list[AgentPuppet]) -> None:
        self.puppets = puppets
        self._soloists = [(index, puppet) for index, puppet in enumerate(puppets) if puppet.upright is None]
        self._troupes = []
        for width in (3, 4):
            alike = [(index, puppet) for index, puppet in enumerate(puppets) if len(puppet.upright or ()) == width]
            self._troupes += [Troupe(dict(alike[i : i + TROUPE_SIZE])) for i in range(0, len(alike), TROUPE_SIZE)]

    def performances(self, motion: AgentMotion, origin: Array) -> Iterator[tuple[int, Performance]]:
        """Each with its agent's index."""
        for troupe in self._troupes:
            yield from troupe.performances(motion, origin)
        for index, puppet in self._soloists:
            yield index, puppet.performance(motion, index, origin, slice(None))

    def values_on(self, motion: AgentMotion, origin: Array, frame: int) -> Iterator[Value]:
        for troupe in self._troupes:
            yield from troupe.values_on(motion, origin, frame)
        for index, puppet in self._soloists:
            yield from puppet.performance(motion, index, origin, slice(frame, frame + 1)).first_values()
