"""Putting the feet on their footprints: the body is lowered until the legs reach, and each is solved as two bones."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.rotations import turned, turns_between, turns_by
from ...maths.series import blurred, widened
from ...maths.transforms import rotations_about
from ...maths.vectors import TINY, dot, lengths, normalize
from .character import FLOOR, Character
from .footprints import SHIFT, TWIST, FootPath, turns_of
from .ground import Ground
from .legs import Leg, Limb
from .params import PARAMS
from .skeleton import Bone, Poses, carried, composed, moved_whole, rotation_part, unpacked

Matrices = dict[Bone, Array]  # in the armature's space


class Target(NamedTuple):
    """For a foot, by frame."""

    ankle: Array  # where the clips have it, in the armature's space
    place: Array  # and where it is to be
    turn: Array
    twist: Array  # the part of that turn that is about the vertical


def planted(character: Character, rows: Array, contacts: Array, placement: Array, ground: Ground, fps: float) -> Poses:
    """`placement` goes from the armature's space to that of the agent, with x ahead and its feet at the origin."""
    matrices, height = matrices_in(character, rows), character.height * np.cbrt(abs(np.linalg.det(placement)))
    to_floor = composed(ground.feet, rotations_about(2, ground.yaw), np.ones_like(ground.feet)) @ placement
    # Each clip has its soles at a height of its own.
    lift = -(rows[:, character.columns[FLOOR]][:, 0] * height + placement[2, 3])
    to_armature, targets = np.linalg.inv(to_floor), []
    for leg, is_down in zip(character.legs, contacts):
        points = carried(matrices[leg.control], rows[:, character.columns[leg]].reshape(len(rows), -1, 3))
        on_floor = carried(to_floor, points) + lift[:, None, None] * (0, 0, 1)
        corrections = FootPath(on_floor, ground, height, fps).corrections(is_down)
        place = carried(to_armature, on_floor[:, :1] + corrections[:, None, SHIFT])[:, 0]
        turn = to_armature[:, :3, :3] @ turns_of(corrections) @ to_floor[:, :3, :3]
        targets.append(Target(points[:, 0], place, turn, corrections[:, TWIST] * np.sign(np.linalg.det(placement))))

    body = composed(
        lift[:, None] * (0, 0, 1), pitches(character, matrices, placement, ground, height, fps), np.ones((1, 3))
    )
    body = np.linalg.inv(placement) @ body @ placement
    up = np.linalg.inv(placement)[:3, 2]
    body[:, :3, 3] -= drops(character, matrices, targets, body, normalize(up), fps)[:, None] * normalize(up)

    poses = moved_whole(character.channels_in(rows), character.roots, body)
    matrices = {bone: body @ own for bone, own in matrices.items()}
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


def pitches(
    character: Character, matrices: Matrices, placement: Array, ground: Ground, height: float, fps: float
) -> Array:
    """A long body lies parallel to the ground between its front and its hind legs."""
    hips = [(placement @ matrices[leg.limb.upper])[:, 0, 3].mean() for leg in character.legs if leg.limb] or [0.0]
    params, rises = PARAMS.planting, np.zeros(len(ground.yaw))
    if (length := np.ptp(hips)) > params.long_body * height:
        ways = np.column_stack([np.cos(ground.yaw), np.sin(ground.yaw)])
        for frame, (feet, way) in enumerate(zip(ground.feet[:, :2], ways)):
            places = (feet + np.outer((min(hips), max(hips)), way)).tolist()
            hind, front = (ground.under(frame, x, y, length) for x, y in places)
            rises[frame] = (front.z - hind.z) / length if hind and front else 0.0
    return rotations_about(1, -np.arctan(blurred(rises, params.pitch_time * fps)))


def drops(character: Character, matrices: Matrices, targets: list[Target], body: Array, up: Array, fps: float) -> Array:
    """By frame, how far the body must come down for no leg to be straighter than its clips have it."""
    params, needed = PARAMS.planting, np.zeros(len(body))
    for leg, target in zip(character.legs, targets):
        if leg.limb:
            hip, knee = (matrices[own][:, :3, 3] for own in (leg.limb.upper, leg.limb.lower))
            span = carried(body, hip[:, None])[:, 0] - target.place
            above = span @ up
            room = reach_of(hip, knee, target.ankle) ** 2 - (dot(span, span) - above**2)
            needed = np.maximum(needed, above - np.sqrt(np.maximum(room, 0)))
    width = params.drop_time * fps
    return blurred(widened(np.minimum(needed, params.max_drop * character.height), round(width)), width / 2)


def reach_of(hip: Array, knee: Array, ankle: Array) -> Array:
    return np.maximum(PARAMS.planting.reach * (lengths(knee - hip) + lengths(ankle - knee)), lengths(ankle - hip))


def solved(leg: Leg, matrices: Matrices, body: Array, target: Target) -> Matrices:
    """The new basis of each bone that is keyed for a leg. `body` has moved the matrices, but not the target."""
    ankle, place, limb, found = carried(body, target.ankle[:, None])[:, 0], target.place, leg.limb, dict(matrices)
    if limb:
        hip, knee = (matrices[own][:, :3, 3] for own in (limb.upper, limb.lower))
        straight = lengths(knee - hip) + lengths(ankle - knee)
        place = hip + normalize(place - hip) * np.minimum(lengths(place - hip), straight)[:, None]
        if limb.is_free:
            bend, aim = limb_turns(limb, matrices, ankle, place, target.twist)
            found |= {bone: aim @ bend @ own for bone, own in matrices.items() if limb.lower in bone.lineage()}
            between = (bone for bone in limb.lower.lineage() if limb.upper in bone.lineage() and bone is not limb.lower)
            found |= {bone: aim @ matrices[bone] for bone in between}
    move = about(target.ankle, target.turn)
    move[:, :3, 3] += place - target.ankle
    found[leg.control] = move @ np.linalg.inv(body) @ matrices[leg.control]
    return {bone: bone.basis_for(found) for bone in (leg.bones if limb and limb.is_free else [leg.control])}


def limb_turns(limb: Limb, matrices: Matrices, ankle: Array, place: Array, twist: Array) -> tuple[Array, Array]:
    """The turn about the knee that gives the leg its length, and that about the hip that then aims it."""
    hip, knee = (matrices[own][:, :3, 3] for own in (limb.upper, limb.lower))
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
    return composed(points - turned(turns, points), turns, np.ones_like(points))
