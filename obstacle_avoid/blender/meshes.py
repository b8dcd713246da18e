"""Evaluated meshes as arrays. Equal geometry gives the very same Mesh, from one bake to the next too."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable
from itertools import chain
from typing import Any

import numpy as np

from ..collision.meshes import Mesh
from ..collision.surface import without_strays
from ..maths.arrays import Array

IDENTITY: Array = np.eye(4)
IDENTITY.flags.writeable = False  # it is shared, since making one for each actor adds up


def column(items: Any, name: str, kind: str, width: int = 1) -> Array:
    values = np.empty(len(items) * width, kind)
    items.foreach_get(name, values)
    return values.reshape(-1, width) if width > 1 else values


def array_of(matrix: Any) -> Array:
    """NumPy takes six times as long over a Matrix as over its rows."""
    return np.array([row[:] for row in matrix])


def stacked(matrices: Iterable[Any]) -> Array:
    """Many 4 by 4 matrices, in their own 32 bits."""
    return np.fromiter(chain.from_iterable(chain.from_iterable(matrices)), "f4").reshape(-1, 4, 4)


def vertices_of(data: Any) -> Array:
    return column(data.attributes["position"].data, "vector", "f4", 3)


def digest_of(*arrays: Array) -> bytes:
    hasher = hashlib.sha1(usedforsecurity=False)
    for array in arrays:
        hasher.update(array.data)
    return hasher.digest()


class MeshReader:
    def __init__(self, known: dict[bytes, Mesh | None] | None = None) -> None:
        self._known = known or {}
        self.seen: dict[bytes, Mesh | None] = {}

    def read(self, evaluated: Any) -> Mesh | None:
        """None if the object has no faces."""
        if not evaluated.data.is_editmode:
            return self._from_data(evaluated.data)
        try:  # in Edit Mode the evaluated data reads as empty
            return self._from_data(evaluated.to_mesh())
        finally:
            evaluated.to_mesh_clear()

    def _from_data(self, data: Any) -> Mesh | None:
        if not len(data.polygons):
            return None
        vertices, corners = vertices_of(data), column(data.attributes[".corner_vert"].data, "value", "i4")
        digest = digest_of(vertices, corners, column(data.polygons, "loop_start", "i4"))
        if digest not in self.seen:
            self.seen[digest] = self._known.get(digest) or compacted(
                vertices, corners[column(data.loop_triangles, "loops", "i4", 3)], digest
            )
        return self.seen[digest]


def compacted(vertices: Array, triangles: Array, digest: bytes) -> Mesh | None:
    """Without stray vertices, which would spoil every measurement of the whole."""
    return Mesh(*without_strays(vertices, triangles), digest) if len(triangles) else None
