"""Things that move and must be kept clear of: animated obstacles, cars and, as a car sees them, agents."""

from __future__ import annotations

import math
from typing import Protocol

import numpy as np
from mathutils import Matrix, Vector

from ..maths.arrays import Array, Box
from ..maths.transforms import transformed
from .chassis import Chassis, Pose
from .surface import Surface


class DynamicObstacle(Protocol):
    name: str  # as the user knows it. The instances of one object share it
    key: str  # its own, and the same from frame to frame

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        """The low and high corner of a box round it on each frame."""

    def extent(self, first: int, last: int) -> Box:
        """A box round it from one frame to another. Quicker than `bounds`, and it may be looser."""

    def placed(self, frame: int) -> tuple[Surface, Matrix] | None:
        """Its tree on a frame, and the matrix into that tree's space. None while it is not there."""

    def stays_put(self, frame: int) -> bool:
        """Whether waiting for it to go would be in vain."""


def touches_car(obstacle: DynamicObstacle, frame: int, chassis: Chassis, pose: Pose, margin: float) -> bool:
    placed = obstacle.placed(frame)
    if placed is None or not placed[0]:
        return False
    surface, to_local = placed
    matrix, size = to_local @ pose.matrix(), chassis.footprint
    nearest, _, _, _ = surface.nearest(matrix @ Vector((size.middle, 0, size.height / 2)), size.radius(margin))
    if nearest is None:
        return False
    x, y, z = matrix.inverted() @ nearest  # something small may be wholly inside the box, and cross no face
    is_inside = -size.tail < x < size.nose and abs(y) < size.half_width and size.step_height < z < size.height
    return is_inside or chassis.overlaps(surface, matrix, margin, size.step_height)


def gap_to_axis(
    obstacle: DynamicObstacle, frame: int, x: float, y: float, levels: list[float], limit: float
) -> tuple[float, Vector | None]:
    """The least distance from some points above (x, y), if under `limit`, and the direction away."""
    placed, away = obstacle.placed(frame), None
    if placed is None:
        return math.inf, None
    surface, to_local = placed
    for z in levels:
        point = to_local @ Vector((x, y, z))
        nearest, _, _, distance = surface.nearest(point, limit)
        if nearest is not None:
            limit, away = distance, point - nearest
    return (math.inf, None) if away is None else (limit, (away @ to_local.to_3x3()).normalized())


def as_scenery(obstacles: list[DynamicObstacle], frame: int) -> Surface | None:
    """Obstacles as they stand on one frame, as one piece of scenery."""
    vertices, triangles, count = [], [], 0
    for surface, to_local in filter(None, (obstacle.placed(frame) for obstacle in obstacles)):
        vertices.append(transformed(np.array(to_local.inverted()), surface.vertices))
        triangles.append(surface.triangles + count)
        count += len(surface.vertices)
    if not count:
        return None
    faces = np.concatenate(triangles)
    return Surface(np.concatenate(vertices).astype("f4"), faces, np.zeros(len(faces), "i4"))
