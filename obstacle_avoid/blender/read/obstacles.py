"""Sorting the collected geometry into still scenery and movers."""

from __future__ import annotations

from functools import cached_property

import numpy as np
from bpy.types import Object

from ...collision.joined import Placed, joined
from ...collision.meshes import Mesh, Piece, merged
from ...collision.movers import Track
from ...collision.moving_scenery import MovingScenery
from ...collision.still import IDENTITY
from ...collision.terrain import MeshTerrain, Terrain
from ...maths.arrays import Array
from ..evaluation import fps_of, metre_of
from ..meshes import digest_of
from ..properties import ACTOR_ROLES
from . import cache
from .geometry import MeshInstance
from .reach import Reach, ShapeBoxes, within_reach
from .timeline import Timeline
from .tracks import ABSENT, Shape, Tracks


class Obstacles:
    def __init__(
        self,
        items: list[MeshInstance],
        timeline: Timeline,
        locked_actors: dict[Object, list[Piece]],
        actors: list[Object],
    ) -> None:
        """`locked_actors` are the actors that are not being baked. `actors` are all of them."""
        tracks = timeline.scenery.finish([rigid(actor, pieces, timeline) for actor, pieces in locked_actors.items()])
        recorded, is_still = {owner for owner, _ in tracks.keys}, tracks.is_still()
        still = [item.piece for item in items if item.piece.role not in ACTOR_ROLES and item.owner not in recorded]
        still += map(tracks.first_piece, np.flatnonzero(is_still).tolist())
        self.scenery = cache.scenery_of(still, actors, metre_of(timeline.scene))
        self._tracks, self._is_moving, self._fps = tracks, ~is_still, fps_of(timeline.scene)
        self._first_floors: dict[tuple[int, float], MeshTerrain] = {}

    @cached_property
    def has_movers(self) -> bool:
        return bool(self._is_moving.any())

    def movers_within(self, reach: Reach) -> MovingScenery:
        kept = np.flatnonzero(self._is_moving & within_reach(self._tracks, reach)).tolist()
        tracks = (track_of(self._tracks, index, self.scenery.origin) for index in kept)
        return MovingScenery(sorted(tracks, key=lambda own: own.key), self._fps)

    def first_terrain(self, place: Array, max_slope: float) -> Terrain:
        """With the moving floors that lie over or under a place on the first frame."""
        still, origin = self.scenery.terrain(max_slope), self.scenery.origin
        if not self.has_movers:
            return still
        (low, high), floors = self._first_boxes, []
        is_over = ((low < (place + origin)[:2]) & ((place + origin)[:2] < high)).all(axis=1)
        for index in np.flatnonzero(is_over & self._is_moving).tolist():
            if (key := (index, max_slope)) not in self._first_floors:
                self._first_floors[key] = MeshTerrain([self._tracks.first_piece(index)], origin, max_slope)
            floors.append(Placed("", self._first_floors[key], IDENTITY))
        return joined(still, (), floors)

    @cached_property
    def _first_boxes(self) -> tuple[Array, Array]:
        return ShapeBoxes(self._tracks).swept(slice(1))


def rigid(actor: Object, pieces: list[Piece], timeline: Timeline) -> tuple[Object, Shape, Array]:
    """An actor in its first pose throughout. A tree for every frame of a walk cycle would cost more than the bake."""
    matrices = timeline.matrices(actor)
    vertices, triangles, _ = merged(pieces, matrices[0, :3, 3])
    vertices = (vertices @ np.linalg.pinv(matrices[0, :3, :3]).T).astype("f4")
    return actor, Shape(Mesh(vertices, triangles, digest_of(vertices, triangles)), "OBSTACLE"), matrices


def track_of(tracks: Tracks, index: int, origin: Array) -> Track:
    piece, shapes = tracks.first_piece(index), tracks.shape_indices[:, index]
    matrices = np.where((shapes == ABSENT)[:, None, None], piece.matrix, tracks.matrices[:, index])
    matrices[:, :3, 3] -= origin
    meshes = [None if shape == ABSENT else tracks.shapes[shape].mesh for shape in shapes.tolist()]
    return Track(piece.name, f"{piece.name} {tracks.keys[index][1]}", piece.role, meshes, matrices)
