"""An object's transform properties, as plain data."""

from __future__ import annotations

from typing import Any

from bpy.types import Object
from mathutils import Matrix

from ..animation.transforms import LocalTransform, rotation_path


def local_transform(obj: Object) -> LocalTransform:
    return LocalTransform(
        rotation_mode=obj.rotation_mode,
        rotation=getattr(obj, rotation_path(obj.rotation_mode))[:],
        scale=(obj.scale * obj.delta_scale)[:],
        delta_location=obj.delta_location[:],
        delta_rotation=delta_rotation(obj),
    )


def transform_paths(obj: Object) -> tuple[str, str]:
    """The data paths of the location, and of the rotation in its present mode."""
    return "location", rotation_path(obj.rotation_mode)


def delta_rotation(obj: Any) -> Matrix:
    if obj.rotation_mode == "QUATERNION":
        return obj.delta_rotation_quaternion.normalized().to_matrix()
    return Matrix.Identity(3) if obj.rotation_mode == "AXIS_ANGLE" else obj.delta_rotation_euler.to_matrix()
