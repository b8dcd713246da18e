"""A value over time: a row for each frame, or a single row if it never changes."""

from __future__ import annotations

from .arrays import Array

Series = Array


def at(series: Series, frame: int) -> Array:
    return series[min(frame, len(series) - 1)]


def at_subframe(series: Series, time: float) -> Array:
    frame = int(time)
    return at(series, frame) + (at(series, frame + 1) - at(series, frame)) * (time - frame)
