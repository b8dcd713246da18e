"""A car's envelope: its boxes along the way that it means to go, and when it would get there unhindered."""

from __future__ import annotations

import math
from functools import cached_property, reduce

import numpy as np

from ...collision.chassis import Footprint, Pose
from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.easing import clamp
from ...maths.oriented_boxes import HalfSize, OrientedBoxes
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
        self._units = [
            boxes_at(size, unit) for (_, size), unit in zip(vehicle.boxes(lean), vehicle.unit_poses(now, poses))
        ]
        self.radius = max(unit.radius for unit in self._units)

    @property
    def bounds(self) -> tuple[tuple[float, float], tuple[float, float]]:
        """The low and the high corner, seen from above."""
        left, front, right, back = zip(*(unit.bounds for unit in self._units))
        return (min(left), min(front)), (max(right), max(back))

    def separations(self, other: Envelope, own: slice = slice(None), theirs: slice = slice(None)) -> Array:
        """By its pose and the other's: the gap between the nearest units, which is negative where they overlap."""
        return reduce(np.minimum, (a.separations(b, own, theirs) for a in self._units for b in other._units))


def boxes_at(size: Footprint, poses: Array) -> OrientedBoxes:
    (x, y, z, yaw), half = poses.T, HalfSize(size.length / 2, size.half_width, size.height / 2)
    dx, dy = size.middle * ufuncs.cos(yaw), size.middle * ufuncs.sin(yaw)
    return OrientedBoxes(half, x + dx, y + dy, z + half.height, yaw)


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
        self._vehicle, self._route, self._speeds = vehicle, route, (now.speed, top_speed)

    def seconds_to(self, station: float) -> float:
        return float(np.interp(station, self.stations, self._seconds, right=math.inf))

    @cached_property
    def zones(self) -> Array:
        """For each pose, a number that goes up as the car nears a junction, and again when it is clear of that."""
        lanes, nose, length = self._route.lanes, self._vehicle.footprint.nose, self._vehicle.length
        edges = [edge for start, end, _ in (lanes.junctions if lanes else ()) for edge in (start - nose, end + length)]
        return np.sort(edges).searchsorted(self._route.travelled + self.stations)

    @cached_property
    def _seconds(self) -> Array:
        (speed, top_speed), limits = self._speeds, self._route.leg.speeds_at(self._route.station + self.stations)
        return seconds_for(self._vehicle, self.stations, speed, limits, top_speed)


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
