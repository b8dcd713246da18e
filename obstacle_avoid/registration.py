"""One list of everything that is registered with Blender, torn down in mirror order."""

from types import ModuleType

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


def unregister() -> None:
    while _registered:
        _registered.pop().unregister()
