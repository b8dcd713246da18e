"""The same blend as NLA strips, which share the clips and have only their time and their influence keyed."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY
from ..channels import Negation, Strip
from .blending import Playing
from .character import Character
from .clips import at_shares
from .params import PARAMS
from .timing import Timing

WRAP_GAP = 0.02  # frames between the keys on either side of a cycle's end. Blender merges nearer ones


def strips_for(character: Character, timing: Timing, playing: list[Playing]) -> tuple[Strip | Negation, ...]:
    params, walk, (laps, share) = PARAMS.keying, character.gaits[0], np.divmod(timing.phase, 1)
    influences = timing.weights / np.maximum(np.cumsum(timing.weights, axis=1), TINY)  # over the gaits under each
    influences[:, 0] = 1
    stack = [
        Playing(gait.cycle, at_shares(gait.times, share) + laps * gait.cycle.frames, influence)
        for gait, influence in zip(character.gaits, influences.T)
    ]
    if walk.stride and character.idle is None:  # in mid-stance its feet are together
        stack.append(Playing(walk.cycle, np.full(len(laps), walk.times[0]), timing.standing))
    found: list[Strip | Negation] = []
    for cycle, time, influence in (own for own in stack + playing if own.influence.any()):
        action, slot, first, last, _ = cycle.source
        times = np.add(wrapped(reduced(time, params.strip_tolerance), max(last - first, 1)), (0, first))
        # The NLA blends quaternions number by number, so the stack takes on the clip's signs while that is blended in.
        signs = [Negation(cycle.negated)] if cycle.negated else []
        found += [*signs, Strip(action, slot, times, reduced(influence, params.influence_tolerance)), *signs]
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
