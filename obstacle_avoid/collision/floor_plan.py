"""A level floor seen from above, so that one query measures the room of a body that stands on it.

The plan holds the shadow of every triangle between the floor and a given height, other than the floor's own. Rims and
ramps are among them, so the floor is level, unbroken and clear as far as the nearest shadow.
"""

from __future__ import annotations

import numpy as np

from .rims import WIDTH_PER_LENGTH, position_keys
from .scenery import Array
from .surface import Surface
from .terrain import Terrain

FLATNESS = 1e-4  # of the height, by which a floor may be off its level


class FloorPlan:
    def __init__(self, terrain: Terrain, level: float, knee: float, height: float) -> None:
        self.level, self.tolerance = level, FLATNESS * height
        shadows, are_walls = [], []
        for surface in terrain.surfaces:
            heights = surface.vertices[:, 2][surface.triangles.T] - level
            bottom, top = heights.min(axis=0), heights.max(axis=0)
            is_listed = (top > -2 * self.tolerance) & (bottom < height)
            if surface is terrain.floors:
                is_listed &= np.maximum(top, -bottom) > self.tolerance
            faces = np.flatnonzero(is_listed)
            shadows.append(surface.corners(faces) * np.array([1, 1, 0], "f4"))
            are_walls.append((bottom[faces] < knee) & (top[faces] > knee) & (surface is not terrain.floors))
        corners, is_wall = findable(np.concatenate(shadows), np.concatenate(are_walls))
        self._is_wall = is_wall.tolist()
        self._nearest = Surface(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), is_wall).nearest

    def nearest_wall(self, x: float, y: float) -> tuple[float, float, float] | None:
        """Its place and distance, unless something else is nearer, such as a kerb, a ledge or a beam."""
        point, _, face, distance = self._nearest((x, y, 0.0))
        return (point.x, point.y, distance) if face is not None and self._is_wall[face] else None


def findable(shadows: Array, is_wall: Array) -> tuple[Array, Array]:
    """BVHTree cannot measure to a triangle with no width, so each edge of such a shadow gets an upright one."""
    sides = shadows[:, [1, 2, 0]] - shadows
    lengths = np.hypot(sides[:, :, 0], sides[:, :, 1])
    area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
    is_wide = area > 2 * WIDTH_PER_LENGTH * lengths.max(axis=1, initial=0) ** 2

    face, corner = np.nonzero(~is_wide[:, None] & (lengths > 0))
    order = np.argsort(~is_wall[face], kind="stable")  # where two edges coincide, a wall's is kept
    face, corner = face[order], corner[order]
    starts, ends = shadows[face, corner], shadows[face, (corner + 1) % 3]
    distinct = np.unique(position_keys(starts) + position_keys(ends), return_index=True)[1]
    apexes = (starts + ends) / 2
    apexes[:, 2] = lengths[face, corner]
    upright = np.stack([starts, ends, apexes], axis=1)[distinct]
    return np.concatenate([shadows[is_wide], upright]), np.concatenate([is_wall[is_wide], is_wall[face[distinct]]])
