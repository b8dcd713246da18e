"""Swapping a bake in and out, while the user's own action and rest pose are kept on the object."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Object, Scene

from . import fcurves, snapshots, versions
from .evaluation import evaluate
from .settings import FORMAT_VERSION, settings_of
from .snapshots import Snapshot

BAKE_MARK = "obstacle_avoid_bake"  # on the action, so that a duplicate's copy of it is still known for a bake
RECORD_FIELDS = (
    "format_version",
    "user_action",
    "user_slot",
    "had_animation_data",
    "rest",
    "start",
    "carried",
    "outcome",
)


class Take(NamedTuple):
    """A finished action that is not yet playing."""

    obj: Object
    action: Action
    slot: int
    paths: list[str]  # that it keys
    start: Snapshot
    carried: dict[str, str]


def is_baked(obj: Object) -> bool:
    return settings_of(obj).bake.format_version > 0


def playing(obj: Object) -> tuple[Any, int]:
    animation = obj.animation_data
    return (animation.action, versions.slot_handle(animation)) if animation else (None, 0)


def is_bake(action: Any) -> bool:
    return action is not None and BAKE_MARK in action


def user_animation(obj: Object) -> tuple[Any, int]:
    """The action and slot that would play without the bake. One assigned since the bake takes the old one's place."""
    action, slot = playing(obj)
    if is_baked(obj) and (action is None or is_bake(action)):
        record = settings_of(obj).bake
        return record.user_action, record.user_slot
    return action, slot


def play(obj: Object, action: Action | None, slot: int) -> None:
    if action or obj.animation_data:
        versions.assign(obj.animation_data or obj.animation_data_create(), action, slot)


@contextmanager
def unbaked(scene: Scene, objects: Iterable[Object]) -> Iterator[None]:
    """Show objects as they were before their bake, except that one whose start was moved stays there."""
    baked = list(filter(is_baked, objects))
    evaluate()
    shown = []
    try:
        for obj in baked:
            hand_edits_back(obj)
            rest = json.loads(settings_of(obj).bake.rest)
            shown.append((obj, playing(obj), snapshots.take(obj, rest)))
            rest |= moved_start(obj, scene.frame_current_final)
            play(obj, *user_animation(obj))
            snapshots.apply(obj, rest)
        yield
    finally:
        for obj, animation, _ in shown:
            play(obj, *animation)
        evaluate()  # first, or the keys would overwrite a pose that the user has yet to bake
        for obj, _, values in shown:
            snapshots.apply(obj, values)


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


def take_name(obj: Object) -> str:
    return f"{obj.name} Avoid"


def install(takes: list[Take], starts: dict[Object, Snapshot], outcomes: dict[Object, str]) -> None:
    """Play every take, or none. `starts` holds each actor's unbaked transform."""
    replaced = []
    with ExitStack() as undo:
        for take in takes:
            obj, record = take.obj, settings_of(take.obj).bake
            old_rest = json.loads(record.rest) if record.rest else {}
            shown, (action, slot) = snapshots.take(obj, {*old_rest, *take.paths}), playing(obj)
            fields = [getattr(record, name) for name in RECORD_FIELDS]
            undo.callback(reinstate, obj, fields, shown, (action, slot) if obj.animation_data else None)
            replaced += [action, record.user_action]

            # What Clear will put back. Where an earlier bake has overwritten a value, its record has it.
            known = shown | old_rest | starts.get(obj, {})
            rest = {path: known[path] for path in take.paths}
            had_animation_data = record.had_animation_data if record.format_version else obj.animation_data is not None
            texts = json.dumps(rest), json.dumps(take.start), json.dumps(take.carried), outcomes.get(obj, "")
            set_record(record, [FORMAT_VERSION, *user_animation(obj), had_animation_data, *texts])
            # What the old bake keyed and this one does not goes back. A custom property must exist to be keyed.
            values = old_rest | {path: 0.0 if value is None else value for path, value in rest.items()}
            snapshots.apply(obj, {path: value for path, value in values.items() if value != shown[path]})
            play(obj, take.action, take.slot)
        undo.pop_all()
    release(replaced)
    for take in takes if any(replaced) else ():
        take.action.name = take_name(take.obj)  # it was taken until now


def reinstate(obj: Object, fields: list[Any], values: Snapshot, animation: tuple[Action | None, int] | None) -> None:
    if animation:
        play(obj, *animation)
    else:
        obj.animation_data_clear()
    set_record(settings_of(obj).bake, fields)
    snapshots.apply(obj, values)


def remove(objects: Iterable[Object]) -> None:
    replaced = []
    for obj in filter(is_baked, objects):
        hand_edits_back(obj)
        record = settings_of(obj).bake
        replaced += [playing(obj)[0], record.user_action]
        play(obj, *user_animation(obj))
        snapshots.apply(obj, json.loads(record.rest))
        animation = obj.animation_data
        if animation and not (
            record.had_animation_data or animation.action or animation.drivers or animation.nla_tracks
        ):
            obj.animation_data_clear()
        set_record(record, [0, None, 0, False, "", "", "", ""])
    release(replaced)


def set_record(record: Any, values: list[Any]) -> None:
    for name, value in zip(RECORD_FIELDS, values, strict=True):
        setattr(record, name, value)


def release(actions: list[Action | None]) -> None:
    """Delete the bakes that nothing plays any more, and save the user's actions from the same fate."""
    unused = {action for action in actions if action and not action.users}
    for action in unused:
        action.use_fake_user = not is_bake(action)
    bpy.data.batch_remove(list(filter(is_bake, unused)))
