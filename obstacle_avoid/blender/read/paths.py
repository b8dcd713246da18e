"""The points of a path: a curve of any kind, or a parent of waypoints."""

from __future__ import annotations

import re
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..evaluation import evaluate
from ..meshes import array_of, vertices_of
from ..roles import Hierarchy

MIN_RESOLUTION = 24


def natural_key(name: str) -> list[Any]:
    """Sorts "Node 9" before "Node 10"."""
    return [int(part) if index % 2 else part.casefold() for index, part in enumerate(re.split(r"(\d+)", name))]


def waypoints_of(parent: Object, hierarchy: Hierarchy) -> list[Object]:
    return sorted(hierarchy.children[parent], key=lambda obj: natural_key(obj.name))


def curve_points(obj: Object) -> tuple[Array, bool]:
    """The centre line of a curve's first spline, in world space, and whether it is cyclic."""
    depsgraph = evaluate()
    evaluated, matrix = obj.evaluated_get(depsgraph), array_of(obj.matrix_world)
    # Blender evaluates NURBS only by making a mesh, so convert a copy without bevel or extrusion.
    data: Any = evaluated.to_curve(depsgraph, apply_modifiers=True).copy()
    evaluated.to_curve_clear()
    bare = bpy.data.objects.new("Path", data)
    try:
        first = next((spline for spline in data.splines if len(spline.points) + len(spline.bezier_points) > 1), None)
        if first is None:
            return np.empty((0, 3)), False
        for spline in [spline for spline in data.splines if spline != first]:
            data.splines.remove(spline)
        data.dimensions, data.bevel_mode = "3D", "ROUND"
        data.bevel_depth = data.extrude = data.offset = 0
        first.resolution_u = max(first.resolution_u, MIN_RESOLUTION)
        mesh = bare.to_mesh()
        points = vertices_of(mesh) if len(mesh.vertices) else np.empty((0, 3))
        return transformed(matrix, points), first.use_cyclic_u
    finally:
        bpy.data.objects.remove(bare)
        bpy.data.curves.remove(data)
