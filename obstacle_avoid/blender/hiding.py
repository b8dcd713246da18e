"""Actors whose visibility is keyed. Blender does not evaluate what is disabled in viewports."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager

from bpy.types import Object

from ..animation.visibility import HIDING_PATHS
from .evaluation import is_keyed, keyed_curves


def has_keyed_visibility(obj: Object) -> bool:
    return obj.animation_data is not None and is_keyed(obj, *HIDING_PATHS)


@contextmanager
def shown_throughout(objects: Iterable[Object]) -> Iterator[None]:
    """Temporarily switch off the keys and drivers that disable objects in viewports."""
    with ExitStack() as stack:
        for obj in objects:
            drivers = obj.animation_data.drivers[:] if obj.animation_data else []
            curves = [own for own in (*keyed_curves(obj), *drivers) if own.data_path == "hide_viewport"]
            for curve in [own for own in curves if not own.mute]:
                curve.mute = True
                stack.callback(setattr, curve, "mute", False)
            if curves and obj.hide_viewport:
                obj.hide_viewport = False
                stack.callback(setattr, obj, "hide_viewport", True)
        yield
