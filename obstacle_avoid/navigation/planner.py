"""Routes to a point, for one size of body. A route depends on its start and its goal alone, whatever is cached."""

from __future__ import annotations

import copy
import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ..collision.capsule import Capsule
from ..collision.clearance import FAR, UP, Clearance
from ..collision.pavings import Pavings
from ..collision.terrain import GroundHit
from ..maths.arrays import Array, Box, Point
from ..maths.easing import clamp
from .fence import Fence
from .grid import ANY_HEIGHT, NavGrid
from .ground_cost import GroundCost
from .params import GridParams
from .search import Search, join, meet, nearest_to
from .skirting import Skirting
from .string_pulling import string_pull
from .wall_distance import WallDistanceCost

SEARCHES_KEPT = 128


class Route(NamedTuple):
    points: Array
    is_complete: bool = True  # if not, it ends as near as it can
    smooth_length: float = math.inf  # past this it is as rough as the grid, and is to be planned again


class Planner:
    def __init__(
        self,
        body: Capsule,
        wall_distance: float,
        params: GridParams,
        altitudes: tuple[float, float] = ANY_HEIGHT,
        pavings: Pavings | None = None,
    ) -> None:
        self.body, self.params, self.altitudes = body, params, altitudes
        self._ground = GroundCost(body, pavings, params) if pavings else None
        self.wall_cost = WallDistanceCost(body, wall_distance, params, self._ground)
        size = body.radius * (2 if body.flies else 1)
        self.fine, self._coarse, self._far = (
            NavGrid(self.wall_cost, size * scale, altitudes) for scale in (1, params.coarse_cell, params.far_cell)
        )
        self._searches: dict[tuple[NavGrid, GroundHit, Box], Search] = {}
        self._skirting = Skirting(self.wall_cost)
        self._on_floor = lru_cache(SEARCHES_KEPT)(self._find_floor)  # a crowd shares its goals

    def behind(self, fence: Fence) -> Planner:
        """The same planner, for routes that do not cross a fence. It shares the nodes, which cost the most."""
        other = copy.copy(self)
        other.wall_cost, other._searches = copy.copy(self.wall_cost), {}
        other.wall_cost.fence, other._skirting = fence, Skirting(other.wall_cost)
        other.fine, other._coarse, other._far = grids = [*map(copy.copy, (self.fine, self._coarse, self._far))]
        for grid in grids:
            grid.wall_cost = other.wall_cost
        return other

    def to_point(self, start: Clearance, goal: Point, size: float = 0.0, horizon: float = math.inf) -> Route:
        """`size` is a solid goal's radius. Past `horizon`, the route may be left rough."""
        body, spot = self.body, self.standing_place(goal, start)
        end = spot and body.depenetrate(spot)
        if end and (route := self.connect(start, end, horizon)):
            return route
        nodes = nearest_to(Search(self.fine, self.fine.node(start), (goal, goal)), goal)
        points = np.array(string_pull(nodes, self.wall_cost)[0])
        is_perched = spot and body.grounded and body.step_height < spot.foot.z - start.foot.z < body.height
        is_free = spot and spot.clearance >= 0 and not (is_perched or size)
        (x, y, z), slack = points[-1] - goal, size + (0 if is_free else self.params.goal_slack * body.radius)
        return Route(points, math.hypot(x, y) <= slack and abs(z) <= size + body.height)

    def standing_place(self, point: Point, start: Clearance) -> Clearance | None:
        """The spot that a point stands for: on the floor under it, or on one that it is a little below."""
        body, (x, y, z) = self.body, point
        if not body.grounded:
            return body.measure(GroundHit(x, y, clamp(z, *self.altitudes) if body.flies else start.foot.z))
        return self._on_floor(point)

    def _find_floor(self, point: Point) -> Clearance | None:
        body, (x, y, z) = self.body, point
        # Through a slit, a ray finds the floor below.
        foot = body.support.ground(x, y, z + body.step_height, z - body.height / 2)
        foot = foot or body.support.ground(x, y, z + body.step_height, -FAR)
        above = body.terrain.floors.ray((x, y, z + body.step_height), UP)[0]
        if above and (foot is None or 3 * (above.z - z) < z - foot.z):
            foot = body.terrain.ground(x, y, above.z + body.step_height, z)
        return foot and body.measure(foot)

    def on_ground(self, point: Array, start: Clearance) -> Array:
        """A point at the height of its standing place, if it has one."""
        spot = self.standing_place(tuple(point.tolist()), start)
        return np.array(spot.foot[:3]) if spot else point

    def connect(
        self, start: Clearance, end: Clearance, horizon: float = math.inf, max_length: float = math.inf
    ) -> Route | None:
        """A straight line or one that skirts small things, else a nearly straight way on a coarse grid, else any.

        `max_length` is for a caller that has a route already, and would like another.
        """
        params, ends = self.params, [(spot.foot[:3], self.wall_cost.capped_clearance(spot)) for spot in (start, end)]
        distance, straight = math.dist(start.foot[:3], end.foot[:3]), [own for own, _ in ends]
        is_far, longest = distance > params.far_goal * self.body.radius, params.max_coarse_stretch * distance

        def direct() -> list[Point] | None:
            return straight if distance < 2 * horizon and self.wall_cost.is_open(start, end, ends) else None

        def skirting() -> list[Point] | None:
            line = self._skirting.route(start, end) if self.body.grounded else None
            limit = min(params.max_skirting_stretch * distance, max_length)
            return line if line and self._cost_of(line) <= limit else None

        # A long line is seldom free, and skirting finds that out with rays.
        is_cheapest = self._cost_of(straight) <= params.shortcut_cost * distance
        if is_cheapest and (line := (skirting() or direct()) if is_far else (direct() or skirting())):
            return Route(np.array(line))

        for grid in (self._far, self._coarse) if is_far else (self._coarse,):
            if route := self._nearly_straight(grid, start, end, horizon, min(longest, max_length)):
                return route

        limit = math.inf if self._ground else params.max_zigzag * max_length  # a cost is then no measure of length
        for grid, turns in self._tries(is_optional=max_length < math.inf):
            from_start = Search(grid, grid.node(start), (ends[1][0],) * 2)
            nodes = meet(from_start, self._search_from(end, grid, start, distance / 4), limit, turns)
            if nodes and length_of(points := string_pull(nodes, self.wall_cost)[0]) <= max_length:
                return Route(np.array(points))
        return None

    def _tries(self, is_optional: bool) -> list[tuple[NavGrid, float]]:
        """Grids, and the turns of a search on each. A flyer can take minutes to search a large wall for an opening."""
        if not self.body.flies:
            return [(self.fine, math.inf)]
        if is_optional:
            return [(self.fine, self.params.optional_flying_turns), (self._coarse, math.inf)]
        return [(self.fine, self.params.flying_turns), (self._coarse, math.inf), (self.fine, math.inf)]

    def is_on_walkway(self, point: Point) -> bool:
        return self._ground is not None and self._ground.is_walkway(point)

    def _cost_of(self, points: list[Point]) -> float:
        return self._ground.of_line(points) if self._ground else length_of(points)

    def _nearly_straight(
        self, grid: NavGrid, start: Clearance, end: Clearance, horizon: float, max_length: float
    ) -> Route | None:
        goal = end.foot[:3]
        distance = math.dist(start.foot[:3], goal)
        root, from_goal = grid.node(start), self._search_from(end, grid, start, distance)
        limit = self.params.max_zigzag * distance
        if nodes := join(root, from_goal, limit) or meet(Search(grid, root, (goal, goal)), from_goal, limit):
            for own in sorted({horizon, math.inf}):  # what is left rough may be all that is too long
                smooth, rough = string_pull(nodes, self.wall_cost, own)
                if self._cost_of(smooth + rough) <= max_length:
                    return Route(np.array(smooth + rough), True, length_of(smooth) if rough else math.inf)
        return None

    def _search_from(self, end: Clearance, grid: NavGrid, start: Clearance, width: float) -> Search:
        """It heads for the tile, at most `width` wide, that holds the start. All who start in that tile share it."""
        tile = grid.size * 2 ** math.floor(math.log2(max(width / grid.size, 1)))
        x, y, z = (goal + tile * math.floor((own - goal) / tile + 0.5) for own, goal in zip(start.foot, end.foot[:3]))
        key = grid, end.foot, ((x - tile / 2, y - tile / 2, z - tile / 2), (x + tile / 2, y + tile / 2, z + tile / 2))
        self._searches[key] = (
            self._searches.pop(key)
            if key in self._searches
            else Search(grid, grid.node(end), key[2], is_from_goal=True)
        )
        if len(self._searches) > SEARCHES_KEPT:
            del self._searches[next(iter(self._searches))]
        return self._searches[key]


def length_of(points: list[Point]) -> float:
    return sum(map(math.dist, points, points[1:]))
