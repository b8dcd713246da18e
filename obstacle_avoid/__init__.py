"""Obstacle Avoid: objects and cars that find their way without touching anything.

The names in `__all__` are public. Every module is private.
"""

import bpy  # noqa: F401  (it brings mathutils with it)

from .blender.bake import bake, clear
from .blender.world import World
from .errors import SetupError
from .registration import register, unregister

__all__ = ["SetupError", "World", "bake", "clear", "register", "unregister"]
