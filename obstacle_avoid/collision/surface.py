"""A BVHTree that remembers its triangles, and which piece each came from."""

from __future__ import annotations

from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from ..garbage import rarely_collected
from ..maths.arrays import Array, Point


class Surface:
    def __init__(self, vertices: Array, triangles: Array, owners: Array) -> None:
        self.vertices, self.triangles = without_strays(vertices, triangles)
        self.owners = owners
        with rarely_collected():
            self.tree: Any = BVHTree.FromPolygons(self.vertices.tolist(), self.triangles.tolist(), all_triangles=True)
        self.nearest = self.tree.find_nearest
        self.ray = self.tree.ray_cast

    def __bool__(self) -> bool:
        return len(self.triangles) > 0

    def distance(self, point: Point, limit: float) -> float:
        """To the nearest triangle, or `limit` if that is less. The lower the limit, the faster the query."""
        apart = self.nearest(point, limit)[3]
        return limit if apart is None else apart

    def corners(self, faces: Array) -> Array:
        return self.vertices[self.triangles[faces]]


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
