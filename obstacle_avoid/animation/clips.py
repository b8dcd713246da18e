"""Retiming a walk cycle by the distance travelled, so that a character's feet do not slide."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import sampled, smoothed
from ..sim.motion import AgentMotion
from .channels import Channel, ObjectChannels, Owner

IDLE_SPEED_SHARE = 0.15  # of its max speed, below which an agent blends into its idle clip
BLEND_SECONDS = 0.12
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

    def object_channels(self, motion: AgentMotion, index: int, frames: slice) -> ObjectChannels:
        past = slice(frames.stop)
        steps = motion.speed[past, index].astype(float) / self.fps  # against the floor, which may be moving
        steps[0] = 0
        distance = ((np.cumsum(steps) + self.phase * self.covered[-1]) % self.covered[-1])[frames]
        values = {path: sampled(rows, self.covered, distance) for path, rows in self.walk.poses.items()}
        if self.idle:
            standing = np.clip(1 - motion.speed[past, index, None] / (IDLE_SPEED_SHARE * self.max_speed), 0, 1)
            weight = smoothed(standing, BLEND_SECONDS * self.fps).clip(0, 1)[frames] if len(standing) > 1 else standing
            time = (np.arange(len(steps))[frames] / self.idle.frames + self.phase) % 1
            for path, rows in self.idle.poses.items():
                idle = sampled(rows, np.linspace(0, 1, len(rows)), time)
                if path.endswith("quaternion") and rows[0] @ self.walk.poses[path][0] < 0:
                    idle = -idle
                values[path] += (idle - values[path]) * weight
        return ObjectChannels(self.armature, [Channel(path, rows, TOLERANCE) for path, rows in values.items()])
