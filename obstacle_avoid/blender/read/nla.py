"""The user's NLA strips, sampled so that they can be baked over the walking. A bake's action would hide them."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from bpy.types import Object

from ...animation.characters.character import Character
from ...animation.characters.layers import Layer
from ...animation.characters.skeleton import Poses
from ...maths.arrays import Array
from .. import compat


def layers_of(
    actor: Object, armature: Object, character: Character, own_clips: Collection[Any], frames: range
) -> tuple[list[Layer], list[str]]:
    """From the bottom up, with warnings. Strips of the character's own clips are what the bake replaces."""
    animation, layers, warnings = armature.animation_data, [], []
    tracks: Any = animation.nla_tracks if animation and animation.use_nla else ()
    for strips in ([own for own in track.strips if not own.mute] for track in tracks if not track.mute):
        for number, strip in enumerate(strips):
            where = f'"{actor.name}" has an NLA strip, "{strip.name}", that'
            if strip.type != "CLIP":
                warnings.append(f"{where} is a transition or a meta strip, so the bake hides it. Use Blend In and Out")
            elif strip.action not in own_clips:
                following = strips[number + 1].frame_start if strip != strips[-1] else np.inf
                layer = layer_of(strip, character, np.array(frames, float), number == 0, following)
                layers += [layer] if layer.poses else []
                on_legs = any(path in layer.poses for leg in character.legs for path in leg.control.paths)
                if on_legs and layer.blend_type == "REPLACE" and layer.influence.any():
                    warnings.append(f"{where} moves its legs, so its feet may slide. Delete those channels, or mute it")
    return layers, warnings


def layer_of(strip: Any, character: Character, frames: Array, is_first: bool, following: float) -> Layer:
    start, end, holds = strip.frame_start, strip.frame_end, strip.extrapolation
    is_on = (frames >= start) | (is_first and holds == "HOLD")
    is_on &= ((frames <= end) | (holds != "NOTHING")) & (frames < following)
    frames = frames.clip(start, end)
    poses = poses_at(strip, character, action_times(strip, frames).tolist())
    if strip.use_animated_influence:
        influence = controlled(strip, "influence", frames).clip(0, 1)
    else:
        ramps = (frames - start, strip.blend_in), (end - frames, strip.blend_out)
        influence = np.minimum.reduce([np.ones(len(frames)), *(own / length for own, length in ramps if length)])
    return Layer(poses, influence * is_on, strip.blend_type)


def action_layer(armature: Object, character: Character, frames: range) -> Layer | None:
    """The action that is playing."""
    animation = armature.animation_data
    return Layer(poses_at(animation, character, frames), np.ones(len(frames))) if animation else None


def poses_at(user: Any, character: Character, times: Sequence[float]) -> Poses:
    """Of the action that a strip or animation data plays."""
    poses = Poses()
    for curve in compat.curves_of(user.action, compat.slot_handle(user)):
        if (columns := character.columns.get(curve.data_path)) and not curve.mute:
            rows = poses.setdefault(curve.data_path, np.full((len(times), columns.stop - columns.start), np.nan))
            rows[:, curve.array_index] = list(map(curve.evaluate, times))
    return poses


def action_times(strip: Any, frames: Array) -> Array:
    first, last = strip.action_frame_start, strip.action_frame_end
    length = max(last - first, 1)
    if strip.use_animated_time:
        times = controlled(strip, "strip_time", frames)
        return (times - first) % length if strip.use_animated_time_cyclic else times
    played = (frames - strip.frame_start) / strip.scale
    played -= length * np.minimum(played // length, math.ceil(strip.repeat) - 1)  # it ends on its last pose
    return last - played if strip.use_reverse else first + played


def controlled(strip: Any, name: str, frames: Array) -> Array:
    curve = strip.fcurves.find(name)
    is_keyed = curve and curve.keyframe_points
    return np.array([curve.evaluate(frame) if is_keyed else getattr(strip, name) for frame in frames.tolist()])
