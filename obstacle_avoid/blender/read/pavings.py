"""A floor's Cost and Surface Speed."""

from __future__ import annotations

import math
from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ...collision.meshes import PLAIN, Paving
from ...maths.arrays import Array
from ..properties import settings_of
from .fitting import level_forward
from .limits import require_finite


def is_paved(obj: Object) -> bool:
    return settings_of(obj).cost != 1 or settings_of(obj).surface_speed != 0


def paving_of(sources: Iterable[Object], matrix: Array) -> Paving:
    """That of the first source to have one, for a piece that `matrix` places."""
    source = next(filter(is_paved, sources), None)
    if source is None:
        return PLAIN
    settings = settings_of(source)
    cost, speed = require_finite(
        source, np.array([settings.cost, settings.surface_speed]), "Cost or Surface Speed"
    ).tolist()
    yaw = level_forward(matrix, settings.forward_axis)
    return Paving(cost, (speed * math.cos(yaw), speed * math.sin(yaw)))
