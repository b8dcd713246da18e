"""Phase 1, for agents and cars alike: from an actor's stage to a place or a line that a route can be planned for."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from ..maths.arrays import Array
from ..maths.polylines import between, nearest_points, stations
from ..maths.series import at
from ..maths.transforms import transformed
from ..maths.vectors import direction, random_offset
from ..navigation.planner import Route
from .itinerary import FollowKeys, FollowPath, GoTo, GoToNearest, Roam, Stage, Visit, Wait, Wander
from .orders import Locator, Orders
from .params import ItineraryParams
from .shot import ActorSpec, AgentSpec


class Destination(NamedTuple):
    stage: Wait | GoTo | GoToNearest | Visit | Wander
    point: Array
    size: float = 0.0
    facing: float | None = None
    is_moving: bool = False  # so it is not part of the scenery, and the route cannot know where it is solid
    is_final: bool = True  # if not, another objective follows
    draws: int = 0  # the random places that have been drawn so far
    target: int = 0  # which of the stage's targets it is
    has_missed: bool = False  # an earlier waypoint
    halts: bool = True  # if it is final

    def needs_standoff(self, plans: bool) -> bool:
        """Whether it is solid without the route knowing where, so that the actor must stop short by its size."""
        return self.size > 0 and (self.is_moving or not plans)


class Course(NamedTuple):
    stage: FollowPath | FollowKeys | Visit | Roam
    points: Array
    station: float  # how far along the stage's path the first point lies
    is_final: bool
    target: int = 0  # the first of the stage's targets that is still to be passed
    has_missed: bool = False  # an earlier one
    halts: bool = True  # if it is final


Objective = Destination | Course
Router = Callable[[Array, float], Route]  # from a point and its solid size to the route there


class Situation(NamedTuple):
    frame: int
    position: Array
    previous: Objective | None = None
    travelled: float = 0.0  # along the previous objective's course
    is_done: bool = False  # the previous objective has been reached, or given up
    is_missed: bool = False  # it is a waypoint, and was given up
    drift: Array = np.eye(4)  # how the floor that the actor started on has moved since


def objective_for(
    actor: ActorSpec, now: Situation, orders: Orders, route_to: Router, params: ItineraryParams
) -> Objective:
    objective = rest_of_stage(actor, orders.stage_of(actor, now.frame), now, orders.locate, route_to, params)
    return objective if orders.of(actor).halts else objective._replace(halts=False)


def rest_of_stage(
    actor: ActorSpec, stage: Stage, now: Situation, locate: Locator, route_to: Router, params: ItineraryParams
) -> Objective:
    length = course_length(actor.speed_scale, actor.size, params)
    match stage:
        case Wait():
            return Destination(stage, now.position, is_final=False)
        case GoTo():
            return destination_of(stage, now.frame, locate)
        case GoToNearest():
            target = target_before(stage, now.previous)
            if target is None:
                places = [Destination(own, own.places[0], own.size, is_moving=own.is_moving) for own in stage.targets]
                target = nearest_of(places, actor.position, route_to if actor.planning else None)
            return destination_of(stage.targets[target], now.frame, locate)._replace(stage=stage, target=target)
        case Visit():
            target, has_missed = next_waypoint(stage, now)
            if not isinstance(actor, AgentSpec):  # a car must know the later ones to line up for them
                points = np.array([at(own.places, now.frame) for own in stage.targets[target:]])
                return Course(stage, points, 0.0, True, target, has_missed)
            return destination_of(stage.targets[target], now.frame, locate)._replace(
                stage=stage, is_final=target == len(stage.targets) - 1, target=target, has_missed=has_missed
            )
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
            points = transformed(now.drift, points) if stage.is_moving else points
            station = station_reached(now, stage, params)
            station = first_station(stage, points, now.position, params) if station is None else station
            if not stage.is_closed:
                return rest_of_path(stage, points, station)
            # An agent checks its path only as it goes, so whole laps cost nothing, and no obstacle can hide their end.
            return laps(stage, points, station, length + isinstance(actor, AgentSpec) * 2 * stations(points)[-1])
        case Roam():
            station = station_reached(now, stage, params) or 0.0
            points = actor.position + direction(actor.yaw) * np.array([[station], [station + length]])
            return Course(stage, transformed(now.drift, points), station, False)


def destination_of(target: GoTo, frame: int, locate: Locator) -> Destination:
    point = locate(target.actor) if target.actor else at(target.places, frame)
    facing = None if target.facing is None else float(at(target.facing, frame))
    return Destination(target, point, target.size, facing, target.is_moving)


def target_before(stage: GoToNearest | Visit, previous: Objective | None) -> int | None:
    """Which of the targets the actor was heading for. None if the stage is new to it, or that one has been deleted."""
    if not (previous and isinstance(previous.stage, GoToNearest | Visit) and is_same_list(stage, previous.stage)):
        return None
    if previous.stage is stage:
        return previous.target
    name = previous.stage.targets[previous.target].name
    return next((index for index, target in enumerate(stage.targets) if target.name == name), None)


def is_same_list(stage: GoToNearest | Visit, earlier: GoToNearest | Visit) -> bool:
    return type(stage) is type(earlier) and stage.name == earlier.name


def next_waypoint(stage: Visit, now: Situation) -> tuple[int, bool]:
    """Also whether one has been missed on the way."""
    previous, last = now.previous, len(stage.targets) - 1
    if not (previous and isinstance(previous.stage, Visit) and is_same_list(stage, previous.stage)):
        return 0, False
    target = target_before(stage, previous)
    if target is None:
        behind = {own.name for own in previous.stage.targets[: previous.target]}
        target = sum(own.name in behind for own in stage.targets)
    return min(target + now.is_done, last), previous.has_missed or now.is_missed


def nearest_of(
    places: Sequence[Destination], start: Array, route_to: Router | None, max_routes: float = math.inf
) -> int:
    """No route is shorter than the straight line, so most places need none. If none has one, that line decides."""
    points = [place.point for place in places]
    best, least = min(range(len(points)), key=lambda index: math.dist(points[index], start)), math.inf
    if route_to is None or len(places) == 1:
        return best
    # In plan, since a target may hang above the place that it stands for.
    for bound, index in sorted((math.dist(point[:2], start[:2]), index) for index, point in enumerate(points)):
        if bound >= least or max_routes < 1:
            break
        route = route_to(points[index], 0.0 if places[index].is_moving else places[index].size)
        length = stations(route.points)[-1] + math.dist(route.points[-1, :2], points[index][:2])
        max_routes -= route.is_complete
        if route.is_complete and length < least:
            best, least = index, length
    return best


def course_length(speed: float, size: float, params: ItineraryParams) -> float:
    """How much of an endless path is handed out at a time."""
    return params.course_time * speed + params.course_sizes * size


def review_frame(objective: Objective) -> float:
    """The frame from which an objective can be out of date, though the actor has not got anywhere."""
    if isinstance(objective.stage, Wait):
        return objective.stage.until
    return 0 if isinstance(objective, Destination) and objective.is_moving else math.inf


def needs_new_route(now: Situation, current: Objective, remaining: float, size: float, params: ItineraryParams) -> bool:
    """A route is kept while its target has drifted by less than the actor's `size`, or little against what is left."""
    planned = now.previous
    if not (isinstance(planned, Destination) and isinstance(current, Destination) and planned.stage is current.stage):
        return True
    shortfall = math.dist(now.position, planned.point) - remaining
    allowed = max(size, params.target_drift * remaining, params.cut_off_drift * shortfall)
    return math.dist(planned.point, current.point) > allowed


def rides_along(objective: Objective) -> bool:
    """Whether a floor carries the route with the actor. A line that is fixed in the world stays where it is."""
    stage = objective.stage
    if isinstance(objective, Course) and isinstance(stage, Visit):
        return stage.targets[objective.target].is_moving
    return stage.is_moving if isinstance(stage, FollowPath) else not isinstance(stage, FollowKeys)


def carried_objective(objective: Objective, move: Array) -> Objective:
    if isinstance(objective, Course):
        return objective._replace(points=transformed(move, objective.points))
    return objective._replace(point=transformed(move, objective.point))


def wander(stage: Wander, now: Situation, seed: int) -> Destination:
    """Each place comes from the seed and its number, so there is no generator to keep."""
    previous = now.previous if isinstance(now.previous, Destination) and now.previous.draws else None
    if previous and not now.is_done:
        return previous._replace(stage=stage)
    draws = previous.draws if previous else 0
    while True:
        draws += 1
        point = transformed(now.drift, stage.centre + random_offset(np.random.default_rng([seed, draws]), stage.radius))
        if math.dist(point[:2], now.position[:2]) > stage.radius / 2:
            return Destination(stage, point, is_final=False, draws=draws)


def first_station(stage: FollowPath, points: Array, position: Array, params: ItineraryParams) -> float:
    if len(points) < 2:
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
