"""Passing what blocks a path in one smooth swerve: first which side, then the gentlest line on that side."""

from __future__ import annotations

import heapq
import math
from typing import NamedTuple

import numpy as np

from ..collision.chassis import Pose
from ..maths import ufuncs
from ..maths.arrays import Array
from ..maths.vectors import leftward, normalize
from .pose_validator import PoseValidator
from .vehicle_limits import VehicleLimits

MIN_STATIONS = 6  # two at either end stay on the path


class Blockage(NamedTuple):
    """What is known of an obstacle on a line. Indices count the line's points."""

    first: int  # at which the car would first be too near
    seen_at: int  # from which the sensors first see it
    side: int  # that they choose: 1 for the left, -1 for the right, 0 for either
    speed: float
    fade: float  # the length over which an offset fades


def swerve(validator: PoseValidator, start: Pose, points: Array, blockage: Blockage) -> Array | None:
    """`points` moved sideways to be free, ending on the path again. The sensors' side is kept if it can be driven."""
    params, spacing = validator.limits.params.swerve, math.dist(points[0], points[1])
    rows = np.unique(np.append(np.arange(0, len(points), params.points_per_station), len(points) - 1))
    if len(rows) < MIN_STATIONS:
        return None
    left = normalize(leftward(np.gradient(points, axis=0)))
    graph, blocked = LateralOffsetGraph(validator, points[rows], left[rows]), int(np.searchsorted(rows, blockage.first))
    for side in dict.fromkeys((blockage.side, 0)):
        if (chosen := graph.cheapest(start, blocked, side)) is None:
            continue
        low, high = np.array([graph.corridor(station, offset) for station, offset in enumerate(chosen)]).T
        spare = np.minimum(validator.wanted_margin - validator.margin + graph.width, (high - low) / 2)
        needed = lead_for_grip(validator.limits, max(map(abs, chosen)) * graph.width, blockage.speed)
        lead = max((blockage.first - blockage.seen_at) * spacing, needed)
        fade = max(blockage.fade, lead / params.fades_per_lead) / (spacing * params.points_per_station)
        leaves = int(np.searchsorted(rows, blockage.first - lead / spacing)) - 2
        for first in dict.fromkeys((max(min(leaves, len(rows) - MIN_STATIONS), 0), 0)):
            offsets = np.pad(gentlest((low + spare)[first:], (high - spare)[first:], fade), (first, 0))
            line = points + left * np.interp(np.arange(len(points)), rows, offsets)[:, None]
            if (
                all(validator.poses_along(start, line, validator.least_margin * 1.3))
                and not validator.too_sharp(line).any()
            ):
                return line
    return None


def lead_for_grip(limits: VehicleLimits, offset: float, speed: float) -> float:
    """The length of a cubic S-bend by `offset`, whose curvature peaks at six times the offset over its square."""
    radius = max(speed**2 / (limits.params.swerve.grip_share * limits.cornering), 2 * limits.turning_radius)
    return math.sqrt(6 * offset * radius)


class LateralOffsetGraph:
    """Poses beside a path and parallel to it, by station and offset. They are tested only when asked for."""

    def __init__(self, validator: PoseValidator, centres: Array, left: Array) -> None:
        self.validator, self.params = validator, validator.limits.params.swerve
        self.width = self.params.offset_step * validator.wheelbase
        self._rows = np.column_stack([centres[:, :2], left[:, :2], ufuncs.arctan2(-left[:, 0], left[:, 1])]).tolist()
        self._poses: dict[tuple[int, int], Pose | None] = {}

    def pose(self, station: int, offset: int, beside: Pose) -> Pose | None:
        if (station, offset) not in self._poses:
            x, y, left_x, left_y, yaw = self._rows[station]
            pose = self.validator.chassis.move(
                beside, x + left_x * offset * self.width, y + left_y * offset * self.width, yaw
            )
            self._poses[station, offset] = (
                None if pose is None or self.validator.is_occupied(pose, self.validator.margin) else pose
            )
        return self._poses[station, offset]

    def cheapest(self, start: Pose, blocked: int, side: int) -> list[int] | None:
        """The offset at each station that strays least from the path, and is on `side` at station `blocked`."""
        self._poses[0, 0], last = start, len(self._rows) - 1
        queue, before = [(0.0, 0.0, 0, 0, 0)], {}
        while queue:
            _, cost, station, offset, previous = heapq.heappop(queue)
            if (station, offset) in before or (station == blocked and offset * side < 0):
                continue
            pose = self.pose(station, offset, self._poses[station - 1, previous] or start) if station else start
            if pose is None:
                continue
            before[station, offset] = previous
            if (station, offset) == (last, 0):
                chosen = [0]
                for back in range(last, 0, -1):
                    chosen.append(before[back, chosen[-1]])
                return chosen[::-1]
            for change in range(-self.params.max_change, self.params.max_change + 1) if station < last else ():
                out = abs(offset + change)
                if out <= self.params.max_offsets and (station + 1, offset + change) not in before:
                    total = cost + (0.1 * out + change**2) * (self.params.left_cost if offset + change > 0 else 1)
                    to_return = out + 0.05 * out * (out - 1)
                    heapq.heappush(queue, (total + to_return, total, station + 1, offset + change, offset))
        return None

    def corridor(self, station: int, offset: int) -> list[float]:
        """How far right and left the free offsets reach from one of them. No farther is looked than could matter."""
        limits, far = [], math.ceil(self.validator.wanted_margin / self.width) + self.params.max_offsets // 5
        for side in (-1, 1):
            edge, pose = offset, self._poses[station, offset]
            while pose and abs(edge - offset) < far and (pose := self.pose(station, edge + side, pose)):
                edge += side
            limits.append((edge if pose is None else side * 10 * self.params.max_offsets) * self.width)
        return limits


def gentlest(low: Array, high: Array, fade: float) -> Array:
    """Offsets within bounds that start and end at zero. The weights are critically damped, so nothing overshoots."""
    count = len(low)
    slope, bend = np.diff(np.eye(count), axis=0), np.diff(np.eye(count), 2, axis=0)
    energy = (np.eye(count) + 2 * fade**2 * slope.T @ slope + fade**4 * bend.T @ bend)[2:-2, 2:-2]
    low, high = low[2:-2], high[2:-2]
    pinned: dict[int, float] = {}
    for _ in range(4 * count):
        offsets, free = np.zeros(count - 4), np.setdiff1d(np.arange(count - 4), list(pinned))
        offsets[list(pinned)] = list(pinned.values())
        offsets[free] = np.linalg.solve(energy[np.ix_(free, free)], -(energy @ offsets)[free])
        outside, force = np.maximum(low - offsets, offsets - high), energy @ offsets
        needless = [i for i, value in pinned.items() if low[i] < high[i] and (force[i] < 0) == (value == low[i])]
        if outside.max() > 1e-9:
            worst = int(outside.argmax())
            pinned[worst] = float(np.clip(offsets[worst], low[worst], high[worst]))
        elif needless:
            del pinned[max(needless, key=lambda i: abs(force[i]))]
        else:
            break
    return np.pad(offsets, 2)
