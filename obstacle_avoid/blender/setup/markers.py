"""Objects that mark where an actor goes: a new target, a new path, and a curve through a finished bake."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...maths.arrays import Array
from ...maths.vectors import direction, lengths
from ..evaluation import played_matrices
from ..hiding import shown_throughout
from ..overrides import collection_beside, make_editable
from ..properties import settings_of
from ..read.fitting import bounding_capsule, yaw_of
from ..read.geometry import measure_models
from ..rigs.detection import model_matrix

GOAL_DISTANCE_SIZES = 4.0  # actor sizes ahead, at which a new goal appears


def start_and_goal_offset(scene: Scene, actor: Object) -> tuple[Array, Array]:
    """An actor's position, and the offset from there to a new goal, scaled to its size."""
    ((_, points, metre),) = measure_models(scene, [actor])
    matrix = model_matrix(actor)
    bounds, yaw = bounding_capsule(actor, points, matrix, metre), yaw_of(actor, matrix)
    return bounds.feet, direction(yaw) * GOAL_DISTANCE_SIZES * max(bounds.height, 2 * bounds.radius)


def add_target(scene: Scene, actors: list[Object]) -> Object:
    """One target for all the actors, ahead of the first."""
    start, ahead = start_and_goal_offset(scene, actors[0])
    target = add_object_beside(scene, actors[0], "Target", None)
    target.location, target.empty_display_type = start + ahead, "SPHERE"
    target.empty_display_size = 0.05 * float(lengths(ahead))
    for actor in actors:
        make_editable(actor)
        settings_of(actor).goal, settings_of(actor).target = "TARGET", target
    return target


def add_path(scene: Scene, actors: list[Object]) -> Object:
    start, ahead = start_and_goal_offset(scene, actors[0])
    path = add_object_beside(scene, actors[0], "Path", new_curve("Path"))
    path.location = start
    points = path.data.splines.new("BEZIER").bezier_points
    points.add(2)
    for index, point in enumerate(points):
        point.co = ahead * index
        point.handle_left_type = point.handle_right_type = "AUTO"
    for actor in actors:
        make_editable(actor)
        settings_of(actor).goal, settings_of(actor).path = "PATH", path
    return path


def curves_from_bake(scene: Scene, actors: list[Object]) -> list[Object]:
    """A curve through each actor's motion. Its Evaluation Time is keyed, so that Follow Path keeps the timing."""
    with shown_throughout(actors):
        curves, matrices = [], played_matrices(scene, actors)
    for actor, points in zip(actors, matrices[:, :, :3, 3].transpose(1, 0, 2)):
        steps = lengths(np.diff(points, axis=0, prepend=points[:1]))
        distinct = np.vstack([points[:1], points[steps > 0]])
        curve: Object = add_object_beside(scene, actor, "Trail", poly_curve("Trail", distinct))
        settings_of(curve).role = "IGNORE"
        data: Any = curve.data
        timing = np.cumsum(steps) / (steps.sum() or 1) * data.path_duration
        for frame, value in enumerate(timing.tolist(), scene.frame_start):
            data.eval_time = value
            data.keyframe_insert("eval_time", frame=frame)
        curves.append(curve)
    return curves


def new_curve(name: str) -> Any:
    data: Any = bpy.data.curves.new(name, "CURVE")
    data.dimensions, data.use_path = "3D", True
    return data


def poly_curve(name: str, points: Array) -> Any:
    data = new_curve(name)
    spline = data.splines.new("POLY")
    spline.points.add(len(points) - 1)
    spline.points.foreach_set("co", np.column_stack([points, np.ones(len(points))]).ravel())
    return data


def add_object_beside(scene: Scene, actor: Object, noun: str, data: Any) -> Any:
    obj = bpy.data.objects.new(f"{actor.name} {noun}", data)
    collection_beside(actor, scene).objects.link(obj)
    return obj
