"""Editing an agent's list of faster gaits."""

from __future__ import annotations

from bpy.types import Action, Object

from ...errors import SetupError
from ..callbacks import tag
from ..overrides import make_editable
from ..properties import settings_of


def add_gait(actor: Object) -> None:
    make_editable(actor)
    settings = settings_of(actor)
    settings.gaits.add()
    settings.active_gait = len(settings.gaits) - 1


def remove_gait(actor: Object, index: int) -> None:
    make_editable(actor)
    settings = settings_of(actor)
    try:
        settings.gaits.remove(index)
    except TypeError as error:
        raise SetupError(
            f'Gait {index + 1} of "{actor.name}" comes from its library, so it cannot be removed. Clear its action'
        ) from error
    settings.active_gait = max(index - 1, 0)


def set_gaits(actor: Object, wanted: list[tuple[Action | None, float]]) -> None:
    """Each is an action and its Stride. Those of an override's library cannot be removed, and are emptied."""
    gaits, reference = settings_of(actor).gaits, actor.override_library and actor.override_library.reference
    kept = len(settings_of(reference).gaits) if reference else 0  # type: ignore[call-overload]
    while len(gaits) > max(len(wanted), kept):
        gaits.remove(len(gaits) - 1)
    while len(gaits) < len(wanted):
        gaits.add()
    for index, gait in enumerate(gaits):
        gait.action, gait.stride = wanted[index] if index < len(wanted) else (None, 0.0)
    tag(settings_of(actor), None)
