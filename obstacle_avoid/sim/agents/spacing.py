"""The guard between agents: pairs are pushed apart before they move, and held back if that was not enough."""

from __future__ import annotations

import numpy as np

from ...collision.clearance import SKIN
from ...maths.arrays import Array
from ...maths.vectors import TINY, capped, dot, lengths, scatter_add
from .neighbours import Pairs
from .state import Agents

PASSES = 3
LIMIT = 1 + SKIN / 3  # of the sum of two radii, which leaves room for thinned keys


def pushed_apart(agents: Agents, step: Array, pairs: Pairs, mobility: Array) -> Array:
    """Steps after which no pair is within its skin, as far as a few passes and the agents' speeds allow."""
    wanted = pairs.span * (1 + SKIN)
    longest = np.maximum(1.03 * agents.pace * agents.dt, lengths(step))
    for _ in range(PASSES):
        offset = pairs.offsets(agents.position + step)
        distance = lengths(offset)
        close = np.flatnonzero(distance < 0.999 * wanted)
        if not len(close):
            break
        first, second, offset, distance = pairs.first[close], pairs.second[close], offset[close], distance[close]
        offset[distance == 0] = (1e-9, 0, 0)  # copies that were never moved
        push = offset * ((wanted[close] - distance) / np.maximum(distance, 1e-9))[:, None]
        share = (mobility[first] / (mobility[first] + mobility[second]))[:, None]
        pushes = np.concatenate([push * -share, push * (1 - share)])
        step = capped(step + scatter_add(np.concatenate([first, second]), pushes, agents.count) * agents.axes, longest)
    return step


def to_hold_back(agents: Agents, start: Array, pairs: Pairs) -> Array:
    """The agents that must stay where they were, for no pair to overlap at any moment of the frame."""
    limit, before = pairs.span * LIMIT, pairs.offsets(start)
    was_apart = lengths(before) >= limit  # a pair that began in overlap is left to work itself loose
    held, end = np.zeros(agents.count, bool), agents.position
    while True:
        change = pairs.offsets(end) - before
        moment = (-dot(before, change) / np.maximum(dot(change, change), TINY)).clip(0, 1)
        is_bad = (lengths(before + change * moment[:, None]) < limit) & was_apart
        if not is_bad.any():
            return np.flatnonzero(held)
        held[pairs.first[is_bad]] = held[pairs.second[is_bad]] = True
        end = np.where(held[:, None], start, agents.position)
