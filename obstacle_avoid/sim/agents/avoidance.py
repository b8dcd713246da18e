"""Phase 3: each agent that is heading for another, or for a moving obstacle, takes the cheapest candidate velocity."""

from __future__ import annotations

from collections.abc import Collection
from functools import cache, reduce
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, capped, dot, gather, leftward, lengths, normalize
from ..progress import Progress
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .moving_obstacles import MovingObstacleAvoidance
from .neighbours import Neighbours
from .params import SamplerParams
from .route_following import Guidance
from .threats import Intent, NeighbourThreats
from .yielding import Yielding


class Avoidance(NamedTuple):
    chosen: Array  # the change to each agent's preferred velocity
    eased: Array  # as much of it as has taken effect
    velocity: Array  # with that change


def intent_of(guidance: Guidance, yielding: Yielding, progress: Progress) -> Intent:
    to_go = np.where(yielding.is_yielding, np.inf, guidance.remaining)
    time_to_stop = to_go / np.maximum(lengths(guidance.velocity), TINY)
    return Intent(yielding.applied_to(guidance.velocity), guidance.bearing, time_to_stop, progress.stalled)


def avoid(
    crowd: Crowd, before: Avoidance, chosen: Array, preferred: Array, setting: Array, elapsed: float
) -> Avoidance:
    """The preferred velocity, eased toward the last choice."""
    params = crowd.params.sampler
    change = before.eased + (chosen - before.eased) * eased(elapsed, params.lag)
    change *= (lengths(change) >= params.rest_speed * crowd.max_speed)[:, None]
    limit = np.maximum(np.maximum(setting, crowd.max_speed / 2), lengths(preferred))
    return Avoidance(chosen, change, capped(preferred + change, limit))


class VelocitySampler:
    """For one avoidance tick."""

    def __init__(self, crowd: Crowd, now: Kinematics, intent: Intent, setting: Array, around: Surroundings) -> None:
        self.crowd, self.now, self.intent, self.setting, self.around = crowd, now, intent, setting, around
        self.params, self._lateral = crowd.params.sampler, around.lateral()
        self._pattern = candidate_pattern(self.params, bool(crowd.flies.any()))
        self._leftward, self._slowness = self._pattern[:, 1], 1 - lengths(self._pattern)

    def choose(
        self, last: Array, neighbours: Neighbours, obstacles: MovingObstacleAvoidance, scheduled: Collection[int]
    ) -> Array:
        """The change to each preferred velocity. `last` is the one that was chosen before."""
        crowd, params, intent, chosen = self.crowd, self.params, self.intent, np.zeros_like(last)
        threatened = obstacles.threatened(intent, scheduled)
        threats = NeighbourThreats(crowd, neighbours, self.now.velocity, intent, list(threatened))
        if not len(active := threats.active):
            return chosen
        candidates = self._candidates(active)
        change, axes = candidates - candidates[:, :1], slice(candidates.shape[2])
        revision = change - gather(last[:, axes], active).astype("f4")[:, None]
        effort = lengths(change) + params.change_cost * lengths(revision)
        cost = (effort + self._wall_cost(candidates, active)) / crowd.max_speed[active, None]
        cost += params.left_cost * np.maximum(self._leftward, 0) + self._neighbour_cost(threats, candidates)
        for index, near in threatened.items():
            row = int(np.searchsorted(active, index))
            velocities = np.pad(candidates[row], ((0, 0), (0, 3 - axes.stop)))
            cost[row] = obstacles.cost(index, velocities, cost[row], intent.time_to_stop[index], near)
        cost[np.ix_(~crowd.flies[active], self._pattern[:, 2] != 0)] = np.inf
        chosen[active, axes] = change[np.arange(len(active)), cost.argmin(axis=1)]
        return chosen

    def _candidates(self, active: Array) -> Array:
        """By agent and candidate."""
        preferred, pattern = gather(self.intent.velocity, active), self._pattern
        speed = lengths(preferred)
        ahead = np.where(speed[:, None] > 0, normalize(preferred), gather(self.now.facing(), active))
        left, scale = normalize(leftward(ahead)), np.maximum(speed, self.params.sidestep_speed * self.setting[active])
        is_level = not pattern[:, 2].any()  # then Z, which would be zero throughout, is left out
        axes = (ahead[:, :2], left[:, :2]) if is_level else (ahead, left, np.cross(ahead, left))
        parts = ((axis.T * scale).astype("f4")[:, None] * shares[:, None] for axis, shares in zip(axes, pattern.T))
        candidates = reduce(np.add, parts).T
        candidates[:, 0] = preferred[:, : candidates.shape[2]]
        return candidates

    def _wall_cost(self, candidates: Array, active: Array) -> Array:
        """Only of the speed toward a wall that the preferred velocity does not have already."""
        allowed = np.maximum(self._lateral[active, None], 0) / self.params.wall_time
        normal = gather(self.around.clearances.lateral_normal[:, : candidates.shape[2]], active).astype("f4")
        inward = -dot(candidates, normal[:, None]) - allowed
        return self.params.wall_cost * np.maximum(inward - np.maximum(inward[:, :1], 0), 0)

    def _neighbour_cost(self, threats: NeighbourThreats, candidates: Array) -> Array:
        params, intent = self.params, self.intent
        stalled, is_standing = intent.stalled[threats.active, None], ~intent.velocity.any(axis=1)[threats.other]
        cost = threats.danger(candidates) * params.collision_cost / (1 + stalled)  # impatience loosens a jam

        # A queue may wait, but those who meet in the open keep right and keep going.
        bearings = gather(intent.bearing, threats.me), gather(intent.bearing, threats.other)
        meets = threats.with_any((dot(*bearings) < params.opposed) & ~is_standing)
        openness = np.clip(self._lateral / (2 * self.crowd.radius), 0, 1)[threats.active, None]
        cost += meets * openness * (params.keep_going_cost * self._slowness + params.keep_right_cost * self._leftward)

        # There is no use in waiting for one who is not going anywhere.
        waited = threats.with_any(is_standing) * np.minimum(stalled, params.max_waiting_time)
        return cost + waited * params.waiting_cost * self._slowness


@cache
def candidate_pattern(params: SamplerParams, with_climbs: bool) -> Array:
    """The candidates for a preferred velocity of (1, 0, 0)."""
    sideways = [(side * angle, share) for angle, share in params.either_side for side in (-1, 1)]
    degrees, shares = np.array([*params.straight, *sideways]).T
    yaw, pitch = np.radians(degrees), np.radians(params.climbs if with_climbs else ())
    level = np.column_stack([np.cos(yaw), np.sin(yaw), 0 * yaw]) * shares[:, None]
    return np.vstack([level, np.column_stack([np.cos(pitch), 0 * pitch, np.sin(pitch)])]).astype("f4")
