"""How much room an upright capsule has at a spot."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from typing import NamedTuple, Self

from ..maths.arrays import Point
from .ground_tiles import tiles_for
from .ledge_maps import LedgeMap
from .ledges import STRIDES
from .support import Support
from .surface import FAR, UP, Found, Geometry
from .terrain import NO_FACE, GroundHit, MeshTerrain, Terrain

# In radii. The skin pays for three errors: measuring, the chord between two fine strides, and thinned keys.
SKIN = 0.08
MEASURING_ERROR = SKIN / 4
FOOT = 0.4  # the disc that carries it
TILE_GAP = 0.2  # a ground tile takes every wall for upright, so this near to one the real thing is measured
LEDGE_STRIDE = 0.3  # at which a ledge is felt for
LEDGE_RANGE = LEDGE_STRIDE * STRIDES
LEDGE_SKIN = 0.25


class Clearance(NamedTuple):
    """A place for the feet, and what is near it."""

    foot: GroundHit
    clearance: float  # the body can move this far before its skin touches anything
    normal: Point  # away from the nearest thing
    lateral_clearance: float  # to the nearest wall or ledge, leaving out stairs and ceilings
    lateral_normal: Point
    free_ground_radius: float  # within this distance there is no wall, step or ledge
    wall_clearance: float  # as `lateral_clearance`, leaving out ledges too
    lift: float = 0.0  # by which the body is carried above the feet, on stairs
    is_on_tile: bool = False  # so there is headroom wherever the body can get within its clearance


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
        foot_radius: float | None = None,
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
        self.support = Support(terrain, foot_radius or FOOT * radius, self.step_height)
        self._ledges = LedgeMap(self.support, LEDGE_STRIDE * radius, self.lower_cap)
        # Under a sloping ceiling, the upper cap touches beside the crown.
        headroom = self.upper_cap + self.skin_radius / terrain.min_floor_normal
        self.tiles = (
            tiles_for(terrain, headroom, self.step_height) if grounded and isinstance(terrain, MeshTerrain) else None
        )
        self.least_tile_room = max(self.skin_radius + TILE_GAP * radius, self.support.ramp_length)
        # A ceiling is gentle, so it can only touch the upper cap this close to the crown.
        self._crown_reach = self.skin_radius * math.sqrt(2 - 2 * terrain.min_floor_normal)

    def on(self, terrain: Terrain) -> Self:
        """The same body in other scenery."""
        return type(self)(
            terrain, self.radius, self.height, self.step_height, self.grounded, self.flies, self.support.radius
        )

    def on_foot(self) -> Self:
        """The same body, following the floor."""
        other = copy.copy(self)
        other.grounded = True
        other._blocking = [(surface, low) for surface, low in self._blocking if surface is not self.terrain.floors]
        return other

    def raised_for(self, reach: float) -> Self:
        """The same body, which still passes over a step when it is taken to be `reach` thick."""
        other = copy.copy(self)
        other.lower_cap = self.lower_cap + (0.0 if self.flies else reach - self.skin_radius)
        other.upper_cap = max(self.upper_cap, other.lower_cap)
        return other

    def nearest_name(self, foot: GroundHit) -> str:
        middle = foot.x, foot.y, foot.z + (self.lower_cap + self.upper_cap) / 2
        surfaces = [surface for surface, _ in self._blocking] or [self.terrain.floors]
        surface = min(surfaces, key=lambda own: own.distance(middle, FAR))
        return surface.piece_of(surface.nearest(middle)[2]).name

    def stand(self, x: float, y: float, z: float) -> Clearance | None:
        """The spot at a point that is on the ground, give or take a step."""
        foot = (
            self.support.ground(x, y, z + self.step_height, z - self.step_height)
            if self.grounded
            else GroundHit(x, y, z)
        )
        return foot and self.measure(foot)

    def measure_at(self, point: Sequence[float]) -> Clearance:
        """As `stand`, but in the air if there is no ground."""
        x, y, z = point
        return self.stand(x, y, z) or self.measure(GroundHit(x, y, z))

    def measure(self, foot: GroundHit, has_headroom: bool = False) -> Clearance:
        """By a ground tile where that will do. `has_headroom` is known from a spot on a tile near by."""
        x, y, z, _, _, face = foot
        if face == NO_FACE or self.tiles is None:
            return self._measured(foot)
        room, away = self.tiles.room_at(x, y, z)
        if room <= self.least_tile_room or not (has_headroom or self._has_headroom(x, y, z, self.tiles.height)):
            return self._measured(foot)
        side = room - self.skin_radius
        gap = side - TILE_GAP / 2 * self.radius
        if away:
            return Clearance(foot, gap, away, side, away, room, side, 0.0, True)
        if room < LEDGE_RANGE * self.radius:
            return self._measured(foot)
        apart, normal, side, away = self._nearest_solid(x, y, z)
        return Clearance(foot, gap, normal, side, away, max(room, apart - self.lower_cap), side, 0.0, True)

    def is_open_on_tiles(self, start: Clearance, end: GroundHit, gap: float) -> bool:
        """Whether the tiles show a straight way with `gap` to either side. If not, a cast may still find one."""
        tiles = self.tiles if start.is_on_tile else None
        return tiles is not None and tiles.is_clear(self.terrain, start.foot, end, self.skin_radius + gap)

    def rooms_meet(self, room: float, end: Sequence[float], distance: float) -> bool:
        """Whether the `room` round a spot on a tile, and that round a place `distance` from it, cover the way there."""
        least, other = self.least_tile_room, self.tiles.room_at(*end)[0] if self.tiles else 0.0
        return min(room, other) > least and math.sqrt(room**2 - least**2) + math.sqrt(other**2 - least**2) > distance

    def rays_pass(self, start: Point, end: Point, aside: float) -> bool:
        return self.ray_hit(start, end, aside) is None

    def ray_hit(self, start: Point, end: Point, aside: float) -> Found | None:
        """Of three rays at mid-height: from one point to another, and `aside` to either side if that is not zero."""
        (x, y, z), direction = start, (end[0] - start[0], end[1] - start[1], end[2] - start[2])
        share, length = aside / max(math.hypot(*direction[:2]), 1e-9 * aside), math.hypot(*direction)
        z += (self.lower_cap + self.upper_cap) / 2
        for side in (0.0, share, -share) if aside else (0.0,):
            origin = x + direction[1] * side, y - direction[0] * side, z
            for surface, _ in self._blocking:
                if (hit := surface.ray(origin, direction, length))[0] is not None:
                    return hit
        return None

    def _has_headroom(self, x: float, y: float, z: float, height: float) -> bool:
        return self.terrain.floors.ray((x, y, z + MEASURING_ERROR * self.radius), UP, height)[0] is None

    def _nearest_solid(self, x: float, y: float, z: float) -> tuple[float, Point, float, Point]:
        """The axis's distance and the way out; then the skin's gap to what is beside it, and the way from that."""
        apart = side = FAR
        normal = away = UP
        for surface, low in self._blocking:
            bound, outward, beside, sideways = self._clearance(surface, x, y, z + low, z + self.upper_cap)
            if bound < apart:
                apart, normal = bound, outward
            if beside < side:
                side, away = beside, sideways
        return apart, normal, side - self.skin_radius, away

    def _measured(self, foot: GroundHit, least_lift: float = 0.0) -> Clearance:
        (x, y, z), lift = foot[:3], max(self.support.lift(foot), least_lift) if self.grounded else 0.0
        room, normal, side, away = self._nearest_solid(x, y, z + lift)
        gap, wall = room - self.skin_radius, side
        if self.grounded:
            room = room - self.lower_cap if room > 4 * self.lower_cap else self.terrain.walls.distance((x, y, z), room)
            headroom, downward = self._headroom(x, y, z + lift + self.upper_cap, gap)
            if headroom < gap:
                gap, normal = headroom, downward
            # A ledge can be near only if something at the feet is nearer than the walls explain.
            if room < min(LEDGE_RANGE * self.radius, 0.9 * wall + self.radius):
                ledge, inward = self._ledges.nearest(foot)
                if ledge - LEDGE_SKIN * self.radius < side:
                    side, away = ledge - LEDGE_SKIN * self.radius, inward
        return Clearance(foot, gap, normal, side, away, room, wall, lift)

    def _clearance(
        self, surface: Geometry, x: float, y: float, low: float, high: float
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

    def _headroom(self, x: float, y: float, cap: float, enough: float) -> tuple[float, Point]:
        floors = self.terrain.floors
        limit = min(max(enough, self.radius) + self._crown_reach, self.upper_cap + self.radius)  # short of the ground
        gap = floors.distance((x, y, cap + self.skin_radius), limit) - self._crown_reach
        normal = (0.0, 0.0, -1.0)
        if gap < self.radius / 2:
            gap = self.radius / 2
            for point, _, _, apart in floors.within((x, y, cap), self.skin_radius + gap):
                if point.z > cap and apart - self.skin_radius < gap:
                    gap, normal = (
                        apart - self.skin_radius,
                        ((x - point.x) / apart, (y - point.y) / apart, (cap - point.z) / apart),
                    )
        return gap, normal
