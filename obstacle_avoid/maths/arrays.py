"""The types that geometry is passed around as."""

from __future__ import annotations

from typing import Any

from numpy.typing import NDArray

Array = NDArray[Any]
Point = tuple[float, float, float]
Box = tuple[Point, Point]  # its low and its high corner
