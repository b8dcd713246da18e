"""Routes to a point, for one size of body."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..collision.capsule import Capsule
from ..collision.clearance import UP, Clearance
from ..collision.terrain import GroundHit
from ..maths.arrays import Array, Point
from .grid import ANY_HEIGHT, NavGrid
from .search import Search, meet, nearest_to, toward_box
from .string_pulling import string_pull
from .wall_distance import WallDistanceCost

COARSE = 5  # a first try uses cells this much larger, and is kept if it is nearly straight
CROWD = 100  # so many agents with one goal cover much ground, and get cells twice that size
NEARLY_STRAIGHT, ZIGZAG = 1.12, 1.4  # its most length against the straight line, after pulling and before
NEAR_ENOUGH = 3.0  # radii from a goal that cannot be stood on
FIELDS_KEPT = 16


class Route(NamedTuple):
    points: Array
    is_complete: bool  # if not, it ends as near as it can


class Planner:
    def __init__(self, body: Capsule, wall_distance: float, altitudes: tuple[float, float] = ANY_HEIGHT) -> None:
        self.body, self.altitudes = body, altitudes
        self.comfort = WallDistanceCost(body, wall_distance)
        size = body.radius * (2 if body.flies else 1)
        self._fine, self._coarse, self._coarsest = (
            NavGrid(self.comfort, size * scale, altitudes) for scale in (1, COARSE, 2 * COARSE)
        )
        self._fields: dict[tuple[NavGrid, GroundHit], Search] = {}
        self._instead: dict[Point, Clearance] = {}  # the nearest place to each unreachable goal
        self._origins: dict[Point, list[Point]] = {}
        self._goals: dict[Point, tuple[Clearance | None, bool]] = {}

    def expect(self, start: Point, goal: Point) -> None:
        """Announce a request, so that the search from a shared goal heads for everyone at once."""
        self._origins.setdefault(goal, []).append(start)

    def to_point(self, start: Clearance, goal: Point, size: float = 0.0, reach: float = math.inf) -> Route:
        """`size` is a solid goal's radius. Past `reach`, the route is left as rough as it was found."""
        if goal not in self._goals:
            if len(self._goals) > 4096:
                self._goals.clear()
            self._goals[goal] = self._standing_place(goal, start)
        (place, is_roomy), origins = self._goals[goal], self._origins.get(goal, ())
        if place and (points := self.connect(start, place, reach, origins)) is not None:
            return Route(points, True)
        points = self.connect(start, self._instead[goal], reach, origins) if goal in self._instead else None
        if points is None:
            points = self._approach(start, goal)
        x, y, z = points[-1] - goal
        slack = size + (0 if is_roomy and not size else NEAR_ENOUGH * self.body.radius)
        return Route(points, math.hypot(x, y) <= slack and abs(z) <= size + self.body.height)

    def spot_for(self, point: Point, start: Clearance) -> Clearance | None:
        """The spot that a point stands for: on the floor under it, or on one that it is a little below."""
        body, (x, y, z) = self.body, point
        if not body.grounded:
            return body.measure(
                GroundHit(x, y, min(max(z, self.altitudes[0]), self.altitudes[1]) if body.flies else start.foot.z)
            )
        foot = body.terrain.ground(x, y, z + body.step_height, -1e9)
        above = body.terrain.floors.ray((x, y, z + body.step_height), UP)[0]
        if above and (foot is None or 3 * (above.z - z) < z - foot.z):
            foot = body.terrain.ground(x, y, above.z + body.step_height, z)
        return foot and body.measure(foot)

    def _standing_place(self, goal: Point, start: Clearance) -> tuple[Clearance | None, bool]:
        """The nearest place to stand, and whether the goal itself is one."""
        spot = self.spot_for(goal, start)
        if spot is None:
            return None, False
        is_perched = self.body.grounded and self.body.step_height < spot.foot.z - start.foot.z < self.body.height
        return self.body.depenetrate(spot), spot.clearance >= 0 and not is_perched

    def connect(
        self, start: Clearance, end: Clearance, reach: float = math.inf, origins: Sequence[Point] = ()
    ) -> Array | None:
        """`origins` are all who go to the same end."""
        here, there = start.foot[:3], end.foot[:3]
        comfort, distance, is_crowd = self.comfort, math.dist(here, there), len(origins) > CROWD
        if distance < 2 * reach and comfort.sees(start, end, [(here, comfort.ease(start)), (there, comfort.ease(end))]):
            return np.array([here, there])
        for lattice in (self._coarsest if is_crowd else self._coarse, self._fine):
            limit = math.inf if lattice is self._fine else distance
            root, field = lattice.node(start), self._field(lattice, end, origins or [here])
            chain = field.joined_by(root) or meet(
                Search(lattice, root, toward_box(there, there)), field, ZIGZAG * limit
            )
            if not chain:
                continue
            for extent in sorted({reach, math.inf}):  # what is left rough may be all that is too long
                near, far = string_pull(chain, comfort, extent)
                if length_of(near + far) <= NEARLY_STRAIGHT * limit:
                    # What is out of reach is only for show, and a crowd's lines would hide each other.
                    return np.array(near + (far[-1:] if is_crowd else far))
        return None

    def _field(self, lattice: NavGrid, end: Clearance, origins: Sequence[Point]) -> Search:
        field = self._fields.pop((lattice, end.foot), None)
        if field is None:
            field = Search(
                lattice,
                lattice.node(end),
                toward_box(np.min(origins, axis=0).tolist(), np.max(origins, axis=0).tolist()),
            )
        self._fields[lattice, end.foot] = field
        if len(self._fields) > FIELDS_KEPT:
            del self._fields[next(iter(self._fields))]
        return field

    def _approach(self, start: Clearance, goal: Point) -> Array:
        lattice = self._fine
        chain = nearest_to(Search(lattice, lattice.node(start), toward_box(goal, goal)), goal)
        self._instead[goal] = chain[-1].spot
        return np.array(string_pull(chain, self.comfort)[0])


def length_of(points: list[Point]) -> float:
    return sum(map(math.dist, points, points[1:]))
