"""Which agents are heading for one another, and how soon other velocities would collide: velocity obstacles."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY, dot, gather, lengths, sort_keys
from .crowd import Crowd
from .neighbours import Neighbours


class Intent(NamedTuple):
    """A row per agent."""

    velocity: Array
    bearing: Array
    time_to_stop: Array
    stalled: Array


class NeighbourThreats:
    """`active` lists the agents that must choose a velocity, and (`me`, `other`) the few others that each avoids."""

    def __init__(self, crowd: Crowd, neighbours: Neighbours, velocity: Array, intent: Intent, also: list[int]) -> None:
        """`also` must choose whether they meet anyone or not."""
        self.params = params = crowd.params.threats
        pairs, offset = neighbours.in_sight, np.concatenate([neighbours.offset, -neighbours.offset])
        me, other = np.concatenate([pairs.first, pairs.second]), np.concatenate([pairs.second, pairs.first])
        # Personal space allows for the other's change of course, which one who stands does not make.
        spaces = np.where(intent.velocity.any(axis=1), params.personal_space, params.standing_space)
        distance, space = np.tile(neighbours.distance, 2), (np.tile(pairs.span, 2) * spaces[other]).astype("f4")
        preferred, self._velocity, self._priority = intent.velocity.astype("f4"), velocity.astype("f4"), crowd.priority
        self._horizon = np.minimum(params.horizon, intent.time_to_stop + params.horizon_margin).astype("f4")

        own, speed = gather(preferred, me), lengths(preferred)[me]
        cosine = dot(offset, own) / np.maximum(distance * speed, TINY)
        avoids = self._who_avoids(me, other, cosine, speed > 0, distance < params.close * space, intent.bearing)
        closing = own - gather(self._velocity, other)
        toward, square = dot(offset, closing), dot(closing, closing)
        moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, TINY), self._horizon[me])
        comes_close = distance**2 - moment * (2 * toward - moment * square) < space**2
        is_threat = avoids & comes_close & (toward > 0) & (speed > 0)

        is_active = np.zeros(crowd.count, bool)
        is_active[me[is_threat]] = is_active[also] = True
        is_level = np.abs(offset[:, 2]) < space + crowd.flies[me] * speed * params.horizon
        listed = np.flatnonzero(is_active[me] & avoids & is_level)
        listed = listed[most_urgent(me[listed], distance[listed] / (1 + is_threat[listed]), params.max_neighbours)]
        self.active, self.me, self.other = np.flatnonzero(is_active), me[listed], other[listed]
        self._offset, self._space = gather(offset, listed), space[listed, None]
        self._row = np.searchsorted(self.active, self.me)

    def _who_avoids(
        self, me: Array, other: Array, cosine: Array, moves: Array, is_close: Array, bearing: Array
    ) -> Array:
        """`cosine` is between my way and the other. The second half of the pairs is the first in the other order."""
        mine, theirs, bearing = self._priority[me], self._priority[other], bearing.astype("f4")
        # Those behind are left to look after themselves, or a queue would push its head about.
        avoids = (
            (theirs > mine) | ((theirs == mine) & moves & (cosine > self.params.behind)) | (is_close & (cosine > 0))
        )
        # Of two who merge, the one in front goes first. If both gave way, neither would get through a door.
        leads = (cosine < np.roll(cosine, len(cosine) // 2)) & (theirs <= mine)
        alike = dot(*(gather(bearing, own[: len(me) // 2]) for own in (me, other))) > self.params.same_way
        return avoids & ~(leads & np.tile(alike, 2))

    def with_any(self, by_pair: Array) -> Array:
        """Whether a mask holds for any of each active agent's pairs, as a column."""
        return np.bincount(self._row, by_pair, len(self.active))[:, None] > 0

    def danger(self, candidates: Array) -> Array:
        """By active agent and candidate: about the inverse of the time to collision, and nothing beyond the horizon."""
        velocity, offset = self._velocity[:, : candidates.shape[2]], self._offset
        mine, theirs = gather(velocity, self.me), gather(velocity, self.other)
        shares = (self._priority[self.me] == self._priority[self.other]) & theirs.any(axis=1)
        gain = 1 + np.float32(self.params.reciprocity - 1) * shares[:, None]
        closing = gather(candidates, self._row)
        closing *= gain[:, None]
        closing += (mine * (1 - gain) - theirs)[:, None]
        toward = dot(closing, offset[:, None, : candidates.shape[2]])
        excess = np.maximum(dot(offset, offset)[:, None] - self._space**2, 0)
        root = toward**2 - dot(closing, closing) * excess
        # The gap is never taken as nothing, so that nudging costs less than barging.
        inverse = (toward + np.sqrt(np.abs(root))) / (excess + self._space**2 / 2)
        worst = self._worst(inverse * (np.minimum(toward, root) > 0))
        limit = 1 / (self._horizon[self.active, None] + self.params.horizon_margin)
        return (worst - self.params.threshold * limit) * (worst > limit)

    def _worst(self, by_pair: Array) -> Array:
        """The greatest row of each active agent's pairs."""
        result = np.zeros((len(self.active), by_pair.shape[1]), "f4", order="F")
        if len(starts := np.flatnonzero(np.diff(self.me, prepend=-1))):
            result[self._row[starts]] = np.maximum.reduceat(by_pair, starts)
        return result


def most_urgent(owners: Array, delay: Array, most: int) -> Array:
    """The rows with the least delay, up to `most` for each owner, sorted by owner."""
    order = np.argsort(sort_keys(owners, delay), kind="stable")
    owners, is_kept = owners[order], np.ones(len(order), bool)
    is_kept[most:] = owners[most:] != owners[:-most]
    return order[is_kept]
