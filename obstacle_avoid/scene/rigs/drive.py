"""The rigs that can be driven: ours, Rigacar's and Traffiq's. Any other object drives as one body."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ...sim.motion import CarMotion
from ..channels import Channel, rotation_path, steady
from ..meshes import array_of
from ..settings import settings_of

RIG_MARK = "obstacle_avoid_rig"  # on the armature, holding the format version
BODY, HUB, WHEEL = "Body", "Hub.", "Wheel."
ROOT, DRIFT = "Root", "Drift"  # the bones with which a third-party rig moves the whole car
NO_TURN = {"rotation_euler": (0, 0, 0), "rotation_quaternion": (1, 0, 0, 0), "rotation_axis_angle": (0, 0, 1, 0)}
SPIN_TOLERANCE = 2e-3  # radians that thinning may be off by
STEER_TOLERANCE = 5e-4
LEAN_TOLERANCE = 1e-4


class RigWheel(NamedTuple):
    """In the rig object's own space."""

    name: str
    hub: Array
    radius: float


@lru_cache(maxsize=1024)
def bone_path(name: str, channel: str) -> str:
    return f'pose.bones["{bpy.utils.escape_identifier(name)}"].{channel}'


def property_path(name: str) -> str:
    return f'["{bpy.utils.escape_identifier(name)}"]'


def along(axis: Array | tuple[int, int, int], amounts: Array) -> Array:
    return amounts[:, None] * np.asarray(axis, float)


class Rig:
    """A car with no moving parts."""

    label = "One body"

    def __init__(self) -> None:
        self.wheels: list[RigWheel] = []

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        """`in_car` takes the rig's space into the car's, where x is ahead and y is to the left."""
        return []


class OwnRig(Rig):
    """Every bone lies along the armature's axes. A wheel's radius is its bone's length."""

    label = "Obstacle Avoid rig"

    def __init__(self, obj: Any) -> None:
        bones = obj.data.bones
        names = [bone.name.removeprefix(WHEEL) for bone in bones if bone.name.startswith(WHEEL)]
        self.wheels = [
            RigWheel(n, np.array(bones[WHEEL + n].head_local), bones[WHEEL + n].length)
            for n in names
            if HUB + n in bones
        ]

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        scale = math.hypot(*in_car[:3, 2].tolist())
        ahead, left, up = np.rint(in_car[:3, :3] / scale) * np.sign(np.linalg.det(in_car[:3, :3]))
        size = max((wheel.radius for wheel in self.wheels), default=1.0)
        heave, pitch, roll = motion.body[frames].T
        channels = [
            Channel(bone_path(BODY, "location"), along((0, 0, 1), heave / scale), 5e-4 * size),
            Channel(bone_path(BODY, "rotation_euler"), along(ahead, roll) - along(left, pitch), LEAN_TOLERANCE),
        ]
        axes = np.array([(0, 0, 1 / scale), up, left])
        moves = motion.wheels[frames].transpose(1, 2, 0)[..., None] * axes[:, None]
        for wheel, (lift, steer, spin) in zip(self.wheels, moves):
            channels += [
                Channel(bone_path(HUB + wheel.name, "location"), lift, 2e-3 * size),
                Channel(bone_path(HUB + wheel.name, "rotation_euler"), steer, STEER_TOLERANCE),
                Channel(bone_path(WHEEL + wheel.name, "rotation_euler"), spin, SPIN_TOLERANCE),
            ]
        return channels


@dataclass(frozen=True)
class Dialect:
    """The names under which a third-party rig takes the same arithmetic."""

    label: str
    mark: str
    wheel_bone: str  # a pattern, whose group is the wheel's name
    spin: str
    steering: str
    steering_bone: str
    rolls_by_itself: str


DIALECTS = (
    Dialect(
        "Rigacar rig",
        "Car Rig",
        r"MCH-Wheel\.rotation\.(.+)",
        "Wheel.rotation.",
        "Steering.rotation",
        "MCH-Steering.rotation",
        "wheels_on_y_axis",
    ),
    Dialect(
        "Traffiq rig",
        "tq_Car_Rig",
        r"MCH_WheelRotation_(.+)",
        "tq_WheelRotation_",
        "tq_SteeringRotation",
        "MCH_SteeringRotation",
        "tq_WheelsYRolling",
    ),
)
# What one unit of the Suspension bone's location does to such a rig's body.
ROLL_PER_UNIT, PITCH_PER_UNIT = np.radians(3.5), np.radians(3.0)


class ForeignRig(Rig):
    """Driven through its own properties, with nothing about it altered."""

    def __init__(self, obj: Any, dialect: Dialect) -> None:
        self.obj, self.dialect, self.label = obj, dialect, dialect.label
        matches = ((re.fullmatch(dialect.wheel_bone, bone.name), bone) for bone in obj.data.bones)
        self.wheels = [RigWheel(match[1], np.array(bone.head_local), bone.length) for match, bone in matches if match]

    def channels(self, motion: CarMotion, frames: slice, in_car: Array) -> list[Channel]:
        obj, dialect, bones = self.obj, self.dialect, self.obj.data.bones
        forward = -np.sign(in_car[0, 1])  # -1 if the direction was flipped
        channels = [
            Channel(
                property_path(dialect.spin + wheel.name), forward * motion.wheels[frames, index, 2:], SPIN_TOLERANCE
            )
            for index, wheel in enumerate(self.wheels)
        ]
        if "Steering" in bones and dialect.steering_bone in bones:
            lever = abs(bones["Steering"].head_local.y - bones[dialect.steering_bone].head_local.y)
            channels.append(
                Channel(
                    property_path(dialect.steering),
                    forward * lever * np.tan(motion.steer[frames, None]),
                    STEER_TOLERANCE * lever,
                )
            )
        if "Suspension" in bones:
            _, pitch, roll = forward * motion.body[frames].T
            lean = along((-1, 0, 0), roll / ROLL_PER_UNIT) + along((0, 1, 0), pitch / PITCH_PER_UNIT)
            channels.append(Channel(bone_path("Suspension", "location"), lean, LEAN_TOLERANCE / ROLL_PER_UNIT))
        # Each of these would add a motion of its own, so the bake holds it at rest.
        held: dict[str, Any] = {property_path(dialect.rolls_by_itself): 0} if obj.get(dialect.rolls_by_itself) else {}
        for bone in filter(None, map(obj.pose.bones.get, (ROOT, DRIFT))):
            rotation = rotation_path(bone)
            held |= {bone_path(bone.name, "location"): (0, 0, 0), bone_path(bone.name, rotation): NO_TURN[rotation]}
            held |= {constraint.path_from_id("influence"): 0 for constraint in bone.constraints}
        return channels + [steady(path, value, len(motion.speed[frames])) for path, value in held.items()]


def dialect_of(obj: Any) -> Dialect | None:
    return next((dialect for dialect in DIALECTS if obj.data.get(dialect.mark)), None) if obj.pose else None


def rig_of(obj: Object) -> Rig:
    data: Any = obj.data
    if obj.type != "ARMATURE":
        return Rig()
    if RIG_MARK in data and BODY in data.bones:
        return OwnRig(obj)
    return ForeignRig(obj, dialect) if (dialect := dialect_of(obj)) else Rig()


def root_bone(obj: Any) -> Any:
    """Third-party rigs are animated on this bone, and not on their object."""
    return obj.pose.bones.get(ROOT) if dialect_of(obj.original) and settings_of(obj.original).role == "CAR" else None


def root_offset(obj: Object) -> Array:
    """How far the Root bone carries the model from the object, in the object's space."""
    root = root_bone(obj)
    return array_of(root.matrix.normalized() @ root.bone.matrix_local.inverted()).round(6) if root else np.eye(4)


def model_matrix(obj: Object) -> Array:
    """The world matrix that would show an object's model where it is, with any Root bone at rest."""
    return array_of(obj.matrix_world) @ root_offset(obj) if obj.pose else array_of(obj.matrix_world)
