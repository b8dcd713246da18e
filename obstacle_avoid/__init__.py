"""Obstacle Avoid: objects and cars that find their way without touching anything.

The names in `__all__` are public. Every module is private.
"""

import bpy  # noqa: F401  (it brings mathutils with it)

from .errors import SetupError
from .registration import register, unregister
from .scene.baking import bake, clear
from .scene.world import World

__all__ = ["SetupError", "World", "bake", "clear", "register", "unregister"]
