"""What is kept on a baked object, and which action plays on it."""

from __future__ import annotations

from typing import Any, NamedTuple

from bpy.types import Action, Object

from . import versions
from .settings import settings_of

BAKE_MARK = "obstacle_avoid_bake"  # on the action, so that a duplicate's copy of it is still known for a bake


class Record(NamedTuple):
    """A copy of a BakeRecord. The defaults are those of an object with no bake."""

    format_version: int = 0
    user_action: Action | None = None
    user_slot: int = 0
    had_animation_data: bool = False
    rest: str = ""
    start: str = ""
    carried: str = ""
    outcome: str = ""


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


def record_of(obj: Object) -> Record:
    saved = settings_of(obj).bake
    return Record(*(getattr(saved, name) for name in Record._fields)) if saved.format_version else Record()


def set_record(obj: Object, record: Record) -> None:
    saved = settings_of(obj).bake
    for name, value in zip(Record._fields, record):
        setattr(saved, name, value)
