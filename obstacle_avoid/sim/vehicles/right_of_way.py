"""The leaders that each car has among the others: those ahead of it, and those that it gives way to.

Orders that are free to choose never close a circle of cars that hold each other up, so some car can always go.
"""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.boxes import near_pairs
from .car_following import Leader, leader_ahead
from .conflicts import Crossing, InLine, Section, conflicts_between
from .junctions import Queuer, Queues, gap_outside_junctions
from .precedence import Party, Precedence, Side, is_off_course, precedence
from .wait_chains import chain_from


class Ruling(NamedTuple):
    leaders: list[Leader]
    oncoming: set[str]  # it makes room for these, where it can
    passing: set[str]  # those of them that are driven round, since neither can wait


def rulings_for(parties: Sequence[Party]) -> dict[str, Ruling]:
    rulings, crossings = {party.name: Ruling([], set(), set()) for party in parties}, []
    for a, b, conflict in conflicts_among(parties):
        if isinstance(conflict, InLine):
            rulings[a.name].leaders.extend(followed(a, b, conflict.gaps[0]))
            rulings[b.name].leaders.extend(followed(b, a, conflict.gaps[1]))
        else:
            crossings.append((Side(a, conflict.sections[0]), Side(b, conflict.sections[1]), conflict.alignment))

    add_junction_waits(parties, rulings)  # one that waits for room lets those who cross go first
    rooms = {party.name: room_of(party, rulings[party.name].leaders) for party in parties}
    orders, sections = [], defaultdict[str, list[Section]](list)
    for one, two, alignment in crossings:
        parallel = one.party.vehicle.params.following.alignment
        is_opposed, is_merge = alignment < -parallel, alignment > parallel
        order = precedence(one, two, is_opposed, rooms)
        orders += [order] if order else []
        for own, other in ((one, two), (two, one)):
            if is_head_on := is_opposed and comes_head_on(own, other):
                rulings[own.party.name].oncoming.add(other.party.name)
            if order:
                sections[own.party.name] += [] if is_merge else [own.section]  # after a merge, one queues behind
            elif is_head_on:
                rulings[own.party.name].passing.add(other.party.name)
            elif own.section.to_body < math.inf:
                rulings[own.party.name].leaders.append(Leader(other.party.name, own.section.to_body))

    add_orders(orders, sections, rulings)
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


def comes_head_on(own: Side, other: Side) -> bool:
    """Near, and with both where they are meant to be. One that has pulled out must go back instead.

    Two in their lanes meet only where a long one needs a whole bend, and then one backs up.
    """
    vehicle, both = own.party.vehicle, (own, other)
    closing = sum(each.party.state.drive.speed for each in both)
    reach = vehicle.params.hazards.watch_time * closing + sum(each.party.vehicle.footprint.length for each in both)
    is_near = min(each.section.to_body for each in both) < reach
    is_on_lanes = all(each.party.state.route.lanes for each in both)
    go_forward = all(each.party.way.gear > 0 for each in both)
    return is_near and go_forward and not (is_on_lanes or is_off_course(own, other) or is_off_course(other, own))


def add_orders(orders: list[Precedence], sections: dict[str, list[Section]], rulings: dict[str, Ruling]) -> None:
    """The second of each waits for the first. A free order is turned round where the first is held by the second."""
    waits_for = {name: {leader.key for leader in ruling.leaders} for name, ruling in rulings.items()}

    def is_held_by(side: Side, other: Side) -> bool:
        """A wait beyond its section does not count. Those of the others all do, since where they matter is unknown."""
        name, end = side.party.name, other.party.name
        if not chain_from(name, end, waits_for):  # which is quick, and the usual answer
            return False
        return bool(chain_from(name, end, waits_for | {name: in_the_way(side, rulings[name].leaders)}))

    for is_free, _, first, second in sorted(orders, key=lambda order: order[:2]):
        if is_free and is_held_by(first, second) and not is_held_by(second, first):
            first, second = second, first
        waits_for[second.party.name].add(first.party.name)
        rulings[second.party.name].leaders.append(given_way_to(second, first, sections[second.party.name]))


def in_the_way(side: Side, leaders: list[Leader]) -> set[str]:
    """The keys of those that can keep a car from getting through its section."""
    (vehicle, state, _), spare = side.party, side.party.vehicle.standstill_gap
    return {
        leader.key
        for leader in leaders
        if gap_outside_junctions(vehicle, state.driven_route, state.drive, leader.stop - spare)
        < side.section.exit + spare
    }


def clear_of_crossings(own: Side, sections: list[Section]) -> float:
    """Where to wait for a section: before it, and before any other that the car would block there."""
    vehicle, stop = own.party.vehicle, own.section.entry
    least = own.party.state.drive.speed**2 / (2 * vehicle.spec.braking)
    for section in sorted(sections, key=lambda each: -each.entry):
        if least < section.entry < stop < section.exit + vehicle.standstill_gap < math.inf:
            stop = section.entry
    return stop
