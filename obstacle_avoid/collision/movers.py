"""Animated obstacles. A bake knows where each one is on every frame."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array, Box
from .meshes import Mesh
from .surface import Surface, face_normals

WORTH_WAITING = 12.0  # seconds. Whatever stands still for longer is gone round
TREES_KEPT = 256  # a deforming mesh needs a tree per frame, but only for the frames being looked at


class Mover:
    """One mesh and one matrix per frame. The mesh is None while the obstacle is hidden.

    Trees are built in the mover's own space, so one that does not deform needs only one.
    """

    def __init__(self, name: str, key: str, meshes: Sequence[Mesh | None], matrices: Array, fps: float) -> None:
        self.name, self.key, self._meshes = name, key, meshes
        # Distances must survive the trip into the tree's space, so any stretch goes into the vertices.
        rotations, stretches = np.linalg.qr(matrices[:, :3, :3])
        signs = np.where(np.diagonal(stretches, axis1=1, axis2=2) < 0, -1.0, 1.0)
        self._stretches = stretches * signs[:, :, None]
        rigid = matrices.copy()
        rigid[:, :3, :3] = rotations * signs[:, None, :]
        self._to_local = [Matrix(matrix) for matrix in np.linalg.inv(rigid).tolist()]
        self._surfaces: dict[tuple[bytes, bytes], Surface] = {}

        self.low, self.high = np.full((len(meshes), 3), np.inf), np.full((len(meshes), 3), -np.inf)
        boxes = {mesh: (mesh.vertices.min(axis=0), mesh.vertices.max(axis=0)) for mesh in set(meshes) if mesh}
        for frame, (mesh, matrix) in enumerate(zip(meshes, matrices)):
            if mesh:
                low, high = boxes[mesh]
                centre = matrix[:3, :3] @ (low + high) / 2 + matrix[:3, 3]
                extent = np.abs(matrix[:3, :3]) @ (high - low) / 2
                self.low[frame], self.high[frame] = centre - extent, centre + extent
        changes = [
            f for f in range(1, len(meshes)) if meshes[f] is not meshes[f - 1] or (matrices[f] != matrices[f - 1]).any()
        ]
        self._changes, self._patience = np.array([*changes, math.inf]), WORTH_WAITING * fps

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        frames = np.minimum(frames, len(self._meshes) - 1)
        return self.low[frames], self.high[frames]

    def extent(self, first: int, last: int) -> Box:
        frames = slice(min(first, len(self._meshes) - 1), last + 1)
        return tuple(self.low[frames].min(axis=0).tolist()), tuple(self.high[frames].max(axis=0).tolist())

    def stays_put(self, frame: int) -> bool:
        return bool(self._changes[np.searchsorted(self._changes, frame, "right")] > frame + self._patience)

    def placed(self, frame: int) -> tuple[Surface, Matrix] | None:
        """The tree on a frame, and the matrix into its space."""
        frame = min(frame, len(self._meshes) - 1)
        mesh, stretch = self._meshes[frame], self._stretches[frame]
        if mesh is None:
            return None
        key = (
            mesh.digest,
            (np.round(stretch / max(np.abs(stretch).max(), 1e-30), 4) + 0.0).tobytes()
            + f"{stretch[0, 0]:.4g}".encode(),
        )
        if key not in self._surfaces:
            if len(self._surfaces) == TREES_KEPT:
                del self._surfaces[next(iter(self._surfaces))]
            vertices = (mesh.vertices @ stretch.T).astype("f4")
            triangles = mesh.triangles[face_normals(vertices, mesh.triangles)[1]]
            self._surfaces[key] = Surface(vertices, triangles, np.zeros(len(triangles), "i4"))
        return self._surfaces[key], self._to_local[frame]
