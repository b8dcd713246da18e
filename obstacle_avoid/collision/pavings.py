"""The floors that have a cost or a surface speed. Everywhere else, the ground is plain."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ..maths.arrays import Array, Point
from .meshes import PLAIN, Paving, Piece, merged
from .surface import DOWN, Geometry, Surface, face_normals

FLUSH = 1e-3  # of the height searched. Of two floors that are as level as that, the one that is not plain counts


class Pavings:
    def __init__(self, pieces: Sequence[Piece], origin: Array) -> None:
        paved = [piece for piece in pieces if piece.paving != PLAIN and piece.role != "OBSTACLE"]
        vertices, triangles, owners = merged(paved, origin)
        has_area = face_normals(vertices, triangles)[1]
        self._surface = Surface(vertices, triangles[has_area], owners[has_area], paved)
        corners = [(points.min(axis=0), points.max(axis=0)) for piece in paved for points in [piece.world_vertices()]]
        self._low, self._high = (np.reshape(corners, (-1, 2, 3)) - origin).swapaxes(0, 1)
        speeds = np.array([math.hypot(*piece.paving.velocity) for piece in paved])
        self._is_walkway, self.top_speed = speeds > 0, float(speeds.max(initial=0))
        self._walkway_boxes = np.hstack([self._low[:, :2], self._high[:, :2]])[self._is_walkway].tolist()
        self.least_cost = min([1.0, *(piece.paving.cost for piece in paved)])

    def __bool__(self) -> bool:
        return bool(self._surface)

    def are_near(self, start: Point, end: Point, reach: float) -> bool:
        """Whether any may lie within reach of a line, seen from above."""
        low, high = np.minimum(start, end) - reach, np.maximum(start, end) + reach
        return bool(((self._low < high) & (self._high > low))[:, :2].all(axis=1).any())

    def may_cross_walkway(self, start: Point, end: Point) -> bool:
        """Seen from above. A search asks this of each edge, so it does without NumPy."""
        (x0, y0, _), (x1, y1, _) = start, end
        for left, front, right, back in self._walkway_boxes:
            if min(x0, x1) < right and max(x0, x1) > left and min(y0, y1) < back and max(y0, y1) > front:
                return True
        return False

    def may_carry(self, feet: Array, reach: Array) -> Array:
        """For each place, whether it is within reach of a walkway's box."""
        low, high = self._low[self._is_walkway, None], self._high[self._is_walkway, None]
        return (np.maximum(low - feet, feet - high).max(axis=2) < reach).any(axis=0)

    def at(self, floors: Geometry, point: Point, reach: float) -> Paving:
        """That of the topmost floor within `reach` of a point's height."""
        return self._topmost(floors, point, reach)[0]

    def velocity_at(self, floors: Geometry, point: Point, reach: float) -> Point:
        """Its level part. The speed is along the surface."""
        (_, (x, y)), (nx, ny, nz) = self._topmost(floors, point, reach)
        share = 1 / math.hypot(1, (nx * x + ny * y) / (nz * math.hypot(x, y))) if x or y else 0.0
        return x * share, y * share, 0.0

    def _topmost(self, floors: Geometry, point: Point, reach: float) -> tuple[Paving, Point]:
        top = point[0], point[1], point[2] + reach
        _, normal, face, depth = self._surface.ray(top, DOWN, 2 * reach)
        if face is None or not normal.z or floors.ray(top, DOWN, max(depth - FLUSH * reach, 0.0))[0] is not None:
            return PLAIN, DOWN
        return self._surface.piece_of(face).paving, normal[:]
