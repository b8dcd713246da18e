"""Getting Blender to evaluate a scene, and leaving no trace of it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..collision.scenery import Array
from . import versions
from .meshes import array_of


@contextmanager
def in_scene(scene: Scene) -> Iterator[None]:
    """Make `scene` the context's, which the other functions here assume."""
    context: Any = bpy.context
    with ExitStack() as stack:
        if context.scene != scene:
            stack.enter_context(context.temp_override(scene=scene, view_layer=scene.view_layers[0]))
        yield


def evaluate() -> Depsgraph:
    return bpy.context.evaluated_depsgraph_get()


@contextmanager
def playhead_kept(scene: Scene) -> Iterator[None]:
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        scene.frame_set(frame, subframe=subframe)


def played_matrices(scene: Scene, objects: list[Object]) -> Array:
    """World matrices as Blender plays them, by frame and then object."""
    with in_scene(scene), playhead_kept(scene):
        matrices = np.empty((scene.frame_end - scene.frame_start + 1, len(objects), 4, 4), "f4")
        for row, frame in zip(matrices, range(scene.frame_start, scene.frame_end + 1)):
            scene.frame_set(frame)
            depsgraph = evaluate()
            row[:] = [array_of(obj.evaluated_get(depsgraph).matrix_world) for obj in objects]
    return matrices


@contextmanager
def revealed(scene: Scene, objects: Iterable[Object]) -> Iterator[None]:
    """Show objects for a while. Blender neither evaluates nor lists what is hidden."""
    with ExitStack() as stack:
        for obj in [obj for obj in objects if not obj.visible_get() and not is_keyed(obj, "hide_viewport")]:
            if obj.hide_viewport:
                obj.hide_viewport = False
                stack.callback(setattr, obj, "hide_viewport", True)
            if obj.name not in scene.collection.objects:  # its own collections may be hidden or excluded
                scene.collection.objects.link(obj)
                stack.callback(scene.collection.objects.unlink, obj)
            if obj.hide_get():
                obj.hide_set(False)
                stack.callback(obj.hide_set, True)
        yield


def is_keyed(obj: Object, data_path: str) -> bool:
    """Whether the action, an NLA strip or a driver animates a property."""
    animation = obj.animation_data
    if animation is None:
        return False
    users: list[Any] = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
    groups = [animation.drivers, *(versions.curves_of(user.action, versions.slot_handle(user)) for user in users)]
    return any(curve.data_path == data_path for curves in groups for curve in curves)


def metre_of(scene: Scene) -> float:
    """One metre in scene units."""
    return 1 / scene.unit_settings.scale_length


def fps_of(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
