"""The bakes that a retake goes on from."""

from __future__ import annotations

import json

import numpy as np
from bpy.types import Object, Scene

from ...animation.agents import AgentBinding
from ...animation.cars import CarBinding
from ...animation.visibility import HIDING_PATHS
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import composed
from ...sim.retakes.takes import Take
from ..properties import settings_of
from ..write.baked_keys import baked_values
from ..write.debug_views import saved_debug_view
from ..write.outcomes import outcome_of
from ..write.records import is_baked
from ..write.starts import placement_of
from .replays import baked_transform
from .trailers import baked_swings


def check_retake(scene: Scene, actors: list[Object], from_frame: int) -> None:
    if not scene.frame_start <= from_frame <= scene.frame_end or from_frame % 1:
        raise SetupError(
            f'"{scene.name}" has no frame {from_frame} to bake from. '
            f"Choose one from {scene.frame_start} to {scene.frame_end}"
        )
    for actor in actors:
        if not is_baked(actor):
            raise SetupError(
                f'"{actor.name}" has no bake to go on from. Bake it first, with Selected Only to keep the others'
            )
        if (first := placement_of(actor).frame) < scene.frame_start:
            raise SetupError(
                f'"{actor.name}" was baked from frame {first:.0f}, and would lose its keys before frame '
                f"{scene.frame_start}. Set the scene's Start back, and use a Preview Range to watch a part"
            )
        if baked_transform(actor, np.array([from_frame])) is None:
            raise SetupError(
                f'"{actor.name}" has no baked keys for its location and rotation to go on from. '
                "Give it the rotation mode that it was baked with, or bake it from the start"
            )


def was_hidden_by_bake(actor: Object) -> bool:
    return any(path in json.loads(settings_of(actor).bake.rest) for path in HIDING_PATHS)


def take_of(binding: AgentBinding | CarBinding, origin: Array, frames: Array) -> Take:
    actor = binding.transform.owner
    keys, views = baked_transform(actor, frames), saved_debug_view(actor)
    assert keys
    switches = [baked_values(actor, path, 1, frames) for path in HIDING_PATHS] if was_hidden_by_bake(actor) else []
    is_hidden = np.any([np.zeros(len(frames)), *(switch[:, 0] for switch in switches if switch is not None)], axis=0)
    blank = np.zeros_like(next(iter(views.values()))) if views else None
    view = np.array([views.get(frame, blank) for frame in frames.tolist()]) if views else None
    take = Take(*binding.motion_from(*keys, origin), is_hidden, outcome_of(actor), view)
    if isinstance(binding, AgentBinding):
        return take
    cars = composed(take.position, take.rotation)
    return take._replace(
        trailers=tuple(trailer.frames_from(cars, baked_swings(trailer.owner, frames)) for trailer in binding.trailers)
    )
