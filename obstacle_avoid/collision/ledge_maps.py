"""Where no ledge is near. Most edges underfoot are stairs, kerbs and joints, and feeling round each foot is slow.

Ledges are felt for once from each corner of a square, for all bodies of about one size. What is near a place in the
square is at least as near to one of its corners, if that place is on their floor.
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

_known: WeakKeyDictionary[Terrain, dict[tuple[float, ...], tuple[dict[Square, list[float]], dict[GroundHit, bool]]]] = (
    WeakKeyDictionary()
)


class LedgeMap:
    def __init__(self, support: Support, stride: float, knee: float) -> None:
        self._own = Feeler(support, stride, knee)
        radius, step = (SIZE_STEP ** math.floor(math.log(own, SIZE_STEP)) for own in (support.radius, support.step))
        stride, knee = (SIZE_STEP ** math.ceil(math.log(own, SIZE_STEP)) for own in (stride, knee))
        self._shared, sizes = Feeler(Support(support.terrain, radius, step), stride, knee), (radius, step, stride, knee)
        self._side = STRIDES * self._shared.stride
        self._squares, self._corners = _known.setdefault(support.terrain, {}).setdefault(sizes, ({}, {}))

    def nearest(self, foot: GroundHit) -> tuple[float, Point]:
        """Roughly, the distance to a ledge, and the way back from there."""
        (column, u), (row, v) = divmod(foot.x / self._side, 1), divmod(foot.y / self._side, 1)
        step = self._shared.support.step
        if (square := (column, row, round(foot.z / step))) not in self._squares:
            self._squares[square] = self._clear_corners(*square)
        if heights := self._squares[square]:
            a, b, c, d = heights
            between = (1 - u) * (a + v * (b - a)) + u * (c + v * (d - c))
            if abs(between - foot.z) <= step:  # or the corners lie under a beam, or on a roof
                return NO_LEDGE
        return nearest_ledge(self._own, foot)

    def _clear_corners(self, column: float, row: float, level: float) -> list[float]:
        """Their heights, or none if a ledge is felt from any."""
        support, side = self._shared.support, self._side
        rounding, heights = DIP * support.radius, []
        z, reach = level * support.step, support.step + side * support.terrain.max_gradient
        for x, y in product((column, column + 1), (row, row + 1)):
            if (corner := support.ground(x * side, y * side, z + reach, z - reach)) is None:
                return []
            corner = corner._replace(z=round(corner.z / rounding) * rounding)  # rays from other heights differ a little
            if corner not in self._corners:
                self._corners[corner] = nearest_ledge(self._shared, corner) == NO_LEDGE
            if not self._corners[corner]:
                return []
            heights.append(corner.z)
        return heights
