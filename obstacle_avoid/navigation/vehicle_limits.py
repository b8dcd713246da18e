"""What a planner needs to know about a vehicle."""

from __future__ import annotations

from dataclasses import dataclass

from ..collision.chassis import Footprint
from .params import VehiclePlanningParams


@dataclass(frozen=True)
class VehicleLimits:
    footprint: Footprint
    turning_radius: float
    top_speed: float
    cornering: float
    braking: float
    wall_distance: float
    collision_margin: float  # nothing may come nearer
    params: VehiclePlanningParams
    can_reverse: bool = True

    @property
    def point_spacing(self) -> float:
        return self.params.point_spacing * self.footprint.wheelbase
