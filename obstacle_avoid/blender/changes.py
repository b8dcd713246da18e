"""Detecting the user's edits, which make a bake out of date and which a preview must apply."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Action, Object, Scene

from .evaluation import evaluate, fps_of, in_scene, metre_of
from .properties import settings_of
from .roles import actors_in, is_actor
from .scenery_roles import SceneryRoles

_updates = _edits = 0
_ignoring = 0


def update_count() -> int:
    """The number of dependency graph updates by the user, including those that affect no bake."""
    return _updates


def edit_count() -> int:
    return _edits


def revision(scene: Scene) -> tuple[int, str]:
    """Differs from an earlier one if anything that matters may have been edited since."""
    return _edits, state_of(scene)


def state_of(scene: Scene) -> str:
    """What can change without any object being updated."""
    settings = settings_of(scene)
    roles = SceneryRoles(scene)
    counted = sorted(
        obj.name_full for obj in roles.objects if not is_passive_camera_or_light(obj) and roles.role_of(obj) != "IGNORE"
    )
    scenery = zlib.crc32(repr(counted).encode())
    frames = scene.frame_start, scene.frame_end, fps_of(scene)
    side = ["LEFT"] * (settings.drive_side == "LEFT")  # nothing by default, as in files that were saved without it
    return repr((*frames, metre_of(scene), settings.seed, settings.use_all_frames, scenery, *side))


def is_passive_camera_or_light(obj: Object) -> bool:
    return obj.type in {"CAMERA", "LIGHT"} and not is_actor(obj)


def note_baked(scene: Scene, is_whole: bool) -> None:
    """Baking some actors cannot bring the bakes of the others up to date."""
    settings = settings_of(scene)
    if (
        is_whole
        or settings.baked_state
        or sum(settings_of(actor).bake.format_version > 0 for actor in actors_in(scene)) == 1
    ):
        with in_scene(scene):
            settings.baked_state = state_of(scene)


def is_out_of_date(scene: Scene) -> bool:
    return settings_of(scene).baked_state != state_of(scene)


@contextmanager
def ignored() -> Iterator[None]:
    """For the add-on's own changes. An edit of the user's that has not been evaluated yet is ignored too."""
    global _ignoring
    _ignoring += 1
    try:
        yield
    finally:
        evaluate()
        _ignoring -= 1


def affects_bake(update: Any, scene: Scene) -> bool:
    changed = update.id.original
    if not isinstance(changed, Object):
        return isinstance(changed, Action)
    if not (update.is_updated_transform or update.is_updated_geometry):
        return False
    return not is_passive_camera_or_light(changed) or any(changed in goals_of(obj) for obj in scene.objects)


def goals_of(obj: Object) -> list[Object | None]:
    settings = settings_of(obj)
    return [settings.target, settings.look_at, *(stop.target for stop in settings.stops)]


@bpy.app.handlers.persistent
def record_edits(scene: Scene, depsgraph: Any) -> None:
    global _updates, _edits
    _updates += not _ignoring
    if not _ignoring and any(affects_bake(update, scene) for update in depsgraph.updates):
        _edits += 1
        if settings_of(scene).baked_state:
            settings_of(scene).baked_state = ""
