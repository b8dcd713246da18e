"""The guard between agents: pairs are pushed apart before they move, and held back if that was not enough."""

from __future__ import annotations

import numpy as np

from ...collision.capsule import SKIN
from ...collision.scenery import Array
from ..polyline import dots, norms
from .neighbours import offsets, summed
from .state import Agents

PASSES = 3
LIMIT = 1 + SKIN / 3  # of the sum of two radii, which leaves room for thinned keys


def pushed_apart(agents: Agents, step: Array, first: Array, second: Array, mobility: Array) -> Array:
    """Steps after which no pair is within its skin, as far as a few passes and the agents' speeds allow."""
    wanted = (agents.radius[first] + agents.radius[second]) * (1 + SKIN)
    share = mobility[first] / (mobility[first] + mobility[second])
    longest = np.maximum(1.03 * agents.pace * agents.dt, norms(step))
    for _ in range(PASSES):
        offset = offsets(agents, agents.position + step, first, second)
        distance = norms(offset)
        close = np.flatnonzero(distance < 0.999 * wanted)
        if not len(close):
            break
        offset, distance = offset[close], distance[close]
        offset[distance == 0] = (1e-9, 0, 0)  # copies that were never moved
        push = offset * ((wanted[close] - distance) / np.maximum(distance, 1e-9))[:, None]
        pushes = np.concatenate([push * -share[close, None], push * (1 - share[close, None])])
        step = step + summed(np.concatenate([first[close], second[close]]), pushes, agents.count) * agents.axes
        step *= np.minimum(1, longest / np.maximum(norms(step), 1e-30))[:, None]
    return step


def to_hold_back(agents: Agents, start: Array, first: Array, second: Array) -> Array:
    """The agents that must stay where they were, for no pair to overlap at any moment of the frame."""
    limit = (agents.radius[first] + agents.radius[second]) * LIMIT
    before = offsets(agents, start, first, second)
    held, end = np.zeros(agents.count, bool), agents.position
    while True:
        change = offsets(agents, end, first, second) - before
        moment = np.clip(-dots(before, change) / np.maximum(dots(change, change), 1e-30), 0, 1)
        # A pair that began in overlap is left to work itself loose.
        is_bad = (norms(before + change * moment[:, None]) < limit) & (norms(before) >= limit)
        if not is_bad.any():
            return np.flatnonzero(held)
        held[first[is_bad]] = held[second[is_bad]] = True
        end = np.where(held[:, None], start, agents.position)
