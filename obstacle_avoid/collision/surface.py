"""A BVHTree that remembers its triangles, and which piece each came from."""

from __future__ import annotations

import gc
from typing import Any

import numpy as np
from mathutils.bvhtree import BVHTree

from .scenery import Array


class Surface:
    def __init__(self, vertices: Array, triangles: Array, owners: Array) -> None:
        used = np.zeros(len(vertices), bool)
        used[triangles] = True
        self.vertices = vertices[used]
        self.triangles = (np.cumsum(used, dtype="i4") - 1)[triangles]
        self.owners = owners
        self.tree: Any = build_tree(self.vertices, self.triangles)
        self.nearest = self.tree.find_nearest
        self.ray = self.tree.ray_cast

    def __bool__(self) -> bool:
        return len(self.triangles) > 0

    def corners(self, faces: Array) -> Array:
        return self.vertices[self.triangles[faces]]


def build_tree(vertices: Array, triangles: Array) -> BVHTree:
    # Millions of short-lived lists set off collections that double the build time.
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    finally:
        if was_enabled:
            gc.enable()


def face_normals(vertices: Array, triangles: Array) -> tuple[Array, Array]:
    """Each triangle's unit normal, and whether it has an area at all. BVHTree misbehaves on those without."""
    x, y, z = (np.ascontiguousarray(column)[triangles.T] for column in vertices.T)
    ux, uy, uz, vx, vy, vz = (axis[end] - axis[0] for end in (1, 2) for axis in (x, y, z))
    with np.errstate(invalid="ignore", divide="ignore"):
        normals = np.array([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx])
        area = np.sqrt(np.einsum("ij,ij->j", normals, normals))
        return (normals / area).T, area > 1e-7 * (ux * ux + uy * uy + uz * uz + vx * vx + vy * vy + vz * vz)
