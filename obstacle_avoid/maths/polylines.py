"""Lines made of straight pieces, each given as rows of points."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from .arrays import Array
from .series import gaussian_kernel
from .vectors import TINY, dot, from_columns, lengths


def stations(points: Array) -> Array:
    """The distance along the line at each point."""
    along = np.zeros(max(len(points), 1))
    lengths(points[1:] - points[:-1]).cumsum(out=along[1:])
    return along


def stations_of_each(lines: Sequence[Array], axes: Array) -> list[Array]:
    """As `stations` for each line, measured along its row of `axes`. Far quicker for many short ones."""
    counts = [len(line) for line in lines]
    points, ends = np.concatenate(lines) * axes.repeat(counts, axis=0), np.cumsum(counts)
    steps = lengths(np.diff(points, axis=0, prepend=points[:1]))
    steps[ends[:-1]] = 0
    return [steps[end - count : end].cumsum() for end, count in zip(ends.tolist(), counts)]


def sampled(points: Array, along: Array, at: Array) -> Array:
    return from_columns(*(np.interp(at, along, column) for column in points.T))


def resampled(points: Array, spacing: float) -> Array:
    """Evenly spaced points, no more than `spacing` apart, with both ends kept."""
    along = stations(points)
    return sampled(points, along, np.linspace(0, along[-1], max(2, math.ceil(along[-1] / spacing) + 1)))


def smoothed(points: Array, width: float) -> Array:
    """A Gaussian blur over `width` points. Mirroring through the ends keeps them, and their directions, in place."""
    pad = max(1, min(math.ceil(3 * width), len(points) - 1))
    kernel = gaussian_kernel(pad, width)
    padded = np.pad(points, ((pad, pad), (0, 0)), "reflect", reflect_type="odd")
    return np.stack([np.convolve(column, kernel, "valid") for column in padded.T], axis=1)


def nearest_points(points: Array, place: Array) -> tuple[Array, Array]:
    """For each segment: the station of its nearest point to a place, and how far apart the two are."""
    steps = np.diff(points, axis=0)
    share = np.clip(dot(place - points[:-1], steps) / np.maximum(dot(steps, steps), TINY), 0, 1)
    return stations(points)[:-1] + share * lengths(steps), lengths(points[:-1] + steps * share[:, None] - place)


def between(points: Array, along: Array, start: float, end: float) -> Array:
    """The part of a line from one station to another."""
    first, last = sampled(points, along, np.array([start, end]))
    return np.vstack([first, points[(along > start) & (along < end)], last])
