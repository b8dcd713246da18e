"""From objects to car specs and bindings."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import Rig
from ...animation.cars import CarBinding
from ...collision.chassis import Footprint
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...maths.series import at
from ...maths.transforms import rotations_about, transformed, unscaled
from ...sim.itinerary import FollowPath
from ...sim.shot import CarSpec, SensorSpec, SpringSpec, WheelSpec
from ..evaluation import fps_of
from ..properties import settings_of
from ..rigs.detection import rig_of
from .actors import ActorReader
from .fitting import car_defaults, yaw_of


@dataclass(frozen=True)
class CarGeometry:
    """A car's measurements at its start."""

    frame: Array  # from the ground under the rear axle, x ahead and y left, to the world
    footprint: Footprint
    wheels: tuple[WheelSpec, ...]
    rig: Rig


def measure_car(obj: Object, points: Array, matrix: Array) -> CarGeometry:
    if not len(points) or np.ptp(points, axis=0).min() <= 0:
        raise SetupError(
            f'"{obj.name}" is a car with no visible body. Parent a mesh to it, or select the model and press Make Car'
        )
    rig, frame = rig_of(obj), np.eye(4)
    frame[:3, :3] = rotations_about(2, np.array(yaw_of(obj, matrix)))
    if rig.wheels:  # a rig's own up holds on a slope too
        up = unscaled(matrix[:3, :3])[:, 2]
        left = np.cross(up, frame[:3, 0])
        frame[:3, :3] = np.column_stack([np.cross(left, up), left, up * np.linalg.norm(left)]) / np.linalg.norm(left)
    points = points @ frame[:3, :3]
    low, high = points.min(axis=0), points.max(axis=0)
    length, width, height = (high - low).tolist()
    scale = float(np.linalg.norm(matrix[:3, 2]))
    hubs = transformed(matrix, np.array([wheel.hub for wheel in rig.wheels]).reshape(-1, 3)) @ frame[:3, :3]
    radii = [wheel.radius * scale for wheel in rig.wheels]

    if len(hubs) and np.ptp(hubs[:, 0]) > min(radii):
        is_front = hubs[:, 0] > (hubs[:, 0].min() + hubs[:, 0].max()) / 2 + 0.1 * np.ptp(hubs[:, 0])
        axle = np.array([hubs[~is_front, 0].mean(), hubs[:, 1].mean(), (hubs[:, 2] - radii).mean()])
        wheelbase, half_track = float(hubs[:, 0].max() - axle[0]), max(float(np.ptp(hubs[:, 1])) / 2, width / 8)
    else:
        axle = np.array([low[0] + 0.2 * length, (low[1] + high[1]) / 2, low[2]])
        wheelbase, half_track = 0.6 * length, 0.45 * width
    frame[:3, 3] = frame[:3, :3] @ axle
    (tail, right, _), (nose, left_side, top) = (axle - low).tolist(), (high - axle).tolist()
    step = 0.6 * min(radii, default=min(0.08 * length, 0.3 * height))
    footprint = Footprint(nose, tail, max(left_side, right), top, wheelbase, half_track, step)
    wheels = tuple(WheelSpec(x, y, z, radius) for (x, y, z), radius in zip((hubs - axle).tolist(), radii))
    return CarGeometry(frame, footprint, wheels, rig)


def read_car(obj: Object, reader: ActorReader) -> tuple[CarSpec, CarBinding]:
    settings, (transform, matrix) = settings_of(obj), reader.placement(obj)
    geometry = measure_car(obj, reader.points(obj), matrix)
    values = car_defaults(settings, geometry.footprint, reader.metre)
    yaw = math.atan2(geometry.frame[1, 0], geometry.frame[0, 0])
    keys = reader.animation(transform, geometry.frame[:3, 3], yaw) if transform.is_animated else None
    common = reader.common(obj, values, geometry.frame[:3, 3] - reader.origin, yaw, keys)
    if keys:  # they give the route and the timing, but it still drives as a car
        common["start_speed"] = math.dist(keys.places[0], at(keys.places, 1)) * fps_of(reader.scene)
        transform = replace(transform, basis=transform.basis[:1], is_animated=False)
    stage = common["itinerary"][-1]
    if isinstance(stage, FollowPath) and stage.is_closed and stations(stage.points)[-1] < geometry.footprint.length:
        raise SetupError(f'"{obj.name}" follows a closed path that is shorter than the car. Scale the path up')
    spec = CarSpec(
        **common,
        footprint=replace(geometry.footprint, step_height=max(values["step_height"], 0.02 * geometry.footprint.height)),
        wheels=geometry.wheels,
        sensors=sensors_of(obj, values),
        springs=SpringSpec(settings.spring_frequency, settings.spring_damping, settings.body_lean),
        braking=values["braking"],
        cornering=values["cornering"],
        max_steer=settings.max_steer,
        steer_speed=settings.steer_speed,
    )
    in_car = np.linalg.inv(geometry.frame) @ matrix
    return spec, CarBinding(transform, geometry.rig, geometry.footprint.wheelbase, geometry.frame, in_car)


def sensors_of(obj: Object, values: dict[str, float]) -> SensorSpec:
    angle = settings_of(obj).sensor_angle
    return SensorSpec(
        values["sensor_length"], angle, values["sensor_ahead"], values["sensor_width"] / 2, values["sensor_height"]
    )
