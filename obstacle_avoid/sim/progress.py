"""Whether actors are getting anywhere. It is judged by the way that is left, since circling has speed too.

This is the one stall timer: planning again, yielding and the report all read it.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..maths import ufuncs

NEVER = -1
Rows = Any  # an array with a row for each agent, or a plain number for one car


class Progress(NamedTuple):
    least_remaining: Rows
    gained_on: Rows  # the last frame with progress
    stalled: Rows  # seconds since then
    arrived_on: Rows

    @classmethod
    def starting(cls, arrived_on: Rows, frame: int) -> Progress:
        zero = 0 * arrived_on
        return cls(zero + np.inf, zero + frame, zero + 0.0, arrived_on)

    @property
    def has_arrived(self) -> Rows:
        return self.arrived_on != NEVER


class Observation(NamedTuple):
    remaining: Rows
    is_new_route: Rows  # so `remaining` cannot be compared with what it was
    target_moved: Rows  # keeping up with a target that moves away is progress too
    is_waiting: Rows  # or for another reason not stalled
    has_arrived: Rows


def update_progress(before: Progress, now: Observation, min_gain: Rows, frame: int, dt: float) -> Progress:
    least = where(now.is_new_route, now.remaining, before.least_remaining + now.target_moved)
    has_gained = (now.remaining < least - min_gain) | now.is_waiting | now.has_arrived
    gained_on = where(has_gained, frame, before.gained_on)
    arrived_on = where(now.has_arrived, where(before.has_arrived, before.arrived_on, frame), NEVER)
    return Progress(where(has_gained, now.remaining, least), gained_on, (frame - gained_on) * dt, arrived_on)


def tries_due(stalled: Rows, first: float) -> Rows:
    """One after the `first` seconds of a stall, and one more each time that it has doubled."""
    return np.floor(ufuncs.log2(np.maximum(2 * stalled / first, 1)))


def where(condition: Rows, chosen: Rows, other: Rows) -> Rows:
    """For one number, NumPy's own takes twenty times as long."""
    return np.where(condition, chosen, other) if isinstance(condition, np.ndarray) else chosen if condition else other
