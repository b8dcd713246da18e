"""Arithmetic on many vectors at once. The last axis holds x, y and z.

A crowd's arrays are column-major. NumPy's inner loop then runs over the agents and not over three components, which is
several times faster. Arithmetic keeps that order, but indexing and stacking lose it, so they go through here.
"""

from __future__ import annotations

import math

import numpy as np

from . import ufuncs
from .arrays import Array

TINY = 1e-30  # keeps a division by nothing finite


def zero_vectors(count: int) -> Array:
    return np.zeros((count, 3), order="F")


def from_columns(*columns: Array) -> Array:
    return np.array([column.T for column in columns]).T


def gather(vectors: Array, indices: Array) -> Array:
    """As `vectors[indices]`, for indices that are known to be in range."""
    return vectors.T.take(indices.T, axis=-1, mode="wrap").T


def scatter_add(indices: Array, vectors: Array, count: int) -> Array:
    """The sum of the vectors for each index up to `count`."""
    return from_columns(*(np.bincount(indices, column, count) for column in vectors.T))


def sort_keys(owners: Array, values: Array) -> Array:
    """Integers that sort by owner, and then by a value that is not negative. A float's bits sort as it does."""
    return owners << 32 | np.abs(values, dtype="f4").view("i4")


def dot(a: Array, b: Array) -> Array:
    """Summed in a fixed order, so that a row's result does not depend on how many rows there are."""
    products = (a * b).T
    total = products[0] + products[1]
    for axis in range(2, len(products)):
        total += products[axis]
    return total.T


def lengths(vectors: Array) -> Array:
    return np.sqrt(dot(vectors, vectors))


def normalize(vectors: Array) -> Array:
    """Unit vectors, with zero for zero."""
    return vectors / np.maximum(lengths(vectors), TINY)[..., None]


def capped(vectors: Array, limits: Array | float) -> Array:
    """Each vector, shortened to its limit if it is longer."""
    return vectors * np.minimum(limits / np.maximum(lengths(vectors), TINY), 1)[..., None]


def leftward(vectors: Array) -> Array:
    """The level part of each vector, turned a quarter to the left."""
    return from_columns(-vectors[..., 1], vectors[..., 0], np.zeros_like(vectors[..., 0]))


def direction(yaw: float) -> Array:
    return np.array([math.cos(yaw), math.sin(yaw), 0.0])


def directions(yaws: Array) -> Array:
    return from_columns(ufuncs.cos(yaws), ufuncs.sin(yaws), np.zeros_like(yaws))


def yaws_of(vectors: Array) -> Array:
    return ufuncs.arctan2(vectors[..., 1], vectors[..., 0])


def random_offset(random: np.random.Generator, radius: float) -> Array:
    """To a place in a level disc."""
    return direction(random.uniform(0, math.tau)) * radius * math.sqrt(random.uniform(0, 1))


def wrapped(angles: Array) -> Array:
    return angles - math.tau * np.rint(angles / math.tau)
