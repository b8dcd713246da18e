"""What preferred ground and moving walkways mean to a walker's route."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..collision.capsule import Capsule
from ..collision.meshes import Paving
from ..collision.pavings import Pavings
from ..garbage import cached_method
from ..maths.arrays import Point
from .params import GridParams

AROUND = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))
SEGMENTS_KEPT = 4096


class GroundCost:
    """The cheapest ground costs 1, so that a straight line stays a lower bound."""

    def __init__(self, body: Capsule, pavings: Pavings, params: GridParams) -> None:
        self._body, self._pavings, self._params = body, pavings, params
        self._spacing = params.paving_spacing * body.radius
        self._reach = body.step_height + body.radius * body.terrain.max_gradient
        self._longest_stride = (body.height - body.step_height) / body.terrain.max_gradient  # to stay under a ceiling
        self._of_segment = cached_method(self._summed, SEGMENTS_KEPT)  # string pulling asks for each many times

    def per_length(self, point: Point) -> float:
        """Averaged over the body's width, so that all of it keeps off costly ground."""
        return self._sample(point)[0]

    def of_line(self, points: Sequence[Point]) -> float:
        """Infinite if it may not be walked."""
        return sum(map(self._of_segment, points, points[1:]))

    def allows(self, start: Point, end: Point) -> bool:
        """A walkway is taken the way that it runs, and from one end to the other."""
        if not (self._pavings.may_cross_walkway(start, end) and (length := math.dist(start[:2], end[:2]))):
            return True
        steps = [(own, self._paving_at(own).velocity) for own in self._along(start, end)]
        for x, y in {velocity for _, velocity in steps if any(velocity)}:
            if x * (end[0] - start[0]) + y * (end[1] - start[1]) < self._params.walkway_cosine * length * math.hypot(
                x, y
            ):
                return False
        return all(
            old == new or (self._is_end(before, old, 1) and self._is_end(after, new, -1))
            for (before, old), (after, new) in pairwise(steps)
        )

    def is_walkway(self, point: Point) -> bool:
        return any(self._paving_at(point).velocity)

    def _sample(self, point: Point) -> tuple[float, float]:
        """The cost per length, and the distance for which that holds. A tile shows the edges of every paving."""
        (x, y, z), radius, tiles = point, self._body.radius, self._body.tiles
        spare = max(tiles.room_at(x, y, z)[0] - radius, 0.0) if tiles else 0.0
        costs = [
            self._paving_at((x + dx * radius, y + dy * radius, z)).cost for dx, dy in AROUND[: 1 if spare else None]
        ]
        return sum(costs) / len(costs) / self._pavings.least_cost, spare

    def _summed(self, start: Point, end: Point) -> float:
        if not self._pavings.are_near(start, end, self._body.radius):
            return math.dist(start, end) / self._pavings.least_cost
        if not self.allows(start, end):
            return math.inf
        (cost, spare), place, mean = self._sample(start), start, 0.0
        left = length = math.dist(start[:2], end[:2])
        while left:
            stride = min(max(min(spare, self._longest_stride), self._spacing), left)
            before, known = cost, min(spare, stride)
            place, left = self._toward(place, end, stride / left), left - stride
            cost, spare = self._sample(place)
            mean += (before * known + (before + cost) / 2 * (stride - known)) / length
        return math.dist(start, end) * (mean or cost)

    def _is_end(self, point: Point, velocity: tuple[float, float], way: int) -> bool:
        """Whether the walkway under a point, if there is one, ends just ahead of it or just behind."""
        if not any(velocity):
            return True
        (x, y, z), scale = point, way * self._body.radius / math.hypot(*velocity)
        return self._paving_at((x + velocity[0] * scale, y + velocity[1] * scale, z)).velocity != velocity

    def _paving_at(self, point: Point) -> Paving:
        return self._pavings.at(self._body.terrain.footing, point, self._reach)

    def _along(self, start: Point, end: Point) -> Iterator[Point]:
        """Places on the ground, from one to the other."""
        yield start
        for left in range(math.ceil(math.dist(start[:2], end[:2]) / self._spacing), 0, -1):
            yield (start := self._toward(start, end, 1 / left))

    def _toward(self, start: Point, end: Point, share: float) -> Point:
        """The ground at a share of the way."""
        (x, y, z), dx, dy = start, (end[0] - start[0]) * share, (end[1] - start[1]) * share
        reach = max(self._reach, self._body.step_height + math.hypot(dx, dy) * self._body.terrain.max_gradient)
        ground = self._body.terrain.ground(x + dx, y + dy, z + reach, z - reach)
        return x + dx, y + dy, ground.z if ground else z
