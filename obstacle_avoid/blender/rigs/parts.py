"""A model's meshes in world space, split into the islands that they are made of."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ...collision.boundary_edges import island_numbers
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..evaluation import evaluate
from ..meshes import array_of, column, vertices_of
from ..names import words_in


@dataclass(frozen=True, eq=False)
class Part:
    obj: Object
    points: Array  # every vertex, as it is shown
    islands: list[Array]  # the vertices of each connected set of faces
    words: frozenset[str]  # from its own name, and those of the empties and the bone that it is parented to

    def solid(self) -> Array:
        """Without stray vertices."""
        return np.concatenate(self.islands)


def solid_points(parts: list[Part]) -> Array:
    return np.concatenate([part.points[part.solid()] for part in parts])


def length_of(parts: list[Part]) -> float:
    """The longest side of the box round them."""
    return float(np.ptp(solid_points(parts), axis=0).max())


def read_part(obj: Any) -> Part | None:
    """None if the object has no faces."""
    evaluated = obj.evaluated_get(evaluate())
    data = evaluated.to_mesh()
    try:
        if data is None or not len(data.polygons):
            return None
        vertices, triangles = vertices_of(data), column(data.loop_triangles, "vertices", "i4", 3)
    finally:
        evaluated.to_mesh_clear()
    names, holder = [obj.name, obj.parent_bone], obj.parent
    while holder and holder.type == "EMPTY" and holder.parent:
        names.append(holder.name)
        holder = holder.parent
    words = frozenset(word for name in names for word in words_in(name))
    return Part(obj, transformed(array_of(evaluated.matrix_world), vertices), islands_of(vertices, triangles), words)


def islands_of(vertices: Array, triangles: Array) -> list[Array]:
    used = np.unique(triangles)
    labels = island_numbers(vertices, triangles)[used]
    order = np.argsort(labels, kind="stable")
    return np.split(used[order], np.flatnonzero(np.diff(labels[order])) + 1)
