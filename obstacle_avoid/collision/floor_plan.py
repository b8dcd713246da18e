"""A level floor seen from above, so that one query measures the room of a body that stands on it.

The plan holds the shadow of every triangle between the floor and a given height, other than the floor's own. Rims and
ramps are among them, so the floor is level, unbroken and clear as far as the nearest shadow.
"""

from __future__ import annotations

import math
from itertools import chain

import numpy as np

from .rims import WIDTH_PER_LENGTH, position_keys
from .scenery import Array, Point
from .surface import Surface
from .terrain import Terrain

FLATNESS = 1e-4  # of the height, by which a floor may be off its level


class FloorPlan:
    def __init__(self, terrain: Terrain, level: float, knee: float, height: float) -> None:
        tolerance = FLATNESS * height
        self.lowest, self.highest = level - tolerance, level + tolerance
        shadows, are_walls = [], []
        for surface in terrain.surfaces:
            heights = surface.vertices[:, 2][surface.triangles.T] - level
            bottom, top = heights.min(axis=0), heights.max(axis=0)
            is_listed = (top > -2 * tolerance) & (bottom < height)
            if surface is terrain.floors:
                is_listed &= np.maximum(top, -bottom) > tolerance
            faces = np.flatnonzero(is_listed)
            shadows.append(surface.corners(faces) * np.array([1, 1, 0], "f4"))
            are_walls.append((bottom[faces] < knee) & (top[faces] > knee) & (surface is not terrain.floors))
        corners, is_wall = findable(np.concatenate(shadows), np.concatenate(are_walls))
        self._is_wall = is_wall.tolist()
        self._nearest = Surface(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), is_wall).nearest

    def nearest_wall(self, x: float, y: float) -> tuple[Point, float] | None:
        """The way from it and its distance, unless something else is nearer, such as a kerb, a ledge or a beam."""
        point, _, face, distance = self._nearest((x, y, 0.0))
        if not (distance and self._is_wall[face]):
            return None
        return ((x - point.x) / distance, (y - point.y) / distance, 0.0), distance

    def nearest_walls(self, points: Array, within: Array) -> tuple[Array, Array]:
        """The same for many points, with a distance of 0 in place of None. Knowing a bound on each saves time."""
        places, is_wall = (points * (1, 1, 0)).tolist(), self._is_wall
        hits = zip(places, map(self._nearest, places, within.tolist()))
        nearest = chain.from_iterable(hit[:] if hit and is_wall[face] else point for point, (hit, _, face, _) in hits)
        offsets = (points - np.fromiter(nearest, float, points.size).reshape(-1, 3)) * (1, 1, 0)
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        return offsets / np.maximum(distances, 1e-30)[:, None], distances

    def is_clear(self, start: Point, end: Point, radius: float) -> bool:
        """Whether a disc can slide from one place to another with a little to spare."""
        (x, y, _), dx, dy = start, end[0] - start[0], end[1] - start[1]
        length, nearest, share = math.hypot(dx, dy), self._nearest, 0.0
        while share < 1:
            room = nearest((x + dx * share, y + dy * share, 0.0), math.hypot(length * (1 - share), 1.1 * radius))[3]
            if room is None:
                break
            if room < 1.03 * radius or not length:
                return False
            share += math.sqrt(room * room - radius * radius) / length
        return True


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
