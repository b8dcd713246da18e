"""Noticing the user's edits: they make a bake out of date, and a preview must take them up."""

from __future__ import annotations

import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Action, Object, Scene

from .evaluation import evaluate, fps_of, in_scene, metre_of
from .roles import actors_in, is_actor
from .scenery_roles import SceneryRoles
from .settings import settings_of

_updates = _edits = 0
_ignoring = 0


def update_count() -> int:
    """Whatever the user does raises it, whether that matters or not."""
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
    counted = sorted(obj.name_full for obj in roles.objects if not is_onlooker(obj) and roles.role_of(obj) != "IGNORE")
    scenery = zlib.crc32(repr(counted).encode())
    frames = scene.frame_start, scene.frame_end, fps_of(scene)
    return repr((*frames, metre_of(scene), settings.seed, settings.use_all_frames, scenery))


def is_onlooker(obj: Object) -> bool:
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
    """For the add-on's own changes. An edit of the user's that has not been evaluated yet is lost among them."""
    global _ignoring
    _ignoring += 1
    try:
        yield
    finally:
        evaluate()
        _ignoring -= 1


def matters(update: Any, scene: Scene) -> bool:
    changed = update.id.original
    if not isinstance(changed, Object):
        return isinstance(changed, Action)
    if not (update.is_updated_transform or update.is_updated_geometry):
        return False
    return not is_onlooker(changed) or any(settings_of(obj).target == changed for obj in scene.objects)


@bpy.app.handlers.persistent
def notice(scene: Scene, depsgraph: Any) -> None:
    global _updates, _edits
    _updates += not _ignoring
    if not _ignoring and any(matters(update, scene) for update in depsgraph.updates):
        _edits += 1
        if settings_of(scene).baked_state:
            settings_of(scene).baked_state = ""
