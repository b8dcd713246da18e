"""Sorting the collected geometry into still scenery and movers."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...collision.meshes import Mesh, Piece, merged
from ...collision.movers import Mover
from ...collision.terrain import Scenery
from ...maths.arrays import Array
from ..evaluation import fps_of, metre_of
from ..meshes import digest_of
from ..properties import ACTOR_ROLES
from . import cache
from .geometry import MeshInstance
from .timeline import Timeline

ByFrame = dict[int, Piece]


def read_obstacles(
    items: list[MeshInstance], timeline: Timeline, locked_actors: dict[Object, list[Piece]], actors: list[Object]
) -> tuple[Scenery, list[Mover]]:
    """`locked_actors` are the actors that are not being baked. `actors` are all of them."""
    count, recorded = len(timeline.frames), {owner for owner, _ in timeline.pieces}
    still = [item.piece for item in items if item.piece.role not in ACTOR_ROLES and item.owner not in recorded]
    moving, locked = {}, {(actor, ()): rigid(actor, pieces, timeline) for actor, pieces in locked_actors.items()}
    for (owner, instance), frames in (*timeline.pieces.items(), *locked.items()):
        if len(frames) == count and len(set(map(cache.content, frames.values()))) == 1:
            still.append(frames[0])
        else:
            moving[f"{owner.name_full} {instance}"] = frames
    scenery = cache.scenery_of(still, actors, metre_of(timeline.scene))
    return scenery, [
        as_mover(key, moving[key], count, scenery.origin, fps_of(timeline.scene)) for key in sorted(moving)
    ]


def rigid(actor: Object, pieces: list[Piece], timeline: Timeline) -> ByFrame:
    """An actor in its first pose throughout. A tree for every frame of a walk cycle would cost more than the bake."""
    matrices = np.broadcast_to(timeline.matrices(actor), (len(timeline.frames), 4, 4))
    vertices, triangles, _ = merged(pieces, matrices[0, :3, 3])
    vertices = (vertices @ np.linalg.pinv(matrices[0, :3, :3]).T).astype("f4")
    mesh = Mesh(vertices, triangles, digest_of(vertices, triangles))
    return {frame: Piece(actor.name_full, mesh, matrix, "OBSTACLE") for frame, matrix in enumerate(matrices)}


def as_mover(key: str, frames: ByFrame, count: int, origin: Array, fps: float) -> Mover:
    any_piece = next(iter(frames.values()))
    matrices = np.array([frames.get(frame, any_piece).matrix for frame in range(count)])
    matrices[:, :3, 3] -= origin
    meshes = [frames[frame].mesh if frame in frames else None for frame in range(count)]
    return Mover(any_piece.name, key, meshes, matrices, fps)
