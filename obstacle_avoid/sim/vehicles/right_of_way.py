"""Which of two cars goes first where their ways meet, and so the leaders that each has among the others.

Orders that are free to choose never close a circle, so some car can always go.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.boxes import near_pairs
from ...maths.polylines import nearest_points, sampled
from .car_following import Leader, leader_ahead
from .conflicts import Crossing, InLine, Section, conflicts_between
from .envelopes import Way
from .junctions import Queuer, Queues
from .state import VehicleState
from .vehicle import Vehicle
from .wait_chains import chain_from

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


class Ruling(NamedTuple):
    leaders: list[Leader]
    oncoming: set[str]  # these are driven round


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


def rulings_for(parties: Sequence[Party]) -> dict[str, Ruling]:
    rulings, crossings = {party.name: Ruling([], set()) for party in parties}, []
    for a, b, conflict in conflicts_among(parties):
        if isinstance(conflict, InLine):
            rulings[a.name].leaders.extend(followed(a, b, conflict.gaps[0]))
            rulings[b.name].leaders.extend(followed(b, a, conflict.gaps[1]))
        else:
            is_opposed = conflict.alignment < -a.vehicle.params.following.alignment
            crossings.append((Side(a, conflict.sections[0]), Side(b, conflict.sections[1]), is_opposed))

    add_junction_waits(parties, rulings)  # one that waits for room lets those who cross go first
    rooms = {party.name: room_of(party, rulings[party.name].leaders) for party in parties}
    orders, sections = [], defaultdict(list)
    for one, two, is_opposed in crossings:
        order = precedence(one, two, is_opposed, rooms)
        orders += [order] if order else []
        for own, other in ((one, two), (two, one)):
            if order:
                sections[own.party.name].append(own.section)
            elif is_opposed and comes_head_on(own, other):
                rulings[own.party.name].oncoming.add(other.party.name)
            elif own.section.to_body < math.inf:
                rulings[own.party.name].leaders.append(Leader(other.party.name, own.section.to_body))

    waits_for = {name: {leader.key for leader in ruling.leaders} for name, ruling in rulings.items()}
    for first, second in without_cycles(orders, waits_for):
        rulings[second.party.name].leaders.append(given_way_to(second, first, sections[second.party.name]))
    add_junction_waits(parties, rulings)
    return rulings


def add_junction_waits(parties: Sequence[Party], rulings: dict[str, Ruling]) -> None:
    """For the leaders that each has so far."""
    if on_lanes := [own for own in parties if own.state.driven_route.lanes]:
        queues = Queues(
            {
                own.name: Queuer(
                    own.vehicle, own.state.driven_route, own.state.drive, rulings[own.name].leaders[:], own.hazards
                )
                for own in parties
            }
        )
        for party in on_lanes:
            leaders = rulings[party.name].leaders
            leaders += [leader for leader in queues.short_of_junctions(party.name) if leader not in leaders]


def given_way_to(own: Side, other: Side, sections: list[Section]) -> Leader:
    """A faster one counts as far ahead as it will be when it enters."""
    party, stop = other.party, clear_of_crossings(own, sections)
    gain = max(party.state.drive.speed - own.party.state.drive.speed, 0.0) * party.way.seconds_to(other.section.entry)
    return Leader(
        party.name, stop, min(own.section.lead + gain, own.section.entry), party.state.drive.speed, party.acceleration
    )


def followed(own: Party, other: Party, gap: float) -> list[Leader]:
    is_followed = gap < math.inf and other.name not in own.state.driver.passing
    return [leader_ahead(other.name, gap, other.state.drive.speed, other.acceleration)] if is_followed else []


def conflicts_among(parties: Sequence[Party]) -> Iterator[tuple[Party, Party, InLine | Crossing]]:
    margins = np.array([party.vehicle.traffic_margin for party in parties])
    low, high = (np.array(ends) for ends in zip(*(party.way.bounds for party in parties)))
    firsts, seconds = near_pairs(low - margins[:, None], high + margins[:, None], low, high)
    pairs = zip(firsts.tolist(), seconds.tolist())
    for first, second in sorted({(min(own), max(own)) for own in pairs if own[0] != own[1]}):
        a, b = parties[first], parties[second]
        if a.name in b.state.driver.passing and b.name in a.state.driver.passing:
            continue
        margin, alignment = max(margins.item(first), margins.item(second)), a.vehicle.params.following.alignment
        for conflict in conflicts_between(a.way, b.way, margin, alignment):
            yield a, b, conflict


def room_of(party: Party, ahead: list[Leader]) -> float:
    """How far it gets before it must stand in a queue, or wait for a hazard."""
    vehicle, leaders = party.vehicle, (*ahead, *party.hazards)
    return min(
        (leader.stop - vehicle.standstill_gap for leader in leaders if leader.speed < vehicle.crawl), default=math.inf
    )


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


def claim_of(own: Side, other: Side, is_opposed: bool, rooms: dict[str, float]) -> tuple[bool, float]:
    """The lower goes first: one that can get through, and then the earlier.

    One with a lower priority, out of its lane, or in one that gives way must be through before the other comes.
    """
    (vehicle, _, way), section = own.party, own.section
    through = section.entry + vehicle.footprint.length if section.exit == math.inf and way.goes_on else section.exit
    rank, other_rank = rank_of(own, other, is_opposed), rank_of(other, own, is_opposed)
    seconds = way.seconds_to(through) + vehicle.spec.time_gap if rank < other_rank else way.seconds_to(section.entry)
    return not through < rooms[own.party.name], seconds + vehicle.params.right_of_way.hysteresis * gives_way(own, other)


def rank_of(own: Side, other: Side, is_opposed: bool) -> Rank:
    return Rank(not (is_opposed and is_off_course(own)), own.party.vehicle.spec.priority, not must_yield(own, other))


def gives_way(own: Side, other: Side) -> bool:
    return any(leader.key == other.party.name and not leader.is_ahead for leader in own.party.state.driver.leaders)


def must_yield(own: Side, other: Side) -> bool:
    """By the rules of the road. One that has waited long for a gap is let in, and one that has taken a gap keeps it."""
    vehicle, state, _ = own.party
    if not state.route.lanes or state.progress.stalled > vehicle.params.right_of_way.patience:
        return False
    if gives_way(other, own) and all(leader.is_ahead for leader in state.driver.leaders):
        return False
    entry = state.route.travelled + own.section.entry
    return any(span.start < entry < span.end for span in state.route.lanes.giving_way)


def is_off_course(own: Side) -> bool:
    """Whether it has left its path or its lane, in the middle of the section."""
    vehicle, state, way = own.party
    if len(line := state.route.meant_line) < 2:
        return False
    middle = (own.section.entry + min(own.section.exit, way.stations[-1])) / 2
    place = sampled(way.poses[:, :2], way.stations, np.array(middle))
    return bool(nearest_points(line[:, :2], place)[1].min() > vehicle.footprint.half_width)


def comes_head_on(own: Side, other: Side) -> bool:
    """Near, and with both where they are meant to be. One that has pulled out must go back instead.

    Two in their lanes meet only where a long one needs a whole bend, and then one backs up.
    """
    vehicle, both = own.party.vehicle, (own, other)
    closing = sum(each.party.state.drive.speed for each in both)
    reach = vehicle.params.hazards.watch_time * closing + sum(each.party.vehicle.footprint.length for each in both)
    is_near = min(each.section.to_body for each in both) < reach
    is_on_lanes = all(each.party.state.route.lanes for each in both)
    return is_near and not is_on_lanes and all(each.party.way.gear > 0 and not is_off_course(each) for each in both)


def without_cycles(orders: list[Precedence], waits_for: dict[str, set[str]]) -> Iterator[tuple[Side, Side]]:
    """The first and the second of each. A free order is turned round where its first already waits for its second."""
    for is_free, _, first, second in sorted(orders, key=lambda own: own[:2]):
        names = first.party.name, second.party.name
        if is_free and chain_from(*names, waits_for) and not chain_from(*names[::-1], waits_for):
            first, second = second, first
        waits_for[second.party.name].add(first.party.name)
        yield first, second


def clear_of_crossings(own: Side, sections: list[Section]) -> float:
    """Where to wait for a section: before it, and before any other that the car would block there."""
    vehicle, stop = own.party.vehicle, own.section.entry
    least = own.party.state.drive.speed**2 / (2 * vehicle.spec.braking)
    for section in sorted(sections, key=lambda each: -each.entry):
        if least < section.entry < stop < section.exit + vehicle.standstill_gap < math.inf:
            stop = section.entry
    return stop
