"""The clips of the figure that Add Person makes. The feet are placed, and the legs are solved to reach them."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple

import bpy
import numpy as np
from mathutils import Euler, Quaternion, Vector

from ..blender import compat
from ..blender.write.fcurves import write_linear
from ..maths.easing import smoothstep
from .person_body import ANKLE, HEEL, HIP, KNEE, SIDES, TOE, skeleton

THIGH, SHIN = (KNEE - HIP).length, (ANKLE - KNEE).length
REACH = 0.997 * (THIGH + SHIN)  # a straight knee would not show which way it bends
BONES = skeleton()


@dataclass(frozen=True)
class Gait:
    """Lengths are in metres, and angles in degrees. A cycle begins as the left heel lands."""

    seconds: float
    stride: float
    stance: float  # the share of the cycle for which a foot is down
    trail: float  # by which the middle of a stance lies behind the hips
    landing: float  # of the toe over the heel
    push_off: float  # of the heel over the toe
    lift: float  # of a swinging foot
    hips: float  # their mean height
    bob: float  # by which they are higher in the middle of a stance. A runner's are lower
    sway: float  # toward the foot that is down
    twist: float  # of the hips, and of the chest against them
    lean: float
    arm_swing: float
    elbow: float


WALK = Gait(1.05, 1.42, 0.6, 0.115, 18, 52, 0.035, 0.9, 0.018, 0.02, 6, 2, 19, 20)
RUN = Gait(0.7, 2.4, 0.33, 0.16, 8, 55, 0.27, 0.875, -0.035, 0.008, 9, 9, 36, 85)
HEEL_ROLL, TOE_ROLL = 0.18, 0.5  # of a stance, in which the foot rolls over each
TRACK = 0.07  # from the middle to a walking foot
SEAT = Vector((0, 0.42, 0.54))  # of the hips, on a bench 0.45 m high


class Foot(NamedTuple):
    ankle: Vector
    pitch: float = 0.0  # degrees, heel up


class Pose(NamedTuple):
    hips: Vector
    turns: dict[str, Quaternion]  # of each bone from its rest, in the armature's space


def ease(share: float) -> float:
    return float(smoothstep(np.array(share)))


def turn(forward: float = 0.0, left: float = 0.0, about: float = 0.0) -> Quaternion:
    """In degrees: of what points up, forward and to the left, and then about Z."""
    return Euler([math.radians(own) for own in (forward, left, about)]).to_quaternion()


def foot_at(gait: Gait, side: int, phase: float) -> Foot:
    """It rolls over its heel and then its toe, and neither slides."""
    stance = gait.stride * gait.stance
    if phase < gait.stance:
        share, height = phase / gait.stance, 0.0
        y = stance * (share - 0.5)
        pitch = gait.push_off * max(1 - (1 - share) / TOE_ROLL, 0) ** 2
        pitch -= gait.landing * max(1 - share / HEEL_ROLL, 0) ** 2
    else:
        share = (phase - gait.stance) / (1 - gait.stance)
        # It leaves and meets the ground at half the ground's speed, which spares the leg a jolt.
        y = stance * (0.5 - ease(share)) + (gait.stride - stance) * share * (1 - share) * (0.5 - share)
        pitch = gait.push_off - (gait.push_off + gait.landing) * ease(share**1.3)
        height = gait.lift * math.sin(math.pi * share**0.75)
    pivot = Vector((0, TOE if pitch > 0 else HEEL, 0))
    ankle = pivot + turn(pitch) @ (Vector((0, 0, ANKLE.z)) - pivot)
    return Foot(ankle + Vector((side * TRACK, y + gait.trail, height)), pitch)


def leg_turns(letter: str, hip: Vector, foot: Foot) -> dict[str, Quaternion]:
    """With the knee forward."""
    way, reach = (foot.ankle - hip).normalized(), min((foot.ankle - hip).length, REACH)
    along = (reach**2 + THIGH**2 - SHIN**2) / (2 * reach)
    thigh = way * along + way.cross(Vector((1, 0, 0))).normalized() * math.sqrt(THIGH**2 - along**2)
    return {
        f"Thigh.{letter}": (KNEE - HIP).rotation_difference(thigh),
        f"Shin.{letter}": (ANKLE - KNEE).rotation_difference(way * reach - thigh),
        f"Foot.{letter}": turn(foot.pitch),
    }


def posed(hips: Vector, trunk: list[Quaternion], feet: list[Foot], arms: list[tuple[float, float]]) -> Pose:
    """`trunk` is of the hips, the chest and the head. Each arm has its swing forward and its elbow, in degrees."""
    turns = dict(zip(("Hips", "Chest", "Head"), trunk))
    for (letter, side), foot, (swing, elbow) in zip(SIDES.items(), feet, arms):
        turns |= leg_turns(letter, hips + trunk[0] @ Vector((side * HIP.x, 0, 0)), foot)
        turns[f"Arm.{letter}"] = trunk[1] @ turn(-swing)
        turns[f"Forearm.{letter}"] = trunk[1] @ turn(-swing - elbow, about=-0.15 * elbow * side)
    return Pose(hips, turns)


def moving(gait: Gait, phase: float) -> Pose:
    feet = [foot_at(gait, 1, phase % 1), foot_at(gait, -1, (phase + 0.5) % 1)]
    over_left, left_ahead = math.tau * (phase - gait.stance / 2), math.cos(math.tau * (phase + 0.03))
    hips = Vector((gait.sway * math.cos(over_left), 0, gait.hips + gait.bob * math.cos(2 * over_left)))
    twist, hitch = gait.twist * left_ahead, -2 * math.cos(over_left)
    trunk = [turn(gait.lean / 2, hitch, -twist), turn(gait.lean, 0, twist), turn(gait.lean / 3)]
    swings = [-side * gait.arm_swing * left_ahead for side in SIDES.values()]
    return posed(hips, trunk, feet, [(swing - gait.elbow / 5, gait.elbow + swing / 2) for swing in swings])


def standing_feet() -> list[Foot]:
    return [Foot(ANKLE * Vector((side, 1, 1))) for side in SIDES.values()]


def idling(phase: float) -> Pose:
    """It shifts its weight, breathes twice, and looks about."""
    shift, breath = math.sin(math.tau * phase), math.sin(2 * math.tau * phase)
    trunk = [turn(0, -1.2 * shift), turn(0.8 * breath, 0.6 * shift), turn(0, 0, 12 * math.sin(math.tau * phase) ** 3)]
    return posed(Vector((0.015 * shift, 0, HIP.z - 0.008)), trunk, standing_feet(), [(breath - 2, 10)] * 2)


def sitting_down(phase: float) -> Pose:
    down = ease(phase)
    hips, lean = Vector((0, 0, HIP.z - 0.008)).lerp(SEAT, down), 38 * math.sin(math.pi * down)
    trunk = [turn(lean * 0.7), turn(lean + 4 * down), turn(lean / 3)]
    return posed(hips, trunk, standing_feet(), [(lean + 14 * down, 10 + 48 * down)] * 2)


CLIPS: dict[str, tuple[float, Callable[[float], Pose]]] = {
    "Idle": (6.0, idling),
    "Walk": (WALK.seconds, partial(moving, WALK)),
    "Run": (RUN.seconds, partial(moving, RUN)),
    "Sit": (1.1, sitting_down),
}


def new_clip(name: str, kind: str, armature: Any, fps: float) -> Any:
    seconds, pose_at = CLIPS[kind]
    frames = np.arange(max(round(seconds * fps), 4) + 1)
    poses, values = [pose_at(own) for own in (frames / frames[-1]).tolist()], {}
    for bone, (parent, head, _) in BONES.items():
        rest, path = armature.bones[bone].matrix_local.to_quaternion(), f'pose.bones["{bone}"]'
        local = ((pose.turns[parent].inverted() if parent else Quaternion()) @ pose.turns[bone] for pose in poses)
        values[f"{path}.rotation_quaternion"] = [(rest.inverted() @ own @ rest)[:] for own in local]
        if parent is None:
            values[f"{path}.location"] = [(rest.inverted() @ (pose.hips - head))[:] for pose in poses]
    action = bpy.data.actions.new(name)
    curves, _ = compat.editable_curves(action, 0, "Person")
    for path, rows in values.items():
        for index, column in enumerate(np.transpose(rows)):
            write_linear(curves.new(path, index=index), np.column_stack([frames + 1, column]).astype("f4").ravel())
    return action
