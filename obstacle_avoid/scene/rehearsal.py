"""A simulation shown on the scene's own objects, without keys. The preview plays one.

What it overwrites is noted on the object itself. So a pose that finds its way into an undo step carries its own
cure, and putting things back needs no reference to an object that may be gone.
"""

from __future__ import annotations

import json
from collections.abc import Iterable
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..sim.handover import continued
from ..sim.simulation import Simulation
from . import changes, snapshots
from .channels import Value
from .evaluation import evaluate
from .reading import read
from .roles import actors_in
from .settings import settings_of
from .steps import finished


class Rehearsal:
    def __init__(self, scene: Scene, names: set[str] | None = None) -> None:
        """`names` limits it to some of the actors. Raises SetupError before anything is changed."""
        self.scene, self._names = scene, names
        self._updates, self._revision = 0, (0, "")
        self._read()
        self.simulation = Simulation(self.reading.shot)

    def restart(self) -> None:
        self.take_up_changes()
        self.simulation = Simulation(self.reading.shot)

    def take_up_changes(self) -> None:
        evaluate()
        seen, self._updates = self._updates, changes.update_count()
        if seen != self._updates and changes.revision(self.scene) != self._revision:
            put_back()
            self._read()
            self.simulation = continued(self.simulation, self.reading.shot)

    def show(self) -> None:
        motion, frame = self.simulation.motion, self.simulation.frame
        with changes.ignored():
            if not settings_of(self.scene).preview_rest:  # first, because changing the frame moves whatever has keys
                note_rests(self.scene, self.reading.values_on(motion, frame))
            self.scene.frame_set(self.reading.shot.first_frame + frame)
            for obj, path, value in self.reading.values_on(motion, frame):
                snapshots.set_value(obj, path, value)

    def _read(self) -> None:
        actors = [obj for obj in actors_in(self.scene) if self._names is None or obj.name_full in self._names]
        self.reading = finished(read(self.scene, actors))
        self._updates, self._revision = changes.update_count(), changes.revision(self.scene)


def note_rests(scene: Scene, values: Iterable[Value]) -> None:
    paths: dict[Any, list[str]] = {scene: ["frame_current"]}
    for obj, path, _ in values:
        paths.setdefault(obj, []).append(path)
    for owner, own in paths.items():
        settings_of(owner).preview_rest = json.dumps(snapshots.take(owner, own))


@bpy.app.handlers.persistent
def put_back(*_: Any) -> None:
    """Undo every rehearsal's poses, in whatever state of the file they are found."""
    scenes = [scene for scene in bpy.data.scenes if settings_of(scene).preview_rest]
    posed: list[Object] = [obj for obj in bpy.data.objects if settings_of(obj).preview_rest and not obj.library]
    if not (scenes or posed):
        return
    evaluate()
    with changes.ignored():
        for scene in scenes:
            scene.frame_set(json.loads(settings_of(scene).preview_rest)["frame_current"])
            settings_of(scene).preview_rest = ""
        for obj in posed:
            snapshots.apply(obj, json.loads(settings_of(obj).preview_rest))
            settings_of(obj).preview_rest = ""
