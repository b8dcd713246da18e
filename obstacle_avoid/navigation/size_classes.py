"""Bodies of about one size share a planner. Its body fits wherever any of theirs does."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import lru_cache

from ..collision.capsule import Capsule
from ..collision.clearance import FOOT, SKIN
from ..collision.pavings import Pavings
from ..garbage import cached_method
from .params import GridParams
from .planner import Planner

CLASSES_KEPT = 256


class SizeClasses:
    def __init__(self, pavings: Pavings, params: GridParams) -> None:
        self._pavings, self._params = pavings, params
        self._body, self._planner = lru_cache(CLASSES_KEPT)(Capsule), cached_method(self._new_planner, CLASSES_KEPT)

    def class_planner(self, body: Capsule, wall_distance: float, altitudes: tuple[float, float]) -> Planner:
        """Its routes may be too tight for the body."""
        radius, height = self._rounded(body.radius, math.floor), self._rounded(body.height, math.floor)
        # A squat body's crown rises with its step, which then cannot be rounded up.
        step = min(self._rounded(body.step_height, math.ceil), max(height - (2 + SKIN) * radius, body.step_height))
        foot = FOOT * radius * self._params.size_step
        shared = self._body(body.terrain, radius, height, step, body.grounded, body.flies, foot)
        return self._planner(shared, radius * self._rounded(wall_distance / body.radius, round), altitudes, None)

    def own_planner(self, body: Capsule, wall_distance: float, altitudes: tuple[float, float]) -> Planner:
        """A new one."""
        return self._new_planner(body, wall_distance, altitudes, self.class_planner(body, wall_distance, altitudes))

    def _rounded(self, value: float, to_whole: Callable[[float], int]) -> float:
        return value and self._params.size_step ** to_whole(math.log(value, self._params.size_step))

    def _new_planner(
        self, body: Capsule, wall_distance: float, altitudes: tuple[float, float], size_class: Planner | None
    ) -> Planner:
        pavings = self._pavings if body.grounded else None
        return Planner(body, wall_distance, self._params, altitudes, pavings, size_class)
