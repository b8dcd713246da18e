"""A capsule against something that moves, at every moment and not only on whole frames.

The capsule's way is taken into the obstacle's own space, where the obstacle is still, and sphere traced there.
"""

from __future__ import annotations

import bisect
import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ..maths.arrays import Array
from ..maths.rotations import turned
from ..maths.vectors import lengths
from .clearance import Body
from .dynamic import DynamicObstacle
from .surface import Surface
from .terrain import MeshTerrain

# In radii.
SPHERE_SPACING = 0.55  # between the spheres that stand for a capsule, which makes it up to 4% thinner
LEAST_ADVANCE = 0.25  # which misses a graze by 1% at most
SIGHT = 12.0  # that one query looks. Finding nothing near is quick


class Nearest(NamedTuple):
    distance: float  # from the capsule's axis
    away: Vector | None = None
    name: str = ""


def nearest_on(obstacle: DynamicObstacle, frame: int, body: Body, feet: Array, limit: float) -> Nearest:
    """On a whole frame, if anything is within `limit`."""
    if (placed := obstacle.placed(frame, body.terrain.max_slope)) is None:
        return Nearest(limit)
    rotation, found = placed.to_local.to_3x3(), Nearest(limit)
    base, up = placed.to_local @ Vector(feet.tolist()), rotation.col[2]
    for surface, heights in spheres_for(placed.terrain, body):
        for centre in (base + up * height for height in heights):
            point, _, face, distance = surface.nearest(centre, found.distance)
            if point is not None:
                found = Nearest(distance, ((centre - point) @ rotation).normalized(), surface.piece_of(face).name)
    return found


class Passage:
    """An obstacle over some frames in a row."""

    def __init__(self, obstacle: DynamicObstacle, first: int, count: int) -> None:
        """There are `count` intervals, each from one frame to the next."""
        self.obstacle, self.first, self._frames = obstacle, first, first + np.arange(count + 1)
        self.bounds = obstacle.bounds(self._frames[1:])

    @cached_property
    def _motion(self) -> tuple[Array, Array, Array]:
        """The way into its space, how it deforms and how it tips. Most passages are ruled out by their boxes alone."""
        to_local = self.obstacle.to_local(self._frames)[:, :3]
        return to_local, self.obstacle.deformation(self._frames[1:]), lengths(np.diff(to_local[:, :, 2], axis=0))

    def meetings(self, body: Body, feet: Array, reach: float, may_meet: Array, is_wary: bool = True) -> Iterator[int]:
        """The intervals in which the axis comes within `reach`, in order.

        A mesh's shape is known on whole frames only. If it `is_wary`, half of each change counts as reach too.
        """
        if not len(intervals := np.flatnonzero(may_meet)):
            return
        to_local, deformation, tipping = self._motion
        bases, ups = turned(to_local[:, :, :3], feet) + to_local[:, :, 3], to_local[:, :, 2]
        steps = lengths(np.diff(bases, axis=0)) + body.height * tipping + deformation
        along, slope = [0.0, *np.cumsum(steps + 1e-4 * body.radius).tolist()], body.terrain.max_slope
        candidates, row, clear_to, terrain = intervals.tolist(), 0, 0.0, None
        while row < len(candidates):
            index = candidates[row]
            start, end = along[index], along[index + 1]
            share = max(clear_to - start, 0.0) / (end - start)
            if (placed := self.obstacle.placed(self.first + index + (share > 0.5), slope)) is None:
                row, clear_to = row + (share > 0.5), end if share > 0.5 else start + 0.51 * (end - start)
                continue
            if placed.terrain is not terrain:
                terrain, spheres = placed.terrain, spheres_for(placed.terrain, body)
            base, up = (Vector(own[index].tolist()).lerp(own[index + 1].tolist(), share) for own in (bases, ups))
            gap = distance_to_axis(spheres, base, up, reach, SIGHT * body.radius) - reach
            if gap < is_wary * deformation.item(index) / 2:
                yield index
                row, clear_to = row + 1, end
            else:
                clear_to = max(clear_to, start) + max(gap, LEAST_ADVANCE * body.radius)
                row = bisect.bisect_left(candidates, bisect.bisect(along, clear_to) - 1, row)


class Passages:
    """Several over the same frames. Their boxes are tested together, which rules out most of them."""

    def __init__(self, passages: Sequence[Passage]) -> None:
        self._passages = passages
        # By axis, passage and interval.
        self._low, self._high = np.array([passage.bounds for passage in passages]).transpose(1, 3, 0, 2).copy()
        self._least, self._most = self._low.min(axis=2), self._high.max(axis=2)

    def overlapping(self, body: Body, ways: Array, reach: float) -> Iterator[tuple[Passage, Array]]:
        """`ways` has the feet by way and frame. Each passage comes with where it may meet them, by way and interval."""
        feet = np.ascontiguousarray(ways.transpose(2, 0, 1))
        low = np.minimum(feet[..., :-1], feet[..., 1:]) - reach
        high = np.maximum(feet[..., :-1], feet[..., 1:]) + reach
        high[2] += body.height
        least, most = low.min(axis=(1, 2))[:, None], high.max(axis=(1, 2))[:, None]
        rows = np.flatnonzero(((most >= self._least) & (least <= self._most)).all(axis=0))
        overlaps = (high[:, None] >= self._low[:, rows, None]) & (low[:, None] <= self._high[:, rows, None])
        may_meet = overlaps.all(axis=0)
        for index in np.flatnonzero(may_meet.any(axis=(1, 2))).tolist():
            yield self._passages[rows[index]], may_meet[index]


def distance_to_axis(
    spheres: list[tuple[Surface, list[float]]], base: Vector, up: Vector, reach: float, limit: float
) -> float:
    """A lower bound, which is exact near `reach`."""
    for surface, heights in spheres:
        half = (heights[-1] - heights[0]) / 2
        bound = surface.distance(base + up * (heights[0] + half), limit + half) - half
        if bound > reach + half:
            limit = bound
        else:
            for height in heights:
                limit = surface.distance(base + up * height, limit)
    return limit


def spheres_for(terrain: MeshTerrain, body: Body) -> list[tuple[Surface, list[float]]]:
    """Each tree, with the heights of the spheres that it blocks. To a walker, a floor is in the way only overhead."""
    lowest = body.lower_cap, body.radius, body.upper_cap if body.grounded else body.lower_cap
    return [
        (surface, heights_between(low, body.upper_cap, SPHERE_SPACING * body.radius))
        for surface, low in zip((terrain.walls, terrain.barriers, terrain.floors), lowest)
        if surface
    ]


def heights_between(low: float, high: float, spacing: float) -> list[float]:
    count = math.ceil((high - low) / spacing)
    return [*(low + index * ((high - low) / count) for index in range(count)), high]
