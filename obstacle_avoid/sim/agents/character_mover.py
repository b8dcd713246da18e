"""Phase 5: no agent enters anything, and no walker leaves the ground."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.capsule import FINE_STRIDE, GRAZE, UNSEEN_GRAZE, Capsule
from ...collision.clearance import Clearance
from ...collision.terrain import NO_FACE, GroundHit
from ...maths.arrays import Array, Point
from ...maths.easing import clamp
from .clearances import Surroundings
from .crowd import Crowd
from .moving_obstacles import MovingObstacleAvoidance
from .neighbours import Pairs
from .separation import push_apart, to_hold_back, within_a_step


class Moved(NamedTuple):
    position: Array
    swept: dict[int, Clearance]  # for the agents whose budget did not cover their move
    stepped: dict[int, GroundHit]  # for the other walkers that needed a ray for their height


def collide(
    crowd: Crowd,
    step: Array,
    around: Surroundings,
    close: Pairs,
    is_standing: Array,
    obstacles: MovingObstacleAvoidance,
) -> Moved:
    """Other agents and moving obstacles push. The scenery has the last word, and then whoever would overlap stays."""
    start, close = around.position, within_a_step(crowd, around.position, step, close)
    step = obstacles.pushed(push_apart(crowd, start, step, close, is_standing))
    end, swept, stepped = sweep_all(crowd, step, around)
    held = to_hold_back(start, end, close)
    return Moved(
        np.where(held[:, None], start, end),
        {index: spot for index, spot in swept.items() if not held[index]},
        {index: hit for index, hit in stepped.items() if not held[index]},
    )


def sweep_all(crowd: Crowd, step: Array, around: Surroundings) -> Moved:
    clearances, start, is_moving = around.clearances, around.position, step.any(axis=1)
    end, is_on_face = clearances.underfoot.onto_planes(start + step, crowd.grounded)
    is_on_face &= clearances.is_on_tile | ~crowd.grounded  # elsewhere, another floor may come up through it
    is_in_budget = clearances.used(end) < clearances.budget(crowd)
    stepped = find_ground(around, end, np.flatnonzero(is_in_budget & is_moving & ~is_on_face))
    if stepped:
        is_on_face[list(stepped)], end[list(stepped), 2] = True, [hit.z for hit in stepped.values()]
    is_inside = clearances.clearance < -GRAZE * crowd.radius
    checked = np.flatnonzero(~(is_on_face & is_in_budget) & (is_moving | is_inside))
    easing = crowd.params.collision.depenetration_speed * crowd.dt
    swept = {
        index: sweep(*around.of(index), tuple(move), easing * crowd.max_speed.item(index))
        for index, move in zip(checked.tolist(), step[checked].tolist())
    }
    np.copyto(end, start, where=~is_moving[:, None])
    if swept:
        end[checked] = [spot.foot[:3] for spot in swept.values()]
    return Moved(end, swept, stepped)


def find_ground(around: Surroundings, points: Array, indices: Array) -> dict[int, GroundHit]:
    """Within a budget the floor is unbroken, so one ray finds it."""
    hits = (
        (body := around.bodies[index]).terrain.ground(x, y, z + body.step_height, z - body.step_height)
        for index, (x, y, z) in zip(indices.tolist(), points[indices].tolist())
    )
    return {index: hit for index, hit in zip(indices.tolist(), hits) if hit}


def sweep(body: Capsule, start: Clearance, step: Point, max_depenetration: float) -> Clearance:
    length, finest = math.hypot(*step), FINE_STRIDE * body.radius
    if length > finest:
        # Keys are joined by straight lines, so a long move may stop short but never bend.
        x, y, z = (part / length for part in step)
        if (reached := body.cast(start, (x, y, z), length).end) is not start:
            return reached
        step = x * finest, y * finest, z * finest
    regained = clamp(max_depenetration, 2 * GRAZE * body.radius, finest)
    clearance, farthest = min(0.0, start.clearance + regained), math.hypot(*step) + 2 * GRAZE * body.radius
    farthest += regained * (start.clearance < -GRAZE * body.radius)
    # Stepping down beside something can push a body a long way out. It then only sets off toward there.
    move = step
    for _ in range(2):
        if (end := slide(body, start, move, clearance)) is None:
            break
        (x, y, z), distance = body.toward(start, end.foot, body.flies)
        if distance <= farthest:
            return end
        move = x * min(length, finest), y * min(length, finest), z * min(length, finest)
    return body.part_of_a_stride(start, *step[:2]) or start


def slide(body: Capsule, start: Clearance, step: Point, clearance: float) -> Clearance | None:
    """A short move that slides along whatever it meets, and ends with at least `clearance`.

    It passes whatever the strides of a cast pass, or a route could lead where its agent cannot follow.
    """
    dx, dy, dz = step
    if (ahead := body.shift(start, dx, dy, dz)) is None and (dx or dy):
        (nx, ny, _), stride = body.ledge_normal(start, dx, dy), FINE_STRIDE * body.radius
        # A stride also crosses the corner of a hole, but only a slit has ground straight across.
        if start.foot.face == NO_FACE or body.shift(start, -nx * stride, -ny * stride, 0.0):
            ahead = body.part_of_a_stride(start, dx, dy)
        outward = (1 + 2 * GRAZE) * (dx * nx + dy * ny)  # a little more, so that rounding does not step off
        ahead = ahead or body.shift(start, dx - outward * nx, dy - outward * ny, dz)
    if ahead is None:
        return None
    is_allowed = ahead.clearance > min(start.clearance, -UNSEEN_GRAZE * body.radius)
    return body.depenetrate(ahead, clearance) or (ahead if is_allowed else None)
