"""Measuring a car."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from bpy.types import Object

from ...animation.car_rigs import Rig
from ...collision.chassis import Footprint
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import rotations_about, transformed, unscaled
from ...sim.shot import WheelSpec
from ..rigs.detection import rig_of
from .fitting import yaw_of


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
