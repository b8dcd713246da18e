"""Which agents are near which, from a sorted grid."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import gather, lengths
from .state import Agents

SIGHT = 2.0  # seconds of travel within which others are noticed
REGROUP_EVERY = 4  # updates between searches


class Pairs:
    """Pairs of agents, with what their sizes make of each."""

    def __init__(self, agents: Agents, first: Array, second: Array) -> None:
        self._agents, self.first, self.second = agents, first, second
        self.span = agents.radius[first] + agents.radius[second]
        # While the second's feet are within these heights of the first's, their axes overlap.
        self._lowest, self._highest = self.span - agents.height[second], agents.height[first] - self.span

    def __bool__(self) -> bool:
        return len(self.first) > 0

    def subset(self, mask: Array) -> Pairs:
        return Pairs(self._agents, self.first[mask], self.second[mask])

    def both_ways(self) -> Pairs:
        """These pairs, and after them the same in the other order."""
        return Pairs(self._agents, np.concatenate([self.first, self.second]), np.concatenate([self.second, self.first]))

    def offsets(self, positions: Array) -> Array:
        """From the axis of each first capsule to that of the second, so agents on other floors are far apart."""
        offset = gather(positions, self.second)
        offset -= gather(positions, self.first)
        offset[:, 2] -= np.minimum(np.maximum(offset[:, 2], self._lowest), self._highest)
        return offset


class Neighbours:
    """`close` holds each pair that may touch before the next update.

    `in_sight` holds each that is near enough to be noticed, in both orders, with its `offset` and `distance`.
    """

    def __init__(self, agents: Agents, interval: float) -> None:
        self.agents, self._updates = agents, 0
        travel = 1.1 * interval * agents.pace
        self._reach = 1.9 * agents.radius + travel
        self._always = self._reach + (REGROUP_EVERY - 1) * travel
        self._at_most = np.maximum(2 * agents.radius + SIGHT * agents.pace, self._always)

    def update(self, wish: Array) -> None:
        if self._updates % REGROUP_EVERY == 0:
            self._regroup(wish)
        self._updates += 1
        offset = self._pairs.offsets(self.agents.position).astype("f4")  # enough for steering, and twice as fast
        distance = lengths(offset)
        self.close = self._pairs.subset(distance < self._closeness)
        self.offset, self.distance = np.concatenate([offset, -offset]), np.concatenate([distance, distance])

    def _regroup(self, wish: Array) -> None:
        """Those who go the same way need to see each other only from near by, which leaves few pairs in a stream."""
        agents = self.agents
        first, second, distance = pairs_within(agents.position, self._at_most)
        closing = sum(lengths(gather(own, first) - gather(own, second)) for own in (wish, agents.velocity))
        is_seen = distance < self._always[first] + self._always[second] + SIGHT / 2 * closing
        self._pairs = pairs = Pairs(agents, first[is_seen], second[is_seen])
        self._closeness = self._reach[pairs.first] + self._reach[pairs.second]
        self.in_sight = pairs.both_ways()


def pairs_within(points: Array, reach: Array) -> tuple[Array, Array, Array]:
    """Each pair, once, that is nearer in plan than the sum of its reaches, and its distance."""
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
    distance = np.sqrt((x[first] - x[second]) ** 2 + (y[first] - y[second]) ** 2)
    near = np.flatnonzero(distance < reach[first] + reach[second])
    return order[first[near]], order[second[near]], distance[near]
