"""An agent's upright capsule: how far it can go from a spot."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from ..maths.arrays import Point
from .clearance import FAR, SKIN, UP, Body, Clearance
from .terrain import NO_FACE, GroundHit, MeshTerrain

# In radii.
GRAZE = SKIN / 8  # so that a body resting against a wall is not blocked by rounding
FINE_STRIDE = 0.4
UNSEEN_GRAZE = GRAZE + FINE_STRIDE**2 / 8  # the deepest that can lie between two fine strides

Fits = Callable[[Clearance], bool]


class Sweep(NamedTuple):
    end: Clearance  # as far as the body got
    distance: float
    normal: Point | None  # None if nothing was in the way


class Capsule(Body):
    """Moves a body about, without contact."""

    def shift(self, spot: Clearance, dx: float, dy: float, dz: float) -> Clearance | None:
        """The spot one stride away, or None if the ground does not lead there."""
        start = spot.foot
        x, y = start.x + dx, start.y + dy
        if not self.grounded:
            return self.measure(GroundHit(x, y, start.z + dz))
        foot = self.support.step_to(start, x, y, self.lower_cap)
        return foot and self.measure(foot, spot.is_on_tile and math.hypot(dx, dy) < spot.clearance + self.radius)

    def part_of_a_stride(self, spot: Clearance, dx: float, dy: float) -> Clearance | None:
        """The spot a short way on, at the same height, if a fine stride that way steps over whatever is there."""
        length, foot, stride = math.hypot(dx, dy), spot.foot, FINE_STRIDE * self.radius
        if not (self.grounded and 0 < length < stride):
            return None
        end = self.shift(spot, dx * stride / length, dy * stride / length, 0.0)
        if end is None or end.clearance < -GRAZE * self.radius:
            return None
        between = self._measured(GroundHit(foot.x + dx, foot.y + dy, foot.z), spot.lift)
        return between if between.clearance > -UNSEEN_GRAZE * self.radius else None

    def cast(
        self, spot: Clearance, direction: Point, distance: float, fits: Fits | None = None, is_exact: bool = True
    ) -> Sweep:
        """Move in a straight line, over the ground if grounded. `fits` can turn down spots that do not touch.

        It ends within a fine stride of a hit. Unless it `is_exact`, it only tells whether there is one.
        """
        dx, dy, dz = direction
        travelled, limit, finest = 0.0, FAR, FINE_STRIDE * self.radius
        while travelled < distance:
            stride = min(self._stride(spot), limit, distance - travelled)
            ahead = self.shift(spot, dx * stride, dy * stride, dz * stride)
            if ahead is None:
                if stride <= finest / 2:
                    return Sweep(spot, travelled, self.ledge_normal(spot, dx * stride, dy * stride))
                limit = stride / 2  # two stairs in one stride look like a wall
                continue
            touches = ahead.clearance < -GRAZE * self.radius and ahead.clearance < spot.clearance
            if not (touches or (fits and not fits(ahead))):
                spot, travelled, limit = ahead, travelled + stride, 2 * limit
            elif is_exact and stride > finest:
                limit = max(stride / 2, finest)
            else:
                before, after = (own.normal if touches else own.lateral_normal for own in (spot, ahead))
                is_passed = after[0] * dx + after[1] * dy + after[2] * dz > 0  # the stride went by a corner
                return Sweep(spot, travelled, before if is_passed else after)
        return Sweep(spot, distance, None)

    def cast_to(self, spot: Clearance, end: GroundHit, fits: Fits | None = None) -> Clearance | None:
        """The spot at `end`, if a straight line leads there and not to another floor."""
        spot, _, normal = self.cast(spot, *self.toward(spot, end, not self.grounded), fits, is_exact=False)
        return spot if normal is None and abs(spot.foot.z - end.z) < self.height / 2 else None

    def is_cut_off(self, start: Clearance, end: Clearance) -> bool:
        """Whether a gap in the floors is known to part two spots. The first answer in a terrain is slow."""
        terrain, gap = self.terrain, self.radius + self.support.radius
        if not (self.grounded and isinstance(terrain, MeshTerrain)) or NO_FACE in {start.foot.face, end.foot.face}:
            return False
        regions = terrain.regions(gap, self.step_height + gap * terrain.max_gradient)
        return bool(regions[start.foot.face] != regions[end.foot.face])

    def toward(self, spot: Clearance, point: Sequence[float], climbs: bool) -> tuple[Point, float]:
        """The direction and the distance to a point. They are level unless the body `climbs`."""
        dx, dy, dz = point[0] - spot.foot.x, point[1] - spot.foot.y, point[2] - spot.foot.z if climbs else 0.0
        distance = math.hypot(dx, dy, dz)
        return ((dx / distance, dy / distance, dz / distance) if distance else UP), distance

    def depenetrate(self, spot: Clearance, gap: float = 0.0) -> Clearance | None:
        """Push out of each contact in turn until the body has `gap`. None if that does not work out."""
        for _ in range(5):
            depth = gap - spot.clearance
            if depth <= GRAZE * self.radius:
                return spot
            nx, ny, nz = spot.normal
            share = 1.0 if self.flies else nx * nx + ny * ny
            if share < 0.05:
                return None
            push = min(depth / share, self.radius)
            moved = self.shift(spot, nx * push, ny * push, nz * push if self.flies else 0.0)
            if moved is None:
                return None
            spot = moved
        return None

    def ledge_normal(self, spot: Clearance, dx: float, dy: float) -> Point:
        """The level direction back from where the ground gave out, a stride from `spot`."""
        (x, y, z), terrain = spot.foot[:3], self.terrain
        # In the corner of a hole, the edge nearest to the stride's end may be another than the one that it crossed.
        for place, side in (((x + dx, y + dy, z), 1), ((x, y, z), -1)):
            edge = terrain.walls.nearest(place)[0] or terrain.footing.nearest(place)[0]
            nx, ny = side * (edge.x - place[0]), side * (edge.y - place[1])
            if nx * dx + ny * dy < -1e-4 * self.radius * math.hypot(dx, dy):
                break
        else:
            nx, ny = -dx, -dy
        length = math.hypot(nx, ny)
        return nx / length, ny / length, 0.0

    def _stride(self, spot: Clearance) -> float:
        """How far the next sample may be with nothing missed in between."""
        gap = max(spot.clearance, 0.0)
        stride = math.sqrt(gap * (gap + 2 * self.skin_radius))
        if self.grounded:
            # The ray for the next ground hit must start under the ceiling.
            headroom = self.height + (0.0 if spot.is_on_tile else gap) - self.step_height
            stride = min(stride, spot.free_ground_radius, headroom / self.terrain.max_gradient)
            stride /= math.hypot(1.0, spot.foot.slope_x, spot.foot.slope_y)
        return max(stride, FINE_STRIDE * self.radius)
