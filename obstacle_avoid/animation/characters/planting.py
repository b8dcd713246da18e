"""Putting the feet on their footprints: the body is lowered until the legs reach, and each is solved as two bones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.rotations import turned, turns_between, turns_by
from ...maths.series import blurred
from ...maths.transforms import carried, composed, rotations_about, scale_of, transformed
from ...maths.vectors import TINY, dot, lengths, normalize
from .character import FLOOR, Character
from .footprints import SHIFT, TWIST, FootPath, enveloped, turns_of
from .ground import Ground
from .legs import Leg, Limb
from .params import PARAMS
from .skeleton import Bone, Poses, moved_whole, rotation_part, unpacked

Matrices = dict[Bone, Array]  # in the armature's space


class Footing(NamedTuple):
    ground: Ground
    contacts: Array  # by leg and frame
    freedom: Array  # by frame. At 1, a foot moves as its clip has it, over the plane of its footprint
    fps: float


class Target(NamedTuple):
    """For a foot, by frame."""

    ankle: Array  # where the clips have it
    place: Array  # and where it is to be
    turn: Array
    twist: Array  # the part of that turn that is about the vertical


def planted(character: Character, rows: Array, placement: Array, footing: Footing) -> Poses:
    """`placement` goes from the armature's space to that of the agent, with x ahead and its feet at the origin."""
    ground, contacts, freedom, fps = footing
    matrices, height = matrices_in(character, rows), character.height * scale_of(placement)
    to_floor = composed(ground.feet, rotations_about(2, ground.yaw))
    # Each clip has its soles at a height of its own.
    standing = np.tile(placement, (len(rows), 1, 1))
    standing[:, 2, 3] = -rows[:, character.columns[FLOOR]][:, 0] * height
    upright = {bone: standing @ matrix for bone, matrix in matrices.items()}
    body = pitched([upright[leg.limb.upper][:, :3, 3] for leg in character.legs if leg.limb], ground, height, fps)

    targets, drop = [], np.zeros(len(rows))
    for leg, is_down in zip(character.legs, contacts):
        points = carried(upright[leg.control], rows[:, character.columns[leg]].reshape(len(rows), -1, 3))
        path, facing, ankle = (
            FootPath(carried(to_floor, points), ground, height, fps),
            to_floor[:, :3, :3],
            points[:, 0],
        )
        corrections = path.corrections(is_down, freedom)
        place, turns = path.ankle + corrections[:, SHIFT], turns_of(corrections)
        if leg.limb:
            joints = leg.limb.joints(upright, ankle)
            hip, reach = carried(to_floor @ body, joints[0][:, None])[:, 0], reach_of(*joints)
            place, turns = path.on_its_toes(place, turns, hip, overreach(hip, place, reach))
            drop = np.maximum(drop, overreach(hip, place, reach))
        place, turns = turned(facing.swapaxes(1, 2), place - ground.feet), facing.swapaxes(1, 2) @ turns @ facing
        target = Target(ankle, place, turns, corrections[:, TWIST])
        targets.append(in_armature(target, standing, placement))
    body[:, 2, 3] -= enveloped(np.minimum(drop, PARAMS.planting.max_drop * height), fps)

    body = np.linalg.inv(placement) @ body @ standing
    poses = moved_whole(character.channels_in(rows), character.roots, body)
    matrices = {bone: body @ matrix for bone, matrix in matrices.items()}
    for leg, target in zip(character.legs, targets):
        for bone, basis in solved(leg, matrices, body, target).items():
            poses |= bone.channels_for(basis, poses)
    return poses


def matrices_in(character: Character, rows: Array) -> Matrices:
    found: Matrices = {}
    for bone, columns in character.columns.items():
        if isinstance(bone, Bone):
            found[bone] = (found[bone.parent] @ bone.rest if bone.parent else bone.rest) @ unpacked(rows[:, columns])
    return found


def pitched(hips: list[Array], ground: Ground, height: float, fps: float) -> Array:
    """By frame, the move that lays a long body parallel to the ground between its front and its hind legs."""
    params, rises = PARAMS.planting, np.zeros(len(ground.yaw))
    places = np.array([hip.mean(axis=0) for hip in hips] or [np.zeros(3)])
    if (length := np.ptp(places[:, 0])) > params.long_body * height:
        ways = np.column_stack([np.cos(ground.yaw), np.sin(ground.yaw)])
        for frame, (feet, way) in enumerate(zip(ground.feet[:, :2], ways)):
            ends = (feet + np.outer((places[:, 0].min(), places[:, 0].max()), way)).tolist()
            hind, front = (ground.under(frame, x, y, length) for x, y in ends)
            rises[frame] = (front.z - hind.z) / length if hind and front else 0.0
    return about(np.zeros((len(rises), 3)), rotations_about(1, -np.arctan(blurred(rises, params.pitch_time * fps))))


def overreach(hip: Array, place: Array, reach: Array) -> Array:
    """How far a hip is too high for its ankle to be at a place."""
    span = hip - place
    return span[:, 2] - np.sqrt(np.maximum(reach**2 - dot(span[:, :2], span[:, :2]), 0))


def in_armature(target: Target, standing: Array, placement: Array) -> Target:
    back = np.linalg.inv(placement)
    return Target(
        carried(np.linalg.inv(standing), target.ankle[:, None])[:, 0],
        transformed(back, target.place),
        back[:3, :3] @ target.turn @ placement[:3, :3],
        target.twist * np.sign(np.linalg.det(placement)),
    )


def reach_of(hip: Array, knee: Array, ankle: Array) -> Array:
    """No leg is made straighter than its clips have it, or than is nearly straight."""
    return np.maximum(PARAMS.planting.reach * (lengths(knee - hip) + lengths(ankle - knee)), lengths(ankle - hip))


def solved(leg: Leg, matrices: Matrices, body: Array, target: Target) -> Matrices:
    """The new basis of each bone that is keyed for a leg. `body` has moved the matrices, but not the target."""
    ankle, place, limb, found = carried(body, target.ankle[:, None])[:, 0], target.place, leg.limb, dict(matrices)
    if limb:
        hip, knee, ankle = limb.joints(matrices, ankle)
        straight = lengths(knee - hip) + lengths(ankle - knee)
        place = hip + normalize(place - hip) * np.minimum(lengths(place - hip), straight)[:, None]
        if limb.is_free:
            bend, aim = limb_turns(limb, matrices, ankle, place, target.twist)
            found |= {bone: aim @ bend @ matrix for bone, matrix in matrices.items() if limb.lower in bone.lineage()}
            between = (bone for bone in limb.lower.lineage() if limb.upper in bone.lineage() and bone is not limb.lower)
            found |= {bone: aim @ matrices[bone] for bone in between}
    move = about(target.ankle, target.turn)
    move[:, :3, 3] += place - target.ankle
    found[leg.control] = move @ np.linalg.inv(body) @ matrices[leg.control]
    return {bone: bone.basis_for(found) for bone in (leg.bones if limb and limb.is_free else [leg.control])}


def limb_turns(limb: Limb, matrices: Matrices, ankle: Array, place: Array, twist: Array) -> tuple[Array, Array]:
    """The turn about the knee that gives the leg its length, and that about the hip that then aims it."""
    hip, knee, ankle = limb.joints(matrices, ankle)
    axis, thigh, shin = rotation_part(matrices[limb.upper]) @ limb.hinge, knee - hip, ankle - knee
    along = dot(thigh, axis) * dot(shin, axis)  # the part of their product that bending leaves as it is
    cosine: Array = dot(thigh, shin) - along
    sine = dot(np.cross(thigh, shin), axis)
    wanted = (dot(place - hip, place - hip) - dot(thigh, thigh) - dot(shin, shin)) / 2 - along
    now = np.arctan2(sine, cosine)
    # A knee that the clips straighten a little too far stays so, until the leg has to be shorter.
    angle = np.arccos((wanted / np.maximum(np.hypot(cosine, sine), TINY)).clip(-1, 1)) - np.abs(now)
    angle = np.where(now < 0, np.sqrt(np.maximum((angle - now) ** 2 - now**2, 0)), angle)
    bend = turns_by(axis * angle[:, None])
    aim = turns_between(thigh + turned(bend, shin), place - hip)
    follow = turns_by(normalize(hip - place) * (PARAMS.planting.knee_share * twist)[:, None])
    return about(knee, bend), about(hip, follow @ aim)


def about(points: Array, turns: Array) -> Array:
    return composed(points - turned(turns, points), turns)
