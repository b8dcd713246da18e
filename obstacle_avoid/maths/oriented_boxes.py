"""Upright boxes that are turned about Z, and the separating axis test between all the boxes of two lists."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from . import ufuncs
from .arrays import Array


class HalfSize(NamedTuple):
    length: float
    width: float
    height: float


class OrientedBoxes:
    """All of one size."""

    def __init__(self, size: HalfSize, x: Array, y: Array, z: Array, yaw: Array) -> None:
        """Each is given by its centre and its yaw."""
        self.size, self.radius, self._z = size, math.hypot(size.length, size.width), z
        centres = np.array([x, y, z])
        left, front, self._lowest = centres.min(axis=1).tolist()
        right, back, self._highest = centres.max(axis=1).tolist()
        self.bounds = left - self.radius, front - self.radius, right + self.radius, back + self.radius
        cos, sin, zero = ufuncs.cos(yaw), ufuncs.sin(yaw), 0 * x
        # In homogeneous coordinates: the lines from which lengths and widths are measured, the centre and the heading.
        along, across = (cos, sin, -x * cos - y * sin), (-sin, cos, x * sin - y * cos)
        centre, heading = (x, y, zero + 1), (cos, sin, zero)
        parts = np.array([along, across, centre, heading])
        self._own, self._seen = parts[[0, 1, 2, 2, 0, 1]].swapaxes(1, 2).copy(), parts[[2, 2, 0, 1, 3, 3]]

    def separations(self, other: OrientedBoxes, own: slice, theirs: slice) -> Array:
        """By its box and the other's: the widest gap along an axis of either, which is negative where they overlap."""
        # Each centre along the two axes of the other box, and then the cosine and the sine between the two.
        measures = self._own[:, own] @ other._seen[:, :, theirs]
        shadows, halves = shadows_of(self.size, other.size)
        gaps = shadows @ np.abs(measures, out=measures).reshape(6, -1)
        gaps -= halves
        gaps = gaps.max(axis=0).reshape(measures.shape[1:])
        # Height only tells levels apart, since a box on a slope is not upright.
        storey = self.size.height + other.size.height + min(self.size.height, other.size.height)
        if max(self._highest - other._lowest, other._highest - self._lowest) > storey:
            gaps[np.abs(other._z[theirs] - self._z[own, None]) > storey] = math.inf
        return gaps


@lru_cache(1024)
def shadows_of(a: HalfSize, b: HalfSize) -> tuple[Array, Array]:
    """For each of the four axes: the weights that take the other box off a distance, and its own box's half."""
    others = np.array([(b.length, b.width), (b.width, b.length), (a.length, a.width), (a.width, a.length)])
    return np.hstack([np.eye(4), -others]), np.array([[a.length], [a.width], [b.length], [b.width]])
