"""Warnings about things in the scene that a bake cannot take into account."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from bpy.types import Depsgraph, Object

from ...animation.car_rigs import property_path
from ..conflicts import keyed_deltas
from ..evaluation import is_keyed
from ..properties import settings_of
from ..roles import Hierarchy, is_trailer
from .geometry import Models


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


def users_signals(car: Any) -> list[str]:
    """Custom properties that the bake would key, but that the user has put to a use of their own."""
    names = (name for name in ("steer", "indicator") if name in car)
    return [name for name in names if not isinstance(car[name], float) or is_keyed(car, property_path(name))]


def car_warnings(actors: list[Object], hierarchy: Hierarchy, models: Models) -> Iterator[str]:
    for car in (obj for obj in actors if settings_of(obj).role == "CAR"):
        for name in users_signals(car):
            yield f'"{car.name}" has a property "{name}" of its own, which the bake leaves. Rename it to get both'
        for obj in hierarchy.children[car]:
            if is_trailer(obj) and obj not in models.pieces:
                yield f'"{obj.name}" is hidden, so "{car.name}" drives without it. Show it and bake again to tow it'
