"""From an agent's motion to its armature's channels."""

from __future__ import annotations

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np

from ...maths.arrays import Array
from ...maths.transforms import scale_of
from ...maths.vectors import lengths, normalize
from ...sim.motion import Motion
from ...sim.shot import AgentSpec, Shot
from ..channels import Channel, ObjectChannels, Owner, constant_channel
from .blending import Playing, blended, gait_rows, playing_at_stop
from .character import Character
from .ground import Ground
from .layers import Layer, layered
from .params import PARAMS
from .planting import Footing, planted
from .skeleton import Poses
from .strips import strips_for
from .timing import Rates, Timing, contacts_of, timing_by_time, timing_of


@dataclass(frozen=True)
class CharacterBinding:
    armature: Owner
    character: Character
    spec: AgentSpec
    placement: Array  # from the armature's space to the agent's, with x ahead and its feet at the origin
    fps: float
    base: Layer | None  # the user's own action, if there is no Walk to take its place
    layers: list[Layer]  # the user's strips
    held: dict[str, Any]  # those of its own transform properties that a clip would change, and the agent's keys do not
    uses_strips: bool

    def all_channels(self, shot: Shot, motion: Motion, index: int) -> ObjectChannels:
        character, frames, count = self.character, slice(None), shot.frame_count
        ground = Ground(shot, self.spec, motion.agents.position[:, index], motion.agents.yaw[:, index])
        timing = self._timing(self._rates(ground), foresees=True)
        playing = self._playing(timing, motion.directions.stop[:, index], foresees=True)
        if self.uses_strips:
            # What the shared clips cannot give is keyed: bones with root motion, and those of the user's strips.
            keyed = {*character.travelling_paths, *(path for layer in self.layers for path in layer.poses)}
            poses = character.channels_in(self._rows(timing, playing, frames)) if keyed else {}
            channels = self._channels({path: own for path, own in poses.items() if path in keyed}, frames, count)
            played = tuple(character.channels_in(character.gaits[0].cycle.rows))
            return ObjectChannels(self.armature, channels, strips_for(character, timing, playing), played)
        rows = self._rows(timing, playing, frames)
        poses = character.channels_in(rows)
        if character.legs:
            # A stop's action may sit, kneel or dance, so it has the say over its feet.
            moves_feet = (
                own for own in playing if own.cycle is not character.idle and np.isfinite(own.cycle.rows).all()
            )
            freedom = np.maximum.reduce([np.zeros(count), *(own.influence for own in moves_feet)])
            footing = Footing(ground, contacts_of(character.gaits, timing), freedom, self.fps)
            poses = planted(character, rows, self.placement, footing)
        return ObjectChannels(self.armature, self._channels(poses, frames, count))

    def channels_on(self, motion: Motion, index: int, frame: int) -> ObjectChannels:
        """With no planting, which needs to know where the agent will go."""
        speed, frames = motion.agents.speed[: frame + 1, index].astype(float), slice(frame, frame + 1)
        timing = self._timing(Rates.of_speed(speed / self._height), foresees=False)
        playing = self._playing(timing, motion.directions.stop[: frame + 1, index], foresees=False)
        poses = self.character.channels_in(self._rows(timing, playing, frames))
        return ObjectChannels(self.armature, self._channels(poses, frames, 1))

    def key_count(self, frames: int) -> int:
        """Roughly, since key reduction drops about half."""
        walk = self.character.channels_in(self.character.gaits[0].cycle.rows).values()
        moving = sum(own.shape[1] for own in walk if np.ptp(own, axis=0).max() > PARAMS.keying.tolerance)
        return 0 if self.uses_strips else moving * frames // 2

    @property
    def _height(self) -> float:
        return self.character.height * scale_of(self.placement)

    def _rates(self, ground: Ground) -> Rates:
        """From the places alone, so that a retake finds those of the past again from its keys."""
        steps = np.diff(ground.feet, axis=0, prepend=ground.feet[:1]) * self.fps / self._height
        speed, legs = lengths(steps if self.spec.flies else steps[:, :2]), len(self.character.legs)
        if len(speed) > 1 and (self.spec.start_speed or not (self.spec.grounded or self.spec.flies)):
            speed[0] = speed[1]
        if not legs:  # only feet that are planted can step round a turn, or fit a flight
            return Rates.of_speed(speed)
        risers = ground.risers(PARAMS.blending.least_riser * self._height) if legs == 2 else np.zeros(0)
        return Rates(speed, steps[:, 2], np.diff(ground.yaw, prepend=ground.yaw[0]) * self.fps, risers)

    def _timing(self, rates: Rates, foresees: bool) -> Timing:
        gaits, draw = self.character.gaits, self.spec.seed / 2**32
        if not gaits[0].stride:
            return timing_by_time(gaits[0], rates.speed, self.fps, draw, self.spec.flies)
        return timing_of(gaits, rates, self.fps, draw, not self.uses_strips, foresees)

    def _playing(self, timing: Timing, stops: Array, foresees: bool) -> list[Playing]:
        idle, at_stops = self.character.idle, self.character.at_stops.items()
        found = [playing_at_stop(cycle, stops == stop, self.fps, foresees) for stop, cycle in at_stops]
        if idle:
            found.insert(
                0, Playing(idle, np.arange(len(stops)) + idle.frames * self.spec.seed / 2**32, timing.standing)
            )
        return found

    def _rows(self, timing: Timing, playing: list[Playing], frames: slice) -> Array:
        character, rows = self.character, gait_rows(self.character.gaits, timing, frames)
        if self.base:
            for path, own in layered(character.channels_in(rows), self.base.during(frames)).items():
                rows[:, character.columns[path]] = own
        return blended(rows, playing, frames)

    def _channels(self, poses: Poses, frames: slice, count: int) -> list[Channel]:
        params, channels = PARAMS.keying, [constant_channel(path, value, count) for path, value in self.held.items()]
        carrying = (bone for leg in self.character.legs for own in leg.bones for bone in own.lineage())
        fine = {path for bone in carrying for path in bone.paths}
        for path, rows in reduce(layered, (layer.during(frames) for layer in self.layers), poses).items():
            tolerance = params.leg_tolerance if path in fine else params.tolerance
            channels.append(Channel(path, normalize(rows) if path.endswith("quaternion") else rows, tolerance))
        return channels
