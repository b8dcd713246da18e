"""Pulling a route straight: every node is cut out that can be seen past without a loss of comfort."""

from __future__ import annotations

import math
from collections.abc import Callable

from ..maths.arrays import Point
from .grid import Node
from .wall_distance import WallDistanceCost


def string_pull(
    chain: list[Node], comfort: WallDistanceCost, reach: float = math.inf
) -> tuple[list[Point], list[Point]]:
    """The points that are kept until past `reach`, and the rest of the chain, as rough as it is."""

    def rays_pass(last: int) -> bool:
        return comfort.rays_pass(chain[anchor].point, chain[last].point, min(eases[anchor : last + 1]))

    def sees(last: int) -> bool:
        places = list(zip(points[anchor : last + 1], eases[anchor : last + 1]))
        return comfort.sees(chain[anchor].spot, chain[last].spot, places)

    points, eases = [node.point for node in chain], [node.ease for node in chain]
    kept, anchor, end = [points[0]], 0, len(chain) - 1
    while anchor < end and reach > 0:
        horizon = next((i for i in range(anchor + 1, end) if math.dist(kept[-1], points[i]) > reach), end)
        anchor = farthest(anchor + 1, farthest(anchor + 1, horizon, rays_pass), sees)
        reach -= math.dist(kept[-1], points[anchor])
        kept.append(points[anchor])
    return kept, points[anchor + 1 :]


def farthest(known: int, last: int, passes: Callable[[int], bool]) -> int:
    """The highest index up to `last` that passes a test, as far as bisection tells. `known` passes."""
    failed, guess = last + 1, last
    while failed - known > 1:
        known, failed = (guess, failed) if passes(guess) else (known, guess)
        guess = (known + failed) // 2
    return known
