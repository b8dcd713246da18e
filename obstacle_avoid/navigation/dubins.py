"""Dubins paths: the shortest ways from pose to pose that are made of arcs and a straight."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from ..maths import ufuncs
from ..maths.arrays import Array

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


def to_pose_in_three_turns(
    start: complex, yaw: float, end: complex, end_yaw: float, radius: float
) -> Iterator[list[Arc]]:
    """The shortest kind for a U-turn that is narrower than two radii."""
    for side in (1, -1):
        first = start + cmath.rect(side * radius, yaw + math.pi / 2)
        offset = end + cmath.rect(side * radius, end_yaw + math.pi / 2) - first
        if abs(offset) < 4 * radius:
            spread = math.acos(abs(offset) / (4 * radius))
            heading, around = cmath.phase(offset) + side * (spread + math.pi / 2), math.pi + 2 * spread
            yield [
                (radius * turned(side * (heading - yaw)), side / radius),
                (radius * around, -side / radius),
                (radius * turned(side * (end_yaw - heading) + around), side / radius),
            ]


def points_of(start: complex, yaw: float, arcs: list[Arc], spacing: float) -> Array:
    """As complex numbers."""
    points = [np.array([start])]
    for length, curvature in arcs:
        along = np.linspace(0, length, math.ceil(abs(length) / spacing) + 1)[1:]
        chords = along * ufuncs.sinc(along * curvature / 2) * ufuncs.exp(1j * (yaw + along * curvature / 2))
        points.append(start + chords)
        start, yaw = start + (chords[-1] if len(chords) else 0), yaw + length * curvature
    return np.concatenate(points)
