"""Where moving floors take the walkers that stand on them. All else that an agent does is relative to its floor."""

from __future__ import annotations

import numpy as np

from ...collision.movers import Mover
from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.transforms import transformed, turn_of


class Rides:
    """From one frame to the next."""

    def __init__(self, carriers: dict[int, Mover], frame: int) -> None:
        moves = {
            carrier: carrier.carries(frame, frame + 1)
            for carrier in set(carriers.values())
            if carrier.travel(frame + 1)
        }
        self.moves = {index: moves[carrier] for index, carrier in carriers.items() if carrier in moves}

    def carried(self, points: Array) -> Array:
        """A point for each agent, as it is on the next frame."""
        points = np.copy(points)
        for index, move in self.moves.items():
            points[index] = transformed(move, points[index])
        return points

    def turned(self, vectors: Array) -> Array:
        """The same for level directions. They stay level, as the agents stay upright."""
        vectors, angles = np.copy(vectors), self.turned_yaws(np.zeros(len(vectors)))
        (x, y, _), cos, sin = vectors.T, ufuncs.cos(angles), ufuncs.sin(angles)
        vectors[:, 0], vectors[:, 1] = x * cos - y * sin, x * sin + y * cos
        return vectors

    def turned_yaws(self, yaws: Array) -> Array:
        yaws = yaws.copy()
        yaws[list(self.moves)] += [turn_of(move) for move in self.moves.values()]
        return yaws
