"""How much room an upright capsule has at a spot."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from ..maths.arrays import Point
from .floor_plan import FloorPlan
from .surface import Surface
from .terrain import LEVEL, NO_FACE, GroundHit, Terrain

# In radii. The skin pays for three errors: measuring, the chord between two fine strides, and thinned keys.
SKIN = 0.08
MEASURING_ERROR = SKIN / 4
PLAN_GAP = 0.2  # a floor plan takes every wall for upright, so this near to one the real thing is measured
LEDGE_STRIDE, LEDGE_STRIDES = 0.3, 6  # how a ledge is felt for
LEDGE_SKIN = 0.25
COMPASS = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in range(8)]
FAR = 1e9
UP = (0.0, 0.0, 1.0)


class Clearance(NamedTuple):
    """A place for the feet, and what is near it."""

    foot: GroundHit
    clearance: float  # the body can move this far before its skin touches anything
    normal: Point  # away from the nearest thing
    lateral_clearance: float  # to the nearest wall or ledge, leaving out stairs and ceilings
    lateral_normal: Point
    free_ground_radius: float  # within this distance there is no wall, step or ledge
    wall_clearance: float  # as `lateral_clearance`, leaving out ledges too


class Body:
    """A grounded body follows the floor. Any other goes where it is sent, and floors block it."""

    def __init__(
        self,
        terrain: Terrain,
        radius: float,
        height: float,
        step: float,
        grounded: bool,
        flies: bool,
        floor_plan: FloorPlan | None = None,
    ) -> None:
        self.terrain, self.radius, self.grounded, self.flies = terrain, radius, grounded, flies
        self.skin_radius = radius * (1 + SKIN)
        self.step_height = max(step, 0.1 * radius)
        self.height = max(height, 2 * radius)
        # The lower cap rides above what can be stepped on.
        self.lower_cap = radius if flies else self.skin_radius + self.step_height
        self.upper_cap = max(self.height - radius, self.lower_cap)
        blocking = [(terrain.walls, self.lower_cap), (terrain.barriers, radius)]
        if not grounded:
            blocking.append((terrain.floors, self.lower_cap))
        self._blocking = [(surface, low) for surface, low in blocking if surface]
        self.floor_plan = floor_plan
        # A ceiling is gentle, so it can only touch the upper cap this close to the crown.
        self._crown_reach = self.skin_radius * math.sqrt(2 - 2 * terrain.min_floor_normal)

    def among(self, obstacles: Surface) -> Self:
        """The same body with more things in its way."""
        other = copy.copy(self)
        other._blocking, other.floor_plan = [*self._blocking, (obstacles, self.lower_cap)], None
        return other

    def on_foot(self) -> Self:
        """The same body, following the floor."""
        other = copy.copy(self)
        other.grounded = True
        other._blocking = [(surface, low) for surface, low in self._blocking if surface is not self.terrain.floors]
        return other

    def nearest_name(self, foot: GroundHit) -> str:
        middle = foot.x, foot.y, foot.z + (self.lower_cap + self.upper_cap) / 2
        surfaces = [surface for surface, _ in self._blocking] or [self.terrain.floors]
        return self.terrain.name_near(min(surfaces, key=lambda surface: surface.nearest(middle)[3]), middle)

    def stand(self, x: float, y: float, z: float) -> Clearance | None:
        """The spot at a point that is on the ground, give or take a step."""
        foot = (
            self.terrain.ground(x, y, z + self.step_height, z - self.step_height)
            if self.grounded
            else GroundHit(x, y, z)
        )
        return foot and self.measure(foot)

    def measure_at(self, point: Sequence[float]) -> Clearance:
        """As `stand`, but in the air if there is no ground."""
        x, y, z = point
        return self.stand(x, y, z) or self.measure(GroundHit(x, y, z))

    def measure(self, foot: GroundHit) -> Clearance:
        x, y, z, _, _, face = foot
        if face != NO_FACE and (plan := self._plan_at(z)) and (wall := plan.nearest_wall(x, y)):
            away, room = wall
            side, margin = room - self.skin_radius, PLAN_GAP * self.radius
            if side > margin:
                foot = foot if face == LEVEL else GroundHit(x, y, z, 0.0, 0.0, LEVEL)
                return Clearance(foot, side - margin / 2, away, side, away, room, side)
        if face == LEVEL:
            foot = self.terrain.ground(x, y, z + self.step_height, z - self.step_height) or GroundHit(x, y, z)
        return self._measured(foot)

    def is_open_on_plan(self, start: GroundHit, end: GroundHit, gap: float) -> bool:
        """Whether a floor plan shows a straight way with `gap` to either side. If not, a cast may still find one."""
        plan = self._plan_at(start.z) if start.face == LEVEL else None
        return (
            plan is not None
            and plan is self._plan_at(end.z)
            and plan.is_clear(start[:3], end[:3], self.skin_radius + gap)
        )

    def rays_pass(self, start: Point, end: Point, aside: float) -> bool:
        """Whether three rays get through at mid-height: from one point to another, and `aside` to either side."""
        (x, y, z), direction = start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])
        share, length = aside / max(math.hypot(*direction[:2]), 1e-9 * aside), math.hypot(*direction)
        z += (self.lower_cap + self.upper_cap) / 2
        for side in (0.0, share, -share):
            origin = x + direction[1] * side, y - direction[0] * side, z
            for surface, _ in self._blocking:
                if surface.ray(origin, direction, length)[0] is not None:
                    return False
        return True

    def _plan_at(self, z: float) -> FloorPlan | None:
        plan = self.floor_plan
        return plan if plan and plan.lowest <= z <= plan.highest else None

    def _measured(self, foot: GroundHit) -> Clearance:
        x, y, z = foot[:3]
        gap = side = FAR
        normal = away = UP
        for surface, low in self._blocking:
            bound, outward, beside, sideways = self._clearance(surface, x, y, z + low, z + self.upper_cap)
            if bound < gap:
                gap, normal = bound, outward
            if beside < side:
                side, away = beside, sideways
        room = gap
        gap = gap - self.skin_radius
        side = wall = side - self.skin_radius
        if self.grounded:
            room = room - self.lower_cap if room > 4 * self.lower_cap else self.terrain.walls.distance((x, y, z), room)
            headroom, downward = self._headroom(x, y, z + self.upper_cap, gap)
            if headroom < gap:
                gap, normal = headroom, downward
            # A ledge can be near only if something at the feet is nearer than the walls explain.
            if room < min(LEDGE_STRIDE * LEDGE_STRIDES * self.radius, 0.9 * wall + self.radius):
                ledge, inward = self._ledge(foot)
                if ledge < side:
                    side, away = ledge, inward
        return Clearance(foot, gap, normal, side, away, room, wall)

    def _step_to(self, start: GroundHit, x: float, y: float) -> GroundHit | None:
        return self.terrain.step_to(start, x, y, self.step_height, self.lower_cap)

    def _clearance(
        self, surface: Surface, x: float, y: float, low: float, high: float
    ) -> tuple[float, Point, float, Point]:
        """The axis's distance to a surface and the way out; then the same for what is beside it.

        The distance is a lower bound, which tightens as it nears the radius.
        """
        nearest, reach, error = surface.nearest, self.skin_radius, MEASURING_ERROR * self.radius
        closest = beside = bound = FAR
        normal = away = UP

        def probe(z: float) -> float:
            nonlocal closest, beside, normal, away
            limit = beside - error / 10  # finding nothing is quick, and an upright wall would only be found again
            point, face_normal, _, apart = nearest((x, y, z), limit)
            if point is None:
                return limit
            px, py, pz = point[:]
            outward = ((x - px) / apart, (y - py) / apart, (z - pz) / apart) if apart > error else face_normal[:]
            if apart < closest:
                closest, normal = apart, outward
            if self.flies or (abs(outward[2]) < 0.5 and pz > low - reach):
                beside, away = apart, outward
            return apart

        half = (high - low) / 2
        middle = probe(low + half)
        if middle - reach > 3 * half or half == 0:
            return middle - half, normal, beside, away
        spans = [(low, probe(low), low + half, middle), (low + half, middle, high, probe(high))]
        while spans:
            bottom, below, top, above = spans.pop()
            length = top - bottom
            # Two empty balls: nothing is closer to the axis between them than the circle in which they meet.
            meet = (below * below - above * above + length * length) / (2 * length)
            safe = math.sqrt(max(below * below - meet * meet, 0.0)) if 0 < meet < length else min(below, above)
            if closest - safe <= max(error, (closest - reach) / 3):
                bound = min(bound, safe)
            else:
                between = probe(bottom + length / 2)
                spans += (bottom, below, bottom + length / 2, between), (bottom + length / 2, between, top, above)
        return min(closest, bound + error), normal, beside, away

    def _ledge(self, foot: GroundHit) -> tuple[float, Point]:
        """Roughly, the gap to where the ground gives out, and the way back from there."""
        step_to, stride = self._step_to, LEDGE_STRIDE * self.radius
        nearest, back_x, back_y = FAR, 0.0, 0.0
        for dx, dy in COMPASS:
            if step_to(foot, foot.x + dx * stride * LEDGE_STRIDES, foot.y + dy * stride * LEDGE_STRIDES):
                continue
            last = foot
            for count in range(1, LEDGE_STRIDES + 1):  # stairs are too high only when taken all at once
                ahead = step_to(last, foot.x + dx * stride * count, foot.y + dy * stride * count)
                if ahead is None:
                    nearest = min(nearest, count * stride)
                    back_x, back_y = back_x - dx / count, back_y - dy / count
                    break
                last = ahead
        length = max(math.hypot(back_x, back_y), 1e-3)  # between two ledges there is no way back
        return nearest - LEDGE_SKIN * self.radius, (back_x / length, back_y / length, 0.0)

    def _headroom(self, x: float, y: float, cap: float, enough: float) -> tuple[float, Point]:
        floors = self.terrain.floors
        limit = min(max(enough, self.radius) + self._crown_reach, self.upper_cap + self.radius)  # short of the ground
        gap = floors.distance((x, y, cap + self.skin_radius), limit) - self._crown_reach
        normal = (0.0, 0.0, -1.0)
        if gap < self.radius / 2:
            gap = self.radius / 2
            for point, _, _, apart in floors.tree.find_nearest_range((x, y, cap), self.skin_radius + gap):
                if point.z > cap and apart - self.skin_radius < gap:
                    gap, normal = (
                        apart - self.skin_radius,
                        ((x - point.x) / apart, (y - point.y) / apart, (cap - point.z) / apart),
                    )
        return gap, normal
