"""Installing and uninstalling bakes, while the user's own action and rest pose are kept on the object."""

from __future__ import annotations

import json
import re
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import bpy
from bpy.types import Action, Object

from ...animation.channels import Strip
from .. import snapshots
from ..evaluation import evaluate
from ..overrides import make_editable
from ..properties import FORMAT_VERSION, settings_of
from ..snapshots import Snapshot
from .migrations import migrate
from .records import Record, check_editable, play, playing, record_of, set_record, user_animation
from .renames import follow_renames
from .starts import Start
from .strips import Factors, add_tracks, delete_unshared_actions, remove_tracks, tracks_of
from .user_edits import keep_user_edits

ACTION_NAME = re.compile(r".* Avoid(\.\d+)?", re.DOTALL)
MAX_NAME_BYTES = 53  # of Blender's 63, which leaves room for the ending and a number


class BakedAction(NamedTuple):
    """A finished action that is not yet playing."""

    obj: Object
    action: Action
    slot: int
    paths: list[str]  # that it keys, and then those that only its strips animate
    start: Snapshot
    carried: dict[str, str]
    strips: list[Strip | Factors]
    frames: range


class ActorResult(NamedTuple):
    """As they are saved in the record."""

    outcome: str = ""
    debug_view: str = ""


class ObjectState(NamedTuple):
    """Everything that installing a bake changes about an object."""

    record: Record
    rest: Snapshot
    shown: Snapshot
    animation: tuple[Action | None, int] | None  # None if it has no animation data
    tracks: list[str]


def update_records(baked: list[Object]) -> None:
    """Update each record with the changes since its bake. Every other function here requires this first."""
    for obj in baked:
        check_editable(obj)
    for obj in baked:
        migrate(obj)
        follow_renames(obj)
        keep_user_edits(obj)


@contextmanager
def unbaked(baked: list[Object], starts: dict[Object, Snapshot]) -> Iterator[None]:
    """Show objects as Clear would leave them."""
    shown, muted = [], list[Any]()
    try:
        for obj in baked:
            rest = json.loads(settings_of(obj).bake.rest) | starts.get(obj, {})
            shown.append((obj, playing(obj), snapshots.capture(obj, rest)))
            play(obj, *user_animation(obj))
            for track in [own for own in tracks_of(obj) if own.name in track_names(obj) and not own.mute]:
                muted.append(track)
                track.mute = True
            snapshots.apply(obj, rest)
        yield
    finally:
        for track in muted:
            track.mute = False
        for obj, animation, _ in shown:
            play(obj, *animation)
        evaluate()  # first, or the keys would overwrite a pose that the user has yet to bake
        for obj, _, values in shown:
            snapshots.apply(obj, values)


def track_names(obj: Object) -> list[str]:
    return settings_of(obj).bake.tracks.splitlines()


def action_name(obj: Object) -> str:
    return f"{obj.name.encode()[:MAX_NAME_BYTES].decode(errors='ignore')} Avoid"


@contextmanager
def all_or_none(paths: dict[Object, Iterable[str]]) -> Iterator[dict[Object, ObjectState]]:
    """Change objects' bakes, and the properties at `paths`. If that fails or is interrupted, all are rolled back."""
    previous = {obj: state_of(obj, own) for obj, own in paths.items()}
    try:
        yield previous
    except BaseException:
        for obj, before in previous.items():
            roll_back(obj, before)
        raise
    delete_unused_actions(list(previous.values()))


def install_bakes(
    bakes: list[BakedAction], starts: dict[Object, Start], results: dict[Object, ActorResult], dropped: list[Object]
) -> None:
    """Assign every baked action, and remove the bakes of `dropped`."""
    with all_or_none({bake.obj: bake.paths for bake in bakes} | dict.fromkeys(dropped, ())) as previous:
        for bake in bakes:
            record_bake(bake, previous[bake.obj], starts.get(bake.obj), results.get(bake.obj, ActorResult()))
        for bake in bakes:
            play(bake.obj, bake.action, bake.slot)
            if bake.strips:
                settings_of(bake.obj).bake.tracks = "\n".join(add_tracks(bake.obj, bake.strips, bake.frames))
        for obj in dropped:
            restore(obj, {})
    for bake in bakes:
        make_editable(bake.obj)
        if names := previous[bake.obj].record.tracks:
            remove_tracks(bake.obj, set(names.splitlines()) - set(track_names(bake.obj)))
        if previous[bake.obj].record.action:
            bake.action.name = action_name(bake.obj)  # the old bake had this name until now
    delete_unshared_actions()


def uninstall_bakes(baked: list[Object], starts: dict[Object, Snapshot]) -> None:
    with all_or_none({obj: starts.get(obj, ()) for obj in baked}):
        for obj in baked:
            restore(obj, starts.get(obj, {}))
    delete_unshared_actions()


def record_bake(bake: BakedAction, before: ObjectState, start: Start | None, result: ActorResult) -> None:
    obj = bake.obj
    # Where an earlier bake has overwritten a value, its record has it.
    known = before.shown | before.rest | (start.channels if start else {})
    rest = {path: known[path] for path in bake.paths}
    had_animation_data = before.record.had_animation_data if before.record.format_version else bool(before.animation)
    placement = start.placement.to_json() if start else ""
    set_record(
        obj,
        Record(
            FORMAT_VERSION,
            bake.action,
            *user_animation(obj),
            had_animation_data,
            json.dumps(rest),
            obj.parent,
            placement,
            json.dumps(bake.start),
            json.dumps(bake.carried),
            *result,
        ),
    )
    # Restore what only the old bake keyed. A custom property must exist to be keyed.
    values = before.rest | {path: 0.0 if value is None else value for path, value in rest.items()}
    snapshots.apply(obj, {path: value for path, value in values.items() if value != before.shown[path]})


def restore(obj: Object, start: Snapshot) -> None:
    record = settings_of(obj).bake
    play(obj, *user_animation(obj))
    remove_tracks(obj, track_names(obj))
    snapshots.apply(obj, json.loads(record.rest) | start)
    animation = obj.animation_data
    if animation and not (record.had_animation_data or animation.action or animation.drivers or animation.nla_tracks):
        obj.animation_data_clear()
    set_record(obj, Record())


def state_of(obj: Object, paths: Iterable[str]) -> ObjectState:
    record = record_of(obj)
    rest = json.loads(record.rest) if record.rest else {}
    shown, tracks = snapshots.capture(obj, {*rest, *paths}), [track.name for track in tracks_of(obj)]
    return ObjectState(record, rest, shown, playing(obj) if obj.animation_data else None, tracks)


def roll_back(obj: Object, before: ObjectState) -> None:
    if before.animation:
        play(obj, *before.animation)
        remove_tracks(obj, {track.name for track in tracks_of(obj)} - set(before.tracks))
    else:
        obj.animation_data_clear()
    set_record(obj, before.record)
    snapshots.apply(obj, before.shown)


def delete_unused_actions(previous: list[ObjectState]) -> None:
    """Delete the bakes that nothing plays any more. The user's actions are kept, and so is a copied or renamed bake."""
    records, played = [own.record for own in previous], [own.animation[0] for own in previous if own.animation]
    actions = [*played, *(action for record in records for action in (record.action, record.user_action))]
    unused = {action for action in actions if action and not action.users}
    obsolete = {
        record.action
        for record in records
        if record.action in unused and record.action and ACTION_NAME.fullmatch(record.action.name)
    }
    for action in unused - obsolete:
        action.use_fake_user = True
    bpy.data.batch_remove(list(obsolete))
