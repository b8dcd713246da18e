"""Keeping a distance from walls and ledges, where there is room for it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..collision.capsule import Capsule
from ..collision.clearance import Clearance
from ..maths.arrays import Point

WIDENING = 0.2  # how fast the wanted gap grows again, per length, after a tight place
LENIENCE = 0.8


class WallDistanceCost:
    def __init__(self, body: Capsule, distance: float) -> None:
        self.body, self.distance = body, max(distance, 0.05 * body.radius)

    def ease(self, spot: Clearance) -> float:
        """The gap to the nearest wall or ledge, but no more than is comfortable."""
        return min(max(spot.lateral_clearance, 0.0), self.distance)

    def made_room(self, spot: Clearance, leeway: float) -> Clearance | None:
        """Out of contact, and then up to `leeway` toward comfort. This is what centres a node in a narrow door."""
        settled = self.body.depenetrate(spot)
        if settled is None or settled.lateral_clearance >= self.distance:
            return settled
        push, (x, y, z) = min(self.distance - settled.lateral_clearance, leeway), settled.lateral_normal
        for _ in range(3):
            moved = self.body.shift(settled, x * push, y * push, z * push if self.body.flies else 0.0)
            if moved and moved.clearance >= 0 and moved.lateral_clearance > settled.lateral_clearance:
                return moved
            push /= 3
        return settled

    def rays_pass(self, start: Point, end: Point, ease: float) -> bool:
        """A quick look along either side of a short cut, which spares most of the casts that would fail."""
        return self.body.rays_pass(start, end, self.body.skin_radius + LENIENCE * ease)

    def sees(self, start: Clearance, end: Clearance, places: Sequence[tuple[Point, float]]) -> bool:
        """Whether a short cut is free, and no tighter than the places that it cuts out, each given with its ease."""
        if self.body.is_open_on_plan(start.foot, end.foot, LENIENCE * self.distance):
            return True
        tight = [(point, ease) for point, ease in places if ease < self.distance]

        def fits(spot: Clearance) -> bool:
            ease = self.ease(spot) / LENIENCE
            return ease >= self.distance or any(
                ease >= own + WIDENING * max(math.dist(point, spot.foot[:3]) - self.body.radius, 0)
                for point, own in tight
            )

        return self.body.cast_to(start, end.foot, fits) is not None
