"""Getting onto a lift or a ferry: where to wait for it, and when to go."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np

from ...collision.movers import Mover
from ...maths.arrays import Array
from ...maths.polylines import resampled, sampled, stations
from ...maths.series import at
from ...maths.vectors import direction, leftward, lengths, normalize
from ...navigation.planner import Planner, Route
from ..itinerary import GoTo, Stop
from ..shot import ActorSpec, AgentSpec
from .ways import Ways, route_between, spot_at
from .whereabouts import Whereabouts


class Landing(NamedTuple):
    floor: Mover
    rests: list[range]  # the frames for which it stands there
    waiting_place: GoTo
    threshold: Array  # where it is stepped onto
    inward: Array  # the direction in which


def floor_with(ways: Ways, actor: ActorSpec, target: GoTo, frame: int) -> Mover | None:
    """The moving floor that a target goes along with. The target may hang above it."""
    if target.actor or not (target.is_moving and ways.shot.movers):
        return None
    drops = np.arange(0, actor.height, actor.half_width / 2)
    floors = (ways.floor_under(actor, at(target.places, frame) - (0, 0, drop), frame) for drop in drops)
    floor = next(filter(None, floors), None)
    frames = np.arange(len(target.places))
    carried = floor.carries(0, frames)[:, :3] @ (*target.places[0], 1) if floor else np.inf
    return floor if np.abs(carried - target.places).max() < actor.half_width else None


def landing_for(ways: Ways, actor: ActorSpec, start: Array, target: GoTo, frame: int) -> Landing | None:
    """Where to get onto the target's floor. None if it has none, or the actor is on it, or there is no way onto it."""
    floor = floor_with(ways, actor, target, frame)
    if floor is None or ways.floor_under(actor, start, frame) is floor:
        return None
    best = best_rest(ways, actor, floor, target, frame, lambda planner, place: route_between(planner, start, place))
    return best and landing_on(ways, actor, resampled(best[0], actor.half_width / 2), floor, best[1])


def alighting_for(ways: Ways, actor: ActorSpec, target: GoTo, onward: Stop, frame: int) -> list[range]:
    """The frames on which the actor may leave a target for the next stop: any, unless the target is on a lift."""

    def route_on(planner: Planner, place: Array) -> Route:
        goal = min(onward.places, key=lambda own: math.dist(at(own.places, frame), place))
        return route_between(
            planner, planner.on_ground(place, spot_at(planner, place)), at(goal.places, frame), goal.size
        )

    floor = floor_with(ways, actor, target, frame) if actor.planning else None
    is_to_another = floor and floor is not floor_with(ways, actor, onward.places[0], frame)
    best = best_rest(ways, actor, floor, target, frame, route_on) if floor and is_to_another else None
    return best[1] if best else [range(sys.maxsize)]


def best_rest(
    ways: Ways, actor: ActorSpec, floor: Mover, target: GoTo, frame: int, router: Callable[[Planner, Array], Route]
) -> tuple[Array, list[range]] | None:
    """Of the places where a floor will stand, the shortest route to or from the target, and when the floor is there."""
    by_place: dict[tuple[float, ...], list[range]] = {}
    for rest in floor.rests():
        if rest.stop > frame:
            by_place.setdefault(tuple(np.rint(at(target.places, rest.start) / actor.half_width)), []).append(rest)
    found = []
    for rests in list(by_place.values())[: ways.shot.params.directing.max_landings]:
        route = router(ways.planner(actor, floor, rests[0].start), at(target.places, rests[0].start))
        found += [(route.points, rests)] * route.is_complete
    return min(found, key=lambda own: stations(own[0])[-1], default=None)


def landing_on(ways: Ways, actor: ActorSpec, line: Array, floor: Mover, rests: list[range]) -> Landing:
    """`line` ends on the floor."""
    aboard, along = len(line) - 1, stations(line)
    while aboard and ways.floor_under(actor, line[aboard - 1], rests[0].start) is floor:
        aboard -= 1
    short = actor.half_length + ways.shot.params.directing.landing_gap * actor.half_width
    place = sampled(line, along, along[aboard, None] - short)
    return Landing(floor, rests, GoTo(place), line[aboard], normalize((line[aboard] - place[0]) * (1, 1, 0)))


def berth_for(
    ways: Ways, actor: ActorSpec, landing: Landing, target: GoTo, taken: list[GoTo], count: int, frame: int
) -> GoTo | None:
    """A place of its own round a target that `count` share. They fill from the back. None if the floor is full."""
    params, floor, centre = ways.shot.params.directing, landing.floor, at(target.places, frame)
    planner, gap = ways.planner(actor, floor, frame), params.berth_gap * actor.half_width
    rows = np.arange(-params.berth_rows, params.berth_rows + 1)
    depths, sides = (own.reshape(-1, 1) for own in np.meshgrid(rows, rows if isinstance(actor, AgentSpec) else [0]))
    offsets = depths * (2 * actor.half_length + gap) * landing.inward
    offsets += sides * (2 * actor.half_width + gap) * leftward(landing.inward[None])
    ground, yaw = planner.on_ground(centre, spot_at(planner, centre)), math.atan2(*landing.inward[1::-1])

    def fits(offset: Array) -> bool:
        now = Whereabouts(ground + offset, yaw, offset)
        return not offset.any() or (
            is_aboard(ways, actor, floor, now, frame) and spot_at(planner, now.position).clearance > 0
        )

    nearest = islice(filter(fits, offsets[np.argsort(lengths(offsets), kind="stable")]), count)
    free = [
        own
        for own in nearest
        if all(math.dist(centre + own, at(other.places, frame)) > 2 * actor.half_width for other in taken)
    ]
    if not free:
        return None
    point = centre + max(free, key=lambda own: float(own @ landing.inward))
    return replace(target, places=floor.carries(frame, np.arange(len(target.places)))[:, :3] @ (*point, 1))


def is_aboard(ways: Ways, actor: ActorSpec, floor: Mover, now: Whereabouts, frame: int) -> bool:
    """All of it, since what juts out would meet the shaft or the quay."""
    ahead, left = direction(now.yaw) * actor.half_length, direction(now.yaw + math.pi / 2) * actor.half_width
    return all(ways.floor_under(actor, now.position + own, frame) is floor for own in (ahead, -ahead, left, -left))


def may_board(ways: Ways, actor: ActorSpec, landing: Landing, now: Whereabouts, frame: int) -> bool:
    """Whether the floor is there, and stays until the actor is wholly on it. One that it has carried off stays on."""
    is_there = any(frame in rest for rest in landing.rests)
    if ways.floor_under(actor, now.position, frame) is landing.floor:
        if not is_there or is_aboard(ways, actor, landing.floor, now, frame):
            return True
    elif not is_there:
        return False
    distance = math.dist(now.position, landing.threshold) + actor.half_length
    frames = (distance / actor.speed_scale + ways.shot.params.directing.boarding_time) * ways.shot.fps
    return any(rest.start <= frame and (frame + frames < rest.stop) for rest in landing.rests)
