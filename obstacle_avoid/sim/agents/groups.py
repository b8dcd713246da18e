"""Which agents belong together: a leader's companions, and flocks."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ..itinerary import Beside, FollowKeys, Roam, Stage, Tour, Wait, Wander
from ..shot import AgentSpec


class Party(NamedTuple):
    """A leader and its companions."""

    target: Beside
    leader: int | None  # if it is an agent of this shot
    companions: list[int]


def parties_of(specs: Sequence[AgentSpec], index_of: dict[str, int]) -> list[Party]:
    found: dict[str, Party] = {}
    for index, spec in enumerate(specs):
        if isinstance(target := spec.itinerary[-1], Beside):
            party = Party(target, index_of.get(target.actor or ""), [])
            found.setdefault(target.actor or target.name, party).companions.append(index)
    return list(found.values())


def party_numbers(parties: list[Party], count: int) -> Array:
    """By agent. Those who walk alone each have their own."""
    numbers = np.arange(count)
    for party in parties:
        numbers[party.companions] = party.companions[0] if party.leader is None else party.leader
    return numbers


def flock_numbers(specs: Sequence[AgentSpec]) -> Array:
    """By agent. Those that do not flock each have their own. Walkers and flyers never flock together."""
    first: dict[Hashable, int] = {}
    keys = ((spec.flies, goal_of(spec.itinerary[-1])) if can_flock(spec) else spec.name for spec in specs)
    return np.array([first.setdefault(key, index) for index, key in enumerate(keys)])


def can_flock(spec: AgentSpec) -> bool:
    return spec.flocking > 0 and not isinstance(spec.itinerary[-1], FollowKeys | Beside)


def goal_of(stage: Stage | Tour) -> Hashable:
    if isinstance(stage, Tour):
        return tuple(stop.name for stop in stage.stops)
    return type(stage).__name__, "" if isinstance(stage, Wait | Roam | Wander | FollowKeys) else stage.name
