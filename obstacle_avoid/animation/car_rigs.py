"""From a car's motion to the channels of its rig."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array
from ..sim.motion import CarMotion
from .channels import Channel, constant_channel

BODY, HUB, WHEEL, STEERING_WHEEL = "Body", "Hub.", "Wheel.", "SteeringWheel"
FITTED = HUB, WHEEL, STEERING_WHEEL  # how the names begin of the bones that are fitted to the model's parts
SUSPENSION = "Suspension"  # the bone that leans a third-party rig's body
SPIN_TOLERANCE = 2e-3  # radians that key reduction may be off by
STEER_TOLERANCE = 5e-4
LEAN_TOLERANCE = 1e-4
# What one unit of the Suspension bone's location does to such a rig's body.
ROLL_PER_UNIT, PITCH_PER_UNIT = np.radians(3.5), np.radians(3.0)
ESCAPES = str.maketrans(
    {"\\": r"\\", '"': r"\"", "\t": r"\t", "\n": r"\n", "\r": r"\r", "\a": r"\a", "\b": r"\b", "\f": r"\f"}
)


class RigWheel(NamedTuple):
    """In the rig object's own space."""

    name: str
    hub: Array
    radius: float
    toe: float = 0.0  # the angle by which it was modelled steered
    rake: float = 0.0  # of the axis that it steers about, round x


class SteeringWheel(NamedTuple):
    column: Array  # its axis, in the rig object's own space
    ratio: float


def escaped(name: str) -> str:
    """A name as it is quoted in a data path. The same as `bpy.utils.escape_identifier`."""
    return name.translate(ESCAPES)


@lru_cache(maxsize=1024)
def bone_path(name: str, channel: str) -> str:
    return f'pose.bones["{escaped(name)}"].{channel}'


def property_path(name: str) -> str:
    return f'["{escaped(name)}"]'


def along(axis: Array | tuple[float, float, float], amounts: Array) -> Array:
    return amounts[..., None] * axis


@dataclass(frozen=True)
class Rig:
    """A car with no moving parts."""

    label: str = "One body"
    wheels: tuple[RigWheel, ...] = ()

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        """`in_car` takes the rig's space into the car's, where x is ahead and y is to the left."""
        return []


@dataclass(frozen=True)
class OwnRig(Rig):
    """The body bone lies along the armature's axes. A wheel bone's x is the axle, and its length the radius."""

    steering_wheel: SteeringWheel | None = None

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        scale, (ahead, left, up) = scale_and_axes(in_car)
        heave, pitch, roll = motion.body[frames].T
        channels = [
            Channel(bone_path(BODY, "location"), along((0, 0, 1), heave / scale), 5e-4 * self._size),
            Channel(bone_path(BODY, "rotation_euler"), along(ahead, roll) - along(left, pitch), LEAN_TOLERANCE),
        ]
        if own := self.steering_wheel:  # anticlockwise for a left turn, as seen from the seat behind and above it
            turn = own.ratio * motion.steer[frames] * np.sign(own.column @ (up - ahead))
            channels.append(
                Channel(bone_path(STEERING_WHEEL, "rotation_euler"), along((0, 1, 0), turn), SPIN_TOLERANCE)
            )
        return channels + self.wheel_channels(motion.wheels[frames], in_car)

    def wheel_channels(self, moves: Array, in_car: Array) -> list[Channel]:
        """`moves` holds lift, steering angle and spin, by frame and wheel."""
        (scale, (_, left, up)), (toe, cos, ups) = scale_and_axes(in_car), self._steering_axes
        lift, steer, spin = moves[:, : len(self.wheels)].T
        turn = np.arctan2(np.sin(steer) * up[2], np.cos(steer) * cos) - toe
        values = zip(self.wheels, along(ups, lift / scale), along((0, 0, 1), turn), along(left, spin))
        return [
            channel
            for wheel, lifts, turns, spins in values
            for channel in (
                Channel(bone_path(HUB + wheel.name, "location"), lifts, 2e-3 * self._size),
                Channel(bone_path(HUB + wheel.name, "rotation_euler"), turns, STEER_TOLERANCE),
                Channel(bone_path(WHEEL + wheel.name, "rotation_euler"), spins, SPIN_TOLERANCE, True),
            )
        ]

    @cached_property
    def _steering_axes(self) -> tuple[Array, Array, Array]:
        """By wheel: its toe, the cosine of its rake, and the world's up in its hub bone's space."""
        toe, rake = np.reshape([(wheel.toe, wheel.rake) for wheel in self.wheels], (-1, 2)).T[..., None]
        return toe, np.cos(rake), np.stack([0 * rake, np.sin(rake), np.cos(rake)], axis=-1)

    @cached_property
    def _size(self) -> float:
        return max((wheel.radius for wheel in self.wheels), default=1.0)


def scale_and_axes(in_car: Array) -> tuple[float, Array]:
    """The axes to turn about, for the car's ahead, left and up. A mirror reverses them."""
    linear = Matrix(in_car[:3, :3].tolist())
    scale = math.hypot(*in_car[:3, 2].tolist())
    return scale, np.rint(in_car[:3, :3] / (-scale if linear.is_negative else scale))


@dataclass(frozen=True, kw_only=True)
class ThirdPartyRig(Rig):
    """Driven through its own properties, with nothing about it altered."""

    spin_prefix: str  # followed by a wheel's name, the property that spins the wheel
    steering_property: str
    steering_lever: float | None  # None without steering bones
    has_suspension: bool
    held: dict[str, Any]  # data paths that the bake keeps at rest, since they would add a motion of their own

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        forward = -np.sign(in_car[0, 1])  # -1 if the direction was flipped
        channels = [
            Channel(
                property_path(self.spin_prefix + wheel.name),
                forward * motion.wheels[frames, index, 2:],
                SPIN_TOLERANCE,
                is_cumulative=True,
            )
            for index, wheel in enumerate(self.wheels)
        ]
        if (lever := self.steering_lever) is not None:
            channels.append(
                Channel(
                    property_path(self.steering_property),
                    forward * lever * np.tan(motion.steer[frames, None]),
                    STEER_TOLERANCE * lever,
                )
            )
        if self.has_suspension:
            _, pitch, roll = forward * motion.body[frames].T
            lean = along((-1, 0, 0), roll / ROLL_PER_UNIT) + along((0, 1, 0), pitch / PITCH_PER_UNIT)
            channels.append(Channel(bone_path(SUSPENSION, "location"), lean, LEAN_TOLERANCE / ROLL_PER_UNIT))
        return channels + [
            constant_channel(path, value, len(motion.speed[frames])) for path, value in self.held.items()
        ]
