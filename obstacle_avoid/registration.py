"""One list of everything that is registered with Blender, torn down in mirror order."""

from types import ModuleType

from .scene import cache, settings
from .ui import operators

MODULES = (settings, cache, operators)
_registered: list[ModuleType] = []


def register() -> None:
    """Add the settings, operators and panels. Calling it again does nothing."""
    for module in MODULES[len(_registered) :]:
        module.register()
        _registered.append(module)


def unregister() -> None:
    while _registered:
        _registered.pop().unregister()
