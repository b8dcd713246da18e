"""The still scenery as an obstacle, which it is to whoever is carried past it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array
from .joined import Placed
from .terrain import MeshTerrain

IDENTITY = Matrix.Identity(4).freeze()


@dataclass(unsafe_hash=True)
class Still:
    terrain: MeshTerrain
    key: str = ""

    def placed(self, frame: int, max_slope: float) -> Placed:
        return Placed(self.key, self.terrain, IDENTITY)

    def to_local(self, frames: Array) -> Array:
        return np.tile(np.eye(4), (len(frames), 1, 1))

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        return np.full((len(frames), 3), -np.inf), np.full((len(frames), 3), np.inf)

    def deformation(self, frames: Array) -> Array:
        return np.zeros(len(frames))

    def travel(self, frame: int) -> float:
        return 0.0
