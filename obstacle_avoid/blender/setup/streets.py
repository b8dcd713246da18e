"""Add Road and Add Signals."""

from __future__ import annotations

import math
from typing import Any

import bpy
import bmesh
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix, Vector

from ...collision.terrain import Scenery
from ...errors import SetupError
from ...navigation.streets.lane_graph import LaneGraph
from ...navigation.streets.signal_plans import Post, junction_near, signal_plan
from .. import compat
from ..evaluation import fps_of, metre_of
from ..properties import settings_of
from ..read.streets import LANE_WIDTH, streets_now
from .markers import new_curve
from .standing import read_capsules

ROAD_LENGTH = 80.0  # metres
# In lane widths: the height of each lamp, with its colour, and the expression that lights it.
LAMPS = {"Red": (0.74, (1.0, 0.03, 0.02), "red"), "Green": (0.66, (0.03, 1.0, 0.2), "(1 - red)")}
UNLIT = 0.03
PEOPLES_SIZE = 0.8  # of a signal for cars


def add_road(scene: Scene, collection: Collection) -> Object:
    """Along X, through the 3D cursor."""
    road: Any = bpy.data.objects.new("Road", new_curve("Road"))
    collection.objects.link(road)
    road.location, metre = scene.cursor.location, metre_of(scene)
    points = road.data.splines.new("BEZIER").bezier_points
    points.add(1)
    for side, point in zip((-1, 1), points):
        point.co = side * ROAD_LENGTH * metre / 2, 0, 0
        point.handle_left_type = point.handle_right_type = "AUTO"
    settings_of(road).role, settings_of(road).lane_width = "ROAD", LANE_WIDTH * metre
    return road


def lane_graph_of(scene: Scene, scenery: Scenery) -> LaneGraph:
    if (graph := streets_now(scene, scenery).graph) is None:
        raise SetupError(f'"{scene.name}" has no road. Press Add Road, or give a curve the Road role')
    return graph


def add_signals(scene: Scene, green: float, clearing: float) -> list[Object]:
    """At the junction nearest the 3D cursor. Each phase is `green` for some seconds, and then all are red."""
    graph = lane_graph_of(scene, scenery := read_capsules(scene, [])[0])
    nodes = junction_near(graph, np.array(scene.cursor.location))
    posts, cycle = signal_plan(graph, nodes, green, clearing) if nodes else ([], 0.0)
    if not posts:
        raise SetupError(f'The roads of "{scene.name}" have no junction. Draw one road across another, or up to it')
    for line in streets_now(scene, scenery).lines_for_cars:
        if any(math.dist(line.signal.position, post.position) < post.lane_width for post in posts):
            raise SetupError(
                f'"{line.signal.name}" is at that junction already. Delete its signals, or move the 3D cursor'
            )

    collection = bpy.data.collections.new("Signals")
    scene.collection.children.link(collection)
    meshes = pole_mesh(), lamp_mesh()
    signals = [new_signal(collection, post, *meshes) for post in posts]
    for signal, post in zip(signals, posts):
        key_cycle(signal, *(scene.frame_start + round(own * fps_of(scene)) for own in (0, *post.green, cycle)))
    return signals


def new_signal(collection: Collection, post: Post, pole: Any, bulb: Any) -> Object:
    signal = bpy.data.objects.new("Walk Signal" if post.is_for_people else "Signal", pole)
    collection.objects.link(signal)
    signal.location, signal.rotation_euler.z = post.position, math.atan2(post.facing[0], -post.facing[1])
    signal.scale = (post.lane_width * (PEOPLES_SIZE if post.is_for_people else 1),) * 3
    settings = settings_of(signal)
    settings.role, settings.lane_width = "SIGNAL", post.lane_width
    settings.use_people, settings.use_cars = post.is_for_people, not post.is_for_people
    for name, (height, colour, is_lit) in LAMPS.items():
        lamp: Any = bpy.data.objects.new(f"{name} Lamp", bulb)
        collection.objects.link(lamp)
        lamp.parent, lamp.location, settings_of(lamp).role = signal, (0, -0.025, height), "IGNORE"
        for index, share in enumerate(colour):
            driver = lamp.driver_add("color", index).driver
            variable = driver.variables.new()
            variable.name, driver.expression = "red", f"{share} * max({is_lit}, {UNLIT})"
            variable.targets[0].id, variable.targets[0].data_path = signal, "obstacle_avoid.is_red"
    return signal


def key_cycle(signal: Any, start: int, green_from: int, green_until: int, end: int) -> None:
    for frame in sorted({start, green_from, green_until, end}):
        settings_of(signal).is_red = not green_from <= (start if frame == end else frame) < green_until
        signal.keyframe_insert("obstacle_avoid.is_red", frame=frame)
    (curve,) = compat.curves_of(signal.animation_data.action, compat.slot_handle(signal.animation_data))
    curve.modifiers.new("CYCLES")


def pole_mesh() -> Any:
    made = bmesh.new()
    bmesh.ops.create_cone(
        made, segments=10, radius1=0.014, radius2=0.014, depth=0.7, matrix=Matrix.Translation((0, 0, 0.35))
    )
    bmesh.ops.create_cube(
        made, size=1, matrix=Matrix.LocRotScale(Vector((0, 0, 0.7)), None, Vector((0.09, 0.06, 0.18)))
    )
    return mesh_of(made, "Signal", glows=False)


def lamp_mesh() -> Any:
    made = bmesh.new()
    bmesh.ops.create_icosphere(made, subdivisions=2, radius=0.033)
    return mesh_of(made, "Lamp", glows=True)


def mesh_of(made: Any, name: str, glows: bool) -> Any:
    """One that `glows` does so in its object's colour."""
    data, material = bpy.data.meshes.new(name), bpy.data.materials.new(name)
    made.to_mesh(data)
    made.free()
    data.materials.append(material)
    tree, material.diffuse_color = compat.use_nodes(material), (0.02, 0.02, 0.02, 1)
    inputs = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED").inputs
    inputs["Base Color"].default_value = material.diffuse_color
    if glows:
        tree.links.new(tree.nodes.new("ShaderNodeObjectInfo").outputs["Color"], inputs["Emission Color"])
        inputs["Emission Strength"].default_value = 3.0
    return data
