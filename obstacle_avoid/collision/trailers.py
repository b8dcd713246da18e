"""A vehicle with trailers. Each hangs on the unit before it, and is moved and tested with that."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from mathutils import Vector

from ..maths import ufuncs
from ..maths.arrays import Array
from ..maths.easing import clamp
from ..maths.tractrix import trailed_yaw, trailed_yaws
from ..maths.vectors import directions
from .chassis import Chassis, Footprint, Pose
from .terrain import GroundHit, Terrain

MAX_ARTICULATION = math.radians(70)  # at a hitch, however much room the models leave
MIN_ARTICULATION = math.radians(45)  # however little, or it could take no street corner


@dataclass(frozen=True)
class Trailer:
    name: str
    footprint: Footprint  # from its axle. The wheelbase reaches to the hitch
    hitch_ahead: float  # of the pivot of the unit that tows it
    hitch_height: float
    clear_articulation: float  # up to which it does not meet that unit

    @property
    def max_articulation(self) -> float:
        return max(self.clear_articulation, MIN_ARTICULATION)

    @property
    def turning_radius(self) -> float:
        """Of the pivot of the unit that tows it. In a tighter circle, it would jackknife in the end."""
        angle = self.max_articulation
        return (self.footprint.wheelbase - self.hitch_ahead * math.cos(angle)) / math.sin(angle)

    def hitch_on(self, tower: Pose) -> Vector:
        return tower.matrix() @ Vector((self.hitch_ahead, 0.0, self.hitch_height))

    def behind(self, towers: Array, yaw: float) -> Array:
        """Its x, y, z and yaw for each such row of the unit that tows it, given its first yaw."""
        poses = towers.copy()
        poses[:, :2] += self.hitch_ahead * directions(poses[:, 3])[:, :2]
        poses[:, 3] = trailed_yaws(yaw, poses, self.footprint.wheelbase)
        poses[:, :2] -= self.footprint.wheelbase * directions(poses[:, 3])[:, :2]
        return poses


def clear_articulation(tower: Array, trailer: Array) -> float:
    """The angle at which a trailer's front meets what tows it. The points of each are from the hitch, with x ahead.

    A drawbar is too narrow to count, and a semi-trailer swings over whatever is lower than its front.
    """
    half_width = float(np.abs(trailer[:, 1]).max())
    wide = trailer[np.abs(trailer[:, 1]) > half_width / 2]
    front = wide[wide[:, 0] > wide[:, 0].max() - half_width]
    beside = tower[tower[:, 2] > front[:, 2].min()]
    if not len(beside) or beside[:, 0].min() <= front[:, 0].max():
        return MAX_ARTICULATION
    back = beside[beside[:, 0] < beside[:, 0].min() + half_width]
    trailer_corner = complex(front[:, 0].max(), np.abs(front[:, 1]).max())
    tower_corner = complex(back[:, 0].min(), np.abs(back[:, 1]).max())
    angles = np.linspace(0, MAX_ARTICULATION, 71)
    # Either corner can be first to enter the other unit. Each is seen from that unit.
    own, other = trailer_corner * ufuncs.exp(-1j * angles[1:]), tower_corner * ufuncs.exp(1j * angles[1:])
    meets = (own.real > tower_corner.real) & (np.abs(own.imag) <= tower_corner.imag)
    meets |= (other.real < trailer_corner.real) & (np.abs(other.imag) <= trailer_corner.imag)
    return angles.item(max(meets.argmax(), 1)) if meets.any() else MAX_ARTICULATION


def length_with(footprint: Footprint, trailers: Sequence[Trailer]) -> float:
    """From the nose to the last tail, when all are in line."""
    behind = sum(trailer.footprint.wheelbase - trailer.hitch_ahead for trailer in trailers)
    return footprint.nose + behind + (trailers[-1].footprint if trailers else footprint).tail


def chassis_for(terrain: Terrain, footprint: Footprint, trailers: Sequence[Trailer]) -> Chassis:
    return Combination(terrain, footprint, trailers) if trailers else Chassis(terrain, footprint)


class Combination(Chassis):
    def __init__(self, terrain: Terrain, footprint: Footprint, trailers: Sequence[Trailer]) -> None:
        super().__init__(terrain, footprint)
        self._trailers = trailers
        self._units = [Chassis(terrain, own) for own in (footprint, *(trailer.footprint for trailer in trailers))]

    def units(self, pose: Pose) -> Sequence[tuple[Chassis, Pose]]:
        return list(zip(self._units, (pose, *pose.trailers)))

    def stand(self, pose: Pose) -> Pose:
        """Trailers keep their headings, or are in line if the pose has none."""
        poses = [super().stand(pose)]
        for index, trailer in enumerate(self._trailers):
            tower, size = poses[-1], trailer.footprint
            yaw = (pose.trailers[index] if index < len(pose.trailers) else tower).yaw
            hitch, z = trailer.hitch_on(tower), tower.z - tower.climb * (size.wheelbase - trailer.hitch_ahead)
            wheels = wheels_behind(hitch, yaw, size) if tower.feet else []
            feet = [self.support.ground(*wheel, z + size.height / 2, z - size.height) for wheel in wheels]
            poses.append(hitched(trailer, hitch, yaw, tuple(filter(None, feet)) if all(feet) else ()))
        return poses[0]._replace(trailers=tuple(poses[1:]))

    def move(self, pose: Pose, x: float, y: float, yaw: float) -> Pose | None:
        """None too if a trailer would jackknife."""
        if (tower := super().move(pose, x, y, yaw)) is None:
            return None
        poses = [tower]
        for trailer, before in zip(self._trailers, pose.trailers):
            size, hitch = trailer.footprint, trailer.hitch_on(poses[-1])
            was = before.matrix() @ Vector((size.wheelbase, 0.0, trailer.hitch_height))
            heading = trailed_yaw(before.yaw, hitch.x - was.x, hitch.y - was.y, size.wheelbase)
            feet = [
                self.support.step_to(foot, *wheel)
                for foot, wheel in zip(before.feet, wheels_behind(hitch, heading, size))
            ]
            if not all(feet) or abs(math.remainder(heading - poses[-1].yaw, math.tau)) > trailer.max_articulation:
                return None
            poses.append(hitched(trailer, hitch, heading, tuple(filter(None, feet))))
        return tower._replace(trailers=tuple(poses[1:]))

    def touched(self, pose: Pose, margin: float = 0.0) -> str | None:
        return next(filter(None, (unit.touched(own, margin) for unit, own in self.units(pose))), None)


def wheels_behind(hitch: Vector, yaw: float, size: Footprint) -> list[tuple[float, float]]:
    """The left and the right one."""
    return [Pose(hitch.x, hitch.y, 0.0, yaw).ahead(-size.wheelbase, side * size.half_track) for side in (1, -1)]


def hitched(trailer: Trailer, hitch: Vector, yaw: float, feet: tuple[GroundHit, ...]) -> Pose:
    """Pitched and rolled about the hitch until its wheels are on the ground. With none under them, it is level."""
    length, height, climb, camber = trailer.footprint.wheelbase, trailer.hitch_height, 0.0, 0.0
    if feet:
        left, right = feet
        sine = clamp((hitch.z - (left.z + right.z) / 2) / math.hypot(length, height), -1, 1)
        climb = math.tan(math.asin(sine) - math.atan2(height, length))
        camber = (left.z - right.z) / (2 * trailer.footprint.half_track or 1.0)
    pose = Pose(0.0, 0.0, 0.0, yaw, climb, camber, feet)
    x, y, z = hitch - pose.matrix() @ Vector((length, 0.0, height))
    return pose._replace(x=x, y=y, z=z)
