"""A* over a NavGrid. One search from a goal serves everyone who goes there.

A search closes its nodes in a fixed order, and each user reads that order from the beginning. So how far others have
taken a search never changes an answer.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from functools import partial

from ..maths.arrays import Box, Point
from .grid import NavGrid, Node
from .pauses import Pausable, pausable


class Search:
    """An edge is tested only when it is about to be used, which spares most casts."""

    def __init__(self, grid: NavGrid, root: Node, toward: Box, is_from_goal: bool = False) -> None:
        self._is_from_goal = is_from_goal
        self.grid, self.root, self._estimate = grid, root, distance_to(toward)
        self.rank: dict[Node, int] = {}  # the order in which nodes were closed
        self.cost: dict[Node, float] = {}
        self._closed: list[Node] = []
        self._bounds: list[float] = []
        self._parent: dict[Node, Node] = {}
        self._queue: list[tuple[float, int, float, Node, Node]] = []
        self._pushes = itertools.count()
        self._at_most: dict[Node, float] = {}  # the cost by an edge that needs no test. Costlier ones are not queued
        self._close(root, 0.0)

    def node_at(self, rank: int) -> Node | None:
        """None once every reachable node is closed."""
        queue, closed = self._queue, self._closed
        while rank >= len(closed):
            if not queue or len(closed) == self.grid.params.max_nodes:
                return None
            _, _, cost, node, parent = heapq.heappop(queue)
            if node not in self.cost and self.grid.are_joined(parent, node, self._is_from_goal):
                self._parent[node] = parent
                self._close(node, cost)
        return closed[rank]

    def bound_after(self, rank: int) -> float:
        """No route through a later node is cheaper."""
        return self._bounds[rank] if self.node_at(rank) else math.inf

    def back_from(self, node: Node) -> list[Node]:
        nodes = [node]
        while parent := self._parent.get(nodes[-1]):
            nodes.append(parent)
        return nodes

    def _close(self, node: Node, cost: float) -> None:
        grid, queue, estimate, pushes, at_most = self.grid, self._queue, self._estimate, self._pushes, self._at_most
        self.cost[node], self.rank[node], at_most[node] = cost, len(self._closed), -math.inf
        self._closed.append(node)
        for other, step, is_open in grid.steps_from(node):
            if (total := cost + step) < at_most.get(other, math.inf):
                if is_open and grid.allows(node, other, self._is_from_goal):
                    at_most[other] = total
                heapq.heappush(queue, (total + estimate(other.point), next(pushes), total, other, node))
        self._bounds.append(queue[0][0] if queue else math.inf)


def distance_to(box: Box) -> Callable[[Point], float]:
    if box[0] == box[1]:
        return partial(math.dist, box[0])
    (x0, y0, z0), (x1, y1, z1) = box

    def estimate(point: Point) -> float:
        x, y, z = point
        return math.hypot(
            x0 - x if x < x0 else x - x1 if x > x1 else 0,
            y0 - y if y < y0 else y - y1 if y > y1 else 0,
            z0 - z if z < z0 else z - z1 if z > z1 else 0,
        )

    return estimate


@pausable
def join(start: Node, from_goal: Search, limit: float) -> Pausable[list[Node] | None]:
    """The nodes from `start` to the goal, through the first node beside it that the search closes within `limit`."""
    grid, ranks = from_goal.grid, from_goal.rank
    entries = grid.around(start)
    while entries:
        while ranks.keys().isdisjoint(entries):
            yield
            if from_goal.bound_after(len(ranks) - 1) > limit or not from_goal.node_at(len(ranks)):
                return None
        entry = min((entry for entry in entries if entry in ranks), key=ranks.__getitem__)
        if from_goal.bound_after(max(ranks[entry] - 1, 0)) > limit:
            return None
        if grid.are_joined(start, entry):
            return [start, *from_goal.back_from(entry)]
        entries.remove(entry)
    return None


@pausable
def meet(from_start: Search, from_goal: Search, limit: float, turns: float = math.inf) -> Pausable[list[Node] | None]:
    """Bidirectional A*, which finds out quickly that either end is shut in.

    None if no way costs less than `limit`, or if none is found in some `turns`, in each of which both go on.
    """
    params, searches, ranks = from_start.grid.params, (from_start, from_goal), [0, 0]
    best, middle, spare = math.inf, None, params.nodes_after_exhaustion
    # By then, the search has cost about as much as asking whether the floors join at all.
    body = from_start.grid.body
    regions_due = params.nodes_before_regions + body.terrain.region_probes // params.probes_per_node
    while spare and ranks[0] < turns:
        yield
        if ranks[0] == regions_due and body.is_cut_off(from_start.root.spot, from_goal.root.spot):
            return None
        for side in (0, *[1] * params.goal_expansions):
            ranks[side] += 1
            node = searches[side].node_at(ranks[side])
            is_shared = node and searches[1 - side].rank.get(node, math.inf) <= ranks[1 - side]
            if node and is_shared and from_start.cost[node] + from_goal.cost[node] < best:
                best, middle = from_start.cost[node] + from_goal.cost[node], node
        bounds = from_start.bound_after(ranks[0]), from_goal.bound_after(ranks[1])
        if middle and (max(bounds) >= params.optimality * best or ranks[0] == turns):
            return from_start.back_from(middle)[::-1] + from_goal.back_from(middle)[1:] if best <= limit else None
        if limit < bounds[0] < math.inf:
            return None
        spare -= max(bounds) == math.inf
    return None


@pausable
def nearest_to(from_start: Search, goal: Point) -> Pausable[list[Node]]:
    """The nodes to wherever is closest to a goal that cannot be reached."""
    params, best, least, rank = from_start.grid.params, from_start.root, math.inf, 0
    while rank <= from_start.rank[best] + params.nodes_without_gain and (node := from_start.node_at(rank)):
        remoteness = math.dist(node.point, goal) + params.gain_per_length * from_start.cost[node]
        if remoteness < least:
            best, least = node, remoteness
        rank += 1
        yield
    return from_start.back_from(best)[::-1]
