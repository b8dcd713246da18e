"""The still geometry of a shot, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..maths.arrays import Array
from ..maths.transforms import transformed


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    triangles: Array
    digest: bytes  # equal for equal geometry

    @cached_property
    def centre(self) -> Array:
        return self.vertices.mean(axis=0, dtype=float)


@dataclass(frozen=True, eq=False)
class Piece:
    """A mesh placed in the world."""

    name: str
    mesh: Mesh
    matrix: Array
    role: str  # AUTO, OBSTACLE or GROUND

    def world_vertices(self) -> Array:
        return transformed(self.matrix, self.mesh.vertices)


def centre_of_detail(pieces: Sequence[Piece]) -> Array:
    """Where most vertices are. Trees hold 32-bit floats, so they are built around this point."""
    if not pieces:
        return np.zeros(3)
    centres = [transformed(piece.matrix, piece.mesh.centre) for piece in pieces]
    return np.average(centres, axis=0, weights=[len(piece.mesh.vertices) for piece in pieces])


def merged(pieces: Sequence[Piece], origin: Array) -> tuple[Array, Array, Array]:
    """All vertices relative to `origin`, all triangles, and the index of each triangle's piece."""
    if not pieces:
        return np.empty((0, 3), "f4"), np.empty((0, 3), "i4"), np.empty(0, "i4")
    starts = np.cumsum([0] + [len(piece.mesh.vertices) for piece in pieces]).tolist()
    vertices = np.concatenate([(piece.world_vertices() - origin).astype("f4") for piece in pieces])
    triangles = np.concatenate([piece.mesh.triangles + start for piece, start in zip(pieces, starts)])
    owners = np.repeat(np.arange(len(pieces), dtype="i4"), [len(piece.mesh.triangles) for piece in pieces])
    return vertices, triangles, owners
