"""String pulling: every node is cut out that can be seen past without passing nearer to a wall."""

from __future__ import annotations

import math
from collections.abc import Callable

from mathutils import Vector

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
        # With the end in sight, a node on the way would only funnel a crowd.
        anchor = farthest(anchor + 1, end if rays_pass(end) else farthest(anchor + 1, last, rays_pass), is_free)
        horizon -= math.dist(start, points[anchor])
        kept.append(nodes[anchor].spot)
    for index in range(1, len(kept) - 1):
        before, corner, after = kept[index - 1 : index + 2]
        kept[index] = widened(before, tightened(before, corner, after, wall_cost), after, wall_cost)
    return [spot.foot[:3] for spot in kept], points[anchor + 1 :]


def tightened(before: Clearance, corner: Clearance, after: Clearance, wall_cost: WallDistanceCost) -> Clearance:
    """A corner in the open, drawn in to what it goes round. A coarse grid's nodes can be metres from that."""
    body, params, (a, b, c) = wall_cost.body, wall_cost.params, (own.foot[:3] for own in (before, corner, after))
    if math.dist(a, b) + math.dist(b, c) - math.dist(a, c) < params.slack_excess * body.radius:
        return corner
    inward = sum((start + end - 2 * own) * away for start, own, end, away in zip(a, b, c, corner.lateral_normal))
    if inward < 0 and corner.lateral_clearance < wall_cost.distance + body.radius:  # it is against that already
        return corner

    def slid(spot: Clearance, toward: Point, other: Clearance) -> Clearance:
        """Along one side, for as long as the other stays open. What is left of the first may be as tight as it was."""
        here, aside = Vector(spot.foot[:3]), body.skin_radius + wall_cost.distance
        stride, reached = Vector(toward) - here, None
        while (stride := stride / 2).length > params.slack_stride * body.radius:
            if body.rays_pass((here + stride)[:], other.foot[:3], aside):
                here = reached = here + stride
        moved = None if reached is None else body.stand(*reached)
        if moved is None or not wall_cost.costs_no_more([a, moved.foot[:3], c], [a, spot.foot[:3], c]):
            return spot
        side = (moved, after) if other is after else (before, moved)
        places = [(own.foot[:3], wall_cost.capped_clearance(own)) for own in side]
        return moved if wall_cost.is_open(*side, places) else spot

    return slid(slid(corner, a, after), c, before)


def widened(before: Clearance, corner: Clearance, after: Clearance, wall_cost: WallDistanceCost) -> Clearance:
    """A corner moved out to the wanted distance, if both its sides stay free. The grid's nodes only come near that."""
    body, moved = wall_cost.body, wall_cost.push_off_walls(corner, wall_cost.distance)
    if moved is None or moved is corner:
        return corner
    if not wall_cost.costs_no_more(*([own.foot[:3] for own in (before, middle, after)] for middle in (moved, corner))):
        return corner
    if wall_cost.fence and wall_cost.fence.bars(corner.foot[:3], moved.foot[:3]):
        return corner
    return moved if body.cast_to(before, moved.foot) and body.cast_to(moved, after.foot) else corner


def farthest(known: int, last: int, passes: Callable[[int], bool]) -> int:
    """The highest index up to `last` that passes a test, as far as bisection tells. `known` passes."""
    failed, guess = last + 1, last
    while failed - known > 1:
        known, failed = (guess, failed) if passes(guess) else (known, guess)
        guess = (known + failed) // 2
    return known
