"""The points of a path: a curve of any kind, or a parent of waypoints."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..meshes import array_of, column, vertices_of
from ..names import natural_key
from ..roles import Hierarchy

MIN_RESOLUTION = 24


def waypoints_of(parent: Object, hierarchy: Hierarchy) -> list[Object]:
    return sorted(hierarchy.children[parent], key=lambda obj: natural_key(obj.name))


def curve_points(obj: Object) -> tuple[Array, bool]:
    """Of a curve's first spline."""
    return next(iter(curve_lines(obj)), (np.empty((0, 3)), False))


def curve_lines(obj: Object) -> list[tuple[Array, bool]]:
    """The centre line of each spline that has two points, in world space, and whether it is cyclic.

    Evaluate the scene first. Doing so here would rebuild its dependencies for each curve, since the last made data.
    """
    depsgraph: Any = bpy.context.view_layer.depsgraph  # type: ignore[union-attr]
    evaluated, matrix = obj.evaluated_get(depsgraph), array_of(obj.matrix_world)
    # Blender evaluates NURBS only by making a mesh, so convert a copy without bevel or extrusion.
    data: Any = evaluated.to_curve(depsgraph, apply_modifiers=True).copy()
    evaluated.to_curve_clear()
    bare = bpy.data.objects.new("Path", data)
    try:
        data.dimensions, data.bevel_mode = "3D", "ROUND"
        data.bevel_depth = data.extrude = data.offset = 0
        for spline in data.splines:
            spline.resolution_u = max(spline.resolution_u, MIN_RESOLUTION)
        mesh = bare.to_mesh()
        if mesh is None or not len(mesh.edges):
            return []
        points, (first, second) = (
            transformed(matrix, vertices_of(mesh)),
            np.sort(column(mesh.edges, "vertices", "i4", 2)).T,
        )
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(data)
    ends, closing = (
        np.setdiff1d(np.arange(len(points)), first[second == first + 1]),
        set(second[second > first + 1].tolist()),
    )
    return [(line, end in closing) for line, end in zip(np.split(points, ends + 1), ends.tolist()) if len(line) > 1]
