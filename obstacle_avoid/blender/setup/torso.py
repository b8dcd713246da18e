"""The capsule of a skinned character. It fits the torso at rest, so that no pose, arm or tail widens it."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.transforms import rotations_about
from ...maths.vectors import lengths
from ..read.bones import Poser

# In heights.
SPINE = 0.04  # off the plane of symmetry, within which a bone is the torso's
MAX_DEPTH = 0.12  # up to which the torso's half depth counts. A longer body is an animal's, and stays narrow
MARGIN = 1.2  # times the torso's half width, which leaves room for arms that hang
LEAST_RADIUS = 0.08
BARE_RADIUS = 0.14  # for bones with no skin


def torso_of(poser: Poser, linear: Array, yaw: float) -> tuple[float, float] | None:
    """Its radius and height in the world, which `linear` takes the armature's space to. None if it has no limbs."""
    rest, turn = poser.at_rest, rotations_about(2, np.array(-yaw)) @ linear
    points, heads = rest.points[0] @ turn.T, np.array([matrix[0, :3, 3] for matrix in rest.matrices.values()]) @ turn.T
    middle, height = (points.min(axis=0) + points.max(axis=0)) / 2, float(np.ptp(points[:, 2]))
    if not poser.skins:
        return BARE_RADIUS * height, height
    points, heads = points - middle, heads - middle

    def asymmetry(axis: int) -> float:
        mirrored = heads * np.where(np.arange(3) == axis, -1, 1)
        return float(lengths(heads[:, None] - mirrored).min(axis=1).mean())

    across = min((1, 0), key=asymmetry)  # the Forward Axis may yet be wrong
    spine = {bone for bone, head in zip(rest.matrices, heads) if abs(head[across]) < SPINE * height}
    is_torso = np.array([owner in spine for owner in poser.owners])
    if is_torso.all() or not is_torso.any():
        return None
    half_width, half_depth = np.abs(points[is_torso, across]).max(), np.ptp(points[is_torso, 1 - across]) / 2
    return float(max(MARGIN * half_width, clamp(half_depth, LEAST_RADIUS * height, MAX_DEPTH * height))), height
