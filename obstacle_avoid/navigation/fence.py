"""An upright panel that a route may not cross, though nothing is there."""

from __future__ import annotations

from typing import NamedTuple

from ..maths.arrays import Point


class Fence(NamedTuple):
    start: Point
    span: complex  # from there to its other end, seen from above
    rise: float  # above and below its start

    def bars(self, a: Point, b: Point) -> bool:
        x, y, z = self.start
        before, after = complex(a[0] - x, a[1] - y) / self.span, complex(b[0] - x, b[1] - y) / self.span
        if (before.imag > 0) == (after.imag > 0):
            return False
        share = before.imag / (before.imag - after.imag)
        return 0 <= (before + (after - before) * share).real <= 1 and abs(a[2] + (b[2] - a[2]) * share - z) < self.rise

    def parts(self, line: list[Point]) -> bool:
        """Whether a line ends up on the other side."""
        return sum(map(self.bars, line, line[1:])) % 2 == 1
