"""What a planner needs to know about a vehicle."""

from __future__ import annotations

import math
from dataclasses import dataclass

from ..collision.chassis import Footprint
from .params import VehiclePlanningParams


@dataclass(frozen=True)
class VehicleLimits:
    footprint: Footprint
    max_steer: float
    top_speed: float
    cornering: float
    braking: float
    wall_distance: float
    collision_margin: float  # nothing may come nearer
    params: VehiclePlanningParams

    @property
    def turning_radius(self) -> float:
        return self.footprint.wheelbase / math.tan(self.max_steer)

    @property
    def point_spacing(self) -> float:
        return self.params.point_spacing * self.footprint.wheelbase
