"""From each actor's stops to the stage that it is to follow now."""

from __future__ import annotations

from collections.abc import Mapping

from ..itinerary import GoTo, Visit
from .boarding import landing_for, may_board
from .calls import Call, advanced, halts_at, waypoints_from
from .places import Allotter, Caller
from .queues import Queue
from .ways import Ways


def follow_stops(
    ways: Ways, before: Mapping[str, Caller], queues: Mapping[str, Queue], frame: int
) -> tuple[dict[str, Call], dict[str, Queue]]:
    callers = {name: own._replace(call=with_waypoints(ways, own, frame)) for name, own in before.items()}
    wanting = [own for own in callers.values() if own.call.place is None and not isinstance(own.call.stage, Visit)]
    calls, after = {name: own.call for name, own in callers.items()}, dict[str, Queue]()
    if wanting:
        allotter = Allotter(ways, callers, frame)
        places, after = allotter.allot(wanting, queues)
        in_line = {member.actor.name: member.place for own in after.values() for member in own.members}
        for own in wanting:
            name, queue = own.actor.name, after.get(own.stop.name)
            if name in places:
                calls[name] = given(ways, own, places[name], frame)
            elif name in in_line:
                calls[name] = own.call._replace(stage=in_line[name])
            elif own.call.stage not in own.stop.places:
                is_its_own = queue is not None and queue.head in own.stop.places
                head = queue.head if queue and is_its_own else allotter.nearest(own, own.stop.places)
                calls[name] = own.call._replace(stage=head)
    return {name: heading_for_place(ways, callers[name], own, frame) for name, own in calls.items()}, after


def with_waypoints(ways: Ways, caller: Caller, frame: int) -> Call:
    """The call after what has happened since the last frame. It needs a place unless its stage is a Visit."""
    actor, tour, call, now = caller
    call = advanced(ways, actor, tour, call, now, frame)
    if call.stage or call.place or halts_at(ways, actor, tour, call.number, frame):
        return call
    return call._replace(stage=waypoints_from(ways, actor, tour, call.number, now.position, frame))


def given(ways: Ways, caller: Caller, place: GoTo, frame: int) -> Call:
    landing = landing_for(ways, caller.actor, caller.now.position, place, frame) if caller.actor.planning else None
    return caller.call._replace(place=place, landing=landing)


def heading_for_place(ways: Ways, caller: Caller, call: Call, frame: int) -> Call:
    if call.place is None:
        return call
    must_wait = call.landing and not may_board(ways, caller.actor, call.landing, caller.now.position, frame)
    stage = call.landing.waiting_place if call.landing and must_wait else call.place
    return call if stage is call.stage else call._replace(stage=stage)
