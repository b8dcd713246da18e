"""Bones, and the conversions between their channels and their matrices. Every array has a row per pose."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...maths.arrays import Array
from ...maths.rotations import matrices_of, quaternions_of
from ...maths.transforms import composed
from ...maths.vectors import lengths, normalize
from ..transforms import rotation_matrices, rotation_path, rotation_values

Poses = dict[str, Array]  # by data path
LOCATION, ROTATION, SCALE = slice(0, 3), slice(3, 7), slice(7, 10)  # the columns of a packed matrix


@dataclass(frozen=True, eq=False)
class Bone:
    name: str
    path: str
    parent: Bone | None
    rest: Array  # in its parent's space
    location_axes: Array  # from its location channel to its own axes
    rotation_mode: str
    is_connected: bool
    is_constrained: bool

    @property
    def paths(self) -> tuple[str, str, str]:
        return f"{self.path}.location", f"{self.path}.{rotation_path(self.rotation_mode)}", f"{self.path}.scale"

    def lineage(self) -> Iterator[Bone]:
        """Itself, its parent, and so on."""
        yield self
        if self.parent:
            yield from self.parent.lineage()

    def basis_in(self, poses: Poses) -> Array:
        location, rotation, scale = (poses[path] for path in self.paths)
        return composed(location @ self.location_axes.T, rotation_matrices(self.rotation_mode, rotation), scale)

    def basis_for(self, matrices: dict[Bone, Array]) -> Array:
        """That would put it where it is in the armature, were there no constraints."""
        space = matrices[self.parent] @ self.rest if self.parent else self.rest
        return np.linalg.inv(space) @ matrices[self]

    def channels_for(self, basis: Array, like: Poses) -> Poses:
        """Its location and its rotation, which is the nearest to the first in `like`."""
        location, rotation, _ = self.paths
        turns = rotation_values(self.rotation_mode, rotation_part(basis), like[rotation][0])
        return {location: basis[:, :3, 3] @ self.location_axes, rotation: turns}


def rotation_part(matrices: Array) -> Array:
    return normalize(matrices[:, :3, :3].swapaxes(1, 2)).swapaxes(1, 2)


def packed(matrices: Array) -> Array:
    """As a location, a quaternion and a scale, which can be blended."""
    scale = lengths(matrices[:, :3, :3].swapaxes(1, 2))
    return np.hstack([matrices[:, :3, 3], quaternions_of(rotation_part(matrices)), scale])


def unpacked(rows: Array) -> Array:
    return composed(rows[:, LOCATION], matrices_of(rows[:, ROTATION]), rows[:, SCALE])


def moved_whole(poses: Poses, roots: list[Bone], moves: Array) -> Poses:
    """The same poses, with everything moved by matrices in the armature's space."""
    found = dict(poses)
    for root in roots:
        found |= root.channels_for(np.linalg.inv(root.rest) @ moves @ root.rest @ root.basis_in(poses), poses)
    return found
