"""People and animated obstacles. Their places are known by frame, so a car meets them only if it is there in time."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle, touched_by_car
from ...collision.forecast import Forecast
from ...maths.arrays import Array
from ...maths.boxes import are_apart
from .car_following import Leader, leader_ahead
from .rollout import Rollout
from .vehicle import Vehicle


class Hazards(NamedTuple):
    leaders: tuple[Leader, ...] = ()
    oncoming: frozenset[str] = frozenset()  # there is no use in waiting for these


class Timetable:
    """A car's poses, and how many frames from now it is at each."""

    def __init__(self, vehicle: Vehicle, poses: Sequence[Pose], seconds: Sequence[float], frame: int) -> None:
        self.vehicle, self.poses, self.frame = vehicle, poses, frame
        self.headway = round(vehicle.params.hazards.headway * vehicle.fps)
        self.arrivals = np.round(np.multiply(seconds, vehicle.fps)).astype(int)
        self.ahead = np.arange(self.arrivals[-1] + self.headway + 1)
        units = zip(vehicle.boxes(0.0), zip(*((pose, *pose.trailers) for pose in poses)))
        bounds = np.array([size.bounds(np.array([pose[:4] for pose in own])) for (_, size), own in units])
        self._low, self._high = bounds[:, 0].min(axis=0), bounds[:, 1].max(axis=0)
        self._swept = tuple(self._low.min(axis=0).tolist()), tuple(self._high.max(axis=0).tolist())

    def nearness(self, obstacle: DynamicObstacle) -> Array | None:
        """By pose and frame, whether their boxes overlap. None if they never can."""
        margin = self.vehicle.traffic_margin
        if are_apart(self._swept, obstacle.extent(self.frame, self.frame + len(self.ahead)), margin):
            return None
        low, high = obstacle.bounds(self.frame + self.ahead)
        gaps = np.maximum(low.T[:, None] - self._high.T[:, :, None], self._low.T[:, :, None] - high.T[:, None])
        return gaps.max(axis=0) <= margin

    def meeting(self, obstacle: DynamicObstacle, near: Array, start: int = 1) -> int | None:
        """The first pose at which it is within a headway of the car."""
        return self.first_touch(obstacle, near & (np.abs(self.ahead - self.arrivals[:, None]) <= self.headway), start)

    def first_touch(self, obstacle: DynamicObstacle, near: Array, start: int) -> int | None:
        """The first pose from `start` on that the obstacle touches, on the frames that `near` marks for it."""
        rows = (start + np.flatnonzero(near[start:].any(axis=1))).tolist()
        return next((index for index in rows if self._touches(obstacle, self.poses[index], near[index])), None)

    def free_share(self, obstacle: DynamicObstacle, near: Array, index: int) -> float:
        """Of the way to a pose that it touches, from the one before."""
        free, blocked, before, after = 0.0, 1.0, self.poses[index - 1], self.poses[index]
        for _ in range(self.vehicle.params.hazards.bisections):
            share = (free + blocked) / 2
            touches = self._touches(obstacle, pose_between(before, after, share), near[index])
            free, blocked = (free, share) if touches else (share, blocked)
        return free

    def _touches(self, obstacle: DynamicObstacle, pose: Pose, is_near: Array) -> bool:
        vehicle, frames = self.vehicle, self.frame + np.flatnonzero(is_near)
        tested = frames[:: len(frames) // vehicle.params.hazards.frames_tested + 1].tolist()
        return any(touched_by_car(obstacle, frame, vehicle.chassis, pose, vehicle.traffic_margin) for frame in tested)


def pose_between(a: Pose, b: Pose, share: float) -> Pose:
    x, y, z, yaw = (first + (second - first) * share for first, second in zip(a[:4], b[:4]))
    trailers = tuple(pose_between(*own, share) for own in zip(a.trailers, b.trailers))
    return a._replace(x=x, y=y, z=z, yaw=yaw, trailers=trailers)


def hazards_on(
    timetable: Timetable, stride: float, gear: int, obstacles: list[DynamicObstacle], keeps_lane: bool
) -> Hazards:
    """One that goes the same way is followed. Of any other, all the ground that it is about to use is kept clear.

    A car that `keeps_lane` does not swerve for a person who comes toward it. The person can walk round it.
    """
    vehicle, ahead, leaders, oncoming = timetable.vehicle, timetable.ahead, [], set()
    params, alignment = vehicle.params.hazards, vehicle.params.following.alignment
    for obstacle in obstacles:
        if (near := timetable.nearness(obstacle)) is None or (meeting := timetable.meeting(obstacle, near)) is None:
            continue
        yaw = timetable.poses[meeting].yaw + math.pi * (gear < 0)
        along, way = travel_along(obstacle, yaw, timetable.frame, len(ahead))
        is_head_on = -along > params.head_on * way + params.least_approach * vehicle.wheelbase
        if is_head_on and not (keeps_lane and isinstance(obstacle, Forecast)):
            oncoming.add(obstacle.key)
        frames = ahead <= timetable.arrivals[meeting] + params.shared_headways * timetable.headway
        index = timetable.first_touch(obstacle, near & frames, 0)
        if not index or obstacle.key in oncoming:  # there is nowhere to wait, so only its present place counts
            frames = ahead == 0
            index = timetable.first_touch(obstacle, near & frames, 1)
        if not index:
            continue
        gap = (index - 1 + timetable.free_share(obstacle, near & frames, index)) * stride
        along, way = travel_along(obstacle, yaw, timetable.frame + 1, timetable.headway)
        if along > alignment * way and timetable.first_touch(obstacle, near & (ahead == 0), 1) == index:
            leaders.append(leader_ahead(obstacle.key, gap, along / timetable.headway * vehicle.fps))
        else:
            leaders.append(Leader(obstacle.key, gap))
    return Hazards(tuple(leaders), frozenset(oncoming))


def travel_along(obstacle: DynamicObstacle, yaw: float, frame: int, frames: int) -> tuple[float, float]:
    """How far it goes along a heading over some frames, and how far in all."""
    low, high = obstacle.bounds(np.array([frame, frame + frames]))
    with np.errstate(invalid="ignore"):  # its bounds are infinite while it is hidden
        dx, dy, _ = ((low[1] + high[1] - low[0] - high[0]) / 2).tolist()
    return dx * math.cos(yaw) + dy * math.sin(yaw), math.hypot(dx, dy)


def seconds_along(vehicle: Vehicle, rollout: Rollout, speed: float, top_speed: float) -> list[float]:
    """When the car will be at each pose of a rollout, if it drives on."""
    limit = max(top_speed, speed, vehicle.params.hazards.least_speed * vehicle.crawl)
    gain = 2 * vehicle.params.braking.share * vehicle.spec.acceleration * rollout.stride
    speeds = (min(math.sqrt(speed**2 + gain * index), limit) for index in range(len(rollout.poses)))
    return list(accumulate((2 * rollout.stride / (a + b) for a, b in pairwise(speeds)), initial=0.0))
