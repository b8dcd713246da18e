"""Corners with too little room for an agent's speed. Its velocity lags, so a fast one would swing out into the wall."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.vectors import lengths, normalize
from .crowd import Crowd
from .routes import Routes


class Corners(NamedTuple):
    """A row for each, on any agent's route."""

    agent: Array
    along: Array
    speed: Array  # that there is room for


NO_CORNERS = Corners(np.zeros(0, int), np.zeros(0), np.zeros(0))


def with_corners_of(crowd: Crowd, before: Corners, routes: Routes, is_new: Array, bodies: list[Capsule]) -> Corners:
    is_fast = crowd.velocity_lag * crowd.max_speed > crowd.params.following.fast_radii * crowd.radius
    if not (changed := np.flatnonzero(is_new & is_fast).tolist()):
        return before
    kept = Corners(*(column[~is_new[before.agent]] for column in before))
    return Corners(*map(np.concatenate, zip(kept, *(corners_of(crowd, i, routes, bodies[i]) for i in changed))))


def corners_of(crowd: Crowd, index: int, routes: Routes, body: Capsule) -> Corners:
    if len(points := routes.each[index].points) < 3:
        return NO_CORNERS
    ways, lag = normalize(np.diff(points, axis=0) * crowd.free_axes[index]), crowd.velocity_lag[index]
    swings = lag * lengths(np.diff(ways, axis=0))  # outward, for each unit of speed
    speed, allowed = crowd.max_speed[index], crowd.params.following.swing * crowd.radius[index]
    if not (is_sharp := swings * speed > allowed).any():
        return NO_CORNERS
    along = routes.table.along[index][1:-1][is_sharp]
    places = routes.table.points_of(index, (along[:, None] + np.array([0, 1, 2]) * lag * speed / 2).ravel())
    room = np.reshape([body.measure_at(place).lateral_clearance for place in places.tolist()], (-1, 3))
    return Corners(np.full(len(along), index), along, (room.min(axis=1).clip(0) + allowed) / swings[is_sharp])


def corner_speeds(crowd: Crowd, corners: Corners, along: Array, speed: Array) -> Array:
    """From which each agent can still slow down for all of its own."""
    limits, agent = np.full(crowd.count, np.inf), corners.agent
    ahead = corners.along - along[agent]
    to_brake = np.maximum(ahead - speed[agent] * crowd.velocity_lag[agent], 0)
    allowed = np.sqrt(corners.speed**2 + crowd.acceleration[agent] * to_brake)
    np.minimum.at(limits, agent[ahead > 0], allowed[ahead > 0])
    return limits
