"""Whatever changes over a shot: found by stepping one frame, then recorded on all of them."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...maths.arrays import Array
from ..evaluation import evaluate, is_keyed
from ..hiding import has_keyed_visibility
from ..properties import ACTOR_ROLES, settings_of
from ..rigs.detection import model_basis, model_matrix, root_bone
from ..steps import Step
from ..visibility import objects_in
from .geometry import GeometryCollector
from .limits import require_finite
from .tracks import TrackRecorder


class Timeline:
    """Creating a Timeline leaves the scene on its first frame."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene
        self.frames = range(scene.frame_start, scene.frame_end + 1)
        self.moving, self.deforming = find_animated(scene)
        self._matrices: dict[Object, list[Any]] = {}
        self._bases: dict[Object, list[Any]] = {}
        self._speeds: dict[Object, list[float]] = {}
        self._reds: dict[Object, list[bool]] = {}
        self.scenery = TrackRecorder(len(self.frames))

    def animated_scenery(self, collector: GeometryCollector) -> list[Object]:
        found = (obj for obj in collector.roles.objects if obj in self.moving or obj in self.deforming)
        return [
            obj
            for obj in found
            if obj.type not in {"CAMERA", "LIGHT"}
            and (obj.type not in {"EMPTY", "ARMATURE"} or obj.is_instancer)
            and collector.roles.role_of(obj) not in {"IGNORE", *ACTOR_ROLES}
        ]

    def record(
        self, collector: GeometryCollector, followed: Collection[Object], actors: Collection[Object]
    ) -> Iterator[Step]:
        """Step through the shot, in order, as simulations such as rigid bodies need."""
        self._matrices = {
            obj: [] for obj in followed if obj in self.moving or (obj in self.deforming and root_bone(obj))
        }
        self._bases = {obj: [] for obj in self._matrices}
        self._speeds = {obj: [] for obj in actors if is_keyed(obj, "obstacle_avoid.speed")}
        self._reds = {obj: [] for obj in followed if is_keyed(obj, "obstacle_avoid.is_red")}
        scenery = self.animated_scenery(collector)
        keyed_visibility = {obj for obj in scenery if is_keyed(obj, "hide_render")}
        if not (self._matrices or self._speeds or self._reds or scenery):
            return
        for index, frame in enumerate(self.frames):
            self.scene.frame_set(frame)
            depsgraph = evaluate()
            for obj, rows in self._matrices.items():
                evaluated = obj.evaluated_get(depsgraph)
                rows.append(model_matrix(evaluated))
                self._bases[obj].append(model_basis(evaluated))
            for obj, speeds in self._speeds.items():
                speeds.append(settings_of(obj.evaluated_get(depsgraph)).speed)
            for obj, reds in self._reds.items():
                reds.append(settings_of(obj.evaluated_get(depsgraph)).is_red)
            hidden = {obj for obj in keyed_visibility if obj.hide_render}
            self.scenery.add_frame(collector.placed_by([obj for obj in scenery if obj not in hidden], self.deforming))
            yield Step("read", index / len(self.frames))
        self.scene.frame_set(self.frames[0])

    def matrices(self, obj: Object) -> Array:
        """A Series of world matrices."""
        return require_finite(obj, as_series(self._matrices.get(obj) or [model_matrix(obj)]))

    def bases(self, obj: Object) -> Array:
        return as_series(self._bases[obj]) if obj in self._bases else model_basis(obj)[None]

    def reds(self, signal: Object) -> Array:
        return np.array(self._reds.get(signal) or [settings_of(signal).is_red], bool)

    def speeds(self, obj: Object) -> Array | None:
        return require_finite(obj, as_series(self._speeds[obj]), "keyed Speed") if obj in self._speeds else None


def as_series(rows: list[Any]) -> Array:
    array = np.array(rows, float)
    return array[:1] if len(array) == 1 or (array == array[0]).all() else array


def find_animated(scene: Scene) -> tuple[set[Object], set[Object]]:
    """The objects whose place or visibility may depend on time, and those whose shape may."""
    moving, deforming = set[Any](), set[Any]()

    def note(_: Scene, depsgraph: Any) -> None:
        for update in depsgraph.updates:  # empty outside a handler
            if isinstance(update.id, Object):
                if update.is_updated_transform:
                    moving.add(update.id.original)
                if update.is_updated_geometry:
                    deforming.add(update.id.original)

    scene.frame_set(scene.frame_start)
    handlers: Any = bpy.app.handlers.frame_change_post
    handlers.append(note)
    try:
        scene.frame_set(scene.frame_start + 1)
    finally:
        handlers.remove(note)
    scene.frame_set(scene.frame_start)
    moving |= {obj for obj in objects_in(scene) if obj not in moving and has_keyed_visibility(obj)}
    return moving, deforming
