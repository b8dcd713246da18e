"""Whether an actor may appear: nobody and nothing that moves is in its place, or is about to be."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

import numpy as np
from mathutils import Vector

from ...maths.arrays import Array
from ...maths.vectors import direction, lengths
from ..shot import ActorSpec, Shot
from .whereabouts import Whereabouts

DISCS = 8  # that cover the ground which an actor takes up
MOMENTS = 7  # at which the moving scenery is looked at


def admitted(
    shot: Shot,
    due: Iterable[tuple[ActorSpec, Whereabouts]],
    present: Iterable[tuple[ActorSpec, Whereabouts]],
    frame: int,
) -> Iterator[str]:
    """The names of those that may, of some that are taken in turn."""
    taken = np.vstack([np.empty((0, 5)), *(ground_used(shot, *own) for own in present)])
    refused = set()
    for actor, now in due:
        if (start := (now.position.tobytes(), actor.size)) in refused:  # many may wait at one entrance
            continue
        own = ground_used(shot, actor, now)
        own[:, 3] += shot.params.directing.entrance_gap * actor.half_width
        offsets = taken[:, None, :3] - own[:, :3]
        is_level = (offsets[..., 2] < own[:, 4]) & (-offsets[..., 2] < taken[:, None, 4])
        overlaps = is_level & (lengths(offsets[..., :2]) < taken[:, None, 3] + own[:, 3])
        if overlaps.any() or meets_movers(shot, actor, own, frame):
            refused.add(start)
        else:
            taken = np.vstack([taken, ground_used(shot, actor, now)])
            yield actor.name


def ground_used(shot: Shot, actor: ActorSpec, now: Whereabouts) -> Array:
    """Upright discs, from its tail to where its nose will be: a row each of x, y, z, radius and height."""
    axis = direction(now.yaw) * (actor.half_length - actor.half_width / 2) * (actor.half_length > actor.half_width)
    axis *= -1 if axis @ now.velocity < 0 else 1
    end = axis + now.velocity * shot.params.directing.entrance_time
    centres = now.position + np.linspace(-axis, end, DISCS)
    return np.column_stack([centres, np.tile((actor.half_width, actor.height), (DISCS, 1))])


def meets_movers(shot: Shot, actor: ActorSpec, discs: Array, frame: int) -> bool:
    last, radius = frame + round(shot.params.directing.entrance_time * shot.fps), discs.item(0, 3)
    middles = np.unique(discs[:, :3], axis=0) + np.array([0, 0, actor.height / 2])
    for mover, row in shot.movers.near(frame, last, middles - radius, middles + radius):
        for moment in np.linspace(frame, last, MOMENTS).astype(int).tolist():
            if placed := mover.placed(moment, actor.max_slope):
                point = placed.to_local @ Vector(middles[row])
                if any(own.distance(point, radius) < radius for own in (placed.terrain.walls, placed.terrain.barriers)):
                    return True
    return False
