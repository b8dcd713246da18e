"""Keeping a distance from walls and ledges, where there is room for it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ...collision.body import Spot
from ...collision.capsule import Capsule
from ...collision.scenery import Point

WIDENING = 0.2  # how fast the wanted gap grows again, per length, after a tight place
LENIENCE = 0.8


class Comfort:
    def __init__(self, body: Capsule, distance: float) -> None:
        self.body, self.distance = body, max(distance, 0.05 * body.radius)

    def ease(self, spot: Spot) -> float:
        """The gap to the nearest wall or ledge, but no more than is comfortable."""
        return min(max(spot.side, 0.0), self.distance)

    def made_room(self, spot: Spot, leeway: float) -> Spot | None:
        """Out of contact, and then up to `leeway` toward comfort. This is what centres a node in a narrow door."""
        settled = self.body.settle(spot)
        if settled is None or settled.side >= self.distance:
            return settled
        push, (x, y, z) = min(self.distance - settled.side, leeway), settled.away
        for _ in range(3):
            moved = self.body.shift(settled, x * push, y * push, z * push if self.body.flies else 0.0)
            if moved and moved.gap >= 0 and moved.side > settled.side:
                return moved
            push /= 3
        return settled

    def glimpses(self, start: Point, end: Point, ease: float) -> bool:
        """A quick look along either side of a short cut, which spares most of the casts that would fail."""
        return self.body.glimpses(start, end, self.body.reach + LENIENCE * ease)

    def sees(self, start: Spot, end: Spot, places: Sequence[tuple[Point, float]]) -> bool:
        """Whether a short cut is free, and no tighter than the places that it cuts out, each given with its ease."""
        if self.body.is_plainly_open(start.foot, end.foot, LENIENCE * self.distance):
            return True
        tight = [(point, ease) for point, ease in places if ease < self.distance]

        def fits(spot: Spot) -> bool:
            ease = self.ease(spot) / LENIENCE
            return ease >= self.distance or any(
                ease >= own + WIDENING * max(math.dist(point, spot.foot[:3]) - self.body.radius, 0)
                for point, own in tight
            )

        return self.body.cast_to(start, end.foot, fits) is not None
