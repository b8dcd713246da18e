"""Measuring a car."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import Rig, ThirdPartyRig
from ...collision.chassis import Footprint
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import rotations_about, transformed, unscaled
from ...sim.shot import WheelSpec
from ..enums import Steering
from ..properties import settings_of
from ..rigs.detection import rig_of
from .fitting import yaw_of

FIXED_SHARE = 0.6  # of the span of the axles, from the end that does not steer, within which none does


@dataclass(frozen=True)
class CarGeometry:
    """A car's measurements at its start."""

    frame: Array  # from the ground under the pivot, x ahead and y left, to the world
    footprint: Footprint
    wheels: tuple[WheelSpec, ...]
    rig: Rig
    points: Array  # of its model, in that frame


def measure_car(obj: Object, points: Array, matrix: Array) -> CarGeometry:
    if not len(points) or np.ptp(points, axis=0).min() <= 0:
        raise SetupError(
            f'"{obj.name}" is a car with no visible body. Parent a mesh to it, or select the model and press Make Car'
        )
    rig, steering = rig_of(obj), settings_of(obj).steering
    if isinstance(rig, ThirdPartyRig) and steering != "FRONT":
        raise SetupError(f'"{obj.name}" is a {rig.label}, which steers by its front wheels only. Set Steering to Front')
    return measure_body(rig, points, matrix, yaw_of(obj, matrix), steering)


def measure_body(rig: Rig, points: Array, matrix: Array, yaw: float, steering: Steering | None) -> CarGeometry:
    """No axle of a trailer steers."""
    frame = np.eye(4)
    frame[:3, :3] = rotations_about(2, np.array(yaw))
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

    if len(hubs) and (steering is None or np.ptp(hubs[:, 0]) > min(radii)):
        axles, side, ground = hubs[:, 0], (hubs[:, 1].min() + hubs[:, 1].max()) / 2, (hubs[:, 2] - radii).mean()
        track = float(np.ptp(hubs[:, 1]))
        half_track = max(track / 2, width / 8) if track > min(radii) / 2 else 0.0
    elif steering is None:
        axles, side, ground, half_track = low[:1] + 0.3 * length, (low[1] + high[1]) / 2, low[2], 0.45 * width
    else:
        axles, side, ground = low[0] + length * np.array([0.2, 0.8]), (low[1] + high[1]) / 2, low[2]
        half_track = 0.45 * width
    rear, along, front = axle_stations(axles, steering)
    pivot = np.array([along, side, ground])
    frame[:3, 3] = frame[:3, :3] @ pivot
    (tail, right, _), (nose, left_side, top) = (pivot - low).tolist(), (high - pivot).tolist()
    step = 0.6 * min(radii, default=min(0.08 * length, 0.3 * height))
    footprint = Footprint(nose, tail, max(left_side, right), top, front - rear, half_track, step, rear - along)
    wheels = tuple(WheelSpec(x, y, z, radius) for (x, y, z), radius in zip((hubs - pivot).tolist(), radii))
    return CarGeometry(frame, footprint, wheels, rig, points - pivot)


def axle_stations(axles: Array, steering: Steering | None) -> tuple[float, float, float]:
    """Of the rear axle, the pivot and the front axle. The pivot is amid the wheels that do not steer."""
    rear, front = float(axles.min()), float(axles.max())
    if steering == "FRONT":
        rear = float(axles[axles <= rear + FIXED_SHARE * (front - rear)].mean())
        return rear, rear, front
    if steering == "REAR":
        front = float(axles[axles >= front - FIXED_SHARE * (front - rear)].mean())
        return rear, front, front
    middle = (rear + front) / 2
    return (rear, middle, front) if steering else (middle, middle, middle)
