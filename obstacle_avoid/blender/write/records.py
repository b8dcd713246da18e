"""What is kept on a baked object, and which action plays on it."""

from __future__ import annotations

from typing import Any, NamedTuple

from bpy.types import Action, Object

from ...errors import SetupError
from .. import compat
from ..conflicts import animation_problem
from ..properties import FORMAT_VERSION, settings_of

BAKE_MARK = "obstacle_avoid_bake"  # on the action, holding the format version
CHECKSUM = "obstacle_avoid_checksum"  # on the action, of the baked keys as they were written


class Record(NamedTuple):
    """A copy of a BakeRecord. The defaults are those of an object with no bake."""

    format_version: int = 0
    action: Action | None = None
    user_action: Action | None = None
    user_slot: int = 0
    had_animation_data: bool = False
    rest: str = ""
    parent: Object | None = None
    placement: str = ""
    start: str = ""
    carried: str = ""
    outcome: str = ""
    debug_view: str = ""
    tracks: str = ""


def is_baked(obj: Object) -> bool:
    return settings_of(obj).bake.format_version > 0


def is_locked(actor: Object | None) -> bool:
    """A padlock on an actor that has no bake takes effect once it has one."""
    return actor is not None and settings_of(actor).lock_bake and is_baked(actor)


def playing(obj: Object) -> tuple[Any, int]:
    animation = obj.animation_data
    return (animation.action, compat.slot_handle(animation)) if animation else (None, 0)


def is_readable(obj: Object) -> bool:
    """A record from a newer release may hold anything."""
    return settings_of(obj).bake.format_version <= FORMAT_VERSION


def baked_curves(obj: Object) -> Any:
    """The curves of the object's bake, whether it is playing or not. A bake has one slot."""
    return compat.curves_of(settings_of(obj).bake.action, compat.ONLY_SLOT)


def plays_bake_alone(obj: Object) -> bool:
    """So its bake's curves say how it moves."""
    animation, action = obj.animation_data, settings_of(obj).bake.action
    is_playing = animation and action and animation.action == action and is_readable(obj)
    return bool(is_playing and not animation_problem(obj))


def user_animation(obj: Object) -> tuple[Any, int]:
    """The action and slot that would play without the bake.

    One that was assigned since the bake takes the old one's place, unless it is a copy of a bake.
    """
    action, slot = playing(obj)
    record = settings_of(obj).bake
    if is_baked(obj) and (action is None or BAKE_MARK in action):
        return record.user_action, record.user_slot
    return action, slot


def play(obj: Object, action: Action | None, slot: int) -> None:
    if action or obj.animation_data:
        compat.assign(obj.animation_data or obj.animation_data_create(), action, slot)


def record_of(obj: Object) -> Record:
    saved = settings_of(obj).bake
    return Record(*(getattr(saved, name) for name in Record._fields)) if saved.format_version else Record()


def set_record(obj: Object, record: Record) -> None:
    saved = settings_of(obj).bake
    for name, value in zip(Record._fields, record):
        setattr(saved, name, value)


def check_editable(obj: Object) -> None:
    if obj.library:
        raise SetupError(
            f'"{obj.name}" is linked from another file, so it cannot be keyed. Make a library override of it'
        )
    if not is_readable(obj):
        raise SetupError(f'"{obj.name}" was baked by a newer Obstacle Avoid. Update the add-on')
    if obj.animation_data and obj.animation_data.use_tweak_mode:
        raise SetupError(f'"{obj.name}" has an NLA strip in tweak mode. Leave tweak mode in the NLA editor')
