"""A way through things that move, with the time to be at each place: safe interval path planning over a NavGrid.

A node's safe intervals are the spans of frames in which nothing comes near it. A* runs over pairs of a node and one of
its intervals, and needs only the earliest arrival in each, since one can wait there.
"""

from __future__ import annotations

import heapq
import itertools
import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from ..collision.clearance import Clearance
from ..maths.arrays import Point
from .grid import NavGrid, Node
from .pauses import Pausable, pausable
from .string_pulling import farthest

Interval = tuple[float, float]


class Moment(NamedTuple):
    node: Node
    frame: float  # counted from the search's first


@pausable
def search_in_time(
    grid: NavGrid, start: Clearance, goal: Point, safe_intervals: Callable[[Point], list[Interval]], pace: float
) -> Pausable[list[Moment] | None]:
    """`pace` is in frames per length. The goal is reached from within a cell's diagonal, once nothing more comes."""
    params, intervals, root, pushes = grid.params, cache(safe_intervals), grid.node(start), itertools.count()
    until = next((end for begin, end in intervals(root.point) if begin <= 0), 0.0)
    queue: list[tuple[float, int, Moment, float, list[Moment]]] = [(0.0, 0, Moment(root, 0.0), until, [])]
    closed = set[tuple[Node, float]]()
    while queue and len(closed) < params.max_timed_nodes:
        yield
        _, _, now, until, before = heapq.heappop(queue)
        node = now.node
        if (node, until) in closed or (before and not grid.are_joined(before[-1].node, node)):
            continue
        closed.add((node, until))
        if until == math.inf and math.dist(node.point, goal) < 1.5 * grid.size:
            return [*before, now]
        for other in grid.adjacent(node):
            duration = math.dist(node.point, other.point) * pace
            for begin, end in intervals(other.point):
                leaves = max(now.frame, begin)  # both ends must be safe for the whole move
                if leaves + duration <= min(until, end) and (other, end) not in closed:
                    way = [*before, now, Moment(node, leaves)] if leaves > now.frame else [*before, now]
                    estimate = leaves + duration + params.timed_heuristic_weight * math.dist(other.point, goal) * pace
                    heapq.heappush(queue, (estimate, next(pushes) + 1, Moment(other, leaves + duration), end, way))
    return None


def pulled_in_time(moments: list[Moment], is_free: Callable[[Moment, Moment], bool]) -> list[Moment]:
    """String pulling in space and time, which turns stops and starts into a slow walk."""
    kept = [0]
    while (anchor := kept[-1]) < len(moments) - 1:
        kept.append(farthest(anchor + 1, len(moments) - 1, lambda last: is_free(moments[kept[-1]], moments[last])))
    return [moments[index] for index in kept]
