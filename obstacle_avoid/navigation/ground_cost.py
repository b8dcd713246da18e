"""What preferred ground and moving walkways mean to a walker's route."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise

from ..collision.capsule import Capsule
from ..collision.meshes import Paving
from ..collision.pavings import Pavings
from ..maths.arrays import Point
from .params import GridParams

AROUND = ((0, 0), (1, 0), (-1, 0), (0, 1), (0, -1))


class GroundCost:
    """The cheapest ground costs 1, so that a straight line stays a lower bound."""

    def __init__(self, body: Capsule, pavings: Pavings, params: GridParams) -> None:
        self._body, self._pavings, self._params = body, pavings, params
        self._spacing = params.paving_spacing * body.radius
        self._reach = body.step_height + body.radius * body.terrain.max_gradient

    def per_length(self, point: Point) -> float:
        """Averaged over the body's width, so that all of it keeps off costly ground."""
        (x, y, z), radius = point, self._body.radius
        costs = [self._paving_at((x + dx * radius, y + dy * radius, z)).cost for dx, dy in AROUND]
        return sum(costs) / len(costs) / self._pavings.least_cost

    def of_line(self, points: Sequence[Point]) -> float:
        """Infinite if it may not be walked."""
        total = 0.0
        for start, end in pairwise(points):
            if not self._pavings.are_near(start, end, self._body.radius):
                total += math.dist(start, end) / self._pavings.least_cost
            elif self.allows(start, end):
                costs = list(map(self.per_length, self._along(start, end)))
                total += math.dist(start, end) * (sum(costs) - (costs[0] + costs[-1]) / 2) / (len(costs) - 1)
            else:
                return math.inf
        return total

    def allows(self, start: Point, end: Point) -> bool:
        """A walkway is taken the way that it runs, and from one end to the other."""
        length = math.dist(start[:2], end[:2])
        if not (self._pavings.top_speed and length and self._pavings.are_near(start, end, 0.0)):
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
        count, z = math.ceil(math.dist(start[:2], end[:2]) / self._spacing) or 1, start[2]
        for index in range(count + 1):
            x, y = (a + (b - a) * index / count for a, b in zip(start[:2], end[:2]))
            ground = self._body.terrain.ground(x, y, z + self._reach, z - self._reach)
            z = ground.z if ground else z
            yield x, y, z
