"""The functions that properties call.

Blender never releases these functions. If one could reach `bpy` through this module, the 4.2 wheel would crash at exit.
"""

from __future__ import annotations

from itertools import count
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bpy.types import Object

    from .properties import ObjectSettings, SceneSettings, StopSettings


def tag(settings: ObjectSettings | SceneSettings, _: Any) -> None:
    """Tag the owner in the dependency graph, which the preview and the panel watch for changes."""
    owner: Any = settings.id_data
    if owner.id_type == "OBJECT":
        owner.update_tag(refresh={"OBJECT"})
        match_reference(owner)
        name_items(owner)


def match_reference(obj: Any) -> None:
    """Blender 5 drops an override's settings unless its linked original has the same groups. Access creates them."""
    if obj.override_library:
        _ = obj.override_library.reference.obstacle_avoid.bake


def name_items(obj: Any) -> None:
    """Of the items that an override adds to a list, Blender saves only two unless each has a name of its own."""
    reference = obj.override_library and obj.override_library.reference.obstacle_avoid
    prefix = "Added" if reference else "Item"  # the library may add some later
    for key in ("stops", "wheels", "gaits"):
        items = getattr(obj.obstacle_avoid, key)
        for item in items[len(getattr(reference, key)) if reference else 0 :]:
            item.name = item.name or next(name for number in count() if (name := f"{prefix} {number}") not in items)


def is_another_object(settings: ObjectSettings | StopSettings, candidate: Object) -> bool:
    return candidate != settings.id_data
