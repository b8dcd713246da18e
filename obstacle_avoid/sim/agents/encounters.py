"""Which agents are heading for one another, and how soon other velocities would collide."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY, dot, gather, lengths
from .neighbours import Neighbours
from .state import Agents

HORIZON = 2.5  # seconds
BERTH = 1.22  # of the sum of two radii, that agents like to keep
MAX_NEIGHBOURS = 7
SAME_WAY = 0.5  # the cosine between two bearings
RECIPROCITY = 1.4  # how much more a change is expected to achieve when the other dodges too


class Encounters:
    """`active` lists the agents that must choose, and (`me`, `other`) the few others that each of them minds."""

    def __init__(
        self, agents: Agents, neighbours: Neighbours, wish: Array, bearing: Array, to_stop: Array, also: list[int]
    ) -> None:
        """`also` must choose whether they meet anyone or not."""
        pairs, offset, distance = neighbours.in_sight, neighbours.offset, neighbours.distance
        me, other, span = pairs.first, pairs.second, pairs.span.astype("f4") * BERTH
        wish, self._velocity = wish.astype("f4"), agents.velocity.astype("f4")
        self._priority, self._horizon = agents.priority, np.minimum(HORIZON, to_stop + 0.3).astype("f4")
        own, speed = gather(wish, me), lengths(wish)[me]

        # Those behind are left to look after themselves, or a queue would push its head about.
        ahead, my_rank, their_rank = dot(offset, own), agents.priority[me], agents.priority[other]
        minds = (their_rank > my_rank) | ((their_rank == my_rank) & (ahead > -0.2 * distance * speed))
        minds |= (distance < 1.5 * span) & (ahead > 0)
        # Of two who merge, the one in front goes first. If both were polite, neither would get through a door.
        cosine = ahead / np.maximum(distance * speed, TINY)
        leads = (cosine < np.roll(cosine, len(cosine) // 2)) & (their_rank <= my_rank)
        bearing = bearing.astype("f4")
        minds &= ~(leads & (dot(gather(bearing, me), gather(bearing, other)) > SAME_WAY))
        closing = own - gather(self._velocity, other)
        toward, square = dot(offset, closing), dot(closing, closing)
        moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, TINY), self._horizon[me])
        comes_close = distance**2 - moment * (2 * toward - moment * square) < span**2
        is_threat = minds & comes_close & (toward > 0) & (speed > 0)

        is_active = np.zeros(agents.count, bool)
        is_active[me[is_threat]] = is_active[also] = True
        is_level = np.abs(offset[:, 2]) < span + agents.flies[me] * speed * HORIZON
        listed = np.flatnonzero(is_active[me] & minds & is_level)
        listed = listed[most_urgent(me[listed], distance[listed] / (1 + is_threat[listed]))]
        self.active, self.me, self.other = np.flatnonzero(is_active), me[listed], other[listed]
        self._offset, self._span = gather(offset, listed), span[listed, None]
        self._row = np.searchsorted(self.active, self.me)

    def with_any(self, by_pair: Array) -> Array:
        """Whether a mask holds for any of each active agent's pairs, as a column."""
        return np.bincount(self._row, by_pair, len(self.active))[:, None] > 0

    def danger(self, options: Array) -> Array:
        """By active agent and option: about the inverse of the time to collision, and nothing beyond the horizon."""
        mine, theirs, offset = gather(self._velocity, self.me), gather(self._velocity, self.other), self._offset
        shares = (self._priority[self.me] == self._priority[self.other]) & theirs.any(axis=1)
        gain = 1 + np.float32(RECIPROCITY - 1) * shares[:, None]
        closing = gather(options, self._row)
        closing *= gain[:, None]
        closing += (mine * (1 - gain) - theirs)[:, None]
        toward = dot(closing, offset[:, None])
        excess = np.maximum(dot(offset, offset)[:, None] - self._span**2, 0)
        root = toward**2 - dot(closing, closing) * excess
        # The gap is never taken as nothing, so that nudging costs less than barging.
        inverse = (toward + np.sqrt(np.abs(root))) / (excess + self._span**2 / 2)
        worst = self._worst(inverse * (np.minimum(toward, root) > 0))
        limit = 1 / (self._horizon[self.active, None] + 0.3)
        return (worst - 0.6 * limit) * (worst > limit)

    def _worst(self, by_pair: Array) -> Array:
        """The greatest row of each active agent's pairs."""
        result = np.zeros((len(self.active), by_pair.shape[1]), "f4", order="F")
        if len(starts := np.flatnonzero(np.diff(self.me, prepend=-1))):
            result[self._row[starts]] = np.maximum.reduceat(by_pair, starts)
        return result


def most_urgent(owners: Array, delay: Array) -> Array:
    """The rows with the least delay, up to MAX_NEIGHBOURS for each owner, sorted by owner."""
    order = np.argsort(owners + delay / (delay.max(initial=0) * 1.01 + TINY))
    owners, is_kept = owners[order], np.ones(len(order), bool)
    is_kept[MAX_NEIGHBOURS:] = owners[MAX_NEIGHBOURS:] != owners[:-MAX_NEIGHBOURS]
    return order[is_kept]
