"""Keeping a distance from walls and ledges, where there is room for it."""

from __future__ import annotations

import math
from collections.abc import Sequence

from ..collision.capsule import Capsule
from ..collision.clearance import Clearance
from ..maths.arrays import Point
from ..maths.vectors import TINY
from .fence import Fence
from .ground_cost import GroundCost
from .params import GridParams


class WallDistanceCost:
    def __init__(self, body: Capsule, distance: float, params: GridParams, ground: GroundCost | None = None) -> None:
        self.ground = ground  # None where all of it is plain
        self.fence: Fence | None = None
        self.body, self.distance, self.params = body, max(distance, 0.05 * body.radius), params

    def capped_clearance(self, spot: Clearance) -> float:
        """The gap to the nearest wall or ledge, up to the wanted distance."""
        return min(max(spot.lateral_clearance, 0.0), self.distance)

    def push_off_walls(self, spot: Clearance, max_push: float) -> Clearance | None:
        """Out of contact, and up to `max_push` toward the wanted distance. That centres a node in a narrow door."""
        settled = self.body.depenetrate(spot)
        if settled is None or settled.lateral_clearance >= self.distance:
            return settled
        push, (x, y, z) = min(self.distance - settled.lateral_clearance, max_push), settled.lateral_normal
        best = settled
        for _ in range(3):
            moved = self.body.shift(settled, x * push, y * push, z * push if self.body.flies else 0.0)
            if moved and moved.clearance >= 0 and moved.lateral_clearance > best.lateral_clearance:
                best = moved
            gain = moved.lateral_clearance - settled.lateral_clearance if moved else -math.inf
            if best is moved and gain > self.params.centring_gain * push:
                break
            # Between two walls, that is the middle.
            push = (push + gain) / 2 if -push < gain < self.params.centring_gain * push else push / 3
        return best

    def rays_pass(self, start: Point, end: Point, clearance: float) -> bool:
        """Rays along either side of a short cut, which spares most of the casts that would fail."""
        return self.body.rays_pass(start, end, self.body.skin_radius + self.params.shortcut_clearance * clearance)

    def costs_no_more(self, line: Sequence[Point], replaced: Sequence[Point]) -> bool:
        ground = self.ground
        return ground is None or ground.of_line(line) < self.params.shortcut_cost * ground.of_line(replaced) + TINY

    def allows_shortcut(self, start: Clearance, end: Clearance, places: Sequence[tuple[Point, float]]) -> bool:
        """Whether it is free, and no tighter or costlier than the places it cuts out, given with their clearance."""
        line, replaced = [start.foot[:3], end.foot[:3]], [point for point, _ in places]
        return self.costs_no_more(line, replaced) and self.is_open(start, end, places)

    def is_open(self, start: Clearance, end: Clearance, places: Sequence[tuple[Point, float]]) -> bool:
        """Whether a line is free, and keeps the wanted distance except near places that do not."""
        if self.fence and self.fence.bars(start.foot[:3], end.foot[:3]):
            return False
        if self.body.is_open_on_tiles(start, end.foot, self.params.shortcut_clearance * self.distance):
            return True
        tight = [(point, clearance) for point, clearance in places if clearance < self.distance]

        def fits(spot: Clearance) -> bool:
            clearance = self.capped_clearance(spot) / self.params.shortcut_clearance
            return clearance >= self.distance or any(
                clearance >= own + self.params.widening * max(math.dist(point, spot.foot[:3]) - self.body.radius, 0)
                for point, own in tight
            )

        return self.body.cast_to(start, end.foot, fits) is not None
