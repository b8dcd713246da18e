"""Corners with too little room for an agent's speed. Its velocity lags, so a fast one would swing out into the wall."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.vectors import lengths, normalize
from .crowd import Crowd
from .routes import Routes

Corners = dict[int, Array]  # for the agents that have any: rows of a distance along the route, and the speed there


def with_corners_of(
    crowd: Crowd, before: Corners, routes: Routes, changed: Iterable[int], bodies: list[Capsule]
) -> Corners:
    found, params = dict(before), crowd.params.following
    is_fast = (crowd.velocity_lag * crowd.max_speed > params.fast_radii * crowd.radius).tolist()
    for index in changed:
        found.pop(index, None)
        if not is_fast[index] or len(points := routes.each[index].points) < 3:
            continue
        ways, along = normalize(np.diff(points, axis=0) * crowd.free_axes[index]), routes.table.along[index][1:-1]
        lag = crowd.velocity_lag[index]
        swings = lag * lengths(np.diff(ways, axis=0))  # outward, for each unit of speed
        speed, allowed = crowd.max_speed[index], params.swing * crowd.radius[index]
        if (is_sharp := swings * speed > allowed).any():
            places = routes.table.points_of(
                index, (along[is_sharp, None] + np.array([0, 1, 2]) * lag * speed / 2).ravel()
            )
            room = np.reshape([bodies[index].measure_at(place).lateral_clearance for place in places.tolist()], (-1, 3))
            found[index] = np.column_stack([along[is_sharp], (room.min(axis=1).clip(0) + allowed) / swings[is_sharp]])
    return found


def corner_speeds(crowd: Crowd, corners: Corners, along: Array, speed: Array) -> Array:
    """From which each agent can still slow down for all of its own."""
    limits, lag = np.full(crowd.count, np.inf), crowd.velocity_lag
    for index, rows in corners.items():
        distance, there = rows[rows[:, 0] > along[index]].T
        to_brake = np.maximum(distance - along[index] - speed[index] * lag[index], 0)
        limits[index] = np.sqrt(there**2 + crowd.acceleration[index] * to_brake).min(initial=np.inf)
    return limits
