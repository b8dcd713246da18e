"""Dubins paths: the shortest ways from pose to pose that are made of arcs and a straight."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from itertools import product

Arc = tuple[float, float]  # a length, negative in reverse, and a curvature


def turned(angle: float) -> float:
    """An angle within one full turn, where a hair under nothing is still nothing."""
    return max((angle + 1e-3) % math.tau - 1e-3, 0.0)


def to_point(start: complex, yaw: float, end: complex, radius: float, short: float) -> Iterator[list[Arc]]:
    """Turn, then drive straight at `end`, stopping `short` of it."""
    for side in (1, -1):
        offset = end - (start + cmath.rect(side * radius, yaw + math.pi / 2))
        if abs(offset) >= math.hypot(radius, short):
            straight = math.sqrt(abs(offset) ** 2 - radius**2)
            heading = cmath.phase(offset) + side * math.atan2(radius, straight)
            yield [(radius * turned(side * (heading - yaw)), side / radius), (straight - short, 0.0)]


def to_pose(start: complex, yaw: float, end: complex, end_yaw: float, radius: float) -> Iterator[list[Arc]]:
    """Turn, straight, turn."""
    for first, last in product((1, -1), repeat=2):
        offset = (
            end
            + cmath.rect(last * radius, end_yaw + math.pi / 2)
            - start
            - cmath.rect(first * radius, yaw + math.pi / 2)
        )
        across = (first - last) * radius
        if abs(offset) > abs(across):
            straight = math.sqrt(abs(offset) ** 2 - across**2)
            heading = cmath.phase(offset) + math.atan2(across, straight)
            yield [
                (radius * turned(first * (heading - yaw)), first / radius),
                (straight, 0.0),
                (radius * turned(last * (end_yaw - heading)), last / radius),
            ]
