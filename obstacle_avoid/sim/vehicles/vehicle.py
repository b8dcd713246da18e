"""What never changes about one vehicle. Its caches never change an answer."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...collision.chassis import Chassis, Pose
from ...maths.polylines import stations
from ...maths.vectors import TINY
from ...navigation.vehicle_limits import VehicleLimits
from ...navigation.vehicle_planner import guide_planners
from ..itinerary import FollowKeys, Roam
from ..shot import CarSpec, Shot


class Vehicle:
    def __init__(self, shot: Shot, spec: CarSpec) -> None:
        self.spec, self.fps, self.dt, self.gravity = spec, shot.fps, 1 / shot.fps, shot.gravity
        self.shared_params, self.params = shot.params, shot.params.vehicles
        self.footprint, self.wheelbase = spec.footprint, spec.footprint.wheelbase
        self.chassis = Chassis(shot.scenery.terrain(spec.max_slope), spec.footprint)
        self.margin, self.crawl = (
            self.params.rollout.margin * self.wheelbase,
            self.params.driving.crawl * self.wheelbase,
        )
        self.limits = VehicleLimits(
            spec.footprint,
            spec.max_steer,
            spec.top_speed,
            spec.cornering,
            spec.braking,
            spec.wall_distance,
            self.margin,
            shot.params.vehicle_planning,
        )
        stage = spec.itinerary[-1]
        self.plans = spec.planning and not isinstance(stage, Roam)
        self.keyed_stations = stations(stage.places) if isinstance(stage, FollowKeys) else None
        self.clearance_limit = 2 * spec.footprint.length  # past which nothing is reported
        x, y, z = spec.position.tolist()
        self.start = self.chassis.stand(x, y, z, spec.yaw)
        self.guides = guide_planners(self.chassis, self.limits, bool(self.start.feet), shot.params.grid)

    def is_avoidance_tick(self, frame: int) -> bool:
        """A frame after the agents', which keeps a preview's pace more even."""
        return (frame - 1) % self.shared_params.avoidance_period(self.fps) == 0

    def stopping_speed(self, distance: float, is_gentle: bool = False) -> float:
        """From which the car can stop within a distance."""
        params = self.params.braking
        braking = self.spec.braking * (params.gentle_share if is_gentle else 1)
        return (
            math.sqrt((params.delay * braking) ** 2 + 2 * params.share * braking * max(distance, 0.0))
            - params.delay * braking
        )

    def stopping_distance(self, speed: float) -> float:
        return speed**2 / (2 * self.params.braking.share * self.spec.braking)

    def steer_for_grip(self, speed: float, share: float) -> float:
        """The steering angle that takes a share of the cornering limit."""
        return math.atan(share * self.spec.cornering * self.wheelbase / max(speed**2, TINY))


class Drive(NamedTuple):
    """Where a vehicle is, and how it moves."""

    pose: Pose
    velocity: float  # negative in reverse
    steer: float
    acceleration: float = 0.0
    curvature: float = 0.0
    is_blocked: bool = False  # its last move was cut short

    @property
    def speed(self) -> float:
        return abs(self.velocity)


class Controls(NamedTuple):
    """What the driver asks for."""

    steer: float
    velocity: float
