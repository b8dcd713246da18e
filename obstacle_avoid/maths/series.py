"""A value over time: a row for each frame, or a single row if it never changes."""

from __future__ import annotations

import math

import numpy as np

from . import ufuncs
from .arrays import Array

Series = Array


def at(series: Series, frame: int) -> Array:
    return series[min(frame, len(series) - 1)]


def at_subframe(series: Series, time: float) -> Array:
    frame = int(time)
    return at(series, frame) + (at(series, frame + 1) - at(series, frame)) * (time - frame)


def runs_of(is_on: Array) -> list[tuple[int, int]]:
    """The first frame of each stretch for which something holds, and the one after its last."""
    changes = np.flatnonzero(np.diff(is_on.astype(int), prepend=0, append=0)).tolist()
    return list(zip(changes[::2], changes[1::2]))


def widened(values: Array, frames: int) -> Array:
    """The greatest value within some frames of each."""
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, frames, "edge"), 2 * frames + 1).max(axis=1)


def blurred(values: Array, width: float) -> Array:
    """A Gaussian blur over `width` frames, with the ends held."""
    pad = math.ceil(3 * width)
    return np.convolve(np.pad(values, pad, "edge"), gaussian_kernel(pad, width), "valid")


def gaussian_kernel(pad: int, width: float) -> Array:
    kernel = ufuncs.exp(-0.5 * (np.arange(-pad, pad + 1) / width) ** 2)
    return kernel / kernel.sum()
