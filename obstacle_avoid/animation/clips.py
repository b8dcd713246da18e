"""Retiming a walk cycle by the distance travelled, so that a character's feet do not slide."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import sampled, smoothed
from ..maths.vectors import dot
from ..sim.motion import Motion
from .channels import Channel, ObjectChannels, Owner

IDLE_SPEED_SHARE = 0.15  # of its max speed, below which an agent blends into its idle clip
BLEND_SECONDS = 0.12
ACTION_BLEND_SECONDS = 0.4  # into a stop's action, and out of it
TOLERANCE = 5e-4


@dataclass(frozen=True)
class Clip:
    poses: dict[str, Array]  # evenly spaced rows for each data path; the last closes the cycle
    frames: float


@dataclass(frozen=True)
class WalkBinding:
    armature: Owner
    walk: Clip
    idle: Clip | None
    covered: Array  # the distance from the start of the cycle to each pose
    phase: float
    max_speed: float
    fps: float
    stop_actions: dict[int, Clip]  # by the index of the stop

    def object_channels(self, motion: Motion, index: int, frames: slice) -> ObjectChannels:
        past = slice(frames.stop)
        speeds = motion.agents.speed[past, index]  # against the floor, which may be moving
        steps = speeds.astype(float) / self.fps
        steps[0] = 0
        distance = ((np.cumsum(steps) + self.phase * self.covered[-1]) % self.covered[-1])[frames]
        values = {path: sampled(rows, self.covered, distance) for path, rows in self.walk.poses.items()}
        times = np.arange(len(steps))
        if self.idle:
            standing = np.clip(1 - speeds[:, None] / (IDLE_SPEED_SHARE * self.max_speed), 0, 1)
            weight = smoothed(standing, BLEND_SECONDS * self.fps).clip(0, 1)[frames] if len(standing) > 1 else standing
            values = blended(values, self.idle, times[frames] / self.idle.frames + self.phase, weight)
        for stop, clip in self.stop_actions.items():
            is_there = motion.directions.stop[past, index] == stop
            arrivals = np.maximum.accumulate(times * (np.diff(is_there.astype(int), prepend=0) > 0))
            weight = eased_switch(is_there, ACTION_BLEND_SECONDS * self.fps)[frames, None]
            values = blended(values, clip, (times - arrivals)[frames] / clip.frames, weight)
        return ObjectChannels(self.armature, [Channel(path, rows, TOLERANCE) for path, rows in values.items()])


def blended(values: dict[str, Array], clip: Clip, cycles: Array, weight: Array) -> dict[str, Array]:
    found = {}
    for path, rows in clip.poses.items():
        poses = sampled(rows, np.linspace(0, 1, len(rows)), cycles % 1)
        if path.endswith("quaternion"):
            poses = poses * np.where(dot(poses, values[path]) < 0, -1, 1)[:, None]
        found[path] = values[path] + (poses - values[path]) * weight
    return found


def eased_switch(is_on: Array, frames: float) -> Array:
    """From 0 to 1 and back, over the frames after each change."""
    count = max(round(frames), 1)
    share = np.convolve(is_on, np.ones(count))[: len(is_on)] / count
    return share * share * (3 - 2 * share)
