"""Measuring a model, and the settings that suit its size."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...collision.chassis import Footprint
from ...maths.arrays import Array
from ...maths.easing import clamp
from ..enums import AXES, ForwardAxis
from ..properties import ObjectSettings, settings_of

PERSON_HEIGHT = 1.8  # metres
REACTION_TIME = 0.7  # seconds that an agent looks ahead, besides those that a quarter turn takes


def level_forward(matrix: Array, axis: ForwardAxis, is_camera: bool = False) -> float:
    """The yaw that an object faces. If its forward axis points up or down, as imports often have it, the next best."""
    fallback: tuple[ForwardAxis, ...] = ("NEG_Z", "POS_Y", "POS_X") if is_camera else ("NEG_Y", "POS_Z", "POS_X")
    for name in fallback if axis == "AUTO" else (axis, *fallback):
        index, sign = AXES[name]
        x, y, z = matrix[:3, index].tolist()
        if math.hypot(x, y) > 0.3 * abs(z):
            break
    return math.atan2(sign * y, sign * x)


def yaw_of(obj: Object, matrix: Array) -> float:
    return level_forward(matrix, settings_of(obj).forward_axis, obj.type in {"CAMERA", "LIGHT"})


@dataclass(frozen=True)
class BoundingCapsule:
    """The capsule round a model, in world space."""

    feet: Array
    radius: float
    height: float
    has_shape: bool = True


def bounding_capsule(obj: Object, points: Array, matrix: Array, metre: float) -> BoundingCapsule:
    origin = matrix[:3, 3]
    if not len(points) and obj.pose:
        points = np.array([obj.matrix_world @ end for bone in obj.pose.bones for end in (bone.head, bone.tail)])
    if not len(points):
        radius = 0.3 * metre
        return BoundingCapsule(
            origin, radius, PERSON_HEIGHT * metre if settings_of(obj).movement == "WALK" else 2 * radius, False
        )
    (left, front, bottom), (right, back, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    # An origin near the middle is where the artist meant the model to turn. Any other would make it swing.
    middle, pivot = ((left + right) / 2, (front + back) / 2), origin[:2].tolist()
    x, y = pivot if math.dist(middle, pivot) <= 0.2 * math.hypot(right - left, back - front) else middle
    radius = float(np.hypot(points[:, 0] - x, points[:, 1] - y).max())
    return BoundingCapsule(np.array([x, y, bottom]), max(radius, 0.08 * (top - bottom)), top - bottom)


def agent_defaults(settings: ObjectSettings, bounds: BoundingCapsule) -> dict[str, float]:
    """A person's values, scaled to the agent. Each value derives from the earlier ones, whether set or fitted."""
    radius = set_or_fitted(settings, "radius", bounds.radius)
    height = max(set_or_fitted(settings, "height", bounds.height), 2 * radius)
    speed = set_or_fitted(settings, "speed", 1.4 * height / PERSON_HEIGHT * (1 if settings.movement == "WALK" else 5))
    return {
        "radius": radius,
        "height": height,
        "speed": speed,
        "acceleration": set_or_fitted(settings, "acceleration", 1.5 * max(speed, 1.4 * height / PERSON_HEIGHT)),
        "step_height": set_or_fitted(settings, "step_height", 0.15 * height),
        "wall_distance": set_or_fitted(settings, "wall_distance", radius),
        "personal_space": set_or_fitted(settings, "personal_space", clamp(0.28 * height, radius, 2.5 * radius)),
        "wander_radius": set_or_fitted(settings, "wander_radius", 4.5 * height),
        "look_ahead": set_or_fitted(settings, "look_ahead", REACTION_TIME + math.pi / 2 / settings.turn_speed),
    }


def car_defaults(settings: ObjectSettings, size: Footprint, metre: float) -> dict[str, float]:
    # From a buggy to a lorry, the size is taken as real. Outside that range, the values scale with the model.
    scale = min(max(metre, size.length / 20), size.length / 2.5)
    values = {
        "speed": 8.0 * scale,
        "acceleration": 3.0 * scale,
        "braking": 4.0 * scale,
        "cornering": 4.5 * scale,
        "step_height": size.step_height,
        "wall_distance": 0.8 * size.half_width,
        "wander_radius": 10 * size.length,
        "sensor_length": 12.0 * scale,
        "sensor_ahead": size.nose - size.rear_axle,
        "sensor_width": 2 * size.half_width,
        "sensor_height": 1.6 * size.step_height,
    }
    return {name: set_or_fitted(settings, name, value) for name, value in values.items()}


def set_or_fitted(settings: ObjectSettings, name: str, fitted: float) -> float:
    return getattr(settings, name) if settings.is_property_set(name) else fitted
