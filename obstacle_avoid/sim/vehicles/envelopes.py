"""A car's envelope: its boxes along the way that it means to go, and when it would get there unhindered."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.polylines import stations
from .avoidance import Decision
from .route_following import room_past_end
from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


class Envelope:
    def __init__(self, vehicle: Vehicle, now: Pose, poses: Array, gear: int, lean: float = 0.0) -> None:
        """`poses` has rows of x, y, z and yaw, beginning with `now`."""
        self.poses, self.gear, self.stations = poses, gear, stations(poses[:, :2])
        self.headings = poses[:, 3] + math.pi * (gear < 0)
        units = zip(vehicle.boxes(lean), vehicle.unit_poses(now, poses))
        self.boxes = np.empty((8, 1 + len(now.trailers), len(poses)))  # by quantity, unit and pose
        for index, ((_, size), own) in enumerate(units):
            x, y, z, yaw = own.T
            cos, sin = np.cos(yaw), np.sin(yaw)
            self.boxes[:5, index] = x + size.middle * cos, y + size.middle * sin, z + size.height / 2, cos, sin
            self.boxes[5:, index] = [[size.length / 2], [size.half_width], [size.height / 2]]

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        reach = np.hypot(self.boxes[5], self.boxes[6])
        return (self.boxes[:2] - reach).min(axis=(1, 2)), (self.boxes[:2] + reach).max(axis=(1, 2))

    def separations(self, other: Envelope, own: slice = slice(None), theirs: slice = slice(None)) -> Array:
        """By its pose and the other's: the widest gap along a box's axis, which is negative where they overlap."""
        x, y, z, cos, sin, length, width, height = self.boxes[:, :, own, None, None]
        x2, y2, z2, cos2, sin2, length2, width2, height2 = other.boxes[:, None, None, :, theirs]
        dx, dy, along, across = x2 - x, y2 - y, np.abs(cos * cos2 + sin * sin2), np.abs(cos * sin2 - sin * cos2)
        gaps = np.abs(dx * cos + dy * sin) - length - length2 * along - width2 * across
        np.maximum(gaps, np.abs(dy * cos - dx * sin) - width - length2 * across - width2 * along, out=gaps)
        np.maximum(gaps, np.abs(dx * cos2 + dy * sin2) - length2 - length * along - width * across, out=gaps)
        np.maximum(gaps, np.abs(dy * cos2 - dx * sin2) - width2 - length * across - width * along, out=gaps)
        # Height only tells levels apart, since a box on a slope is not upright.
        gaps[np.abs(z2 - z) > height + height2 + np.minimum(height, height2)] = math.inf
        return gaps.min(axis=(0, 2))


class Way(Envelope):
    """Along a decision's rollout, and from there along the leg unless the sensors are steering."""

    def __init__(
        self, vehicle: Vehicle, now: Drive, route: VehicleRoute, decision: Decision | None, top_speed: float
    ) -> None:
        params, size, leg = vehicle.params.right_of_way, vehicle.footprint, route.leg
        poses, self.goes_on = np.array([now.pose[:4]]), False
        if decision:
            rollout, driven = decision.rollout, math.dist(decision.rollout.poses[0][:2], now.pose[:2])
            horizon = min(horizon_of(vehicle, now.speed, top_speed), max(decision.to_signal - driven, 0.0))
            ahead = rollout.poses[int(driven / rollout.stride) + 1 : int(horizon / rollout.stride) + 1]
            poses = np.array([own[:4] for own in (now.pose, *ahead)])
            if decision.steer is None and rollout.is_free:
                end = min(leg.length + min(room_past_end(vehicle, route), size.length), route.station + horizon)
                stride = clamp(horizon / params.max_poses, params.stride * size.wheelbase, size.length)
                poses, self.goes_on = (
                    np.vstack([poses, poses_on_leg(route, poses[-1], end, stride)]),
                    end < leg.length and decision.to_signal == math.inf,
                )
        super().__init__(vehicle, now.pose, poses, leg.gear, vehicle.lean_for(now.speed, now.curvature))
        self.seconds = seconds_for(
            vehicle, self.stations, now.speed, leg.speeds_at(route.station + self.stations), top_speed
        )

    def seconds_to(self, station: float) -> float:
        return float(np.interp(station, self.stations, self.seconds, right=math.inf))


def horizon_of(vehicle: Vehicle, speed: float, top_speed: float) -> float:
    """How far ahead it shows its way to others."""
    params, to_stop = vehicle.params.right_of_way, vehicle.stopping_distance(speed)
    far = max(params.horizon_time * top_speed, params.horizon_lengths * vehicle.footprint.length)
    return max(to_stop, far) if top_speed else to_stop


def poses_on_leg(route: VehicleRoute, start: Array, end: float, stride: float) -> Array:
    """From a pose to a station, at the pose's height, since a leg may lie above or below its ground."""
    first = route.leg.locate(start[0], start[1], route.segment)[1]
    poses = route.leg.poses_at(np.linspace(first, max(end, first), math.ceil(max(end - first, 0) / stride) + 1))
    poses[:, 2] += start[2] - poses[0, 2]
    poses[:, 3] += math.tau * round((start[3] - poses[0, 3]) / math.tau)
    return poses[1:]


def seconds_for(vehicle: Vehicle, along: Array, speed: float, limits: Array, top_speed: float) -> Array:
    """To each station, speeding up as far as the limits there allow."""
    gain = 2 * vehicle.params.braking.share * vehicle.spec.acceleration * along
    squares = np.minimum(limits, max(top_speed, speed)) ** 2
    squares[0] = speed**2
    speeds = np.sqrt(np.maximum(np.minimum.accumulate(squares - gain) + gain, 0.0))
    means = np.maximum((speeds[1:] + speeds[:-1]) / 2, vehicle.params.hazards.least_speed * vehicle.crawl)
    return np.append(0.0, np.cumsum(np.diff(along) / means))
