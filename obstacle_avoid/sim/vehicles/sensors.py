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
from ...maths.boxes import circle_round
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


def mounts_of(spec: SensorSpec, params: SensorParams) -> list[tuple[float, float, float]]:
    """Each ray's offset to the left, angle and length, in the order of SENSOR_NAMES."""
    side, far, near = spec.half_width, spec.length, params.angled_share * spec.length
    return [(side, spec.angle, near), (side, 0.0, far), (0.0, 0.0, far), (-side, 0.0, far), (-side, -spec.angle, near)]


def read_sensors(vehicle: Vehicle, pose: Pose, obstacles: Sequence[DynamicObstacle], frame: int) -> list[Ray]:
    sensors = Sensors(vehicle, pose, obstacles, frame)
    return [sensors.cast(*mount) for mount in mounts_of(vehicle.spec.sensors, vehicle.params.sensors)]


def advice_from(vehicle: Vehicle, pose: Pose, hits: list[SensorHit | None]) -> Advice:
    """The centre's normal is judged in the car's frame."""
    left_angled, left, centre, right, right_angled = hits
    leftward = centre.normal.y * math.cos(pose.yaw) - centre.normal.x * math.sin(pose.yaw) if centre else 0.0
    points_left = leftward > vehicle.params.sensors.square_on
    return five_sensor_rule(bool(left_angled), bool(left), bool(centre), bool(right), bool(right_angled), points_left)


class PlanningSensors:
    """The same rays and the same rule, from the poses that a plan is about to pass through."""

    def __init__(self, vehicle: Vehicle, obstacles: Sequence[DynamicObstacle], frame: int) -> None:
        self._vehicle, self._obstacles, self._frame, self.length = (
            vehicle,
            obstacles,
            frame,
            vehicle.spec.sensors.length,
        )

    def side_from(self, pose: Pose, matters: Callable[[Vector], bool]) -> int | None:
        rays = read_sensors(self._vehicle, pose, self._obstacles, self._frame)
        hits = [ray.hit if ray.hit and matters(ray.hit.position) else None for ray in rays]
        advice = advice_from(self._vehicle, pose, hits)
        return -int(np.sign(advice.m)) if advice.m or advice.is_blocked else None


class Sensors:
    """Of one car at one pose."""

    def __init__(self, vehicle: Vehicle, pose: Pose, obstacles: Sequence[DynamicObstacle], frame: int) -> None:
        self._spec, self._params, self._terrain = vehicle.spec.sensors, vehicle.params.sensors, vehicle.chassis.terrain
        self._pose, self._matrix, self._frame = pose, pose.matrix(), frame
        self._circles = [(obstacle, *circle_round(obstacle.extent(frame, frame))) for obstacle in obstacles]
        # Within this distance of the nose, no segment need be cast against the scenery.
        self._nose = self._matrix @ Vector((self._spec.ahead, 0.0, self._spec.height))
        to_walls = self._terrain.walls.distance(self._nose, 2 * self._spec.length)
        self._clearance = self._terrain.barriers.distance(self._nose, to_walls)

    def cast(self, left: float, angle: float, length: float) -> Ray:
        """The ray keeps its height over the ground, so a hill neither counts as a hit nor hides what is on it."""
        params, pose, height, ground_ray = self._params, self._pose, self._spec.height, self._terrain.footing.ray
        start = self._matrix @ Vector((self._spec.ahead, left, height))
        cos, sin, stride = math.cos(pose.yaw + angle), math.sin(pose.yaw + angle), length / params.segments
        crossed = self._crossed(start.x, start.y, cos, sin) if self._circles else ()
        points, step, slack = [start], Vector((cos, sin, pose.climb)) * stride, height + params.max_gradient * stride
        walls, barriers = self._terrain.walls.ray, self._terrain.barriers.ray
        above, is_clear = Z * (slack - height), abs(left) < self._clearance
        for segment in range(params.segments):
            end = start + step
            if pose.feet and (ground := ground_ray(end + above, DOWN, 2 * slack)[0]) is not None:
                end.z = ground.z + height
            step, is_clear = end - start, is_clear and (end - self._nose).length < self._clearance
            is_free = is_clear or (
                walls(start, step, step.length)[0] is None and barriers(start, step, step.length)[0] is None
            )
            near = (
                [own for own, first, last in crossed if first / stride - 1 <= segment <= last / stride]
                if crossed
                else ()
            )
            if (near or not is_free) and (hit := self._first_hit(start, step, near, is_free)):
                distance = (segment + hit.distance / step.length) * stride
                return Ray([*points, hit.position], length, hit._replace(distance=distance))
            points.append(start := end)
        return Ray(points, length, None)

    def _crossed(self, x: float, y: float, cos: float, sin: float) -> list[tuple[DynamicObstacle, float, float]]:
        """The obstacles whose circles a line passes through, with from where and to where it may."""
        return [
            (obstacle, (along := (centre_x - x) * cos + (centre_y - y) * sin) - radius, along + radius)
            for obstacle, centre_x, centre_y, radius in self._circles
            if abs((centre_y - y) * cos - (centre_x - x) * sin) <= radius
        ]

    def _first_hit(
        self, start: Vector, step: Vector, obstacles: Sequence[DynamicObstacle], is_free: bool
    ) -> SensorHit | None:
        terrain, direction, reach = self._terrain, step.normalized(), step.length
        hits = [] if is_free else [*scenery_hits(terrain, start, direction, reach)]
        for obstacle in obstacles:
            if placed := obstacle.placed(self._frame, terrain.max_slope):
                hits += moving_hits(placed, start, direction, reach)
        return min(hits, key=attrgetter("distance")) if hits else None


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
