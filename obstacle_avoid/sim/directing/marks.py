"""The pace at which an actor arrives on a given frame. It is worked out anew on each frame, so delays are made up."""

from __future__ import annotations

import math

from ...maths.series import at
from ..itinerary import Tour, Visit
from ..params import Params
from ..shot import ActorSpec, CarSpec, Shot
from .calls import Call
from .whereabouts import Whereabouts


def pace_to_goal(shot: Shot, actor: ActorSpec, now: Whereabouts, halts: bool, frame: int) -> float:
    if actor.cues.mark is None or not (now.objective and now.objective.is_final) or now.remaining == math.inf:
        return math.inf
    return pace_for(shot, actor, now.remaining, actor.cues.mark - frame, halts)


def pace_to_stop(
    shot: Shot, actor: ActorSpec, tour: Tour, call: Call, now: Whereabouts, halts: bool, frame: int
) -> float:
    """For the next mark, unless there is a halt before it. Past the next stop, the way is taken to be straight."""
    stage, position, distance = call.stage, now.position, 0.0
    ahead = (
        stage.targets[call.passed :]
        if isinstance(stage, Visit)
        else [own for own in tour.stop(call.number).places if own is stage]
    )
    for number, target in zip(range(call.number, len(tour.stops)), ahead):
        is_known = number == call.number and now.follows(stage)
        distance += now.remaining if is_known else math.dist(position, at(target.places, frame))
        position, stop = at(target.places, frame), tour.stop(number)
        if stop.mark is not None:
            return pace_for(shot, actor, distance, stop.mark - frame, stop.has_wait or (tour.is_last(number) and halts))
    return math.inf


def pace_for(shot: Shot, actor: ActorSpec, distance: float, frames: int, halts: bool) -> float:
    """The steady speed that, with the braking at the end, takes that long."""
    braking, settling = stopping_of(actor, shot.params) if halts else (math.inf, 0.0)
    seconds = frames / shot.fps - settling
    spare = seconds**2 - 2 * distance / braking
    return 2 * max(distance, 0.0) / (seconds + math.sqrt(spare)) if seconds > 0 and spare > 0 else math.inf


def stopping_of(actor: ActorSpec, params: Params) -> tuple[float, float]:
    """How hard it brakes for its goal, and the seconds that it allows besides."""
    if isinstance(actor, CarSpec):
        shares = params.vehicles.braking
        return actor.braking * shares.share * shares.gentle_share, shares.delay
    return actor.acceleration / 2, 0.0
