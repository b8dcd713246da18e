"""Scenery sorted into what carries and what blocks, for one slope limit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array, Point
from .boundary_edges import boundary_slivers
from .meshes import Piece, merged
from .surface import Surface, face_normals

DOWN = (0.0, 0.0, -1.0)
NO_FACE = -1
DEFAULT_SLOPE = math.radians(50)


class GroundHit(NamedTuple):
    x: float
    y: float
    z: float
    slope_x: float = 0.0  # the ground's rise per unit of x
    slope_y: float = 0.0
    face: int = NO_FACE


class Terrain:
    """Three trees, in coordinates relative to `origin`.

    `floors` holds the gentle faces, ceilings among them. `walls` holds the steep faces and the floors' boundary edges,
    so the floor is unbroken as far as the nearest wall. `barriers` holds all that has the Obstacle role.
    """

    def __init__(self, pieces: Sequence[Piece], origin: Array, max_slope: float) -> None:
        self.pieces = pieces
        self.min_floor_normal = math.cos(max_slope)
        self.max_gradient = math.tan(max_slope)
        vertices, triangles, owners = merged(pieces, origin)
        normals, has_area = face_normals(vertices, triangles)
        barrier = np.array([piece.role == "OBSTACLE" for piece in pieces], bool)[owners] & has_area
        floor = has_area & ~barrier & (np.abs(normals[:, 2]) >= self.min_floor_normal - 1e-4)
        wall = has_area & ~barrier & ~floor
        self.barriers = Surface(vertices, triangles[barrier], owners[barrier])
        self.floors = Surface(vertices, triangles[floor], owners[floor])

        slivers, faces = boundary_slivers(vertices, triangles[floor], np.sign(normals[floor, 2]), triangles[wall])
        sliver_triangles = len(vertices) + np.arange(3 * len(faces), dtype="i4").reshape(-1, 3)
        vertices = np.concatenate([vertices, slivers.reshape(-1, 3)])
        solid = face_normals(vertices, sliver_triangles)[1]
        self.walls = Surface(
            vertices,
            np.concatenate([triangles[wall], sliver_triangles[solid]]),
            np.concatenate([owners[wall], owners[floor][faces[solid]]]),
        )
        self.surfaces = [surface for surface in (self.walls, self.barriers, self.floors) if surface]

    def ground(self, x: float, y: float, top: float, bottom: float) -> GroundHit | None:
        """The highest floor between two heights."""
        point, normal, face, _ = self.floors.ray((x, y, top), DOWN, top - bottom)
        if point is None:
            return None
        nx, ny, nz = normal[:]
        return GroundHit(x, y, point.z, -nx / nz, -ny / nz, face)

    def ground_near(self, point: Point, limit: float) -> GroundHit | None:
        """The nearest point of any floor."""
        nearest, normal, face, _ = self.floors.nearest(point, limit)
        if nearest is None:
            return None
        (x, y, z), (nx, ny, nz) = nearest[:], normal[:]
        return GroundHit(x, y, z, -nx / nz, -ny / nz, face)

    def name_near(self, surface: Surface, point: Point) -> str:
        return self.piece_at(surface, surface.nearest(point)[2]).name

    def piece_at(self, surface: Surface, face: int) -> Piece:
        return self.pieces[surface.owners[face]]


class Scenery:
    """All still pieces, with a Terrain for each slope limit that is asked for."""

    MAX_TERRAINS = 4

    def __init__(self, pieces: Sequence[Piece], origin: Array) -> None:
        self.pieces, self.origin = pieces, origin
        self._terrains: dict[float, Terrain] = {}

    def terrain(self, max_slope: float = DEFAULT_SLOPE) -> Terrain:
        key = round(max_slope, 3)
        if key not in self._terrains:
            if len(self._terrains) == self.MAX_TERRAINS:
                del self._terrains[next(iter(self._terrains))]
            self._terrains[key] = Terrain(self.pieces, self.origin, key)
        return self._terrains[key]
