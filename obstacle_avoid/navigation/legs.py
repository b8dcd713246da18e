"""The line that a car's pivot follows, as legs that are each driven in one gear."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np

from ..collision.chassis import Pose
from ..maths.arrays import Array
from ..maths.easing import smoothstep
from ..maths.polylines import resampled, sampled, smoothed, stations
from ..maths.transforms import transformed
from ..maths.vectors import TINY, directions, lengths, normalize, yaws_of
from .vehicle_limits import VehicleLimits


class Leg:
    def __init__(self, points: Array, limits: VehicleLimits, gear: int = 1) -> None:
        self.gear = gear
        self._lay(resampled(points, limits.point_spacing))
        steps = np.diff(self.points[:, :2], axis=0)
        self.stations = stations(self.points[:, :2])
        self.length = float(self.stations[-1])
        self._along = self.stations.tolist()

        # The fastest speed at each point from which every later corner can still be taken.
        turns = np.abs(np.diff(self.headings, prepend=self.headings[0], append=self.headings[-1]))
        curvature = smoothed((turns / max(float(lengths(steps).mean()), TINY))[:, None], 2.0)[:, 0]
        squared = (
            limits.params.cornering_share * limits.cornering / np.maximum(curvature, 1e-9 / limits.footprint.wheelbase)
        )
        gain = limits.braking * self.stations  # half the braking is kept in hand
        self._speeds = np.sqrt(np.maximum(np.minimum.accumulate((squared + gain)[::-1])[::-1] - gain, 0))

    def carried(self, move: Array) -> Leg:
        """By a rigid matrix."""
        other = copy.copy(self)
        vars(other).pop("_poses", None)
        other._lay(transformed(move, self.points))
        return other

    def locate(self, x: float, y: float, index: int) -> tuple[int, float, float]:
        """Walk on from segment `index` to a position: its segment, its station, and its offset to the left."""
        last = len(self._tangents) - 1
        while True:
            (px, py), (tx, ty) = self._rows[index], self._tangents[index]
            station = self._along[index] + (x - px) * tx + (y - py) * ty
            if index == last or station < self._along[index + 1]:
                return index, station, (y - py) * tx - (x - px) * ty
            index += 1

    def point_at(self, station: float, index: int) -> tuple[float, float]:
        """Past either end, the leg carries straight on."""
        last = len(self._tangents) - 1
        while index < last and self._along[index + 1] < station:
            index += 1
        (px, py), (tx, ty), more = self._rows[index], self._tangents[index], station - self._along[index]
        return px + tx * more, py + ty * more

    def speed_at(self, index: int) -> float:
        return self._speeds.item(index)

    def speeds_at(self, along: Array) -> Array:
        return np.interp(along, self.stations, self._speeds)

    def poses_at(self, along: Array) -> Array:
        """The x, y, z and yaw of a car at each station. Past either end, the leg carries straight on."""
        rows = self._poses.take(self._middles.searchsorted(along), axis=0)
        return rows[:, 1:5] + rows[:, 5:] * (along - rows[:, 0])[:, None]

    @cached_property
    def _middles(self) -> Array:
        """The stations of the points, and of the middles between them, where each segment's heading holds."""
        return np.interp(np.arange(2 * len(self.stations) - 1) / 2, np.arange(len(self.stations)), self.stations)

    @cached_property
    def _poses(self) -> Array:
        """For before each of those, and for after the last: a station, the pose there, and its change per length."""
        along, first, last = self._middles, self._tangents[0], self._tangents[-1]
        yaws = np.interp(along, along[1::2], self.headings) + math.pi * (self.gear < 0)
        poses = np.column_stack([along, sampled(self.points, self.stations, along), yaws])
        rates = np.diff(poses[:, 1:], axis=0) / np.maximum(np.diff(along), TINY)[:, None]
        return np.hstack([np.vstack([poses[:1], poses]), np.vstack([(*first, 0, 0), rates, (*last, 0, 0)])])

    def pursue(self, pose: Pose, index: int, look: float, min_radius: float) -> tuple[int, float, float]:
        """Pure pursuit: the segment and station reached, and the curvature that meets the leg `look` further on."""
        index, station, offset = self.locate(pose.x, pose.y, index)
        x, y = self.point_at(max(station, 0.0) + max(look, 2.5 * abs(offset)), index)
        cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
        ahead, left = (x - pose.x) * cos + (y - pose.y) * sin, (y - pose.y) * cos - (x - pose.x) * sin
        if ahead * self.gear < 0:
            return index, station, math.copysign(1 / min_radius, left)
        # A far point would be met by a huge arc, so it only gives the direction.
        apart = math.hypot(ahead, left)
        return index, station, 2 * left / max(apart * min(apart, 2 * look), TINY)

    def _lay(self, points: Array) -> None:
        steps = np.diff(points[:, :2], axis=0)
        self.points, self._rows = points, points[:, :2].tolist()
        self.headings = np.unwrap(yaws_of(steps))
        self._tangents = directions(self.headings)[:, :2].tolist()


def length_of(legs: Iterable[Leg]) -> float:
    return sum([leg.length for leg in legs])


def drivable(points: Array, limits: VehicleLimits) -> Array:
    """A path with its corners rounded, ending where the pivot is when the car stands on the path's end."""
    spacing = limits.point_spacing
    radius = limits.turning_radius / spacing
    line = smoothed(resampled(points, spacing), 0.25 * radius)
    # Smoothing shrinks every bend, so the heavy kind is kept for those that need it. It makes a right angle drivable.
    is_sharp = np.linalg.norm(np.gradient(np.gradient(line, axis=0), axis=0), axis=1) * radius > 0.6 * spacing
    line += (smoothed(line, radius) - line) * smoothstep(8 * smoothed(is_sharp[:, None].astype(float), 1.2 * radius))
    along, middle = stations(line), limits.footprint.middle
    if middle < 0:
        return np.vstack([line, line[-1] - middle * normalize(line[-1] - line[-2])])
    return line[: max(2, int(np.searchsorted(along, along[-1] - middle)) + 1)]
