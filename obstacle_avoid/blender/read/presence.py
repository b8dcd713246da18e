"""When each actor is hidden by keys, and what a bake must key to hide it."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Object, Scene

from ...animation.visibility import HIDING_PATHS, VisibilityBinding
from ...errors import SetupError
from ...maths.arrays import Array
from ..evaluation import driven_paths, is_keyed
from ..hiding import has_keyed_visibility
from ..roles import Hierarchy
from ..write.baked_keys import baked_values
from ..write.records import plays_bake_alone

SHOWN_TYPES = {"MESH", "CURVE", "SURFACE", "META", "FONT"}
SHOWN = np.zeros(1, bool)


class Presence:
    """Creating one may change the frame."""

    def __init__(self, scene: Scene, hierarchy: Hierarchy, actors: Collection[Object]) -> None:
        self._hierarchy, frames = hierarchy, np.arange(scene.frame_start, scene.frame_end + 1)
        self.keyed = [obj for actor in actors for obj in hierarchy.with_descendants(actor) if has_keyed_visibility(obj)]
        self._switches: dict[tuple[Object, str], Array] = {}
        played = []
        for obj, path in [(obj, path) for obj in self.keyed for path in HIDING_PATHS if is_keyed(obj, path)]:
            if plays_bake_alone(obj) and (baked := baked_values(obj, path, 1, frames)) is not None:
                self._switches[obj, path] = baked[:, 0] >= 1
            else:
                self._switches[obj, path] = np.zeros(len(frames), bool)
                played.append((obj, path))
        for index, frame in enumerate(frames.tolist() if played else ()):
            scene.frame_set(frame)
            for obj, path in played:
                self._switches[obj, path][index] = getattr(obj, path)

    def hidden_frames(self, actor: Object) -> Array | None:
        """Those on which it is hidden, or all of its model is. None if there are none."""
        if not self._switches:
            return None
        parts = [
            member
            for member in self._hierarchy.with_descendants(actor)
            if member.type in SHOWN_TYPES or member.is_instancer
        ]
        shown = [part for part in parts if not part.hide_render or (part, "hide_render") in self._switches]
        hidden = self._hidden(actor) | (
            np.all(np.broadcast_arrays(*map(self._hidden, shown)), axis=0) if shown else False
        )
        return hidden if hidden.any() else None

    def bindings(self, actor: Object) -> list[VisibilityBinding]:
        """What the user has switched off for good is left alone."""
        found = []
        for obj in self._hierarchy.with_descendants(actor):
            paths = [path for path in HIDING_PATHS if (obj, path) in self._switches or not getattr(obj, path)]
            if obj.library or driven_paths(obj) & set(paths):
                fix = "Make a library override of it" if obj.library else "Remove the driver on its visibility"
                raise SetupError(f'"{actor.name}" is to be hidden, but "{obj.name}" cannot be keyed. {fix}')
            if paths:
                found.append(VisibilityBinding(obj, {path: self._switches.get((obj, path), SHOWN) for path in paths}))
        return found

    def _hidden(self, obj: Object) -> Array:
        render, viewport = (self._switches.get((obj, path), SHOWN) for path in HIDING_PATHS)
        return render | viewport
