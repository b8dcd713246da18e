"""From a car's motion to its object's channels."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array
from ..sim.motion import CarMotion
from .car_rigs import Rig
from .channels import Channel, Frames, ObjectChannels
from .transforms import TransformBinding

TOLERANCE_WHEELBASES = 2e-4  # how far key reduction may move each of a car's location curves


@dataclass(frozen=True)
class CarBinding:
    transform: TransformBinding
    rig: Rig
    wheelbase: float
    frame: Array  # from the ground under the unbaked car's rear axle, x ahead and y left, to the world
    in_car: Array  # from the unbaked object's space to that frame

    @property
    def tolerance(self) -> float:
        return TOLERANCE_WHEELBASES * self.wheelbase

    def pose(self, motion: CarMotion, origin: Array, frames: Frames) -> tuple[Array, Array]:
        """The object's origin, and its turn from the unbaked orientation, in world space."""
        poses = motion.matrix[frames]
        return (poses @ self.in_car)[:, :3, 3] + origin, poses[:, :3, :3] @ self.frame[:3, :3].T

    def motion_from(self, location: Array, rotation: Array, origin: Array) -> tuple[Array, Array]:
        """The places and the rotations of the rear axle's frame that the channels' values stand for."""
        origins, turns = self.transform.poses(location, rotation)
        rotations = turns @ self.frame[:3, :3]
        return origins - origin - rotations @ self.in_car[:3, 3], rotations

    def object_channels(self, motion: CarMotion, origin: Array, frames: slice) -> ObjectChannels:
        channels = self.transform.channels(*self.pose(motion, origin, frames), frames, self.tolerance)
        channels += self.rig.channels(motion, frames, self.in_car)
        speed = motion.speed[frames, None]
        channels += [
            Channel('["speed"]', np.abs(speed), 0.01 * self.wheelbase),
            Channel('["braking"]', motion.braking[frames, None], 0.02),
            Channel('["reversing"]', (speed < 0).astype(float), 0.01),
        ]
        return ObjectChannels(self.transform.owner, channels)
