"""What is kept on a baked object, and which action plays on it."""

from __future__ import annotations

from typing import Any

from bpy.types import Action, Object

from . import versions
from .settings import settings_of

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


def set_record(record: Any, values: list[Any]) -> None:
    for name, value in zip(RECORD_FIELDS, values, strict=True):
        setattr(record, name, value)
