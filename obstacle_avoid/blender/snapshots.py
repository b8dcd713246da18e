"""The values of some of an object's properties, by data path, in a form that JSON can hold."""

from __future__ import annotations

import re
from collections.abc import Iterable
from contextlib import suppress
from typing import Any

import bpy
from bpy.types import Object

Snapshot = dict[str, Any]  # None stands for a custom property that is not there
NAMED_ITEM = re.compile(r'(?<=\w)\["((?:[^"\\]|\\.)*)"\]')


def capture(obj: Object, paths: Iterable[str]) -> Snapshot:
    return {path: value_at(obj, path) for path in paths}


def value_at(obj: Object, path: str) -> Any:
    try:
        value: Any = obj.path_resolve(path)
    except ValueError:
        return None
    return value if isinstance(value, (int, float)) else list(value[:])


def apply(obj: Object, snapshot: Snapshot) -> None:
    for path, value in snapshot.items():
        set_value(obj, path, value)


def set_value(obj: Object, path: str, value: Any) -> None:
    if path.isidentifier():
        if not isinstance(value, bool) or getattr(obj, path) != value:  # each hiding rebuilds the dependency graph
            setattr(obj, path, value)
    elif path.startswith('["'):
        name = bpy.utils.unescape_identifier(path[2:-2])
        if value is None:
            obj.pop(name, None)
        else:
            obj[name] = value
        obj.update_tag(refresh={"OBJECT"})  # drivers do not notice custom properties by themselves
    elif value is not None:
        owner_path, _, name = path.rpartition(".")
        with suppress(ValueError):  # the bone or constraint has been deleted since
            setattr(obj.path_resolve(owner_path), name, value)


def by_position(obj: Object, path: str) -> str:
    """The same data path with bones and constraints given by their index, so that it outlasts a rename."""

    def numbered(match: re.Match[str]) -> str:
        items: Any = obj.path_resolve(path[: match.start()])
        return f"[{items.find(bpy.utils.unescape_identifier(match[1]))}]"

    return NAMED_ITEM.sub(numbered, path)
