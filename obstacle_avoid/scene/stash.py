"""Swapping a bake in and out, while the user's own action and rest pose are kept on the object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import bpy
from bpy.types import Action, Object

from . import snapshots
from .checks import check_editable
from .evaluation import evaluate
from .hand_edits import hand_edits_back
from .migrations import migrate
from .overrides import make_editable
from .records import Record, play, playing, record_of, set_record, user_animation
from .renames import follow_renames
from .settings import FORMAT_VERSION, settings_of
from .snapshots import Snapshot
from .starts import Start

TAKE_NAME = re.compile(r".* Avoid(\.\d+)?", re.DOTALL)
MAX_NAME_BYTES = 53  # of Blender's 63, which leaves room for the ending and a number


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


def update_records(baked: list[Object]) -> None:
    """Take in what has happened since each bake. Everything else here assumes that."""
    for obj in baked:
        check_editable(obj)
    for obj in baked:
        migrate(obj)
        follow_renames(obj)
        hand_edits_back(obj)


@contextmanager
def unbaked(baked: list[Object], starts: dict[Object, Snapshot]) -> Iterator[None]:
    """Show objects as Clear would leave them."""
    shown = []
    try:
        for obj in baked:
            rest = json.loads(settings_of(obj).bake.rest) | starts.get(obj, {})
            shown.append((obj, playing(obj), snapshots.take(obj, rest)))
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
    return f"{obj.name.encode()[:MAX_NAME_BYTES].decode(errors='ignore')} Avoid"


@contextmanager
def all_or_none(paths: dict[Object, Iterable[str]]) -> Iterator[dict[Object, State]]:
    """Change objects' bakes, and the properties at `paths`. If that fails or is interrupted, all are put back."""
    befores = {obj: state_of(obj, own) for obj, own in paths.items()}
    try:
        yield befores
    except BaseException:
        for obj, before in befores.items():
            reinstate(obj, before)
        raise
    release([before.record for before in befores.values()])


def install(takes: list[Take], starts: dict[Object, Start], outcomes: dict[Object, str], dropped: list[Object]) -> None:
    """Play every take, and remove the bakes of `dropped`."""
    with all_or_none({take.obj: take.paths for take in takes} | dict.fromkeys(dropped, ())) as befores:
        for take in takes:
            record_take(take, befores[take.obj], starts.get(take.obj), outcomes.get(take.obj, ""))
        for take in takes:
            play(take.obj, take.action, take.slot)
        for obj in dropped:
            restore(obj, {})
    for take in takes:
        make_editable(take.obj)
        if befores[take.obj].record.action:
            take.action.name = take_name(take.obj)  # it was taken until now


def remove(baked: list[Object], starts: dict[Object, Snapshot]) -> None:
    with all_or_none({obj: starts.get(obj, ()) for obj in baked}):
        for obj in baked:
            restore(obj, starts.get(obj, {}))


def record_take(take: Take, before: State, start: Start | None, outcome: str) -> None:
    obj = take.obj
    # Where an earlier bake has overwritten a value, its record has it.
    known = before.shown | before.rest | (start.channels if start else {})
    rest = {path: known[path] for path in take.paths}
    had_animation_data = before.record.had_animation_data if before.record.format_version else bool(before.animation)
    placement = start.placement.to_json() if start else ""
    set_record(
        obj,
        Record(
            FORMAT_VERSION,
            take.action,
            *user_animation(obj),
            had_animation_data,
            json.dumps(rest),
            obj.parent,
            placement,
            json.dumps(take.start),
            json.dumps(take.carried),
            outcome,
        ),
    )
    # What the old bake keyed and this one does not goes back. A custom property must exist to be keyed.
    values = before.rest | {path: 0.0 if value is None else value for path, value in rest.items()}
    snapshots.apply(obj, {path: value for path, value in values.items() if value != before.shown[path]})


def restore(obj: Object, start: Snapshot) -> None:
    record = settings_of(obj).bake
    play(obj, *user_animation(obj))
    snapshots.apply(obj, json.loads(record.rest) | start)
    animation = obj.animation_data
    if animation and not (record.had_animation_data or animation.action or animation.drivers or animation.nla_tracks):
        obj.animation_data_clear()
    set_record(obj, Record())


def state_of(obj: Object, paths: Iterable[str]) -> State:
    record = record_of(obj)
    rest = json.loads(record.rest) if record.rest else {}
    return State(record, rest, snapshots.take(obj, {*rest, *paths}), playing(obj) if obj.animation_data else None)


def reinstate(obj: Object, before: State) -> None:
    if before.animation:
        play(obj, *before.animation)
    else:
        obj.animation_data_clear()
    set_record(obj, before.record)
    snapshots.apply(obj, before.shown)


def release(records: list[Record]) -> None:
    """Delete the bakes that nothing plays any more. The user's actions are kept, and so is a bake that was renamed."""
    unused = {
        action for record in records for action in (record.action, record.user_action) if action and not action.users
    }
    spent = {
        own.action for own in records if own.action in unused and own.action and TAKE_NAME.fullmatch(own.action.name)
    }
    for action in unused - spent:
        action.use_fake_user = True
    bpy.data.batch_remove(list(spent))
