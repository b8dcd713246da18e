"""One body's three grids, and the searches on them. Those from a goal are kept, for others who go there."""

from __future__ import annotations

import copy
import math
from itertools import chain

from ..collision.clearance import Clearance
from ..collision.terrain import GroundHit
from ..maths.arrays import Box, Point
from .fence import Fence
from .grid import NavGrid, Node, step_cost
from .search import Search, join, meet, nearest_to
from .wall_distance import WallDistanceCost

SEARCHES_KEPT = 128
FINE = 1.0  # a grid is named by its cell, in those of the finest


class GridSearches:
    def __init__(self, wall_cost: WallDistanceCost, altitudes: tuple[float, float]) -> None:
        self.wall_cost, params, body = wall_cost, wall_cost.params, wall_cost.body
        size = body.radius * (2 if body.flies else 1)
        self.grids = {
            cell: NavGrid(wall_cost, size * cell, altitudes) for cell in (FINE, params.coarse_cell, params.far_cell)
        }
        self._from_goals: dict[tuple[NavGrid, GroundHit, Box], Search] = {}

    def behind(self, fence: Fence) -> GridSearches:
        """The same, for ways that do not cross a fence. It shares the nodes, which cost the most."""
        other = copy.copy(self)
        other.wall_cost, other._from_goals = copy.copy(self.wall_cost), {}
        other.wall_cost.fence, other.grids = fence, {cell: copy.copy(grid) for cell, grid in self.grids.items()}
        for grid in other.grids.values():
            grid.wall_cost = other.wall_cost
        return other

    def nearly_straight(self, start: Clearance, end: Clearance, cell: float) -> list[Node] | None:
        grid, goal = self.grids[cell], end.foot[:3]
        distance = math.dist(start.foot[:3], goal)
        root, from_goal = grid.node(start), self._search_from(end, grid, start, distance)
        limit = grid.params.max_zigzag * distance
        return join(root, from_goal, limit) or meet(Search(grid, root, (goal, goal)), from_goal, limit)

    def cheapest(self, start: Clearance, end: Clearance, cell: float, limit: float, turns: float) -> list[Node] | None:
        grid, goal = self.grids[cell], end.foot[:3]
        from_goal = self._search_from(end, grid, start, math.dist(start.foot[:3], goal) / 4)
        return meet(Search(grid, grid.node(start), (goal, goal)), from_goal, limit, turns)

    def nearest(self, start: Clearance, goal: Point) -> list[Node]:
        grid = self.grids[FINE]
        return nearest_to(Search(grid, grid.node(start), (goal, goal)), goal)

    def measure(self, other: Clearance) -> Clearance:
        """Its own room at the spot of another body."""
        return self.wall_cost.body.measure(other.foot)

    def fitted(self, others: list[Node], start: Clearance, end: Clearance) -> list[Node] | None:
        """Its own nodes along those of another body, with short detours. None if somewhere there is no room at all."""
        grid = self.grids[FINE]
        nodes, between = [grid.node(start)], (grid.node_near(other.spot.foot, grid.max_push) for other in others[1:-1])
        for node in chain(filter(None, between), [grid.node(end)]):
            if grid.are_joined(last := nodes[-1], node):
                nodes.append(node)
                continue
            limit = grid.params.max_fitting_stretch * (step_cost(last, node) + grid.size)
            if not (detour := self.cheapest(last.spot, node.spot, FINE, limit, math.inf)):
                return None
            nodes += detour[1:]
        return nodes

    def _search_from(self, end: Clearance, grid: NavGrid, start: Clearance, width: float) -> Search:
        """It heads for the tile, at most `width` wide, that holds the start. All who start in that tile share it."""
        tile, known = grid.size * 2 ** math.floor(math.log2(max(width / grid.size, 1))), self._from_goals
        x, y, z = (goal + tile * math.floor((own - goal) / tile + 0.5) for own, goal in zip(start.foot, end.foot[:3]))
        key = grid, end.foot, ((x - tile / 2, y - tile / 2, z - tile / 2), (x + tile / 2, y + tile / 2, z + tile / 2))
        known[key] = known.pop(key) if key in known else Search(grid, grid.node(end), key[2], is_from_goal=True)
        if len(known) > SEARCHES_KEPT:
            del known[next(iter(known))]
        return known[key]
