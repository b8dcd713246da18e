"""Finding a character's legs from which skin touches the ground in its walk, and how the bones over that move."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...maths.arrays import Array
from ...maths.rotations import turned
from ...maths.transforms import carried, transformed
from ...maths.vectors import lengths, normalize
from .clips import Posed
from .gaits import Travel, stances_of
from .params import PARAMS
from .skeleton import Bone, Poses, rotation_part

HULL_DIRECTIONS = normalize(np.array([own for own in product((-1, 0, 1), (-1, 0, 1), (-3, -1, 0)) if any(own)], float))
# Whether moving the first bone moves the second with it, and none of the others.
Controls = Callable[[Bone, Bone, Sequence[Bone]], bool]


@dataclass(frozen=True, eq=False)
class Foot:
    bone: Bone
    toes: set[Bone]  # and all else that its skin is weighted to
    sole: Array  # the indices of the points on its hull


@dataclass(frozen=True, eq=False)
class Limb:
    """Any bones between these and the foot keep their pose."""

    upper: Bone
    lower: Bone
    hinge: Array  # the knee's axis in the upper bone's space, about which it bends forward from straight
    is_free: bool  # if not, the rig's own IK bends it
    end: Array | None = None  # in the lower bone's space, if the foot does not hang from it

    def joints(self, matrices: dict[Bone, Array], ankle: Array) -> tuple[Array, Array, Array]:
        """The hip, the knee and its own end. In a blend of poses, a loose foot's `ankle` is not quite there."""
        end = ankle if self.end is None else matrices[self.lower][:, :3] @ np.append(self.end, 1)
        return matrices[self.upper][:, :3, 3], matrices[self.lower][:, :3, 3], end


@dataclass(frozen=True, eq=False)
class Leg:
    foot: Foot
    control: Bone  # that is keyed to place the foot
    limb: Limb | None  # a cartoon's foot may have none

    @property
    def bones(self) -> list[Bone]:
        return [self.control, *((self.limb.upper, self.limb.lower) if self.limb else ())]


def find_feet(posed: Posed, owners: Sequence[Bone | None], upright: Array, travel: Travel) -> list[Foot]:
    """`upright` goes to the space that `gaits` measures in. Each point's owner is the bone that moves it most."""
    params, points = PARAMS.measuring, transformed(upright, posed.points)
    touches = points[..., 2].min(axis=0) < travel.floor + params.contact
    touching = dict.fromkeys(bone for bone, is_low in zip(owners, touches) if bone and is_low)
    # A heel may be weighted to the shin.
    ankles = {own: transformed(upright, posed.matrices[own][:, :3, 3])[:, 2].min() - travel.floor for own in touching}
    touching = dict.fromkeys(own for own in touching if ankles[own] < params.ankle_height) or touching
    feet = []
    for bone in (own for own in touching if not any(above in touching for above in [*own.lineage()][1:])):
        toes = {owner for owner in set(owners) if owner and bone in owner.lineage()}
        skin = np.flatnonzero([owner in toes for owner in owners])
        if stances := stances_of(points[:, skin], travel):  # a tail that drags has none
            flat = points[round(stances[0].middle * (len(points) - 1)), skin]
            sole = np.append((flat @ HULL_DIRECTIONS.T).argmax(axis=0), points[:, skin, 2].argmin(axis=1))
            feet.append(Foot(bone, toes, skin[np.unique(sole)]))
    return sorted(feet, key=lambda own: own.bone.name)


def find_legs(feet: list[Foot], walk: Poses, posed: Posed, height: float, controls: Controls) -> list[Leg]:
    """Empty unless there are at least two, and every foot can be placed. `height` is in the armature's space."""
    legs, heads = [], {bone: matrix[:, :3, 3] for bone, matrix in posed.matrices.items()}
    for foot in feet:
        others = [own.bone for own in feet if own is not foot]
        trunk = {bone for other in others for bone in other.lineage()}
        chain = [bone for bone in foot.bone.lineage() if bone not in trunk][1:]
        limb = limb_in(chain, foot.bone, walk, posed)
        is_attached = limb is not None
        if limb is None and (shin := shin_for(foot.bone, posed, trunk, height)):
            limb = limb_in([bone for bone in shin.lineage() if bone not in trunk], foot.bone, walk, posed)
        if is_free(foot.bone, walk, posed) and (limb.is_free if limb and is_attached else not foot.bone.is_connected):
            control: Bone | None = foot.bone
        else:
            reach = PARAMS.measuring.control_reach * height
            near = (bone for bone in heads if lengths(heads[bone] - heads[foot.bone]).max() < reach)
            loose = (own for own in near if not own.is_connected and own is not foot.bone and is_free(own, walk, posed))
            by_depth = sorted(loose, key=lambda own: len([*own.lineage()]))
            control = next((bone for bone in by_depth if controls(bone, foot.bone, others)), None)
        if control is None or (limb is None and chain and is_far_from_parent(foot.bone, height)):
            return []
        legs.append(Leg(foot, control, limb))
    return legs if len(legs) > 1 else []


def is_far_from_parent(foot: Bone, height: float) -> bool:
    """So its parent is a leg with no knee, and not a mere helper."""
    return bool(lengths(foot.rest[:3, 3]) > PARAMS.measuring.control_reach * height)


def is_free(bone: Bone, walk: Poses, posed: Posed) -> bool:
    """Whether its own channels say where it is. An IK chain moves bones that have no constraint themselves."""
    turns = (rotation_part(own) for own in (bone.basis_in(walk), bone.basis_for(posed.matrices)))
    return not bone.is_constrained and np.abs(np.subtract(*turns)).max() < PARAMS.measuring.free_error


def shin_for(foot: Bone, posed: Posed, trunk: set[Bone], height: float) -> Bone | None:
    """For a foot that hangs from the root: the bone, some way off, in whose space it keeps one place."""
    params, strays = PARAMS.measuring, {}
    for bone, matrices in posed.matrices.items():
        if bone not in trunk and foot not in bone.lineage():
            ankle = carried(np.linalg.inv(matrices), posed.matrices[foot][:, None, :3, 3])[:, 0]
            if lengths(ankle).mean() > 2 * params.leg_gap * height and bone.parent and bone.parent not in trunk:
                strays[bone] = float(lengths(ankle - ankle.mean(axis=0)).mean())
    shin = min(strays, key=strays.__getitem__, default=None)
    return shin if shin and strays[shin] < params.leg_gap * height else None


def limb_in(chain: list[Bone], foot: Bone, walk: Poses, posed: Posed) -> Limb | None:
    """The hip and the knee among the bones over a foot: those that turn most, and part the leg most evenly."""
    if len(chain) < 2:
        return None
    heads, ankle = {bone: posed.matrices[bone][:, :3, 3] for bone in chain}, posed.matrices[foot][:, :3, 3]
    turning = {bone: np.ptp(rotation_part(bone.basis_for(posed.matrices)), axis=0).max() for bone in chain}

    def fitness(pair: tuple[Bone, Bone]) -> float:
        upper, lower = pair
        thigh, shin = lengths(heads[upper] - heads[lower]).mean(), lengths(heads[lower] - ankle).mean()
        return float(thigh * shin * np.sqrt(turning[upper] * turning[lower]))

    upper, lower = max(((above, bone) for index, bone in enumerate(chain) for above in chain[index + 1 :]), key=fitness)
    if not fitness((upper, lower)):
        return None
    axes = np.cross(heads[lower] - heads[upper], ankle - heads[lower])
    local = turned(rotation_part(posed.matrices[upper]).swapaxes(1, 2), axes)
    hinge = normalize((local * lengths(local)[:, None]).sum(axis=0))
    end = (
        None
        if lower in foot.lineage()
        else carried(np.linalg.inv(posed.matrices[lower]), ankle[:, None]).mean(axis=(0, 1))
    )
    return Limb(upper, lower, hinge, all(is_free(own, walk, posed) for own in (upper, lower)), end)
