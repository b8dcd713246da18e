"""A line for each agent to follow, and how far along it the agent is.

All lines lie end to end on one axis, so that a single interpolation samples them all.
"""

from __future__ import annotations

import numpy as np

from ...collision.scenery import Array
from ..polyline import sampled, stations
from ..vectors import dots, norms, picked, units


class Tracks:
    def __init__(self, axes: Array) -> None:
        count = len(axes)
        self._axes = axes
        self.lines = [np.zeros((1, 3))] * count
        self._stations = [np.zeros(1)] * count
        self.progress, self.length = np.zeros(count), np.zeros(count)
        self.offset = np.zeros(count)  # from the mark to the agent
        self._table: tuple[Array, Array, Array, Array] | None = None

    def assign(self, index: int, points: Array) -> None:
        self.lines[index] = points
        self._stations[index] = stations(points * self._axes[index])
        self.progress[index], self.length[index] = 0, self._stations[index][-1]
        self._table = None

    def ahead(self, distance: Array | float) -> Array:
        """The point that lies `distance` further along each line, or the line's end."""
        if self._table is None:
            offsets = np.concatenate([[0], np.cumsum(self.length + 1)[:-1]])
            along = np.concatenate(self._stations) + np.repeat(offsets, [len(line) for line in self.lines])
            points = np.concatenate(self.lines)
            slopes = (
                np.diff(points, axis=0, append=points[-1:]) / np.maximum(np.diff(along, append=np.inf), 1e-12)[:, None]
            )
            self._table = np.asfortranarray(points), np.asfortranarray(slopes), along, offsets
        points, slopes, along, offsets = self._table
        at = offsets + np.minimum(self.progress + distance, self.length)
        row = np.searchsorted(along, at, "right") - 1
        return picked(points, row) + picked(slopes, row) * (at - along[row])[:, None]

    def advance(self, position: Array, look: Array) -> None:
        """Move each mark up to its agent. Going by the chord lets the mark round a corner that the agent cuts."""
        here = self.ahead(0.0)
        tangent = units((self.ahead(look) - here) * self._axes)
        offset = (position - here) * self._axes
        self.offset = norms(offset)
        self.progress = np.minimum(self.progress + dots(offset, tangent).clip(0, look), self.length)

    def rest_of(self, index: int) -> Array:
        line, along, progress = self.lines[index], self._stations[index], self.progress[index : index + 1]
        return np.concatenate([sampled(line, along, progress), line[along > progress]])
