"""Things that move and must be kept clear of: animated obstacles, cars and, as a car sees them, agents."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import Protocol

import numpy as np
from mathutils import Matrix, Vector

from ..collision.chassis import Chassis, Footprint, Pose
from ..collision.scenery import Array, Point
from ..collision.surface import Surface

BOX_TRIANGLES = np.array(
    [
        (0, 1, 3),
        (0, 3, 2),
        (4, 6, 7),
        (4, 7, 5),
        (0, 4, 5),
        (0, 5, 1),
        (2, 3, 7),
        (2, 7, 6),
        (0, 2, 6),
        (0, 6, 4),
        (1, 5, 7),
        (1, 7, 3),
    ]
)


class Hazard(Protocol):
    name: str

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        """The low and high corner of a box round it on each frame."""

    def placed(self, frame: int) -> tuple[Surface, Matrix] | None:
        """Its tree on a frame, and the matrix into that tree's space. None while it is not there."""

    def stays_put(self, frame: int) -> bool:
        """Whether waiting for it to go would be in vain."""


@lru_cache(maxsize=256)
def box_surface(low: Point, high: Point) -> Surface:
    corners = np.array(
        [(x, y, z) for x in (low[0], high[0]) for y in (low[1], high[1]) for z in (low[2], high[2])], "f4"
    )
    return Surface(corners, BOX_TRIANGLES, np.zeros(12, "i4"))


class Forecast:
    """A box that is expected to pass through some poses, and to stay at the last."""

    def __init__(self, name: str, size: Footprint, frames: Array, poses: Array, is_parked: bool) -> None:
        """`poses` has a row of x, y, z and yaw for each of `frames`."""
        self.name, self.size, self.frames, self.poses, self._is_parked = name, size, frames, poses, is_parked
        self._surface = box_surface((-size.tail, -size.half_width, 0.0), (size.nose, size.half_width, size.height))
        self._matrices: dict[int, Matrix] = {}

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        x, y, z, yaw = (np.interp(frames, self.frames, column) for column in self.poses.T)
        size, cos, sin = self.size, np.cos(yaw), np.sin(yaw)
        centre = np.column_stack([x + size.middle * cos, y + size.middle * sin, z + size.height / 2])
        along, across = np.abs(cos), np.abs(sin)
        extent = np.column_stack(
            [
                along * size.length / 2 + across * size.half_width,
                across * size.length / 2 + along * size.half_width,
                0 * z + size.height / 2,
            ]
        )
        return centre - extent, centre + extent

    def placed(self, frame: int) -> tuple[Surface, Matrix]:
        if frame not in self._matrices:
            x, y, z, yaw = (float(np.interp(frame, self.frames, column)) for column in self.poses.T)
            self._matrices[frame] = Matrix.Rotation(-yaw, 4, "Z") @ Matrix.Translation((-x, -y, -z))
        return self._surface, self._matrices[frame]

    def stays_put(self, frame: int) -> bool:
        return self._is_parked


def touches_car(hazard: Hazard, frame: int, chassis: Chassis, pose: Pose, margin: float) -> bool:
    placed = hazard.placed(frame)
    if placed is None or not placed[0]:
        return False
    surface, to_local = placed
    matrix, size = to_local @ pose.matrix(), chassis.footprint
    nearest, _, _, _ = surface.nearest(
        matrix @ Vector((size.middle, 0, size.height / 2)), size.length / 2 + size.half_width + size.height + 2 * margin
    )
    if nearest is None:
        return False
    x, y, z = matrix.inverted() @ nearest  # something small may be wholly inside the box, and cross no face
    is_inside = -size.tail < x < size.nose and abs(y) < size.half_width and size.step < z < size.height
    return is_inside or chassis.overlaps(surface, matrix, margin, size.step)


def gap_to_axis(
    hazard: Hazard, frame: int, x: float, y: float, levels: list[float], limit: float
) -> tuple[float, Vector | None]:
    """The least distance from some points above (x, y), if under `limit`, and the direction away."""
    placed, away = hazard.placed(frame), None
    if placed is None:
        return math.inf, None
    surface, to_local = placed
    for z in levels:
        point = to_local @ Vector((x, y, z))
        nearest, _, _, distance = surface.nearest(point, limit)
        if nearest is not None:
            limit, away = distance, point - nearest
    return (math.inf, None) if away is None else (limit, (away @ to_local.to_3x3()).normalized())


def frozen(hazards: list[Hazard], frame: int) -> Surface | None:
    """Hazards as they stand on one frame, as one piece of scenery."""
    vertices, triangles, count = [], [], 0
    for surface, to_local in filter(None, (hazard.placed(frame) for hazard in hazards)):
        matrix = np.array(to_local.inverted())
        vertices.append(surface.vertices @ matrix[:3, :3].T + matrix[:3, 3])
        triangles.append(surface.triangles + count)
        count += len(surface.vertices)
    if not count:
        return None
    faces = np.concatenate(triangles)
    return Surface(np.concatenate(vertices).astype("f4"), faces, np.zeros(len(faces), "i4"))
