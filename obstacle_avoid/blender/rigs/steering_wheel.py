"""Finding a steering wheel, and the column that it turns about."""

from __future__ import annotations

from collections.abc import Set

import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ..names import words_in
from .parts import Part, solid_points
from .wheels import Layout

NAMES = ({"steering", "wheel"}, {"steeringwheel"}, {"lenkrad"}, {"volant"})
MAX_OVALNESS = 1.3


def is_named_steering_wheel(words: Set[str]) -> bool:
    return any(name <= words for name in NAMES)


def find_steering_wheel(members: list[Object], parts: list[Part], layout: Layout) -> Object | None:
    """What is named so, and is round, and is above the hubs."""
    level = max((wheel.hub[2] for wheel in layout.wheels), default=layout.low[2])
    for obj in members:
        if is_named_steering_wheel(set(words_in(obj.name))) and (own := parts_under(obj, parts)):
            middle, _, (width, height) = column_of(own)
            if middle[2] > level and 0 < max(width, height) < MAX_OVALNESS * min(width, height):
                return obj
    return None


def parts_under(obj: Object, parts: list[Part]) -> list[Part]:
    members = {obj, *obj.children_recursive}
    return [part for part in parts if part.obj in members]


def column_of(parts: list[Part]) -> tuple[Array, Array, Array]:
    """The middle of the rim, its axis, and its two radii. A ring spreads alike in those two directions."""
    points = np.unique(solid_points(parts), axis=0)
    (least, middle, most), axes = np.linalg.eigh(np.cov(points.T))
    axes = axes if middle - least > most - middle else axes[:, ::-1]
    low, high = (points @ axes).min(axis=0), (points @ axes).max(axis=0)
    return axes @ (low + high) / 2, axes[:, 0], (high - low)[1:] / 2
