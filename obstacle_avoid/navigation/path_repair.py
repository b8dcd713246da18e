"""Making a path drivable: a swerve where one will do, and a searched detour where it will not."""

from __future__ import annotations

import math
from collections.abc import Callable
from itertools import pairwise
from typing import Protocol

import numpy as np
from mathutils import Vector

from ..collision.chassis import Pose
from ..maths.arrays import Array
from ..maths.polylines import resampled, stations
from ..maths.vectors import lengths
from .hybrid_astar import Manoeuvre, PoseGoal, Stretch
from .legs import Leg
from .pose_validator import PoseValidator
from .swerves import Blockage, swerve


class SideChooser(Protocol):
    """The car's sensors, as the planner consults them."""

    length: float

    def side_from(self, pose: Pose, matters: Callable[[Vector], bool]) -> int | None:
        """1 to pass on the left, -1 on the right, 0 for either, and None if nothing that `matters` is seen."""


class PathRepair:
    """Works along the path's points. `stretches` holds the way to those that are done."""

    def __init__(self, validator: PoseValidator, sensors: SideChooser, pose: Pose, path: Array) -> None:
        self.validator, self.sensors, self.limits = validator, sensors, validator.limits
        self.params, self._spacing = self.limits.params.swerve, self.limits.point_spacing
        self._queue_gap = round(self.params.queue_gap * self.limits.footprint.wheelbase / self._spacing)
        self.stretches: list[Stretch] = []
        self._line = line = resampled(path, self._spacing)
        self._leg, self._poses = Leg(line, self.limits), validator.poses_along(pose, line, validator.margin)
        self._done, self._reached = 0, pose

        is_bad = np.array([other is None for other in self._poses]) | validator.too_sharp(line)
        is_askew = abs(math.remainder(self._leg.headings[0] - pose.yaw, math.tau)) > self.params.max_joining_angle
        is_bad[0] = is_askew or math.dist(line[0, :2], pose[:2]) > self.limits.footprint.length
        self._bad = np.flatnonzero(is_bad).tolist()

    @property
    def end(self) -> Pose:
        return self._pose_at(len(self._line) - 1)

    def end_in_the_open(self) -> float | None:
        """Shorten a path that goes on, so that the next plan does not begin in the middle of a swerve.

        Returns its new length, or None if its second half has no such place.
        """
        lead = round(self.params.window * self._fade(self.limits.top_speed) / self._spacing)
        end = len(self._line) - 1 - lead
        for bad in reversed(self._bad):
            end = bad - lead if abs(bad - end) < lead else end
        if end <= len(self._line) // 2:
            return None
        self._line, self._bad = self._line[: end + 1], [bad for bad in self._bad if bad < end]
        return float(stations(self._line[:, :2])[-1])

    def run(self, search: Callable[[Pose, PoseGoal], Manoeuvre], stops_short: bool = False) -> bool:
        """Whether the path's end is reached."""
        while self._bad:
            if not (self._swerve() or self._detour(search, stops_short)):
                return False
        self.stretches.append((1, self._line[self._done :]))
        return True

    def run_swerves(self, stops_short: bool) -> bool:
        """Whether the path is blocked, and swerves get past it all. If it `stops_short`, a blocked end is left off."""
        if not self._bad:
            return False
        if stops_short and self._poses[-1] is None:
            gap = round(self.params.detour_lead * self.limits.footprint.length / self._spacing)
            first = next((b for a, b in reversed(list(pairwise(self._bad))) if b - a > gap), self._bad[0])
            end = max(first - self._queue_gap, 2)
            self._line, self._bad = self._line[:end], [bad for bad in self._bad if bad < min(end, first)]
        while self._bad:
            if not self._swerve():
                return False
        self.stretches.append((1, self._line[self._done :]))
        return True

    def run_one_swerve(self) -> bool:
        """Whether the path is blocked, and a single swerve gets past it all."""
        if not (self._bad and self._poses[-1] and self._swerve()) or self._bad:
            return False
        self.stretches.append((1, self._line[self._done :]))
        return True

    def _swerve(self) -> bool:
        speed = min(self.limits.top_speed, self._leg.speed_at(self._bad[0]))
        lead = round(self.params.window * self._fade(speed) / self._spacing)
        count, first, last = self._window(lead, lead)
        if count < len(self._bad):  # leave the next one its half of the way between
            last = min(last, (self._bad[count - 1] + self._bad[count]) // 2)
        if self._bad[0] <= first:
            return False
        seen_at, side = self._ask_sensors(count)
        first = min(first, seen_at)
        blockage = Blockage(self._bad[0] - first, seen_at - first, side, speed, self._fade(speed))
        line = swerve(self.validator, self._pose_at(first), self._line[first : last + 1], blockage)
        if line is not None:
            self._splice(count, first, last, [(1, line)], self._pose_at(last))
        return line is not None

    def _ask_sensors(self, count: int) -> tuple[int, int]:
        """The point from which the sensors first see what blocks the next `count` bad points, and their side."""
        size, blocked = self.limits.footprint, self._bad[0]
        swept = self._line[blocked : self._bad[count - 1] + math.ceil(size.nose / self._spacing) + 1, :2]

        def is_in_the_way(point: Vector) -> bool:
            return bool(lengths(swept - point[:2]).min() < size.half_width + self.validator.margin + self._spacing)

        for index in range(max(blocked - math.ceil(self.sensors.length / self._spacing) - 1, self._done), blocked):
            if (side := self.sensors.side_from(self._pose_at(index), is_in_the_way)) is not None:
                return index, side
        return blocked, 0

    def _detour(self, search: Callable[[Pose, PoseGoal], Manoeuvre], stops_short: bool) -> bool:
        lead = round(self.params.detour_lead * self.limits.footprint.length / self._spacing)
        count, first, last = self._window(2 * lead, lead)
        goal = PoseGoal(self._line[last], float(self._leg.headings[min(last, len(self._leg.headings) - 1)]))
        if last == len(self._line) - 1:  # at the end, any heading will do
            goal = PoseGoal(goal.middle(self.limits.footprint))
        manoeuvre = search(self._pose_at(first), goal)
        if stops_short and not manoeuvre.is_complete:
            self._line = self._line[: max(self._bad[0] - self._queue_gap, self._done + 1)]
            self.stretches.append((1, self._line[self._done :]))
            return False
        self._splice(count, first, last, manoeuvre.stretches, manoeuvre.end)
        return manoeuvre.is_complete

    def _fade(self, speed: float) -> float:
        return max(self.params.fade_time * speed, self.limits.footprint.wheelbase)

    def _window(self, gap: int, lead: int) -> tuple[int, int, int]:
        """How many of the next bad points are within `gap` of each other, and the points `lead` before and after."""
        bad = self._bad
        count = next((n for n in range(1, len(bad)) if bad[n] - bad[n - 1] > gap), len(bad))
        return count, max(bad[0] - lead, self._done), min(bad[count - 1] + lead, len(self._line) - 1)

    def _pose_at(self, index: int) -> Pose:
        return (self._poses[index] if index > self._done else None) or self._reached

    def _splice(self, count: int, first: int, last: int, stretches: list[Stretch], end: Pose) -> None:
        self.stretches += [(1, self._line[self._done : first]), *stretches]
        self._done, self._reached = last + 1, end
        del self._bad[:count]
