"""Routes to a point, for one size of body. A route depends on its start and its goal alone, whatever is cached."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

import numpy as np

from ..collision.capsule import Capsule
from ..collision.clearance import FAR, UP, Clearance
from ..collision.pavings import Pavings
from ..collision.terrain import GroundHit
from ..garbage import cached_method
from ..maths.arrays import Array, Point
from ..maths.easing import clamp
from .fence import Fence
from .grid import ANY_HEIGHT, NavGrid, Node
from .grid_searches import FINE, GridSearches
from .ground_cost import GroundCost
from .params import GridParams
from .skirting import Skirting
from .string_pulling import string_pull
from .wall_distance import WallDistanceCost

GOALS_KEPT = 128
Searcher = Callable[[GridSearches, Clearance, Clearance], list[Node] | None]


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
        size_class: Planner | None = None,
    ) -> None:
        """Searches run on the grids of its `size_class`, whose body must get wherever this one can."""
        self.body, self.params, self.altitudes = body, params, altitudes
        self._ground = GroundCost(body, pavings, params) if pavings else None
        self.wall_cost = WallDistanceCost(body, wall_distance, params, self._ground)
        self._own, self._shared = GridSearches(self.wall_cost, altitudes), size_class._own if size_class else None
        self._skirting = Skirting(self.wall_cost)
        self._on_floor = cached_method(self._find_floor, GOALS_KEPT)  # a crowd shares its goals

    @property
    def fine(self) -> NavGrid:
        return self._own.grids[FINE]

    def behind(self, fence: Fence) -> Planner:
        """The same planner, for routes that do not cross a fence."""
        other = copy.copy(self)
        other._own, other._shared = self._own.behind(fence), self._shared and self._shared.behind(fence)
        other.wall_cost, other._skirting = other._own.wall_cost, Skirting(other._own.wall_cost)
        return other

    def to_point(self, start: Clearance, goal: Point, size: float = 0.0, horizon: float = math.inf) -> Route:
        """`size` is a solid goal's radius. Past `horizon`, the route may be left rough."""
        body, spot = self.body, self.standing_place(goal, start)
        end = spot and body.depenetrate(spot)
        if end and (route := self.connect(start, end, horizon)):
            return route
        points = np.array(string_pull(self._approach(start, goal), self.wall_cost)[0])
        is_perched = spot and body.grounded and body.step_height < spot.foot.z - start.foot.z < body.height
        is_free = spot and spot.clearance >= 0 and not (is_perched or size)
        slack = 0 if is_free else max(self.params.goal_slack * body.radius, body.skin_radius + self.wall_cost.distance)
        x, y, z = points[-1] - goal
        return Route(points, math.hypot(x, y) <= size + slack and abs(z) <= size + body.height)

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

        for cell in (params.far_cell, params.coarse_cell) if is_far else (params.coarse_cell,):
            nodes = self._searched(partial(GridSearches.nearly_straight, cell=cell), start, end)
            if route := nodes and self._pulled(nodes, horizon, min(longest, max_length)):
                return route

        limit = math.inf if self._ground else params.max_zigzag * max_length  # a cost is then no measure of length
        for cell, turns in self._tries(is_optional=max_length < math.inf):
            search = partial(GridSearches.cheapest, cell=cell, limit=limit, turns=turns)
            nodes = self._searched(search, start, end, is_last_try=cell == FINE and turns == max_length == math.inf)
            if nodes and length_of(points := string_pull(nodes, self.wall_cost)[0]) <= max_length:
                return Route(np.array(points))
        return None

    def _tries(self, is_optional: bool) -> list[tuple[float, float]]:
        """Grids, and the turns of a search on each. A flyer can take minutes to search a large wall for an opening."""
        params = self.params
        if not self.body.flies:
            return [(FINE, math.inf)]
        if is_optional:
            return [(FINE, params.optional_flying_turns), (params.coarse_cell, math.inf)]
        return [(FINE, params.flying_turns), (params.coarse_cell, math.inf), (FINE, math.inf)]

    def _searched(
        self, search: Searcher, start: Clearance, end: Clearance, is_last_try: bool = False
    ) -> list[Node] | None:
        """The way of its size class, fitted to it. If that is too tight, the search is repeated at its own size.

        So is a last try that finds none, since a grid can miss a way that only just fits between its nodes.
        """
        if shared := self._shared:
            nodes = search(shared, shared.measure(start), shared.measure(end))
            if fitted := nodes and self._own.fitted(nodes, start, end):
                return fitted
            if not (nodes or is_last_try):
                return None
        return search(self._own, start, end)

    def _approach(self, start: Clearance, goal: Point) -> list[Node]:
        """The same for the way to wherever is nearest to a goal that is solid, or cannot be reached."""
        if shared := self._shared:
            nodes = shared.nearest(shared.measure(start), goal)
            wider = self.body.skin_radius - shared.wall_cost.body.skin_radius  # so that it keeps the same gap
            end = self.fine.node_near(nodes[-1].spot.foot, wider) if len(nodes) > 1 else None
            if fitted := end and self._own.fitted(nodes, start, end.spot):
                return fitted
        return self._own.nearest(start, goal)

    def is_on_walkway(self, point: Point) -> bool:
        return self._ground is not None and self._ground.is_walkway(point)

    def _cost_of(self, points: list[Point]) -> float:
        return self._ground.of_line(points) if self._ground else length_of(points)

    def _pulled(self, nodes: list[Node], horizon: float, max_cost: float) -> Route | None:
        for own in sorted({horizon, math.inf}):  # what is left rough may be all that is too long
            smooth, rough = string_pull(nodes, self.wall_cost, own)
            if self._cost_of(smooth + rough) <= max_cost:
                return Route(np.array(smooth + rough), True, length_of(smooth) if rough else math.inf)
        return None


def length_of(points: list[Point]) -> float:
    return sum(map(math.dist, points, points[1:]))
