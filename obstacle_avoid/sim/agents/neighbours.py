"""Which agents are near which, from a sorted grid."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import gather, lengths
from .crowd import Crowd, Kinematics


class Pairs(NamedTuple):
    first: Array
    second: Array
    span: Array  # the sum of their radii
    lowest: Array  # while the second's feet are between these heights over the first's, their axes overlap
    highest: Array

    @classmethod
    def of(cls, crowd: Crowd, first: Array, second: Array) -> Pairs:
        span = crowd.radius[first] + crowd.radius[second]
        # Two on one floor always count as side by side, or a small one would slip under a large one's lower cap.
        return cls(
            first, second, span, np.minimum(span - crowd.height[second], 0), np.maximum(crowd.height[first] - span, 0)
        )

    def subset(self, mask: Array) -> Pairs:
        rows = np.flatnonzero(mask)
        return Pairs(*(column.take(rows) for column in self))

    def among(self, mask: Array) -> Pairs:
        """Those of which both agents are in a mask."""
        return self if mask.all() else self.subset(mask[self.first] & mask[self.second])

    def both_ways(self) -> Pairs:
        """These pairs, and after them the same in the other order."""
        swapped = self.second, self.first, self.span, -self.highest, -self.lowest
        return Pairs(*map(np.concatenate, zip(self, swapped)))

    def offsets(self, positions: Array) -> Array:
        """From the axis of each first capsule to that of the second, so agents on other floors are far apart."""
        offset = gather(positions, self.second)
        offset -= gather(positions, self.first)
        offset[:, 2] -= np.minimum(np.maximum(offset[:, 2], self.lowest), self.highest)
        return offset


class Neighbours(NamedTuple):
    in_sight: Pairs  # each once, in the order of the agents
    offset: Array
    distance: Array
    close: Pairs  # those that may touch before the next avoidance tick
    is_present: Array


def find_neighbours(
    crowd: Crowd, before: Neighbours | None, now: Kinematics, preferred: Array, is_present: Array, frame: int
) -> Neighbours:
    params = crowd.params.neighbours
    travel = params.speed_margin * crowd.avoidance_period * crowd.dt * crowd.max_speed
    contact = params.contact_radii * crowd.radius + travel
    reach = np.maximum(contact + (params.search_period - 1) * travel, notice_distance(crowd))
    if before and frame % (params.search_period * crowd.avoidance_period):
        pairs = before.in_sight.among(is_present)
        if (is_new := is_present & ~before.is_present).any():  # the others' pairs must not depend on who enters
            first, second = search(crowd, now, preferred, reach, is_present)
            added = is_new[first] | is_new[second]
            pairs = in_order(crowd, np.append(pairs.first, first[added]), np.append(pairs.second, second[added]))
    else:
        pairs = in_order(crowd, *search(crowd, now, preferred, reach, is_present))
    offset = pairs.offsets(now.position).astype("f4")  # enough for steering, and twice as fast
    distance = lengths(offset)
    close = pairs.subset(distance < contact[pairs.first] + contact[pairs.second])
    return Neighbours(pairs, offset, distance, close, is_present)


def notice_distance(crowd: Crowd) -> Array:
    """Each agent's half of the distance within which it heeds one who keeps pace with it."""
    flocking, width = crowd.params.flocking, crowd.radius + crowd.personal_space
    return width * np.where(crowd.flocks, flocking.sight * flocking.spacing, crowd.params.threats.following_spaces)


def search(crowd: Crowd, now: Kinematics, preferred: Array, contact: Array, is_present: Array) -> tuple[Array, Array]:
    """Those who go the same way need to see each other only from near by, which leaves few pairs in a stream."""
    sight, present = crowd.params.neighbours.sight_time, np.flatnonzero(is_present)
    if not len(present):
        return present, present
    reach = np.maximum(2 * crowd.radius + sight * crowd.max_speed, contact)
    first, second, distance = pairs_within(gather(now.position, present), reach[present])
    first, second = present[first], present[second]
    closing = sum(lengths(gather(own, first) - gather(own, second)) for own in (preferred, now.velocity))
    is_seen = distance < contact[first] + contact[second] + sight / 2 * closing
    return first[is_seen], second[is_seen]


def in_order(crowd: Crowd, first: Array, second: Array) -> Pairs:
    """The grid's order depends on everyone. Sums over pairs must not, or a far agent would change their rounding."""
    return Pairs.of(
        crowd, *np.divmod(np.sort(np.minimum(first, second) * crowd.count + np.maximum(first, second)), crowd.count)
    )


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
