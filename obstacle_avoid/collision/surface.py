"""A BVHTree that remembers its triangles, and which piece each came from."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Protocol

import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..garbage import rarely_collected
from ..maths.arrays import Array, Point
from .meshes import Piece

FAR = 1e9
UP, DOWN = (0.0, 0.0, 1.0), (0.0, 0.0, -1.0)
Found = tuple[Any, Any, Any, Any]  # a point, its face's normal, that face and the distance; or None for each


class Geometry(Protocol):
    """Triangles that can be queried, whether they lie in one tree or in several that move."""

    def __bool__(self) -> bool: ...

    def nearest(self, point: Point | Vector, limit: float = ..., /) -> Found: ...

    def ray(self, origin: Point | Vector, direction: Point | Vector, limit: float = ..., /) -> Found: ...

    def within(self, point: Point | Vector, limit: float, /) -> list[Found]:
        """The nearest point of each triangle that is that near."""

    def distance(self, point: Point | Vector, limit: float) -> float:
        """To the nearest triangle, or `limit` if that is less. The lower the limit, the faster the query."""

    def cuts(self, corners: Sequence[Vector], faces: Sequence[Sequence[int]]) -> bool:
        """Whether any triangle cuts one of some others."""

    def piece_of(self, face: int) -> Piece: ...


class Surface:
    def __init__(self, vertices: Array, triangles: Array, owners: Array, pieces: Sequence[Piece] = ()) -> None:
        """`owners` holds the index of each triangle's piece."""
        self.vertices, self.triangles = without_strays(vertices, triangles)
        self.owners, self._pieces = owners, pieces
        with rarely_collected():
            self.tree: Any = BVHTree.FromPolygons(self.vertices.tolist(), self.triangles.tolist(), all_triangles=True)
        self.nearest, self.ray, self.within = self.tree.find_nearest, self.tree.ray_cast, self.tree.find_nearest_range

    def __bool__(self) -> bool:
        return len(self.triangles) > 0

    def distance(self, point: Point | Vector, limit: float) -> float:
        apart = self.nearest(point, limit)[3]
        return limit if apart is None else apart

    def cuts(self, corners: Any, faces: Any) -> bool:
        return bool(self and BVHTree.FromPolygons(corners, faces, all_triangles=True).overlap(self.tree))

    def piece_of(self, face: int) -> Piece:
        return self._pieces[self.owners[face]]

    def overlap(self, other: Surface) -> list[tuple[int, int]]:
        """The pairs of faces that cut each other."""
        return self.tree.overlap(other.tree)

    def corners(self, faces: Array) -> Array:
        return self.vertices[self.triangles[faces]]

    def faces_over(self, low: Array, high: Array) -> Array:
        """Those whose box reaches into a rectangle, seen from above."""
        (x0, x1), (y0, y1) = self._ranges
        return np.flatnonzero((x1 >= low[0]) & (x0 <= high[0]) & (y1 >= low[1]) & (y0 <= high[1]))

    @cached_property
    def _ranges(self) -> list[tuple[Array, Array]]:
        columns = (np.ascontiguousarray(column)[self.triangles.T] for column in self.vertices.T[:2])
        return [(column.min(axis=0), column.max(axis=0)) for column in columns]


def surface_of(corners: Array) -> Surface:
    """From triangles that are given by their corners."""
    triangles = np.arange(3 * len(corners), dtype="i4").reshape(-1, 3)
    return Surface(corners.reshape(-1, 3), triangles, np.zeros(len(corners), "i4"))


def without_strays(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """The same triangles, on only the vertices that they use."""
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    return (vertices, triangles) if used.all() else (vertices[used], (np.cumsum(used, dtype="i4") - 1)[triangles])


def face_normals(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Each triangle's unit normal, and whether it has an area at all. BVHTree misbehaves on those without."""
    x, y, z = (np.ascontiguousarray(column)[triangles.T] for column in vertices.T)
    ux, uy, uz, vx, vy, vz = (axis[end] - axis[0] for end in (1, 2) for axis in (x, y, z))
    with np.errstate(invalid="ignore", divide="ignore"):
        normals = np.array([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx])
        area = np.sqrt(np.einsum("ij,ij->j", normals, normals))
        return (normals / area).T, area > 1e-7 * (ux * ux + uy * uy + uz * uz + vx * vx + vy * vy + vz * vz)
