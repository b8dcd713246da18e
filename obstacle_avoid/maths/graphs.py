"""Graphs, given as the two ends of each edge."""

from __future__ import annotations

import numpy as np

from .arrays import Array


def components(count: int, firsts: Array, seconds: Array) -> Array:
    """For each node, the lowest node that it is connected to."""
    roots = np.arange(count)
    while len(firsts):
        np.minimum.at(roots, np.maximum(firsts, seconds), np.minimum(firsts, seconds))
        while not np.array_equal(nearer := roots[roots], roots):
            roots = nearer
        are_apart = roots[firsts] != roots[seconds]
        firsts, seconds = roots[firsts[are_apart]], roots[seconds[are_apart]]
    return roots
