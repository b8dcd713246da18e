"""Measuring a model, and the settings that suit its size."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Object

from ..collision.chassis import Footprint
from ..maths.arrays import Array
from .settings import settings_of

AXES = {"POS_X": (0, 1), "NEG_X": (0, -1), "POS_Y": (1, 1), "NEG_Y": (1, -1), "POS_Z": (2, 1), "NEG_Z": (2, -1)}
PERSON_HEIGHT = 1.8  # metres


def level_forward(matrix: Array, axis: str, is_camera: bool = False) -> float:
    """The yaw that an object faces. If its forward axis points up or down, as imports often have it, the next best."""
    fallback = ("NEG_Z", "POS_Y", "POS_X") if is_camera else ("NEG_Y", "POS_Z", "POS_X")
    for name in fallback if axis == "AUTO" else (axis, *fallback):
        index, sign = AXES[name]
        x, y, z = matrix[:3, index].tolist()
        if math.hypot(x, y) > 0.3 * abs(z):
            break
    return math.atan2(sign * y, sign * x)


def yaw_of(obj: Object, matrix: Array) -> float:
    return level_forward(matrix, settings_of(obj).forward_axis, obj.type in {"CAMERA", "LIGHT"})


@dataclass(frozen=True)
class Figure:
    """The capsule round a model, in world space."""

    feet: Array
    radius: float
    height: float
    has_shape: bool = True


def figure_of(obj: Object, points: Array, matrix: Array, metre: float) -> Figure:
    origin = matrix[:3, 3]
    if not len(points) and obj.pose:
        points = np.array([obj.matrix_world @ end for bone in obj.pose.bones for end in (bone.head, bone.tail)])
    if not len(points):
        radius = 0.3 * metre
        return Figure(
            origin, radius, PERSON_HEIGHT * metre if settings_of(obj).movement == "WALK" else 2 * radius, False
        )
    (left, front, bottom), (right, back, top) = points.min(axis=0).tolist(), points.max(axis=0).tolist()
    # An origin near the middle is where the artist meant the model to turn. Any other would make it swing.
    middle, pivot = ((left + right) / 2, (front + back) / 2), origin[:2].tolist()
    x, y = pivot if math.dist(middle, pivot) <= 0.2 * math.hypot(right - left, back - front) else middle
    radius = float(np.hypot(points[:, 0] - x, points[:, 1] - y).max())
    return Figure(np.array([x, y, bottom]), max(radius, 0.08 * (top - bottom)), top - bottom)


def agent_defaults(settings: Any, figure: Figure) -> dict[str, float]:
    """A person's values, scaled to the agent. Each follows those before it, whether these were set or not."""
    radius = chosen(settings, "radius", figure.radius)
    height = max(chosen(settings, "height", figure.height), 2 * radius)
    speed = chosen(settings, "speed", 1.4 * height / PERSON_HEIGHT * (1 if settings.movement == "WALK" else 5))
    return {
        "radius": radius,
        "height": height,
        "speed": speed,
        "acceleration": chosen(settings, "acceleration", 1.5 * max(speed, 1.4 * height / PERSON_HEIGHT)),
        "step_height": chosen(settings, "step_height", 0.15 * height),
        "wall_distance": chosen(settings, "wall_distance", radius),
        "wander_radius": chosen(settings, "wander_radius", 4.5 * height),
    }


def car_defaults(settings: Any, size: Footprint, metre: float) -> dict[str, float]:
    # Anything from a buggy to a lorry is taken at its word. A toy or a giant is a car in other units.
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
        "sensor_ahead": size.nose,
        "sensor_width": 2 * size.half_width,
        "sensor_height": 1.6 * size.step_height,
    }
    return {name: chosen(settings, name, value) for name, value in values.items()}


def chosen(settings: Any, name: str, fitted: float) -> float:
    return getattr(settings, name) if settings.is_property_set(name) else fitted
