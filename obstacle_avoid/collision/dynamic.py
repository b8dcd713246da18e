"""Things that move and must be kept clear of: animated scenery, cars and, as a car sees them, agents."""

from __future__ import annotations

import math
from typing import Protocol

from ..maths.arrays import Array, Box
from .chassis import Chassis, Pose
from .joined import Placed


class DynamicObstacle(Protocol):
    key: str  # its own, and the same from frame to frame

    def __hash__(self) -> int: ...

    def placed(self, frame: int, max_slope: float) -> Placed | None:
        """None while it is not there."""

    def to_local(self, frames: Array) -> Array:
        """The matrix of `placed` for each frame."""

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        """For each frame, the low and high corner of a box round it, and round its way since the frame before."""

    def extent(self, first: int, last: int) -> Box:
        """A box round it from one frame to another. Quicker than `bounds`, and it may be looser."""

    def deformation(self, frames: Array) -> Array:
        """How far any of it has moved within its own space, since the frame before each."""

    def travel(self, frame: int) -> float:
        """How far any of it may have moved since the frame before."""

    def stays_put(self, frame: int, speed: float) -> bool:
        """Whether it is still, or slower than `speed`, for so long that waiting for it to go would be in vain."""


def touched_by_car(obstacle: DynamicObstacle, frame: int, chassis: Chassis, pose: Pose, margin: float) -> str | None:
    """The name of what the car at a pose touches on a frame, or is passed through by since the frame before."""
    slope, width = chassis.terrain.max_slope, chassis.footprint.half_width
    if (placed := obstacle.placed(frame, slope)) is None:
        return None
    before = obstacle.placed(frame - 1, slope) if frame and obstacle.travel(frame) > width else None
    for unit, own in chassis.units(pose):
        matrices = [placed.to_local @ own.matrix()]
        if before:
            earlier = before.to_local @ own.matrix()
            count = math.ceil((earlier.translation - matrices[0].translation).length / width)
            matrices += [matrices[0].lerp(earlier, index / count) for index in range(1, count)]
        if name := next(filter(None, (unit.touched_in(placed.terrain, each, margin) for each in matrices)), None):
            return name
    return None
