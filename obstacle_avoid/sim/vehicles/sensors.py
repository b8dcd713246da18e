"""Five rays from a car's nose. They see the scenery, animated obstacles, other cars and people."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from operator import attrgetter
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.boundary_edges import WIDTH_PER_LENGTH
from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle
from ...collision.joined import Placed
from ...collision.surface import DOWN, UP
from ...collision.terrain import Terrain
from ...maths.boxes import Circle, circle_round
from ..shot import SensorSpec
from .five_sensor_rule import Advice, five_sensor_rule
from .params import SensorParams
from .vehicle import Vehicle

SENSOR_NAMES = ("left_angled", "left", "centre", "right", "right_angled")
STRAIGHT = slice(1, 4)
Z = Vector(UP).freeze()


class SensorHit(NamedTuple):
    position: Vector
    normal: Vector
    distance: float
    obstacle: str | None = None  # the key of what moves. None for scenery


class Ray(NamedTuple):
    points: list[Vector]
    length: float
    hit: SensorHit | None


class Crossed(NamedTuple):
    """Something that moves, and the distances along a ray between which it could be hit."""

    placed: Placed
    first: float
    last: float


def mounts_of(spec: SensorSpec, params: SensorParams) -> list[tuple[float, float, float]]:
    """Each ray's offset to the left, angle and length, in the order of SENSOR_NAMES."""
    side, far, near = spec.half_width, spec.length, params.angled_share * spec.length
    return [(side, spec.angle, near), (side, 0.0, far), (0.0, 0.0, far), (-side, 0.0, far), (-side, -spec.angle, near)]


def read_sensors(vehicle: Vehicle, pose: Pose, obstacles: Sequence[DynamicObstacle], frame: int) -> list[Ray]:
    spec, matrix, slope, rays = vehicle.spec.sensors, pose.matrix(), vehicle.chassis.terrain.max_slope, []
    circles = [(obstacle, circle_round(obstacle.extent(frame, frame))) for obstacle in obstacles]
    for left, angle, length in mounts_of(spec, vehicle.params.sensors):
        start, yaw = matrix @ Vector((spec.ahead, left, spec.height)), pose.yaw + angle
        crossed = [
            Crossed(placed, *span)
            for obstacle, span in spans_through(circles, start[:2], yaw, length)
            if (placed := obstacle.placed(frame, slope))
        ]
        rays.append(cast_sensor(vehicle, pose, start, yaw, length, crossed))
    return rays


def spans_through(
    circles: list[tuple[DynamicObstacle, Circle]], start: Sequence[float], yaw: float, length: float
) -> Iterator[tuple[DynamicObstacle, tuple[float, float]]]:
    """The obstacles whose circles a ray passes through, each with from where and to where it may."""
    (x, y), cos, sin = start, math.cos(yaw), math.sin(yaw)
    for obstacle, (centre_x, centre_y, radius) in circles:
        along, aside = (centre_x - x) * cos + (centre_y - y) * sin, (centre_y - y) * cos - (centre_x - x) * sin
        if abs(aside) <= radius and -radius <= along <= length + radius:
            yield obstacle, (along - radius, along + radius)


def advice_from(vehicle: Vehicle, pose: Pose, hits: list[SensorHit | None]) -> Advice:
    """The centre's normal is judged in the car's frame."""
    left_angled, left, centre, right, right_angled = hits
    leftward = centre.normal.y * math.cos(pose.yaw) - centre.normal.x * math.sin(pose.yaw) if centre else 0.0
    points_left = leftward > vehicle.params.sensors.square_on
    return five_sensor_rule(bool(left_angled), bool(left), bool(centre), bool(right), bool(right_angled), points_left)


class PlanningSensors:
    """The same rays and the same rule, from the poses that a plan is about to pass through."""

    def __init__(self, vehicle: Vehicle, obstacles: Sequence[DynamicObstacle], frame: int) -> None:
        self._vehicle, self._obstacles, self._frame = vehicle, obstacles, frame
        self.length = vehicle.spec.sensors.length

    def side_from(self, pose: Pose, matters: Callable[[Vector], bool]) -> int | None:
        rays = read_sensors(self._vehicle, pose, self._obstacles, self._frame)
        hits = [ray.hit if ray.hit and matters(ray.hit.position) else None for ray in rays]
        advice = advice_from(self._vehicle, pose, hits)
        return -int(np.sign(advice.m)) if advice.m or advice.is_blocked else None


def cast_sensor(vehicle: Vehicle, pose: Pose, start: Vector, yaw: float, length: float, crossed: list[Crossed]) -> Ray:
    """The ray keeps its height over the ground, so a hill neither counts as a hit nor hides what is on it."""
    params, terrain, height = vehicle.params.sensors, vehicle.chassis.terrain, vehicle.spec.sensors.height
    points, stride, walls, barriers = [start], length / params.segments, terrain.walls.ray, terrain.barriers.ray
    step, slack = Vector((math.cos(yaw), math.sin(yaw), pose.climb)) * stride, height + params.max_gradient * stride
    above = Z * (slack - height)
    for segment in range(params.segments):
        end = start + step
        if pose.feet and (ground := terrain.footing.ray(end + above, DOWN, 2 * slack)[0]) is not None:
            end.z = ground.z + height
        step = end - start
        reach = step.length
        hits: list[SensorHit] = []
        if walls(start, step, reach)[0] is not None or barriers(start, step, reach)[0] is not None:
            hits += scenery_hits(terrain, start, step.normalized(), reach)
        for placed, first, last in crossed:
            if first - stride <= segment * stride <= last:
                hits += moving_hits(placed, start, step.normalized(), reach)
        if hits:
            hit = min(hits, key=attrgetter("distance"))
            distance = (segment + hit.distance / reach) * stride
            return Ray([*points, hit.position], length, hit._replace(distance=distance))
        points.append(start := end)
    return Ray(points, length, None)


def scenery_hits(
    terrain: Terrain, start: Vector, direction: Vector, reach: float, up: Vector = Z
) -> Iterator[SensorHit]:
    """The first on a wall, and the first on a barrier. The ray goes on through ground."""
    for surface in (terrain.walls, terrain.barriers):
        travelled = 0.0
        while surface and travelled < reach:
            position, normal, face, distance = surface.ray(start + direction * travelled, direction, reach - travelled)
            if position is None:
                break
            is_ground = surface.piece_of(face).role == "GROUND" or abs(normal.dot(up)) >= terrain.min_floor_normal
            if surface is terrain.barriers or not is_ground:
                yield SensorHit(position, -normal if normal.dot(direction) > 0 else normal, travelled + distance)
                break
            travelled += distance + WIDTH_PER_LENGTH * reach


def moving_hits(placed: Placed, start: Vector, direction: Vector, reach: float) -> Iterator[SensorHit]:
    rotation = placed.to_local.to_3x3()
    for hit in scenery_hits(placed.terrain, placed.to_local @ start, rotation @ direction, reach, rotation @ Z):
        yield SensorHit(start + direction * hit.distance, hit.normal @ rotation, hit.distance, placed.key)
