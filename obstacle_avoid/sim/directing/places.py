"""Who gets which place of a stop, and who queues for one."""

from __future__ import annotations

import math
from collections.abc import Mapping
from functools import partial
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.series import at
from ..itinerary import GoTo, Stop, Tour
from ..objectives import Destination, nearest_of
from ..shot import ActorSpec
from .calls import Call, is_exclusive, wait_at
from .queues import Queue, joined_by, joining_distance, moved_up, new_queue
from .ways import Ways, route_between
from .whereabouts import Bodies, Whereabouts


class Caller(NamedTuple):
    actor: ActorSpec
    tour: Tour
    call: Call
    now: Whereabouts

    @property
    def stop(self) -> Stop:
        return self.tour.stop(self.call.number)


class Allotment(NamedTuple):
    places: dict[str, GoTo]  # that have been given out on this frame, by actor
    queues: dict[str, Queue]  # by the stop's name
    ruled_out: dict[str, frozenset[GoTo]]  # by actor, with those that were found on this frame


class Allotter:
    """For one frame. Those in a queue come first, and then whoever is nearest."""

    def __init__(self, ways: Ways, callers: Mapping[str, Caller], queues: Mapping[str, Queue], frame: int) -> None:
        self._ways, self._callers, self._frame, self._params = ways, callers, frame, ways.shot.params.directing
        self._bodies = Bodies([(caller.actor, caller.now) for caller in callers.values()])
        self._rows = {name: row for row, name in enumerate(callers)}
        self._held = {
            caller.call.place.name
            for caller in callers.values()
            if caller.call.place and is_exclusive(caller.actor, caller.tour, caller.call.number)
        }
        self._places: dict[str, GoTo] = {}
        self._ruled_out = {name: caller.call.ruled_out for name, caller in callers.items()}
        self._before, members = queues, {member.actor.name for queue in queues.values() for member in queue.members}
        self._is_queueing = np.array([name in members for name in callers])

    def allot(self, wanting: list[Caller]) -> Allotment:
        """`wanting` are at a stop that they halt at, and have no place yet."""
        stops = {own.actor.name: own.stop.name for own in wanting}
        queues = {
            name: self._served(own._replace(members=tuple(m for m in own.members if stops.get(m.actor.name) == name)))
            for name, own in self._before.items()
        }
        settled = {member.actor.name for own in queues.values() for member in own.members} | self._places.keys()
        for caller in sorted((own for own in wanting if own.actor.name not in settled), key=self._distance):
            queue = queues.get(caller.stop.name)
            if not is_exclusive(caller.actor, caller.tour, caller.call.number):
                self._places[caller.actor.name] = self.nearest(caller, caller.stop.places)
                continue
            is_near = self._is_near(caller, queue)
            # One counter is not kept for someone who is still far off, but one of many seats is.
            may_take = not (queue and queue.members) and (is_near or caller.stop.is_choice)
            if not (may_take and self._take(caller)) and is_near:
                assert isinstance(caller.call.stage, GoTo)
                if not (queue and queue.members):
                    queue = new_queue(self._ways, caller.actor, caller.now.position, caller.call.stage, self._frame)
                queues[caller.stop.name] = joined_by(self._ways, queue, caller.actor, self._frame)
        return Allotment(self._places, {name: own for name, own in queues.items() if own.members}, self._ruled_out)

    def nearest(self, caller: Caller, places: tuple[GoTo, ...]) -> GoTo:
        if len(places) == 1:
            return places[0]
        start = caller.now.position
        planner = self._ways.planner_at(caller.actor, start, self._frame)
        goals = [
            Destination(place, at(place.places, self._frame), place.size, is_moving=place.is_moving) for place in places
        ]
        router = partial(route_between, planner, start) if caller.actor.planning else None
        return places[nearest_of(goals, start, router, self._params.max_routes)]

    def _served(self, queue: Queue) -> Queue:
        while queue.members and self._take(self._callers[queue.members[0].actor.name]):
            queue = queue._replace(members=queue.members[1:])
        return moved_up(queue, self._is_clear, self._params)

    def _take(self, caller: Caller) -> bool:
        """A place with no route is passed over, unless the stop has no other kind."""
        name, places = caller.actor.name, caller.stop.places
        while free := tuple(
            own
            for own in places
            if own.name not in self._held and own not in self._ruled_out[name] and self._is_free(caller, own)
        ):
            place = self.nearest(caller, free)
            if len(self._ruled_out[name]) == len(places) - 1 or self._has_route(caller, place):
                self._places[name] = place
                self._held.add(place.name)
                return True
            self._ruled_out[name] |= {place}
        return False

    def _has_route(self, caller: Caller, place: GoTo) -> bool:
        if place.is_moving or not caller.actor.planning:
            return True
        planner = self._ways.planner_at(caller.actor, caller.now.position, self._frame)
        return route_between(planner, caller.now.position, place.places[0], place.size).is_complete

    def _is_free(self, caller: Caller, place: GoTo) -> bool:
        """Of actors that are not being baked too, for as long as it is needed."""
        actor, tour, number = caller.actor, caller.tour, caller.call.number
        if place.is_taken is not None:
            travel = math.dist(caller.now.position, at(place.places, self._frame)) / actor.speed_scale
            end = self._frame + round(travel * self._ways.shot.fps) + wait_at(actor, tour, number)
            if place.is_taken[self._frame : None if tour.is_last(number) and not actor.cues.exits else end + 1].any():
                return False
        # One that stands there in another queue may be waiting for this actor's own place.
        return self._is_clear(actor, place, self._is_queueing)

    def _is_clear(self, actor: ActorSpec, place: GoTo, ignored: Array | None = None) -> bool:
        """Whether the last to stand there has moved off."""
        is_on_it = self._bodies.gaps_to(at(place.places, self._frame)) < actor.half_width
        is_on_it[self._rows[actor.name]] = False
        return not (is_on_it if ignored is None else is_on_it & ~ignored).any()

    def _is_near(self, caller: Caller, queue: Queue | None) -> bool:
        now, reach = caller.now, (queue.length if queue else 0.0) + joining_distance(self._ways, caller.actor)
        return caller.call.stage in caller.stop.places and now.follows(caller.call.stage) and now.remaining < reach

    def _distance(self, caller: Caller) -> float:
        if caller.now.follows(caller.call.stage):
            return caller.now.remaining
        return min(math.dist(caller.now.position, at(place.places, self._frame)) for place in caller.stop.places)
