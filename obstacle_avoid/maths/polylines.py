"""Lines made of straight pieces, each given as rows of points."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Array
from .vectors import from_columns, lengths


def stations(points: Array) -> Array:
    """The distance along the line at each point."""
    return np.concatenate([[0.0], np.cumsum(lengths(np.diff(points, axis=0)))])


def sampled(points: Array, along: Array, at: Array) -> Array:
    return from_columns(*(np.interp(at, along, column) for column in points.T))


def resampled(points: Array, spacing: float) -> Array:
    """Evenly spaced points, no more than `spacing` apart, with both ends kept."""
    along = stations(points)
    return sampled(points, along, np.linspace(0, along[-1], max(2, math.ceil(along[-1] / spacing) + 1)))


def smoothed(points: Array, width: float) -> Array:
    """A Gaussian blur over `width` points. Mirroring through the ends keeps them, and their directions, in place."""
    pad = max(1, min(math.ceil(3 * width), len(points) - 1))
    kernel = np.exp(-0.5 * (np.arange(-pad, pad + 1) / width) ** 2)
    padded = np.pad(points, ((pad, pad), (0, 0)), "reflect", reflect_type="odd")
    return np.stack([np.convolve(column, kernel / kernel.sum(), "valid") for column in padded.T], axis=1)
