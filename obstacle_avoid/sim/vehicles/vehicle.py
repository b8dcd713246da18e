"""What never changes about one vehicle, and the scenery that it has on a frame. Its caches never change an answer."""

from __future__ import annotations

import copy
import math
from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Footprint, Pose
from ...collision.joined import Placed, joined
from ...collision.movers import Mover
from ...collision.terrain import Terrain
from ...collision.trailers import chassis_for, length_with
from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.vectors import TINY
from ...navigation.planner import Planner
from ...navigation.vehicle_limits import VehicleLimits
from ...navigation.vehicle_planner import guide_planners
from ..itinerary import FollowKeys, Roam
from ..shot import CarSpec, Shot
from .keyed_drive import KeyedDrive


class Vehicle:
    carrier: Mover | None  # the moving floor that it stands on

    def __init__(self, shot: Shot, spec: CarSpec) -> None:
        self.spec, self.fps, self.dt, self.gravity = spec, shot.fps, 1 / shot.fps, shot.gravity
        self.shared_params, self.params = shot.params, shot.params.vehicles
        self.footprint, self.wheelbase = spec.footprint, spec.footprint.wheelbase
        self.movers, self.still = shot.movers, shot.scenery.terrain(spec.max_slope)
        self.chassis, self.carrier = chassis_for(self.still, spec.footprint, spec.trailers), None
        self.margin, self.crawl = (
            self.params.rollout.margin * self.wheelbase,
            self.params.driving.crawl * self.wheelbase,
        )
        self.traffic_margin = max(spec.wall_distance / 2, 2 * self.margin)  # that it keeps from what moves
        self.standstill_gap = self.params.following.standstill_gap * self.wheelbase
        self.reach = spec.footprint.length + sum(
            trailer.footprint.length + trailer.footprint.wheelbase for trailer in spec.trailers
        )
        towed = self.reach - spec.footprint.length
        self._radius = spec.footprint.radius(self.margin) + spec.footprint.height / 2 + towed
        self.length = length_with(spec.footprint, spec.trailers)
        self.is_two_wheeler = not spec.footprint.half_track
        self.limits = VehicleLimits(
            spec.footprint,
            max((self.wheelbase / math.tan(spec.max_steer), *(trailer.turning_radius for trailer in spec.trailers))),
            spec.top_speed,
            spec.cornering,
            spec.braking,
            spec.wall_distance,
            self.margin,
            shot.params.vehicle_planning,
            can_reverse=not spec.trailers,
        )
        stage = spec.itinerary[-1]
        self.plans = spec.planning and not isinstance(stage, Roam)
        self.keys = (
            KeyedDrive(stage, spec, shot.fps, shot.gravity, self.params.keys) if isinstance(stage, FollowKeys) else None
        )
        self.clearance_limit = 2 * spec.footprint.length  # past which nothing is reported
        self.settled_speed = shot.params.settled_speed * spec.speed_scale
        self.start = self._first_pose()
        # One that starts on a road, if only with two wheels, keeps to the lanes.
        graph, self.stop_lines = shot.streets.graph, shot.streets.lines_for_cars
        places = graph.places_near(self.middle_at(self.start)) if graph else []
        self.streets = graph if any(place.overhang < spec.footprint.half_width for place in places) else None
        self.first_carrier = self._carrier_under(self.start, 0)

    @cached_property
    def guides(self) -> list[Planner]:
        return guide_planners(self.chassis, self.limits, bool(self.start.feet), self.shared_params.grid)

    def placed(self, pose: Pose, frame: int) -> Vehicle:
        """The same vehicle with the moving floors in sight of a pose joined to its scenery."""
        floors = self._floors_near(pose, frame, self.sight(self.spec.top_speed))
        if not (floors and pose.feet):
            return self
        carrier = self._carrier_under(pose, frame)
        solids = [floor for floor in floors if carrier and floor.key == carrier.key]
        return self._on(joined(self.still, solids, [floor for floor in floors if floor not in solids]), carrier)

    def among_all_floors(self, pose: Pose, frame: int) -> Vehicle | None:
        """The same with the moving floors as scenery, however far they are. None if there are none."""
        floors = self.movers.floors_beyond(frame, np.array(pose[:3]), self.still, self.footprint.half_width)
        return self.among(floors) if floors else None

    def among(self, floors: Sequence[Placed]) -> Vehicle:
        return self._on(joined(self.still, floors), self.carrier) if floors else self

    def middle_at(self, pose: Pose) -> Array:
        return np.array((*pose.ahead(self.footprint.middle), pose.z))

    def stand(self, pose: Pose, frame: int) -> Pose:
        """On whatever floor is near, still or moving."""
        terrain = joined(self.still, (), self._floors_near(pose, frame, self.footprint.length))
        return chassis_for(terrain, self.footprint, self.spec.trailers).stand(pose)._replace(lean=pose.lean)

    def sight(self, speed: float) -> float:
        """Within which things that move are watched."""
        watched = self.params.hazards.watch_time * self.spec.top_speed
        return 2 * self.footprint.length + max(watched, speed**2 / self.spec.braking)

    def touching_radius(self, now: Drive) -> float:
        """Round its middle, seen from above: all that it can come near on the next frame, however it tips."""
        return self._radius + max(now.speed, self.spec.start_speed, self.spec.top_speed) * self.dt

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

    def lean_for(self, speed: float, curvature: float) -> float:
        """That balances a two-wheeler, as far as it has grip."""
        grip = self.params.driving.grip_margin * self.spec.cornering
        return math.atan(clamp(speed**2 * curvature, -grip, grip) / self.gravity) if self.is_two_wheeler else 0.0

    def boxes(self, lean: float) -> list[tuple[str, Footprint]]:
        """The name of each unit, and an upright box round it."""
        size = self.footprint
        if lean:  # rounded up, so that boxes are shared
            reach = math.ceil(size.height * abs(math.sin(lean)) / self.margin) * self.margin
            size = size._replace(half_width=size.half_width + reach)
        return [(self.spec.name, size), *((trailer.name, trailer.footprint) for trailer in self.spec.trailers)]

    def unit_poses(self, now: Pose, poses: Array) -> list[Array]:
        """For each unit, its rows of x, y, z and yaw while the vehicle passes through `poses` from `now` on."""
        found = [poses]
        for trailer, own in zip(self.spec.trailers, now.trailers):
            found.append(trailer.behind(found[-1], own.yaw))
            found[-1][:, 2] += own.z - found[-1][0, 2]
        return found

    def _first_pose(self) -> Pose:
        """A model that is sunk into the road is set on it."""
        x, y, z = self.spec.position.tolist()
        pose = Pose(
            x, y, z, self.spec.yaw, trailers=tuple(Pose(x, y, z, trailer.yaw) for trailer in self.spec.trailers)
        )
        tries = [self.stand(pose._replace(z=z + share * self.footprint.height), 0) for share in (0, 0.5)]
        return next((attempt for attempt in tries if attempt.feet), tries[0])

    def _on(self, terrain: Terrain, carrier: Mover | None) -> Vehicle:
        other = copy.copy(self)
        other.chassis, other.carrier = chassis_for(terrain, self.footprint, self.spec.trailers), carrier
        vars(other).pop("guides", None)
        return other

    def _floors_near(self, pose: Pose, frame: int, reach: float) -> list[Placed]:
        return self.movers.floors_near(
            frame, np.array(pose[:3]), reach, self.footprint.half_width, self.still.max_slope
        )

    def _carrier_under(self, pose: Pose, frame: int) -> Mover | None:
        ahead = self.footprint.between_axles
        between = (*pose.ahead(ahead), pose.z + pose.climb * ahead)
        return self.movers.floor_under(frame, np.array(between), self.still, self.footprint.half_width)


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
    acceleration: float = math.inf  # of its speed, at most
