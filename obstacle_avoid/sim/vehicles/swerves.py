"""Passing what blocks a path in one smooth swerve: first which side, then the gentlest line on that side."""

from __future__ import annotations

import heapq
import math

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.vectors import leftward, normalize
from .roadway import Roadway

EVERY = 3  # of the line's points, one is a station
LANE = 0.08  # wheelbases between the sideways offsets that are tried
MAX_LANES = 50
KEEP_RIGHT = 1.02  # settles a tie


def swerve(roadway: Roadway, start: Pose, points: Array, ease: float) -> Array | None:
    """`points` moved sideways to be free, ending on the path again. `ease` is the length over which an offset fades."""
    rows = np.unique(np.append(np.arange(0, len(points), EVERY), len(points) - 1))
    if len(rows) < 6:
        return None
    left = normalize(leftward(np.gradient(points, axis=0)))
    lanes = Lanes(roadway, points[rows], left[rows])
    chosen = lanes.cheapest(start)
    if chosen is None:
        return None
    low, high = np.array([lanes.corridor(station, lane) for station, lane in enumerate(chosen)]).T
    spare = np.minimum(roadway.comfort - roadway.margin + lanes.width, (high - low) / 2)
    spacing = math.dist(points[0], points[EVERY])
    offsets = gentlest(low + spare, high - spare, ease / spacing)
    line = points + left * np.interp(np.arange(len(points)), rows, offsets)[:, None]
    is_drivable = all(roadway.poses_along(start, line, roadway.least * 1.3)) and not roadway.too_sharp(line).any()
    return line if is_drivable else None


class Lanes:
    """Poses beside a path and parallel to it, by station and lane. They are tested only when asked for."""

    def __init__(self, roadway: Roadway, centres: Array, left: Array) -> None:
        self.roadway, self.width = roadway, LANE * roadway.wheelbase
        self._rows = np.column_stack([centres[:, :2], left[:, :2], np.arctan2(-left[:, 0], left[:, 1])]).tolist()
        self._poses: dict[tuple[int, int], Pose | None] = {}

    def pose(self, station: int, lane: int, beside: Pose) -> Pose | None:
        if (station, lane) not in self._poses:
            x, y, left_x, left_y, yaw = self._rows[station]
            pose = self.roadway.chassis.move(
                beside, x + left_x * lane * self.width, y + left_y * lane * self.width, yaw
            )
            self._poses[station, lane] = (
                None if pose is None or self.roadway.is_occupied(pose, self.roadway.margin) else pose
            )
        return self._poses[station, lane]

    def cheapest(self, start: Pose) -> list[int] | None:
        """A lane for each station, from the path and back onto it, that strays least."""
        self._poses[0, 0], last = start, len(self._rows) - 1
        queue, before = [(0.0, 0.0, 0, 0, 0)], {}
        while queue:
            _, cost, station, lane, previous = heapq.heappop(queue)
            if (station, lane) in before:
                continue
            pose = self.pose(station, lane, self._poses[station - 1, previous] or start) if station else start
            if pose is None:
                continue
            before[station, lane] = previous
            if (station, lane) == (last, 0):
                chosen = [0]
                for back in range(last, 0, -1):
                    chosen.append(before[back, chosen[-1]])
                return chosen[::-1]
            for change in range(-3, 4) if station < last else ():
                out = abs(lane + change)
                if out <= MAX_LANES and (station + 1, lane + change) not in before:
                    total = cost + (0.1 * out + change**2) * (KEEP_RIGHT if lane + change > 0 else 1)
                    to_return = out + 0.05 * out * (out - 1)
                    heapq.heappush(queue, (total + to_return, total, station + 1, lane + change, lane))
        return None

    def corridor(self, station: int, lane: int) -> list[float]:
        """How far right and left the free lanes reach from one of them. No farther is looked than could matter."""
        limits, far = [], math.ceil(self.roadway.comfort / self.width) + MAX_LANES // 5
        for side in (-1, 1):
            edge, pose = lane, self._poses[station, lane]
            while pose and abs(edge - lane) < far and (pose := self.pose(station, edge + side, pose)):
                edge += side
            limits.append((edge if pose is None else side * 10 * MAX_LANES) * self.width)
        return limits


def gentlest(low: Array, high: Array, ease: float) -> Array:
    """Offsets within bounds that start and end at zero. The weights are critically damped, so nothing overshoots."""
    count = len(low)
    slope, bend = np.diff(np.eye(count), axis=0), np.diff(np.eye(count), 2, axis=0)
    energy = (np.eye(count) + 2 * ease**2 * slope.T @ slope + ease**4 * bend.T @ bend)[2:-2, 2:-2]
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
