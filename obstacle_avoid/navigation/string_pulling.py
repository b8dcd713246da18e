"""String pulling: every node is cut out that can be seen past without passing nearer to a wall."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..collision.clearance import Clearance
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
    kept, anchor, end = [nodes[0].spot], 0, len(nodes) - 1
    while anchor < end and horizon > 0:
        start = points[anchor]
        last = next((i for i in range(anchor + 1, end) if math.dist(start, points[i]) > horizon), end)
        anchor = farthest(anchor + 1, farthest(anchor + 1, last, rays_pass), is_free)
        horizon -= math.dist(start, points[anchor])
        kept.append(nodes[anchor].spot)
    for index in range(1, len(kept) - 1):
        kept[index] = widened(kept[index - 1], kept[index], kept[index + 1], wall_cost)
    return [spot.foot[:3] for spot in kept], points[anchor + 1 :]


def widened(before: Clearance, corner: Clearance, after: Clearance, wall_cost: WallDistanceCost) -> Clearance:
    """A corner moved out to the wanted distance, if both its sides stay free. The grid's nodes only come near that."""
    body, moved = wall_cost.body, wall_cost.push_off_walls(corner, wall_cost.distance)
    if moved is None or moved is corner:
        return corner
    if not wall_cost.costs_no_more(*([own.foot[:3] for own in (before, middle, after)] for middle in (moved, corner))):
        return corner
    return moved if body.cast_to(before, moved.foot) and body.cast_to(moved, after.foot) else corner


def farthest(known: int, last: int, passes: Callable[[int], bool]) -> int:
    """The highest index up to `last` that passes a test, as far as bisection tells. `known` passes."""
    failed, guess = last + 1, last
    while failed - known > 1:
        known, failed = (guess, failed) if passes(guess) else (known, guess)
        guess = (known + failed) // 2
    return known
