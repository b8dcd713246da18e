"""Breaking a deadlock: the agent of lower rank steps aside, or backs out, until the other has passed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...collision.clearance import SKIN
from ...maths.arrays import Array
from ...maths.vectors import capped, dot, leftward, lengths, normalize, scatter_add, zero_vectors
from .crowd import Crowd, Kinematics
from .neighbours import Pairs

NOBODY = -1


class Yielding(NamedTuple):
    to: Array  # the agent that each gives way to
    since: Array  # a frame
    is_backing_out: Array
    retreat: Array  # the velocity of those that yield
    swerve: Array  # with which those that are yielded to keep to their own side

    @classmethod
    def by_nobody(cls, count: int) -> Yielding:
        return cls(
            np.full(count, NOBODY),
            np.zeros(count, int),
            np.zeros(count, bool),
            zero_vectors(count),
            zero_vectors(count),
        )

    @property
    def is_yielding(self) -> Array:
        return self.to != NOBODY

    def applied_to(self, preferred: Array) -> Array:
        if not self.is_yielding.any():
            return preferred
        speed = lengths(preferred)
        swerved = np.where(
            self.swerve.any(axis=1)[:, None], capped(preferred + self.swerve * speed[:, None], speed), preferred
        )
        return np.where(self.is_yielding[:, None], self.retreat, swerved)


def update_yielding(
    crowd: Crowd, before: Yielding, now: Kinematics, preferred: Array, stalled: Array, pairs: Pairs, frame: int
) -> Yielding:
    """`pairs` are the close ones, in both orders."""
    params, was_yielding = crowd.params.yielding, before.is_yielding
    insists = np.where(was_yielding, before.is_backing_out, stalled > params.insist_time)
    if not (was_yielding.any() or insists.any()):
        return before
    way, rank = normalize(before.applied_to(preferred)), ranks(crowd, before, preferred)
    to = before.to.copy()
    winners, losers = deadlocks(crowd, now.position, way, was_yielding, pairs.subset(insists[pairs.first]))
    outranks = np.flatnonzero(rank[winners] > rank[losers])
    outranks = outranks[np.argsort(rank[winners[outranks]], kind="stable")]  # the highest is written last
    to[losers[outranks]] = winners[outranks]

    losers = np.flatnonzero(to != NOBODY)
    winners, since = to[losers], np.where(was_yielding, before.since, frame)
    ahead, aside = placing(crowd, now.position, way, winners, losers)
    width, is_backing_out = lengths(aside), before.is_backing_out & was_yielding
    waited = np.minimum((frame - since[losers]) * crowd.dt, stalled[winners])
    is_backing_out[losers] |= (waited > params.back_out_time) | is_backing_out[winners]
    outward = np.where((width > SKIN)[:, None], normalize(aside), -leftward(way[winners]))
    urge = ((params.aside_spans - width) / params.easing_spans).clip(0, 1) * (params.release_spans - 1 - ahead).clip(
        0, 1
    )
    retreat, speed = zero_vectors(crowd.count), urge * params.yielding_speed * crowd.max_speed[losers]
    retreat[losers] = normalize(way[winners] * is_backing_out[losers, None] + outward) * speed[:, None]

    has_stopped = lengths(now.velocity[winners]) < params.stopped_speed * crowd.max_speed[winners]
    is_over = (ahead <= 0) | (np.hypot(ahead, width) > params.release_spans) | (rank[winners] < rank[losers])
    is_over |= (urge == 0) & has_stopped
    to[losers[is_over]] = NOBODY
    # The winner keeps to its own side too, or the loser would back all the way out of a passage with two lanes.
    swerve = -params.swerve * normalize(scatter_add(winners, outward * (urge * ~is_over)[:, None], crowd.count))
    return Yielding(to, since, is_backing_out, retreat * crowd.free_axes, swerve * crowd.free_axes)


def ranks(crowd: Crowd, yielding: Yielding, preferred: Array) -> Array:
    """By priority, then by name. One that yields ranks just under its winner, so that a whole queue backs out."""
    length = crowd.params.yielding.chain_length
    order = np.argsort(np.lexsort((-np.arange(crowd.count), crowd.priority)))
    rank = np.where(preferred.any(axis=1), order, -1) * (length + 1)
    for _ in range(length):
        rank = np.where(yielding.is_yielding, rank[yielding.to] - 1, rank)
    return rank


def deadlocks(crowd: Crowd, position: Array, way: Array, is_yielding: Array, pairs: Pairs) -> tuple[Array, Array]:
    """The pairs in which the second blocks the first, and will not get out of its way unasked."""
    me, other = pairs.first, pairs.second
    (ahead, aside), (behind, beside) = (
        placing(crowd, position, way, me, other),
        placing(crowd, position, way, other, me),
    )
    blocks = (
        (np.hypot(ahead, lengths(aside)) < crowd.params.yielding.blocking_spans) & (ahead > 0) & (lengths(aside) < 1)
    )
    is_mutual = ((behind > 0) & (lengths(beside) < 1)) | ~way[other].any(axis=1) | is_yielding[me]
    return me[blocks & is_mutual], other[blocks & is_mutual]


def placing(crowd: Crowd, position: Array, way: Array, me: Array, other: Array) -> tuple[Array, Array]:
    """How far ahead of me the other is, and its offset from my way, in spans."""
    offset = (position[other] - position[me]) * crowd.free_axes[me] / (crowd.radius[me] + crowd.radius[other])[:, None]
    ahead = dot(offset, way[me])
    return ahead, offset - way[me] * ahead[:, None]
