"""Shapes, materials, light and a camera: what the samples are built from. Sizes are in metres."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Any

import bpy
import bmesh
import numpy as np
from bpy.types import Collection, Scene
from mathutils import Matrix, Vector

from ..blender import compat
from ..blender.properties import settings_of
from ..blender.setup.agents import make_agents
from ..blender.setup.markers import poly_curve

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


def material(colour: Colour, roughness: float = 0.7, glow: float = 0.0) -> Any:
    name = f"Avoid {''.join(f'{round(255 * part):02X}' for part in colour)} {roughness:g} {glow:g}"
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


def place(collection: Collection, name: str, data: Any, at: XY = (0, 0, 0), heading: float = -90) -> Any:
    """`heading` is in degrees from +X, for a model that faces -Y."""
    obj: Any = bpy.data.objects.new(name, data)
    collection.objects.link(obj)
    obj.location, obj.rotation_euler.z = (*at, 0)[:3], math.radians(heading + 90)
    return obj


class SceneBuilder:
    def __init__(self, scene: Scene, seconds: float, fps: int = 24) -> None:
        scene.frame_start, scene.frame_end, scene.render.fps = 1, round(fps * seconds), fps
        self.scene: Any = scene
        self.scene.world = bpy.data.worlds.new("Sky")
        sky = next(node for node in compat.use_nodes(self.scene.world).nodes if node.type == "BACKGROUND")
        sky.inputs["Color"].default_value, sky.inputs["Strength"].default_value = (0.7, 0.8, 1.0, 1), 0.6
        light: Any = bpy.data.lights.new("Sun", "SUN")
        light.energy, light.angle, light.color = 3.0, math.radians(8), (1.0, 0.94, 0.85)
        self.add("Sun", light, (0, 0, 30)).rotation_euler = (math.radians(38), 0, math.radians(-35))
        settings: Any = scene.view_settings
        settings.view_transform = "Standard"

    def add(self, name: str, data: Any, at: XY = (0, 0, 0), heading: float = -90) -> Any:
        return place(self.scene.collection, name, data.data(name) if isinstance(data, Shape) else data, at, heading)

    def camera(self, eye: XY, subject: XY, lens: float = 40) -> None:
        self.scene.camera = camera = self.add("Camera", bpy.data.cameras.new("Camera"), eye)
        camera.rotation_euler = (Vector(subject) - Vector(eye)).to_track_quat("-Z", "Y").to_euler()
        camera.data.lens, camera.data.clip_end = lens, 2000

    def block(self, name: str, low: XY, high: XY, colour: Colour) -> Any:
        """Its origin is under its middle, so that it is easy to drag about."""
        at = Vector(((low[0] + high[0]) / 2, (low[1] + high[1]) / 2, low[2]))
        return self.add(name, Shape().box(Vector(low) - at, Vector(high) - at, colour), at[:])

    def ground(self, colour: Colour, size: float = 300, height: float = 0.0) -> None:
        self.add("Ground", Shape().sheet([[(x, y, height) for x in (-size, size)] for y in (-size, size)], colour))

    def tree(self, at: XY, size: float = 1.0) -> None:
        tree = Shape().cone((0, 0, -0.5), (0, 0, 1.6), 0.18, WOOD, sides=8)
        for level, radius in ((1.3, 1.4), (2.4, 1.05), (3.4, 0.7)):
            tree.cone((0, 0, level), (0, 0, level + 1.7), radius, LEAVES, tip=0.05, sides=9)
        self.add("Tree", tree, at).scale = (size,) * 3

    def target(self, name: str, at: XY, heading: float = -90) -> Any:
        target = self.add(name, None, at, heading)
        target.empty_display_type, target.empty_display_size = "SPHERE", 0.3
        return target

    def curve(self, name: str, points: Sequence[XY]) -> Any:
        return self.add(name, poly_curve(name, np.array([(*point, 0)[:3] for point in points])))

    def agent(self, name: str, shape: Any, at: XY, heading: float, **settings: Any) -> Any:
        obj = configure(self.add(name, shape, at, heading), **settings)
        make_agents(self.scene, [obj])
        return obj

    def ribbon(
        self,
        name: str,
        centre: Callable[[float], XY],
        spans: Sequence[Sequence[float]],
        left: float,
        right: float,
        colour: Colour,
    ) -> Any:
        """Strips beside a centre line, each along one span of its parameter."""
        shape = Shape()
        for span in spans:
            rows = []
            for t in span:
                here = Vector(centre(t))
                across = Vector((0, 0, 1)).cross(Vector(centre(t + 0.01)) - here).normalized()
                rows.append([here + across * left, here + across * right])
            shape.sheet(rows, colour)
        return self.add(name, shape)


def configure(obj: Any, **settings: Any) -> Any:
    for name, value in settings.items():
        setattr(settings_of(obj), name, value)
    return obj
