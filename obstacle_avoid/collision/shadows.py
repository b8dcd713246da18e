"""Scenery seen from above, as far as it bounds the room in a layer of space.

A shadow is drawn as high above the plane as the thing that casts it is outside the layer. So the distance from a point
in the plane to the nearest shadow is never more than that from the layer's whole height there to the scenery.
"""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array
from .boundary_edges import WIDTH_PER_LENGTH, position_keys

FLATTEN = np.array([1, 1, 0], "f4")
OVERHANG = 0.1  # of the layer's height. An edge whose part outside the layer is longer in plan is no upright wall's


class ShadowCasters:
    """Triangles, sorted once for all layers.

    BVHTree cannot measure to a triangle with no width, so one that is upright casts the shadows of its edges.
    """

    def __init__(self, corners: Array, can_be_wall: Array) -> None:
        sides = corners[:, [1, 2, 0], :2] - corners[:, :, :2]
        area = np.abs(sides[:, 0, 0] * sides[:, 1, 1] - sides[:, 0, 1] * sides[:, 1, 0])
        lengths = np.hypot(sides[:, :, 0], sides[:, :, 1])
        is_wide = area > 2 * WIDTH_PER_LENGTH * lengths.max(axis=1, initial=0) ** 2
        self._wide = corners[is_wide]

        face, corner = np.nonzero((lengths > 0) & ~is_wide[:, None])
        self._starts, self._ends = corners[face, corner], corners[face, (corner + 1) % 3]
        self._lengths, self._can_be_wall = lengths[face, corner], can_be_wall[face]
        self._face_bottoms, self._face_tops = corners[:, :, 2].min(axis=1)[face], corners[:, :, 2].max(axis=1)[face]
        self._keys = position_keys(self._starts * FLATTEN) + position_keys(self._ends * FLATTEN)

    def shadows(self, bottom: float, top: float, waist: float, reach: float) -> tuple[Array, Array]:
        """Triangles to measure to, up to `reach`, and which of them stand for walls that are upright at the `waist`."""
        wide, heights = self._wide * FLATTEN, self._wide[:, :, 2]
        wide[:, :, 2] = gaps_to(bottom, top, heights.min(axis=1), heights.max(axis=1))[:, None]
        wide = wide[wide[:, 0, 2] < reach]

        low, high = np.minimum(self._starts[:, 2], self._ends[:, 2]), np.maximum(self._starts[:, 2], self._ends[:, 2])
        gaps, outside = gaps_to(bottom, top, low, high), np.maximum(bottom - low, 0) + np.maximum(high - top, 0)
        is_wall = self._can_be_wall & (self._face_bottoms < waist) & (self._face_tops > waist) & (gaps == 0)
        is_wall &= self._lengths * outside <= OVERHANG * (top - bottom) * (high - low)
        order = np.argsort(gaps - is_wall, kind="stable")  # of edges that coincide, the nearest is kept, or a wall's
        kept = order[np.unique(self._keys[order], return_index=True)[1]]
        kept = kept[gaps[kept] < reach]
        starts, ends = self._starts[kept], self._ends[kept]
        thin = np.stack([starts, ends, (starts + ends) / 2], axis=1)
        thin[:, :, 2] = gaps[kept, None]
        thin[:, 2, 2] += 5 * WIDTH_PER_LENGTH * self._lengths[kept]  # low, or the tree would sort them by height
        return np.concatenate([wide, thin]), np.concatenate([np.zeros(len(wide), bool), is_wall[kept]])


def gaps_to(bottom: float, top: float, low: Array, high: Array) -> Array:
    return np.maximum(np.maximum(low - top, bottom - high), 0)
