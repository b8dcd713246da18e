"""Getting onto a lift or a ferry: where to wait for it, and when to go."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...collision.movers import Mover
from ...collision.moving_scenery import RESTING
from ...maths.arrays import Array
from ...maths.polylines import resampled, sampled, stations
from ...maths.series import at
from ...maths.vectors import direction, lengths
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
    target: GoTo  # with no size, if it is the floor itself
    spots: Array  # for berths, as offsets from the stop


def floor_with(ways: Ways, actor: ActorSpec, target: GoTo, frame: int) -> Mover | None:
    """The moving floor that a target goes along with. The target may hang above it, or be that floor."""
    if target.actor or not (target.is_moving and ways.shot.movers):
        return None
    drops = np.arange(-actor.half_width, actor.height, actor.half_width / 2)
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
    return best and landing_on(ways, actor, resampled(best[0], actor.half_width / 2), target, floor, best[1])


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


def landing_on(ways: Ways, actor: ActorSpec, line: Array, target: GoTo, floor: Mover, rests: list[range]) -> Landing:
    """`line` ends on the floor."""
    aboard, along, frame = len(line) - 1, stations(line), rests[0].start
    while aboard and ways.floor_under(actor, line[aboard - 1], frame) is floor:
        aboard -= 1
    short = actor.half_length + ways.shot.params.directing.landing_gap * actor.half_width
    place = sampled(line, along, along[aboard, None] - short)
    axes = floor.to_local(np.array([frame]))[0, :3, :3] * (1, 1, 0)
    inward = max((*axes, *-axes), key=lambda own: float(own @ (line[aboard] - place[0])))
    spots = spots_round(ways, actor, floor, line[-1], math.atan2(inward[1], inward[0]), frame)
    is_stood_on = math.dist(line[-1, :2], at(target.places, frame)[:2]) < actor.half_width
    return Landing(floor, rests, GoTo(place), line[aboard], replace(target, size=0.0) if is_stood_on else target, spots)


def spots_round(ways: Ways, actor: ActorSpec, floor: Mover, centre: Array, yaw: float, frame: int) -> Array:
    """Offsets at which the actor has room on a floor that it enters along `yaw`: from the back, and from one side."""
    params, planner = ways.shot.params.directing, ways.planner(actor, floor, frame)
    steps = np.linspace(1, -1, params.berth_steps) * params.berth_reach
    sides = steps * actor.half_width if isinstance(actor, AgentSpec) else [0.0]
    offsets = (
        direction(yaw) * step * actor.half_length + direction(yaw + math.pi / 2) * side
        for step in steps
        for side in sides
    )
    gap = params.berth_gap * actor.half_width

    def has_room(offset: Array) -> bool:
        is_on_it = is_aboard(ways, actor, floor, centre + offset, yaw, frame, gap)
        return is_on_it and spot_at(planner, centre + offset).clearance > gap

    return np.reshape(list(filter(has_room, offsets)), (-1, 3))


def berth_for(ways: Ways, actor: ActorSpec, landing: Landing, taken: list[GoTo], count: int, frame: int) -> GoTo | None:
    """A place of its own near a target that `count` share. None if the floor is full."""
    target, centre = landing.target, at(landing.target.places, frame)
    apart = 2 * (actor.half_length + ways.shot.params.directing.berth_gap * actor.half_width)
    is_free = lengths(landing.spots) < apart * math.sqrt(count)
    for other in taken:
        is_free &= lengths(centre + landing.spots - at(other.places, frame)) > apart
    if not is_free.any():
        return None if taken else target
    point = centre + landing.spots[is_free.argmax()]
    return replace(target, places=landing.floor.carries(frame, np.arange(len(target.places)))[:, :3] @ (*point, 1))


def is_aboard(
    ways: Ways, actor: ActorSpec, floor: Mover, position: Array, yaw: float, frame: int, gap: float = 0.0
) -> bool:
    """All of it, since what juts out would meet the shaft or the quay."""
    slack = gap + RESTING * actor.half_width  # a floor counts as under what is that near to it
    ahead = direction(yaw) * (actor.half_length + slack)
    left = direction(yaw + math.pi / 2) * (actor.half_width + slack)
    return all(ways.floor_under(actor, position + own, frame) is floor for own in (ahead, -ahead, left, -left))


def has_boarded(ways: Ways, actor: ActorSpec, landing: Landing, now: Whereabouts, frame: int) -> bool:
    """One that the floor has carried off has, however it stands."""
    if any(frame in rest for rest in landing.rests):
        return is_aboard(ways, actor, landing.floor, now.position, now.yaw, frame)
    return ways.floor_under(actor, now.position, frame) is landing.floor


def may_board(ways: Ways, actor: ActorSpec, landing: Landing, now: Whereabouts, frame: int) -> bool:
    """Whether the floor is there, and stays until the actor is wholly on it."""
    distance = math.dist(now.position, landing.threshold) + actor.half_length
    frames = (distance / actor.speed_scale + ways.shot.params.directing.boarding_time) * ways.shot.fps
    has_time = any(rest.start <= frame and frame + frames < rest.stop for rest in landing.rests)
    return has_time or has_boarded(ways, actor, landing, now, frame)
