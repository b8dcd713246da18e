"""A route with no search: the straight line, bent round each small thing on it to the side that it deflects to.

Among pillars or trees it is straighter than a grid's route, which would also lead a crowd through the same nodes.
"""

from __future__ import annotations

import math

from ..collision.clearance import Clearance
from ..collision.surface import Found
from ..garbage import cached_method
from ..maths.arrays import Point
from .wall_distance import WallDistanceCost

CORNERS_KEPT = 8192


class Skirting:
    """Corners lie on a grid, so that the way on from each is worked out once for all who have one goal."""

    def __init__(self, wall_cost: WallDistanceCost) -> None:
        self._wall_cost, self._body, self._params = wall_cost, wall_cost.body, wall_cost.params
        self._corner_at = cached_method(self._measured, CORNERS_KEPT)
        self._leg = cached_method(self._first_leg, CORNERS_KEPT)

    def route(self, start: Clearance, end: Clearance) -> list[Point] | None:
        """None if anything large is in the way."""
        spots = [start]
        while spots[-1] != end:
            if len(spots) > self._params.max_skirting_corners or not (spot := self._leg(spots[-1], end)):
                return None
            spots.append(spot)
        return [own.foot[:3] for own in spots]

    def _first_leg(self, start: Clearance, end: Clearance) -> Clearance | None:
        """Where it leads. Rays find that, and a cast then checks it."""
        wall_cost, here = self._wall_cost, start.foot[:3]
        aside = self._body.skin_radius + self._params.shortcut_clearance * wall_cost.distance
        for _ in range(self._params.skirting_tries):
            if (hit := self._body.ray_hit(here, end.foot[:3], aside)) is None:
                ends = [(own.foot[:3], wall_cost.capped_clearance(own)) for own in (start, end)]
                return end if wall_cost.is_open(start, end, ends) else None
            if (
                corner := self._beside(hit, here, end.foot[:3], 1) or self._beside(hit, here, end.foot[:3], -1)
            ) is None:
                break
            end = corner
        return None

    def _beside(self, hit: Found, start: Point, end: Point, side: float) -> Clearance | None:
        """A spot at the wanted distance from the edge of what a ray has hit, as that is seen along the line.

        `side` is 1 for the edge that the hit deflects to, and -1 for the other.
        """
        body, params, (point, normal, _, _) = self._body, self._params, hit
        if not (length := math.hypot(end[0] - start[0], end[1] - start[1])):
            return None
        dx, dy, (x, y, z) = (end[0] - start[0]) / length, (end[1] - start[1]) / length, point[:]
        side *= math.copysign(1, (normal.x * dy - normal.y * dx) * (normal.x * dx + normal.y * dy))
        out_x, out_y, z = -dy * side, dx * side, z - (body.lower_cap + body.upper_cap) / 2
        stride, depth = params.skirting_stride * body.radius, params.skirting_depth * body.radius
        for _ in range(params.skirting_strides):
            x, y = x + out_x * stride, y + out_y * stride
            further = body.ray_hit((x - dx * stride, y - dy * stride, z), (x + dx * depth, y + dy * depth, z), 0.0)
            if further is None:
                gap, cell = body.skin_radius + self._wall_cost.distance + stride / 2, stride
                x, y = x + out_x * gap + dx * stride, y + out_y * gap + dy * stride
                return self._corner_at(round(x / cell) * cell, round(y / cell) * cell, round(z / body.height))
            x, y, _ = further[0][:]
        return None

    def _measured(self, x: float, y: float, level: int) -> Clearance | None:
        """On hills a long ray strays from the ground, so that is looked for further off if need be."""
        body, heights = self._body, (1, self._params.skirting_drop)
        feet = (
            body.support.ground(x, y, (level + height) * body.height, (level - height) * body.height)
            for height in heights
        )
        foot = next(filter(None, feet), None)
        spot = foot and body.measure(foot)
        return spot if spot and self._wall_cost.capped_clearance(spot) == self._wall_cost.distance else None
