"""From an agent's clip settings to its CharacterBinding."""

from __future__ import annotations

from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Action, Object

from ...animation.agents import AgentBinding
from ...animation.characters.binding import CharacterBinding
from ...animation.characters.character import Character, Layout, Measured
from ...animation.characters.clips import Clip, closed, travelling_paths
from ...animation.characters.gaits import measure_travel
from ...animation.characters.legs import find_feet, find_legs
from ...animation.characters.params import PARAMS
from ...animation.characters.skeleton import Poses, moved_whole
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import rotations_about, scale_of, transformed
from ...maths.vectors import lengths
from ...sim.shot import AgentSpec
from .. import snapshots
from ..meshes import array_of
from ..properties import ObjectSettings, settings_of
from ..roles import Hierarchy
from ..transforms import transform_paths
from .bones import Poser, armature_of, shown_objects, skins_of
from .clips import keyed_by, sample_clips
from .nla import layers_of

LEAST_FORWARD = 0.7  # the cosine between the way that a clip walks and the Forward Axis


class Choice(NamedTuple):
    """All that a Character depends on, besides its model."""

    gaits: tuple[tuple[Action | None, float], ...]  # each with its Stride, in the armature's space
    idle: Action | None
    at_stops: tuple[Action, ...]
    is_timed: bool  # so its cycle plays by time, and is not measured
    plants: bool


class Prepared(NamedTuple):
    character: Character
    at_stops: list[Clip]
    moves_object: bool


class CharacterReader:
    """Copies of one character are measured once."""

    def __init__(self, hierarchy: Hierarchy, frames: range, fps: float) -> None:
        self.hierarchy, self.frames, self.fps, self.warnings = hierarchy, frames, fps, list[str]()
        self._known: dict[tuple[Any, ...], Prepared] = {}
        self._shown: set[Object] = set()

    def read(self, spec: AgentSpec, agent: AgentBinding) -> CharacterBinding | None:
        actor = agent.transform.owner
        settings = settings_of(actor)
        at_stops = {i: own.action for i, own in enumerate(settings.stops) if own.action and settings.goal == "STOPS"}
        if settings.walk_action is None and not at_stops:
            return None
        armature = keyable_armature(actor, armature_of(actor, self.hierarchy), list(at_stops))
        self._shown = self._shown or shown_objects()
        skins = skins_of(armature, self.hierarchy.with_descendants(actor), self._shown)
        placement = placement_of(armature, agent)
        scale, is_timed = scale_of(placement), spec.flies or settings.walk_action is None
        gaits = [
            (settings.walk_action, settings.stride),
            *((own.action, own.stride) for own in settings.gaits if own.action),
        ]
        choice = Choice(
            tuple((action, round(stride / scale, 5)) for action, stride in gaits[: 1 if is_timed else None]),
            settings.idle_action,
            tuple(at_stops.values()),
            is_timed,
            plants_feet(settings),
        )
        key = armature.data, *(own.data for own in skins), *(placement[:3, :3] / scale).round(3).flat, choice
        if key not in self._known:
            self._known[key] = prepared(actor, Poser(armature, skins), placement, choice, list(at_stops))
            if choice.plants and not self._known[key].character.legs:
                self.warnings.append(
                    f'The legs of "{actor.name}" were not found, so its feet are not planted. Each foot needs two '
                    "bones over it or an IK control, and skin that is weighted to it. Untick Plant Feet to leave it so"
                )
        character, clips, moves_object = self._known[key]
        layers, warnings = layers_of(actor, armature, character, {choice.idle, *dict(gaits)}, self.frames)
        self.warnings += warnings
        held = snapshots.capture(armature, transform_paths(armature)) if moves_object and armature != actor else {}
        uses_strips = settings.cycle_output == "STRIPS"
        return CharacterBinding(
            armature, character, spec, placement, self.fps, dict(zip(at_stops, clips)), layers, held, uses_strips
        )


def plants_feet(settings: ObjectSettings) -> bool:
    walks = settings.walk_action is not None and settings.movement == "WALK"
    return walks and settings.use_planting and settings.cycle_output == "KEYS"


def keyable_armature(actor: Object, armature: Object | None, stops: list[int]) -> Object:
    if armature is None or armature.library:
        has_walk = settings_of(actor).walk_action
        what, setting = ("a walk cycle", "Walk") if has_walk else (f"an action at stop {stops[0] + 1}", "Action")
        raise SetupError(f'"{actor.name}" has {what} but no armature that can be keyed. Clear its {setting} setting')
    return armature


def placement_of(armature: Object, agent: AgentBinding) -> Array:
    """From the armature's space to the agent's, with x ahead and its feet at the origin."""
    transform, to_agent = agent.transform, np.eye(4)
    unbaked = transform.space[0] @ transform.basis[0]
    to_agent[:3, :3] = rotations_about(2, -agent.yaw[0])
    to_agent[:3, 3] = to_agent[:3, :3] @ (agent.offset[0] - unbaked[:3, 3])
    return to_agent @ unbaked @ array_of(transform.owner.matrix_world.inverted_safe() @ armature.matrix_world)


def prepared(actor: Object, poser: Poser, placement: Array, choice: Choice, stops: list[int]) -> Prepared:
    actions, count = [*(action for action, _ in choice.gaits), choice.idle, *choice.at_stops], len(choice.gaits)
    keyed = [keyed_by(action, poser) for action in actions]
    uses = ["a walk cycle", *["a gait"] * (count - 1), "an idle", *(f"an action at stop {own + 1}" for own in stops)]
    for action, own, use in zip(actions, keyed, uses):
        if action and not own.bones:
            raise SetupError(
                f'"{actor.name}" has {use}, "{action.name}", that moves none of its bones. '
                "Choose one that was made for its armature"
            )
    clips = sample_clips(poser, keyed)
    cycles, idle, at_stops = list(map(closed, clips[:count])), closed(clips[count]), clips[count + 1 :]
    upright, height, gaits, feet, legs = np.eye(4), 1.0, [Measured(cycles[0])], [], []
    if not choice.is_timed:
        upright, height = upright_of(poser, placement)
        gaits = [
            measured(poser, own, upright)._replace(stride=stride / height)
            for own, (_, stride) in zip(cycles, choice.gaits)
        ]
        for gait in gaits:
            check_gait(actor, gait)
        gaits = [
            own if own.travel and own.travel.direction[0] > LEAST_FORWARD else own._replace(travel=None)
            for own in gaits
        ]
    walk = gaits[0]
    if walk.posed and walk.travel:
        feet = find_feet(walk.posed, poser.owners, upright, walk.travel)
        if choice.plants and all(own.travel for own in gaits):
            whole = completed(poser, walk.clip, [path for bone in poser.bones for path in bone.paths]).poses
            legs = find_legs(feet, whole, walk.posed, height, partial(poser.controls, walk.clip.poses))
    standing = measured(poser, idle, upright)._replace(travel=None) if legs and choice.idle else Measured(idle)

    edited = [*poser.roots, *(bone for leg in legs for bone in leg.bones)] if legs else []
    paths = list(
        dict.fromkeys(
            [
                *(path for own in (*gaits, standing) for path in own.clip.poses),
                *(path for bone in edited for path in bone.paths),
            ]
        )
    )
    *gaits, standing = (own._replace(clip=completed(poser, own.clip, paths)) for own in (*gaits, standing))
    layout = Layout(gaits[0], feet, legs, upright)
    by_speed = sorted(map(layout.gait_of, gaits), key=lambda own: own.stride / own.cycle.frames)
    travelling = [path for own in clips[:count] for path in travelling_paths(own, height)]
    travelling += [path for root in poser.roots for path in root.paths] if any(own.own for own in keyed) else []
    character = Character(
        layout.columns,
        by_speed,
        layout.cycle_of(standing) if choice.idle else None,
        legs,
        poser.roots,
        height,
        travelling,
    )
    return Prepared(character, [completed(poser, own, paths) for own in at_stops], any(own.own for own in keyed))


def upright_of(poser: Poser, placement: Array) -> tuple[Array, float]:
    """The matrix to the space that gaits are measured in, and the character's height in the armature's."""
    upright, scale = np.eye(4), scale_of(placement)
    upright[:3, :3] = placement[:3, :3] / scale
    height = float(np.ptp(transformed(upright, poser.at_rest.points)[..., 2])) or 1.0
    upright[:3] /= height
    return upright, height


def measured(poser: Poser, clip: Clip, upright: Array) -> Measured:
    """A cycle that was cut from a long take may lie far from the armature. It is moved back."""
    posed = poser.posed(clip.poses)
    points = transformed(upright, posed.points)
    offset = (transformed(upright, poser.at_rest.points).mean(axis=(0, 1)) - points.mean(axis=(0, 1))) * (1, 1, 0)
    if lengths(offset) > PARAMS.measuring.off_centre:
        move = np.eye(4)
        move[:3, 3] = np.linalg.solve(upright[:3, :3], offset)
        clip = completed(poser, clip, [*clip.poses, *(path for root in poser.roots for path in root.paths)])
        clip = replace(clip, poses=moved_whole(clip.poses, poser.roots, move))
        posed = poser.posed(clip.poses)
    return Measured(clip, posed, measure_travel(points))


def completed(poser: Poser, clip: Clip, paths: list[str]) -> Clip:
    """With these paths, in this order. Those that it lacks hold their present values."""
    count, poses = len(clip), Poses()
    for path in paths:
        poses[path] = (
            clip.poses[path] if path in clip.poses else np.tile(snapshots.value_at(poser.armature, path), (count, 1))
        )
    return replace(clip, poses=poses)


def check_gait(actor: Object, gait: Measured) -> None:
    if not (gait.stride or (gait.travel and gait.travel.direction[0] > LEAST_FORWARD)):
        raise SetupError(
            f'"{actor.name}" has a walk cycle, "{gait.clip.source.action.name}", in which no foot pushes backward. '
            "Check its Forward Axis, choose another cycle, or set Stride"
        )
