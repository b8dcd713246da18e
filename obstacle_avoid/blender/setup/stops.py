"""Editing an actor's list of stops."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

from bpy.types import Object, Scene

from ...errors import SetupError
from ..callbacks import tag
from ..evaluation import metre_of
from ..overrides import make_editable
from ..properties import settings_of
from .markers import add_object_beside

MARKER_SIZE = 0.4  # metres


def add_stop(scene: Scene, actors: list[Object]) -> Object:
    """One at the 3D cursor, at the end of each actor's list."""
    marker = add_object_beside(scene, actors[0], "Stop", None)
    marker.location, marker.empty_display_size = scene.cursor.location, MARKER_SIZE * metre_of(scene)
    marker.empty_display_type = "SPHERE"
    for actor in actors:
        make_editable(actor)
        settings = settings_of(actor)
        settings.goal, settings.stops.add().target = "STOPS", marker
        settings.active_stop = len(settings.stops) - 1
    return marker


def remove_stop(actor: Object, index: int) -> None:
    """Its target stays in the scene, since others may use it."""
    with editing(actor, index):
        settings_of(actor).stops.remove(index)
    settings_of(actor).active_stop = max(index - 1, 0)


def move_stop(actor: Object, index: int, to: int) -> None:
    if 0 <= to < len(settings_of(actor).stops):
        with editing(actor, index):
            settings_of(actor).stops.move(index, to)
        settings_of(actor).active_stop = to


@contextmanager
def editing(actor: Object, index: int) -> Iterator[None]:
    make_editable(actor)
    try:
        yield
    except TypeError as error:
        raise SetupError(
            f'Stop {index + 1} of "{actor.name}" comes from its library, so it cannot be moved or removed. '
            "Change its target, or edit the library"
        ) from error
    tag(settings_of(actor), None)
