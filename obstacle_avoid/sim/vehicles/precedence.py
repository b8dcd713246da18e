"""Which of two cars goes first through a critical section."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths.polylines import nearest_points, sampled, stations
from ...maths.vectors import lengths
from .car_following import Leader, holders
from .conflicts import Section
from .envelopes import Way
from .state import VehicleState
from .vehicle import Vehicle

MUST_GO, COMMITTED, CAN_WAIT = range(3)


class Party(NamedTuple):
    vehicle: Vehicle
    state: VehicleState
    way: Way

    @property
    def name(self) -> str:
        return self.vehicle.spec.name

    @property
    def hazards(self) -> tuple[Leader, ...]:
        """Its leaders that are no cars."""
        return self.state.driver.decision.hazards.leaders if self.state.driver.decision else ()

    @property
    def acceleration(self) -> float:
        """Of its speed."""
        return self.state.drive.acceleration * self.way.gear


class Side(NamedTuple):
    """One party to a crossing."""

    party: Party
    section: Section


class Rank(NamedTuple):
    """The higher has right of way."""

    is_on_course: bool
    priority: int
    is_on_main_road: bool


class Precedence(NamedTuple):
    is_free: bool  # the other order would do too
    seconds: float  # until it matters
    first: Side
    second: Side


def precedence(one: Side, two: Side, is_opposed: bool, rooms: dict[str, float]) -> Precedence | None:
    """None if neither has anywhere to wait."""
    seconds = min(own.party.way.seconds_to(own.section.entry) for own in (one, two))
    for own, other in ((one, two), (two, one)):
        if other.party.name in own.party.state.driver.passing:
            return Precedence(False, seconds, own, other)
    urgency, other_urgency = urgency_of(one, two, is_opposed), urgency_of(two, one, is_opposed)
    if urgency == other_urgency == MUST_GO:
        return None
    if urgency == other_urgency:
        is_first = claim_of(one, two, is_opposed, rooms) <= claim_of(two, one, is_opposed, rooms)
    else:
        is_first = urgency < other_urgency
    return Precedence(min(urgency, other_urgency) == CAN_WAIT, seconds, *((one, two) if is_first else (two, one)))


def urgency_of(own: Side, other: Side, is_opposed: bool) -> int:
    vehicle, state = own.party.vehicle, own.party.state
    comes_on = is_opposed and other.section.exit == math.inf and other.party.way.goes_on
    if other.section.to_body < math.inf or comes_on:
        return MUST_GO
    braking = vehicle.spec.braking * (vehicle.params.driving.emergency_braking if gives_way(own, other) else 1)
    return COMMITTED if state.keeps_keys or state.drive.speed**2 > 2 * braking * own.section.entry else CAN_WAIT


def claim_of(own: Side, other: Side, is_opposed: bool, rooms: dict[str, float]) -> tuple[bool, bool, float]:
    """The lower goes first: one that can get through, then one that lets nobody follow on, and then the earlier.

    One with a lower priority, out of its lane, or in one that gives way must be through before the other comes.
    """
    (vehicle, _, way), section, through = own.party, own.section, way_through(own)
    rank, other_rank = rank_of(own, other, is_opposed), rank_of(other, own, is_opposed)
    seconds = way.seconds_to(through) + vehicle.spec.time_gap if rank < other_rank else way.seconds_to(section.entry)
    seconds += vehicle.params.right_of_way.hysteresis * gives_way(own, other)
    waits_on = is_opposed and rank == other_rank and lets_follow_on(own, other)
    return not through < rooms[own.party.name], waits_on, seconds


def way_through(own: Side) -> float:
    """To the exit. A car whose way is not shown so far needs at least its length."""
    (vehicle, _, way), section = own.party, own.section
    return section.entry + vehicle.footprint.length if section.exit == math.inf and way.goes_on else section.exit


def lets_follow_on(own: Side, other: Side) -> bool:
    """Whether it waits for the car ahead of the other, and has the patience to wait for the other too.

    Cars that took turns one by one would each have all of a single track to themselves.
    """
    (vehicle, state, _), ahead = own.party, {each.key for each in other.party.state.driver.leaders if each.is_ahead}
    if not any(leader.key in ahead and not leader.is_ahead for leader in state.driver.leaders):
        return False
    needs, other_needs = (each.party.way.seconds_to(way_through(each)) for each in (own, other))
    return state.progress.stalled + max(other_needs - needs, 0.0) <= vehicle.params.right_of_way.patience


def rank_of(own: Side, other: Side, is_opposed: bool) -> Rank:
    return Rank(
        not (is_opposed and is_off_course(own, other)), own.party.vehicle.spec.priority, not must_yield(own, other)
    )


def gives_way(own: Side, other: Side) -> bool:
    """At this section or before it. The two may meet again further on."""
    name, leaders = other.party.name, own.party.state.driver.leaders
    return any(leader.key == name and not leader.is_ahead and leader.stop <= own.section.exit for leader in leaders)


def must_yield(own: Side, other: Side) -> bool:
    """By the rules of the road. One that has waited long for a gap is let in, and one that has taken a gap keeps it."""
    vehicle, state, _ = own.party
    if not state.route.lanes or state.progress.stalled > vehicle.params.right_of_way.patience:
        return False
    if gives_way(other, own) and all(leader.is_ahead for leader in holders(vehicle, state.drive, state.driver.leaders)):
        return False
    entry = state.route.travelled + own.section.entry
    return any(span.start < entry < span.end for span in state.route.lanes.giving_way)


def is_off_course(own: Side, other: Side) -> bool:
    """Whether it has left its path or its lane for the other's way, in the middle of the section.

    One that has moved away from that, to make room, would gain nothing by going back.
    """
    vehicle, state, way = own.party
    if len(line := state.route.meant_line[:, :2]) < 2:
        return False
    middle = (own.section.entry + min(own.section.exit, way.stations[-1])) / 2
    place = sampled(way.poses[:, :2], way.stations, np.array(middle))
    along, distances = nearest_points(line, place)
    if distances.min() <= vehicle.footprint.half_width:
        return False
    theirs, meant = other.party.way.poses[:, :2], sampled(line, stations(line), along[distances.argmin()])
    return bool(lengths(theirs - place).min() < lengths(theirs - meant).min())
