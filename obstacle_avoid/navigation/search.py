"""A* over a lattice, in a form that can be paused, so that one search from a goal serves everyone who goes there."""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable

from ..maths.arrays import Point
from .grid import NavGrid, Node

GOOD_ENOUGH = 0.96  # a route is taken once none can be shorter than this share of it
GRACE = 150  # nodes for which a search goes on after the one from the other end has run out
PATIENCE = 1200  # nodes that are tried for getting nearer to an unreachable goal
DETOUR_WORTH = 0.02  # how much nearer each length walked must bring it, or it would go right round for a hair
MAX_NODES = 400_000


class Search:
    """An edge is tested only when it is about to be used, which spares most casts."""

    def __init__(self, lattice: NavGrid, root: Node, estimate: Callable[[Point], float]) -> None:
        self.lattice, self.root, self._estimate = lattice, root, estimate
        self.cost: dict[Node, float] = {}
        self._parent: dict[Node, Node] = {}
        self._queue: list[tuple[float, int, float, Node, Node]] = []
        self._order = itertools.count()
        self._close(root, 0.0)

    @property
    def bound(self) -> float:
        """No route that is yet to be found is cheaper."""
        return self._queue[0][0] if self._queue and len(self.cost) < MAX_NODES else math.inf

    def expand(self) -> Node | None:
        """Find the way to one more node."""
        queue, costs = self._queue, self.cost
        while queue and len(costs) < MAX_NODES:
            _, _, cost, node, parent = heapq.heappop(queue)
            if node not in costs and self.lattice.are_joined(parent, node):
                self._parent[node] = parent
                self._close(node, cost)
                return node
        return None

    def _close(self, node: Node, cost: float) -> None:
        costs, point, toll = self.cost, node.point, node.toll
        costs[node] = cost
        for other in self.lattice.neighbours(node):
            if other not in costs:
                total = cost + math.dist(point, other.point) * (toll + other.toll)
                heapq.heappush(
                    self._queue, (total + self._estimate(other.point), next(self._order), total, other, node)
                )

    def back_from(self, node: Node) -> list[Node]:
        chain = [node]
        while parent := self._parent.get(chain[-1]):
            chain.append(parent)
        return chain

    def joined_by(self, start: Node) -> list[Node] | None:
        """The nodes from `start` to the root, if the search has already come near it."""
        costs, lattice = self.cost, self.lattice
        known = [node for node in lattice.around(start) if node in costs]
        known.sort(key=lambda node: costs[node] + math.dist(start.point, node.point) * (start.toll + node.toll))
        entry = next((node for node in known if lattice.are_joined(start, node)), None)
        return [start, *self.back_from(entry)] if entry else None


def toward_box(low: Point, high: Point) -> Callable[[Point], float]:
    (x0, y0, z0), (x1, y1, z1) = low, high

    def estimate(point: Point) -> float:
        x, y, z = point
        return math.hypot(
            x0 - x if x < x0 else x - x1 if x > x1 else 0,
            y0 - y if y < y0 else y - y1 if y > y1 else 0,
            z0 - z if z < z0 else z - z1 if z > z1 else 0,
        )

    return estimate


def meet(outward: Search, field: Search, limit: float = math.inf) -> list[Node] | None:
    """The nodes from one root to the other, unless there is no way that costs less than `limit`.

    Searching from both ends finds out quickly that either is shut in.
    """
    best, middle, grace = math.inf, None, GRACE
    while grace:
        for search, other in ((outward, field), (field, outward), (field, outward)):
            node = search.expand()
            if node and node in other.cost and search.cost[node] + other.cost[node] < best:
                best, middle = search.cost[node] + other.cost[node], node
            bound = max(outward.bound, field.bound)
            if middle and bound >= GOOD_ENOUGH * best:
                return outward.back_from(middle)[::-1] + field.back_from(middle)[1:] if best <= limit else None
        if limit < outward.bound < math.inf:
            return None
        grace -= bound == math.inf
    return None


def nearest_to(outward: Search, goal: Point) -> list[Node]:
    """The nodes to wherever is closest to a goal that cannot be reached."""

    def remoteness(node: Node) -> float:
        return math.dist(node.point, goal) + DETOUR_WORTH * outward.cost[node]

    best, patience = min(outward.cost, key=remoteness), PATIENCE
    while patience and (node := outward.expand()):
        patience -= 1
        if remoteness(node) < remoteness(best):
            best, patience = node, PATIENCE
    return outward.back_from(best)[::-1]
