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
        # By unit and pose. A place or a direction in plan is a complex number.
        (_, sizes), rows = zip(*vehicle.boxes(lean)), np.array(vehicle.unit_poses(now, poses))
        middles, self._lengths, self._widths, self._heights = np.array(
            [(own.middle, own.length / 2, own.half_width, own.height / 2) for own in sizes]
        ).T[..., None]
        self._ways, self._levels = np.exp(1j * rows[..., 3]), rows[..., 2] + self._heights
        self._centres = rows[..., 0] + 1j * rows[..., 1] + middles * self._ways
        self.radius = max(math.hypot(own.length / 2, own.half_width) for own in sizes)

    @cached_property
    def bounds(self) -> tuple[Array, Array]:
        places = self._centres.view(float).reshape(-1, 2)
        return places.min(axis=0) - self.radius, places.max(axis=0) + self.radius

    def nearness(self, other: Envelope, margin: float) -> Array:
        """By its pose and the other's, whether their separation could be less than `margin`. It is far quicker."""
        offsets = other._centres - self._centres[:, :, None, None]
        reach = self.radius + other.radius + math.sqrt(2) * margin
        return (offsets.real**2 + offsets.imag**2 < reach**2).any(axis=(0, 2))

    def separations(self, other: Envelope, own: slice = slice(None), theirs: slice = slice(None)) -> Array:
        """By its pose and the other's: the widest gap along a box's axis, which is negative where they overlap."""
        length, width, height = (half[..., None, None] for half in (self._lengths, self._widths, self._heights))
        back, other_way = self._ways[:, own, None, None].conj(), other._ways[:, theirs]
        offset, turn = other._centres[:, theirs] - self._centres[:, own, None, None], other_way * back
        seen, seen_back, along, across = offset * back, offset * other_way.conj(), np.abs(turn.real), np.abs(turn.imag)
        gaps = np.abs(seen.real) - length - other._lengths * along - other._widths * across
        np.maximum(gaps, np.abs(seen.imag) - width - other._lengths * across - other._widths * along, out=gaps)
        np.maximum(gaps, np.abs(seen_back.real) - other._lengths - length * along - width * across, out=gaps)
        np.maximum(gaps, np.abs(seen_back.imag) - other._widths - length * across - width * along, out=gaps)
        # Height only tells levels apart, since a box on a slope is not upright.
        rise = np.abs(other._levels[:, theirs] - self._levels[:, own, None, None])
        gaps[rise > height + other._heights + np.minimum(height, other._heights)] = math.inf
        return gaps.min(axis=(0, 2))


class Way(Envelope):
    """Along a decision's rollout, and from there along the leg unless the sensors are steering."""

    def __init__(
        self, vehicle: Vehicle, now: Drive, route: VehicleRoute, decision: Decision | None, top_speed: float
    ) -> None:
        params, size, leg = vehicle.params.right_of_way, vehicle.footprint, route.leg
        poses, self.goes_on = np.array([now.pose[:4]]), False
        if decision:
            rollout, driven = decision.rollout, decision.rollout.driven_by(now.pose)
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
