"""An obstacle that has come to rest in an agent's way becomes scenery to that agent, so that it is planned round."""

from __future__ import annotations

from functools import cache

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.boxes import gaps_to_capsules
from .crowd import Crowd
from .moving_obstacles import Obstacle
from .routes import RouteTable

Settled = dict[int, tuple[str, ...]]  # the keys of such obstacles, for the agents that have any


def update_settled(
    crowd: Crowd,
    before: Settled,
    obstacles: list[Obstacle],
    table: RouteTable,
    along: Array,
    position: Array,
    frame: int,
) -> Settled:
    """New ones are looked for only now and then, or a heap coming to rest would rebuild a tree on every frame."""
    params = crowd.params.routing
    is_due = frame % (params.settle_period * crowd.avoidance_period) == 0
    if not (before or is_due):
        return before
    resting = {own.shape.key: own.shape for own in obstacles if own.shape.stays_put(frame)}
    settled = {index: {key for key in keys if key in resting} for index, keys in before.items()}
    if is_due and resting:
        spacing = params.horizon * crowd.max_speed / params.settle_samples
        ahead = [table.point_at(along + spacing * number) for number in range(1, params.settle_samples + 1)]
        sight = crowd.params.moving_obstacles.horizon * crowd.max_speed
        for key, shape in resting.items():
            box = shape.extent(frame, frame)
            is_near = gaps_to_capsules(box, position, crowd.height) < sight + 2 * crowd.radius
            is_ahead = gaps_to_capsules(box, np.array(ahead), crowd.height).min(axis=0) < spacing + 2 * crowd.radius
            for index in np.flatnonzero(is_near | is_ahead).tolist():
                settled.setdefault(index, set()).add(key)
    return {index: tuple(sorted(keys)) for index, keys in settled.items() if keys}


def as_seen_with(
    crowd: Crowd, settled: Settled, obstacles: list[Obstacle], frame: int
) -> tuple[list[Capsule], list[Obstacle]]:
    """Each agent's body among what has settled for it, and the obstacles without those."""
    if not settled:
        return crowd.bodies, obstacles
    shapes, bodies = {own.shape.key: own.shape for own in obstacles}, list(crowd.bodies)
    is_moving_for = {key: np.ones(crowd.count, bool) for key in shapes}
    among = cache(lambda body, keys: crowd.body_among(body, [shapes[key] for key in keys], frame))
    for index, keys in settled.items():
        bodies[index] = among(bodies[index], keys)
        for key in keys:
            is_moving_for[key][index] = False
    return bodies, [Obstacle(shape, concerns & is_moving_for[shape.key]) for shape, concerns in obstacles]


def changed_between(before: Settled, after: Settled) -> list[int]:
    return [index for index in before.keys() | after.keys() if before.get(index) != after.get(index)]
