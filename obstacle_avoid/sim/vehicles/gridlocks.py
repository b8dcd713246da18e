"""Cars that stand in a circle, each in the way of the one before. One backs out, or failing that drives round.

One at a red signal backs out too, for a vehicle that needs its place to turn. Waiting, they could take turns to block.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.transforms import rotations_about
from ...navigation.legs import Leg
from .car_following import holders
from .conflicts import BODY
from .envelopes import Envelope
from .precedence import Party
from .right_of_way import Ruling
from .wait_chains import chain_from


class WayOut(NamedTuple):
    backing: Leg | None = None
    passing: frozenset[str] = frozenset()


class Backing(NamedTuple):
    """The least is chosen."""

    needs_room: bool  # another car must back up too
    priority: int
    length: float
    name: str
    points: Array


def ways_out(parties: Sequence[Party], rulings: dict[str, Ruling]) -> dict[str, WayOut]:
    standing = {party.name: party for party in parties if not party.state.drive.velocity}
    held_by = {
        name: [
            each for each in holders(party.vehicle, party.state.drive, rulings[name].leaders) if each.key in standing
        ]
        for name, party in standing.items()
    }
    waits_for, found = {name: {leader.key for leader in leaders} for name, leaders in held_by.items()}, {}
    for name, leaders in held_by.items():
        for blocker in (standing[leader.key] for leader in leaders if not leader.is_ahead):
            if is_held_by_red(standing[name], blocker) and (best := backing_for(blocker, standing[name], parties)):
                found[best.name], waits_for[best.name] = way_back(best, blocker), set()
    for name in standing:
        if not (cycle := [standing[own] for own in chain_from(name, name, waits_for)]):
            continue
        pairs = list(zip(cycle, cycle[1:] + cycle[:1]))
        if options := [own for waiter, blocker in pairs if (own := backing_for(blocker, waiter, parties))]:
            best = min(options, key=lambda own: own[:-1])
            chosen, way_out = best.name, way_back(best, standing[best.name])
        else:
            waiter, blocker = min(
                pairs[::-1], key=lambda pair: (bool(pair[0].state.backing), pair[0].vehicle.spec.priority)
            )
            chosen, way_out = waiter.name, WayOut(passing=frozenset(key for key, _ in blocker.vehicle.boxes(0.0)))
        found[chosen], waits_for[chosen] = way_out, set()
    return found


def is_held_by_red(waiter: Party, blocker: Party) -> bool:
    if waiter.state.driver.waits_at_signal or not blocker.state.driver.waits_at_signal:
        return False
    if not holders(blocker.vehicle, blocker.state.drive, blocker.state.driver.leaders):  # the signal is still far off
        return False
    margin = max(waiter.vehicle.traffic_margin, blocker.vehicle.traffic_margin)
    return bool(waiter.way.separations(blocker.way, theirs=BODY).min() < margin)


def way_back(backing: Backing, party: Party) -> WayOut:
    return WayOut(backing=Leg(backing.points, party.vehicle.limits, -1))


def backing_for(party: Party, waiter: Party, parties: Sequence[Party]) -> Backing | None:
    """Back along the way that it came, until it is off the waiter's."""
    vehicle, state, pose = party.vehicle, party.state, party.state.drive.pose
    if state.backing or state.keeps_keys or state.route.leg.gear < 0 or not vehicle.limits.can_reverse:
        return None
    reach = vehicle.params.right_of_way.max_backing * vehicle.footprint.length
    poses = state.route.leg.poses_at(state.route.station - np.arange(0, reach, vehicle.limits.point_spacing))
    turn = pose.yaw - poses[0, 3]
    poses[:, :3] = (poses[:, :3] - poses[0, :3]) @ rotations_about(2, np.array(turn)).T + pose[:3]
    poses[:, 3] += turn
    envelope, margin = Envelope(vehicle, pose, poses, -1), max(vehicle.traffic_margin, waiter.vehicle.traffic_margin)
    is_clear = envelope.separations(waiter.way).min(axis=1) > margin
    if not is_clear.any():
        return None
    # The room to spare is along the way. Sideways, a car in the next lane would never have it.
    spare = math.ceil(vehicle.standstill_gap / vehicle.limits.point_spacing)
    count = min(int(is_clear.argmax()) + 1 + spare, len(poses))
    for x, y, _, yaw in poses[1:count].tolist():
        if (behind := vehicle.chassis.move(pose, x, y, yaw)) is None or vehicle.chassis.touches(behind, vehicle.margin):
            return None
        pose = behind
    others = (own for own in parties if own is not party and math.dist(own.state.drive.pose[:2], pose[:2]) < 2 * reach)
    in_the_way = [
        other for other in others if envelope.separations(other.way, slice(1, count), BODY).min() < vehicle.margin
    ]
    if any(own is waiter or own.state.backing for own in in_the_way):
        return None
    return Backing(bool(in_the_way), vehicle.spec.priority, envelope.stations[count - 1], party.name, poses[:count, :3])
