"""Reading a bake back from its curves, which is far quicker than playing it."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object

from ...animation.joins import KeptKeys
from ...maths.arrays import Array
from ..meshes import column
from .fcurves import CONSTANT, LINEAR
from .records import baked_curves, is_baked


def baked_values(obj: Object, path: str, width: int, frames: Array) -> KeptKeys | None:
    """With a row for each of some frames in a row. None unless the bake has all the property's curves."""
    curves = baked_curves(obj) if is_baked(obj) else None
    found = [curves.find(path, index=index) for index in range(width)] if curves else [None]
    if not all(curve and curve.keyframe_points for curve in found):
        return None
    values, is_key = zip(*(sampled_curve(curve, frames) for curve in found))
    return KeptKeys(np.column_stack(values), np.column_stack(is_key))


def sampled_curve(curve: Any, frames: Array) -> tuple[Array, Array]:
    """Its values, and the frames that need a key. A curve that the user has reshaped needs one on each."""
    times, values = column(curve.keyframe_points, "co", "f4", 2).astype(float).T
    kinds = set(column(curve.keyframe_points, "interpolation", "i4", 1).ravel().tolist())
    if curve.modifiers or curve.extrapolation != "CONSTANT" or kinds not in ({LINEAR}, {CONSTANT}) or (times % 1).any():
        return np.array([curve.evaluate(frame) for frame in frames.tolist()]), np.ones(len(frames), bool)
    latest = np.maximum(times.searchsorted(frames, "right") - 1, 0)
    return np.interp(frames, times, values) if kinds == {LINEAR} else values[latest], times[latest] == frames
