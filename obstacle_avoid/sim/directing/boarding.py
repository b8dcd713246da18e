"""Getting onto a lift or a ferry: where to wait for it, and when to go."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.movers import Mover
from ...maths.arrays import Array
from ...maths.polylines import resampled, sampled, stations
from ...maths.series import at
from ..itinerary import GoTo
from ..shot import ActorSpec
from .ways import Ways, route_between


class Landing(NamedTuple):
    floor: Mover
    rests: list[range]  # the frames for which it stands there
    waiting_place: GoTo
    threshold: Array  # where it is stepped onto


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
    """Of the places where the target's floor will stand, the one with the shortest route. None if there is none."""
    floor = floor_with(ways, actor, target, frame)
    if floor is None or ways.floor_under(actor, start, frame) is floor:
        return None
    by_place: dict[tuple[float, ...], list[range]] = {}
    for rest in floor.rests():
        if rest.stop > frame:
            by_place.setdefault(tuple(np.rint(at(target.places, rest.start) / actor.half_width)), []).append(rest)
    landings = [
        (route.points, rests)
        for rests in list(by_place.values())[: ways.shot.params.directing.max_landings]
        for route in [route_between(ways.planner(actor, floor, rests[0].start), start, at(target.places, rests[0][0]))]
        if route.is_complete
    ]
    if not landings:
        return None
    points, rests = min(landings, key=lambda own: stations(own[0])[-1])
    return landing_on(ways, actor, resampled(points, actor.half_width / 2), floor, rests)


def landing_on(ways: Ways, actor: ActorSpec, line: Array, floor: Mover, rests: list[range]) -> Landing:
    """`line` ends on the floor."""
    aboard, along = len(line) - 1, stations(line)
    while aboard and ways.floor_under(actor, line[aboard - 1], rests[0].start) is floor:
        aboard -= 1
    short = actor.half_length + ways.shot.params.directing.landing_gap * actor.half_width
    place = sampled(line, along, along[aboard, None] - short)
    return Landing(floor, rests, GoTo(place), line[aboard])


def may_board(ways: Ways, actor: ActorSpec, landing: Landing, position: Array, frame: int) -> bool:
    """Whether the floor is there, and stays until the actor is wholly on it."""
    if ways.floor_under(actor, position, frame) is landing.floor:
        return True
    distance = math.dist(position, landing.threshold) + actor.half_length
    frames = (distance / actor.speed_scale + ways.shot.params.directing.boarding_time) * ways.shot.fps
    return any(rest.start <= frame and (frame + frames < rest.stop) for rest in landing.rests)
