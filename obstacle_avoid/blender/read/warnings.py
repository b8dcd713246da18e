"""Warnings about things in the scene that a bake cannot take into account."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ...animation.car_rigs import property_path
from ..conflicts import keyed_deltas, moving_constraints
from ..evaluation import is_keyed
from ..properties import settings_of
from ..rigs.build import SHAPED_TYPES
from ..rigs.parenting import MODIFIER
from ..roles import Hierarchy, is_trailer
from .geometry import Models
from .timeline import Timeline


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


def animated_car_parts(actors: list[Object], hierarchy: Hierarchy) -> dict[Object, Object]:
    """Those that keys, drivers or the user's constraints move, each with its car."""
    return {
        part: car
        for car in actors
        if settings_of(car).role == "CAR"
        for part in hierarchy.with_descendants(car)[1:]
        if (part.type in SHAPED_TYPES or hierarchy.children[part])
        and (is_keyed(part, "location") or any(constraint.name != MODIFIER for constraint in moving_constraints(part)))
    }


def straying_part_warnings(parts: dict[Object, Object], timeline: Timeline, models: Models) -> Iterator[str]:
    """A model that was animated before Make Car leaves its wheels behind."""
    for part, car in parts.items():
        cars = timeline.matrices(car)
        places = (cars[0] @ np.linalg.pinv(cars) @ timeline.matrices(part))[:, :3, 3]
        if np.ptp(places, axis=0).max() > np.ptp(models.points(car), axis=0).max():
            yield (
                f'"{part.name}" is animated away from the rest of "{car.name}", and can touch things. '
                f'To drive the whole car, remove that animation and key "{car.name}"'
            )
