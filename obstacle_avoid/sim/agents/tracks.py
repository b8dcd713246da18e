"""A line for each agent to follow, and how far along it the agent is.

All lines lie end to end on one axis, so that a single interpolation samples them all.
"""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.polylines import sampled, stations
from ...maths.vectors import dot, lengths, normalize


class Table:
    """All lines, one after another, each with its distances measured along the axes that its agent can steer."""

    def __init__(self, lines: list[Array], axes: Array) -> None:
        counts = np.array([len(line) for line in lines])
        last = np.cumsum(counts) - 1
        points = np.concatenate(lines)
        steps = np.diff(points, axis=0, append=points[-1:])
        steps[last] = 0
        sizes = lengths(steps * np.repeat(axes, counts, axis=0))
        sizes[last] = 1  # a gap before the next line
        self.along = np.concatenate([[0], np.cumsum(sizes[:-1])])
        self.starts = self.along[last + 1 - counts]
        self.lengths = self.along[last] - self.starts
        self.rows = np.hstack([points, steps / np.maximum(sizes, 1e-12)[:, None]])  # a point, and the way on from it


class Tracks:
    def __init__(self, axes: Array) -> None:
        count = len(axes)
        self._axes = axes
        self._lines = [np.zeros((1, 3))] * count
        self._table: Table | None = None
        self._progress = np.zeros(count)
        self.offset = np.zeros(count)  # from the mark to the agent

    @property
    def table(self) -> Table:
        self._table = self._table or Table(self._lines, self._axes)
        return self._table

    def assign(self, index: int, points: Array) -> None:
        self._lines[index], self._progress[index], self._table = points, 0, None

    def remaining(self) -> Array:
        return self.table.lengths - self._progress

    def ahead(self, distance: Array | float) -> Array:
        """The point that lies `distance` further along each line, or the line's end."""
        table = self.table
        at = table.starts + np.minimum(self._progress + distance, table.lengths)
        index = np.searchsorted(table.along, at, "right") - 1
        rows = np.asfortranarray(table.rows.take(index, axis=0))
        return rows[:, :3] + rows[:, 3:] * (at - table.along[index])[:, None]

    def advance(self, position: Array, look: Array) -> None:
        """Move each mark up to its agent. Going by the chord lets the mark round a corner that the agent cuts."""
        here = self.ahead(0.0)
        tangent, offset = normalize((self.ahead(look) - here) * self._axes), (position - here) * self._axes
        self.offset = lengths(offset)
        self._progress = np.minimum(self._progress + dot(offset, tangent).clip(0, look), self.table.lengths)

    def rest_of(self, index: int) -> Array:
        line, progress = self._lines[index], self._progress[index : index + 1]
        along = stations(line * self._axes[index])
        return np.concatenate([sampled(line, along, progress), line[along > progress]])
