"""Library overrides, through which linked characters and cars are used."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Collection, Object, Scene

from .callbacks import match_reference, name_items
from .properties import settings_of


def make_editable(obj: Object) -> None:
    """Blender overrides an asset's other parts as read-only, and would drop our changes to them."""
    if obj.override_library:
        obj.override_library.is_system_override = False
        match_reference(obj)


@contextmanager
def briefly_editable(obj: Object) -> Iterator[None]:
    """For changes that are undone again."""
    override: Any = obj.override_library
    if was_read_only := override and override.is_system_override:
        override.is_system_override = False
    try:
        yield
    finally:
        if was_read_only:
            override.is_system_override = True


def is_local(collection: Collection) -> bool:
    return not (collection.library or collection.override_library)


def collection_beside(obj: Object, scene: Scene) -> Collection:
    """For a new object. Nothing can be added to a linked or overridden collection."""
    return next(filter(is_local, obj.users_collection), scene.collection)


def local_copy(obj: Object) -> Any:
    """A copy of an override is one too, and Blender would put it back into the first one's hierarchy."""
    copy: Any = obj.copy()
    return copy.make_local() if copy.override_library else copy


def overrides() -> list[Object]:
    return [obj for obj in bpy.data.objects if obj.override_library and not obj.library]


@bpy.app.handlers.persistent
def note_set_values(*_: Any) -> None:
    """An override saves only differences. A setting that was set to its default would reopen as never set."""
    for obj in overrides():
        settings = settings_of(obj)
        match_reference(obj)
        name_items(obj)
        numbers = [prop.identifier for prop in settings.bl_rna.properties if prop.type == "FLOAT"]
        settings.set_values = " ".join(filter(settings.is_property_set, numbers))
