"""Bringing what an earlier release saved up to the present format."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.types import Object

from ...animation.transforms import ROTATION_PATHS
from .. import changes, snapshots
from ..overrides import overrides
from ..properties import settings_of
from .records import BAKE_MARK, baked_curves, is_baked, is_readable, playing
from .renames import group_by_owner
from .starts import Placement


def migrate(obj: Object) -> None:
    """Format 2 names the bake's action, groups its curves by owner, and notes what the start depends on."""
    record = settings_of(obj).bake
    if record.format_version != 1:
        return
    action, slot = playing(obj)
    paths = list(json.loads(record.rest))
    if action and BAKE_MARK in action:
        record.action = action
        if not action.library:
            group_by_owner(action, slot, paths)
    keyed_from = [c.keyframe_points[0].co.x for c in baked_curves(obj) if c.data_path in paths and c.keyframe_points]
    mode = next((mode for mode, path in ROTATION_PATHS.items() if path in paths), None)
    if mode is None:
        mode = "XYZ" if obj.rotation_mode in ROTATION_PATHS else obj.rotation_mode
    placement = Placement.of(obj, min(keyed_from, default=0))._replace(rotation_mode=mode)
    record.parent, record.placement, record.format_version = obj.parent, placement.to_json(), 2


@bpy.app.handlers.persistent
def after_loading(*_: Any) -> None:
    """Appended objects do not pass through here, so Bake and Clear migrate too."""
    with changes.ignored():
        restore_dropped_values()
        for obj in bpy.data.objects:
            if not obj.library:
                migrate(obj)
        for scene in bpy.data.scenes:
            settings = settings_of(scene)
            if settings.format_version == 1 and settings.baked_state and not scene.library:
                settings.baked_state, settings.format_version = changes.state_of(scene), 2


def restore_dropped_values() -> None:
    """Put back what an override cannot save: that a setting was set, and the custom properties that a bake keys."""
    for obj in overrides():
        settings = settings_of(obj)
        for name in settings.set_values.split():
            if name in settings.bl_rna.properties and not settings.is_property_set(name):
                setattr(settings, name, getattr(settings, name))
        if is_baked(obj) and is_readable(obj):
            custom = [path for path in json.loads(settings.bake.rest) if path.startswith('["')]
            snapshots.apply(obj, {path: 0.0 for path in custom if snapshots.value_at(obj, path) is None})
