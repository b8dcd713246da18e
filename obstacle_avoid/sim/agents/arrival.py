"""When an agent counts as arrived."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import lengths
from ..progress import Progress
from .crowd import Crowd
from .locomotion import Demand
from .neighbours import Pairs
from .routing import Routing


def has_arrived(crowd: Crowd, distance: Array, was_arrived: Array) -> Array:
    """An arrived agent must be pushed well away before it sets off again, or it would jitter at the goal."""
    params = crowd.params.arrival
    return distance < np.where(was_arrived, params.departure_radii, params.arrival_radii) * crowd.radius


def stands_on_my_goal(crowd: Crowd, pairs: Pairs, routing: Routing, progress: Progress) -> Array:
    """For each pair, whether the second has arrived where the first is going."""
    me, other, target = pairs.first, pairs.second, routing.target
    is_same = lengths(target[me] - target[other]) < crowd.params.arrival.same_goal * pairs.span
    return progress.has_arrived[other] & routing.routes.has_end[me] & is_same


def rivals_among(crowd: Crowd, close: Pairs, routing: Routing, progress: Progress) -> Pairs:
    """The close pairs in both orders, but nobody is asked to leave a goal that both share."""
    pairs = close.both_ways()
    return pairs.subset(~stands_on_my_goal(crowd, pairs, routing, progress)) if progress.has_arrived.any() else pairs


def gather_at_goals(
    crowd: Crowd,
    was_gathered: Array,
    close: Pairs,
    routing: Routing,
    progress: Progress,
    remaining: Array,
    position: Array,
) -> Array:
    """Which agents are as near to a shared goal as those already there allow."""
    params, arrived, is_gathered = (
        crowd.params.arrival,
        progress.has_arrived,
        was_gathered & (routing.target_moved == 0),
    )
    if arrived.any():
        pairs = close.both_ways()
        touches = lengths(position[pairs.first] - position[pairs.second]) < params.contact * pairs.span
        is_behind = stands_on_my_goal(crowd, pairs, routing, progress) & ~arrived[pairs.first] & touches
        for index in np.unique(pairs.first[is_behind]).tolist():
            radius, apart = crowd.radius[index], lengths(routing.target[arrived] - routing.target[index])
            there = np.count_nonzero(apart < params.same_goal * 2 * radius)
            is_near = remaining[index] < (params.gathering_radii + params.gathering_growth * math.sqrt(there)) * radius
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
