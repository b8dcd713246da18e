"""Breaking a deadlock: the agent of lower rank steps aside, or backs out, until the other has passed."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import capped, dot, leftward, lengths, normalize, scatter_add, zero_vectors
from .neighbours import Pairs
from .state import Agents

NOBODY = -1
PATIENCE = 1.5  # seconds without progress before an agent insists
IN_THE_WAY, STILL_IN_THE_WAY = 1.9, 4.0  # distances, in sums of two radii
BACK_OUT_AFTER = 2.0  # seconds in which stepping aside has not let the other through
YIELDING_PACE = 0.8
SWERVE = 0.8  # of its speed


class RightOfWay:
    def __init__(self, agents: Agents) -> None:
        self.agents = agents
        self._rank = np.argsort(np.lexsort((-np.arange(agents.count), agents.priority))).astype(float)
        self.yields_to = np.full(agents.count, NOBODY)
        self._since = np.zeros(agents.count, int)
        self._is_backing = np.zeros(agents.count, bool)
        self._retreat, self._swerve = zero_vectors(agents.count), zero_vectors(agents.count)

    @property
    def is_yielding(self) -> Array:
        return self.yields_to != NOBODY

    def wish(self, own: Array) -> Array:
        if not self.is_yielding.any():
            return own
        speed = lengths(own)
        return np.where(self.is_yielding[:, None], self._retreat, capped(own + self._swerve * speed[:, None], speed))

    def update(self, frame: int, own: Array, stalled: Array, close: Pairs) -> None:
        """`own` is what each agent would like to do, and `close` has its pairs in both orders."""
        if not (self.is_yielding.any() or (stalled > PATIENCE).any()):
            return
        agents, intent = self.agents, normalize(self.wish(own))
        insists = np.where(self.is_yielding, self._is_backing, stalled > PATIENCE)[close.first]
        me, other = close.first[insists], close.second[insists]
        # Whoever is backing out carries the winner's rank, so that a whole queue backs out with it.
        rank = np.where(own.any(axis=1), self._rank, -1)
        for _ in range(4):
            rank = np.where(self.is_yielding, rank[self.yields_to] - 0.01, rank)

        ahead, aside, span = self._placing(intent, me, other)
        behind, beside, _ = self._placing(intent, other, me)
        is_near = np.hypot(ahead, lengths(aside)) < IN_THE_WAY * span
        blocks = is_near & (ahead > 0) & (lengths(aside) < span)
        is_mutual = ((behind > 0) & (lengths(beside) < span)) | ~intent[other].any(axis=1) | self.is_yielding[me]
        must = np.flatnonzero(blocks & is_mutual & (rank[me] > rank[other]))
        must = must[np.argsort(rank[me[must]], kind="stable")]
        self._since[~self.is_yielding] = frame
        self._is_backing &= self.is_yielding
        self.yields_to[other[must]] = me[must]

        losers = np.flatnonzero(self.is_yielding)
        winners = self.yields_to[losers]
        ahead, aside, span = self._placing(intent, winners, losers)
        width = lengths(aside)
        waited = np.minimum((frame - self._since[losers]) * agents.dt, stalled[winners])
        self._is_backing[losers] |= (waited > BACK_OUT_AFTER) | self._is_backing[winners]
        outward = np.where((width > 0.05 * span)[:, None], normalize(aside), -leftward(intent[winners]))
        urge = np.clip(4 * (1.25 - width / span), 0, 1) * np.clip(STILL_IN_THE_WAY - 1 - ahead / span, 0, 1)
        self._retreat[losers] = (
            normalize(intent[winners] * self._is_backing[losers, None] + outward)
            * (urge * YIELDING_PACE * agents.pace[losers])[:, None]
            * agents.axes[losers]
        )
        # The winner keeps to its own side too, or the loser would back all the way out of a passage with two lanes.
        self._swerve = -SWERVE * normalize(scatter_add(winners, outward * urge[:, None], agents.count)) * agents.axes
        is_over = (ahead <= 0) | (np.hypot(ahead, width) > STILL_IN_THE_WAY * span) | (rank[winners] < rank[losers])
        is_over |= (urge == 0) & (lengths(agents.velocity[winners]) < 0.1 * agents.pace[winners])
        self.yields_to[losers[is_over]] = NOBODY

    def _placing(self, intent: Array, me: Array, other: Array) -> tuple[Array, Array, Array]:
        """How far ahead of me the other is, its offset from my way, and the sum of our radii."""
        agents = self.agents
        offset = (agents.position[other] - agents.position[me]) * agents.axes[me]
        ahead = dot(offset, intent[me])
        return ahead, offset - intent[me] * ahead[:, None], agents.radius[me] + agents.radius[other]
