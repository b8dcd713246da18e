"""The walking model: an agent veers to keep its personal space, and its speed follows the room ahead.

The two are chosen apart, as in the collision-free speed model. An agent never backs away, so a crowd waits calmly.
"""

from __future__ import annotations

from functools import cache

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, dot, from_columns, gather, leftward, lengths, normalize
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .params import VeeringParams
from .threats import Intent, Threats, closest_approach


def veered(preferred: Array, veers: Array) -> Array:
    """Directions, by agent and candidate. A veer is an angle to the left of the preferred velocity, and one up."""
    ahead = normalize(preferred).astype("f4")
    left, yaw = normalize(leftward(ahead))[:, None], veers[..., :1]
    if veers.shape[2] == 1:
        return ahead[:, None, :2] * np.cos(yaw) + left[..., :2] * np.sin(yaw)
    level, pitch = ahead[:, None] * np.cos(yaw) + left * np.sin(yaw), veers[..., 1:]
    return level * np.cos(pitch) + np.cross(ahead[:, None], left) * np.sin(pitch)


def choose_veers(
    crowd: Crowd, last: Array, jam: Array, threats: Threats, intent: Intent, now: Kinematics, around: Surroundings
) -> Array:
    """The cheapest of some veers round the last one. Near ones lie close together, so that a course changes finely."""
    params, (active, starts, rows) = crowd.params.veering, threats.owners()
    chosen = np.zeros_like(last)
    if not len(active):
        return chosen
    changes, before = veer_changes(params, last.shape[1]), gather(last, active)[:, None]
    veers = from_columns(*(before[..., axis] + own for axis, own in enumerate(changes.T))).clip(
        -params.most, params.most
    )
    veers[:, 0] = 0
    veers[~crowd.flies[active], :, 1:] = 0
    preferred = gather(intent.velocity, active)
    # One who is held up looks for a way to go a little faster. At its top speed, every way would seem blocked.
    top = lengths(preferred)
    speed = np.minimum(lengths(gather(now.velocity, active)) + params.ambition * top, top).astype("f4")
    velocities = veered(preferred, veers) * speed[:, None, None]

    cost = np.add.reduceat(crowding(crowd, threats, gather(velocities, rows), intent, jam), starts)
    # A jam in the open turns as a roundabout does, and clears, only if all who are in it bear to their side.
    habit = np.zeros_like(before)
    habit[:, 0, 0] = crowd.side[active] * params.jam_veer * jam[active]
    effort = (veers - habit) ** 2 / crowd.urgency[active, None, None] + params.change_cost * (veers - before) ** 2
    cost += effort.sum(axis=2) + wall_cost(crowd, velocities, active, around)
    chosen[active] = veers[np.arange(len(active)), cost.argmin(axis=1)]
    return chosen


def crowding(crowd: Crowd, threats: Threats, own: Array, intent: Intent, jam: Array) -> Array:
    """By threat and velocity: how deeply, and how soon, it cuts into my personal space."""
    params, space, span = (
        crowd.params.veering,
        threats.space[:, None] * crowd.params.veering.space,
        threats.span[:, None],
    )
    # Those who meet take the other to be a little to one side, so both choose alike even when exactly in line.
    bias = params.side_bias * crowd.side[threats.me]
    offset = threats.offset.copy(order="F")
    offset[:, :2] += normalize(leftward(offset))[:, :2] * (-bias * threats.span)[:, None]
    miss, closing = closest_approach(threats._replace(offset=offset, distance=lengths(offset)), own)
    miss -= np.minimum(closing, 0) * np.float32(params.parting_time)
    depth = np.maximum(1 - miss / space, 0) ** 2 + params.body_cost * np.maximum(1 - miss / span / params.body, 0)
    rate = np.maximum(closing, TINY) * np.float32(params.nearness_time)
    nearness = rate / (rate + np.maximum(threats.distance[:, None] - space, 0))

    # There is no use in overtaking someone who is waiting a turn, but a jam is gone round.
    wanted = np.maximum(lengths(intent.velocity)[threats.other], TINY)
    is_held = np.interp(lengths(threats.velocity) / wanted, params.held_speeds, (1, 0)) * threats.merges
    is_held *= 1 - jam[threats.me]
    weight = params.space_cost * (1 - is_held) * np.where(threats.goes_first, params.first_share, 1)
    weight *= 1 - params.tolerance * threats.crush
    cost = depth * nearness * weight.astype("f4")[:, None]

    # Veering along with one who crosses only puts the meeting off, and the two would walk side by side for ever.
    gives_way = threats.merges & (threats.alignment < params.parallel) & ~threats.goes_first
    goes_along = dot(own - own[:, :1], threats.velocity[:, None]) > 0
    return np.maximum(cost, cost[:, :1] * (gives_way[:, None] & goes_along))


def wall_cost(crowd: Crowd, velocities: Array, active: Array, around: Surroundings) -> Array:
    """Only of the speed toward a wall that the first velocity does not have already."""
    params = crowd.params.veering
    allowed = np.maximum(around.lateral() - params.wall_share * crowd.wall_distance, 0)[active, None] / params.wall_time
    normal = gather(around.clearances.lateral_normal[:, : velocities.shape[2]], active).astype("f4")
    inward = -dot(velocities, normal[:, None]) - allowed
    return params.wall_cost * np.maximum(inward - np.maximum(inward[:, :1], 0), 0) / crowd.max_speed[active, None]


def room_speeds(crowd: Crowd, threats: Threats, ways: Array, top: Array, stalled: Array) -> Array:
    """For each threat, the speed that it leaves room for. `ways` and `top` are my direction and my full speed.

    Behind someone going at a steady speed, the gap settles at that speed times the time gap.
    """
    params, span = crowd.params.following_others, threats.span * crowd.params.following_others.body
    ahead, theirs = dot(threats.offset, ways), dot(threats.velocity, ways)
    aside, drift = threats.offset - ways * ahead[:, None], threats.velocity - ways * theirs[:, None]
    # Where across my way the other will be when I get there.
    seconds = np.minimum(np.maximum(ahead - span, 0) / np.maximum(top - theirs, TINY), params.foresight)
    seconds *= 1 - np.maximum(threats.alignment, 0)  # one ahead who turns off is leading round a bend
    across = lengths(aside + drift * seconds[:, None]) / span
    overlap = ((params.clear - across) / (params.clear - params.in_line)).clip(0, 1) * (ahead > 0)
    gap = ahead - span * np.sqrt(np.maximum(1 - across**2, 0))

    time_gap = params.full_speed_spaces * (threats.space - threats.span) / (top * crowd.urgency[threats.me])
    speed = np.maximum(gap + params.anticipation * np.maximum(theirs, 0), 0) / (time_gap + params.anticipation)
    # One who goes first edges on, and so in the end does anyone, or a ring of people would wait for each other.
    nudge = np.maximum(
        params.first_speed * threats.goes_first, np.minimum(params.impatience * stalled, params.max_nudge)
    )
    return top - overlap * np.maximum(top - np.maximum(speed, nudge * top), 0)


def jam_of(crowd: Crowd, last: Array, threats: Threats, loss: Array, is_queued: Array, stalled: Array) -> Array:
    """From 0 to 1. A jam is a queue whose head is stalled, or has lost speed among those who come the other way."""
    params = crowd.params.veering
    jam = last * (1 - eased(crowd.avoidance_period * crowd.dt, params.jam_time))
    is_oncoming = (threats.alignment < 0) & ~threats.merges & (threats.distance < params.jam_spans * threats.span)
    own = np.maximum(
        np.interp(loss, params.jam_losses, (0, 1)) * is_oncoming,
        np.interp(stalled, params.jam_stalls, (0, 1)) * is_queued,
    )
    np.maximum.at(jam, threats.me, np.maximum(own, params.jam_share * last[threats.other] * is_queued))
    return jam


@cache
def veer_changes(params: VeeringParams, axes: int) -> Array:
    """By candidate and axis. The first is a place for no veer at all."""
    steps = np.radians([0, 0, *(side * own for own in params.changes for side in (-1, 1))])
    level = np.column_stack([steps, 0 * steps])
    return np.vstack([level, level[2:, ::-1]]).astype("f4") if axes == 2 else level[:, :1].astype("f4")
