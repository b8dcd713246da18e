"""Ground tiles, with which one query measures the room of whatever stands on a floor, a hill or a storey.

A tile is a square of the set, and a layer of heights that feet can be at. It is built when feet first come there, and
holds the shadows of walls, barriers, ledges, and of the places where one floor passes through another or comes too low
over it. So from a spot with headroom, the ground is unbroken and clear as far as the nearest shadow.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from itertools import repeat
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from ..garbage import cached_method
from ..maths.arrays import Array, Point
from ..maths.vectors import TINY, from_columns
from .shadows import ShadowCasters
from .surface import surface_of
from .terrain import GroundHit, MeshTerrain, Terrain

HEIGHT_STEP = 2**0.25  # heights are rounded up to its powers, so that bodies share tiles without affecting one another
# In such heights.
SIDE = 16.0
REACH = 3.0  # the most room that a tile can show. More repeats more of its neighbours
LAYER = 0.25  # thicker layers show more of what is overhead and underfoot
WAIST = 1 / 3  # what is higher than this is never stepped on
CROSSING = 0.01  # a floor that comes up through another by this much is noticed
LAYER_OFFSET = 0.1  # layers. It keeps the commonest floor, at zero, from lying between two


class Tile(NamedTuple):
    nearest: Callable[..., Any]
    is_wall: list[bool]


class GroundTiles:
    """For bodies of any radius, up to one height."""

    def __init__(self, terrain: MeshTerrain, height: float) -> None:
        self.height, self.reach = height, REACH * height
        self._side, self._layer = SIDE * height, LAYER * height
        self._solids, self._floors = (terrain.walls, terrain.barriers), terrain.floors
        self._casters, self._tile = cached_method(self._casters_in), cached_method(self._build)

    def room_at(self, x: float, y: float, z: float) -> tuple[float, Point | None]:
        """The distance to the nearest shadow and, if that is an upright wall's, the way from it."""
        nearest, is_wall = self._tile(x // self._side, y // self._side, (z / self._layer + LAYER_OFFSET) // 1)
        point, _, face, distance = nearest((x, y, 0.0), self.reach)
        if point is None:
            return self.reach, None
        if not (distance and is_wall[face]):
            return distance, None
        return distance, ((x - point.x) / distance, (y - point.y) / distance, 0.0)

    def rooms_at(self, feet: Array) -> Array:
        """The distances alone, for many."""
        reach = self.reach
        found = (nearest(place, reach)[3] for (nearest, _), place in self._tiles_under(feet))
        return np.array([reach if own is None else own for own in found])

    def nearest_walls(self, feet: Array, within: Array) -> tuple[Array, Array]:
        """The ways from walls and the distances to them, or 0 where another shadow is nearer. A bound saves time."""
        found: list[float] = []
        for ((nearest, is_wall), place), limit in zip(self._tiles_under(feet), np.minimum(within, self.reach).tolist()):
            point, _, face, _ = nearest(place, limit)
            found += point[:2] if point and is_wall[face] else place[:2]
        x, y = (feet[:, :2] - np.reshape(found, (-1, 2))).T
        distances = np.hypot(x, y)
        return from_columns(x, y, np.zeros_like(x)) / np.maximum(distances, TINY)[:, None], distances

    def is_clear(self, terrain: Terrain, start: GroundHit, end: GroundHit, radius: float) -> bool:
        """Whether a disc can slide over the ground from a spot with headroom to another, with a little to spare."""
        (x, y, z), foot, slack = start[:3], start, self.height / 4
        length = math.hypot(end.x - x, end.y - y)
        if not length:
            return False
        dx, dy, side, layer, reach = (end.x - x) / length, (end.y - y) / length, self._side, self._layer, self.reach
        slope, tile, least = foot.slope_x * dx + foot.slope_y * dy, self._tile, 1.03 * radius
        while length > 0:
            room = tile(x // side, y // side, (z / layer + LAYER_OFFSET) // 1).nearest((x, y, 0.0), reach)[3]
            room = reach if room is None else room
            if room < least:
                return False
            stride = math.sqrt((room * room - radius * radius) / (1 + slope * slope))
            stride = stride if stride < length else length
            ahead = z + slope * stride
            if foot.face != end.face:  # on the last triangle, its plane gives the height
                # Over a long stride, a hill curves away from its slope.
                while (
                    ground := terrain.ground(x + dx * stride, y + dy * stride, ahead + slack, ahead - slack)
                ) is None:
                    if stride < radius:
                        return False
                    stride, ahead = stride / 2, (z + ahead) / 2
                foot, ahead, slope = ground, ground.z, ground.slope_x * dx + ground.slope_y * dy
            x, y, z, length = x + dx * stride, y + dy * stride, ahead, length - stride
        return abs(z - end.z) < CROSSING * self.height

    def _tiles_under(self, feet: Array) -> Iterator[tuple[Tile, Point]]:
        """Each with the place in its plane."""
        xs, ys, zs = feet.T
        keys = xs // self._side, ys // self._side, (zs / self._layer + LAYER_OFFSET) // 1
        tiles = map(self._tile, *(own.tolist() for own in keys))
        return zip(tiles, zip(xs.tolist(), ys.tolist(), repeat(0.0)))

    def _build(self, column: float, row: float, layer: float) -> Tile:
        bottom = (layer - LAYER_OFFSET) * self._layer
        highest = bottom + self._layer
        corners, is_wall = self._casters(column, row).shadows(
            bottom, highest + self.height, highest + WAIST * self.height, self.reach
        )
        return Tile(surface_of(corners).nearest, is_wall.tolist())

    def _casters_in(self, column: float, row: float) -> ShadowCasters:
        corner = np.array([column, row]) * self._side
        low, high = corner - self.reach, corner + self._side + self.reach
        solids = np.concatenate([surface.corners(surface.faces_over(low, high)) for surface in self._solids])
        corners = np.concatenate([solids, self._pinched_floors(low, high)])
        return ShadowCasters(corners, np.arange(len(corners)) < len(solids))

    def _pinched_floors(self, low: Array, high: Array) -> Array:
        """Triangles on which the space between two floors shrinks to a body's height, or to nothing.

        A floor that is raised by that space cuts the other there. Of the two triangles, the smaller is taken.
        """
        floors = self._floors
        own = floors.corners(floors.faces_over(low, high))
        bottoms, tops, found = own[:, :, 2].min(axis=1), own[:, :, 2].max(axis=1), [own[:0]]
        by_bottom, by_top = np.sort(bottoms), np.sort(tops)
        for space in (CROSSING * self.height, self.height):
            # Only those whose raised heights are shared by some floor can cut one.
            raised = own[by_bottom.searchsorted(tops + space, "right") > by_top.searchsorted(bottoms + space)]
            if len(raised) and (pairs := surface_of(raised + np.array([0, 0, space], "f4")).overlap(floors)):
                lower, upper = np.array(pairs).T
                both = np.stack([raised[lower], floors.corners(upper)])
                found.append(both[np.ptp(both, axis=2).max(axis=2).argmin(axis=0), np.arange(len(lower))])
        return np.concatenate(found)


_tiles: WeakKeyDictionary[MeshTerrain, dict[float, GroundTiles]] = WeakKeyDictionary()


def tiles_for(terrain: MeshTerrain, height: float, step: float) -> GroundTiles:
    """Those for a body that needs `height` of headroom, and takes risers up to `step` high."""
    height = HEIGHT_STEP ** math.ceil(math.log(max(height, step / WAIST), HEIGHT_STEP))
    known = _tiles.setdefault(terrain, {})
    if height not in known:
        known[height] = GroundTiles(terrain, height)
    return known[height]
