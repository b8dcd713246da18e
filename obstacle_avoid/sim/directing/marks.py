"""The pace at which an actor arrives on a given frame. It is worked out anew on each frame, so delays are made up."""

from __future__ import annotations

import math

from ...maths.series import at
from ..agents.crowd import response_of
from ..itinerary import GoTo, Tour, Visit
from ..params import Params
from ..shot import ActorSpec, AgentSpec, CarSpec, Shot
from .calls import Call
from .ways import Ways
from .whereabouts import Whereabouts


def pace_to_goal(ways: Ways, actor: ActorSpec, now: Whereabouts, halts: bool, frame: int) -> float:
    if actor.cues.mark is None or not (now.objective and now.objective.is_final) or now.remaining == math.inf:
        return math.inf
    return pace_for(ways.shot, actor, level_distance(ways, actor, now), actor.cues.mark - frame, halts)


def pace_to_stop(
    ways: Ways, actor: ActorSpec, tour: Tour, call: Call, now: Whereabouts, halts: bool, frame: int
) -> float:
    """For the next mark, unless there is a halt before it. Past the next stop, the way is taken to be straight."""
    stage, is_direct = call.stage, call.stage in tour.stop(call.number).places
    ahead = (
        stage.targets[call.passed :]
        if isinstance(stage, Visit)
        else [stage]
        if is_direct and isinstance(stage, GoTo)
        else []
    )
    for count, stop in enumerate(tour.stops[call.number : call.number + len(ahead)], 1):
        if stop.mark is not None:
            points = [at(own.places, frame) for own in ahead[:count]]
            first = level_distance(ways, actor, now) if now.follows(stage) else math.dist(now.position, points[0])
            halts = stop.has_wait or (halts and tour.is_last(call.number + count - 1))
            return pace_for(ways.shot, actor, first + sum(map(math.dist, points, points[1:])), stop.mark - frame, halts)
    return math.inf


def level_distance(ways: Ways, actor: ActorSpec, now: Whereabouts) -> float:
    """On level ground, that would take as long as what is left of the route."""
    if not (isinstance(actor, AgentSpec) and actor.grounded and now.route):
        return now.remaining
    stairs, lost = ways.stairs_ahead(actor, now.route, now.remaining), (1 - actor.stair_pace) * actor.speed_scale
    acceleration, lag = response_of(actor, ways.shot.params.agents)
    regaining = lost * (lag + lost / (2 * acceleration)) if stairs else 0.0  # its speed, after the last step
    return now.remaining + stairs * (1 / actor.stair_pace - 1) + regaining


def pace_for(shot: Shot, actor: ActorSpec, distance: float, frames: int, halts: bool) -> float:
    """The steady speed that, with the braking at the end, takes that long."""
    braking, settling = stopping_of(actor, shot.params) if halts else (math.inf, 0.0)
    if isinstance(actor, AgentSpec) and not halts:  # it turns off, or vanishes, this much short
        distance -= shot.params.itinerary.waypoint_radii * actor.radius
    seconds = frames / shot.fps - settling
    spare = seconds**2 - 2 * distance / braking
    return 2 * distance / (seconds + math.sqrt(spare)) if min(seconds, spare, distance) > 0 else math.inf


def stopping_of(actor: ActorSpec, params: Params) -> tuple[float, float]:
    """How hard it brakes for its goal, and the seconds that it takes besides."""
    if isinstance(actor, AgentSpec):
        acceleration, lag = response_of(actor, params.agents)
        # Arrival cuts the braking short, at some speed, and the lag then brings it to rest.
        least_lag, standstill = (
            params.agents.locomotion.velocity_lag,
            params.progress.standstill_share * actor.speed_scale,
        )
        cut_speed = math.sqrt(actor.acceleration * params.agents.arrival.arrival_radii * actor.radius)
        coasting = least_lag * math.log(max(cut_speed / standstill, 1)) - 2 * cut_speed / actor.acceleration
        return acceleration / 2, lag - 2 * least_lag + coasting
    assert isinstance(actor, CarSpec)
    shares = params.vehicles.braking
    return actor.braking * shares.share * shares.gentle_share, shares.delay
