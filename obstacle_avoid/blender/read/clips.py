"""Sampling actions into clips."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action

from ...animation.characters.clips import Clip, Source
from ...animation.characters.skeleton import Poses, moved_whole
from ...animation.transforms import rest_value, rotation_matrices
from ...maths.arrays import Array
from ...maths.rotations import aligned
from ...maths.transforms import composed
from .. import compat, snapshots
from ..transforms import transform_paths
from ..write.records import user_animation
from .bones import Poser

CLIP_FPS = "obstacle_avoid_fps"  # on a gait that keeps its pace at any frame rate
POSES_PER_CYCLE = 48
MAX_POSES = 300
STILL = 1e-4  # by which an exporter's keys for a still object may differ
Curves = dict[str, list[Any]]  # by data path


class Keyed(NamedTuple):
    """What an action keys on an armature."""

    source: Source
    bones: Curves
    own: Curves  # on the object, if they are part of the clip, as in a take of an FBX
    fit: float  # the share of its bone curves that the armature has a use for

    @property
    def has_root_motion(self) -> bool:
        """On the object."""
        times = np.linspace(self.source.first, self.source.last, 5).tolist()
        return any(np.ptp([*map(curve.evaluate, times)]) > STILL for own in self.own.values() for curve in own)


def keyed_by(action: Action | None, poser: Poser) -> Keyed:
    """In whichever slot moves most of the bones."""
    known, best = {path for bone in poser.bones for path in bone.paths}, Keyed(Source(None, 0, 0, 1), {}, {}, 0)
    for slot, curves in compat.curves_by_slot(action).items() if action else ():
        by_path: Curves = {}
        for curve in curves:
            by_path.setdefault(curve.data_path, []).append(curve)
        bones = {path: own for path, own in by_path.items() if path in known}
        if action and len(bones) > len(best.bones):
            first, last = range_of(bones)
            # Keys that the user has put on the object land in the same action, but seldom span just the same frames.
            own = {path: by_path[path] for path in object_paths(poser.armature) if path in by_path}
            is_take = own and np.allclose(range_of(own), (first, last), atol=0.5)
            ends = (action.frame_start, action.frame_end) if action.use_frame_range else (first, last)
            fit = len(bones) / sum(path.startswith("pose.bones") for path in by_path)
            best = Keyed(
                Source(action, slot, ends[0], ends[1], action.get(CLIP_FPS)), bones, own if is_take else {}, fit
            )
    return best


def range_of(curves: Curves) -> tuple[float, float]:
    ends = [end for own in curves.values() for curve in own for end in curve.range()]
    return min(ends), max(ends)


def sample_clips(poser: Poser, keyed: Sequence[Keyed]) -> list[Clip]:
    """Every clip gets every path that any of them moves, so that they can be blended."""
    armature, playing = poser.armature, keyed_by(user_animation(poser.armature)[0], poser)
    paths = list(dict.fromkeys(path for own in keyed for path in own.bones))
    if any(own.has_root_motion for own in keyed):
        paths += [path for root in poser.roots for path in root.paths if path not in paths]
    # Where the playing action has left a bone says nothing of where a clip that does not key it wants it.
    unkeyed = {
        path: rest_value(path) if path in playing.bones else snapshots.value_at(armature, path) for path in paths
    }
    # The object is taken to stand as the playing take has it now, or else as the first clip begins.
    clips, shown = [], object_matrices(armature, playing.own, [playhead()]) if playing.own else None
    for own in keyed:
        first, last = own.source.first, own.source.last
        times = np.linspace(first, last, min(max(POSES_PER_CYCLE, round(last - first)), MAX_POSES) + 1).tolist()
        poses = sampled_poses(own.bones, unkeyed, times)
        if own.has_root_motion:
            matrices = object_matrices(armature, own.own, times)
            shown = matrices[:1] if shown is None else shown
            poses = moved_whole(poses, poser.roots, np.linalg.inv(shown) @ matrices)
        clips.append(Clip(own.source, poses))
    return clips


def sampled_poses(curves: Curves, unkeyed: dict[str, Any], times: list[float]) -> Poses:
    poses = {path: np.tile(np.array(value, float), (len(times), 1)) for path, value in unkeyed.items()}
    for path, own in curves.items():
        for curve in own:
            poses[path][:, curve.array_index] = list(map(curve.evaluate, times))
        if path.endswith("quaternion"):
            poses[path] = aligned(poses[path], poses[path][0])
    return poses


def playhead() -> float:
    scene: Any = bpy.context.scene
    return float(scene.frame_current_final)


def object_paths(armature: Any) -> tuple[str, ...]:
    return *transform_paths(armature), "scale"


def object_matrices(armature: Any, curves: Curves, times: list[float]) -> Array:
    location, rotation, scale = sampled_poses(
        curves, snapshots.capture(armature, object_paths(armature)), times
    ).values()
    return composed(location, rotation_matrices(armature.rotation_mode, rotation), scale)
