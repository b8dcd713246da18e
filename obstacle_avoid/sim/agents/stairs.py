"""Which walkers are on a flight of stairs, and so go at their Stair Pace."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from .clearances import Surroundings
from .crowd import Crowd


def on_stairs(crowd: Crowd, before: Array, heading: Array, around: Surroundings) -> Array:
    """A flight begins where two risers lead the same way, so a kerb is none. It lasts while there is one near."""
    params, clearances, found = crowd.params.stairs, around.clearances, np.zeros(crowd.count, bool)
    may_be = clearances.free_ground_radius - clearances.used(around.position) < params.nearness * crowd.height
    for index in np.flatnonzero(may_be & crowd.grounded & ~clearances.is_on_tile).tolist():
        (body, here), (dx, dy, _) = around.of(index), (heading[index] * params.stride * crowd.height[index]).tolist()
        risers = body.support.count_risers(here.foot, dx, dy, params.strides_ahead)
        risers -= body.support.count_risers(here.foot, -dx, -dy, params.strides_behind)
        found[index] = abs(risers) >= (1 if before[index] else 2)
    return found
