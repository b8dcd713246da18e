"""Finding a steering wheel, and the column that it turns about."""

from __future__ import annotations

import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from .parts import Part

NAMES = ({"steering", "wheel"}, {"steeringwheel"}, {"steer", "wheel"}, {"lenkrad"}, {"volant"})


def is_named_steering_wheel(part: Part) -> bool:
    return any(name <= part.words for name in NAMES)


def steering_wheel_parts(parts: list[Part], picked: Object | None) -> list[Part]:
    """What is picked, with all that hangs on it, or else what is named so."""
    if picked is None:
        return list(filter(is_named_steering_wheel, parts))
    members = {picked, *picked.children_recursive}
    return [part for part in parts if part.obj in members]


def column_of(parts: list[Part]) -> tuple[Array, Array]:
    """The middle of the rim, and its axis, one radius long. A ring spreads alike in the other two directions."""
    points = np.unique(np.concatenate([part.points[part.solid()] for part in parts]), axis=0)
    (least, middle, most), axes = np.linalg.eigh(np.cov(points.T))
    axes = axes if middle - least > most - middle else axes[:, ::-1]
    low, high = (points @ axes).min(axis=0), (points @ axes).max(axis=0)
    return axes @ (low + high) / 2, axes[:, 0] * (high - low)[1:].max() / 2
