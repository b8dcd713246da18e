"""An animator's keys as a car would drive them, and where it cannot."""

from __future__ import annotations

import cmath
import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...maths.series import blurred
from ...maths.tractrix import trailed_yaw
from ...maths.vectors import directions
from ...navigation.hybrid_astar import Stretch
from ..itinerary import FollowKeys
from ..shot import CarSpec
from .params import KeyParams


class KeyedDrive:
    """Series. Those of motion are over the step from each frame to the next."""

    def __init__(self, keys: FollowKeys, spec: CarSpec, fps: float, gravity: float, params: KeyParams) -> None:
        size, self._params, self._blur = spec.footprint, params, params.blur * fps
        self._noise = params.noise * size.wheelbase
        self.poses = np.column_stack([keys.places, np.broadcast_to(keys.yaws, len(keys.places))])
        if self._slips(params.true_slip).any():
            self.poses = rolling(self.poses, size.between_axles)
        steps = steps_of(self.poses)
        self.stations, self.gears = stations(self.poses[:, :2]), gears_of(steps, self.poses[0, 3], self._noise)
        distances = np.hypot(steps[:, 0], steps[:, 1]) * self.gears
        self.velocities = np.hypot(distances, steps[:, 2]) * self.gears * fps
        self.top_speed, self.last_frame = float(np.abs(self.velocities).max()), len(self.poses) - 1

        smooth, turns = blurred(distances, self._blur), blurred(steps[:, 3], self._blur)
        self.accelerations = np.diff(smooth, prepend=smooth[0]) * fps**2
        has_grip = np.hypot(self.accelerations, smooth * turns * fps**2) <= max(params.grip * gravity, spec.cornering)
        ways, tightest = blurred(np.abs(distances), self._blur), math.tan(spec.max_steer) / size.wheelbase
        has_lock = np.abs(turns) <= params.lock_margin * tightest * ways + params.noise
        self.is_drivable = has_grip & has_lock & ~self._slips(params.max_slip)

        # While it stands, the wheels turn from the last angle to the next.
        curvatures = blurred(steps[:, 3] * self.gears, self._blur) / np.maximum(ways, self._noise)
        moving = np.flatnonzero(np.abs(distances) > self._noise)
        self.curvatures = np.interp(np.arange(len(ways)), moving, curvatures[moving]) if len(moving) else 0 * ways

    def frame_after(self, frame: int, distance: float) -> int:
        """On which the keys have gone that much further. It is the last if they then go no further."""
        later = int(self.stations.searchsorted(self.stations[frame] + distance))
        return later if later < self.last_frame and self.stations[later] < self.stations[-1] else self.last_frame

    def stretches_between(self, frame: int, until: int) -> Iterator[tuple[Stretch, int]]:
        """Each with the frame on which it ends."""
        changes = frame + 1 + np.flatnonzero(np.diff(self.gears[frame : until + 1]))
        for first, last in pairwise([frame, *changes.tolist(), until]):
            if self.stations[last] - self.stations[first] > self._noise:
                yield (int(self.gears[first]), self.poses[first : last + 1, :3]), last

    def _slips(self, angle: float) -> Array:
        steps = steps_of(self.poses)
        local = (steps[:, 0] + 1j * steps[:, 1]) * ufuncs.exp(-1j * (self.poses[:, 3] + steps[:, 3] / 2))
        aside, ahead = np.abs(blurred(local.imag, self._blur)), blurred(np.abs(local.real), self._blur)
        return aside > math.tan(angle) * ahead + self._noise


def steps_of(poses: Array) -> Array:
    """Keys that are under way on the last frame are taken to go on."""
    steps = np.diff(poses, axis=0)
    return np.vstack([steps, steps[-1:]]) if len(steps) else 0 * poses


def gears_of(steps: Array, yaw: float, noise: float) -> Array:
    """The gear changes where the way doubles back. At a standstill, it is that of the next move."""
    moves = steps[:, 0] + 1j * steps[:, 1]
    moving = np.flatnonzero(np.abs(moves) > noise)
    if not len(moving):
        return np.ones(len(steps))
    headings = np.append(cmath.exp(1j * yaw), moves[moving])
    gears = np.cumprod(np.where((headings[1:] / headings[:-1]).real < 0, -1.0, 1.0))
    return gears[np.searchsorted(moving, np.arange(len(steps))).clip(max=len(moving) - 1)]


def rolling(poses: Array, middle: float) -> Array:
    """The point `middle` ahead of the pivot keeps its keys, and the pivot trails it. A pivot that leads is as keyed."""
    centres = poses[:, :2] + middle * directions(poses[:, 3])[:, :2]
    yaws = [poses[0, 3]]
    for (dx, dy), turn in zip(np.diff(centres, axis=0).tolist(), np.diff(poses[:, 3]).tolist()):
        if (dx * math.cos(yaws[-1]) + dy * math.sin(yaws[-1])) * middle > 0:
            yaws.append(trailed_yaw(yaws[-1], dx * np.sign(middle), dy * np.sign(middle), abs(middle)))
        else:
            yaws.append(yaws[-1] + turn)
    return np.column_stack([centres - middle * directions(np.array(yaws))[:, :2], poses[:, 2], yaws])
