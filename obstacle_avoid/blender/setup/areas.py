"""Where Scatter may put a copy. Each area proposes a spot for a body, at random."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...collision.capsule import Capsule
from ...collision.clearance import SKIN, UP, Clearance
from ...collision.meshes import Piece, merged
from ...collision.surface import Surface, face_normals
from ...collision.terrain import DEFAULT_SLOPE
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ...maths.vectors import lengths, random_offset
from ..evaluation import evaluate
from ..meshes import MeshReader, array_of


class Area(Protocol):
    def propose(self, body: Capsule, origin: Array, random: np.random.Generator) -> Clearance | None:
        """`origin` is that of the body's scenery."""


class Disc:
    def __init__(self, centre: Vector, radius: float) -> None:
        self._centre, self._radius = np.array(centre), radius

    def propose(self, body: Capsule, origin: Array, random: np.random.Generator) -> Clearance | None:
        offset = random_offset(random, self._radius)
        (x, y, z), distance = (self._centre - origin + offset).tolist(), math.hypot(*offset)
        if not body.grounded:
            return body.stand(x, y, z)
        # The floor below the centre's level, unless the ground has risen above it here.
        ground = body.terrain.ground(x, y, z + body.step_height, z - body.height - distance)
        ground = ground or body.terrain.ground(x, y, z + distance, z)
        return ground and body.measure(ground)


class OnMesh:
    """The floor at or under its gentle faces, so that a plane with the Ignore role can mark out an area."""

    def __init__(self, obj: Object) -> None:
        self._anchor, self._surface = _, surface = surface_of_object(obj)
        a, b, c = self._corners = surface.vertices[surface.triangles.T].astype(float)
        rising = np.abs(face_normals(surface.vertices, surface.triangles)[0][:, 2])
        self._areas = np.cumsum(lengths(np.cross(b - a, c - a)) * (rising > math.cos(DEFAULT_SLOPE)))
        if not self._areas[-1]:
            raise SetupError(f'"{obj.name}" has no face that is level enough to stand on. Choose a floor')

    def propose(self, body: Capsule, origin: Array, random: np.random.Generator) -> Clearance | None:
        corners = self._corners[:, self._areas.searchsorted(random.uniform(0, self._areas[-1]))]
        point = random.dirichlet(np.ones(3)) @ corners
        is_underside = self._surface.ray((point + np.array([0, 0, SKIN * body.radius])).tolist(), UP, body.height)[0]
        return None if is_underside else spot_under(body, point + self._anchor - origin)


class InVolume:
    """Inside a closed mesh, or the cube or the sphere that an empty is drawn as."""

    def __init__(self, obj: Object) -> None:
        self._matrix, self._mesh = array_of(obj.matrix_world), None if obj.type == "EMPTY" else surface_of_object(obj)
        self._is_ball = obj.type == "EMPTY" and obj.empty_display_type == "SPHERE"
        corners = np.array(obj.bound_box) if self._mesh else np.array([[-1] * 3, [1] * 3]) * obj.empty_display_size
        self._low, self._high = corners.min(axis=0), corners.max(axis=0)

    def propose(self, body: Capsule, origin: Array, random: np.random.Generator) -> Clearance | None:
        local = random.uniform(self._low, self._high)
        point = transformed(self._matrix, local)
        if (self._is_ball and lengths(local) > self._high[0]) or not self._encloses(point):
            return None
        return spot_under(body, point - origin - (0, 0, body.height / 2 * body.flies))

    def _encloses(self, point: Array) -> bool:
        """By the number of faces above it, since their winding cannot be trusted."""
        if self._mesh is None:
            return True
        (anchor, surface), count = self._mesh, 0
        start, nudge = Vector((point - anchor).tolist()), Vector(UP) * 1e-5 * float(np.ptp(surface.vertices))
        while (hit := surface.ray(start, UP)[0]) is not None:
            start, count = hit + nudge, count + 1
        return count % 2 == 1


def spot_under(body: Capsule, point: Array) -> Clearance | None:
    x, y, z = point.tolist()
    if not body.grounded:
        return body.stand(x, y, z)
    ground = body.support.ground(x, y, z + body.step_height, z - 2 * body.height)
    return ground and body.measure(ground)


def surface_of_object(obj: Object) -> tuple[Array, Surface]:
    """Its origin, and its faces relative to that."""
    mesh = MeshReader().read(obj.evaluated_get(evaluate())) if obj.type == "MESH" else None
    if mesh is None:
        raise SetupError(f'"{obj.name}" has no faces to scatter by. Choose a mesh')
    matrix = array_of(obj.matrix_world)
    return matrix[:3, 3], Surface(*merged([Piece(obj.name, mesh, matrix, "AUTO")], matrix[:3, 3]))
