"""From each actor's stops to the stage that it is to follow now."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ..itinerary import GoTo, Visit
from .boarding import Landing, berth_for, landing_for, may_board
from .calls import Call, advanced, halts_at, is_exclusive, waypoints_from
from .places import Allotter, Caller
from .queues import Queue, joining_distance
from .ways import Ways


def follow_stops(
    ways: Ways, before: Mapping[str, Caller], queues: Mapping[str, Queue], frame: int
) -> tuple[dict[str, Call], dict[str, Queue]]:
    callers = {name: own._replace(call=with_waypoints(ways, own, frame)) for name, own in before.items()}
    wanting = [
        caller for caller in callers.values() if caller.call.place is None and not isinstance(caller.call.stage, Visit)
    ]
    calls, after = {name: caller.call for name, caller in callers.items()}, dict[str, Queue]()
    if wanting:
        allotter = Allotter(ways, callers, queues, frame)
        places, after, ruled_out = allotter.allot(wanting)
        in_line = {member.actor.name: member.place for own in after.values() for member in own.members}
        for own in wanting:
            name, queue = own.actor.name, after.get(own.stop.name)
            if name in places:
                calls[name] = given(ways, own, places[name], frame)
                continue
            stage = in_line.get(name, own.call.stage)
            if name not in in_line and stage not in own.stop.places:
                is_its_own = queue is not None and queue.head in own.stop.places
                stage = queue.head if queue and is_its_own else allotter.nearest(own, own.stop.places)
            calls[name] = own.call._replace(stage=stage, ruled_out=ruled_out[name])
    return with_boarding(ways, callers, calls, frame), after


def with_waypoints(ways: Ways, caller: Caller, frame: int) -> Call:
    """The call after what has happened since the last frame. It needs a place unless its stage is a Visit."""
    actor, tour, call, now = caller
    call = advanced(ways, actor, tour, call, now, frame)
    if call.stage or call.place or halts_at(ways, actor, tour, call.number, frame):
        return call
    return call._replace(stage=waypoints_from(ways, actor, tour, call.number, now.position, frame))


def given(ways: Ways, caller: Caller, place: GoTo, frame: int) -> Call:
    landing = landing_for(ways, caller.actor, caller.now.position, place, frame) if caller.actor.planning else None
    return caller.call._replace(place=place, stage=place, landing=landing)


def with_boarding(ways: Ways, callers: Mapping[str, Caller], before: Mapping[str, Call], frame: int) -> dict[str, Call]:
    """Send each that has a landing there, or aboard."""
    calls = dict(before)
    boarding = [(name, own.landing, own.place) for name, own in calls.items() if own.landing and own.place]
    distances = {name: math.dist(callers[name].now.position, landing.threshold) for name, landing, _ in boarding}
    for name, landing, place in sorted(boarding, key=lambda own: distances[own[0]]):
        (actor, tour, _, now), call = callers[name], calls[name]
        if call.arrival is not None:
            continue
        berth = None
        if may_board(ways, actor, landing, now, frame):
            others = [
                callers[own]._replace(call=calls[own])
                for own, _, at in boarding
                if at.name == place.name and own != name
            ]
            is_alone = not others or is_exclusive(actor, tour, call.number)
            berth = call.berth or (
                landing.target if is_alone else berth_in_turn(ways, callers[name], landing, others, frame)
            )
        calls[name] = call._replace(berth=berth, stage=berth or landing.waiting_place)
    return calls


def berth_in_turn(ways: Ways, caller: Caller, landing: Landing, others: list[Caller], frame: int) -> GoTo | None:
    """They go in one behind another, or one with a berth by the door could get there first and shut the rest out."""
    actor, position, holders = caller.actor, caller.now.position, [own for own in others if own.call.berth]
    is_near = math.dist(position, landing.waiting_place.places[0]) < joining_distance(ways, actor)
    distance, gap = math.dist(position, landing.threshold), 2 * actor.half_length

    def lets_it_go(other: Caller) -> bool:
        theirs = math.dist(other.now.position, landing.threshold)
        if other.call.berth is None:
            return theirs >= distance
        return theirs < distance - gap or ways.floor_under(other.actor, other.now.position, frame) is landing.floor

    taken = [holder.call.berth for holder in holders if holder.call.berth]
    return (
        berth_for(ways, actor, landing, taken, len(others) + 1, frame)
        if is_near and all(map(lets_it_go, others))
        else None
    )
