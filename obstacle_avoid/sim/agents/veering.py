"""The walking model, first part: an agent veers from its preferred direction to keep its personal space.

Direction and speed are chosen apart, as in the collision-free speed model. Nobody backs away, so a crowd waits calmly.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.easing import ramp
from ...maths.vectors import TINY, dot, from_columns, gather, lengths
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .params import VeeringParams
from .threats import Intent, Threats, closest_approach


def choose_veers(
    crowd: Crowd, last: Array, jam: Array, threats: Threats, intent: Intent, now: Kinematics, around: Surroundings
) -> Array:
    """A veer is an angle to the left of the preferred velocity and, if anybody flies, one up from it."""
    params, chosen, top = crowd.params.veering, np.zeros_like(last), lengths(intent.velocity)
    weights, threats = weights_of(crowd, threats, top, jam)[:, None], with_side_bias(crowd, threats)
    active, starts, owners = threats.owners()
    # One who is held up looks for a way to go a little faster. At its top speed, every way would seem blocked.
    share = np.minimum(lengths(now.velocity) / np.maximum(top, TINY) + params.ambition, 1)
    straight = (intent.velocity[:, : crowd.dimensions] * share[:, None]).astype("f4")
    before = gather(last, active)[:, None]
    veers = candidate_veers(params, before, crowd.flies[active])
    velocities = veered(gather(straight, active), veers)

    by_threat = intrusion(params, threats, gather(velocities, owners)) * weights
    # Veering along with one who crosses only puts the meeting off, and the two would walk side by side for ever.
    crossed = np.flatnonzero(threats.merges & (threats.alignment < params.parallel) & ~threats.goes_first)
    along = dot(gather(velocities, owners[crossed]), gather(threats.velocity, crossed)[:, None])
    by_threat[crossed] = np.maximum(by_threat[crossed], by_threat[crossed, :1] * (along > along[:, :1]))

    # A jam in the open turns as a roundabout does, and clears, only if all who are in it bear to their side.
    habit, jams = np.zeros_like(before), crowd.params.jams
    openness = (around.lateral / (jams.open_heights * crowd.height)).clip(jams.wall_share, 1)
    bearing = crowd.side * jams.veer * jam * openness
    habit[:, 0, 0] = bearing[active] * threats.horizon[starts] / crowd.params.threats.horizon
    eagerness = (crowd.urgency + params.impatience * intent.stalled).astype("f4")[active, None, None]
    effort = (veers - habit) ** 2 / eagerness + params.change_cost * (veers - before) ** 2
    cost = np.add.reduceat(by_threat, starts) + effort.sum(axis=2) + wall_cost(crowd, velocities, active, around)
    chosen[active] = veers[np.arange(len(active)), cost.argmin(axis=1)]
    return chosen


def weights_of(crowd: Crowd, threats: Threats, top: Array, jam: Array) -> Array:
    """There is no use in overtaking someone who is waiting a turn, but a jam is gone round."""
    params, pace = crowd.params.veering, lengths(threats.velocity) / np.maximum(top[threats.other], TINY)
    waits = ramp(pace, *params.waiting_paces[::-1]) * threats.merges * (1 - jam[threats.me])
    share = (1 - waits) * np.where(threats.goes_first, params.first_share, 1) * (1 - params.tolerance * threats.crush)
    return (params.space_cost * share).astype("f4")


def with_side_bias(crowd: Crowd, threats: Threats) -> Threats:
    """Each takes the other to be a little to one side, so that both choose alike even when exactly in line."""
    turn = (
        crowd.params.veering.side_bias
        * crowd.side[threats.me]
        * threats.span
        / np.maximum(threats.distance, threats.span)
    )
    x, y, *z = threats.offset.T
    offset = from_columns(x + turn * y, y - turn * x, *z)
    return threats._replace(offset=offset, distance=lengths(offset))


def intrusion(params: VeeringParams, threats: Threats, own: Array) -> Array:
    """By threat and velocity: how deeply, and how soon, the other comes into my personal space."""
    space, body = params.space * threats.space[:, None], params.body * threats.span[:, None]
    miss, closing = closest_approach(threats, own)
    miss -= np.minimum(closing, 0) * params.parting_time
    depth = np.maximum(1 - miss / space, 0) ** 2 + params.body_cost * np.maximum(1 - miss / body, 0)
    travel = np.maximum(closing * params.nearness_time, TINY)
    return depth * travel / (travel + np.maximum(threats.distance[:, None] - space, 0))


def wall_cost(crowd: Crowd, velocities: Array, active: Array, around: Surroundings) -> Array:
    """Only of the speed toward a wall that the first velocity does not have already."""
    params = crowd.params.veering
    allowed = np.maximum(around.lateral - params.wall_share * crowd.wall_distance, 0) / params.wall_time
    normal = gather(around.clearances.lateral_normal[:, : velocities.shape[2]], active).astype("f4")
    inward = -dot(velocities, normal[:, None]) - allowed[active, None].astype("f4")
    weight = (params.wall_cost / crowd.max_speed[active, None]).astype("f4")
    return weight * np.maximum(inward - np.maximum(inward[:, :1], 0), 0)


def candidate_veers(params: VeeringParams, before: Array, flies: Array) -> Array:
    """By agent and candidate: none at all, and then some round the last, most of them close to it."""
    changes = veer_changes(params, before.shape[2]).T
    veers = (before.T + changes[:, :, None]).clip(-params.most, params.most).T
    veers[:, 0] = 0
    veers[:, :, 1:] *= flies[:, None, None]
    return veers


@cache
def veer_changes(params: VeeringParams, axes: int) -> Array:
    steps = np.radians([0, 0, *(side * change for change in params.changes for side in (-1, 1))])
    level = np.column_stack([steps, 0 * steps])
    return (np.vstack([level, level[2:, ::-1]]) if axes == 2 else level[:, :1]).astype("f4")


def veered(velocity: Array, veers: Array) -> Array:
    """By agent and veer."""
    (x, y, *z), yaw = velocity.T[:, :, None], veers[:, :, 0]
    if not z:
        cos, sin = ufuncs.cos(yaw), ufuncs.sin(yaw)
        return from_columns(x * cos - y * sin, y * cos + x * sin)
    level, turned, pitch = np.sqrt(x * x + y * y), veered(velocity[:, :2], veers), veers[:, :, 1]
    cos, sin = ufuncs.cos(pitch), ufuncs.sin(pitch)
    tipping = sin * z[0]
    x, y = (turned * (cos - tipping / np.maximum(level, TINY) * (level > 0))[:, :, None]).transpose(2, 0, 1)
    # Straight up or down, any side will do.
    return from_columns(x - tipping * (level == 0), y, z[0] * cos + level * sin)
