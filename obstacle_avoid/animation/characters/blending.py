"""From the timing to a pose on each frame."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased_switch
from ...maths.series import runs_of
from .character import Cycle, Gait
from .clips import at_shares
from .params import PARAMS
from .timing import Timing


class Playing(NamedTuple):
    """A clip that is blended over the gaits. Both arrays are by frame."""

    cycle: Cycle
    time: Array  # from its start, over any number of laps. It never goes back
    influence: Array


def playing_at_stop(cycle: Cycle, is_there: Array, fps: float, foresees: bool) -> Playing:
    """It starts anew on each visit. If leaving is foreseen, it is over by then."""
    count, frames = round(PARAMS.blending.action_time * fps), np.arange(len(is_there))
    influence = eased_switch(is_there & is_there[np.minimum(frames + count * foresees, len(frames) - 1)], count)
    time, longest = np.zeros(len(frames)), np.inf if cycle.loops else cycle.frames - PARAMS.keying.strip_tolerance
    for start, end in runs_of(influence > 0):
        first = np.ceil(time[start] / cycle.frames) * cycle.frames
        time[start:] = first + np.minimum(frames[start:] - start, min(end - start, longest))
    return Playing(cycle, time, influence)


def gait_rows(gaits: list[Gait], timing: Timing, frames: slice) -> Array:
    weights, phase, stride = timing.weights[frames], timing.phase[frames], timing.stride[frames]
    rows = np.zeros((len(phase), len(gaits[0].neutral)))
    for gait, weight in zip(gaits, weights.T):
        if len(used := np.flatnonzero(weight)):
            swing = (at_shares(gait.cycle.rows, phase[used] % 1) - gait.neutral) * stride[used, None]
            rows[used] += (gait.neutral + swing) * weight[used, None]
    return rows


def blended(rows: Array, playing: list[Playing], frames: slice) -> Array:
    rows = rows.copy()
    for cycle, time, influence in playing:
        if len(used := np.flatnonzero(influence[frames])):
            change = at_shares(cycle.rows, time[frames][used] / cycle.frames % 1) - rows[used]
            rows[used] += np.nan_to_num(change) * influence[frames][used, None]
    return rows
