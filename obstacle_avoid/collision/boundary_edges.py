"""The open edges of floors, as thin triangles that a BVHTree can find.

A boundary edge is where a floor ends in the air: a ledge, or the edge of a table top with no thickness.
"""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array
from ..maths.graphs import components

# Any thinner, and a 32-bit nearest-point query on the sliver goes wrong.
WIDTH_PER_LENGTH = 0.004


def boundary_slivers(
    vertices: Array, floors: Array, winding: Array, walls: Array, groups: Array
) -> tuple[Array, Array]:
    """The corners of a sliver along each boundary edge, and the floor triangle that it lies in.

    `winding` is the sign of each floor's upward normal. Edges that a wall shares need no sliver. Vertices in
    different `groups` are never joined.
    """
    keys = position_keys(vertices) + groups
    starts, ends = keys[floors], keys[floors[:, [1, 2, 0]]]
    edges = (starts + ends).ravel()
    exposed = np.flatnonzero(~contains((keys[walls] + keys[walls[:, [1, 2, 0]]]).ravel(), edges))
    # Seen from above, a floor that carries on meets each edge once in either direction.
    direction = (np.where(starts < ends, 1, -1) * winding[:, None]).ravel()[exposed]
    _, first, group = np.unique(edges[exposed], return_index=True, return_inverse=True)
    face, corner = np.divmod(exposed[first[np.bincount(group, direction, len(first)) != 0]], 3)

    a, b, c = (vertices[floors[face, (corner + turn) % 3]].astype(float) for turn in range(3))
    length = np.linalg.norm(b - a, axis=1)
    depth = np.linalg.norm(np.cross(b - a, c - a), axis=1) / length
    middle = (a + b) / 2
    apex = middle + (c - middle) * np.minimum(1, WIDTH_PER_LENGTH * length / depth)[:, None]
    return np.stack([a, b, apex], axis=1).astype("f4"), face


def position_keys(vertices: Array) -> Array:
    """A 64-bit hash per vertex, so that unwelded faces count as joined."""
    keys = np.zeros(len(vertices), "u8")
    for column in (vertices + np.float32(0)).view("u4").T:  # the sum turns -0 into 0
        keys = (keys ^ column) * np.uint64(0x9E3779B97F4A7C15)
        keys ^= keys >> np.uint64(29)
    return keys


def contains(haystack: Array, needles: Array) -> Array:
    if not len(haystack):
        return np.zeros(len(needles), bool)
    haystack, order = np.sort(haystack), np.argsort(needles)
    found = np.empty(len(needles), bool)
    found[order] = haystack[np.searchsorted(haystack, needles[order]) % len(haystack)] == needles[order]
    return found


def island_numbers(vertices: Array, triangles: Array) -> Array:
    """For each vertex. Those at one place count as joined, because importers split them along every seam."""
    welded = np.unique(position_keys(vertices), return_inverse=True)[1].ravel()
    corners = welded[triangles]
    return components(len(vertices), corners[:, [0, 0]].ravel(), corners[:, 1:].ravel())[welded]
