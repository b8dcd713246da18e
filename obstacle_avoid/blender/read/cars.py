"""From objects to car specs and bindings."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import property_path
from ...animation.cars import CarBinding
from ...collision.chassis import Footprint
from ...errors import SetupError
from ...maths.polylines import stations
from ...sim.itinerary import FollowPath
from ...sim.shot import CarSpec, SensorSpec, SpringSpec
from ..properties import settings_of
from .actors import ActorReader
from .car_geometry import measure_car
from .fitting import car_defaults
from .trailers import measure_trailers
from .warnings import users_signals


def read_car(obj: Object, reader: ActorReader) -> tuple[CarSpec, CarBinding]:
    settings, (transform, matrix) = settings_of(obj), reader.placement(obj)
    geometry = measure_car(obj, reader.models.points(obj), matrix)
    trailers = measure_trailers(obj, geometry, matrix, reader.models.trailers(obj))
    values = car_defaults(settings, geometry.footprint, reader.metre)
    yaw = math.atan2(geometry.frame[1, 0], geometry.frame[0, 0])
    keys = reader.animation(transform, geometry.frame[:3, 3], yaw) if transform.is_animated else None
    common = reader.common(obj, values, geometry.frame[:3, 3] - reader.origin, yaw, keys)
    if keys:  # they give the route and the timing, but it still drives as a car
        transform = replace(transform, basis=transform.basis[:1], is_animated=False)
    stage = common["itinerary"][-1]
    if isinstance(stage, FollowPath) and stage.is_closed and stations(stage.points)[-1] < geometry.footprint.length:
        raise SetupError(f'"{obj.name}" follows a closed path that is shorter than the car. Scale the path up')
    # Where both ends steer, the wheels are nearer to the pivot than a wheelbase, and need less lock.
    max_steer = math.atan(math.tan(settings.max_steer) / geometry.footprint.steered_share)
    spec = CarSpec(
        **common,
        footprint=geometry.footprint._replace(step_height=max(values["step_height"], 0.02 * geometry.footprint.height)),
        wheels=geometry.wheels,
        sensors=sensors_of(obj, values, geometry.footprint),
        springs=SpringSpec(settings.spring_frequency, settings.spring_damping, settings.body_lean),
        braking=values["braking"],
        cornering=values["cornering"],
        max_steer=max_steer,
        steer_speed=settings.steer_speed * max_steer / settings.max_steer,
        time_gap=settings.time_gap,
        overtakes=settings.use_overtaking,
        trailers=tuple(trailer.spec for trailer in trailers),
    )
    in_car = np.linalg.inv(geometry.frame) @ matrix
    return spec, CarBinding(
        transform,
        geometry.rig,
        geometry.footprint,
        geometry.frame,
        in_car,
        tuple(trailer.binding for trailer in trailers),
        tuple(map(property_path, users_signals(obj))),
    )


def sensors_of(obj: Object, values: dict[str, float], size: Footprint) -> SensorSpec:
    angle, ahead = settings_of(obj).sensor_angle, size.rear_axle + values["sensor_ahead"]
    return SensorSpec(values["sensor_length"], angle, ahead, values["sensor_width"] / 2, values["sensor_height"])
