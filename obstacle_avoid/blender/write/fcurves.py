"""Writing, comparing and copying F-curves in bulk."""

from __future__ import annotations

import hashlib
import zlib
from array import array
from typing import Any

from ...maths.arrays import Array
from ..conflicts import TRANSFORM_PATHS
from ..meshes import column

CONSTANT, LINEAR = 0, 1
# A key's attributes, each with its type and width. Handle types come first, because they constrain the handles.
KEY_ATTRIBUTES = [
    *((name, "i4", 1) for name in ("handle_left_type", "handle_right_type", "interpolation", "easing", "type")),
    *((name, "f4", 2) for name in ("co", "handle_left", "handle_right")),
    *((name, "f4", 1) for name in ("amplitude", "back", "period")),
]


def write_linear(curve: Any, frames_and_values: Array) -> None:
    """Fill a curve from a flat array of frame, value, frame, value. It may hold some linear keys already."""
    count, keys = len(frames_and_values) // 2, curve.keyframe_points
    if missing := count - len(keys):
        keys.add(missing)
        keys.foreach_set("interpolation", array("i", [LINEAR]) * count)
    keys.foreach_set("co", frames_and_values)
    curve.update()


def hold_values(curve: Any) -> None:
    curve.keyframe_points.foreach_set("interpolation", array("i", [CONSTANT]) * len(curve.keyframe_points))


def checksum_of(path: str, frames_and_values: Array) -> int:
    """Leaves out the first key of a transform, since changing that is how a start is moved."""
    return zlib.crc32(frames_and_values.data[2 * (path in TRANSFORM_PATHS) :])


def name_of(curve: Any) -> str:
    return f"{curve.data_path}#{curve.array_index}"


def digest_of(curve: Any) -> str:
    arrays = (column(curve.keyframe_points, *attribute).tobytes() for attribute in KEY_ATTRIBUTES)
    extras = f"{curve.mute} {curve.extrapolation} {[modifier_values(modifier) for modifier in curve.modifiers]}"
    return hashlib.sha1(b"".join(arrays) + extras.encode(), usedforsecurity=False).hexdigest()[:16]


def modifier_values(modifier: Any) -> dict[str, Any]:
    names = (
        p.identifier
        for p in modifier.bl_rna.properties
        if not p.is_readonly and p.identifier not in {"active", "show_expanded"}
    )
    values = {name: getattr(modifier, name) for name in names}
    return {name: value if isinstance(value, (str, int, float)) else tuple(value) for name, value in values.items()}


def copy_into(curves: Any, source: Any) -> None:
    curve = curves.find(source.data_path, index=source.array_index) or curves.new(
        source.data_path, index=source.array_index
    )
    curve.keyframe_points.clear()
    curve.keyframe_points.add(len(source.keyframe_points))
    for attribute in KEY_ATTRIBUTES:
        curve.keyframe_points.foreach_set(attribute[0], column(source.keyframe_points, *attribute).ravel())
    curve.mute, curve.extrapolation = source.mute, source.extrapolation
    if list(map(modifier_values, curve.modifiers)) != list(map(modifier_values, source.modifiers)):
        while curve.modifiers:
            curve.modifiers.remove(curve.modifiers[0])
        for modifier in source.modifiers:
            twin = curve.modifiers.new(modifier.type)
            for name, value in modifier_values(modifier).items():
                setattr(twin, name, value)
    curve.update()
