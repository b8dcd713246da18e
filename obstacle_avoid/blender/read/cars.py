"""From objects to car specs and bindings."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...animation.cars import CarBinding
from ...errors import SetupError
from ...maths.polylines import stations
from ...maths.series import at
from ...sim.itinerary import FollowPath
from ...sim.shot import CarSpec, SensorSpec, SpringSpec
from ..evaluation import fps_of
from ..properties import settings_of
from .actors import ActorReader
from .car_geometry import measure_car
from .fitting import car_defaults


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
