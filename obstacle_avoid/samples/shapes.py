"""Colours, materials and meshes: what the samples are modelled with. Sizes are in metres."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import bpy
import bmesh
from mathutils import Matrix, Vector

from ..blender import compat

Colour = tuple[float, float, float]
XY = Sequence[float]

WHITE, GREY, DARK = (0.8, 0.79, 0.76), (0.35, 0.36, 0.38), (0.015, 0.015, 0.018)
ASPHALT, GRASS, LEAVES, WOOD = (0.07, 0.075, 0.085), (0.16, 0.28, 0.1), (0.06, 0.2, 0.07), (0.42, 0.25, 0.12)
RED, ORANGE, YELLOW, BLUE, TEAL = (
    (0.6, 0.03, 0.02),
    (0.9, 0.25, 0.02),
    (0.9, 0.6, 0.05),
    (0.03, 0.17, 0.6),
    (0.02, 0.38, 0.38),
)


def material(colour: Colour, roughness: float = 0.7, glow: float = 0.0, label: str = "Avoid") -> Any:
    name = f"{label} {''.join(f'{round(255 * part):02X}' for part in colour)} {roughness:g} {glow:g}"
    if name not in bpy.data.materials:
        new = bpy.data.materials.new(name)
        new.diffuse_color, new.roughness = (*colour, 1), roughness
        shader = next(node for node in compat.use_nodes(new).nodes if node.type == "BSDF_PRINCIPLED")
        shader.inputs["Base Color"].default_value = shader.inputs["Emission Color"].default_value = (*colour, 1)
        shader.inputs["Roughness"].default_value, shader.inputs["Emission Strength"].default_value = roughness, glow
    return bpy.data.materials[name]


class Shape:
    """A mesh put together from parts, each with its own material."""

    def __init__(self) -> None:
        self._mesh: Any = bmesh.new()
        self._materials: list[Any] = []

    def box(self, low: XY, high: XY, paint: Any) -> Shape:
        size, middle = Vector(high) - Vector(low), (Vector(high) + Vector(low)) / 2
        return self._paint(
            bmesh.ops.create_cube(self._mesh, size=1, matrix=Matrix.LocRotScale(middle, None, size))["verts"], paint
        )

    def cone(self, start: XY, end: XY, radius: float, paint: Any, tip: float | None = None, sides: int = 20) -> Shape:
        axis = Vector(end) - Vector(start)
        matrix = Matrix.LocRotScale(Vector(start) + axis / 2, axis.to_track_quat("Z", "Y"), None)
        top = radius if tip is None else tip
        made = bmesh.ops.create_cone(
            self._mesh, cap_ends=True, segments=sides, radius1=radius, radius2=top, depth=axis.length, matrix=matrix
        )
        return self._paint(made["verts"], paint)

    def ball(self, centre: XY, radius: float, paint: Any) -> Shape:
        made = bmesh.ops.create_icosphere(self._mesh, subdivisions=2, radius=radius, matrix=Matrix.Translation(centre))
        return self._paint(made["verts"], paint)

    def sheet(self, rows: Sequence[Sequence[XY]], paint: Any, is_tube: bool = False) -> Shape:
        """Quads between rows of points. A tube's rows are rings, and its ends are capped."""
        grid = [[self._mesh.verts.new(point) for point in row] for row in rows]
        for near, far in pairwise(grid):
            for index in range(0 if is_tube else 1, len(near)):
                self._mesh.faces.new((near[index - 1], near[index], far[index], far[index - 1]))
        for ring in (grid[0][::-1], grid[-1]) if is_tube else ():
            self._mesh.faces.new(ring)
        return self._paint([vertex for row in grid for vertex in row], paint)

    def data(self, name: str, scale: float = 1.0) -> Any:
        data: Any = bpy.data.meshes.new(name)
        bmesh.ops.scale(self._mesh, vec=(scale,) * 3, verts=self._mesh.verts)
        self._mesh.to_mesh(data)
        self._mesh.free()
        for paint in self._materials:
            data.materials.append(paint)
        data.shade_smooth()
        data.set_sharp_from_angle(angle=math.radians(28))
        return data

    def _paint(self, vertices: list[Any], paint: Any) -> Shape:
        paint = material(paint) if isinstance(paint, tuple) else paint
        if paint not in self._materials:
            self._materials.append(paint)
        for face in {face for vertex in vertices for face in vertex.link_faces}:
            face.material_index = self._materials.index(paint)
        return self
