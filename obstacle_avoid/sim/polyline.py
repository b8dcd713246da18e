"""Lines made of straight pieces, each given as rows of points."""

from __future__ import annotations

import math

import numpy as np

from ..collision.scenery import Array
from .shot import Goal
from .vectors import TINY, dots, from_columns, norms


def stations(points: Array) -> Array:
    """The distance along the line at each point."""
    return np.concatenate([[0.0], np.cumsum(norms(np.diff(points, axis=0)))])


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


def course_along(goal: Goal, start: Array, reach: float) -> Array:
    """The part of a path that lies ahead of `start`. A closed one is repeated until it is longer than `reach`."""
    points = np.concatenate([goal.points, goal.points[:1]]) if goal.closed else goal.points
    if goal.is_waypoints or len(points) < 2:
        return points
    steps = np.diff(points, axis=0)
    share = np.clip(dots(start - points[:-1], steps) / np.maximum(dots(steps, steps), TINY), 0, 1)
    nearest = points[:-1] + steps * share[:, None]
    apart, length = norms(nearest - start), stations(points)[-1]
    index = int(apart.argmin())
    rest = np.concatenate([nearest[index : index + 1], points[index + 1 :]])
    if goal.closed:
        return np.concatenate([rest, *[points[1:]] * (int(reach / length) + 1)])
    # Beside the far end, as on a loop that is left open, the whole path is meant.
    return points if stations(rest)[-1] < 0.05 * length and not goal.is_begun else rest
