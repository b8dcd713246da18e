"""What a user changes while a bake plays, which the next bake or Clear must not lose."""

from __future__ import annotations

import json
from typing import Any

import bpy
from bpy.types import Object

from . import fcurves, snapshots, versions
from .records import is_bake, playing
from .settings import settings_of
from .snapshots import Snapshot


def moved_start(obj: Object, now: float) -> Snapshot:
    """The transform channels that were dragged off the bake's keys, or keyed anew on its first frame."""
    action, slot = playing(obj)
    if not is_bake(action) or not obj.visible_get():
        return {}
    curves, moved = versions.curves_of(action, slot), {}
    for path, start in json.loads(settings_of(obj).bake.start).items():
        own: list[Any] = [curves.find(path, index=index) for index in range(len(start))] if curves else [None]
        if all(curve and curve.keyframe_points for curve in own):
            shown, first = snapshots.value_at(obj, path), [curve.keyframe_points[0].co.y for curve in own]
            if differs(shown, [curve.evaluate(now) for curve in own]):
                moved[path] = shown
            elif differs(first, start):
                moved[path] = first
    return moved


def differs(a: list[float], b: list[float]) -> bool:
    return any(abs(x - y) > 1e-5 + 1e-6 * abs(y) for x, y in zip(a, b))


def hand_edits_back(obj: Object) -> None:
    """Keys set while a bake plays land in the bake's action. They are the user's, so move them to theirs."""
    action, slot = playing(obj)
    if not is_bake(action):
        return
    record = settings_of(obj).bake
    baked_paths, before = json.loads(record.rest), json.loads(record.carried)
    curves = {fcurves.name_of(c): c for c in versions.curves_of(action, slot) if c.data_path not in baked_paths}
    now = {name: fcurves.digest_of(curve) for name, curve in curves.items()}
    if now == before:
        return
    if record.user_action is None:
        record.user_action = bpy.data.actions.new(f"{obj.name}Action")
    elif record.user_action.library:
        record.user_action = record.user_action.copy()
    own, record.user_slot = versions.editable_curves(record.user_action, record.user_slot, obj.name)
    for curve in [curve for curve in own if fcurves.name_of(curve) in before.keys() - now.keys()]:
        own.remove(curve)
    for name, curve in curves.items():
        if now[name] != before.get(name):
            fcurves.copy_into(own, curve)
    record.carried = json.dumps(now)
