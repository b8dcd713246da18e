"""What each object is to a simulation, once parents and the scenery collection are taken into account."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from bpy.types import Object, Scene

from .properties import ACTOR_ROLES, settings_of

TRAILER_MARK = "obstacle_avoid_trailer"  # on the armature, holding the format version


def is_actor(obj: Object) -> bool:
    return settings_of(obj).role in ACTOR_ROLES


def actors_in(scene: Scene) -> list[Object]:
    """In name order, so that a bake does not depend on the order in which things were made."""
    return sorted(filter(is_actor, scene.objects), key=lambda obj: obj.name_full)


def role_holder(obj: Object) -> Object:
    """The nearest object with a role of its own, going up from `obj`; failing that, the root."""
    while obj.parent and settings_of(obj).role == "AUTO":
        obj = obj.parent
    return obj


def actor_of(obj: Object | None) -> Object | None:
    """The actor that `obj` is, or is carried by."""
    while obj and not is_actor(obj):
        obj = obj.parent
    return obj


def is_trailer(obj: Any) -> bool:
    """The rig of one. It is towed for as long as its parent is a car."""
    return obj.type == "ARMATURE" and TRAILER_MARK in obj.data


def is_unhitched(obj: Object) -> bool:
    return is_trailer(obj) and actor_of(obj) is None


def unit_of(obj: Object | None) -> Object | None:
    """The actor or the towed trailer whose model `obj` is a part of."""
    while obj and not is_actor(obj):
        parent = obj.parent
        if parent and is_trailer(obj) and settings_of(parent).role == "CAR":
            break
        obj = parent
    return obj


def actors_of(objects: Iterable[Object]) -> list[Object]:
    return sorted({actor for obj in objects if (actor := actor_of(obj))}, key=lambda obj: obj.name_full)


class Hierarchy:
    """Children by parent. Blender's own `children` searches every object on every call."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene

    @cached_property
    def children(self) -> dict[Object, list[Object]]:
        found = defaultdict(list)
        for obj in self._scene.objects:
            if obj.parent:
                found[obj.parent].append(obj)
        return found

    def with_descendants(self, obj: Object) -> list[Object]:
        return [obj, *(member for child in self.children[obj] for member in self.with_descendants(child))]


def camera_of(actor: Object, hierarchy: Hierarchy) -> Object | None:
    """The camera that an actor is, or that it holds if it is a mere empty."""
    if actor.type != "EMPTY":
        return actor if actor.type == "CAMERA" else None
    members = hierarchy.with_descendants(actor)
    is_mount = all(member.type in {"CAMERA", "EMPTY", "LIGHT"} and not member.is_instancer for member in members)
    return next((member for member in members if member.type == "CAMERA"), None) if is_mount else None
