"""Warnings about a bake that is right in Blender but may surprise its user."""

from __future__ import annotations

import math

import numpy as np

from ..sim.motion import Motion
from ..sim.shot import Shot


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
