"""The Animation goal. A car is exactly on its keys for as long as those ahead can be driven, and are free."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle, touched_by_car
from ...maths.boxes import are_apart
from ...maths.easing import clamp
from ...maths.polylines import stations
from ...maths.series import at
from ..itinerary import FollowKeys
from ..objectives import rest_of_path
from .bicycle import VehicleMove, lean_after
from .keyed_plans import route_along_keys
from .routes import VehicleRoute
from .traffic import Traffic
from .vehicle import Drive, Vehicle


def is_on_keys(vehicle: Vehicle, now: Drive, frame: int) -> bool:
    """Near enough for the rest to die away unseen."""
    keys, params = vehicle.keys, vehicle.params.keys
    if keys is None:
        return False
    x, y, yaw = offset_from_keys(vehicle, now.pose, frame)
    is_near = math.hypot(x, y, yaw * vehicle.wheelbase) < params.joining_gap * vehicle.wheelbase
    return is_near and abs(now.velocity - float(at(keys.velocities, frame))) < params.joining_speed * vehicle.crawl


def offset_from_keys(vehicle: Vehicle, pose: Pose, frame: int) -> tuple[float, float, float]:
    assert vehicle.keys
    x, y, _, yaw = at(vehicle.keys.poses, frame).tolist()
    return pose.x - x, pose.y - y, math.remainder(pose.yaw - yaw, math.tau)


def can_keep_keys(vehicle: Vehicle, now: Drive, obstacles: Sequence[DynamicObstacle], frame: int) -> bool:
    """For long enough to stop, or to swerve."""
    keys, params, pose = vehicle.keys, vehicle.params, now.pose
    assert keys
    to_stop = now.speed / (params.braking.share * params.braking.gentle_share * vehicle.spec.braking)
    last = frame + round(max(params.hazards.watch_time, to_stop) * vehicle.fps)
    if not keys.is_drivable[frame:last].all():
        return False
    stride, reach = max(round(vehicle.fps / params.keys.test_hz), 1), vehicle.reach + vehicle.margin
    for later in range(frame + 1, last, stride):
        x, y, _, yaw = at(keys.poses, later).tolist()
        if (x, y) != pose[:2]:
            if (ahead := vehicle.chassis.move(pose, x, y, yaw)) is None or vehicle.chassis.touches(
                ahead, vehicle.margin
            ):
                return False
            pose = ahead
        near = (
            obstacle
            for obstacle in obstacles
            if not are_apart((pose[:3], pose[:3]), obstacle.extent(later - 1, later), reach)
        )
        if any(touched_by_car(own, later, vehicle.chassis, pose, vehicle.margin) for own in near):
            return False
    return True


def route_from_keys(traffic: Traffic, route: VehicleRoute, pose: Pose, repairs: bool) -> VehicleRoute:
    """From this frame's on."""
    stage = route.objective.stage
    assert isinstance(stage, FollowKeys)
    course = rest_of_path(stage, stage.places, float(at(stations(stage.places), traffic.frame)))
    standing = traffic._replace(to_pass=traffic.parked)  # whatever moves is left to the sensors
    return route_along_keys(standing, course._replace(halts=route.objective.halts), pose, traffic.frame, repairs)


def route_on_keys(vehicle: Vehicle, route: VehicleRoute, now: Drive, frame: int) -> VehicleRoute:
    """Keys need not stand still to change gear."""
    assert vehicle.keys
    if len(route.legs) > 1 and at(vehicle.keys.gears, frame) != route.leg.gear:
        route = route._replace(legs=route.legs[1:], segment=0)
    return route.located(now)


def keyed_move(vehicle: Vehicle, now: Drive, frame: int) -> VehicleMove:
    keys, spec = vehicle.keys, vehicle.spec
    assert keys
    velocity, curvature = float(at(keys.velocities, frame)), float(at(keys.curvatures, frame + 1))
    closed = 1 - math.exp(-abs(velocity) * vehicle.dt / (vehicle.params.keys.joining_length * vehicle.wheelbase))
    step = (at(keys.poses, frame + 1) - at(keys.poses, frame))[[0, 1, 3]]
    x, y, yaw = np.add((*now.pose[:2], now.pose.yaw), step) - closed * np.array(
        offset_from_keys(vehicle, now.pose, frame)
    )
    steer = clamp(math.atan(curvature * vehicle.wheelbase), -spec.max_steer, spec.max_steer)
    most = vehicle.params.keys.steer_margin * spec.steer_speed * vehicle.dt
    steer = now.steer + clamp(steer - now.steer, -most, most)
    return VehicleMove(velocity, steer, curvature, lean_after(vehicle, now, velocity, curvature), (x, y, yaw))
