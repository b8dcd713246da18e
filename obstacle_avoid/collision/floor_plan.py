"""A level floor seen from above, so that one query measures the room of a body that stands on it.

The plan holds the shadow of every triangle between the floor and a given height, other than the floor's own.
Boundary edges and ramps are among them, so the floor is level, unbroken and clear as far as the nearest shadow.
"""

from __future__ import annotations

import math
from itertools import chain
from weakref import WeakKeyDictionary

import numpy as np

from ..maths.arrays import Array, Point
from .boundary_edges import WIDTH_PER_LENGTH, position_keys
from .surface import Surface
from .terrain import Terrain

FLATNESS = 1e-4  # of the height, by which a floor may be off its level
SIZE_STEP = 2**0.25
_plans: WeakKeyDictionary[Terrain, dict[tuple[float, float, float], FloorPlan]] = WeakKeyDictionary()
FLATTEN = np.array([1, 1, 0], "f4")


class FloorPlan:
    def __init__(self, terrain: Terrain, level: float, knee: float, height: float) -> None:
        tolerance = FLATNESS * height
        self.lowest, self.highest = level - tolerance, level + tolerance
        listed, may_be_wall = [], []
        for surface in terrain.surfaces:
            heights = surface.vertices[:, 2][surface.triangles.T] - level
            bottom, top = heights.min(axis=0), heights.max(axis=0)
            is_listed = (top > -2 * tolerance) & (bottom < height)
            if surface is terrain.floors:
                is_listed &= np.maximum(top, -bottom) > tolerance
            faces = np.flatnonzero(is_listed)
            listed.append(surface.corners(faces) - np.array([0, 0, level], "f4"))
            may_be_wall.append((bottom[faces] < knee) & (top[faces] > knee) & (surface is not terrain.floors))
        corners, is_wall = shadows_of(np.concatenate(listed), np.concatenate(may_be_wall), height)
        self._is_wall = is_wall.tolist()
        self._nearest = Surface(corners.reshape(-1, 3), np.arange(3 * len(corners)).reshape(-1, 3), is_wall).nearest

    def nearest_wall(self, x: float, y: float) -> tuple[Point, float] | None:
        """The way from it and its distance, unless something else is nearer, such as a kerb, a ledge or a beam."""
        point, _, face, distance = self._nearest((x, y, 0.0))
        if not (distance and self._is_wall[face]):
            return None
        return ((x - point.x) / distance, (y - point.y) / distance, 0.0), distance

    def nearest_walls(self, points: Array, within: Array) -> tuple[Array, Array]:
        """The same for many points, with a distance of 0 in place of None. Knowing a bound on each saves time."""
        places, is_wall = (points * (1, 1, 0)).tolist(), self._is_wall
        hits = zip(places, map(self._nearest, places, within.tolist()))
        nearest = chain.from_iterable(hit[:] if hit and is_wall[face] else point for point, (hit, _, face, _) in hits)
        offsets = (points - np.fromiter(nearest, float, points.size).reshape(-1, 3)) * (1, 1, 0)
        distances = np.hypot(offsets[:, 0], offsets[:, 1])
        return offsets / np.maximum(distances, 1e-30)[:, None], distances

    def is_clear(self, start: Point, end: Point, radius: float) -> bool:
        """Whether a disc can slide from one place to another with a little to spare."""
        (x, y, _), dx, dy = start, end[0] - start[0], end[1] - start[1]
        length, nearest, share = math.hypot(dx, dy), self._nearest, 0.0
        while share < 1:
            room = nearest((x + dx * share, y + dy * share, 0.0), math.hypot(length * (1 - share), 1.1 * radius))[3]
            if room is None:
                break
            if room < 1.03 * radius or not length:
                return False
            share += math.sqrt(room * room - radius * radius) / length
        return True


def floor_plan_for(body_sizes: tuple[float, float], terrain: Terrain, feet: Array) -> FloorPlan | None:
    """The plan of the floor under some feet, if it is level. `body_sizes` are the heights of the knee and the crown.

    They are rounded up, so that bodies of nearly one size share a plan without any affecting another's.
    """
    knee, height = (SIZE_STEP ** math.ceil(math.log(size, SIZE_STEP)) for size in body_sizes)
    (x, y, z), tolerance = feet.tolist(), FLATNESS * height
    ground = terrain.ground(x, y, z + knee, z - knee)
    if ground is None or math.hypot(ground.slope_x, ground.slope_y) > FLATNESS / 100:
        return None
    plans, key = _plans.setdefault(terrain, {}), (round(ground.z / tolerance) * tolerance, knee, height)
    if key not in plans:
        plans[key] = FloorPlan(terrain, *key)
    return plans[key]


def shadows_of(corners: Array, may_be_wall: Array, height: float) -> tuple[Array, Array]:
    """Triangles to measure to, and which of them stand for upright walls.

    BVHTree cannot measure to a triangle with no width, so each edge of such a shadow gets an upright one.
    """
    sides = corners[:, [1, 2, 0], :2] - corners[:, :, :2]
    area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
    is_wide = area > 2 * WIDTH_PER_LENGTH * (sides**2).sum(axis=2).max(axis=1, initial=0)

    # Walls come first, so that where two edges coincide it is a wall's that is kept.
    thin = np.concatenate([np.flatnonzero(~is_wide & may_be_wall), np.flatnonzero(~is_wide & ~may_be_wall)])
    starts, ends, is_wall = corners[thin].reshape(-1, 3), corners[thin][:, [1, 2, 0]].reshape(-1, 3), may_be_wall[thin]
    is_low = np.minimum(starts[:, 2], ends[:, 2]) < height
    starts, ends = (cut_below(a[is_low], b[is_low], height) * FLATTEN for a, b in ((starts, ends), (ends, starts)))
    edge_lengths = np.hypot(*(ends - starts)[:, :2].T)
    kept = np.unique(position_keys(starts) + position_keys(ends), return_index=True)[1]
    kept = kept[edge_lengths[kept] > 0]
    apexes = (starts + ends) / 2
    apexes[:, 2] = 5 * WIDTH_PER_LENGTH * edge_lengths  # low, or the tree would sort them by height
    shadows = np.concatenate([corners[is_wide] * FLATTEN, np.stack([starts, ends, apexes], axis=1)[kept]])
    return shadows, np.concatenate([np.zeros(is_wide.sum(), bool), np.repeat(is_wall, 3)[is_low][kept]])


def cut_below(points: Array, others: Array, height: float) -> Array:
    """Slide each point that is too high along its edge, or a tall wall would shade its own doorway."""
    over = np.maximum(points[:, 2:] - height, 0)
    slide = (others - points) * (over / np.maximum(points[:, 2:] - others[:, 2:], np.maximum(over, 1e-30)))
    # A short slide gains nothing, and would keep two faces from sharing the shadow.
    return points + slide * (np.hypot(slide[:, :1], slide[:, 1:2]) > height / 20)
