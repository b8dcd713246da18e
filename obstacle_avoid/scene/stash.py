"""Swapping a bake in and out, while the user's own action and rest pose are kept on the object."""

from __future__ import annotations

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Action, Object, Scene

from . import snapshots
from .evaluation import evaluate
from .hand_edits import hand_edits_back, moved_start
from .records import Record, is_bake, is_baked, play, playing, record_of, set_record, user_animation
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


class State(NamedTuple):
    """All that playing a take changes about an object."""

    record: Record
    rest: Snapshot
    shown: Snapshot
    animation: tuple[Action | None, int] | None  # None if it has no animation data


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
    befores = [state_before(take) for take in takes]
    rests = [rest_for(take, before, starts.get(take.obj, {})) for take, before in zip(takes, befores)]
    texts = [(json.dumps(rest), json.dumps(take.start), json.dumps(take.carried)) for take, rest in zip(takes, rests)]
    try:
        for take, before, rest, own in zip(takes, befores, rests, texts):
            obj = take.obj
            had_animation_data = (
                before.record.had_animation_data if before.record.format_version else bool(before.animation)
            )
            set_record(
                obj, Record(FORMAT_VERSION, *user_animation(obj), had_animation_data, *own, outcomes.get(obj, ""))
            )
            # What the old bake keyed and this one does not goes back. A custom property must exist to be keyed.
            values = before.rest | {path: 0.0 if value is None else value for path, value in rest.items()}
            snapshots.apply(obj, {path: value for path, value in values.items() if value != before.shown[path]})
        for take in takes:
            play(take.obj, take.action, take.slot)
    except BaseException:
        for take, before in zip(takes, befores):
            reinstate(take.obj, before)
        raise
    replaced = [before.animation[0] for before in befores if before.animation]
    release(replaced + [before.record.user_action for before in befores])
    for take in takes if any(replaced) else ():
        take.action.name = take_name(take.obj)  # it was taken until now


def state_before(take: Take) -> State:
    obj, record = take.obj, record_of(take.obj)
    rest = json.loads(record.rest) if record.rest else {}
    return State(record, rest, snapshots.take(obj, {*rest, *take.paths}), playing(obj) if obj.animation_data else None)


def rest_for(take: Take, before: State, start: Snapshot) -> Snapshot:
    """What Clear will put back. Where an earlier bake has overwritten a value, its record has it."""
    known = before.shown | before.rest | start
    return {path: known[path] for path in take.paths}


def reinstate(obj: Object, before: State) -> None:
    if before.animation:
        play(obj, *before.animation)
    else:
        obj.animation_data_clear()
    set_record(obj, before.record)
    snapshots.apply(obj, before.shown)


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
        set_record(obj, Record())
    release(replaced)


def release(actions: list[Action | None]) -> None:
    """Delete the bakes that nothing plays any more, and save the user's actions from the same fate."""
    unused = {action for action in actions if action and not action.users}
    for action in unused:
        action.use_fake_user = not is_bake(action)
    bpy.data.batch_remove(list(filter(is_bake, unused)))
