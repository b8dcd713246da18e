"""Which agents are heading for one another, and how soon other velocities would collide."""

from __future__ import annotations

import numpy as np

from ...collision.scenery import Array
from ..polyline import dots, norms
from .neighbours import Neighbours
from .state import Agents

HORIZON = 2.5  # seconds
BERTH = 1.22  # of the sum of two radii, that agents like to keep
MAX_NEIGHBOURS = 7
RECIPROCITY = 1.4  # how much more a change is expected to achieve when the other dodges too


class Encounters:
    """`active` lists the agents that must choose, and (`me`, `other`) the few others that each of them minds."""

    def __init__(self, agents: Agents, neighbours: Neighbours, wish: Array, to_stop: Array, also: list[int]) -> None:
        """`also` must choose whether they meet anyone or not."""
        self.agents, self._horizon = agents, np.minimum(HORIZON, to_stop + 0.3)
        me, other = np.concatenate(neighbours.pairs), np.concatenate(neighbours.pairs[::-1])
        offset, distance = np.concatenate([neighbours.offset, -neighbours.offset]), np.tile(neighbours.distance, 2)
        span, speed, own = (agents.radius[me] + agents.radius[other]) * BERTH, norms(wish)[me], wish.take(me, axis=0)

        # Those behind are left to look after themselves, or a queue would push its head about.
        ahead, rank = dots(offset, own), agents.priority[other] - agents.priority[me]
        minds = (rank > 0) | ((rank == 0) & (ahead > -0.2 * distance * speed)) | ((distance < 1.5 * span) & (ahead > 0))
        closing = own - agents.velocity.take(other, axis=0)
        toward, square = dots(offset, closing), dots(closing, closing)
        moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, 1e-30), self._horizon[me])
        comes_close = distance**2 - 2 * moment * toward + moment**2 * square < span**2
        is_threat = minds & comes_close & (toward > 0) & (speed > 0)

        is_active = np.zeros(agents.count, bool)
        is_active[me[is_threat]] = is_active[also] = True
        is_level = np.abs(offset[:, 2]) < span + agents.flies[me] * speed * HORIZON
        listed = np.flatnonzero(is_active[me] & minds & is_level)
        listed = listed[most_urgent(me[listed], distance[listed] * np.where(is_threat[listed], 0.5, 1))]
        self.active, self.me, self.other = np.flatnonzero(is_active), me[listed], other[listed]
        self._offset, self._span, self._row = offset[listed], span[listed, None], (np.cumsum(is_active) - 1)[self.me]

    def worst(self, by_pair: Array) -> Array:
        """The greatest row of each active agent's pairs."""
        result = np.zeros((len(self.active), by_pair.shape[1]))
        if len(starts := np.flatnonzero(np.diff(self.me, prepend=-1))):
            result[self._row[starts]] = np.maximum.reduceat(by_pair, starts)
        return result

    def danger(self, options: Array) -> Array:
        """By active agent and option: about the inverse of the time to collision, and nothing beyond the horizon."""
        agents, offset = self.agents, self._offset
        mine, theirs = agents.velocity[self.me], agents.velocity[self.other]
        shares = (agents.priority[self.me] == agents.priority[self.other]) & theirs.any(axis=1)
        gain = np.where(shares, RECIPROCITY, 1.0)[:, None]
        closing = options[self._row] * gain[:, None] + (mine * (1 - gain) - theirs)[:, None]
        toward = (closing @ offset[:, :, None])[:, :, 0]
        excess = np.maximum(dots(offset, offset)[:, None] - self._span**2, 0)
        root = toward**2 - dots(closing, closing) * excess
        # The gap is never taken as nothing, so that nudging costs less than barging.
        inverse = (toward + np.sqrt(np.maximum(root, 0))) / (excess + 0.5 * self._span**2)
        limit = 1 / (self._horizon[self.me, None] + 0.3)
        return self.worst(np.where((toward > 0) & (root > 0) & (inverse > limit), inverse - 0.6 * limit, 0))


def most_urgent(owners: Array, delay: Array) -> Array:
    """The rows with the least delay, up to MAX_NEIGHBOURS for each owner, sorted by owner."""
    order = np.argsort(owners + delay / (delay.max(initial=0) * 1.01 + 1e-30), kind="stable")
    return order[np.arange(len(order)) - np.searchsorted(owners[order], owners[order]) < MAX_NEIGHBOURS]
