"""Retiming a walk cycle by the distance travelled, so that a character does not skate."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any

import numpy as np
from bpy.types import Action, Object

from ..errors import SetupError
from ..maths.arrays import Array
from ..maths.polylines import sampled, smoothed
from ..maths.vectors import lengths
from ..sim.motion import AgentMotion
from ..sim.shot import AgentSpec
from . import snapshots, versions
from .channels import Channel, Performance, aligned
from .fitting import AXES, yaw_of
from .gait import Gait, measure_gait, skins_of
from .meshes import array_of
from .roles import Family
from .settings import settings_of

POSES_PER_CYCLE = 60
BONE_CHANNEL = re.compile(r'pose\.bones\[".*"\]\.(location|scale|rotation_(euler|quaternion|axis_angle))')
IDLE_BELOW = 0.15  # of its pace, under which an agent blends into its idle
BLEND_TIME = 0.12  # seconds
TOLERANCE = 5e-4


@dataclass(frozen=True)
class Cycle:
    poses: dict[str, Array]  # evenly spaced rows for each data path; the last closes the cycle
    frames: float


@dataclass(frozen=True)
class Walk:
    armature: Object
    walk: Cycle
    idle: Cycle | None
    covered: Array  # the distance from the start of the cycle to each pose
    phase: float
    pace: float
    fps: float

    def performance(self, motion: AgentMotion, index: int, frames: slice) -> Performance:
        past = slice(frames.stop)
        steps = lengths(np.diff(motion.position[past, index, :2], axis=0, prepend=motion.position[:1, index, :2]))
        distance = ((np.cumsum(steps) + self.phase * self.covered[-1]) % self.covered[-1])[frames]
        values = {path: sampled(rows, self.covered, distance) for path, rows in self.walk.poses.items()}
        if self.idle:
            standing = np.clip(1 - motion.speed[past, index, None] / (IDLE_BELOW * self.pace), 0, 1)
            weight = smoothed(standing, BLEND_TIME * self.fps).clip(0, 1)[frames] if len(standing) > 1 else standing
            time = (np.arange(len(steps))[frames] / self.idle.frames + self.phase) % 1
            for path, rows in self.idle.poses.items():
                idle = sampled(rows, np.linspace(0, 1, len(rows)), time)
                if path.endswith("quaternion") and rows[0] @ self.walk.poses[path][0] < 0:
                    idle = -idle
                values[path] += (idle - values[path]) * weight
        return Performance(self.armature, [Channel(path, rows, TOLERANCE) for path, rows in values.items()])


def armature_of(actor: Object, family: Family) -> Object | None:
    return next((obj for obj in family.with_descendants(actor) if obj.type == "ARMATURE"), None)


def bone_curves(action: Action, armature: Object) -> dict[str, list[Any]]:
    """The curves of whichever slot moves most of this armature's bones, by data path."""
    best: dict[str, list[Any]] = {}
    for curves in versions.curves_by_slot(action):
        found: dict[str, list[Any]] = {}
        for curve in curves:
            if BONE_CHANNEL.fullmatch(curve.data_path) and snapshots.value_at(armature, curve.data_path) is not None:
                found.setdefault(curve.data_path, []).append(curve)
        best = max(best, found, key=len)
    return best


def cycles_of(armature: Object, actions: list[Action]) -> list[Cycle]:
    """Every cycle gets every path that any of them moves, so that they can be blended."""
    keyed = [bone_curves(action, armature) for action in actions]
    paths = list(dict.fromkeys(path for curves in keyed for path in curves))
    cycles = []
    for action, curves in zip(actions, keyed):
        first, last = action.frame_range[:]
        times = np.linspace(first, last, max(POSES_PER_CYCLE, round(last - first)) + 1).tolist()
        poses = {path: np.tile(snapshots.value_at(armature, path), (len(times), 1)) for path in paths}
        for path, own in curves.items():
            for curve in own:
                poses[path][:, curve.array_index] = [curve.evaluate(time) for time in times]
            if path.endswith("quaternion"):
                poses[path] = aligned(poses[path], poses[path][0])
        cycles.append(Cycle(poses, max(last - first, 1)))
    return cycles


def gait_of(actor: Object, armature: Object, cycle: Cycle, family: Family) -> Gait | None:
    return measure_gait(armature, skins_of(armature, family.with_descendants(actor)), cycle.poses)


def faces_along(actor: Object, gait: Gait) -> bool:
    yaw = yaw_of(actor, array_of(actor.matrix_world))
    return bool(gait.direction[:2] @ (math.cos(yaw), math.sin(yaw)) > 0.7)


class WalkReader:
    """Copies of one character are measured once."""

    def __init__(self, family: Family, fps: float) -> None:
        self.family, self.fps = family, fps
        self._known: dict[tuple[Any, ...], tuple[list[Cycle], Array | None]] = {}

    def read(self, actor: Object, spec: AgentSpec) -> Walk | None:
        settings = settings_of(actor)
        if settings.walk_action is None:
            return None
        armature = armature_of(actor, self.family)
        if armature is None or armature.library:
            raise SetupError(
                f'"{actor.name}" has a walk cycle but no armature that can be keyed. Clear its Walk setting'
            )
        scale = armature.matrix_world.median_scale
        key = armature.data, settings.walk_action, settings.idle_action, settings.forward_axis
        if key not in self._known:
            cycles = cycles_of(armature, list(filter(None, key[1:3])))
            gait = gait_of(actor, armature, cycles[0], self.family)
            self._known[key] = cycles, gait.steps / scale if gait and faces_along(actor, gait) else None
        (walk, *idle), steps = self._known[key]
        if not walk.poses or (steps is None and not settings.stride):
            raise SetupError(
                f'"{actor.name}" has a walk cycle, "{settings.walk_action.name}", in which no foot pushes backward. '
                "Check its Forward Axis, choose a cycle that walks on the spot, or set Stride"
            )
        steps = np.ones(len(next(iter(walk.poses.values()))) - 1) if steps is None else steps * scale
        covered = np.concatenate([[0], np.cumsum(steps)]) * (settings.stride / steps.sum() if settings.stride else 1)
        pace = max(spec.top_speed, 1e-9)
        return Walk(armature, walk, idle[0] if idle else None, covered, spec.seed / 2**32, pace, self.fps)


def adopt_cycles(actor: Object, family: Family) -> None:
    """Fill in a character's Walk, Idle and Forward Axis from the actions that came with it."""
    settings, armature = settings_of(actor), armature_of(actor, family)
    if settings.walk_action or not (armature and armature.animation_data):
        return
    animation = armature.animation_data
    actions = list(
        filter(None, [animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)])
    )
    idles = [action for action in actions if re.search("idle|stand|survey", action.name, re.IGNORECASE)]
    walks = sorted(
        (action for action in actions if action not in idles), key=lambda action: "walk" not in action.name.lower()
    )
    # An action that runs for long is a performance and not a cycle.
    if walks and walks[0].frame_range.y - walks[0].frame_range.x <= 4 * POSES_PER_CYCLE:
        cycle = cycles_of(armature, walks[:1])[0]
        if gait := gait_of(actor, armature, cycle, family):
            settings.walk_action, settings.idle_action = walks[0], next(iter(idles), None)
            if settings.forward_axis == "AUTO" and not faces_along(actor, gait):
                along = gait.direction @ array_of(actor.matrix_world)[:3, :3]
                settings.forward_axis = max(AXES, key=lambda name: along[AXES[name][0]] * AXES[name][1])
