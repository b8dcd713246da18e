"""A simulation shown on the scene's own objects, without keys.

Overwritten values are saved on the object itself. A previewed pose that is captured in an undo step can therefore
still be restored, and restoring needs no reference to an object that may have been deleted.
"""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ..animation.channels import Value
from ..sim.simulation import Simulation
from . import changes, snapshots
from .evaluation import evaluate
from .properties import settings_of
from .read.reach import Underway
from .read.shot import read
from .roles import actors_in
from .steps import Step, Steps, in_slices, run_steps


class PreviewSession:
    """While it `is_planning`, call nothing but `plan_on`."""

    simulation: Simulation  # from when the first plan is done

    def __init__(
        self,
        scene: Scene,
        actors: list[Object] | None = None,
        from_frame: int | None = None,
        pause_after: float | None = None,
    ) -> None:
        """`actors` limits it to some of them. Raises SetupError before anything is changed.

        Planning is paused after `pause_after` seconds at a time.
        """
        self._from_frame, self._pause_after = from_frame, pause_after
        self.scene, self._chosen = scene, None if actors is None else {obj.session_uid for obj in actors}
        self._updates, self._revision, self._shows_old_pose = 0, (0, ""), False
        self._planning: Steps[Simulation | None] | None = None
        self._read()
        self._begin(self.reading.start)

    @property
    def is_planning(self) -> bool:
        return self._planning is not None

    def plan_on(self) -> None:
        assert self._planning
        try:
            next(self._planning)
        except StopIteration as stop:
            self._planning, self.simulation = None, stop.value or self.simulation

    def step(self) -> None:
        self._begin(self.simulation.step)

    def restart(self) -> None:
        if self._has_edits():
            self._read_again()
        self._begin(self.reading.start)

    def apply_edits(self) -> None:
        before, old = self._names, self.simulation
        if self._has_edits():
            shown = previewed_values(self.scene)
            self._read_again()
            renamed = {name: self._names[uid] for uid, name in before.items() if uid in self._names}
            shot = self.reading.shot
            self._begin(partial(old.resumed_in, shot, renamed) if old.can_resume_in(shot) else self.reading.start)
            self._shows_old_pose = self.is_planning
            if self._shows_old_pose:  # or the actors would wait at their starts
                self._pose(old.shot.first_frame + old.frame, lambda: shown)

    def show(self) -> None:
        motion, frame = self.simulation.motion, self.simulation.frame
        if self._shows_old_pose:  # which may have other objects and channels
            restore_previewed()
            self._shows_old_pose = False
        self._pose(self.reading.shot.first_frame + frame, partial(self.reading.bindings.values_on, motion, frame))

    def _pose(self, frame: int, values: Callable[[], Iterable[Value]]) -> None:
        with changes.ignored():
            if not settings_of(self.scene).preview_rest:  # first, because changing the frame moves whatever has keys
                save_rest_values(self.scene, values())
            self.scene.frame_set(frame)
            for obj, path, value in values():
                snapshots.set_value(obj, path, value)

    def _begin(self, work: Callable[[], Simulation | None]) -> None:
        """If the work gives a simulation, that takes the place of the present one."""
        self._planning = in_slices(work, Step("plan"), self._pause_after)
        self.plan_on()

    def _has_edits(self) -> bool:
        evaluate()
        seen, self._updates = self._updates, changes.update_count()
        return seen != self._updates and changes.revision(self.scene) != self._revision

    def _read_again(self) -> None:
        restore_previewed()
        self._read(underway_in(self.simulation))

    def _read(self, underway: Underway | None = None) -> None:
        actors = [obj for obj in actors_in(self.scene) if self._chosen is None or obj.session_uid in self._chosen]
        self._names: dict[int, str] = {obj.session_uid: obj.name_full for obj in actors}
        self.reading = run_steps(read(self.scene, actors, underway, self._from_frame))
        self._updates, self._revision = changes.update_count(), changes.revision(self.scene)


def underway_in(simulation: Simulation) -> Underway:
    frame, agents, cars = simulation.frame, simulation.motion.agents, simulation.motion.cars
    places = np.vstack([agents.position[frame], *(car.position[frame] for car in cars)])
    speeds = np.hstack([agents.speed[frame], *(car.speed[frame] for car in cars)])
    return Underway(places + simulation.shot.scenery.origin, float(np.abs(speeds).max()))


def save_rest_values(scene: Scene, values: Iterable[Value]) -> None:
    paths: dict[Object, list[str]] = {}
    for obj, path, _ in values:
        paths.setdefault(obj, []).append(path)
    settings_of(scene).preview_rest = json.dumps({"frame_current": scene.frame_current})
    for obj, own in paths.items():
        rows = [(path, snapshots.by_position(obj, path), value) for path, value in snapshots.capture(obj, own).items()]
        settings_of(obj).preview_rest = json.dumps(rows)


def previewed_values(scene: Scene) -> list[Value]:
    """As they are shown now."""
    rows = ((obj, json.loads(settings_of(obj).preview_rest or "[]")) for obj in scene.objects)
    return [(obj, path, snapshots.value_at(obj, path)) for obj, saved in rows for path, _, _ in saved]


@bpy.app.handlers.persistent
def restore_previewed(*_: Any) -> None:
    """Restore the values that any preview overwrote, including after an undo or a file load."""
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
            for path, numbered, value in json.loads(settings_of(obj).preview_rest):
                is_renamed = snapshots.value_at(obj, path) is None
                snapshots.set_value(obj, numbered if is_renamed else path, value)
            settings_of(obj).preview_rest = ""
