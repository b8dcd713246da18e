"""String pulling: every node is cut out that can be seen past without passing nearer to a wall."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..maths.arrays import Point
from .grid import Node
from .wall_distance import WallDistanceCost


def string_pull(
    nodes: list[Node], wall_cost: WallDistanceCost, horizon: float = math.inf
) -> tuple[list[Point], list[Point]]:
    """The points that are kept until past `horizon`, and the rest of the nodes, as rough as it is."""

    def rays_pass(last: int) -> bool:
        return wall_cost.rays_pass(nodes[anchor].point, nodes[last].point, min(clearances[anchor : last + 1]))

    def is_free(last: int) -> bool:
        places = list(zip(points[anchor : last + 1], clearances[anchor : last + 1]))
        return wall_cost.allows_shortcut(nodes[anchor].spot, nodes[last].spot, places)

    points, clearances = [node.point for node in nodes], [node.clearance for node in nodes]
    kept, anchor, end = [points[0]], 0, len(nodes) - 1
    while anchor < end and horizon > 0:
        last = next((i for i in range(anchor + 1, end) if math.dist(kept[-1], points[i]) > horizon), end)
        anchor = farthest(anchor + 1, farthest(anchor + 1, last, rays_pass), is_free)
        horizon -= math.dist(kept[-1], points[anchor])
        kept.append(points[anchor])
    return kept, points[anchor + 1 :]


def farthest(known: int, last: int, passes: Callable[[int], bool]) -> int:
    """The highest index up to `last` that passes a test, as far as bisection tells. `known` passes."""
    failed, guess = last + 1, last
    while failed - known > 1:
        known, failed = (guess, failed) if passes(guess) else (known, guess)
        guess = (known + failed) // 2
    return known
