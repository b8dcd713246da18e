"""A car's plan through waypoints: one smooth line, which is split only where it would miss one of them."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..collision.chassis import Pose
from ..maths.arrays import Array
from ..maths.polylines import stations
from ..maths.vectors import lengths
from .hybrid_astar import Stretch
from .legs import Leg, drivable
from .path_repair import SideChooser
from .vehicle_limits import VehicleLimits
from .vehicle_planner import Plan, VehiclePlanner, legs_of


class Link(NamedTuple):
    """The way to a waypoint from the one before."""

    waypoint: Array
    points: Array


def is_at_waypoint(places: Array, waypoint: Array, limits: VehicleLimits, slack: float = 1.0) -> Array:
    """For each place, whether it is near the waypoint and on its level."""
    offsets, size = places - waypoint, limits.footprint
    reach = slack * limits.params.waypoint_reach * size.length
    return (lengths(offsets[:, :2]) < reach) & (np.abs(offsets[:, 2]) < size.height)


def passes(line: Array, waypoints: Array, limits: VehicleLimits) -> Iterator[int | None]:
    """For each waypoint in turn, the point at which a line passes it, or None if it does not."""
    start = 0
    for waypoint in waypoints:
        is_near = is_at_waypoint(line[start:], waypoint, limits)
        if not is_near.any():
            yield None
            continue
        first = int(is_near.argmax())
        count = int(np.append(is_near[first:], False).argmin())
        start += first
        start += int(lengths(line[start : start + count] - waypoint).argmin())
        yield start


def passing_distances(legs: tuple[Leg, ...], waypoints: Array, limits: VehicleLimits) -> tuple[float, ...]:
    """How far along the legs each waypoint is left behind. One that they miss goes with the one before it."""
    line = line_of(legs)
    along = stations(line[:, :2])
    found = [0.0 if index is None else along[index] for index in passes(line, waypoints, limits)]
    # A car stops a little short of the end of its legs.
    return tuple(np.minimum(np.maximum.accumulate(found), along[-1] - limits.point_spacing).tolist())


def line_of(legs: tuple[Leg, ...]) -> Array:
    return np.vstack([leg.points for leg in legs])


class WaypointPlanner:
    def __init__(self, planner: VehiclePlanner, sensors: SideChooser) -> None:
        self.planner, self.sensors, self.limits = planner, sensors, planner.limits

    def through(self, start: Pose, gear: int, waypoints: Array) -> Plan:
        """Those that cannot be reached are left out, but for the last, which is approached."""
        links, pose = self._links(np.array(start[:3]), waypoints), start
        stretches: list[Stretch] = []
        is_complete = len(links) == len(waypoints)
        is_last_reached = False
        while links:
            plan, count = self._longest_plan(pose, gear, links)
            is_complete &= plan.is_complete
            is_last_reached = np.array_equal(links[count - 1].waypoint, waypoints[-1]) and count == len(links)
            links = links[count:]
            if plan.is_complete or is_last_reached:
                stretches += plan.stretches
                pose, gear = plan.end, plan.legs[-1].gear
            if links:
                first = links[0].waypoint
                links[0] = self._link(np.array(pose[:3]), first) or Link(first, np.array([pose[:3], first]))
        if not is_last_reached:
            plan = self.planner.to_target(pose, gear, waypoints[-1], None, 0.0)
            stretches, pose = stretches + plan.stretches, plan.end
        return Plan(legs_of(stretches, start, self.limits), is_complete, pose)

    def _links(self, start: Array, waypoints: Array) -> list[Link]:
        links: list[Link] = []
        for waypoint in waypoints:
            if link := self._link(links[-1].points[-1] if links else start, waypoint):
                links.append(link)
        return links

    def _link(self, start: Array, waypoint: Array) -> Link | None:
        """What is only a little in the way is left to a swerve, which is gentler and takes the sensors' side."""
        route = self.planner.guides_between(start, waypoint, 0.0)[0]
        if not route.is_complete:
            return None
        straight = np.array([start, route.points[-1]])
        is_level = np.ptp(route.points[:, 2]) < self.limits.footprint.step_height
        is_short = stations(route.points)[-1] < self.limits.params.straight_stretch * stations(straight)[-1]
        return Link(waypoint, straight if is_level and is_short else np.vstack([start, route.points[1:]]))

    def _longest_plan(self, pose: Pose, gear: int, links: list[Link]) -> tuple[Plan, int]:
        """Along as many links as one line will take without cutting a waypoint, and how many those are."""
        count = len(links)
        while True:
            ends = np.array([link.points[-1] for link in links[:count]])
            line = drivable(np.vstack([link.points for link in links[:count]]), self.limits)
            passed = self._count_passed(line, ends)
            if passed >= count - 1:
                plan = self.planner.along(pose, gear, line, self.sensors, is_final=True)
                passed = self._count_passed(line_of(plan.legs), ends)
                if passed == count and plan.is_complete:
                    return plan, count
            if count == 1:
                return self.planner.to_target(pose, gear, links[0].waypoint, None, 0.0), 1
            count = min(passed + 1, count - 1)

    def _count_passed(self, line: Array, waypoints: Array) -> int:
        found = enumerate(passes(line, waypoints, self.limits))
        return next((count for count, index in found if index is None), len(waypoints))
