"""Phase 5, between agents: pairs are pushed apart before they move, and held back if that was not enough."""

from __future__ import annotations

import numpy as np

from ...collision.capsule import FINE_STRIDE, GRAZE
from ...collision.clearance import SKIN
from ...maths.arrays import Array
from ...maths.vectors import TINY, capped, dot, lengths, normalize, scatter_add
from .crowd import Crowd
from .neighbours import Pairs


def within_a_step(crowd: Crowd, position: Array, step: Array, pairs: Pairs) -> Pairs:
    """The few that could touch on this frame, however they are pushed."""
    reach = np.maximum(crowd.longest_push, lengths(step))
    reach += (SKIN + FINE_STRIDE) * crowd.radius  # the scenery may push too
    return pairs.subset(lengths(pairs.offsets(position)) < pairs.span + reach[pairs.first] + reach[pairs.second])


def push_apart(crowd: Crowd, position: Array, step: Array, pairs: Pairs, is_standing: Array) -> Array:
    """Steps after which no pair is within its skin, as far as a few passes and the agents' speeds allow."""
    params, wanted = crowd.params.collision, pairs.span * (1 + SKIN)
    least = wanted - GRAZE / 10 * pairs.span
    for _ in range(params.separation_passes if len(wanted) else 0):
        offset = pairs.offsets(position + step)
        distance = lengths(offset)
        if not len(close := np.flatnonzero(distance < least)):
            break
        first, second, offset, distance = pairs.first[close], pairs.second[close], offset[close], distance[close]
        offset[distance == 0] = (1, 0, 0)  # copies that were never moved
        push = normalize(offset) * (wanted[close] - distance)[:, None]
        own, other = (np.where(is_standing[each], params.arrived_mobility, 1) for each in (first, second))
        share = (own / (own + other))[:, None]
        pushes = scatter_add(
            np.concatenate([first, second]), np.concatenate([push * -share, push * (1 - share)]), crowd.count
        )
        step = capped(step + pushes * crowd.free_axes, np.maximum(crowd.longest_push, lengths(step)))
    return step


def to_hold_back(start: Array, end: Array, pairs: Pairs) -> Array:
    """A mask of the agents that must stay where they were, for no pair to overlap at any moment of the frame."""
    held, before = np.zeros(len(start), bool), pairs.offsets(start)
    limit = pairs.span * (1 + SKIN / 3)  # which leaves room for thinned keys
    was_apart = lengths(before) >= limit  # a pair that began in overlap is left to work itself loose
    while was_apart.any():
        change = pairs.offsets(end) - before
        moment = (-dot(before, change) / np.maximum(dot(change, change), TINY)).clip(0, 1)
        overlaps = (lengths(before + change * moment[:, None]) < limit) & was_apart
        if not overlaps.any():
            break
        held[pairs.first[overlaps]] = held[pairs.second[overlaps]] = True
        end = np.where(held[:, None], start, end)
    return held
