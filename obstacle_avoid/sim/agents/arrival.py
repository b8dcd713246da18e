"""When an agent counts as arrived."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import dot, lengths, normalize
from ..progress import Progress
from .crowd import Crowd, Kinematics
from .locomotion import Demand
from .neighbours import Pairs
from .routing import Routing


def has_arrived(crowd: Crowd, distance: Array, was_arrived: Array) -> Array:
    """An arrived agent must be pushed well away before it sets off again, or it would jitter at the goal."""
    params = crowd.params.arrival
    return distance < np.where(was_arrived, params.departure_radii, params.arrival_radii) * crowd.radius


def is_at_my_goal(crowd: Crowd, pairs: Pairs, routing: Routing, is_there: Array) -> Array:
    """For each pair, whether the first is going to the goal of the second, who `is_there`."""
    me, other, target = pairs.first, pairs.second, routing.target
    is_same = lengths(target[me] - target[other]) < crowd.params.arrival.same_goal * pairs.span
    return is_there[other] & routing.routes.has_end[me] & is_same


def rivals_among(crowd: Crowd, close: Pairs, routing: Routing, progress: Progress) -> Pairs:
    """The close pairs in both orders, but nobody is asked to leave a goal that both share."""
    pairs, arrived = close.both_ways(), progress.has_arrived
    return pairs.subset(~is_at_my_goal(crowd, pairs, routing, arrived)) if arrived.any() else pairs


def gather_at_goals(
    crowd: Crowd,
    was_gathered: Array,
    close: Pairs,
    routing: Routing,
    progress: Progress,
    remaining: Array,
    now: Kinematics,
) -> Array:
    """Which agents are as near to a shared goal as those already there allow.

    One that gets no nearer stays, if it is within the circle that the group needs. Further out, it first tries for a
    while to go round the others. It sets off again if they leave.
    """
    params = crowd.params.arrival
    remaining = np.where(routing.is_new, np.inf, remaining)  # a new route has not been measured yet
    # Without those that only cover their goal, two who come abreast would circle each other.
    is_there = progress.has_arrived | (routing.routes.has_end & (remaining < params.covering_radii * crowd.radius))
    is_gathered = np.zeros(crowd.count, bool)
    if not is_there.any():
        return is_gathered
    pairs = close.both_ways()
    pairs = pairs.subset(is_at_my_goal(crowd, pairs, routing, is_there))
    is_gathered[pairs.first] = (was_gathered & (routing.target_moved == 0))[pairs.first]

    closing = dot(now.velocity, normalize(routing.target - now.position))
    is_held_up = (closing < params.closing_speed * crowd.max_speed) & ~progress.has_arrived
    touches = lengths(now.position[pairs.first] - now.position[pairs.second]) < params.contact * pairs.span
    for index in np.unique(pairs.first[is_held_up[pairs.first] & touches]).tolist():
        radius, in_group = crowd.radius[index], is_there | (np.arange(crowd.count) == index)
        apart = lengths(routing.target[in_group] - routing.target[index])
        count = np.count_nonzero(apart < params.same_goal * 2 * radius)
        is_near = remaining[index] < (params.gathering_radii + params.gathering_growth * math.sqrt(count)) * radius
        is_gathered[index] = is_near or progress.stalled[index] > params.give_up_time
    return is_gathered


def facing_goals(crowd: Crowd, demand: Demand, routing: Routing, is_standing: Array, frame: int) -> Demand:
    """Those that stand at a goal with a facing turn on the spot."""
    if not len(turning := np.flatnonzero(is_standing & routing.routes.has_facing & (demand.urge == 0))):
        return demand
    yaw, urge = demand.yaw.copy(), demand.urge.copy()
    yaw[turning] = [routing.routes.each[index].facing_on(frame) for index in turning.tolist()]
    urge[turning] = crowd.params.arrival.facing_urge
    return demand._replace(yaw=yaw, urge=urge)


class Milestones(NamedTuple):
    """Progress for agents with no route to measure it on: each new place that they get to counts."""

    place: Array
    covered: Array


def update_milestones(crowd: Crowd, before: Milestones, position: Array) -> Milestones:
    stride = crowd.params.arrival.roaming_radii * crowd.radius
    has_left = lengths(position - before.place) > stride
    return Milestones(np.where(has_left[:, None], position, before.place), before.covered + stride * has_left)
