"""How far a vehicle may go before it meets something that moves."""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...collision.dynamic import DynamicObstacle, touched_by_car
from ...maths.arrays import Array
from ...maths.boxes import are_apart
from .rollout import Rollout
from .traffic import Traffic
from .vehicle import Vehicle


class FreeWay(NamedTuple):
    distance: float
    oncoming: frozenset[str]  # there is no use in waiting for these
    blocker: str = ""  # the key of what ends it


def free_way(traffic: Traffic, rollout: Rollout, seconds: list[float]) -> FreeWay:
    """The car stops short of all the ground that another is about to use. `seconds` is when it is at each pose."""
    vehicle, distance, oncoming = traffic.vehicle, math.inf, set[str]()
    blocker = ""
    if not traffic.to_wait_for:
        return FreeWay(distance, frozenset())
    params, margin = vehicle.params.traffic, vehicle.traffic_margin
    headway, arrivals = round(params.headway * vehicle.fps), np.round(np.multiply(seconds, vehicle.fps)).astype(int)
    ahead = np.arange(arrivals[-1] + headway + 1)
    own_low, own_high = vehicle.footprint.bounds(np.array([pose[:4] for pose in rollout.poses]))
    swept = tuple(own_low.min(axis=0).tolist()), tuple(own_high.max(axis=0).tolist())

    def first_touch(obstacle: DynamicObstacle, near: Array, start: int) -> int | None:
        """The first pose from `start` on that the obstacle touches, on the frames that `near` marks for it."""
        for index in (start + np.flatnonzero(near[start:].any(axis=1))).tolist():
            frames, pose = traffic.frame + np.flatnonzero(near[index]), rollout.poses[index]
            tested = frames[:: len(frames) // params.frames_tested + 1].tolist()
            if any(touched_by_car(obstacle, frame, vehicle.chassis, pose, margin) for frame in tested):
                return index
        return None

    for obstacle in traffic.to_wait_for:
        if are_apart(swept, obstacle.extent(traffic.frame, traffic.frame + len(ahead)), margin):
            continue
        low, high = obstacle.bounds(traffic.frame + ahead)
        gaps = np.maximum(low.T[:, None] - own_high.T[:, :, None], own_low.T[:, :, None] - high.T[:, None])
        near = gaps.max(axis=0) <= margin  # by pose and frame
        meeting = first_touch(obstacle, near & (np.abs(ahead - arrivals[:, None]) <= headway), 1)
        if meeting is None:
            continue
        shared = first_touch(obstacle, near & (ahead <= arrivals[meeting] + params.shared_headways * headway), 0)
        if comes_head_on(vehicle, rollout.poses[meeting], low, high):
            oncoming.add(obstacle.key)
        if not shared or obstacle.key in oncoming:  # there is nowhere to wait, so only its present place counts
            shared = first_touch(obstacle, near & (ahead == 0), 1)
        if shared and (shared - 1) * rollout.stride < distance:
            distance, blocker = (shared - 1) * rollout.stride, obstacle.key
    return FreeWay(distance, frozenset(oncoming), blocker)


def comes_head_on(vehicle: Vehicle, pose: Pose, low: Array, high: Array) -> bool:
    params = vehicle.params.traffic
    with np.errstate(invalid="ignore"):  # its bounds are infinite while it is hidden
        dx, dy, _ = (low[-1] + high[-1] - low[0] - high[0]) / 2
    approach = -dx * math.cos(pose.yaw) - dy * math.sin(pose.yaw)
    return bool(approach > params.head_on * math.hypot(dx, dy) + params.least_approach * vehicle.wheelbase)


def seconds_along(vehicle: Vehicle, rollout: Rollout, speed: float, top_speed: float) -> list[float]:
    """When the car will be at each pose of a rollout, if it drives on."""
    limit = max(top_speed, speed, vehicle.params.traffic.least_speed * vehicle.crawl)
    gain = 2 * vehicle.params.braking.share * vehicle.spec.acceleration * rollout.stride
    speeds = (min(math.sqrt(speed**2 + gain * index), limit) for index in range(len(rollout.poses)))
    return list(accumulate((2 * rollout.stride / (a + b) for a, b in pairwise(speeds)), initial=0.0))
