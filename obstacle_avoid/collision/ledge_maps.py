"""Where no ledge is near. Most edges underfoot are stairs, kerbs and joints, and feeling round each foot is slow.

Ledges are felt for once from each corner of a square, for all bodies of about one size. What is near a place in the
square is at least as near to one of its corners.
"""

from __future__ import annotations

import math
from itertools import product
from weakref import WeakKeyDictionary

from .ledges import STRIDES, nearest_ledge
from .support import DIP, Support
from .terrain import GroundHit, Terrain

SIZE_STEP = 2**0.25  # sizes are rounded to its powers, to the side on which more counts as a ledge
Square = tuple[float, float, float]

_known: WeakKeyDictionary[Terrain, dict[tuple[float, ...], tuple[dict[Square, bool], dict[GroundHit, bool]]]] = (
    WeakKeyDictionary()
)


class LedgeMap:
    def __init__(self, support: Support, stride: float, knee: float) -> None:
        radius, step = (SIZE_STEP ** math.floor(math.log(own, SIZE_STEP)) for own in (support.radius, support.step))
        self._stride, self._knee = (SIZE_STEP ** math.ceil(math.log(own, SIZE_STEP)) for own in (stride, knee))
        self._support, self._side = Support(support.terrain, radius, step), STRIDES * self._stride
        sizes = radius, step, self._stride, self._knee
        self._squares, self._corners = _known.setdefault(support.terrain, {}).setdefault(sizes, ({}, {}))

    def is_clear(self, x: float, y: float, z: float) -> bool:
        square = x // self._side, y // self._side, round(z / self._support.step)
        if square not in self._squares:
            self._squares[square] = self._has_clear_corners(*square)
        return self._squares[square]

    def _has_clear_corners(self, column: float, row: float, level: float) -> bool:
        support, side, rounding = self._support, self._side, DIP * self._support.radius
        z, reach = level * support.step, support.step + side * support.terrain.max_gradient
        for x, y in product((column, column + 1), (row, row + 1)):
            if (corner := support.ground(x * side, y * side, z + reach, z - reach)) is None:
                return False
            corner = corner._replace(z=round(corner.z / rounding) * rounding)  # rays from other heights differ a little
            if corner not in self._corners:
                self._corners[corner] = nearest_ledge(support, corner, self._stride, self._knee)[0] == math.inf
            if not self._corners[corner]:
                return False
        return True
