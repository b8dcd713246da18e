"""Phase 3: how each agent departs from its preferred velocity, for other agents and for moving obstacles."""

from __future__ import annotations

from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, capped, gather, lengths, normalize, zero_vectors
from ..progress import Progress
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .moving_obstacles import MovingObstacleAvoidance
from .room_ahead import jam_of, room_speeds
from .route_following import Guidance
from .threats import Intent, Threats
from .veering import choose_veers, veered
from .velocity_sampler import VelocitySampler
from .yielding import Yielding


class Choice(NamedTuple):
    """What was decided on the last avoidance tick."""

    change: Array  # to each agent's preferred velocity
    veer: Array
    jam: Array
    has_company: Array
    queued: Array  # a row of agents that are slowed by one who goes their way, and a row of those

    @classmethod
    def of_nobody(cls, crowd: Crowd) -> Choice:
        veer = np.zeros((crowd.count, crowd.dimensions - 1), "f4")
        return cls(
            zero_vectors(crowd.count), veer, np.zeros(crowd.count), np.zeros(crowd.count, bool), np.zeros((2, 0), int)
        )


class Avoidance(NamedTuple):
    choice: Choice
    eased: Array  # as much of its change as has taken effect
    velocity: Array  # with that change


def intent_of(guidance: Guidance, yielding: Yielding, progress: Progress) -> Intent:
    to_go = np.where(yielding.is_yielding, np.inf, guidance.remaining)
    time_to_stop = to_go / np.maximum(lengths(guidance.velocity), TINY)
    return Intent(
        yielding.applied_to(guidance.velocity), guidance.bearing, guidance.onward, time_to_stop, progress.stalled
    )


def walk_among(
    crowd: Crowd, last: Choice, threats: Threats, intent: Intent, now: Kinematics, around: Surroundings
) -> Choice:
    choice, (active, starts, rows) = Choice.of_nobody(crowd), threats.owners()
    if not len(active):
        return choice
    veer, axes = choose_veers(crowd, last.veer, last.jam, threats, intent, now, around), slice(crowd.dimensions)
    preferred, params = gather(intent.velocity[:, axes], active), crowd.params.room_ahead
    top = lengths(preferred).astype("f4")
    ways = veered(normalize(preferred).astype("f4"), gather(veer, active)[:, None])[:, 0]
    stalled = intent.stalled.astype("f4")[threats.me]
    allowed = room_speeds(crowd, threats, gather(ways, rows), top[rows], stalled)
    speed = np.minimum.reduceat(allowed, starts)
    choice.change[active, axes] = ways * speed[:, None] - preferred
    choice.has_company[active] = True
    is_queued = (allowed < params.queuing_speed * top[rows]) & threats.merges & ~threats.goes_first
    jam = jam_of(crowd, last.jam, threats, 1 - (speed / top)[rows], is_queued, stalled)
    return choice._replace(veer=veer, jam=jam, queued=np.array([threats.me[is_queued], threats.other[is_queued]]))


def dodge_obstacles(
    choice: Choice,
    last: Choice,
    sampler: VelocitySampler,
    threats: Threats,
    obstacles: MovingObstacleAvoidance,
    scheduled: Collection[int],
) -> Choice:
    """For those that a moving obstacle threatens, this takes the place of the walking model's choice."""
    intent = sampler.intent
    threatened, change = obstacles.threatened(intent, choice.change, scheduled), np.copy(choice.change)
    for index, near in threatened.items():
        candidates = sampler.candidates(index)
        cost = sampler.cost(index, candidates, last.change[index], threats)
        chosen = obstacles.cheapest(index, candidates, cost, intent.time_to_stop[index], near)
        change[index] = candidates[chosen] - candidates[0]
    return choice._replace(change=change)


def avoid(
    crowd: Crowd, before: Avoidance, choice: Choice, preferred: Array, setting: Array, elapsed: float
) -> Avoidance:
    """The preferred velocity, eased toward the last choice."""
    params = crowd.params.sampler
    change = before.eased + (choice.change - before.eased) * eased(elapsed, params.lag)
    change *= (lengths(change) >= params.rest_speed * crowd.max_speed)[:, None]
    limit = np.maximum(np.maximum(setting, crowd.max_speed / 2), lengths(preferred))
    return Avoidance(choice, change, capped(preferred + change, limit))
