"""Agents among animated obstacles and cars: when a velocity would meet one, and the last push out of its way."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.capsule import GRAZE
from ...collision.clearance import SKIN
from ...collision.dynamic import DynamicObstacle, gap_to_axis
from ...maths.arrays import Array
from ...maths.boxes import gaps_to_capsules
from ...maths.vectors import lengths
from ..events import Contact
from .crowd import Crowd, Kinematics
from .params import MovingObstacleParams
from .threats import Intent


class Obstacle(NamedTuple):
    shape: DynamicObstacle
    concerns: Array  # a mask of the agents that must avoid it as it is given here


class Intrusion(NamedTuple):
    agent: int
    obstacle: str
    way_out: Array
    depth: float  # in radii, counted from twice the skin


class MovingObstacleAvoidance:
    """For one frame."""

    def __init__(self, crowd: Crowd, now: Kinematics, obstacles: list[Obstacle], frame: int) -> None:
        self.crowd, self.now, self.obstacles, self.frame = crowd, now, obstacles, frame
        self.params = crowd.params.moving_obstacles
        self._ahead = frames_ahead(self.params, crowd.dt)

    def threatened(self, intent: Intent) -> dict[int, list[DynamicObstacle]]:
        """The agents whose preferred velocity leads into an obstacle, each with all the obstacles near it."""
        crowd, horizon, found = self.crowd, self.params.horizon, dict[int, list[DynamicObstacle]]()
        frames, reach = (self.frame, self.frame + int(self._ahead[-1])), 2 * crowd.radius + horizon * crowd.max_speed
        for shape, index in self._within(frames, self.now.position, reach):
            found.setdefault(index, []).append(shape)
        durations = np.minimum(intent.time_to_stop, horizon)
        return {
            index: near
            for index, near in found.items()
            if self._times_to_meet(index, intent.velocity[index, None], durations[index, None], near)[0] < horizon
        }

    def cost(
        self, index: int, candidates: Array, cost: Array, time_to_stop: float, near: list[DynamicObstacle]
    ) -> Array:
        """One agent's `cost` for each candidate, with that of the obstacles."""
        params, speed = self.params, self.crowd.max_speed[index]
        durations = np.full(len(candidates), params.horizon)
        durations[0] = min(time_to_stop, params.horizon)
        seconds = self._times_to_meet(index, candidates, durations, near)
        if time_to_stop < self.crowd.params.threats.horizon:  # its goal is in the way, so any direction will do
            cost = lengths(candidates) / speed / 2
        cost = cost + params.commitment_cost * lengths(candidates - self.now.velocity[index]) / speed
        return cost + np.where(
            seconds < np.inf, params.hit_cost + params.early_hit_cost / (seconds + params.least_hit_time), 0
        )

    def intrusions(self, positions: Array) -> Iterator[Intrusion]:
        """On the next frame, at `positions`. The doubled skin covers the gaps between a capsule's spheres."""
        crowd, frame, skin = self.crowd, self.frame + 1, 1 + 2 * SKIN
        for shape, index in self._within((frame, frame), positions, skin * crowd.radius):
            gap, away = self._gap(shape, frame, index, positions[index], skin * crowd.radius[index])
            if away:
                yield Intrusion(
                    index, shape.name, np.array(away) * crowd.free_axes[index], skin - gap / crowd.radius[index]
                )

    def contacts(self, positions: Array) -> list[Contact]:
        """The intrusions that reach the capsule itself."""
        touching = (own for own in self.intrusions(positions) if own.depth > 2 * SKIN)
        return [Contact(self.frame + 1, self.crowd.specs[own.agent].name, own.obstacle) for own in touching]

    def _times_to_meet(self, index: int, velocities: Array, durations: Array, near: list[DynamicObstacle]) -> Array:
        """Each velocity lasts for its duration, and then the agent stands. That tells fleeing from stepping aside."""
        params, position, radius = self.params, self.now.position[index], self.crowd.radius[index]
        seconds = self._ahead * self.crowd.dt
        moving = np.minimum(seconds, durations[:, None])[:, :, None]  # by velocity and moment
        lag = params.response_time * (1 - np.exp(-moving / params.response_time))
        feet = position + velocities[:, None] * moving + (self.now.velocity[index] - velocities)[:, None] * lag
        result = np.full(len(velocities), np.inf)
        for shape in near:
            low, high = shape.bounds(self.frame + self._ahead)
            with np.errstate(invalid="ignore"):  # its bounds are infinite while it is hidden
                travel = np.nan_to_num(lengths(np.diff(low, axis=0, prepend=low[:1])), posinf=0)
            # Being close already is no reason to stay put, and nothing may slip between two samples.
            present = self._gap(shape, self.frame, index, position, 2 * radius)[0] - 2 * GRAZE * radius
            reach = min((1 + params.margin) * radius, present) + travel / 2 * (
                seconds <= params.horizon + self.crowd.dt
            )
            outside = np.maximum(low - feet - (0, 0, self.crowd.height[index]), feet - high).max(axis=2)
            for row, moment in np.argwhere(outside < reach).tolist():
                frame = self.frame + self._ahead[moment]
                if (
                    seconds[moment] < result[row]
                    and self._gap(shape, frame, index, feet[row, moment], reach[moment])[1]
                ):
                    result[row] = seconds[moment]
        return result

    def _within(self, frames: tuple[int, int], positions: Array, reach: Array) -> Iterator[tuple[DynamicObstacle, int]]:
        for shape, concerns in self.obstacles:
            is_near = gaps_to_capsules(shape.extent(*frames), positions, self.crowd.height) < reach
            yield from ((shape, index) for index in np.flatnonzero(is_near & concerns).tolist())

    def _gap(
        self, shape: DynamicObstacle, frame: int, index: int, feet: Array, limit: float
    ) -> tuple[float, Vector | None]:
        (x, y, z), body = feet.tolist(), self.crowd.bodies[index]
        heights = sphere_heights(body.lower_cap, body.upper_cap, self.params.sphere_spacing * body.radius)
        return gap_to_axis(shape, frame, x, y, [z + height for height in heights], limit)


@lru_cache
def frames_ahead(params: MovingObstacleParams, dt: float) -> Array:
    moving = np.linspace(0, params.horizon, params.samples + 1)[1:]
    standing = np.linspace(params.horizon, params.standing_horizon * params.horizon, params.samples // 2)
    return np.unique(np.ceil(np.concatenate([moving, standing]) / dt)).astype(int)


@lru_cache
def sphere_heights(low: float, high: float, spacing: float) -> list[float]:
    return np.linspace(low, high, math.ceil((high - low) / spacing) + 1).tolist()
