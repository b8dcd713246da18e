"""What a user changes while a bake plays, which the next bake or Clear must not lose."""

from __future__ import annotations

import json

import bpy
from bpy.types import Object

from .. import compat
from ..meshes import column
from ..properties import settings_of
from . import fcurves
from .records import CHECKSUM, baked_curves


def keep_user_edits(obj: Object) -> None:
    """Keys set while a bake plays land in the bake's action. Copy them to the user's own action."""
    record = settings_of(obj).bake
    if record.action is None:
        return
    baked_paths, before = json.loads(record.rest), json.loads(record.carried)
    curves = {fcurves.name_of(c): c for c in baked_curves(obj) if c.data_path not in baked_paths}
    now = {name: fcurves.digest_of(curve) for name, curve in curves.items()}
    if now == before:
        return
    if record.user_action is None:
        record.user_action = bpy.data.actions.new(f"{obj.name}Action")
    elif record.user_action.library:
        record.user_action = record.user_action.copy()
    own, record.user_slot = compat.editable_curves(record.user_action, record.user_slot, obj.name)
    for curve in [curve for curve in own if fcurves.name_of(curve) in before.keys() - now.keys()]:
        own.remove(curve)
    for name, curve in curves.items():
        if now[name] != before.get(name):
            fcurves.copy_into(own, curve)
    record.carried = json.dumps(now)


def replaced_key_warnings(baked: list[Object], from_frame: int | None) -> list[str]:
    which = "" if from_frame is None else f", if any lay after frame {from_frame}"
    return [
        f'Keys of "{obj.name}" that were edited on baked channels have been replaced{which}. '
        "Undo to get them back, and edit keys only after the last bake"
        for obj in filter(has_edited_baked_keys, baked)
    ]


def has_edited_baked_keys(obj: Object) -> bool:
    record = settings_of(obj).bake
    written = record.action and record.action.get(CHECKSUM)
    if not written:
        return False
    paths = json.loads(record.rest)
    checksum = sum(
        fcurves.checksum_of(curve.data_path, column(curve.keyframe_points, "co", "f4", 2).ravel() + 0)
        for curve in baked_curves(obj)
        if curve.data_path in paths
    )
    return str(checksum) != written
