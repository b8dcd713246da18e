"""Whether actors are getting anywhere. It is judged by the way that is left, since circling has speed too.

This is the one stall timer: planning again, yielding and the report all read it.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array

NEVER = -1


class Progress(NamedTuple):
    """A row per actor."""

    least_remaining: Array
    gained_on: Array  # the last frame with progress
    stalled: Array  # seconds since then
    arrived_on: Array

    @classmethod
    def starting(cls, arrived_on: Array, frame: int) -> Progress:
        count = len(arrived_on)
        return cls(np.full(count, np.inf), np.full(count, frame), np.zeros(count), arrived_on)

    @property
    def has_arrived(self) -> Array:
        return self.arrived_on != NEVER


class Observation(NamedTuple):
    remaining: Array
    is_new_route: Array  # so `remaining` cannot be compared with what it was
    target_moved: Array  # keeping up with a target that moves away is progress too
    is_waiting: Array  # or for another reason not stalled
    has_arrived: Array


def update_progress(before: Progress, now: Observation, min_gain: Array | float, frame: int, dt: float) -> Progress:
    least = np.where(now.is_new_route, now.remaining, before.least_remaining + now.target_moved)
    has_gained = (now.remaining < least - min_gain) | now.is_waiting | now.has_arrived
    gained_on = np.where(has_gained, frame, before.gained_on)
    arrived_on = np.where(now.has_arrived, np.where(before.has_arrived, before.arrived_on, frame), NEVER)
    return Progress(np.where(has_gained, now.remaining, least), gained_on, (frame - gained_on) * dt, arrived_on)
