"""Swapping a bake in and out, while the user's own action and rest pose are kept on the object."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Object, Scene

from . import snapshots
from .evaluation import evaluate
from .hand_edits import hand_edits_back, moved_start
from .records import RECORD_FIELDS, is_bake, is_baked, play, playing, set_record, user_animation
from .settings import FORMAT_VERSION, settings_of
from .snapshots import Snapshot


class Take(NamedTuple):
    """A finished action that is not yet playing."""

    obj: Object
    action: Action
    slot: int
    paths: list[str]  # that it keys
    start: Snapshot
    carried: dict[str, str]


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


def release(actions: list[Action | None]) -> None:
    """Delete the bakes that nothing plays any more, and save the user's actions from the same fate."""
    unused = {action for action in actions if action and not action.users}
    for action in unused:
        action.use_fake_user = not is_bake(action)
    bpy.data.batch_remove(list(filter(is_bake, unused)))
