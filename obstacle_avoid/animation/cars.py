"""From a car's motion to its object's channels."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..collision.chassis import Footprint
from ..maths.arrays import Array
from ..sim.motion import CarMotion
from .car_rigs import STEER_TOLERANCE, Rig
from .channels import Channel, Frames, ObjectChannels
from .trailers import TrailerBinding
from .transforms import TransformBinding

TOLERANCE_WHEELBASES = 2e-4  # how far key reduction may move each of a car's location curves


@dataclass(frozen=True)
class CarBinding:
    transform: TransformBinding
    rig: Rig
    footprint: Footprint
    frame: Array  # from the ground under the unbaked car's pivot, x ahead and y left, to the world
    in_car: Array  # from the unbaked object's space to that frame
    trailers: tuple[TrailerBinding, ...] = ()
    users_own: tuple[str, ...] = ()  # the paths of custom properties that are not keyed

    @property
    def tolerance(self) -> float:
        return TOLERANCE_WHEELBASES * self.footprint.wheelbase

    def pose(self, motion: CarMotion, origin: Array, frames: Frames) -> tuple[Array, Array]:
        """The object's origin, and its turn from the unbaked orientation, in world space."""
        poses = motion.matrix[frames]
        return (poses @ self.in_car)[:, :3, 3] + origin, poses[:, :3, :3] @ self.frame[:3, :3].T

    def motion_from(self, location: Array, rotation: Array, origin: Array) -> tuple[Array, Array]:
        """The places and the rotations of the pivot's frame that the channels' values stand for."""
        origins, turns = self.transform.poses(location, rotation)
        rotations = turns @ self.frame[:3, :3]
        return origins - origin - rotations @ self.in_car[:3, 3], rotations

    def all_channels(self, motion: CarMotion, origin: Array, frames: slice) -> Iterator[ObjectChannels]:
        """The car's, and then each trailer's."""
        channels = self.transform.channels(*self.pose(motion, origin, frames), frames, self.tolerance)
        channels += self.rig.channels(motion, frames, self.in_car)
        yield ObjectChannels(
            self.transform.owner,
            channels + [channel for channel in self._signals(motion, frames) if channel.path not in self.users_own],
        )
        first = len(self.rig.wheels)
        for index, trailer in enumerate(self.trailers):
            own = motion.trailers[frames, index], motion.wheels[frames, first:]
            yield trailer.object_channels(motion.matrix[frames], *own, self.tolerance)
            first += len(trailer.rig.wheels)

    def _signals(self, motion: CarMotion, frames: slice) -> list[Channel]:
        """Custom properties, for the user's drivers."""
        speed = motion.speed[frames, None]
        steer = np.arctan(np.tan(motion.steer[frames, None]) * self.footprint.steered_share)
        return [
            Channel('["speed"]', np.abs(speed), 0.01 * self.footprint.wheelbase),
            Channel('["braking"]', motion.braking[frames, None], 0.02),
            Channel('["reversing"]', (speed < 0).astype(float), 0.01),
            Channel('["steer"]', steer, STEER_TOLERANCE),
            Channel('["indicator"]', motion.indicator[frames, None], 0.01),
        ]
