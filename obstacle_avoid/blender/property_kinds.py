"""The kinds of property that settings are made of."""

import math
from typing import Any

from bpy.props import BoolProperty, CollectionProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty

from .callbacks import tag

# Without one of our own, Blender would translate a word such as Bank or Goal in the sense that it knows.
TRANSLATION_CONTEXT = "Obstacle Avoid"


def stored(make: Any, **options: Any) -> Any:
    """Every property is made here. Any other would be read-only on a library override, and dropped on saving."""
    return make(
        **{"override": {"LIBRARY_OVERRIDABLE"}, "options": set(), "translation_context": TRANSLATION_CONTEXT, **options}
    )


def setting(make: Any, name: str, description: str, **options: Any) -> Any:
    return stored(make, name=name, description=description, update=tag, **options)


def number(name: str, description: str, default: float, least: float = 0.0, **more: Any) -> Any:
    return setting(FloatProperty, name, description, default=default, min=least, **more)


def length(name: str, description: str, default: float, least: float = 0.0) -> Any:
    return number(name, description, default, least, unit="LENGTH")


def factor(name: str, description: str, default: float) -> Any:
    return number(name, description, default, max=1.0, subtype="FACTOR")


def angle(name: str, description: str, degrees: float, least: float, most: float) -> Any:
    return number(
        name, description, math.radians(degrees), math.radians(least), max=math.radians(most), subtype="ANGLE"
    )


def acceleration(name: str, description: str, default: float) -> Any:
    return number(name, description, default, 1e-5, unit="ACCELERATION")


def switch(name: str, description: str, default: bool) -> Any:
    return setting(BoolProperty, name, description, default=default)


def integer(name: str, description: str, **more: Any) -> Any:
    return setting(IntProperty, name, description, **more)


def choice(name: str, description: str, items: Any) -> Any:
    return setting(EnumProperty, name, description, items=items)


def link(name: str, description: str, kind: Any, **more: Any) -> Any:
    return setting(PointerProperty, name, description, type=kind, **more)


def list_of(kind: Any) -> Any:
    return stored(CollectionProperty, type=kind, override={"LIBRARY_OVERRIDABLE", "USE_INSERTION"})
