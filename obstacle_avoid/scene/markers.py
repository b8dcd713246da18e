"""Objects that mark where an actor goes: a new target, a new path, and a curve through a finished bake."""

from __future__ import annotations

import math
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..collision.scenery import Array
from ..sim.vectors import norms
from .actors import ActorReader
from .evaluation import evaluate, in_scene, playhead_kept
from .fitting import figure_of, yaw_of
from .meshes import array_of
from .settings import settings_of

LEAD = 4.0  # actor sizes ahead, at which a new goal appears


def outlook(scene: Scene, actor: Object) -> tuple[Array, Array]:
    """Where an actor stands, and a way ahead that suits its size."""
    ((_, points, metre),) = ActorReader.measured(scene, [actor])
    matrix = np.array(actor.matrix_world)
    figure, yaw = figure_of(actor, points, matrix, metre), yaw_of(actor, matrix)
    return figure.feet, np.array([math.cos(yaw), math.sin(yaw), 0]) * LEAD * max(figure.height, 2 * figure.radius)


def add_target(scene: Scene, actors: list[Object]) -> Object:
    """One target for all the actors, ahead of the first."""
    start, ahead = outlook(scene, actors[0])
    target = beside(actors[0], "Target", None)
    target.location, target.empty_display_type = start + ahead, "SPHERE"
    target.empty_display_size = 0.05 * float(norms(ahead))
    for actor in actors:
        settings_of(actor).goal, settings_of(actor).target = "TARGET", target
    return target


def add_path(scene: Scene, actors: list[Object]) -> Object:
    start, ahead = outlook(scene, actors[0])
    path = beside(actors[0], "Path", new_curve("Path"))
    path.location = start
    points = path.data.splines.new("BEZIER").bezier_points
    points.add(2)
    for index, point in enumerate(points):
        point.co = ahead * index
        point.handle_left_type = point.handle_right_type = "AUTO"
    for actor in actors:
        settings_of(actor).goal, settings_of(actor).path = "PATH", path
    return path


def played_matrices(scene: Scene, objects: list[Object]) -> Array:
    """World matrices as Blender plays them, by frame and then object."""
    with in_scene(scene), playhead_kept(scene):
        matrices = np.empty((scene.frame_end - scene.frame_start + 1, len(objects), 4, 4), "f4")
        for row, frame in zip(matrices, range(scene.frame_start, scene.frame_end + 1)):
            scene.frame_set(frame)
            depsgraph = evaluate()
            row[:] = [array_of(obj.evaluated_get(depsgraph).matrix_world) for obj in objects]
    return matrices


def curves_from_bake(scene: Scene, actors: list[Object]) -> list[Object]:
    """A curve through each actor's motion. Its Evaluation Time is keyed, so that Follow Path keeps the timing."""
    curves = []
    for actor, points in zip(actors, played_matrices(scene, actors)[:, :, :3, 3].transpose(1, 0, 2)):
        steps = norms(np.diff(points, axis=0, prepend=points[:1]))
        distinct = np.vstack([points[:1], points[steps > 0]])
        curve = beside(actor, "Trail", new_curve("Trail"))
        settings_of(curve).role = "IGNORE"
        spline = curve.data.splines.new("POLY")
        spline.points.add(len(distinct) - 1)
        spline.points.foreach_set("co", np.column_stack([distinct, np.ones(len(distinct))]).ravel())
        timing = np.cumsum(steps) / (steps.sum() or 1) * curve.data.path_duration
        for frame, value in enumerate(timing.tolist(), scene.frame_start):
            curve.data.eval_time = value
            curve.data.keyframe_insert("eval_time", frame=frame)
        curves.append(curve)
    return curves


def new_curve(name: str) -> Any:
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.use_path = "3D", True
    return data


def beside(actor: Object, noun: str, data: Any) -> Any:
    obj = bpy.data.objects.new(f"{actor.name} {noun}", data)
    actor.users_collection[0].objects.link(obj)
    return obj
