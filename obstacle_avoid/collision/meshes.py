"""The still geometry of a shot, as plain data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array
from ..maths.transforms import transformed

ORIGIN_GRID = 1024.0  # metres


@dataclass(frozen=True, eq=False)
class Mesh:
    vertices: Array
    triangles: Array
    digest: bytes  # equal for equal geometry

    @cached_property
    def box(self) -> Array:
        """The centre, and half the size."""
        low, high = self.vertices.min(axis=0).astype(float), self.vertices.max(axis=0).astype(float)
        return np.array([high + low, high - low]) / 2


class Paving(NamedTuple):
    """What a floor is like to walk on."""

    cost: float = 1.0
    velocity: tuple[float, float] = (0.0, 0.0)  # of a moving walkway: its speed, and its direction seen from above


PLAIN = Paving()


@dataclass(frozen=True, eq=False)
class Piece:
    """A mesh placed in the world."""

    name: str
    mesh: Mesh
    matrix: Array
    role: str  # AUTO, OBSTACLE or GROUND
    paving: Paving = PLAIN

    def world_vertices(self) -> Array:
        return transformed(self.matrix, self.mesh.vertices)


def origin_near(places: Array, metre: float) -> Array:
    """Trees hold 32-bit floats, so they are built round a point near the action.

    It lies on a coarse grid, since an origin that moved with every addition to the scene would change all rounding.
    """
    middle = np.sort(places, axis=0)[(len(places) - 1) // 2] if len(places) else np.zeros(3)
    return np.rint(middle / (ORIGIN_GRID * metre)) * (ORIGIN_GRID * metre) + 0.0


def merged(pieces: Sequence[Piece], origin: Array) -> tuple[Array, Array, Array]:
    """All vertices relative to `origin`, all triangles, and the index of each triangle's piece."""
    if not pieces:
        return np.empty((0, 3), "f4"), np.empty((0, 3), "i4"), np.empty(0, "i4")
    starts = np.cumsum([0] + [len(piece.mesh.vertices) for piece in pieces]).tolist()
    vertices = np.concatenate([(piece.world_vertices() - origin).astype("f4") for piece in pieces])
    triangles = np.concatenate([piece.mesh.triangles + start for piece, start in zip(pieces, starts)])
    owners = np.repeat(np.arange(len(pieces), dtype="i4"), [len(piece.mesh.triangles) for piece in pieces])
    return vertices, triangles, owners
