"""Where no ledge is near. Most edges underfoot are stairs, kerbs and joints, and feeling round each foot is slow.

Ledges are felt for once from each corner of a square, for all bodies of about one size. What is near a place in the
square is at least as near to one of its corners.
"""

from __future__ import annotations

import math
from itertools import product
from weakref import WeakKeyDictionary

from ..maths.arrays import Point
from .ledges import NO_LEDGE, STRIDES, Feeler, nearest_ledge
from .support import DIP, Support
from .terrain import GroundHit, Terrain

SIZE_STEP = 2**0.25  # sizes are rounded to its powers, to the side on which more counts as a ledge
Square = tuple[float, float, float]

_known: WeakKeyDictionary[Terrain, dict[tuple[float, ...], tuple[dict[Square, bool], dict[GroundHit, bool]]]] = (
    WeakKeyDictionary()
)


class LedgeMap:
    def __init__(self, support: Support, stride: float, knee: float) -> None:
        self._own = Feeler.of(support.terrain, support.radius, support.step, stride, knee)
        sizes = (
            *(SIZE_STEP ** math.floor(math.log(own, SIZE_STEP)) for own in (support.radius, support.step)),
            *(SIZE_STEP ** math.ceil(math.log(own, SIZE_STEP)) for own in (stride, knee)),
        )
        self._shared = Feeler.of(support.terrain, *sizes)
        self._side = STRIDES * self._shared.stride
        self._squares, self._corners = _known.setdefault(support.terrain, {}).setdefault(sizes, ({}, {}))

    def nearest(self, foot: GroundHit) -> tuple[float, Point]:
        """Roughly, the distance to a ledge, and the way back from there."""
        square = foot.x // self._side, foot.y // self._side, round(foot.z / self._shared.support.step)
        if square not in self._squares:
            self._squares[square] = self._has_clear_corners(*square)
        return NO_LEDGE if self._squares[square] else nearest_ledge(self._own, foot)

    def _has_clear_corners(self, column: float, row: float, level: float) -> bool:
        support, side = self._shared.support, self._side
        rounding = DIP * support.radius
        z, reach = level * support.step, support.step + side * support.terrain.max_gradient
        for x, y in product((column, column + 1), (row, row + 1)):
            if (corner := support.ground(x * side, y * side, z + reach, z - reach)) is None:
                return False
            corner = corner._replace(z=round(corner.z / rounding) * rounding)  # rays from other heights differ a little
            if corner not in self._corners:
                self._corners[corner] = nearest_ledge(self._shared, corner) == NO_LEDGE
            if not self._corners[corner]:
                return False
        return True
