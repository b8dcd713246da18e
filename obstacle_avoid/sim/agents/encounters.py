"""Which agents are heading for one another, and how soon other velocities would collide."""

from __future__ import annotations

import numpy as np

from ...collision.scenery import Array
from ..vectors import TINY, dots, norms, picked
from .neighbours import Neighbours
from .state import Agents

HORIZON = 2.5  # seconds
BERTH = 1.22  # of the sum of two radii, that agents like to keep
MAX_NEIGHBOURS = 7
RECIPROCITY = 1.4  # how much more a change is expected to achieve when the other dodges too


class Encounters:
    """`active` lists the agents that must choose. Each has a row of `others`: the few that it minds.

    A row may have places to spare, which `is_minded` leaves out.
    """

    def __init__(self, agents: Agents, neighbours: Neighbours, wish: Array, to_stop: Array, also: list[int]) -> None:
        """`also` must choose whether they meet anyone or not."""
        pairs, offset, distance = neighbours.in_sight, neighbours.offset, neighbours.distance
        me, other, span = pairs.first, pairs.second, pairs.span.astype("f4") * BERTH
        wish, self._velocity = wish.astype("f4"), agents.velocity.astype("f4")
        self._priority, self._horizon = agents.priority, np.minimum(HORIZON, to_stop + 0.3).astype("f4")
        own, speed = picked(wish, me), norms(wish)[me]

        # Those behind are left to look after themselves, or a queue would push its head about.
        ahead, my_rank, their_rank = dots(offset, own), agents.priority[me], agents.priority[other]
        minds = (their_rank > my_rank) | ((their_rank == my_rank) & (ahead > -0.2 * distance * speed))
        minds |= (distance < 1.5 * span) & (ahead > 0)
        closing = own - picked(self._velocity, other)
        toward, square = dots(offset, closing), dots(closing, closing)
        moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, TINY), self._horizon[me])
        comes_close = distance**2 - moment * (2 * toward - moment * square) < span**2
        is_threat = minds & comes_close & (toward > 0) & (speed > 0)

        is_active = np.zeros(agents.count, bool)
        is_active[me[is_threat]] = is_active[also] = True
        self.active = np.flatnonzero(is_active)
        is_level = np.abs(offset[:, 2]) < span + agents.flies[me] * speed * HORIZON
        listed = np.flatnonzero(is_active[me] & minds & is_level)
        delay = distance[listed] / (1 + is_threat[listed])
        table, self.is_minded = most_urgent(self.active, me[listed], delay)
        table = listed[table]
        self.others, self._offset, self._span = other[table], picked(offset, table), span[table]

    def with_any(self, by_other: Array) -> Array:
        """Whether a mask holds for any that each active agent minds, as a column."""
        return (by_other & self.is_minded).any(axis=1, keepdims=True)

    def danger(self, options: Array) -> Array:
        """By active agent and option: about the inverse of the time to collision, and nothing beyond the horizon."""
        mine, theirs = picked(self._velocity, self.active)[:, None], picked(self._velocity, self.others)
        shares = (self._priority[self.active, None] == self._priority[self.others]) & theirs.any(axis=2)
        gain = (1 + np.float32(RECIPROCITY - 1) * shares)[:, :, None]
        # Each closing velocity is gain * (option + drift). Left unsummed, it spares an array of vectors.
        drift, offset = (mine - theirs) / gain - mine, self._offset * gain * self.is_minded[:, :, None]
        option, span_squared = options[:, None], self._span[:, :, None] ** 2
        toward = dots(option, offset[:, :, None]) + dots(drift, offset)[:, :, None]
        square = dots(option, 2 * drift[:, :, None]) + dots(option, option) + dots(drift, drift)[:, :, None]
        excess = np.maximum(dots(self._offset, self._offset)[:, :, None] - span_squared, 0)
        root = toward**2 - square * (gain**2 * excess)
        # The gap is never taken as nothing, so that nudging costs less than barging.
        inverse = (toward + np.sqrt(np.abs(root))) / (excess + span_squared / 2)
        worst = (inverse * (np.minimum(toward, root) > 0)).max(axis=1, initial=0)
        limit = 1 / (self._horizon[self.active, None] + 0.3)
        return (worst - 0.6 * limit) * (worst > limit)


def most_urgent(owners: Array, owned_by: Array, delay: Array) -> tuple[Array, Array]:
    """A row for each owner, of the indices of its items with the least delay; and which places are filled."""
    order = np.argsort(owned_by + delay / (delay.max(initial=0) * 1.01 + TINY))
    first, last = np.searchsorted(owned_by[order], (owners, owners + 1))
    places = (first + np.arange(min(MAX_NEIGHBOURS, len(order)))[:, None]).T
    return order[np.minimum(places, len(order) - 1)], places < last[:, None]
