"""Five rays from a car's nose, and the rule that turns their hits into steering."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from mathutils import Vector

from ...collision.chassis import Pose
from ...collision.surface import Surface
from ...collision.terrain import Terrain
from ..shot import SensorSpec

NAMES = ("left_angled", "left", "centre", "right", "right_angled")
ANGLED_REACH = 0.4  # of the straight rays' length. Longer ones shy from every kerbside wall
LEGS = 4  # a ray bends this often to follow the ground


class Advice(NamedTuple):
    m: float  # positive means "go right"
    is_blocked: bool = False


def advise(
    left_angled: bool, left: bool, centre: bool, right: bool, right_angled: bool, normal_points_left: bool
) -> Advice:
    """The five-sensor rule."""
    m = (1.0 if left else 0.5 if left_angled else 0.0) - (1.0 if right else 0.5 if right_angled else 0.0)
    if m == 0 and centre:
        return Advice(-1.0 if normal_points_left else 1.0)
    return Advice(m, is_blocked=m == 0 and left)  # a gap too narrow; two angled hits are only a corridor


class Echo(NamedTuple):
    position: Vector
    normal: Vector
    distance: float


class Ray(NamedTuple):
    points: list[Vector]
    length: float
    echo: Echo | None


Probe = Callable[[Vector, Vector, float], Echo | None]


def mounts_of(spec: SensorSpec) -> list[tuple[float, float, float]]:
    """Each ray's offset to the left, angle and length, in the order of NAMES."""
    side, far, near = spec.half_width, spec.length, ANGLED_REACH * spec.length
    return [(side, spec.angle, near), (side, 0.0, far), (0.0, 0.0, far), (-side, 0.0, far), (-side, -spec.angle, near)]


class Sensors:
    def __init__(self, terrain: Terrain, spec: SensorSpec, others: Probe) -> None:
        """`others` casts a ray at what is not scenery."""
        self.terrain, self.spec, self._mounts = terrain, spec, mounts_of(spec)
        self._probes: list[Probe] = [partial(self._echo, own) for own in (terrain.walls, terrain.barriers) if own]
        self._probes.append(others)

    def read(self, pose: Pose) -> list[Ray]:
        matrix = pose.matrix()
        return [
            self._cast(matrix @ Vector((self.spec.ahead, left, self.spec.height)), pose, pose.yaw + angle, length)
            for left, angle, length in self._mounts
        ]

    def _cast(self, start: Vector, pose: Pose, yaw: float, length: float) -> Ray:
        """The ray keeps its height over the ground, so a hill neither counts as a hit nor hides what is on it."""
        points, stride = [start], length / LEGS
        step = Vector((math.cos(yaw), math.sin(yaw), pose.climb)) * stride
        for leg in range(LEGS):
            end = start + step
            expected, slack = end.z - self.spec.height, self.spec.height + 0.25 * stride
            if pose.feet and (ground := self.terrain.ground(end.x, end.y, expected + slack, expected - slack)):
                end.z = ground.z + self.spec.height
            step = end - start
            direction, reach, echo = step.normalized(), step.length, None
            for probe in self._probes:
                echo = probe(start, direction, echo.distance if echo else reach) or echo
            if echo:
                return Ray(
                    [*points, echo.position], length, echo._replace(distance=(leg + echo.distance / reach) * stride)
                )
            points.append(start := end)
        return Ray(points, length, None)

    def _echo(self, surface: Surface, start: Vector, direction: Vector, reach: float) -> Echo | None:
        terrain, travelled = self.terrain, 0.0
        while travelled < reach:
            position, normal, face, distance = surface.ray(start + direction * travelled, direction, reach - travelled)
            if position is None:
                break
            is_ground = terrain.piece_at(surface, face).role == "GROUND" or abs(normal.z) >= terrain.min_floor_normal
            if surface is terrain.barriers or not is_ground:
                return Echo(position, -normal if normal.dot(direction) > 0 else normal, travelled + distance)
            travelled += distance + 0.002 * reach
        return None
