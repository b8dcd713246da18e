"""The functions that properties call.

Blender never lets go of these. If one could reach `bpy` through this module, the 4.2 wheel would crash at exit.
"""

from typing import Any


def tag(settings: Any, _: Any) -> None:
    """Let the dependency graph know, since that is where the preview and the panel learn of changes."""
    if settings.id_data.id_type == "OBJECT":
        settings.id_data.update_tag(refresh={"OBJECT"})
        match_reference(settings.id_data)


def match_reference(obj: Any) -> None:
    """Blender 5 drops an override's settings unless its linked original has the same groups. Reading makes them."""
    if obj.override_library:
        _ = obj.override_library.reference.obstacle_avoid.bake


def is_another_object(settings: Any, candidate: Any) -> bool:
    return candidate != settings.id_data
