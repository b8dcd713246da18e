"""Scenery sorted into what carries and what blocks, for one slope limit."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array, Point
from .boundary_edges import boundary_slivers
from .meshes import PLAIN, Piece, merged
from .pavings import Pavings
from .regions import probe_count, regions_of
from .surface import DOWN, UP, Geometry, Surface, face_normals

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
    """What casts, sensors and planners know of the scenery.

    `floors` holds the gentle faces, ceilings among them. `walls` holds the steep faces and the floors' boundary edges,
    so the floor is unbroken as far as the nearest wall. `barriers` holds all that has the Obstacle role. `footing` is
    what can be stood on: the floors, and those of things that are passing by.
    """

    region_probes = 0

    def __init__(
        self, walls: Geometry, barriers: Geometry, floors: Geometry, footing: Geometry, max_slope: float
    ) -> None:
        self.walls, self.barriers, self.floors, self.footing = walls, barriers, floors, footing
        self.max_slope, self.min_floor_normal, self.max_gradient = max_slope, math.cos(max_slope), math.tan(max_slope)

    def ground(self, x: float, y: float, top: float, bottom: float) -> GroundHit | None:
        """The highest floor between two heights."""
        point, normal, face, _ = self.footing.ray((x, y, top), DOWN, top - bottom)
        if point is None:
            return None
        nx, ny, nz = normal[:]
        return tuple.__new__(GroundHit, (x, y, point.z, -nx / nz, -ny / nz, face))  # twice as fast as its own

    def ground_near(self, point: Point, limit: float) -> GroundHit | None:
        """The nearest point of any floor."""
        nearest, normal, face, _ = self.footing.nearest(point, limit)
        if nearest is None:
            return None
        (x, y, z), (nx, ny, nz) = nearest[:], normal[:]
        return GroundHit(x, y, z, -nx / nz, -ny / nz, face)


class MeshTerrain(Terrain):
    """Three trees, in coordinates relative to `origin`. `up` is another than Z only in a mover's own space."""

    walls: Surface
    barriers: Surface
    floors: Surface

    def __init__(self, pieces: Sequence[Piece], origin: Array, max_slope: float, up: Array | Point = UP) -> None:
        vertices, triangles, owners = merged(pieces, origin)
        normals, has_area = face_normals(vertices, triangles)
        rising = normals @ np.array(up, "f4")
        barrier = np.array([piece.role == "OBSTACLE" for piece in pieces], bool)[owners] & has_area
        floor = has_area & ~barrier & (np.abs(rising) >= math.cos(max_slope) - 1e-4)
        wall = has_area & ~barrier & ~floor
        barriers, floors = (Surface(vertices, triangles[own], owners[own], pieces) for own in (barrier, floor))

        # A paving's edges count too, so that a route's grid is fine there.
        groups = np.array([(index + 1) * (piece.paving != PLAIN) for index, piece in enumerate(pieces)], "u8")
        groups = groups.repeat([len(piece.mesh.vertices) for piece in pieces])
        slivers, faces = boundary_slivers(vertices, triangles[floor], np.sign(rising[floor]), triangles[wall], groups)
        sliver_triangles = len(vertices) + np.arange(3 * len(faces), dtype="i4").reshape(-1, 3)
        vertices = np.concatenate([vertices, slivers.reshape(-1, 3)])
        solid = face_normals(vertices, sliver_triangles)[1]
        walls = Surface(
            vertices,
            np.concatenate([triangles[wall], sliver_triangles[solid]]),
            np.concatenate([owners[wall], owners[floor][faces[solid]]]),
            pieces,
        )
        super().__init__(walls, barriers, floors, floors, max_slope)
        self.surfaces = [surface for surface in (walls, barriers, floors) if surface]
        self.regions, self.region_probes = (
            cache(partial(regions_of, floors)),
            probe_count(len(floors.triangles), len(faces)),
        )

    @cached_property
    def floor_area(self) -> float:
        a, b, c = self.floors.vertices[self.floors.triangles.T]
        return float(np.linalg.norm(np.cross(b - a, c - a), axis=1).sum()) / 2


class Scenery:
    """All still pieces, with a Terrain for each slope limit that is asked for."""

    MAX_TERRAINS = 4

    def __init__(self, pieces: Sequence[Piece], origin: Array) -> None:
        self.pieces, self.origin = pieces, origin
        self._terrains: dict[float, MeshTerrain] = {}

    @cached_property
    def pavings(self) -> Pavings:
        return Pavings(self.pieces, self.origin)

    def terrain(self, max_slope: float = DEFAULT_SLOPE) -> MeshTerrain:
        key = round(max_slope, 3)
        if key not in self._terrains:
            if len(self._terrains) == self.MAX_TERRAINS:
                del self._terrains[next(iter(self._terrains))]
            self._terrains[key] = MeshTerrain(self.pieces, self.origin, key)
        return self._terrains[key]
