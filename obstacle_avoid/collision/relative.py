"""An obstacle as it is seen from a moving floor, so that whoever rides on that can take the floor for still."""

from __future__ import annotations

import numpy as np
from mathutils import Matrix

from ..maths.arrays import Array, Box
from .joined import Placed
from .movers import Mover
from .still import Still


class Relative:
    """In the world as it is on `frame`, in which the floor then stays where it is."""

    def __init__(self, obstacle: Mover | Still, floor: Mover, frame: int) -> None:
        self.key, self._obstacle, self._floor, self._frame = obstacle.key, obstacle, floor, frame
        self.deformation = obstacle.deformation
        self._matrices: dict[int, Matrix] = {}  # all who ride ask for the same ones

    def placed(self, frame: int, max_slope: float) -> Placed | None:
        if (placed := self._obstacle.placed(frame, max_slope)) is None:
            return None
        if frame not in self._matrices:
            self._matrices[frame] = Matrix(self.to_local(np.array([frame]))[0].tolist()).freeze()
        return placed._replace(to_local=self._matrices[frame])

    def to_local(self, frames: Array) -> Array:
        return self._obstacle.to_local(frames) @ self._floor.carries(self._frame, frames)

    def bounds(self, frames: Array) -> tuple[Array, Array]:
        if isinstance(self._obstacle, Still):
            return self._obstacle.bounds(frames)
        return self._obstacle.bounds_against(self._floor, self._frame, frames)

    def extent(self, first: int, last: int) -> Box:
        low, high = self.bounds(np.arange(first, last + 1))
        return tuple(low.min(axis=0).tolist()), tuple(high.max(axis=0).tolist())

    def travel(self, frame: int) -> float:
        return self._obstacle.travel(frame) + self._floor.travel(frame)

    def stays_put(self, frame: int, speed: float) -> bool:
        return isinstance(self._obstacle, Mover) and self._obstacle.stays_put(frame, speed, self._floor)
