"""Many rotations at once, as matrices, quaternions (w first) and rotation vectors."""

from __future__ import annotations

import numpy as np

from . import ufuncs
from .arrays import Array
from .vectors import dot, lengths, normalize


def matrices_of(quaternions: Array) -> Array:
    w, x, y, z = np.moveaxis(normalize(quaternions), -1, 0)
    halves = [
        [0.5 - y * y - z * z, x * y - w * z, x * z + w * y],
        [x * y + w * z, 0.5 - x * x - z * z, y * z - w * x],
        [x * z - w * y, y * z + w * x, 0.5 - x * x - y * y],
    ]
    return 2 * np.moveaxis(np.array(halves), (0, 1), (-2, -1))


def quaternions_of(matrices: Array) -> Array:
    """Of a series. Each has the sign that is nearer to the one before."""
    (a, b, c), (d, e, f), (g, h, i) = matrices.transpose(1, 2, 0)
    products = np.array(
        [
            [1 + a + e + i, h - f, c - g, d - b],
            [h - f, 1 + a - e - i, b + d, c + g],
            [c - g, b + d, 1 - a + e - i, f + h],
            [d - b, c + g, f + h, 1 - a - e + i],
        ]
    )
    # Each row is the quaternion times one of its components. The largest of those is the most precise.
    rows = products[np.diagonal(products).argmax(axis=1), :, np.arange(len(matrices))]
    return aligned(normalize(rows), rows[0])


def turns_by(vectors: Array) -> Array:
    """About each vector, by its length."""
    half = lengths(vectors)[..., None] / 2
    return matrices_of(np.concatenate([ufuncs.cos(half), ufuncs.sin(half) * normalize(vectors)], axis=-1))


def turns_between(start: Array, end: Array) -> Array:
    """The shortest that take each direction to another."""
    start, end = normalize(start), normalize(end)
    return matrices_of(np.concatenate([1 + dot(start, end)[..., None], np.cross(start, end)], axis=-1))


def turned(matrices: Array, vectors: Array) -> Array:
    return (matrices @ vectors[..., None])[..., 0]


def aligned(vectors: Array, first: Array | tuple[float, ...]) -> Array:
    """Negate rows as needed for each to point in the direction of the previous row."""
    flips = np.where(dot(vectors, np.vstack([first, vectors[:-1]])) < 0, -1, 1)
    return vectors * np.cumprod(flips)[:, None]
