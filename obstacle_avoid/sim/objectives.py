"""Phase 1, for agents and cars alike: from an actor's stage to a place or a line that a route can be planned for."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import between, nearest_points, stations
from ..maths.series import at
from ..maths.vectors import direction, random_offset
from .itinerary import FollowKeys, FollowPath, GoTo, Roam, Stage, Wait, Wander, stage_on
from .params import ItineraryParams
from .shot import ActorSpec, AgentSpec


class Destination(NamedTuple):
    stage: Wait | GoTo | Wander
    point: Array
    size: float = 0.0
    facing: float | None = None
    is_moving: bool = False  # so it is not part of the scenery, and the route cannot know where it is solid
    is_final: bool = True  # if not, another objective follows
    draws: int = 0  # the random places that have been drawn so far

    def needs_standoff(self, plans: bool) -> bool:
        """Whether it is solid without the route knowing where, so that the actor must stop short by its size."""
        return self.size > 0 and (self.is_moving or not plans)


class Course(NamedTuple):
    stage: FollowPath | FollowKeys | Roam
    points: Array
    station: float  # how far along the stage's path the first point lies
    is_final: bool


Objective = Destination | Course
Locator = Callable[[str], Array]  # from an actor's name to where it is


class Situation(NamedTuple):
    frame: int
    position: Array
    previous: Objective | None = None
    travelled: float = 0.0  # along the previous objective's course
    is_done: bool = False  # the previous objective has been reached, or given up


def objective_for(actor: ActorSpec, now: Situation, locate: Locator, params: ItineraryParams) -> Objective:
    """What is left of the actor's present stage."""
    stage, length = stage_on(actor.itinerary, now.frame), course_length(actor, params)
    match stage:
        case Wait():
            return Destination(stage, now.position, is_final=False)
        case GoTo():
            point = locate(stage.actor) if stage.actor else at(stage.places, now.frame)
            return Destination(stage, point, stage.size, stage.facing, stage.is_moving)
        case Wander():
            return wander(stage, now, actor.seed)
        case FollowKeys():
            station = station_reached(now, stage, params)
            if station is None:  # one that was doing something else joins its keys where they are now
                is_joining = now.previous is not None and not isinstance(now.previous.stage, Wait)
                station = float(at(stations(stage.places), now.frame)) if is_joining else 0.0
            return rest_of_path(stage, stage.places, station)
        case FollowPath():
            points = np.vstack([stage.points, stage.points[:1]]) if stage.is_closed else stage.points
            station = station_reached(now, stage, params)
            station = first_station(stage, points, now.position, params) if station is None else station
            if not stage.is_closed:
                return rest_of_path(stage, points, station)
            # An agent checks its path only as it goes, so whole laps cost nothing, and no obstacle can hide their end.
            return laps(stage, points, station, length + isinstance(actor, AgentSpec) * 2 * stations(points)[-1])
        case Roam():
            station = station_reached(now, stage, params) or 0.0
            points = actor.position + direction(actor.yaw) * np.array([[station], [station + length]])
            return Course(stage, points, station, False)


def course_length(actor: ActorSpec, params: ItineraryParams) -> float:
    """How much of an endless path is handed out at a time."""
    return params.course_time * actor.speed_scale + params.course_sizes * actor.size


def review_frame(objective: Objective) -> float:
    """The frame from which an objective can be out of date, though the actor has not got anywhere."""
    if isinstance(objective.stage, Wait):
        return objective.stage.until
    return 0 if isinstance(objective, Destination) and objective.is_moving else math.inf


def needs_new_route(
    planned: Objective, current: Objective, remaining: float, size: float, params: ItineraryParams
) -> bool:
    """A route is kept while its target has drifted by less than the actor's `size`, or little against what is left."""
    if not (isinstance(planned, Destination) and isinstance(current, Destination) and planned.stage is current.stage):
        return True
    return math.dist(planned.point, current.point) > max(size, params.target_drift * remaining)


def wander(stage: Wander, now: Situation, seed: int) -> Destination:
    """Each place comes from the seed and its number, so there is no generator to keep."""
    previous = now.previous if isinstance(now.previous, Destination) and now.previous.draws else None
    if previous and not now.is_done:
        return previous._replace(stage=stage)
    draws = previous.draws if previous else 0
    while True:
        draws += 1
        point = stage.centre + random_offset(np.random.default_rng([seed, draws]), stage.radius)
        if math.dist(point[:2], now.position[:2]) > stage.radius / 2:
            return Destination(stage, point, is_final=False, draws=draws)


def first_station(stage: FollowPath, points: Array, position: Array, params: ItineraryParams) -> float:
    if stage.is_waypoints or len(points) < 2:
        return 0.0
    along, apart = nearest_points(points, position)
    station = float(along[apart.argmin()])
    # Beside the far end, as on a loop that is left open, the whole path is meant.
    return 0.0 if station > params.open_loop_share * stations(points)[-1] and not stage.is_closed else station


def station_reached(now: Situation, stage: Stage, params: ItineraryParams) -> float | None:
    """None if the stage has not been begun. The distance travelled tells the way out from the way back."""
    course = now.previous
    if not (isinstance(course, Course) and type(course.stage) is type(stage)):
        return None
    if isinstance(stage, FollowPath) and isinstance(course.stage, FollowPath) and stage.name != course.stage.name:
        return None
    if now.travelled <= 0:
        return course.station
    along, apart = nearest_points(course.points, now.position)
    return course.station + float(along[(apart + params.station_weight * np.abs(along - now.travelled)).argmin()])


def rest_of_path(stage: FollowPath | FollowKeys, points: Array, station: float) -> Course:
    along = stations(points)
    return Course(stage, between(points, along, station, along[-1]), station, True)


def laps(stage: FollowPath, lap: Array, station: float, length: float) -> Course:
    lap_length = stations(lap)[-1]
    station %= lap_length
    points = np.vstack([lap, *[lap[1:]] * math.ceil(length / lap_length)])
    return Course(stage, between(points, stations(points), station, station + length), station, False)
