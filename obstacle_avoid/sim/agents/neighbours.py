"""Which agents are near which, from a sorted grid."""

from __future__ import annotations

import numpy as np

from ...collision.scenery import Array
from ..polyline import norms
from .state import Agents

SIGHT = 2.0  # seconds of travel within which others are noticed
REGROUP_EVERY = 4  # updates between searches


class Neighbours:
    """`pairs` are in sight of each other, and those in `close` may touch before the next update."""

    def __init__(self, agents: Agents, interval: float) -> None:
        self.agents, self._interval, self._updates = agents, interval, 0
        self.pairs = self.close = np.zeros(0, int), np.zeros(0, int)
        self.offset, self.distance = np.zeros((0, 3)), np.zeros(0)

    def update(self) -> None:
        agents = self.agents
        if agents.count < 2:
            return
        if self._updates % REGROUP_EVERY == 0:
            seconds = max(SIGHT, 1.1 * REGROUP_EVERY * self._interval)
            self.pairs = pairs_within(agents.position, 2 * agents.radius + seconds * agents.pace)
        self._updates += 1
        first, second = self.pairs
        self.offset = offsets(agents, agents.position, first, second)
        self.distance = norms(self.offset)
        reach = 1.9 * agents.radius + 1.1 * self._interval * agents.pace
        is_close = self.distance < reach[first] + reach[second]
        self.close = first[is_close], second[is_close]


def pairs_within(points: Array, reach: Array) -> tuple[Array, Array]:
    """Each pair, once, that is nearer in plan than the sum of its reaches."""
    cells = np.floor((points[:, :2] - points[:, :2].min(axis=0)) / (2 * reach.max())).astype("i8") + 1
    width = cells[:, 1].max() + 2
    keys = cells[:, 0] * width + cells[:, 1]
    order = np.argsort(keys, kind="stable")
    keys, rank = keys[order], np.arange(len(keys))
    # In sorted order, a point's later neighbours lie in two runs: the rest of its own column, and the next column.
    starts = np.concatenate([rank + 1, np.searchsorted(keys, keys + width - 1)])
    counts = np.concatenate([np.searchsorted(keys, keys + 2), np.searchsorted(keys, keys + width + 2)]) - starts
    first = np.repeat(np.tile(rank, 2), counts)
    second = np.arange(counts.sum()) + np.repeat(starts - np.cumsum(counts) + counts, counts)
    x, y, reach = points[order, 0], points[order, 1], reach[order]
    near = (x[first] - x[second]) ** 2 + (y[first] - y[second]) ** 2 < (reach[first] + reach[second]) ** 2
    return order[first[near]], order[second[near]]


def offsets(agents: Agents, positions: Array, first: Array, second: Array) -> Array:
    """From the axis of each first capsule to that of the second, so agents on other floors are far apart."""
    offset = positions.take(second, axis=0) - positions.take(first, axis=0)
    rise = offset[:, 2]
    above = rise + agents.radius[second] - agents.crown[first]
    below = rise + agents.crown[second] - agents.radius[first]
    offset[:, 2] = np.maximum(above, 0) + np.minimum(below, 0)
    return offset


def summed(indices: Array, vectors: Array, count: int) -> Array:
    return np.column_stack([np.bincount(indices, column, count) for column in vectors.T])
