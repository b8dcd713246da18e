"""Still and moving scenery as one Terrain, so that casts, sensors and planners need not tell them apart."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from mathutils import Matrix, Vector

from ..maths.arrays import Point
from .meshes import Piece
from .surface import FAR, UP, Found, Surface
from .terrain import NO_FACE, MeshTerrain, Terrain

FLUSH = 0.05  # of the distance searched. A moving floor that is level with a still one, as a turntable is, carries


class Placed(NamedTuple):
    """Something that moves, as it stands on one frame. Its trees stay in its own space."""

    key: str
    terrain: MeshTerrain
    to_local: Matrix  # rigid, and frozen


class JoinedSurface:
    """The faces of the still part keep their numbers, and the others are numbered below NO_FACE."""

    def __init__(self, still: Surface, moving: Iterable[tuple[Surface, Matrix]]) -> None:
        self._still = still
        self._parts = [(own, to_local, to_local.inverted(), to_local.to_3x3()) for own, to_local in moving if own]

    def __bool__(self) -> bool:
        return bool(self._still or self._parts)

    def nearest(self, point: Point | Vector, limit: float = FAR, /) -> Found:
        best, place = self._still.nearest(point, limit), Vector(point)
        for index, (surface, to_local, _, _) in enumerate(self._parts):
            found = surface.nearest(to_local @ place, limit if best[3] is None else best[3])
            best = best if found[0] is None else self._in_world(index, found)
        return best

    def ray(self, origin: Point | Vector, direction: Point | Vector, limit: float = FAR, /) -> Found:
        best, start, way = self._still.ray(origin, direction, limit), Vector(origin), Vector(direction)
        for index, (surface, to_local, _, rotation) in enumerate(self._parts):
            found = surface.ray(to_local @ start, rotation @ way, limit if best[3] is None else best[3])
            best = best if found[0] is None else self._in_world(index, found)
        return best

    def within(self, point: Point | Vector, limit: float, /) -> list[Found]:
        return self._still.within(point, limit) + [
            self._in_world(index, found)
            for index, (surface, to_local, _, _) in enumerate(self._parts)
            for found in surface.within(to_local @ Vector(point), limit)
        ]

    def distance(self, point: Point | Vector, limit: float) -> float:
        apart = self.nearest(point, limit)[3]
        return limit if apart is None else apart

    def cuts(self, corners: Sequence[Vector], faces: Sequence[Sequence[int]]) -> bool:
        return self._still.cuts(corners, faces) or any(
            surface.cuts([to_local @ corner for corner in corners], faces) for surface, to_local, _, _ in self._parts
        )

    def piece_of(self, face: int) -> Piece:
        if face > NO_FACE:
            return self._still.piece_of(face)
        face, index = divmod(NO_FACE - 1 - face, len(self._parts))
        return self._parts[index][0].piece_of(face)

    def _in_world(self, index: int, found: Found) -> Found:
        (_, _, to_world, rotation), (point, normal, face, distance) = self._parts[index], found
        return to_world @ point, normal @ rotation, NO_FACE - 1 - index - face * len(self._parts), distance


def joined(still: MeshTerrain, solids: Sequence[Placed], floors: Sequence[Placed] = ()) -> Terrain:
    """`solids` are scenery like any other. `floors` can be stood on, but are not in the way."""
    if not (solids or floors):
        return still
    return Terrain(
        JoinedSurface(still.walls, ((solid.terrain.walls, solid.to_local) for solid in solids)),
        JoinedSurface(still.barriers, ((solid.terrain.barriers, solid.to_local) for solid in solids)),
        JoinedSurface(still.floors, ((solid.terrain.floors, solid.to_local) for solid in solids)),
        JoinedSurface(still.floors, ((own.terrain.floors, own.to_local) for own in (*solids, *floors))),
        still.max_slope,
    )


def carrier_under(still: MeshTerrain, floors: Sequence[Placed], point: Point, limit: float) -> str | None:
    """The key of the moving floor that a point rests on, if one within `limit` is as near as the still ground."""
    to_still = still.floors.distance(point, limit)
    least, carrier = min(to_still + FLUSH * limit, limit), None
    for key, terrain, to_local in floors:
        place, up = to_local @ Vector(point), to_local.to_3x3() @ Vector(UP)
        _, normal, face, apart = terrain.floors.nearest(place, least)
        if apart is None:
            continue
        # The underside of a box that slides over the ground is level with it too, once the box has run into someone.
        middle = Vector(terrain.floors.corners(np.array([face]))[0].mean(axis=0))  # a ray from an edge could miss
        if not (to_still < limit and normal.dot(up) < 0 and terrain.floors.ray(middle + up * limit, up)[0]):
            least, carrier = apart, key
    return carrier
