"""Whether actors are getting anywhere. Stuck is judged by the way that is left, since circling has speed."""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array

BLOCKED_AFTER = 3.0  # seconds without progress
TROUBLE_AFTER = 1.5
NEVER = -1


class Progress:
    def __init__(self, notch: Array, dt: float) -> None:
        """`notch` is the least gain that counts as progress."""
        count = len(notch)
        self._notch, self._dt = notch, dt
        self._best = np.full(count, np.inf)
        self.gained_at = np.zeros(count, int)
        self.stalled = np.zeros(count)  # seconds
        self.arrived, self.unreachable = np.zeros(count, bool), np.zeros(count, bool)
        self.arrived_at = np.full(count, NEVER)
        self.contacts: dict[int, tuple[int, str]] = {}  # the first of each actor, and with what
        self.troubles: dict[int, list[int]] = {}  # the frames on which each actor was found stalled

    def update(self, frame: int, remaining: Array, is_waiting: Array) -> None:
        gained = (remaining < self._best - self._notch) | is_waiting | self.arrived
        self._best = np.where(gained | np.isnan(self._best), remaining, self._best)
        self.gained_at[gained] = frame
        before, self.stalled = self.stalled, (frame - self.gained_at) * self._dt
        for index in np.flatnonzero((before <= TROUBLE_AFTER) & (self.stalled > TROUBLE_AFTER)).tolist():
            self.troubles.setdefault(index, []).append(frame)
        self.arrived_at = np.where(self.arrived, np.where(self.arrived_at == NEVER, frame, self.arrived_at), NEVER)

    def note_contact(self, index: int, frame: int, name: str) -> None:
        self.contacts.setdefault(index, (frame, name))

    def rebase(self, index: int) -> None:
        """Measure from a new figure, because the way changed and not the actor's place on it."""
        self._best[index] = np.nan

    def excuse(self, index: int, distance: float) -> None:
        """Keeping up with a goal that moves away is progress too."""
        self._best[index] += distance

    def status(self, index: int) -> str:
        if self.unreachable[index]:
            return "unreachable"
        if self.arrived[index]:
            return "arrived"
        return "blocked" if self.stalled[index] > BLOCKED_AFTER else "moving"
