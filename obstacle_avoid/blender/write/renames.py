"""Bones and constraints that are renamed while a bake plays.

Blender corrects the data paths of the playing action only. So the baked curves of each bone or constraint are put in a
numbered group, whose number identifies the owner after a rename.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterable
from typing import Any

from bpy.types import Object

from .. import compat
from ..properties import settings_of
from .records import baked_curves

GROUP = re.compile(r"Avoid (\d+)")


def owner_of(path: str) -> str:
    """The data path of the bone or constraint that a property belongs to. Empty for the object's own."""
    owner, dot, _ = path.rpartition("].")
    return owner + "]" if dot and not path.startswith('["') else ""


def owners_of(paths: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(owner_of, paths))))


def group_by_owner(action: Any, slot: int, paths: list[str]) -> None:
    owners, baked = owners_of(paths), set(paths)
    if not owners:
        return
    groups = compat.groups_of(action, slot)
    for group in [group for group in groups if GROUP.match(group.name)]:  # from a bake that the user has copied
        group.name = "Copied"
    by_owner = {owner: groups.new(f"Avoid {number}") for number, owner in enumerate(owners)}
    for path, index in [(curve.data_path, curve.array_index) for curve in compat.curves_of(action, slot)]:
        if path in baked and owner_of(path):  # grouping reorders the curves
            compat.curves_of(action, slot).find(path, index=index).group = by_owner[owner_of(path)]


def follow_renames(obj: Object) -> None:
    """Bring the record, and the user's action that is not playing, up to date with the names."""
    record = settings_of(obj).bake
    rest = json.loads(record.rest)
    owners = owners_of(rest)
    numbered = ((curve.group and GROUP.match(curve.group.name), curve) for curve in baked_curves(obj) if owners)
    names = {
        owners[int(match[1])]: owner_of(curve.data_path)
        for match, curve in numbered
        if match and int(match[1]) < len(owners) and owner_of(curve.data_path)
    }
    if all(old == new for old, new in names.items()):
        return

    def renamed(path: str) -> str:
        owner = owner_of(path)
        return names.get(owner, owner) + path.removeprefix(owner)

    if record.user_action and not record.user_action.library:
        for curve in compat.curves_of(record.user_action, record.user_slot):
            curve.data_path = renamed(curve.data_path)
    record.rest, record.carried = (
        json.dumps({renamed(path): value for path, value in own.items()}) for own in (rest, json.loads(record.carried))
    )
