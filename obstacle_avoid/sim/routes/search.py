"""A* over a lattice, in a form that can be paused, so that one search from a goal serves everyone who goes there."""

from __future__ import annotations

import heapq
import math
from collections.abc import Callable

from ...collision.scenery import Point
from .lattice import Lattice, Node

GOOD_ENOUGH = 0.96  # a route is taken once none can be shorter than this share of it
GRACE = 150  # nodes for which a search goes on after the one from the other end has run out
PATIENCE = 1200  # nodes that are tried for getting nearer to an unreachable goal
MAX_NODES = 400_000


class Search:
    def __init__(self, lattice: Lattice, root: Node, estimate: Callable[[Point], float]) -> None:
        self.lattice, self.root, self._estimate = lattice, root, estimate
        self.cost = {root: 0.0}
        self._parent: dict[Node, Node] = {}
        self._closed: set[Node] = set()
        self._queue = [(estimate(root.point), 0, root)]
        self._pushed = 0

    @property
    def bound(self) -> float:
        """No route that is yet to be found is cheaper."""
        return self._queue[0][0] if self._queue and len(self._closed) < MAX_NODES else math.inf

    def expand(self) -> list[Node]:
        """Close the most promising node. Returns those that it found a better way to."""
        if self.bound == math.inf:
            return []
        node = heapq.heappop(self._queue)[2]
        if node in self._closed:
            return []
        self._closed.add(node)
        costs, improved, are_joined = self.cost, [], self.lattice.are_joined
        here, point, toll = costs[node], node.point, node.toll
        for other in self.lattice.neighbours(node):
            distance = math.dist(point, other.point)
            cost = here + distance * (toll + other.toll)
            if cost < costs.get(other, math.inf) and other not in self._closed and are_joined(node, other, distance):
                costs[other], self._parent[other] = cost, node
                self._pushed += 1
                heapq.heappush(self._queue, (cost + self._estimate(other.point), self._pushed, other))
                improved.append(other)
        return improved

    def back_from(self, node: Node) -> list[Node]:
        chain = [node]
        while node := self._parent.get(node):  # type: ignore[assignment]
            chain.append(node)
        return chain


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
            for node in search.expand():
                if node in other.cost and search.cost[node] + other.cost[node] < best:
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
    best, patience = min(outward.cost, key=lambda node: math.dist(node.point, goal)), PATIENCE
    while patience and outward.bound < math.inf:
        patience -= 1
        for node in outward.expand():
            if math.dist(node.point, goal) < math.dist(best.point, goal):
                best, patience = node, PATIENCE
    return outward.back_from(best)[::-1]
