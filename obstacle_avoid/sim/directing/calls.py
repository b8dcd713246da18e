"""How far one actor has got with its stops."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import count
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.series import at
from ..itinerary import GoTo, Stage, Tour, Visit
from ..shot import ActorSpec, Shot
from .boarding import Landing, alighting_for, floor_with, has_boarded
from .ways import Ways
from .whereabouts import Whereabouts

DRAWS_KEPT = 20_000
NEAR = 4.0  # half lengths from a stop, within which one that was there still is


class StopVisit(NamedTuple):
    stop: int  # its index in the list
    target: str  # the label of the place that was taken
    arrival: int | None  # None if it could not be reached
    departure: int | None = None


class Call(NamedTuple):
    """At the stop that the actor is heading for, or is at."""

    number: int = 0  # of the stops before it, in all laps
    log: tuple[StopVisit, ...] = ()  # it ends with this stop once the actor is there
    stage: Stage | None = None
    place: GoTo | None = None  # that it has been given
    landing: Landing | None = None
    berth: GoTo | None = None  # its own spot at a place on a moving floor
    alighting: list[range] | None = None  # when it may leave, once it has waited
    ruled_out: frozenset[GoTo] = frozenset()  # the stop's places that have no route
    passed: int = 0  # of the stage's waypoints

    @property
    def is_on_last_leg(self) -> bool:
        """To its place, and not to a queue or a landing on the way."""
        return self.stage is not None and self.stage is (self.berth or self.place)

    @property
    def arrival(self) -> int | None:
        return self.log[-1].arrival if self.log and self.log[-1].departure is None else None


def wait_at(actor: ActorSpec, tour: Tour, number: int) -> int:
    stop = tour.stop(number)
    return stop.wait + draw(actor.seed, number, stop.wait_variation) if stop.wait_variation else stop.wait


@lru_cache(DRAWS_KEPT)
def draw(seed: int, number: int, most: int) -> int:
    """From the seed and the visit's number, so there is no generator to keep."""
    return int(np.random.default_rng([seed, number]).integers(most + 1))


def halts_at(ways: Ways, actor: ActorSpec, tour: Tour, number: int, frame: int) -> bool:
    """Also on a moving floor, since passing a place near its edge would leave the actor behind."""
    stop = tour.stop(number)
    return stop.has_wait or tour.is_last(number) or floor_with(ways, actor, stop.places[0], frame) is not None


def is_exclusive(actor: ActorSpec, tour: Tour, number: int) -> bool:
    """Whether each of its places is for one actor at a time."""
    stop = tour.stop(number)
    is_kept = tour.is_last(number) and stop.is_choice and not actor.cues.exits
    return (stop.has_wait or is_kept) and not stop.places[0].actor


def is_finished(actor: ActorSpec, tour: Tour, call: Call, frame: int) -> bool:
    return tour.is_last(call.number) and has_waited(actor, tour, call, frame)


def has_waited(actor: ActorSpec, tour: Tour, call: Call, frame: int) -> bool:
    return call.arrival is not None and frame >= call.arrival + wait_at(actor, tour, call.number)


def seconds_to_departure(shot: Shot, actor: ActorSpec, tour: Tour, call: Call, now: Whereabouts, frame: int) -> float:
    """Infinite unless the actor has its place, and is sure to go on from there."""
    if call.landing or call.alighting or not (call.place and now.follows(call.place)):
        return math.inf
    if tour.is_last(call.number) and not actor.cues.exits:
        return math.inf
    waited = 0 if call.arrival is None else frame - call.arrival
    return now.remaining / actor.speed_scale + (wait_at(actor, tour, call.number) - waited) / shot.fps


def waypoints_from(ways: Ways, actor: ActorSpec, tour: Tour, first: int, start: Array, frame: int) -> Visit:
    """The stops up to the next halt, or for a lap. Of several places, one that is passed is the nearest."""
    targets = []
    for number in count(first):
        places = tour.stop(number).places
        targets.append(min(places, key=lambda own: math.dist(at(own.places, frame), start)))
        start = at(targets[-1].places, frame)
        if number == first + len(tour.stops) or halts_at(ways, actor, tour, number, frame):
            break
    return Visit(tuple(replace(target, facing=None) for target in targets), f"stops from {first}")


def advanced(ways: Ways, actor: ActorSpec, tour: Tour, call: Call, now: Whereabouts, frame: int) -> Call:
    """Note the stops that have been passed, reached or left."""
    if call.arrival is not None:
        if tour.is_last(call.number) or not has_waited(actor, tour, call, frame):
            return call
        assert call.place
        alighting = call.alighting or alighting_for(ways, actor, call.place, tour.stop(call.number + 1), frame)
        if not any(frame in rest for rest in alighting):
            return call._replace(alighting=alighting)
        return Call(call.number + 1, (*call.log[:-1], call.log[-1]._replace(departure=frame)))
    if not (now.objective and now.follows(call.stage)):
        return call
    if isinstance(call.stage, Visit):
        return past_waypoints(tour, call, call.stage, now.objective.target, now.objective.has_missed, frame)
    goal, index = call.stage, call.number % len(tour.stops)
    is_on_the_way = goal not in (call.berth, *tour.stop(call.number).places)  # to a queue or a landing
    if is_on_the_way or not isinstance(goal, GoTo):
        return call
    if not now.is_complete:
        is_hopeless = now.has_arrived and not (tour.is_last(call.number) or is_riding(ways, actor, now, frame))
        return Call(call.number + 1, (*call.log, StopVisit(index, goal.label, None, frame))) if is_hopeless else call
    if call.is_on_last_leg and has_reached(ways, actor, call, now, frame):
        return call._replace(log=(*call.log, StopVisit(index, goal.label, frame)))
    return call


def departed(tour: Tour, call: Call, frame: int) -> Call:
    """From the last stop, by vanishing."""
    if call.arrival is not None:
        return call._replace(log=(*call.log[:-1], call.log[-1]._replace(departure=frame)))
    label = call.place.label if call.place else ""
    return call._replace(log=(*call.log, StopVisit(len(tour.stops) - 1, label, frame, frame)))


def past_waypoints(tour: Tour, call: Call, stage: Visit, target: int, has_missed: bool, frame: int) -> Call:
    """The stage ends before its last target, which may have a queue. It also ends on a miss, to tell the next one."""
    if target == call.passed:
        return call
    visits = (
        StopVisit(number % len(tour.stops), own.label, None if has_missed else frame, frame)
        for number, own in enumerate(stage.targets[call.passed : target], call.number)
    )
    after = Call(call.number + target - call.passed, (*call.log, *visits))
    return after if has_missed or target == len(stage.targets) - 1 else after._replace(stage=stage, passed=target)


def has_reached(ways: Ways, actor: ActorSpec, call: Call, now: Whereabouts, frame: int) -> bool:
    """In a crowded lift, anywhere aboard will do."""
    params = ways.shot.params
    stands = now.has_arrived and math.hypot(*now.velocity) <= params.progress.standstill_share * actor.speed_scale
    if call.landing is None:
        return stands
    is_crowded = now.stalled > params.directing.crowded_time
    return (stands or is_crowded) and has_boarded(ways, actor, call.landing, now, frame)


def is_riding(ways: Ways, actor: ActorSpec, now: Whereabouts, frame: int) -> bool:
    """On a floor that may yet take it to where there is a route. One that has just halted has still to be noticed."""
    floor = ways.floor_under(actor, now.position, frame)
    return floor is not None and floor.will_halt(max(frame - 2 * ways.shot.params.avoidance_period(ways.shot.fps), 0))


def resumed(actor: ActorSpec, tour: Tour, log: Sequence[StopVisit], position: Array, has_exited: bool) -> Call:
    """After the visits that were made on an earlier version of the list."""
    call = Call()
    for visit in log:
        if (found := stop_for(tour, call.number, visit)) is None:
            continue  # it has been removed
        number, place = found
        known = (*call.log, visit._replace(stop=number % len(tour.stops)))
        if visit.departure is None and is_still_at(actor, place, position):
            return Call(number, known, stage=place, place=place)
        if visit.departure is None or tour.is_last(number):
            return Call(number, known if has_exited else call.log)
        call = Call(number + 1, known)
    return call


def stop_for(tour: Tour, first: int, visit: StopVisit) -> tuple[int, GoTo] | None:
    """The next stop with a visit's target."""
    ahead = range(first, first + len(tour.stops) if tour.loops else len(tour.stops))
    return next(
        ((number, place) for number in ahead for place in tour.stop(number).places if place.label == visit.target), None
    )


def is_still_at(actor: ActorSpec, place: GoTo, position: Array) -> bool:
    """Or else the target has been moved."""
    return place.is_moving or math.dist(place.places[0, :2], position[:2]) < place.size + NEAR * actor.half_length
