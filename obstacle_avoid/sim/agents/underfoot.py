"""The triangle under each walker. While a walker stays on it, its plane gives the height and no ray is needed."""

from __future__ import annotations

from itertools import chain
from typing import NamedTuple

import numpy as np

from ...collision.terrain import NO_FACE, GroundHit
from ...maths.arrays import Array
from ...maths.vectors import dot
from .crowd import Crowd


class Underfoot(NamedTuple):
    hits: Array  # a row per agent, with the fields of the GroundHit at which it came onto the triangle
    edges: Array  # lines (a, b, c) round the triangle, positive inside

    @classmethod
    def unknown(cls, count: int) -> Underfoot:
        hits, edges = np.zeros((count, len(GroundHit._fields)), order="F"), np.zeros((count, 3, 3), order="F")
        hits[:, FACE], edges[:, :, 2] = np.nan, 1
        return cls(hits, edges)

    def hit_at(self, index: int, x: float, y: float, z: float) -> GroundHit:
        slope_x, slope_y, face = self.hits[index, SLOPE.start :].tolist()
        return GroundHit(x, y, z, slope_x, slope_y, int(face))

    def onto_planes(self, points: Array, grounded: Array) -> tuple[Array, Array]:
        """Each walker's point put on the plane of its triangle, and whether it is inside that triangle."""
        hits, edges, points = self.hits, self.edges, np.copy(points)
        np.copyto(points[:, 2], hits[:, 2] + dot(points[:, :2] - hits[:, :2], hits[:, SLOPE]), where=grounded)
        return points, (dot(edges[:, :, :2], points[:, None, :2]) + edges[:, :, 2]).min(axis=1) >= 0


SLOPE, FACE = slice(3, 5), 5  # columns of the hits


def with_feet(before: Underfoot, crowd: Crowd, feet: dict[int, GroundHit]) -> Underfoot:
    if not feet:
        return before
    indices, hits, edges = np.array(list(feet)), np.copy(before.hits), before.edges
    hits[indices] = np.fromiter(chain.from_iterable(feet.values()), float).reshape(len(feet), -1)
    if len(moved := indices[(before.hits[indices, FACE] != hits[indices, FACE]) & crowd.grounded[indices]]):
        edges, is_known = np.copy(edges), hits[moved, FACE] > NO_FACE
        edges[moved[~is_known]] = (0, 0, -1)  # over a gap, every move is checked
        for terrain, is_on_it in crowd.terrains.items():
            own = moved[is_known & is_on_it[moved]]
            edges[own] = edge_lines(terrain.floors.corners(hits[own, FACE].astype(int)).astype(float))
    return Underfoot(hits, edges)


def edge_lines(corners: Array) -> Array:
    (x, y, _), (next_x, next_y, _) = corners.T, corners.T.take([1, 2, 0], axis=1)
    a, b = y - next_y, next_x - x
    c = -(a * x + b * y)
    return (np.array([a, b, c]) * np.sign(c[0] + c[1] + c[2])).T
