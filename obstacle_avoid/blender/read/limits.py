"""Sizes past which a bake would exhaust memory or precision. They are checked before anything is allocated."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from itertools import islice

import numpy as np
from bpy.types import Object

from ...errors import SetupError
from ...maths.arrays import Array

MAX_TRIANGLES = 30_000_000
MAX_INSTANCES = 1_000_000
MAX_ACTOR_FRAMES = 25_000_000
MAX_PIECE_FRAMES = 5_000_000  # far pieces count too, since only reading every frame shows that they stay far
MAX_NUMBER = 1e9  # Blender stores an infinite property as the largest finite one


def require_finite(obj: Object, values: Array, noun: str = "position, rotation or scale") -> Array:
    if not np.abs(values).max(initial=0) <= MAX_NUMBER:
        raise SetupError(f'"{obj.name}" has a {noun} that is not a number, or is over {MAX_NUMBER:,.0f}. Correct it')
    return values


def check_triangles(instances: Iterable[tuple[Object, int]]) -> None:
    """Takes each placed mesh's owner and triangle count, and stops as soon as there are too many."""
    by_owner: Counter[Object] = Counter()
    total = 0
    for count, (owner, triangles) in enumerate(instances, 1):
        by_owner[owner] += triangles
        total += triangles
        if total > MAX_TRIANGLES or count > MAX_INSTANCES:
            raise SetupError(
                f"The scenery is over the limit of {MAX_TRIANGLES:,} triangles or {MAX_INSTANCES:,} instances, and "
                f'"{by_owner.most_common(1)[0][0].name}" adds the most. Set its role to Ignore and use a simple '
                "proxy, or choose a Scenery collection"
            )


def check_animated_pieces(owners: Iterable[Object], frames: int) -> None:
    """Takes each animated piece's owner, and stops as soon as there are too many."""
    most = MAX_PIECE_FRAMES // frames
    if len(counted := list(islice(owners, most + 1))) > most:
        raise SetupError(
            f"More than {most:,} animated objects and instances over {frames:,} frames is over the limit of "
            f'{MAX_PIECE_FRAMES:,} piece-frames, and "{Counter(counted).most_common(1)[0][0].name}" adds the most. '
            "Set its role to Ignore, choose a Scenery collection, or shorten the frame range"
        )


def check_actor_frames(actors: int, frames: int) -> None:
    if actors * frames > MAX_ACTOR_FRAMES:
        raise SetupError(
            f"{actors:,} actors over {frames:,} frames is over the limit of {MAX_ACTOR_FRAMES:,} actor-frames. "
            "Shorten the frame range, or bake a selection at a time"
        )
