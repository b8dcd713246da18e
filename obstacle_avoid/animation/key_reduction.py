"""Dropping the keys that linear interpolation between their neighbours reproduces within a tolerance."""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array


def keys_to_keep(values: Array, tolerance: Array, channel: Array) -> Array:
    """`values` has a row per frame and a column per curve. Returns a mask of the same shape.

    Curves with one `channel` number get their keys on the same frames. A straight line between two true places is never
    faster than the motion was, but axes that are reduced separately can add up to more.
    """
    keep = np.zeros(values.shape, bool)
    keep[0] = True
    changing = np.flatnonzero(np.ptp(values, axis=0) > 0.01 * tolerance)
    if len(changing):
        keep[:, changing] = corners(values.take(changing, axis=1), tolerance[changing], channel[changing])
    return keep


def switch_keys(values: Array) -> Array:
    """The same for curves that hold each key's value until the next."""
    return np.diff(values, axis=0, prepend=np.nan) != 0


def corners(values: Array, tolerance: Array, channel: Array) -> Array:
    keep = np.zeros(values.shape, bool)
    keep[0] = keep[-1] = True
    # A standstill keeps a key at either end, or it would become a slow drift.
    is_still = values[1:] == values[:-1]
    is_held = is_still[1:-1] & is_still[2:], is_still[:-2] & is_still[1:-1]
    keep[1:-2] |= is_held[0] & ~is_still[:-2]
    keep[2:-1] |= is_held[1] & ~is_still[2:]

    # From the last key, each frame passed narrows the range of slopes that a line may have.
    anchor, span = values[0].copy(), np.zeros(values.shape[1])
    low, high = np.full_like(anchor, -np.inf), np.full_like(anchor, np.inf)
    for frame in range(1, len(values)):
        span += 1
        slope = (values[frame] - anchor) / span
        is_broken = np.zeros(channel[-1] + 1, bool)
        is_broken[channel[keep[frame - 1] | (slope < low) | (slope > high)]] = True
        keep[frame - 1] = is_broken[channel]
        broken = np.flatnonzero(keep[frame - 1])
        anchor[broken], span[broken], low[broken], high[broken] = values[frame - 1, broken], 1, -np.inf, np.inf
        rise = values[frame] - anchor
        low, high = np.maximum(low, (rise - tolerance) / span), np.minimum(high, (rise + tolerance) / span)
    return keep
