"""Sampling a character's walk and idle actions into clips."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ...animation.clips import Clip, WalkBinding
from ...animation.transforms import aligned
from ...errors import SetupError
from ...maths.arrays import Array
from ...sim.shot import AgentSpec
from .. import compat, snapshots
from ..meshes import array_of
from ..properties import settings_of
from ..roles import Hierarchy
from .fitting import yaw_of
from .gait import Gait, measure_gait, skins_of

POSES_PER_CYCLE = 60
BONE_CHANNEL = re.compile(r'pose\.bones\[".*"\]\.(location|scale|rotation_(euler|quaternion|axis_angle))')


def armature_of(actor: Object, hierarchy: Hierarchy) -> Object | None:
    return next((obj for obj in hierarchy.with_descendants(actor) if obj.type == "ARMATURE"), None)


def bone_curves(action: Action, armature: Object) -> dict[str, list[Any]]:
    """The curves of whichever slot moves most of this armature's bones, by data path."""
    best: dict[str, list[Any]] = {}
    for curves in compat.curves_by_slot(action):
        found: dict[str, list[Any]] = {}
        for curve in curves:
            if BONE_CHANNEL.fullmatch(curve.data_path) and snapshots.value_at(armature, curve.data_path) is not None:
                found.setdefault(curve.data_path, []).append(curve)
        best = max(best, found, key=len)
    return best


def sample_clips(armature: Object, actions: Sequence[Action | None]) -> list[Clip]:
    """Every cycle gets every path that any of them moves, so that they can be blended. None holds the present pose."""
    keyed = [bone_curves(action, armature) if action else {} for action in actions]
    paths = list(dict.fromkeys(path for curves in keyed for path in curves))
    clips = []
    for action, curves in zip(actions, keyed):
        first, last = range_of(action, curves)
        times = np.linspace(first, last, max(POSES_PER_CYCLE, round(last - first)) + 1).tolist()
        poses = {path: np.tile(snapshots.value_at(armature, path), (len(times), 1)) for path in paths}
        for path, own in curves.items():
            for curve in own:
                poses[path][:, curve.array_index] = [curve.evaluate(time) for time in times]
            if path.endswith("quaternion"):
                poses[path] = aligned(poses[path], poses[path][0])
        clips.append(Clip(poses, max(last - first, 1)))
    return clips


def range_of(action: Action | None, curves: dict[str, list[Any]]) -> tuple[float, float]:
    """That of the bones' keys, since the user's keys on the object itself land in the same action."""
    if action and action.use_frame_range:
        return action.frame_start, action.frame_end
    ends = [end for own in curves.values() for curve in own for end in curve.range()]
    return min(ends, default=0), max(ends, default=1)


def gait_of(actor: Object, armature: Object, clip: Clip, hierarchy: Hierarchy) -> Gait | None:
    return measure_gait(armature, skins_of(armature, hierarchy.with_descendants(actor)), clip.poses)


def faces_along(actor: Object, gait: Gait) -> bool:
    yaw = yaw_of(actor, array_of(actor.matrix_world))
    return bool(gait.direction[:2] @ (math.cos(yaw), math.sin(yaw)) > 0.7)


class WalkReader:
    """Copies of one character are measured once."""

    def __init__(self, hierarchy: Hierarchy, fps: float) -> None:
        self.hierarchy, self.fps = hierarchy, fps
        self._known: dict[tuple[Any, ...], tuple[list[Clip], Array | None]] = {}

    def read(self, actor: Object, spec: AgentSpec) -> WalkBinding | None:
        settings = settings_of(actor)
        at_stops = {i: own.action for i, own in enumerate(settings.stops) if own.action and settings.goal == "STOPS"}
        if settings.walk_action is None and not at_stops:
            return None
        armature = armature_of(actor, self.hierarchy)
        if armature is None or armature.library:
            what, setting = (
                ("a walk cycle", "Walk")
                if settings.walk_action
                else (f"an action at stop {min(at_stops) + 1}", "Action")
            )
            raise SetupError(
                f'"{actor.name}" has {what} but no armature that can be keyed. Clear its {setting} setting'
            )
        for index, action in at_stops.items():
            if not bone_curves(action, armature):
                raise SetupError(
                    f'"{actor.name}" has an action at stop {index + 1}, "{action.name}", that moves none of its bones. '
                    "Choose one that was made for its armature"
                )
        scale = armature.matrix_world.median_scale
        actions = [settings.walk_action, settings.idle_action, *at_stops.values()]
        if (key := (armature.data, settings.forward_axis, *actions)) not in self._known:
            clips = sample_clips(armature, actions)
            gait = gait_of(actor, armature, clips[0], self.hierarchy) if settings.walk_action else None
            self._known[key] = clips, gait.steps / scale if gait and faces_along(actor, gait) else None
        (walk, idle, *others), steps = self._known[key]
        if settings.walk_action and (not walk.poses or (steps is None and not settings.stride)):
            raise SetupError(
                f'"{actor.name}" has a walk cycle, "{settings.walk_action.name}", in which no foot pushes backward. '
                "Check its Forward Axis, choose a cycle that walks on the spot, or set Stride"
            )
        steps = np.ones(len(next(iter(walk.poses.values()))) - 1) if steps is None else steps * scale
        covered = np.concatenate([[0], np.cumsum(steps)]) * (settings.stride / steps.sum() if settings.stride else 1)
        max_speed = max(spec.top_speed, 1e-9)
        idling, by_stop = idle if settings.idle_action else None, dict(zip(at_stops, others))
        return WalkBinding(armature, walk, idling, covered, spec.seed / 2**32, max_speed, self.fps, by_stop)
