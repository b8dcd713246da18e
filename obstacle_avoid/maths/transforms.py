"""Matrices and rotations, as arrays."""

from __future__ import annotations

import math

import numpy as np

from . import ufuncs
from .arrays import Array


def transformed(matrix: Array, points: Array) -> Array:
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def carried(matrices: Array, points: Array) -> Array:
    """By matrix and point."""
    return points @ matrices[:, :3, :3].swapaxes(1, 2) + matrices[:, None, :3, 3]


def composed(locations: Array, rotations: Array, scales: Array | None = None) -> Array:
    """A 4 by 4 matrix for each row."""
    matrices = np.zeros((len(locations), 4, 4))
    matrices[:, :3, :3] = rotations if scales is None else rotations * scales[:, None]
    matrices[:, :3, 3], matrices[:, 3, 3] = locations, 1
    return matrices


def rotations_about(axis: int, angles: Array) -> Array:
    first, second = (axis + 1) % 3, (axis + 2) % 3
    result = np.zeros((*np.shape(angles), 3, 3))
    result[..., axis, axis] = 1
    result[..., first, first] = result[..., second, second] = ufuncs.cos(angles)
    result[..., second, first] = ufuncs.sin(angles)
    result[..., first, second] = -result[..., second, first]
    return result


def rigid_inverses(matrices: Array) -> Array:
    inverses = matrices.copy()
    inverses[:, :3, :3] = matrices[:, :3, :3].swapaxes(1, 2)
    inverses[:, :3, 3:] = -inverses[:, :3, :3] @ matrices[:, :3, 3:]
    return inverses


def unscaled(linear: Array) -> Array:
    """The nearest rotation, or reflection, to each matrix."""
    left, _, right = np.linalg.svd(linear)
    return left @ right


def turn_of(matrix: Array) -> float:
    """The angle by which a matrix that tips only a little turns things about Z."""
    return math.atan2(matrix[1, 0] - matrix[0, 1], matrix[0, 0] + matrix[1, 1])


def scale_of(matrix: Array) -> float:
    """The even scale that changes a volume as much."""
    return float(np.cbrt(abs(np.linalg.det(matrix[:3, :3]))))
