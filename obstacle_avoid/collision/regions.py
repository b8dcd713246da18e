"""Regions of floor with a gap between them. A search would have to visit all of one to find that out."""

from __future__ import annotations

import numpy as np

from ..maths.arrays import Array
from ..maths.boxes import BOX_TRIANGLES
from ..maths.graphs import components
from ..maths.vectors import leftward, lengths
from .boundary_edges import boundary_slivers, island_numbers
from .surface import Surface, face_normals, surface_of

EDGES_AT_ONCE = 5000  # which bounds the memory


def regions_of(floors: Surface, gap: float, rise: float) -> Array:
    """A number for each triangle. Floors share one if they come within `gap` to the side and `rise` in height."""
    vertices, triangles = floors.vertices, floors.triangles
    parts = island_numbers(vertices, triangles)[triangles[:, 0]]

    winding = np.sign(face_normals(vertices, triangles)[0][:, 2])
    edges, owners = boundary_slivers(vertices, triangles, winding, triangles[:0], np.zeros(len(vertices), "u8"))
    # Two floors come that near at an edge of one, or else one passes through the other once it is raised.
    links = [(owners[:0], owners[:0])]
    for first in range(0, len(edges), EDGES_AT_ONCE):
        starts, ends, _ = edges[first : first + EDGES_AT_ONCE].swapaxes(0, 1)
        probe, face = cuts_between(boxes_round(starts, ends, gap, rise), floors)
        links.append((owners[first + probe // len(BOX_TRIANGLES)], face))
    links.append(cuts_between(vertices[triangles] + (0, 0, rise), floors))
    return components(len(vertices), *(parts[np.concatenate(faces)] for faces in zip(*links)))[parts]


def probe_count(triangles: int, open_edges: int) -> int:
    """The triangles that finding the regions would put into trees, which is most of its cost."""
    return triangles + open_edges * len(BOX_TRIANGLES)


def cuts_between(corners: Array, floors: Surface) -> tuple[Array, Array]:
    probes, faces = np.array(surface_of(corners).overlap(floors), int).reshape(-1, 2).T
    return probes, faces


def boxes_round(starts: Array, ends: Array, gap: float, rise: float) -> Array:
    """The triangles of a box round each edge."""
    over = (ends - starts) * gap / lengths((ends - starts)[:, :2])[:, None]
    corners = [
        end + side * leftward(over) + (0, 0, height)
        for end in (starts - over, ends + over)
        for side in (-1, 1)
        for height in (-rise, rise)
    ]
    return np.stack(corners, axis=1)[:, BOX_TRIANGLES].reshape(-1, 3, 3)
