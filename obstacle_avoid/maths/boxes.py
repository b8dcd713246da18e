"""Axis-aligned boxes."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Array, Box

Circle = tuple[float, float, float]  # x, y and radius
# Of corners that are listed with z changing fastest, and x slowest.
BOX_SIDES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]
# Overlap tests find crossing faces only, so a slanted shelf helps to catch what is wholly inside.
BOX_TRIANGLES = [own for a, b, c, d in (*BOX_SIDES, (0, 4, 7, 3)) for own in ((a, b, c), (a, c, d))]


def are_apart(a: Box, b: Box, margin: float) -> bool:
    return any(low - high > margin for low, high in zip(a[0] + b[0], b[1] + a[1]))


def circle_round(box: Box) -> Circle:
    """Seen from above."""
    (x0, y0, _), (x1, y1, _) = box
    return (x0 + x1) / 2, (y0 + y1) / 2, math.hypot(x1 - x0, y1 - y0) / 2


def near_pairs(low: Array, high: Array, other_low: Array, other_high: Array) -> tuple[Array, Array]:
    """The rows of each pair of boxes that overlap, one from each set."""
    rows = np.flatnonzero(((low < other_high.max(axis=0)) & (high > other_low.min(axis=0))).all(axis=1))
    if not len(rows):
        return rows, rows
    first, second = np.nonzero((low[rows, :1] < other_high[:, 0]) & (high[rows, :1] > other_low[:, 0]))
    first = rows[first]
    overlaps = ((low[first] < other_high[second]) & (high[first] > other_low[second])).all(axis=1)
    return first[overlaps], second[overlaps]
