"""Where a baked actor starts, which is also where Clear puts it.

The rule: it is the place that the actor was baked from, unless the actor is moved or keyed on the bake's first frame.
"""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Euler, Matrix, Quaternion

from ...animation.transforms import TransformBinding
from ...maths.arrays import Array
from .. import compat, snapshots
from ..conflicts import animation_problem
from ..evaluation import evaluate, playhead_kept
from ..meshes import IDENTITY, array_of
from ..properties import settings_of
from ..rigs.detection import root_offset
from ..snapshots import Snapshot
from ..transforms import delta_rotation, local_transform, transform_paths
from ..visibility import Visibility
from .records import baked_curves, playing, user_animation

Rows = list[list[float]]


class Placement(NamedTuple):
    """What an actor's location and rotation meant when it was baked."""

    frame: float  # the first
    rotation_mode: str
    parent_inverse: Rows | None = None  # without a parent
    space: Rows = IDENTITY.tolist()  # from the channels to the world
    root_offset: Rows = IDENTITY.tolist()  # of a rig's Root bone, which the bake holds at rest

    @classmethod
    def of(cls, obj: Object, frame: float) -> Placement:
        return cls(frame, obj.rotation_mode, parent_inverse(obj), space_of(obj).tolist(), root_offset(obj).tolist())

    def to_json(self) -> str:
        """Without what is as the default, which for most actors is all the matrices."""
        usual = self._field_defaults
        return json.dumps({name: own for name, own in self._asdict().items() if own != usual.get(name)})


class Start(NamedTuple):
    channels: Snapshot
    placement: Placement


class Starts(NamedTuple):
    channels: dict[Object, Snapshot]
    warnings: list[str]


def starts_of(scene: Scene, baked: list[Object]) -> Starts:
    """Call before anything changes the frame or the context's scene, since that would undo a move."""
    evaluate()
    actors = [obj for obj in baked if "location" in json.loads(settings_of(obj).bake.start)]
    shown = Visibility(scene).shown if actors else set()
    moves, warnings = {}, []
    for obj in actors:
        first, moves[obj] = placement_of(obj).frame, keyed_on_first_frame(obj)
        if obj in shown and (dragged := dragged_off_keys(obj)):
            viewers = [own for own in (scene, bpy.context.scene) if own and obj.name in own.objects]
            if all(viewer.frame_current_final <= first for viewer in viewers):
                moves[obj] |= dragged
            else:
                warnings.append(
                    f'"{obj.name}" was moved after its first frame, so it starts where it did before. '
                    f"Move it on frame {first:.0f}, or press Start Here"
                )
        if moves[obj] and has_own_transform_keys(obj):
            warnings.append(f'"{obj.name}" was moved, but starts where its own keys do. Press Clear, and move those')
    return Starts({obj: start_after(scene, obj, move) for obj, move in moves.items()}, warnings)


def shown_as_start(obj: Object) -> Snapshot:
    return off_root(obj, snapshots.capture(obj, transform_paths(obj)))


def placement_of(obj: Object) -> Placement:
    return Placement(**json.loads(settings_of(obj).bake.placement))


def transform_curves(obj: Object) -> dict[str, list[Any]]:
    """The bake's curves for each of the location and the rotation, if they are all there and playing."""
    record, found = settings_of(obj).bake, {}
    curves = baked_curves(obj) if playing(obj)[0] == record.action else ()
    for path, values in json.loads(record.start).items():
        own: list[Any] = [curves.find(path, index=index) for index in range(len(values))] if curves else [None]
        is_playing = all(c and c.keyframe_points and not (c.mute or (c.group and c.group.mute)) for c in own)
        if is_playing and path in transform_paths(obj):
            found[path] = own
    return found


def keyed_on_first_frame(obj: Object) -> Snapshot:
    baked, frame, keyed = json.loads(settings_of(obj).bake.start), placement_of(obj).frame, {}
    for path, curves in transform_curves(obj).items():
        firsts = (next((key.co for key in curve.keyframe_points if key.co.x >= frame), (None, 0)) for curve in curves)
        frames, values = zip(*firsts)
        if set(frames) == {frame} and differs(values, baked[path]):
            keyed[path] = list(values)
    return keyed


def dragged_off_keys(obj: Object) -> Snapshot:
    """An object that several scenes share shows its keys at the playhead of whichever was evaluated last."""
    playheads, dragged = {scene.frame_current_final for scene in bpy.data.scenes}, {}
    for path, curves in transform_curves(obj).items():
        shown = snapshots.value_at(obj, path)
        if all(differs(shown, [curve.evaluate(frame) for curve in curves]) for frame in playheads):
            dragged[path] = shown
    return {} if dragged and animation_problem(obj) else dragged


def differs(a: Any, b: Any) -> bool:
    return any(abs(x - y) > 1e-5 + 1e-6 * abs(y) for x, y in zip(a, b))


def start_after(scene: Scene, obj: Object, move: Snapshot) -> Snapshot:
    """The recorded start, expressed under the present parent and rotation mode, and then moved."""
    record, placement = settings_of(obj).bake, placement_of(obj)
    rest, paths = json.loads(record.rest), transform_paths(obj)
    is_reparented = record.parent != obj.parent or placement.parent_inverse != parent_inverse(obj)
    if is_reparented or placement.rotation_mode != obj.rotation_mode:
        basis = basis_of(obj, rest, placement.rotation_mode)
        if (
            is_reparented
            and obj.parent
            and (placement.parent_inverse is None or not is_identity(obj.matrix_parent_inverse))
        ):
            basis = placement.space @ basis  # the parent inverse cancels the parent as it stood, so later moves count
        elif is_reparented:
            with playhead_kept(scene):
                scene.frame_set(round(placement.frame))
                basis = np.linalg.pinv(space_of(obj)) @ placement.space @ basis
        rest |= channels_for(obj, basis)
    start = {path: rest[path] for path in paths}
    if move and not is_identity(placement.root_offset):
        return off_root(obj, channels_for(obj, basis_of(obj, start, obj.rotation_mode) @ placement.root_offset) | move)
    return start | move


def off_root(obj: Object, channels: Snapshot) -> Snapshot:
    """Where the object must stand for its rig to be shown as at `channels`, once the Root bone is posed again."""
    offset = placement_of(obj).root_offset
    if is_identity(offset):
        return channels
    return channels_for(obj, basis_of(obj, channels, obj.rotation_mode) @ np.linalg.inv(offset))


def parent_inverse(obj: Object) -> Rows | None:
    return array_of(obj.matrix_parent_inverse).tolist() if obj.parent else None


def space_of(obj: Object) -> Array:
    if obj.parent is None:
        return IDENTITY
    if obj.constraints:
        return array_of(obj.parent.matrix_world @ obj.matrix_parent_inverse)
    return array_of(obj.matrix_world @ obj.matrix_basis.inverted_safe())  # this also holds under a bone or a vertex


def basis_of(obj: Object, channels: Snapshot, mode: str) -> Array:
    if mode == "QUATERNION":
        rotation = Quaternion(channels["rotation_quaternion"]).normalized()
    elif mode == "AXIS_ANGLE":
        rotation = Quaternion(channels["rotation_axis_angle"][1:], channels["rotation_axis_angle"][0])
    else:
        rotation = Euler(channels["rotation_euler"], mode).to_quaternion()
    location = np.add(channels["location"], obj.delta_location[:]).tolist()
    return array_of(
        Matrix.LocRotScale(location, delta_rotation(obj) @ rotation.to_matrix(), obj.scale * obj.delta_scale)
    )


def channels_for(obj: Object, basis: Array) -> Snapshot:
    transform = TransformBinding(obj, local_transform(obj), np.eye(4)[None], basis[None])
    channels = transform.channels(basis[None, :3, 3], np.eye(3)[None], slice(1), 0.0)
    return {path: values[0].tolist() for path, values, *_ in channels}


def is_identity(matrix: Any) -> bool:
    return np.array_equal(matrix, np.eye(4))


def has_own_transform_keys(obj: Object) -> bool:
    """Those say where it starts, and would win over any other start."""
    curves = compat.curves_of(*user_animation(obj))
    return any(curve.data_path in transform_paths(obj) for curve in curves)
