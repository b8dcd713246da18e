"""An agent's upright capsule: how much room it has at a spot, and how far it can go from there."""

from __future__ import annotations

import copy
import math
from collections.abc import Callable
from typing import NamedTuple

from .floor_plan import FloorPlan
from .scenery import Point
from .surface import Surface
from .terrain import LEVEL, NO_FACE, Foothold, Terrain

# In radii. The skin pays for three errors: measuring, the chord between two fine strides, and thinned keys.
SKIN = 0.08
MEASURING_ERROR = SKIN / 4
GRAZE = SKIN / 8  # so that a body resting against a wall is not blocked by rounding
FINE_STRIDE = 0.4
CRACK = 0.3  # the widest gap between two floors that is walked over
LEDGE_STRIDE, LEDGE_STRIDES = 0.3, 6  # how a ledge is felt for
LEDGE_SKIN = 0.25
COMPASS = [(math.cos(turn * math.pi / 4), math.sin(turn * math.pi / 4)) for turn in range(8)]
PLAN_GAP = 0.25  # a floor plan takes a wall for upright, so this near to one the real thing is measured
FAR = 1e9
UP = (0.0, 0.0, 1.0)


class Spot(NamedTuple):
    """A place for the feet, and what is near it."""

    foot: Foothold
    gap: float  # the body can move this far before its skin touches anything
    normal: Point  # away from the nearest thing
    side: float  # the gap to the nearest wall or ledge, leaving out stairs and ceilings
    away: Point  # away from that
    room: float  # within this distance there is no wall, step or ledge
    wall: float  # as `side`, leaving out ledges too


class Sweep(NamedTuple):
    spot: Spot  # as far as the body got
    distance: float
    normal: Point | None  # None if nothing was in the way


class Capsule:
    """A grounded capsule follows the floor. Any other goes where it is sent, and floors block it."""

    def __init__(
        self, terrain: Terrain, radius: float, height: float, step: float, grounded: bool, flies: bool
    ) -> None:
        self.terrain, self.radius, self.grounded, self.flies = terrain, radius, grounded, flies
        self.reach = radius * (1 + SKIN)
        self.step = max(step, 0.1 * radius)
        self.height = max(height, 2 * radius)
        # The lower cap rides above what can be stepped on.
        self.low = radius if flies else self.reach + self.step
        self.high = max(self.height - radius, self.low)
        blocking = [(terrain.walls, self.low), (terrain.barriers, radius)]
        if not grounded:
            blocking.append((terrain.floors, self.low))
        self._blocking = [(surface, low) for surface, low in blocking if surface]
        self.floor_plans: list[FloorPlan] = []  # these only make measuring faster
        self._added: Surface | None = None
        # A ceiling is gentle, so it can only touch the upper cap this close to the crown.
        self._crown_reach = self.reach * math.sqrt(2 - 2 * terrain.min_floor_normal)

    def among(self, obstacles: Surface) -> Capsule:
        """The same body with more things in its way."""
        other = copy.copy(self)
        other._blocking, other._added = [*self._blocking, (obstacles, self.low)], obstacles
        return other

    def on_foot(self) -> Capsule:
        """The same body, following the floor."""
        other = copy.copy(self)
        other.grounded = True
        other._blocking = [(surface, low) for surface, low in self._blocking if surface is not self.terrain.floors]
        return other

    def nearest_name(self, foot: Foothold) -> str:
        middle = foot.x, foot.y, foot.z + (self.low + self.high) / 2
        surfaces = [surface for surface, _ in self._blocking] or [self.terrain.floors]
        return self.terrain.name_near(min(surfaces, key=lambda surface: surface.nearest(middle)[3]), middle)

    def stand(self, x: float, y: float, z: float) -> Spot | None:
        """The spot at a point that is on the ground, give or take a step."""
        foot = self.terrain.ground(x, y, z + self.step, z - self.step) if self.grounded else Foothold(x, y, z)
        return foot and self.measure(foot)

    def measure(self, foot: Foothold) -> Spot:
        x, y, z, _, _, face = foot
        for plan in self.floor_plans if face != NO_FACE else ():
            if abs(z - plan.level) <= plan.tolerance and (spot := self._on_plan(plan, x, y, z)):
                return spot
        if face == LEVEL:
            foot = self.terrain.ground(x, y, z + self.step, z - self.step) or Foothold(x, y, z)
        return self._measured(foot)

    def _on_plan(self, plan: FloorPlan, x: float, y: float, z: float) -> Spot | None:
        if not (wall := plan.nearest_wall(x, y)):
            return None
        wall_x, wall_y, room = wall
        side, margin = room - self.reach, PLAN_GAP * self.radius
        if side < 2 * margin or (self._added and self._added.nearest((x, y, z), room + self.height)[0]):
            return None
        away = (x - wall_x) / room, (y - wall_y) / room, 0.0
        return Spot(Foothold(x, y, z, 0.0, 0.0, LEVEL), side - margin, away, side, away, room, side)

    def _measured(self, foot: Foothold) -> Spot:
        x, y, z = foot[:3]
        gap = side = FAR
        normal = away = UP
        for surface, low in self._blocking:
            bound, outward, beside, sideways = self._clearance(surface, x, y, z + low, z + self.high)
            if bound < gap:
                gap, normal = bound, outward
            if beside < side:
                side, away = beside, sideways
        room = gap
        gap = gap - self.reach
        side = wall = side - self.reach
        if self.grounded:
            room = room - self.low if room > 4 * self.low else self.terrain.walls.distance((x, y, z), room)
            headroom, downward = self._headroom(x, y, z + self.high, gap)
            if headroom < gap:
                gap, normal = headroom, downward
            # A ledge can be near only if something at the feet is nearer than the walls explain.
            if room < min(LEDGE_STRIDE * LEDGE_STRIDES * self.radius, 0.9 * wall + self.radius):
                ledge, inward = self._ledge(foot)
                if ledge < side:
                    side, away = ledge, inward
        return Spot(foot, gap, normal, side, away, room, wall)

    def shift(self, spot: Spot, dx: float, dy: float, dz: float) -> Spot | None:
        """The spot one stride away, or None if the ground does not lead there."""
        start = spot.foot
        x, y = start.x + dx, start.y + dy
        if not self.grounded:
            return self.measure(Foothold(x, y, start.z + dz))
        if start.face == LEVEL and math.hypot(dx, dy) < spot.room:
            return self.measure(Foothold(x, y, start.z, 0.0, 0.0, LEVEL))
        foot = self._tread(start, x, y)
        if foot is None and (dx or dy):
            across = CRACK * self.radius / math.hypot(dx, dy)
            if self._tread(start, x + dx * across, y + dy * across):
                foot = Foothold(x, y, start.z)
        return foot and self.measure(foot)

    def cast(self, spot: Spot, direction: Point, distance: float, fits: Callable[[Spot], bool] | None = None) -> Sweep:
        """Move in a straight line, over the ground if grounded. `fits` can turn down spots that do not touch."""
        dx, dy, dz = direction
        travelled, limit, finest = 0.0, FAR, FINE_STRIDE * self.radius
        while travelled < distance:
            stride = min(self._stride(spot), limit, distance - travelled)
            ahead = self.shift(spot, dx * stride, dy * stride, dz * stride)
            if ahead is None:
                if stride <= finest / 2:
                    return Sweep(spot, travelled, self.ledge_normal(spot, dx * stride, dy * stride))
                limit = stride / 2  # two stairs in one stride look like a wall
            elif ahead.gap < -GRAZE * self.radius and ahead.gap < spot.gap:
                return Sweep(spot, travelled, ahead.normal)
            elif fits and not fits(ahead):
                return Sweep(spot, travelled, ahead.away)
            else:
                spot, travelled, limit = ahead, travelled + stride, 2 * limit
        return Sweep(spot, distance, None)

    def cast_to(self, spot: Spot, end: Foothold, fits: Callable[[Spot], bool] | None = None) -> Spot | None:
        """The spot at `end`, if a straight line leads there and not to another floor."""
        dx, dy, dz = end.x - spot.foot.x, end.y - spot.foot.y, 0.0 if self.grounded else end.z - spot.foot.z
        if length := math.hypot(dx, dy, dz):
            spot, _, normal = self.cast(spot, (dx / length, dy / length, dz / length), length, fits)
            if normal:
                return None
        return spot if abs(spot.foot.z - end.z) < self.height / 2 else None

    def glimpses(self, start: Point, end: Point, aside: float) -> bool:
        """Whether three rays get through at mid-height: from one point to another, and `aside` to either side."""
        (x, y, z), direction = start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])
        share, length = aside / max(math.hypot(*direction[:2]), 1e-9 * aside), math.hypot(*direction)
        z += (self.low + self.high) / 2
        for side in (0.0, share, -share):
            origin = x + direction[1] * side, y - direction[0] * side, z
            for surface, _ in self._blocking:
                if surface.ray(origin, direction, length)[0] is not None:
                    return False
        return True

    def settle(self, spot: Spot, gap: float = 0.0) -> Spot | None:
        """Push out of each contact in turn until the body has `gap`. None if that does not work out."""
        for _ in range(5):
            depth = gap - spot.gap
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

    def ledge_normal(self, spot: Spot, dx: float, dy: float) -> Point:
        """The level direction back from where the ground gave out, a stride from `spot`."""
        x, y = spot.foot.x + dx, spot.foot.y + dy
        edge = self.terrain.walls.nearest((x, y, spot.foot.z))[0] or self.terrain.floors.nearest((x, y, spot.foot.z))[0]
        nx, ny = edge.x - x, edge.y - y
        if nx * dx + ny * dy > -1e-4 * self.radius * math.hypot(dx, dy):
            nx, ny = -dx, -dy
        length = math.hypot(nx, ny)
        return nx / length, ny / length, 0.0

    def _tread(self, start: Foothold, x: float, y: float) -> Foothold | None:
        return self.terrain.tread(start, x, y, self.step, self.low)

    def _stride(self, spot: Spot) -> float:
        """How far the next sample may be with nothing missed in between."""
        gap = max(spot.gap, 0.0)
        stride = math.sqrt(gap * (gap + 2 * self.reach))
        if self.grounded and spot.foot.face != LEVEL:
            # The ray for the next foothold must start under the ceiling.
            stride = min(stride, spot.room, (self.height + gap - self.step) / self.terrain.max_gradient)
            stride /= math.hypot(1.0, spot.foot.slope_x, spot.foot.slope_y)
        return max(stride, FINE_STRIDE * self.radius)

    def _clearance(
        self, surface: Surface, x: float, y: float, low: float, high: float
    ) -> tuple[float, Point, float, Point]:
        """The axis's distance to a surface and the way out; then the same for what is beside it.

        The distance is a lower bound, which tightens as it nears the radius.
        """
        nearest, reach, error = surface.nearest, self.reach, MEASURING_ERROR * self.radius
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

    def _ledge(self, foot: Foothold) -> tuple[float, Point]:
        """Roughly, the gap to where the ground gives out, and the way back from there."""
        tread, stride = self._tread, LEDGE_STRIDE * self.radius
        nearest, back_x, back_y = FAR, 0.0, 0.0
        for dx, dy in COMPASS:
            if tread(foot, foot.x + dx * stride * LEDGE_STRIDES, foot.y + dy * stride * LEDGE_STRIDES):
                continue
            last = foot
            for count in range(1, LEDGE_STRIDES + 1):  # stairs are too high only when taken all at once
                ahead = tread(last, foot.x + dx * stride * count, foot.y + dy * stride * count)
                if ahead is None:
                    nearest = min(nearest, count * stride)
                    back_x, back_y = back_x - dx / count, back_y - dy / count
                    break
                last = ahead
        length = max(math.hypot(back_x, back_y), 1e-3)  # between two ledges there is no way back
        return nearest - LEDGE_SKIN * self.radius, (back_x / length, back_y / length, 0.0)

    def _headroom(self, x: float, y: float, cap: float, enough: float) -> tuple[float, Point]:
        floors = self.terrain.floors
        limit = min(max(enough, self.radius) + self._crown_reach, self.high + self.radius)  # short of the ground
        gap = floors.distance((x, y, cap + self.reach), limit) - self._crown_reach
        normal = (0.0, 0.0, -1.0)
        if gap < self.radius / 2:
            gap = self.radius / 2
            for point, _, _, apart in floors.tree.find_nearest_range((x, y, cap), self.reach + gap):
                if point.z > cap and apart - self.reach < gap:
                    gap, normal = (
                        apart - self.reach,
                        ((x - point.x) / apart, (y - point.y) / apart, (cap - point.z) / apart),
                    )
        return gap, normal
