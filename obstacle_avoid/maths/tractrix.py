"""The tractrix: how an axle trails the point that pulls it."""

from __future__ import annotations

import math

import numpy as np

from .arrays import Array


def trailed_yaw(yaw: float, dx: float, dy: float, length: float) -> float:
    """The heading of a bar whose front end has moved straight by (dx, dy), while its rear end could only roll."""
    angle = math.remainder(yaw - math.atan2(dy, dx), math.tau)
    return yaw - angle + 2 * math.atan(math.tan(angle / 2) * math.exp(-math.hypot(dx, dy) / length))


def trailed_yaws(yaw: float, points: Array, length: float) -> Array:
    """The same for each point of a line."""
    yaws = [yaw]
    for dx, dy in np.diff(points[:, :2], axis=0).tolist():
        yaws.append(trailed_yaw(yaws[-1], dx, dy, length))
    return np.array(yaws)
