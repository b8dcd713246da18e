"""Which others each agent heeds, and how near a velocity would bring it to them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import TINY, dot, gather, lengths, normalize
from .crowd import Crowd
from .neighbours import Neighbours


class Intent(NamedTuple):
    """A row per agent."""

    velocity: Array
    bearing: Array
    onward: Array
    time_to_stop: Array
    stalled: Array


class Threats(NamedTuple):
    """A row for each agent that is under way and each other that it heeds, in the order of the agents.

    Vectors have no Z unless somebody flies.
    """

    me: Array
    other: Array
    offset: Array
    distance: Array
    velocity: Array  # the other's
    span: Array  # the sum of their radii
    personal: Array  # my Personal Space
    space: Array  # the span, and what a crush leaves of that
    crush: Array  # round me, from 0 to 1
    horizon: Array
    alignment: Array  # the cosine between the ways that they want to go, or 0 if the other stands
    merges: Array  # both are under way, and they do not meet head-on
    goes_first: Array  # I do, by priority or by being in front

    def subset(self, rows: Array) -> Threats:
        return Threats(*(gather(column, rows) for column in self))

    def owners(self) -> tuple[Array, Array, Array]:
        """The agents that have any, the first row of each, and for each row its place among those agents."""
        is_first = np.ones(len(self.me), bool)
        is_first[1:] = self.me[1:] != self.me[:-1]
        return self.me[is_first], np.flatnonzero(is_first), np.cumsum(is_first) - 1


def find_threats(crowd: Crowd, neighbours: Neighbours, velocity: Array, intent: Intent) -> Threats:
    params, axes, pairs = crowd.params.threats, slice(crowd.dimensions), neighbours.in_sight
    preferred, velocity = intent.velocity[:, axes].astype("f4"), velocity[:, axes].astype("f4")
    # Most pairs cannot come close, and are dropped while each is still one row.
    closing = sum(lengths(gather(own, pairs.first) - gather(own, pairs.second)) for own in (preferred, velocity))
    widest = pairs.span + np.maximum(crowd.personal_space[pairs.first], crowd.personal_space[pairs.second])
    reach = params.following_spaces * widest + params.horizon / 2 * closing
    flies = crowd.flies[pairs.first] | crowd.flies[pairs.second]
    near = np.flatnonzero((neighbours.distance < reach) & (flies | (np.abs(neighbours.offset[:, 2]) < pairs.span)))

    first, second, offset = pairs.first[near], pairs.second[near], gather(neighbours.offset[:, axes], near)
    offset[:, 2:] *= flies[near, None]
    me, other, offset = np.append(first, second), np.append(second, first), np.concatenate([offset.T, -offset.T], 1).T
    distance, span = np.tile(neighbours.distance[near], 2), np.tile(pairs.span[near].astype("f4"), 2)
    ways, moves = normalize(preferred), preferred.any(axis=1)
    my_way = gather(ways, me)
    cosine, alignment = dot(offset, my_way) / np.maximum(distance, TINY), dot(my_way, gather(ways, other))
    rank = crowd.priority[me] - crowd.priority[other]
    crush = crush_round(crowd, me, distance, span)[me]
    # It gives up its personal space as it nears its goal, or it would circle one that is close to somebody.
    personal = (crowd.personal_space * np.minimum(intent.time_to_stop / params.horizon, 1)).astype("f4")[me]
    personal *= crowd.party[me] != crowd.party[other]
    space = span + personal * (1 - params.shrinking * crush)
    # Those behind are left to look after themselves, or a queue would push its head about.
    is_close = (distance < params.close * space) & (cosine > 0)
    heeds = moves[me] & ((rank < 0) | ((rank == 0) & (cosine > params.behind)) | is_close)
    # Of two who merge, the one in front goes first. If both gave way, neither would get through a door.
    onward, bearing = intent.onward[:, axes].astype("f4"), intent.bearing[:, :2].astype("f4")
    leads = dot(offset[: len(near)], gather(onward, first) + gather(onward, second)) <= 0
    bearings = dot(gather(bearing, first), gather(bearing, second))
    merges = moves[other] & ((alignment > params.opposed) | np.tile(bearings > params.same_bearing, 2))
    goes_first = np.where(rank == 0, merges & np.append(leads, ~leads), moves[other] & (rank > 0))
    horizon = np.minimum(params.horizon, intent.time_to_stop + params.horizon_margin).astype("f4")[me]
    rows = np.flatnonzero(heeds)
    threats = Threats(
        me,
        other,
        offset,
        distance,
        gather(velocity, other),
        span,
        personal,
        space,
        crush,
        horizon,
        alignment,
        merges,
        goes_first,
    )
    return threats.subset(rows[np.argsort(me[rows] * crowd.count + other[rows])])


def crush_round(crowd: Crowd, me: Array, distance: Array, span: Array) -> Array:
    """By agent, from how deeply others stand round it."""
    params = crowd.params.threats
    depth = np.maximum(1 - distance / (params.following_spaces * (span + crowd.personal_space[me])), 0)
    square = np.bincount(me, depth, crowd.count).astype("f4") ** 2
    return square / (square + params.crush**2)


def closest_approach(threats: Threats, own: Array) -> tuple[Array, Array]:
    """How near each of my velocities comes within the horizon, and how fast it closes now. By row and velocity."""
    closing, distance = own - threats.velocity[:, None], threats.distance[:, None]
    toward, square = dot(closing, threats.offset[:, None]), dot(closing, closing)
    moment = np.minimum(np.maximum(toward, 0) / np.maximum(square, TINY), threats.horizon[:, None])
    miss = np.sqrt(np.maximum(distance**2 - moment * (2 * toward - moment * square), 0))
    return miss, toward / np.maximum(distance, TINY)
