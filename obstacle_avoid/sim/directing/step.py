"""One frame of directing. It follows the frame's motion, and gives the orders for the next."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Mapping
from functools import cache
from typing import NamedTuple

from ...maths.series import at
from ..itinerary import Beside, Tour, Wait, stage_on
from ..orders import Order
from ..shot import NO_CUES, ActorSpec, AgentSpec, Shot
from .calls import Call, StopVisit, departed, is_finished, resumed, seconds_to_departure
from .entrances import admitted
from .marks import pace_to_goal, pace_to_stop
from .places import Caller
from .queues import Queue
from .stops import follow_stops
from .ways import Ways
from .whereabouts import Whereabouts

NO_STOP_YET = Wait(sys.maxsize)  # for an actor that has yet to enter, and so has been given no place
Watcher = Callable[[ActorSpec], Whereabouts]


class History(NamedTuple):
    """All that directing needs to take an actor up again, after an edit or for a retake."""

    has_entered: bool = False
    exit: int | None = None
    visits: tuple[StopVisit, ...] = ()


class Directing(NamedTuple):
    """By actor name, but for the queues."""

    due: frozenset[str]  # those that have yet to enter
    exits: dict[str, int]  # the frame of each
    calls: dict[str, Call]
    queues: dict[str, Queue]
    orders: dict[str, Order]

    def history_of(self, name: str) -> History:
        return History(name not in self.due, self.exits.get(name), self.calls[name].log if name in self.calls else ())


class Director:
    """What never changes about the directing of a shot."""

    def __init__(self, ways: Ways) -> None:
        self.ways, self.shot = ways, ways.shot
        self.actors: list[ActorSpec] = [*ways.shot.agents, *ways.shot.cars]
        self.tours = {actor.name: last for actor in self.actors if isinstance(last := actor.itinerary[-1], Tour)}
        self.directed = [actor for actor in self.actors if actor.cues is not NO_CUES or actor.name in self.tours]

    def first(self, histories: Mapping[str, History], watch: Watcher, frame: int) -> Directing:
        known = {actor: histories.get(actor.name, History()) for actor in self.directed}
        due = frozenset(own.name for own, was in known.items() if own.cues.entrance is not None and not was.has_entered)
        exits = {own.name: was.exit for own, was in known.items() if was.exit is not None}
        calls = {
            own.name: resumed(own, self.tours[own.name], was.visits, watch(own).position, was.exit is not None)
            for own, was in known.items()
            if own.name in self.tours
        }
        return self.step(Directing(due, exits, calls, {}, {}), watch, frame)

    def step(self, before: Directing, watch: Watcher, frame: int) -> Directing:
        if not self.directed:
            return before
        watch = cache(watch)
        due = before.due - self._entering(before, watch, frame)
        active = [actor for actor in self.directed if actor.name not in due and actor.name not in before.exits]
        exits = before.exits | {own.name: frame for own in active if self._is_exiting(own, before, watch, frame)}
        calls = before.calls | {
            name: departed(self.tours[name], before.calls[name], frame)
            for name in (exits.keys() - before.exits.keys()) & self.tours.keys()
        }
        callers = {
            own.name: Caller(own, tour, before.calls[own.name], watch(own))
            for own in active
            if own.name not in exits and isinstance(tour := stage_on(own.itinerary, frame), Tour)
        }
        followed, queues = follow_stops(self.ways, callers, before.queues, frame)
        after = Directing(due, exits, calls | followed, queues, {})
        return after._replace(orders={actor.name: self._order(actor, after, watch, frame) for actor in self.directed})

    def _entering(self, before: Directing, watch: Watcher, frame: int) -> set[str]:
        """The longest overdue comes first."""
        due = [actor for actor in self.directed if actor.name in before.due and (actor.cues.entrance or 0) <= frame]
        if not due:
            return set()
        due.sort(key=lambda own: own.cues.entrance or 0)
        present = (actor for actor in self.actors if is_present(self.shot, actor, before, frame))
        return set(
            admitted(self.shot, ((own, watch(own)) for own in due), ((own, watch(own)) for own in present), frame)
        )

    def _is_exiting(self, actor: ActorSpec, before: Directing, watch: Watcher, frame: int) -> bool:
        if not actor.cues.exits:
            return False
        now, tour, call = watch(actor), self.tours.get(actor.name), before.calls.get(actor.name)
        if isinstance(leader := actor.itinerary[-1], Beside):
            return now.has_arrived and self._has_ended(leader, before, watch, frame)
        if tour and call and (self._halts(actor, call) or not (call.is_on_last_leg and now.follows(call.stage))):
            return is_finished(actor, tour, call, frame)
        if not (now.objective and now.objective.is_final and now.is_complete):
            return False
        reach = self.shot.params.itinerary.waypoint_radii * actor.size if isinstance(actor, AgentSpec) else 0.0
        overrun = math.hypot(*now.velocity) * (self.shot.params.steering_period(self.shot.fps) + 1) / self.shot.fps
        return now.has_arrived or now.remaining < max(reach, overrun)

    def _has_ended(self, leader: Beside, before: Directing, watch: Watcher, frame: int) -> bool:
        """A companion does not vanish while its leader only pauses."""
        actor = next((own for own in self.actors if own.name == leader.actor), None)
        if actor is None:
            return bool((leader.places[frame:] == leader.places[-1]).all())
        if actor.name in before.exits or actor.cues.exits:
            return actor.name in before.exits
        tour = self.tours.get(actor.name)
        return is_finished(actor, tour, before.calls[actor.name], frame) if tour else watch(actor).has_arrived

    def _halts(self, actor: ActorSpec, call: Call | None) -> bool:
        """At the end of its present stage."""
        if not actor.cues.exits or call is None:
            return not actor.cues.exits or isinstance(actor.itinerary[-1], Beside)
        tour = self.tours[actor.name]
        return not tour.is_last(call.number) or tour.stops[-1].has_wait or not call.is_on_last_leg

    def _order(self, actor: ActorSpec, state: Directing, watch: Watcher, frame: int) -> Order:
        call, tour = state.calls.get(actor.name), stage_on(actor.itinerary, frame)
        halts, stage = self._halts(actor, call), call.stage if call and isinstance(tour, Tour) else None
        if isinstance(tour, Tour) and stage is None:
            stage = NO_STOP_YET
        is_hidden = actor.cues.is_hidden is not None and at(actor.cues.is_hidden, frame)
        if is_hidden or actor.name in state.due or actor.name in state.exits:
            stands = is_present(self.shot, actor, state, frame)
            return Order(stage, 0.0 if stands else math.inf, halts, is_shown=False, is_present=stands)
        now = watch(actor)
        if not (call and isinstance(tour, Tour)):
            return Order(stage, pace_to_goal(self.ways, actor, now, halts, frame), halts)
        return Order(
            stage,
            pace_to_stop(self.ways, actor, tour, call, now, not actor.cues.exits, frame),
            halts,
            leaves_in=seconds_to_departure(self.shot, actor, tour, call, now, frame),
            boards=call.landing.floor.key if call.landing and call.berth else None,
        )


def is_present(shot: Shot, actor: ActorSpec, state: Directing, frame: int) -> bool:
    """The user's keys do not wait for a place to be free, so the others clear it beforehand."""
    if actor.name in state.due or actor.name in state.exits:
        return False
    hidden, lead = actor.cues.is_hidden, round(shot.params.directing.reappearing_time * shot.fps)
    return hidden is None or not hidden[min(frame, len(hidden) - 1) : frame + lead + 1].all()
