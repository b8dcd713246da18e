"""From an agent's clip settings to its CharacterBinding."""

from __future__ import annotations

from functools import cached_property
from typing import Any

import numpy as np
from bpy.types import Object

from ...animation.agents import AgentBinding
from ...animation.characters.binding import CharacterBinding
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import rotations_about, scale_of
from ...sim.shot import AgentSpec
from .. import snapshots
from ..meshes import array_of
from ..properties import ObjectSettings, settings_of
from ..roles import Hierarchy
from .bones import Poser, armature_of, shown_objects, skins_of
from .clips import object_paths
from .nla import action_layer, layers_of
from .preparing import Choice, Gauge, Prepared, prepared


class CharacterReader:
    """Copies of one character are measured once."""

    def __init__(self, hierarchy: Hierarchy, frames: range, fps: float) -> None:
        self.hierarchy, self.frames, self.fps, self.warnings = hierarchy, frames, fps, list[str]()
        self._known: dict[tuple[Any, ...], list[tuple[snapshots.Snapshot, Prepared]]] = {}

    def read(self, spec: AgentSpec, agent: AgentBinding) -> CharacterBinding | None:
        actor = agent.transform.owner
        settings = settings_of(actor)
        at_stops = [
            (i, stop.action) for i, stop in enumerate(settings.stops) if stop.action and settings.goal == "STOPS"
        ]
        if settings.walk_action is None and not at_stops:
            return None
        armature = keyable_armature(actor, armature_of(actor, self.hierarchy), [stop for stop, _ in at_stops])
        uses_strips = settings.cycle_output == "STRIPS" and settings.walk_action is not None
        check_playable(actor, armature, uses_strips)
        placement, is_timed = placement_of(armature, agent), spec.flies or settings.walk_action is None
        faster = [(gait.action, gait.stride) for gait in settings.gaits if gait.action and not is_timed]
        gaits = [(settings.walk_action, settings.stride), *faster]
        choice = Choice(
            tuple((action, round(stride / scale_of(placement), 5)) for action, stride in gaits),
            settings.idle_action,
            tuple(at_stops),
            is_timed,
            plants_feet(settings),
        )
        character, _, keys_object = self._prepared(actor, armature, placement, choice)
        own_clips = {choice.idle, *dict(gaits), *dict(at_stops).values()}
        layers, warnings = layers_of(actor, armature, character, own_clips, self.frames)
        self.warnings += warnings
        base = None if settings.walk_action else action_layer(armature, character, self.frames)
        loose = object_paths(armature) if armature != actor else ("scale",) * uses_strips
        held = snapshots.capture(armature, loose if keys_object else ())
        return CharacterBinding(armature, character, spec, placement, self.fps, base, layers, held, uses_strips)

    def _prepared(self, actor: Object, armature: Object, placement: Array, choice: Choice) -> Prepared:
        skins = skins_of(armature, self.hierarchy.with_descendants(actor), self._shown)
        orientation = (placement[:3, :3] / scale_of(placement)).round(3).flat
        modes = (bone.rotation_mode for bone in armature.pose.bones) if armature.pose else ()
        known = self._known.setdefault(
            (armature.data, *(skin.data for skin in skins), *orientation, *modes, choice), []
        )
        for values, own in known:
            if snapshots.capture(armature, own.unkeyed) == values:
                return own
        own = prepared(actor, Gauge(Poser(armature, skins), placement), choice)
        known.append((snapshots.capture(armature, own.unkeyed), own))
        if choice.plants and not own.character.legs:
            self.warnings.append(
                f'The legs of "{actor.name}" were not found, so its feet are not planted. Each foot needs two '
                "bones over it or an IK control, and skin that is weighted to it. Untick Plant Feet to leave it so"
            )
        return own

    @cached_property
    def _shown(self) -> set[Object]:
        return shown_objects()


def plants_feet(settings: ObjectSettings) -> bool:
    walks = settings.walk_action is not None and settings.movement == "WALK"
    return walks and settings.use_planting and settings.cycle_output == "KEYS"


def keyable_armature(actor: Object, armature: Object | None, stops: list[int]) -> Object:
    if armature is None or armature.library:
        has_walk = settings_of(actor).walk_action
        what, setting = ("a walk cycle", "Walk") if has_walk else (f"an action at stop {stops[0] + 1}", "Action")
        raise SetupError(f'"{actor.name}" has {what} but no armature that can be keyed. Clear its {setting} setting')
    return armature


def check_playable(actor: Object, armature: Any, uses_strips: bool) -> None:
    if armature.data.pose_position == "REST":
        raise SetupError(f'"{actor.name}" has its armature in Rest Position, where no clip plays. Choose Pose Position')
    if uses_strips and armature.animation_data and not armature.animation_data.use_nla:
        raise SetupError(
            f'"{actor.name}" has its NLA switched off, so strips would not play. Tick it in the NLA editor'
        )


def placement_of(armature: Object, agent: AgentBinding) -> Array:
    """From the armature's space to the agent's, with x ahead and its feet at the origin."""
    transform, to_agent = agent.transform, np.eye(4)
    unbaked = transform.space[0] @ transform.basis[0]
    to_agent[:3, :3] = rotations_about(2, -agent.yaw[0])
    to_agent[:3, 3] = to_agent[:3, :3] @ (agent.offset[0] - unbaked[:3, 3])
    return to_agent @ unbaked @ array_of(transform.owner.matrix_world.inverted_safe() @ armature.matrix_world)
