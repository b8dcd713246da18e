"""The NLA tracks of a bake, each with one strip that spans the shot."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from itertools import count
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Action, Object

from ...animation.channels import Strip
from ...maths.arrays import Array
from .. import compat
from .fcurves import write_linear

SHARED_MARK = "obstacle_avoid_shared"  # on an action that bakes have made for their strips


class Factors(NamedTuple):
    """An action by whose values a strip multiplies those under it."""

    action: Action
    slot: int


def tracks_of(obj: Object) -> Any:
    return obj.animation_data.nla_tracks if obj.animation_data else ()


def add_tracks(obj: Any, strips: Iterable[Strip | Factors], frames: range) -> list[str]:
    """Above all others. Returns their names."""
    tracks, names = obj.animation_data.nla_tracks, []
    for own in strips:
        names.append(next(name for number in count(1) if (name := f"Avoid {number}") not in tracks))
        track = tracks.new(prev=tracks[-1] if tracks else None)
        track.name = names[-1]
        strip = track.strips.new(own.action.name, frames.start, own.action)
        compat.assign(strip, own.action, own.slot)
        strip.frame_end, strip.use_sync_length = max(frames[-1], frames.start + 1), False
        if isinstance(own, Factors):
            strip.blend_type = "MULTIPLY"
            continue
        strip.use_animated_time = strip.use_animated_influence = True
        for name, keys in (("strip_time", own.times), ("influence", own.influences)):
            curve = strip.fcurves.find(name)
            curve.keyframe_points.clear()
            write = insert_densely if obj.override_library else write_linear
            write(curve, np.add(keys, (frames.start, 0)).astype("f4").ravel())
    return names


def insert_densely(curve: Any, frames_and_values: Array) -> None:
    """On an override, a strip's keys can be inserted, but not changed or made linear. So each frame gets one."""
    frames, values = frames_and_values.reshape(-1, 2).T
    every = np.union1d(frames, np.arange(frames[0], frames[-1]))
    for frame, value in zip(every.tolist(), np.interp(every, frames, values).tolist()):
        curve.keyframe_points.insert(frame, value, options={"FAST"})
    curve.update()


def remove_tracks(obj: Object, names: Collection[str]) -> None:
    for track in [own for own in tracks_of(obj) if own.name in names]:
        tracks_of(obj).remove(track)


def delete_unshared_actions() -> None:
    bpy.data.batch_remove([action for action in bpy.data.actions if not action.users and action.get(SHARED_MARK)])
