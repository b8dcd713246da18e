"""Planning in time. An agent that moving scenery holds up plans when to be where, and keeps to that until it is past.

Choosing a velocity cannot enter a revolving door, since every velocity there ends in a hit.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.movers import Mover
from ...collision.sweeps import Passage, Passages
from ...maths.arrays import Array, Point
from ...maths.polylines import sampled
from ...maths.series import at, runs_of
from ...maths.vectors import capped, lengths
from ...navigation.timed_search import Interval, Moment, pulled_in_time, search_in_time
from ..progress import tries_due
from .clearances import Surroundings
from .crowd import Crowd
from .joined_scenery import Keys
from .obstacles import Obstacles
from .route_following import Guidance
from .routes import RouteTable


class Schedule(NamedTuple):
    first: int
    places: Array  # by frame from that one

    def place_on(self, frame: int) -> Array:
        return at(self.places, frame - self.first)


def update_schedules(
    crowd: Crowd,
    before: dict[int, Schedule],
    table: RouteTable,
    guidance: Guidance,
    stalled: Array,
    around: Surroundings,
    obstacles: Obstacles,
    solids: Keys,
    frame: int,
) -> dict[int, Schedule]:
    """One is made after a stall, again each time that has doubled, and when an agent is pushed off its own."""
    if not (crowd.movers and crowd.is_avoidance_tick(frame)):
        return before
    params, feet = crowd.params.schedules, around.position
    kept = {index: own for index, own in before.items() if frame - own.first < len(own.places)}
    earlier, later = (tries_due(stalled - own, params.stall_time) for own in (crowd.avoidance_period * crowd.dt, 0.0))
    is_due = (later > earlier) & crowd.plans & ~crowd.is_keyed & (guidance.speed_setting > 0)
    for index, own in kept.items():
        is_due[index] = lengths(own.place_on(frame) - feet[index]) > params.max_lag * crowd.radius[index]
    due, reach = np.flatnonzero(is_due), params.distance_time * crowd.max_speed + 2 * crowd.radius
    near: dict[int, list[Mover]] = {index: [] for index in due.tolist()}
    if near:
        low, high = crowd.boxes_round(feet, reach)
        for mover, row in crowd.movers.near(frame, frame + round(params.horizon / crowd.dt), low[due], high[due]):
            near[due[row]] += [mover] * (mover.key not in solids.get(due[row], ()))
    for index, movers in near.items():
        speed = guidance.speed_setting.item(index)
        can_plan = movers and speed and not obstacles.is_carried(index)
        kept.pop(index, None)
        if can_plan and (
            found := Scheduler(crowd, index, around, movers, frame).along(table, guidance.along[index], speed)
        ):
            kept[index] = found
    return kept


def guided_by_schedules(
    crowd: Crowd, guidance: Guidance, schedules: dict[int, Schedule], feet: Array, frame: int
) -> Guidance:
    if not schedules:
        return guidance
    lead, velocity, aim_distance = crowd.params.schedules.lead, np.copy(guidance.velocity), guidance.aim_distance.copy()
    for index, schedule in schedules.items():
        toward = (schedule.place_on(frame + math.ceil(lead / crowd.dt)) - feet[index]) * crowd.free_axes[index]
        velocity[index] = capped(toward / (math.ceil(lead / crowd.dt) * crowd.dt), guidance.speed_setting[index])
        aim_distance[index] = lengths(toward)
    return guidance._replace(velocity=velocity, aim_distance=aim_distance)


class Scheduler:
    """For one agent on one frame."""

    def __init__(self, crowd: Crowd, index: int, around: Surroundings, movers: list[Mover], frame: int) -> None:
        self.params, self._index, self._frame, self._dt = crowd.params.schedules, index, frame, crowd.dt
        self._body, self._here = around.of(index)
        self._grid, self._max_speed = crowd.planner(index, self._body).fine, crowd.max_speed.item(index)
        self._count, self._slack = round(self.params.horizon / crowd.dt), math.ceil(self.params.slack / crowd.dt)
        self._passages = Passages([Passage(mover, frame, self._count) for mover in movers])
        # A place stands for the moves to its neighbours too.
        self._reach = math.hypot((1 + self.params.margin) * self._body.radius, self._grid.size / math.sqrt(2))
        self._body = self._body.raised_for(self._reach)

    def along(self, table: RouteTable, along: float, speed: float) -> Schedule | None:
        """To the first place on the route that is past what crosses it. None if nothing does, or there is no way."""
        distances = along + np.arange(0, self.params.distance_time * self._max_speed, self._grid.size)
        places = [(x, y, z) for x, y, z in table.points_of(self._index, distances).tolist()]
        is_crossed = np.array([self._safe_intervals(place) != [(0, math.inf)] for place in places])
        if not is_crossed[: len(places) // 2].any():
            return None
        is_clear = np.convolve(is_crossed, np.ones(5), "same") == 0
        goal = places[next((row for row in range(is_crossed.argmax(), len(places)) if is_clear[row]), -1)]
        pace = 1 / (self.params.speed_share * speed * self._dt)
        moments = search_in_time(self._grid, self._here, goal, self._safe_intervals, pace)
        if moments is None or len(moments) < 2:
            return None
        return Schedule(self._frame, places_between(pulled_in_time(moments, self._is_free)))

    def _safe_intervals(self, point: Point) -> list[Interval]:
        """Where the agent stands now is given time to be left, however near something is."""
        feet, is_unsafe = np.broadcast_to(point, (self._count + 1, 3)), np.zeros(self._count, bool)
        for passage, (may_meet,) in self._passages.overlapping(self._body, feet[None], self._reach):
            is_unsafe[list(passage.meetings(self._body, feet, self._reach, may_meet & ~is_unsafe))] = True
        is_unsafe = np.convolve(is_unsafe, np.ones(2 * self._slack + 1), "same") > 0
        if math.dist(point, self._here.foot[:3]) < 2 * self._grid.size:
            is_unsafe[: math.ceil(self.params.leaving_time / self._dt)] = False
        return [(begin, math.inf if end == self._count else end) for begin, end in runs_of(~is_unsafe)]

    def _is_free(self, start: Moment, end: Moment) -> bool:
        """Also for one who is a little early or late."""
        body, frames = self._body, np.arange(self._count + 1)
        line, times = np.array([start.node.point, end.node.point]), np.array([start.frame, end.frame])
        is_during = (frames[1:] > start.frame) & (frames[:-1] < end.frame)
        ways = np.array([sampled(line, times + shift, frames) for shift in (0, -self._slack, self._slack)])
        for passage, may_meet in self._passages.overlapping(body, ways, self._reach):
            for feet, intervals in zip(ways, may_meet & is_during):
                if next(passage.meetings(body, feet, self._reach, intervals), None) is not None:
                    return False
        ends = [(own.node.point, own.node.clearance) for own in (start, end)]
        return start.node is end.node or self._grid.wall_cost.allows_shortcut(start.node.spot, end.node.spot, ends)


def places_between(moments: list[Moment]) -> Array:
    points, frames = np.array([moment.node.point for moment in moments]), np.array([moment.frame for moment in moments])
    return sampled(points, frames, np.arange(math.ceil(frames[-1]) + 1))
