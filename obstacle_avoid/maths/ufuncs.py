"""NumPy's trigonometry and exponentials, with results that do not depend on where the arrays lie in memory.

On AVX-512, NumPy 1 takes scalar code in place of vector code if the result happens to lie next to an operand. The two
differ in the last bit, and a crowd amplifies that. Working in place always takes the vector code.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array


def in_place(function: Any) -> Callable[[Array], Array]:
    def on_a_copy(values: Array) -> Array:
        copy = np.array(values)
        return function(copy, out=copy)

    return on_a_copy


sin, cos, arcsin, arctan, exp, log2 = map(in_place, (np.sin, np.cos, np.arcsin, np.arctan, np.exp, np.log2))


def arctan2(y: Array, x: Array) -> Array:
    """For arrays of one shape."""
    rows = np.array([y, y, x])  # the middle one keeps the result apart from x
    return np.arctan2(rows[:1], rows[2:], out=rows[:1])[0]


def sinc(angles: Array) -> Array:
    """sin(x) / x, which is an arc's chord over its length for half of its turn."""
    return np.divide(sin(angles), angles, out=np.ones_like(angles), where=angles != 0)
