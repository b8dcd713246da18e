"""Warnings about a bake that is right in Blender but may surprise its user."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object

from ..sim.motion import Motion
from ..sim.shot import Shot
from .checks import keyed_deltas
from .settings import settings_of


def warnings_about(shot: Shot, motion: Motion) -> list[str]:
    warnings = []
    for spec, own in zip(shot.cars, motion.cars):
        half_turns = float(np.abs(np.diff(own.wheels[:, :, 2], axis=0)).max(initial=0)) / math.pi
        if half_turns > 1:
            warnings.append(
                f'The wheels of "{spec.name}" turn more than half a revolution per frame, so they will play '
                f"backward in a glTF export. Bake at {math.ceil(shot.fps * half_turns)} fps or more, "
                f"or lower its Speed by {1 - 1 / half_turns:.0%}"
            )
    return warnings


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
