"""Making a path drivable: a swerve where one will do, and a searched detour where it will not."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.polylines import resampled
from .line import SPACING, Leg
from .manoeuvres import Destination, Manoeuvre, Stretch
from .roadway import Roadway
from .swerves import swerve

SWERVE_TIME = 0.65  # seconds over which an offset from the path fades
SWERVE_LEAD = 4.5  # of those, by which a swerve starts before an obstacle
DETOUR_LEAD = 2.5  # car lengths
MAX_JOINING_ANGLE = math.radians(50)


class PathRepair:
    """Works along the path's points. `stretches` holds the way to those that are done."""

    def __init__(self, roadway: Roadway, pose: Pose, path: Array) -> None:
        self.roadway, self.spec, self._spacing = roadway, roadway.spec, SPACING * roadway.wheelbase
        self.stretches: list[Stretch] = []
        self._line = line = resampled(path, self._spacing)
        self._leg, self._poses = Leg(line, self.spec), roadway.poses_along(pose, line, roadway.margin)
        self._done, self._reached = 0, pose

        is_bad = np.array([other is None for other in self._poses]) | roadway.too_sharp(line)
        is_askew = abs(math.remainder(self._leg.headings[0] - pose.yaw, math.tau)) > MAX_JOINING_ANGLE
        is_bad[0] = is_askew or math.dist(line[0, :2], pose[:2]) > self.spec.footprint.length
        self._bad = np.flatnonzero(is_bad).tolist()

    def run(self, search: Callable[[Pose, Destination], Manoeuvre]) -> bool:
        """Whether the path's end is reached."""
        while self._bad:
            if not (self._swerve() or self._detour(search)):
                return False
        self.stretches.append((1, self._line[self._done :]))
        return True

    def _swerve(self) -> bool:
        speed = min(self.spec.top_speed, self._leg.speed_at(self._bad[0]))
        ease = max(SWERVE_TIME * speed, self.roadway.wheelbase)
        lead = round(SWERVE_LEAD * ease / self._spacing)
        count, first, last = self._window(lead, lead)
        if count < len(self._bad):  # leave the next one its half of the way between
            last = min(last, (self._bad[count - 1] + self._bad[count]) // 2)
        if self._bad[0] <= first:
            return False
        line = swerve(self.roadway, self._pose_at(first), self._line[first : last + 1], ease)
        if line is not None:
            self._splice(count, first, last, [(1, line)], self._pose_at(last))
        return line is not None

    def _detour(self, search: Callable[[Pose, Destination], Manoeuvre]) -> bool:
        lead = round(DETOUR_LEAD * self.spec.footprint.length / self._spacing)
        count, first, last = self._window(2 * lead, lead)
        point, yaw = self._line[last], float(self._leg.headings[min(last, len(self._line) - 2)])
        destination = Destination(point, yaw)
        if last == len(self._line) - 1:  # at the end, any heading will do
            destination = Destination(destination.middle(self.spec.footprint))
        manoeuvre = search(self._pose_at(first), destination)
        self._splice(count, first, last, manoeuvre.stretches, manoeuvre.end)
        return manoeuvre.is_complete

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
