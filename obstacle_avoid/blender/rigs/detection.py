"""Recognising the rigs that can be driven: ours, Rigacar's and Traffiq's. Any other object drives as one body."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import (
    BODY,
    HUB,
    STEERING_WHEEL,
    SUSPENSION,
    WHEEL,
    OwnRig,
    Rig,
    RigWheel,
    SteeringWheel,
    ThirdPartyRig,
    bone_path,
    property_path,
)
from ...animation.transforms import rest_value, rotation_path
from ...maths.arrays import Array
from ..meshes import IDENTITY, array_of, stacked
from ..properties import settings_of

RIG_MARK = "obstacle_avoid_rig"  # on the armature, holding the format version
ROOT, DRIFT = "Root", "Drift"  # the bones with which a third-party rig moves the whole car


@dataclass(frozen=True)
class RigConvention:
    """The bone and property names of a third-party rig. The supported rigs differ only in these."""

    label: str
    mark: str
    wheel_bone: str  # a pattern, whose group is the wheel's name
    spin: str
    steering: str
    steering_bone: str
    auto_roll: str


CONVENTIONS = (
    RigConvention(
        "Rigacar rig",
        "Car Rig",
        r"MCH-Wheel\.rotation\.(.+)",
        "Wheel.rotation.",
        "Steering.rotation",
        "MCH-Steering.rotation",
        "wheels_on_y_axis",
    ),
    RigConvention(
        "Traffiq rig",
        "tq_Car_Rig",
        r"MCH_WheelRotation_(.+)",
        "tq_WheelRotation_",
        "tq_SteeringRotation",
        "MCH_SteeringRotation",
        "tq_WheelsYRolling",
    ),
)


def convention_of(obj: Any) -> RigConvention | None:
    return next((convention for convention in CONVENTIONS if obj.data.get(convention.mark)), None) if obj.pose else None


def rig_of(obj: Object) -> Rig:
    data: Any = obj.data
    if obj.type != "ARMATURE":
        return Rig()
    if RIG_MARK in data and BODY in data.bones:
        return read_own_rig(obj)
    return read_third_party_rig(obj, convention) if (convention := convention_of(obj)) else Rig()


def read_own_rig(obj: Any) -> OwnRig:
    bones, wheels = obj.data.bones, []
    for name in (bone.name.removeprefix(WHEEL) for bone in bones if bone.name.startswith(WHEEL)):
        if hub := bones.get(HUB + name):
            wheel = bones[WHEEL + name]
            axle, kingpin = wheel.matrix_local.col[0], hub.matrix_local.col[2]
            toe, rake = math.atan2(axle.y, axle.x), math.atan2(-kingpin.y, kingpin.z)
            wheels.append(RigWheel(name, np.array(wheel.head_local), wheel.length, toe, rake))
    column = bones.get(STEERING_WHEEL)
    in_hand = column and SteeringWheel(np.array(column.tail_local - column.head_local), settings_of(obj).steering_ratio)
    return OwnRig("Obstacle Avoid rig", tuple(wheels), in_hand)


def read_third_party_rig(obj: Any, convention: RigConvention) -> ThirdPartyRig:
    bones, lever = obj.data.bones, None
    matches = ((re.fullmatch(convention.wheel_bone, bone.name), bone) for bone in bones)
    wheels = (RigWheel(match[1], np.array(bone.head_local), bone.length) for match, bone in matches if match)
    if "Steering" in bones and convention.steering_bone in bones:
        lever = abs(bones["Steering"].head_local.y - bones[convention.steering_bone].head_local.y)
    return ThirdPartyRig(
        convention.label,
        tuple(wheels),
        spin_prefix=convention.spin,
        steering_property=convention.steering,
        steering_lever=lever,
        has_suspension=SUSPENSION in bones,
        held=rest_values(obj, convention),
    )


def rest_values(obj: Any, convention: RigConvention) -> dict[str, Any]:
    """By data path, the values at which a third-party rig adds no motion of its own."""
    held: dict[str, Any] = {property_path(convention.auto_roll): 0} if obj.get(convention.auto_roll) else {}
    for bone in filter(None, map(obj.pose.bones.get, (ROOT, DRIFT))):
        paths = (bone_path(bone.name, own) for own in ("location", rotation_path(bone.rotation_mode)))
        held |= {path: rest_value(path) for path in paths}
        held |= {constraint.path_from_id("influence"): 0 for constraint in bone.constraints}
    return held


def root_bone(obj: Any) -> Any:
    """Third-party rigs are animated on this bone, and not on their object."""
    if obj.pose is None:
        return None
    original: Object = obj.original
    return obj.pose.bones.get(ROOT) if convention_of(original) and settings_of(original).role == "CAR" else None


def root_offset(obj: Object) -> Array:
    """How far the Root bone carries the model from the object, in the object's space."""
    root = root_bone(obj)
    return array_of(root.matrix.normalized() @ root.bone.matrix_local.inverted()).round(6) if root else IDENTITY


def model_basis(obj: Object) -> Array:
    """As `model_matrix`, in the space of the object's channels."""
    return array_of(obj.matrix_basis) @ root_offset(obj) if obj.pose else array_of(obj.matrix_basis)


def model_matrices(objects: list[Object]) -> Array:
    """The `model_matrix` of each, in about a third of the time."""
    matrices = stacked(obj.matrix_world for obj in objects).astype(float)
    for index, obj in enumerate(objects):
        if obj.pose:
            matrices[index] = model_matrix(obj)
    return matrices


def model_matrix(obj: Object) -> Array:
    """The world matrix that would show an object's model where it is, with any Root bone at rest."""
    return array_of(obj.matrix_world) @ root_offset(obj) if obj.pose else array_of(obj.matrix_world)
