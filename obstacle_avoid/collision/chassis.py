"""A vehicle's box on its wheels: where it can stand, and whether it touches anything there."""

from __future__ import annotations

import math
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from mathutils import Euler, Matrix, Vector

from ..maths import ufuncs
from ..maths.arrays import Array, Point
from ..maths.boxes import BOX_TRIANGLES
from ..maths.transforms import transformed, turn_of
from .support import Support
from .terrain import GroundHit, Terrain

TYRE_STEPS = 0.6  # step heights in the radius of the disc that carries a tyre


class Footprint(NamedTuple):
    """Measured from the ground under the pivot, with x ahead and y to the left.

    The pivot is the point that never moves sideways: the middle of the rear axle, unless that steers.
    """

    nose: float
    tail: float  # behind the pivot, as a positive length
    half_width: float
    height: float
    wheelbase: float
    half_track: float  # zero for a two-wheeler
    step_height: float  # the highest kerb that the wheels climb
    rear_axle: float = 0.0  # negative where it steers

    @property
    def length(self) -> float:
        return self.nose + self.tail

    @property
    def middle(self) -> float:
        return (self.nose - self.tail) / 2

    @property
    def between_axles(self) -> float:
        return self.rear_axle + self.wheelbase / 2

    @property
    def steered_share(self) -> float:
        """Of the wheelbase, from the pivot to the farther axle."""
        return max(-self.rear_axle, self.rear_axle + self.wheelbase) / self.wheelbase

    def radius(self, margin: float = 0.0) -> float:
        """Of the ball round the box."""
        return math.hypot(self.length / 2 + margin, self.half_width + margin, self.height / 2 + margin)

    def corners(self, margin: float, bottom: float) -> list[Point]:
        """In the order that BOX_SIDES counts on."""
        side, top = self.half_width + margin, self.height + min(margin, 0.05 * self.height)
        ends = (-self.tail - margin, self.nose + margin)
        return [(x, y, z) for x in ends for y in (-side, side) for z in (bottom, top)]

    def bounds(self, poses: Array) -> tuple[Array, Array]:
        """The low and high corner of a box round it, for each row of x, y, z and yaw."""
        x, y, z, yaw = poses.T
        cos, sin = ufuncs.cos(yaw), ufuncs.sin(yaw)
        half = np.abs([cos, sin]) * (self.length / 2) + np.abs([sin, cos]) * self.half_width
        centre = np.array([x + self.middle * cos, y + self.middle * sin])
        return np.vstack([centre - half, z]).T, np.vstack([centre + half, z + self.height]).T


class Pose(NamedTuple):
    x: float
    y: float
    z: float
    yaw: float
    climb: float = 0.0  # the ground's rise per unit ahead
    camber: float = 0.0  # and per unit to the left
    feet: tuple[GroundHit, ...] = ()  # none for a car with no ground, which keeps its height
    lean: float = 0.0  # a two-wheeler's, to the left
    trailers: tuple[Pose, ...] = ()

    def ahead(self, distance: float, left: float = 0.0) -> tuple[float, float]:
        cos, sin = math.cos(self.yaw), math.sin(self.yaw)
        return self.x + distance * cos - left * sin, self.y + distance * sin + left * cos

    def carried(self, move: Array) -> Pose:
        """By a rigid matrix that tips it only a little. Its slopes are left as they were."""
        (x, y, z), *feet = transformed(move, np.array([self[:3], *(foot[:3] for foot in self.feet)])).tolist()
        moved = self._replace(
            x=x, y=y, z=z, yaw=self.yaw + turn_of(move), feet=tuple(GroundHit(*foot) for foot in feet)
        )
        return moved._replace(trailers=tuple(trailer.carried(move) for trailer in self.trailers))

    def matrix(self) -> Matrix:
        # The roll is about the pitched axis, so it is a little less than the camber.
        pitch = math.atan(self.climb)
        rotation = Euler((math.atan(self.camber * math.cos(pitch)) - self.lean, -pitch, self.yaw % math.tau))
        return Matrix.LocRotScale(self[:3], rotation, None)


class Layer(NamedTuple):
    """The part of a box that one of a terrain's trees blocks, and a ball round that."""

    bottom: float
    centre: Vector
    radius: float
    corners: list[Vector]


@lru_cache(maxsize=1024)
def layers_of(size: Footprint, margin: float) -> list[Layer]:
    """For walls, barriers and floors. A floor blocks only as a ceiling, and its ball lies clear of the ground."""
    middle, roof, across = (
        size.height / 2,
        0.7 * size.height,
        math.hypot(size.length / 2 + margin, size.half_width + margin),
    )
    heights = (size.step_height, middle), (0.0, middle), (roof, (size.radius(margin) ** 2 + roof**2) / roof * 0.7)
    return [
        Layer(
            bottom,
            Vector((size.middle, 0.0, centre)),
            math.hypot(across, max(centre - bottom, 1.05 * size.height - centre)),
            [Vector(own) for own in size.corners(margin, bottom)],
        )
        for bottom, centre in heights
    ]


class Chassis:
    def __init__(self, terrain: Terrain, footprint: Footprint) -> None:
        self.terrain, self.footprint = terrain, footprint
        self.support = Support(terrain, TYRE_STEPS * footprint.step_height, footprint.step_height)
        axles = footprint.rear_axle, footprint.rear_axle + footprint.wheelbase
        self._corners = [(x, y) for x in axles for y in (footprint.half_track, -footprint.half_track)]

    def units(self, pose: Pose) -> Sequence[tuple[Chassis, Pose]]:
        """Itself, and then any trailers."""
        return ((self, pose),)

    def stand(self, pose: Pose) -> Pose:
        """The pose on whatever ground is near, or at the same height if there is none."""
        (x, y, z, yaw), reach = pose[:4], self.footprint.height
        feet = [self.support.ground(*pose.ahead(*corner), z + reach / 2, z - reach) for corner in self._corners]
        return self._on(x, y, yaw, feet) or Pose(x, y, z, yaw)

    def move(self, pose: Pose, x: float, y: float, yaw: float) -> Pose | None:
        """The pose a short way from `pose`, or None if a wheel cannot get there."""
        if not pose.feet:
            return Pose(x, y, pose.z, yaw)
        cos, sin, step_to = math.cos(yaw), math.sin(yaw), self.support.step_to
        feet = [
            step_to(foot, x + ahead * cos - left * sin, y + ahead * sin + left * cos)
            for foot, (ahead, left) in zip(pose.feet, self._corners)
        ]
        return self._on(x, y, yaw, feet)

    def roll(self, pose: Pose, distance: float, curvature: float) -> Pose | None:
        """Drive along an arc. A negative distance reverses."""
        turn = distance * curvature
        chord = distance / math.hypot(1.0, pose.climb) * (2 * math.sin(turn / 2) / turn if turn else 1.0)
        heading = pose.yaw + turn / 2
        return self.move(pose, pose.x + chord * math.cos(heading), pose.y + chord * math.sin(heading), pose.yaw + turn)

    def touches(self, pose: Pose, margin: float) -> bool:
        return self.touched(pose, margin) is not None

    def touched(self, pose: Pose, margin: float = 0.0) -> str | None:
        """The name of what it touches."""
        return self.touched_in(self.terrain, pose.matrix(), margin)

    def touched_in(self, terrain: Terrain, matrix: Matrix, margin: float) -> str | None:
        """The same for a terrain with a space of its own, into which `matrix` carries the box."""
        size = self.footprint
        for surface, (bottom, centre, radius, corners) in zip(
            (terrain.walls, terrain.barriers, terrain.floors), layers_of(size, margin)
        ):
            point, _, face, _ = surface.nearest(matrix @ centre, radius)
            if point is None:
                continue
            x, y, z = (point - matrix.translation) @ matrix.to_3x3()  # what is wholly inside may cross no face
            is_inside = -size.tail < x < size.nose and abs(y) < size.half_width and bottom < z < size.height
            if is_inside or surface.cuts([matrix @ corner for corner in corners], BOX_TRIANGLES):
                return surface.piece_of(face).name
        return None

    def _on(self, x: float, y: float, yaw: float, feet: list[GroundHit | None]) -> Pose | None:
        rear_left, rear_right, front_left, front_right = feet
        if not (rear_left and rear_right and front_left and front_right):
            return None
        size, rear, front = self.footprint, (rear_left.z + rear_right.z) / 2, (front_left.z + front_right.z) / 2
        camber = (rear_left.z + front_left.z - rear_right.z - front_right.z) / (4 * size.half_track or 1.0)
        climb = (front - rear) / size.wheelbase
        return Pose(
            x, y, rear - climb * size.rear_axle, yaw, climb, camber, (rear_left, rear_right, front_left, front_right)
        )
