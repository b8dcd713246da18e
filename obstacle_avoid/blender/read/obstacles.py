"""Sorting the collected geometry into still scenery and movers."""

from __future__ import annotations

from dataclasses import replace
from functools import cached_property

import numpy as np
from bpy.types import Object

from ...collision.joined import Placed, joined
from ...collision.movers import Track
from ...collision.moving_scenery import MovingScenery
from ...collision.still import IDENTITY
from ...collision.terrain import MeshTerrain, Terrain
from ...maths.arrays import Array
from ..evaluation import fps_of, metre_of
from ..properties import ACTOR_ROLES
from ..roles import is_actor
from . import cache
from .geometry import MeshInstance
from .pavings import is_paved, paving_of
from .reach import Reach, ShapeBoxes, within_reach
from .replays import Replays
from .timeline import Timeline
from .tracks import ABSENT, Shape, Tracks


class Obstacles:
    def __init__(
        self,
        items: list[MeshInstance],
        timeline: Timeline,
        replays: Replays,
        actors: list[Object],
    ) -> None:
        """`actors` are all of them, whether they are being baked or replayed."""
        tracks = timeline.scenery.finish(
            [(replay.actor, Shape(replay.mesh, "OBSTACLE"), replay.matrices, replay.is_hidden) for replay in replays]
        )
        recorded, is_still = {owner for owner, _ in tracks.keys}, tracks.is_still()
        still = [item.piece for item in items if item.piece.role not in ACTOR_ROLES and item.owner not in recorded]
        is_there = (tracks.shape_indices != ABSENT).any(axis=0)
        for index in np.flatnonzero(is_still & is_there).tolist():
            piece = tracks.first_piece(index)
            still.append(replace(piece, paving=paving_of([tracks.keys[index][0]], piece.matrix)))
        moving = dict.fromkeys(tracks.keys[index][0] for index in np.flatnonzero(~is_still).tolist())
        self.warnings = [
            f'"{obj.name}" is animated, so its Cost and Surface Speed do not count. Set them on a still floor, which '
            "may be hidden if it has the Ground role, and give the animated one the Ignore role"
            for obj in moving
            if is_paved(obj) and not is_actor(obj)
        ]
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


def track_of(tracks: Tracks, index: int, origin: Array) -> Track:
    piece, shapes = tracks.first_piece(index), tracks.shape_indices[:, index]
    matrices = tracks.matrices[:, index].astype(float)
    matrices[shapes == ABSENT] = piece.matrix
    matrices[:, :3, 3] -= origin
    meshes = [None if shape == ABSENT else tracks.shapes[shape].mesh for shape in shapes.tolist()]
    return Track(piece.name, f"{piece.name} {tracks.keys[index][1]}", piece.role, meshes, matrices)
