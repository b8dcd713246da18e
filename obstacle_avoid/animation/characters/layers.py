"""Poses that are laid over the walking: a stop's action, and the user's own NLA strips."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.rotations import matrices_of, quaternions_of
from ...maths.vectors import dot, normalize
from .skeleton import Poses


class Layer(NamedTuple):
    """Every array has a row per frame. A component that it does not animate is not a number."""

    poses: Poses
    influence: Array
    blend_type: str = "REPLACE"  # as the NLA names them

    def during(self, frames: slice) -> Layer:
        return Layer({path: own[frames] for path, own in self.poses.items()}, self.influence[frames], self.blend_type)


def layered(poses: Poses, layer: Layer) -> Poses:
    """Paths that the poses lack are left to Blender."""
    found, influence = dict(poses), layer.influence[:, None]
    for path in poses.keys() & layer.poses.keys():
        under, over = poses[path], layer.poses[path]
        is_quaternion, kind = path.endswith("quaternion"), layer.blend_type
        if kind == "COMBINE" and is_quaternion:
            over = np.where(np.isnan(over), (1, 0, 0, 0), over)
            whole = quaternions_of(matrices_of(under) @ matrices_of(over))
        elif kind == "MULTIPLY" or (kind == "COMBINE" and path.endswith("scale")):
            whole = under * over
        else:
            whole = over if kind == "REPLACE" else under - over if kind == "SUBTRACT" else under + over
        whole = np.where(np.isnan(whole), under, whole)
        nearest = whole * np.copysign(1, dot(whole, under))[:, None] if is_quaternion else whole
        blend = under + (nearest - under) * influence
        found[path] = normalize(blend) if is_quaternion else blend
    return found
