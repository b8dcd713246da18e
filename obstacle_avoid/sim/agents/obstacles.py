"""What moves round the agents on one frame, and which of it is near which agent."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.dynamic import DynamicObstacle
from ...collision.forecast import Headway
from ...collision.movers import Mover
from ...collision.relative import Relative
from ...collision.still import Still
from ...collision.surface import UP
from ...collision.terrain import DEFAULT_SLOPE
from ...maths.arrays import Array
from ...maths.boxes import near_pairs
from ...navigation.streets.stop_lines import StopLine
from .crowd import Crowd


class Seen(NamedTuple):
    obstacle: DynamicObstacle
    concerns: Array  # a mask of the agents that must avoid it as it is given here
    passing_length: float = 0.0  # of its whole vehicle, if that is neither parked nor held by a signal
    stands: bool = False


class Obstacles:
    """The cars and the moving scenery. To an agent on a moving floor, that floor is still and all else moves."""

    def __init__(self, crowd: Crowd, cars: list[Seen], carriers: dict[int, Mover], frame: int) -> None:
        """A car is taken as it is: its forecast leaves out its being carried, and one that is near is carried alike."""
        self._crowd, self._seen, self._frame = crowd, list(cars), frame
        self._cars = {own.key: own for own, *_ in cars if not isinstance(own, Headway)}
        self.standing_cars = {car.obstacle.key for car in cars if car.stands}
        self._floors = {index: carrier for index, carrier in carriers.items() if not carrier.stays_put(frame, 0.0)}
        for floor in dict.fromkeys(self._floors.values()):
            riders = np.zeros(crowd.count, bool)
            riders[[index for index, own in self._floors.items() if own is floor]] = True
            around = crowd.movers.around(floor, frame, frame + crowd.foresight, crowd.sight[riders].max())
            self._seen += [Seen(own, riders) for own in around]
            self._seen += [
                Seen(Relative(Still(own), floor, frame), riders & has) for own, has in crowd.terrains.items()
            ]

    def __bool__(self) -> bool:
        return bool(self._seen or self._crowd.movers)

    def is_carried(self, index: int) -> bool:
        """Now or soon."""
        return index in self._floors

    def get(self, key: str) -> DynamicObstacle | None:
        """As it is in the world. None if it was deleted in an edit."""
        return self._cars.get(key) or self._crowd.movers.by_key.get(key)

    def as_seen_by(self, index: int, key: str) -> DynamicObstacle | None:
        obstacle, floor = self.get(key), self._floors.get(index)
        return Relative(obstacle, floor, self._frame) if floor and isinstance(obstacle, Mover) else obstacle

    def bars(self, line: StopLine) -> bool:
        """Whether a vehicle that is too long to be walked round is across the crossing beyond a line."""
        for obstacle, _, length, _ in self._seen:
            if line.depth and length > 2 * line.half_width and (placed := obstacle.placed(self._frame, DEFAULT_SLOPE)):
                start = placed.to_local @ Vector(line.middle + np.multiply(UP, line.signal.lane_width / 4))
                if placed.terrain.barriers.ray(start, placed.to_local.to_3x3() @ Vector(line.way), line.depth)[0]:
                    return True
        return False

    def near(self, first: int, last: int, feet: Array, reach: Array) -> Iterator[tuple[DynamicObstacle, int]]:
        """Each obstacle whose box comes within reach of an agent's axis from one frame to another, with that agent."""
        crowd = self._crowd
        if crowd.movers:
            pairs = crowd.movers.near(first, last, *crowd.boxes_round(feet, reach))
            yield from ((mover, index) for mover, index in pairs if index not in self._floors)
        if self._seen:
            low, high = np.array([own.extent(first, last) for own, *_ in self._seen]).swapaxes(0, 1)
            for row, index in zip(*(own.tolist() for own in near_pairs(low, high, *crowd.boxes_round(feet, reach)))):
                if self._seen[row].concerns[index]:
                    yield self._seen[row].obstacle, index
