"""Scenery, light, a camera and markers: what the samples are laid out with. Sizes are in metres."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Scene
from mathutils import Vector

from ..blender import compat
from ..blender.properties import settings_of
from ..blender.setup.agents import make_agents
from ..blender.setup.markers import poly_curve
from .shapes import LEAVES, WOOD, XY, Colour, Shape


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
