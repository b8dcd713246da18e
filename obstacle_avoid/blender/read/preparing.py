"""From a character's chosen actions to its Character: sampled, closed, measured, and with its legs found."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from bpy.types import Action, Object

from ...animation.characters.character import Character, Cycle, Layout, Measured
from ...animation.characters.clips import Clip, closed, is_cycle, travelling_paths
from ...animation.characters.gaits import measure_travel
from ...animation.characters.legs import Foot, Leg, find_feet, find_legs
from ...animation.characters.params import PARAMS
from ...animation.characters.skeleton import Bone, moved_whole
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import scale_of, transformed
from ...maths.vectors import lengths
from .. import snapshots
from .bones import Poser
from .clips import Keyed, keyed_by, sample_clips

LEAST_FORWARD = 0.7  # the cosine between the way that a clip walks and the Forward Axis


class Choice(NamedTuple):
    """All that a Character depends on, besides its model."""

    gaits: tuple[tuple[Action | None, float], ...]  # the Walk first, each with its Stride in the armature's space
    idle: Action | None
    at_stops: tuple[tuple[int, Action], ...]  # each after the index of its stop
    is_timed: bool  # so its cycle plays by time, and is not measured
    plants: bool


class Prepared(NamedTuple):
    character: Character
    unkeyed: list[str]  # the paths that no clip animates, whose present values it holds for
    keys_object: bool  # some clip does


class Gauge:
    """Measures one model's clips."""

    def __init__(self, poser: Poser, placement: Array) -> None:
        """`placement` takes the armature's space to one with Z up."""
        self.poser, self.upright = poser, np.eye(4)
        self.upright[:3, :3] = placement[:3, :3] / scale_of(placement)
        self.height = float(np.ptp(transformed(self.upright, poser.at_rest.points)[..., 2])) or 1.0
        self.upright[:3] /= self.height

    def measured(self, clip: Clip) -> Measured:
        """A cycle that was cut from a long take may lie far from the armature. It is moved back."""
        poser, posed = self.poser, self.poser.posed(clip.poses)
        points = transformed(self.upright, posed.points)
        offset = (transformed(self.upright, poser.at_rest.points) - points.mean(axis=0)).mean(axis=(0, 1)) * (1, 1, 0)
        if lengths(offset) > PARAMS.measuring.off_centre:
            move, clip = np.eye(4), self.completed(clip, [*clip.poses, *paths_of(poser.roots)])
            move[:3, 3] = np.linalg.solve(self.upright[:3, :3], offset)
            clip = replace(clip, poses=moved_whole(clip.poses, poser.roots, move))
            posed = poser.posed(clip.poses)
        return Measured(clip, posed, measure_travel(points))

    def legs(self, walk: Measured, plants: bool) -> tuple[list[Foot], list[Leg]]:
        if not (walk.posed and walk.travel):
            return [], []
        poser, feet = self.poser, find_feet(walk.posed, self.poser.owners, self.upright, walk.travel)
        whole, controls = self.completed(walk.clip, paths_of(poser.bones)), partial(poser.controls, walk.clip.poses)
        return feet, find_legs(feet, whole.poses, walk.posed, self.height, controls) if plants else []

    def completed(self, clip: Clip, paths: Iterable[str]) -> Clip:
        """With just these paths, in this order. Those that it lacks hold their present values."""
        paths, armature = list(paths), self.poser.armature
        held = snapshots.capture(armature, (path for path in paths if path not in clip.poses))
        poses = clip.poses | {path: np.tile(value, (len(clip), 1)) for path, value in held.items()}
        return replace(clip, poses={path: poses[path] for path in paths})


def prepared(actor: Object, gauge: Gauge, choice: Choice) -> Prepared:
    keyed, count = checked_actions(actor, gauge.poser, choice), len(choice.gaits)
    clips = sample_clips(gauge.poser, keyed)
    gaits, idle = [Measured(closed(clip)) for clip in clips[:count]], Measured(closed(clips[count]))
    if not choice.is_timed:
        gaits = [measured_gait(actor, gauge, gait.clip, stride) for gait, (_, stride) in zip(gaits, choice.gaits)]
    feet, legs = gauge.legs(gaits[0], choice.plants and all(gait.travel for gait in gaits))
    if legs and choice.idle:
        idle = gauge.measured(idle.clip)._replace(travel=None)

    roots = gauge.poser.roots
    planted = [*roots, *(bone for leg in legs for bone in leg.bones)] if legs else []
    paths = [*(path for own in (*gaits, idle) for path in own.clip.poses), *paths_of(planted)]
    *gaits, idle = (own._replace(clip=gauge.completed(own.clip, paths)) for own in (*gaits, idle))
    travelling = {path for clip in clips[:count] for path in travelling_paths(clip, gauge.height)}
    layout = Layout(gaits[0], feet, legs, gauge.upright)
    character = Character(
        layout.columns,
        sorted(map(layout.gait_of, gaits), key=lambda own: own.stride / own.cycle.frames),
        layout.cycle_of(idle) if choice.idle else None,
        {},
        legs,
        roots,
        gauge.height,
        travelling.union(paths_of(roots) if any(own.has_root_motion for own in keyed) else ()),
    )
    at_stops = {
        stop: stop_cycle(gauge, layout, character, clip, {*own.bones, *paths_of(roots if own.has_root_motion else [])})
        for (stop, _), clip, own in zip(choice.at_stops, clips[count + 1 :], keyed[count + 1 :])
    }
    unkeyed = [path for path in paths_of(gauge.poser.bones) if path not in clips[0].poses]
    return Prepared(replace(character, at_stops=at_stops), unkeyed, any(own.own for own in keyed))


def stop_cycle(gauge: Gauge, layout: Layout, character: Character, clip: Clip, paths: set[str]) -> Cycle:
    """One that does not loop holds its last pose."""
    standing = character.idle.rows[0] if character.idle else character.gaits[0].neutral
    rest, loops = character.channels_in(np.tile(standing, (len(clip), 1))), is_cycle(clip)
    poses = (closed(clip) if loops else clip).poses
    clip = replace(clip, poses=rest | {path: poses[path] for path in paths})
    measured = Measured(clip, gauge.poser.posed(clip.poses) if character.legs else None)
    return layout.action_of(measured, paths, standing)._replace(loops=loops)


def checked_actions(actor: Object, poser: Poser, choice: Choice) -> list[Keyed]:
    """The gaits', the idle's, and then the stops'."""
    uses = [("a walk cycle", action) for action, _ in choice.gaits] + [("an idle", choice.idle)]
    uses += [(f"an action at stop {stop + 1}", action) for stop, action in choice.at_stops]
    keyed = [keyed_by(action, poser) for _, action in uses]
    for (use, action), own in zip(uses, keyed):
        if action and not own.bones:
            raise SetupError(
                f'"{actor.name}" has {use}, "{action.name}", that moves none of its bones. '
                "Choose one that was made for its armature"
            )
    return keyed


def measured_gait(actor: Object, gauge: Gauge, clip: Clip, stride: float) -> Measured:
    gait = gauge.measured(clip)._replace(stride=stride / gauge.height)
    if gait.travel and gait.travel.direction[0] > LEAST_FORWARD:
        return gait
    if not stride:
        raise SetupError(
            f'"{actor.name}" has a walk cycle, "{clip.source.action.name}", in which no foot pushes backward. '
            "Check its Forward Axis, choose another cycle, or set Stride"
        )
    return gait._replace(travel=None)


def paths_of(bones: Sequence[Bone]) -> list[str]:
    return [path for bone in bones for path in bone.paths]
