"""From an agent's motion to its armature's channels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased_switch
from ...maths.transforms import scale_of
from ...maths.vectors import TINY, lengths, normalize
from ...sim.motion import Motion
from ...sim.shot import AgentSpec, Shot
from ..channels import Channel, ObjectChannels, Owner, constant_channel
from .character import Character, Cycle
from .clips import Clip, at_shares
from .ground import Ground
from .layers import Layer, layered
from .params import PARAMS
from .planting import planted
from .skeleton import Poses
from .strips import Playing, strips_for
from .timing import Rates, Timing, action_timing, contacts_of, timing_of


@dataclass(frozen=True)
class CharacterBinding:
    armature: Owner
    character: Character
    spec: AgentSpec
    placement: Array  # from the armature's space to the agent's, with x ahead and its feet at the origin
    fps: float
    stop_actions: dict[int, Clip]  # by the index of the stop
    layers: list[Layer]  # the user's
    held: dict[str, Any]  # its transform, if it is the agent's child and a clip would move it
    uses_strips: bool

    def all_channels(self, shot: Shot, motion: Motion, index: int) -> ObjectChannels:
        character, frames = self.character, slice(None)
        agents = motion.agents
        ground = Ground(shot, self.spec, agents.position[:, index], agents.yaw[:, index]) if character.legs else None
        timing = self._timing(agents.speed[:, index], ground, foresees=True)
        if self.uses_strips:
            return self._strips(timing, motion, index)
        rows = self._blended(timing, frames)
        if ground:
            poses = planted(character, rows, contacts_of(character.gaits, timing), self.placement, ground, self.fps)
        else:
            poses = character.channels_in(rows)
        return ObjectChannels(self.armature, self._channels(self._overlaid(poses, motion, index, frames), len(rows)))

    def channels_on(self, motion: Motion, index: int, frame: int) -> ObjectChannels:
        """With no planting, which needs to know where the agent will go."""
        frames = slice(frame, frame + 1)
        timing = self._timing(motion.agents.speed[: frame + 1, index], None, foresees=False)
        poses = self.character.channels_in(self._blended(timing, frames))
        return ObjectChannels(self.armature, self._channels(self._overlaid(poses, motion, index, frames), 1))

    def key_count(self, frames: int) -> int:
        """Roughly, since key reduction drops about half."""
        moving = (
            np.ptp(own, axis=0) > PARAMS.keying.tolerance
            for own in self.character.channels_in(self.character.gaits[0].cycle.rows).values()
        )
        return 0 if self.uses_strips else sum(own.any() * len(own) for own in moving) * frames // 2

    def _timing(self, speed: Array, ground: Ground | None, foresees: bool) -> Timing:
        character, draw = self.character, self.spec.seed / 2**32
        if self.spec.flies or not character.gaits[0].stride:  # it plays by time
            ones = np.ones(len(speed))
            phase = np.arange(len(speed)) / character.gaits[0].cycle.frames + draw
            rests = np.cumsum(speed) == 0 if self.spec.flies else speed == 0  # a flyer that hovers is not at rest
            return Timing(
                ones[:, None], phase, ones, eased_switch(rests, PARAMS.blending.idle_time * self.fps, rests[0])
            )
        height = character.height * scale_of(self.placement)
        rates = Rates(speed.astype(float) / height, 0 * speed, 0 * speed, np.zeros(0))
        if ground:  # only feet that are planted can step round a turn, or fit a flight
            climb, turn = (np.diff(own, prepend=own[0]) * self.fps for own in (ground.feet[:, 2], ground.yaw))
            risers = ground.risers(PARAMS.blending.least_riser * height) if len(character.legs) == 2 else rates.risers
            speed = lengths(np.diff(ground.feet[:, :2], axis=0, prepend=ground.feet[:1, :2])) * self.fps
            speed[0] = speed[min(1, len(speed) - 1)] * (self.spec.start_speed > 0 or not self.spec.grounded)
            rates = Rates(speed / height, climb / height, turn, risers)
        return timing_of(character.gaits, rates, self.fps, draw, not self.uses_strips, foresees)

    def _blended(self, timing: Timing, frames: slice) -> Array:
        weights, phase, stride, standing = (own[frames] for own in timing)
        rows = np.zeros((len(phase), len(self.character.gaits[0].neutral)))
        for gait, weight in zip(self.character.gaits, weights.T):
            if len(used := np.flatnonzero(weight)):
                swing = (at_shares(gait.cycle.rows, phase[used] % 1) - gait.neutral) * stride[used, None]
                rows[used] += (gait.neutral + swing) * weight[used, None]
        if (idle := self.character.idle) and len(used := np.flatnonzero(standing)):
            times = self._idle_times(idle, len(timing.phase))[frames][used]
            rows[used] += (at_shares(idle.rows, times / idle.frames % 1) - rows[used]) * standing[used, None]
        return rows

    def _idle_times(self, idle: Cycle, count: int) -> Array:
        return np.arange(count) + idle.frames * self.spec.seed / 2**32

    def _overlaid(self, poses: Poses, motion: Motion, index: int, frames: slice) -> Poses:
        layers = []
        for stop, clip in self.stop_actions.items():
            weight, times = action_timing(
                motion.directions.stop[: frames.stop, index] == stop, self.fps, frames.stop is None
            )
            shares = times[frames] / clip.frames % 1
            layers.append(Layer({path: at_shares(clip.poses[path], shares) for path in poses}, weight[frames]))
        return reduce(layered, [*layers, *(own.during(frames) for own in self.layers)], poses)

    def _channels(self, poses: Poses, count: int) -> list[Channel]:
        params, bones = (
            PARAMS.keying,
            (bone for leg in self.character.legs for own in leg.bones for bone in own.lineage()),
        )
        carrying = {path for bone in bones for path in bone.paths}
        return [constant_channel(path, value, count) for path, value in self.held.items()] + [
            Channel(
                path,
                normalize(rows) if path.endswith("quaternion") else rows,
                params.leg_tolerance if path in carrying else params.tolerance,
            )
            for path, rows in poses.items()
        ]

    def _strips(self, timing: Timing, motion: Motion, index: int) -> ObjectChannels:
        """What the shared clips cannot give is keyed: bones with root motion, and those of the user's own strips."""
        character, count, playing = self.character, len(timing.phase), []
        laps, share = np.divmod(timing.phase, 1)
        influences = timing.weights / np.maximum(np.cumsum(timing.weights, axis=1), TINY)
        influences[:, 0] = 1
        for gait, influence in zip(character.gaits, influences.T):
            if gait.cycle.source.action:
                playing.append(
                    Playing(gait.cycle.source, at_shares(gait.times, share) + laps * gait.cycle.frames, influence)
                )
        if idle := character.idle:
            playing.append(Playing(idle.source, self._idle_times(idle, count), timing.standing))
        elif (walk := character.gaits[0]).stride:  # in mid-stance its feet are together
            playing.append(Playing(walk.cycle.source, np.full(count, walk.times[0]), timing.standing))
        for stop, clip in self.stop_actions.items():
            weight, _ = action_timing(motion.directions.stop[:, index] == stop, self.fps, foresees=True)
            playing.append(Playing(clip.source, np.cumsum(weight > 0, dtype=float), weight))
        paths = tuple(character.channels_in(character.gaits[0].cycle.rows))
        keyed = {*character.travelling_paths, *(path for layer in self.layers for path in layer.poses)}
        poses = character.channels_in(self._blended(timing, slice(None))) if keyed else {}
        poses = self._overlaid({path: own for path, own in poses.items() if path in keyed}, motion, index, slice(None))
        return ObjectChannels(self.armature, self._channels(poses, count), strips_for(playing, paths))
