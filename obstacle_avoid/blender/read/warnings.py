"""Warnings about animation in the scene that a bake cannot take into account."""

from __future__ import annotations

from typing import Any

from bpy.types import Depsgraph, Object

from ..conflicts import keyed_deltas
from ..properties import settings_of


def driver_warnings(depsgraph: Depsgraph) -> list[str]:
    """Without Auto Run Python Scripts, Blender runs plain arithmetic only, and marks other expressions invalid."""
    used: list[Any] = [own.original for own in depsgraph.ids]
    return [
        f'The Python driver on {curve.data_path} of "{own.name}" did not run, so the bake does not know what it moves. '
        "Key that motion instead, or bake in a Blender that is allowed to run the file's scripts"
        for own in used
        if getattr(own, "animation_data", None)
        for curve in own.animation_data.drivers
        if curve.driver.type == "SCRIPTED"
        and not (curve.mute or curve.driver.is_valid or curve.driver.is_simple_expression)
    ]


def delta_warnings(actors: list[Object]) -> list[str]:
    return [
        f'"{actor.name}" has keys on its Delta Transform, which the bake holds still. '
        "To keep that motion, key it on a child object"
        for actor in actors
        if settings_of(actor).goal != "ANIMATION" and keyed_deltas(actor)
    ]
