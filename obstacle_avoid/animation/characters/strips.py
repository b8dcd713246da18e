"""The same blend as NLA strips, which share the clips and have only their time and their influence keyed."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ..channels import Strip
from .clips import Source
from .params import PARAMS

WRAP_GAP = 0.02  # frames between the keys on either side of a cycle's end. Blender merges nearer ones


class Playing(NamedTuple):
    """By frame."""

    source: Source
    time: Array  # from the start of the source, over any number of laps
    influence: Array  # over all that play before it


def strips_for(playing: list[Playing], paths: tuple[str, ...]) -> tuple[Strip, ...]:
    params, found = PARAMS.keying, []
    for source, time, influence in (own for own in playing if own.influence.any()):
        times = wrapped(reduced(time, params.strip_tolerance), max(source.last - source.first, 1))
        influences = reduced(influence, params.influence_tolerance)
        found.append(Strip(source.action, source.slot, paths, np.add(times, (0, source.first)), influences))
    return tuple(found)


def reduced(values: Array, tolerance: float) -> Array:
    """Rows of frame and value. For one long curve, splitting at the worst places is quicker than `keys_to_keep`."""
    every, frames = np.arange(len(values)), np.unique([0, len(values) - 1])
    while (error := np.abs(np.interp(every, frames, values[frames]) - values)).max() > tolerance:
        worst = np.maximum.reduceat(error, frames)[frames.searchsorted(every, "right") - 1]
        frames = np.union1d(frames, np.flatnonzero((error == worst) & (error > tolerance)))
    return np.column_stack([frames, values[frames]])


def wrapped(keys: Array, length: float) -> Array:
    """With a jump back at the end of each lap. Cyclic Strip Time is wrong unless the action starts at 0."""
    frames, times = keys.T
    ends = np.interp(np.arange(times[0] // length + 1, times[-1] / length) * length, times, frames)
    # No whole frame may fall inside a jump.
    ends = np.floor(ends) + (ends % 1).clip(2 * WRAP_GAP, 1 - 2 * WRAP_GAP)
    frames = np.sort(np.concatenate([frames, ends - WRAP_GAP, ends + WRAP_GAP]))
    laps = times[0] // length + ends.searchsorted(frames)
    return np.column_stack([frames, np.interp(frames, keys[:, 0], times) - laps * length])
