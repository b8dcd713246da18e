"""From a trailer's motion to the channels of its rig. Its object stays put on the car, and its body bone swings."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..maths.arrays import Array
from ..maths.transforms import composed
from .car_rigs import BODY, OwnRig, bone_path
from .channels import Channel, ObjectChannels, Owner
from .transforms import ANGLE_TOLERANCE, rotation_matrices, rotation_values

LOCATION, ROTATION = bone_path(BODY, "location"), bone_path(BODY, "rotation_euler")


def swings_of(location: Array, rotation: Array) -> Array:
    """The body bone's matrices against its rest pose."""
    return composed(location, rotation_matrices("XYZ", rotation))


@dataclass(frozen=True)
class TrailerBinding:
    owner: Owner
    rig: OwnRig
    in_car: Array  # from the body bone at rest to the car's frame
    in_trailer: Array  # from that bone to the trailer's frame

    def frames_from(self, cars: Array, swings: Array) -> Array:
        """The trailer's frames, for the car's and the body bone's."""
        return cars @ self.in_car @ swings @ np.linalg.inv(self.in_trailer)

    def object_channels(self, cars: Array, trailers: Array, wheels: Array, tolerance: float) -> ObjectChannels:
        """For the car's frames and its own."""
        swings = np.linalg.inv(cars @ self.in_car) @ trailers @ self.in_trailer
        rotation = rotation_values("XYZ", swings[:, :3, :3], (0.0, 0.0, 0.0))
        channels = [
            Channel(LOCATION, swings[:, :3, 3], tolerance / float(np.linalg.norm(self.in_car[:3, 2]))),
            Channel(ROTATION, rotation, ANGLE_TOLERANCE / 4),  # a trailer is long, and turns about one end
        ]
        return ObjectChannels(self.owner, channels + self.rig.wheel_channels(wheels, self.in_trailer))
