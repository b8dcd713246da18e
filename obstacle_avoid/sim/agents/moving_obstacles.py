"""Agents among moving scenery and cars: when a velocity would meet one, and the last push out of its way."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator
from functools import cache, partial

import numpy as np

from ...collision.capsule import GRAZE
from ...collision.clearance import FAR, SKIN
from ...collision.dynamic import DynamicObstacle
from ...collision.forecast import Forecast, Headway
from ...collision.movers import Mover
from ...collision.sweeps import Passage, Passages, nearest_on
from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.vectors import TINY, capped, lengths
from ..events import Contact
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .joined_scenery import Keys
from .obstacles import Obstacles
from .ordering import CrowdOrders
from .threats import Intent


class MovingObstacleAvoidance:
    """For one frame. It leaves out what is scenery to an agent."""

    def __init__(
        self,
        crowd: Crowd,
        now: Kinematics,
        around: Surroundings,
        obstacles: Obstacles,
        solids: Keys,
        ordered: CrowdOrders,
        frame: int,
    ) -> None:
        self.crowd, self.now, self.around, self.frame = crowd, now, around, frame
        self.params, self._obstacles, self._solids = crowd.params.moving_obstacles, obstacles, solids
        self._ordered = ordered

    def threatened(self, intent: Intent, change: Array, scheduled: Collection[int]) -> dict[int, Passages]:
        """The agents whose preferred velocity leads into an obstacle, with or without its `change`, and all near each.

        The schedules of those that are `scheduled` answer for the moving scenery.
        """
        if not self._obstacles:
            return {}
        crowd, horizon, found = self.crowd, self.params.horizon, dict[int, list[Passage]]()
        passage_of = cache(partial(Passage, first=self.frame, count=crowd.foresight))
        for obstacle, index in self._near(self.frame, self.frame + crowd.foresight, self.now.position, crowd.sight):
            if not (index in scheduled and isinstance(obstacle, Mover)):
                found.setdefault(index, []).append(passage_of(obstacle))

        def is_threatened(index: int, near: Passages) -> bool:
            preferred = intent.velocity[index]
            velocities = np.array([preferred, preferred + change[index]] if change[index].any() else [preferred])
            durations = np.full(len(velocities), min(intent.time_to_stop[index], horizon))
            return self._times_to_meet(index, velocities, durations, near, horizon).min() < horizon

        return {index: near for index, own in found.items() if is_threatened(index, near := Passages(own))}

    def cheapest(self, index: int, candidates: Array, cost: Array, time_to_stop: float, near: Passages) -> int:
        """Which of one agent's candidates has the least `cost`, with that of the obstacles.

        Those only add to it, so the cheapest are tried first, and the rest are often spared their casts.
        """
        params, speed, best, least = self.params, self.crowd.max_speed[index], 0, math.inf
        if time_to_stop < self.crowd.params.threats.horizon:  # its goal is in the way, so any direction will do
            cost = lengths(candidates) / speed / 2
        cost = cost + params.commitment_cost * lengths(candidates - self.now.velocity[index]) / speed
        for rows in np.array_split(cost.argsort(kind="stable"), params.candidate_batches):
            if not len(rows := rows[cost[rows] < least]):
                break
            durations = [self._free_time(index, candidates[row]) if row else time_to_stop for row in rows.tolist()]
            seconds = self._times_to_meet(
                index, candidates[rows], np.minimum(durations, params.horizon), near, math.inf
            )
            hit_cost = params.hit_cost + params.early_hit_cost / (seconds + params.least_hit_time)
            least, best = min((least, best), *zip((cost[rows] + hit_cost * (seconds < np.inf)).tolist(), rows.tolist()))
        return best

    def pushed(self, step: Array) -> Array:
        """Steps that end clear of the obstacles, as far as the agents' speeds allow.

        The doubled skin covers the gaps between a capsule's spheres.
        """
        if not self._obstacles:
            return step
        crowd, frame, pushes, params = self.crowd, self.frame + 1, np.zeros_like(step), self.crowd.params.collision
        ends, reach = self.now.position + step, (1 + 2 * SKIN) * crowd.radius
        for obstacle, index in self._solids_near(frame, ends, reach):
            distance, away, _ = nearest_on(obstacle, frame, crowd.bodies[index], ends[index], reach[index])
            if away:
                way_out = np.array(away[:]) * crowd.free_axes[index]
                pushes[index] += way_out * (reach[index] - distance) / max(way_out @ way_out, params.min_level_share)
        limit = np.maximum(params.push_speed * crowd.max_speed * crowd.dt, lengths(step))
        return np.where(pushes.any(axis=1)[:, None], capped(step + pushes, limit), step)

    def contacts(self, ends: Array) -> Iterator[Contact]:
        """At any moment of the frame, for agents that have got to `ends`."""
        if not self._obstacles:
            return
        crowd, starts, frame = self.crowd, self.now.position, self.frame + 1
        passage_of = cache(partial(Passage, first=self.frame, count=1))
        for obstacle, index in self._solids_near(frame, ends, crowd.radius + lengths(ends - starts)):
            body, feet = crowd.bodies[index], np.array([starts[index], ends[index]])
            meetings = passage_of(obstacle).meetings(body, feet, body.radius, np.ones(1, bool), False)
            if next(meetings, None) is not None or nearest_on(obstacle, frame, body, feet[1], body.radius).away:
                names = (nearest_on(obstacle, own, body, feet[1], FAR).name for own in (frame, self.frame))
                yield Contact(frame, crowd.specs[index].name, next(filter(None, names)))

    def least_gaps(self, ends: Array, before: Array) -> Array:
        """From each agent's skin to the moving scenery on the next frame, where that is less than `before`."""
        crowd, frame, skin = self.crowd, self.frame + 1, (1 + SKIN) * self.crowd.radius
        if not crowd.movers:
            return before
        least, reach = before.copy(), skin + np.minimum(before, crowd.sight)
        for obstacle, index in self._near(frame, frame, ends, reach.copy()):
            if not isinstance(obstacle, Forecast):
                reach[index], away, _ = nearest_on(obstacle, frame, crowd.bodies[index], ends[index], reach[index])
                least[index] = reach[index] - skin[index] if away else least[index]
        return least

    def _free_time(self, index: int, velocity: Array) -> float:
        """For how long the scenery lets an agent keep a velocity. Fleeing into a wall is no way out."""
        speed, horizon = math.hypot(*velocity.tolist()), self.params.horizon
        if not speed:
            return horizon
        (body, here), (x, y, z) = self.around.of(index), (velocity / speed).tolist()
        return body.cast(here, (x, y, z), speed * horizon).distance / max(speed, TINY)

    def _times_to_meet(self, index: int, velocities: Array, durations: Array, near: Passages, limit: float) -> Array:
        """Each velocity lasts for its duration, and then the agent stands. That tells fleeing from stepping aside."""
        params, position, dt = self.params, self.now.position[index], self.crowd.dt
        wanted = (1 + params.margin) * self.crowd.radius.item(index)
        body = self.crowd.bodies[index].raised_for(wanted)
        seconds = np.arange(self.crowd.foresight + 1) * dt
        moving = np.minimum(seconds, durations[:, None])[:, :, None]  # by velocity and frame
        lag = params.response_time * (1 - ufuncs.exp(-moving / params.response_time))
        coasting = np.maximum(lag, params.stopping_time * (1 - ufuncs.exp(-seconds[:, None] / params.stopping_time)))
        feet = position + velocities[:, None] * (moving - lag) + self.now.velocity[index] * coasting
        result = np.full(len(velocities), np.inf)
        for passage, overlaps in near.overlapping(body, feet, wanted):
            may_meet, reach = overlaps & (seconds[1:] < np.minimum(result, limit)[:, None]), wanted
            if len(rows := np.flatnonzero(may_meet.any(axis=1))):
                # Being close already is no reason to stay put.
                reach = (
                    nearest_on(passage.obstacle, self.frame, body, position, reach).distance - 2 * GRAZE * body.radius
                )
            for row in rows.tolist():
                if (interval := next(passage.meetings(body, feet[row], reach, may_meet[row]), None)) is not None:
                    result[row] = seconds[interval + 1]
        # By then it will have left its stop.
        return np.where(result < self._ordered.leaves_in[index] + 2 * params.response_time, result, np.inf)

    def _solids_near(self, frame: int, feet: Array, reach: Array) -> Iterator[tuple[DynamicObstacle, int]]:
        return (own for own in self._near(frame, frame, feet, reach) if not isinstance(own[0], Headway))

    def _near(self, first: int, last: int, feet: Array, reach: Array) -> Iterator[tuple[DynamicObstacle, int]]:
        pairs = self._obstacles.near(first, last, feet, reach)
        return (
            (obstacle, index)
            for obstacle, index in pairs
            if self._ordered.is_present[index]
            and (isinstance(obstacle, Headway) or obstacle.key not in self._solids.get(index, ()))
        )
