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


def baked_values(obj: Object, path: str, width: int, frames: Array) -> Array | None:
    """By frame and component. None unless the bake has all the property's curves."""
    curves = curves_for(obj, path, width)
    return np.array([values_of(curve, frames) for curve in curves]).T if curves else None


def kept_keys(obj: Object, path: str, width: int, frames: Array) -> KeptKeys | None:
    """The same, with the frames that need a key. A curve that the user has reshaped needs one on each."""
    if (values := baked_values(obj, path, width, frames)) is None:
        return None
    is_key = np.ones(values.shape, bool)
    for marks, curve in zip(is_key.T, curves_for(obj, path, width)):
        times = column(curve.keyframe_points, "co", "f4", 2)[:, 0]
        if interpolation_of(curve) is not None and not (times % 1).any():
            marks[:] = np.isin(frames, times)
    return KeptKeys(values, is_key)


def curves_for(obj: Object, path: str, width: int) -> list[Any]:
    curves = baked_curves(obj) if is_baked(obj) else None
    found = [curves.find(path, index=index) for index in range(width)] if curves else []
    return found if all(curve and curve.keyframe_points for curve in found) else []


def values_of(curve: Any, frames: Array) -> Array:
    if (interpolation := interpolation_of(curve)) is None:
        return np.array([curve.evaluate(frame) for frame in frames.tolist()])
    times, values = column(curve.keyframe_points, "co", "f4", 2).astype(float).T
    if interpolation == LINEAR:
        return np.interp(frames, times, values)
    return values[np.maximum(times.searchsorted(frames, "right") - 1, 0)]


def interpolation_of(curve: Any) -> int | None:
    """Of all its keys, as a bake writes them. None if the user has reshaped it."""
    kinds = set(column(curve.keyframe_points, "interpolation", "i4").tolist())
    is_plain = kinds in ({LINEAR}, {CONSTANT}) and curve.extrapolation == "CONSTANT" and not curve.modifiers
    return kinds.pop() if is_plain else None
