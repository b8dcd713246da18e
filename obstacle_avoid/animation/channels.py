"""Property values over time, by data path."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from ..maths.arrays import Array


class Channel(NamedTuple):
    """One property over time. `values` has a row per frame, and a column per component."""

    path: str
    values: Array
    tolerance: float
    is_cumulative: bool = False  # as a wheel's spin is, so only its changes matter

    @property
    def is_switch(self) -> bool:
        return bool(self.values.dtype == bool)


Frames = slice | Array
Owner = Any  # the Blender object that channels belong to, which this package only passes on
Value = tuple[Owner, str, Any]  # an owner, a data path, and its value


class Strip(NamedTuple):
    """An action that the NLA plays all through the shot. Its keys are rows of frame and value."""

    action: Owner
    slot: int
    times: Array
    influences: Array


class Negation(NamedTuple):
    """A strip that multiplies some quaternions by -1, which leaves their rotations as they are."""

    paths: tuple[str, ...]


class ObjectChannels(NamedTuple):
    owner: Owner
    channels: list[Channel]
    strips: tuple[Strip | Negation, ...] = ()  # from the bottom up, under the channels
    played: tuple[str, ...] = ()  # the paths that those may animate

    def first_values(self) -> list[Value]:
        return [
            (self.owner, path, rows[0].tolist() if rows.shape[1] > 1 else rows.item(0))
            for path, rows, *_ in self.channels
        ]


def constant_channel(path: str, value: Any, frames: int) -> Channel:
    return Channel(path, np.tile(np.array(value, float), (frames, 1)), 0.01)


def rows(series: Array, frames: Frames) -> Array:
    return series if len(series) == 1 else series[frames]
