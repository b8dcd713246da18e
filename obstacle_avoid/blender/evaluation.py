"""Evaluating a scene, and restoring the context and the playhead afterwards."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from typing import Any

import bpy
import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ..maths.arrays import Array
from . import compat
from .meshes import array_of


@contextmanager
def in_scene(scene: Scene) -> Iterator[None]:
    """Make `scene` the context's, which the other functions here assume."""
    context: Any = bpy.context
    with ExitStack() as stack:
        if context.scene != scene:
            stack.enter_context(context.temp_override(scene=scene, view_layer=view_layer_of(scene)))
        yield


def view_layer_of(scene: Scene) -> Any:
    """The active one, or the one that a window would switch to along with the scene."""
    active: Any = bpy.context.view_layer
    return scene.view_layers.get(active.name) or scene.view_layers[0]


def evaluate() -> Depsgraph:
    return bpy.context.evaluated_depsgraph_get()


def evaluate_with_matrices(scene: Scene) -> None:
    """A scene that was last evaluated while it was not the context's has left its objects' matrices as they were."""
    depsgraph = evaluate()
    for obj in scene.objects:
        if obj.matrix_world != obj.evaluated_get(depsgraph).matrix_world:
            obj.update_tag(refresh={"OBJECT"})
    evaluate()


@contextmanager
def playhead_kept(scene: Scene, refresh: bool = True) -> Iterator[None]:
    """Without `refresh`, animation is not applied again if the playhead ends where it was."""
    frame, subframe = scene.frame_current, scene.frame_subframe
    try:
        yield
    finally:
        if refresh or (scene.frame_current, scene.frame_subframe) != (frame, subframe):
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


def curve_sets(obj: Object) -> Iterator[Any]:
    """The F-curves of its action, and those of each of its NLA strips."""
    if animation := obj.animation_data:
        users: list[Any] = [animation, *(strip for track in animation.nla_tracks for strip in track.strips)]
        yield from filter(None, (compat.curves_of(user.action, compat.slot_handle(user)) for user in users))


def keyed_curves(obj: Object) -> Iterator[Any]:
    return chain.from_iterable(curve_sets(obj))


def has_curve(obj: Object, *data_paths: str) -> bool:
    """For any of them. Blender's own search is far quicker than a loop over a character's thousands of curves."""
    return any(
        curves.find(path, index=index) for curves in curve_sets(obj) for path in data_paths for index in range(4)
    )


def driven_paths(obj: Object) -> set[str]:
    return {curve.data_path for curve in obj.animation_data.drivers if not curve.mute} if obj.animation_data else set()


def is_keyed(obj: Object, *data_paths: str) -> bool:
    """Whether the action, an NLA strip or a driver animates any of some properties."""
    return not driven_paths(obj).isdisjoint(data_paths) or has_curve(obj, *data_paths)


def metre_of(scene: Scene) -> float:
    """One metre in scene units. With no unit system, Blender ignores the Unit Scale."""
    return 1.0 if scene.unit_settings.system == "NONE" else 1 / scene.unit_settings.scale_length


def fps_of(scene: Scene) -> float:
    return scene.render.fps / scene.render.fps_base
