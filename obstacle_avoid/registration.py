"""One list of everything that is registered with Blender, torn down in mirror order."""

import atexit
from types import ModuleType

import bpy

from . import cli
from .scene import cache, changes, rehearsal, settings
from .ui import bake_operator, operators, overlay, panels, preset_menus, preview

MODULES = (settings, cache, changes, rehearsal, operators, bake_operator, preview, preset_menus, panels, overlay, cli)
_registered: list[ModuleType] = []


def register() -> None:
    """Add the settings, operators and panels. Calling it again does nothing."""
    for module in MODULES[len(_registered) :]:
        module.register()
        _registered.append(module)
    if not bpy.app.binary_path:  # as a module, Blender 4.2 crashes at exit if anything is still registered
        atexit.register(unregister)


def unregister() -> None:
    atexit.unregister(unregister)
    while _registered:
        _registered.pop().unregister()
