"""Each agent's last measured Clearance, as rows of one table.

A clearance is a budget. Until an agent has moved that far, it needs no query but for the height of the ground.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...collision.capsule import GRAZE, Capsule
from ...collision.clearance import FAR, SKIN, TILE_GAP, Clearance
from ...collision.terrain import GroundHit
from ...maths.arrays import Array
from ...maths.vectors import dot, lengths
from ..events import Contact
from .crowd import Crowd, Kinematics
from .underfoot import Underfoot, with_feet

# Columns.
ANCHOR, NORMAL, LATERAL_NORMAL = slice(0, 3), slice(3, 6), slice(6, 9)
CLEARANCE, LATERAL, FREE_GROUND, WALL, LIFT, ON_TILE = range(9, 15)


class Clearances(NamedTuple):
    table: Array
    underfoot: Underfoot
    least: Array  # the least clearance from a wall so far

    @classmethod
    def unmeasured(cls, count: int) -> Clearances:
        return cls(np.zeros((count, ON_TILE + 1), order="F"), Underfoot.unknown(count), np.full(count, FAR))

    @property
    def clearance(self) -> Array:
        return self.table[:, CLEARANCE]

    @property
    def lateral_normal(self) -> Array:
        return self.table[:, LATERAL_NORMAL]

    @property
    def free_ground_radius(self) -> Array:
        return self.table[:, FREE_GROUND]

    @property
    def lift(self) -> Array:
        return self.table[:, LIFT]

    @property
    def is_on_tile(self) -> Array:
        return self.table[:, ON_TILE] > 0

    def budget(self, crowd: Crowd) -> Array:
        """It ends where the ramp up to a step could begin."""
        return np.minimum(self.clearance, self.free_ground_radius - crowd.ramp_length)

    def used(self, position: Array) -> Array:
        return lengths(position - self.table[:, ANCHOR])

    def of(self, index: int, position: Array) -> Clearance:
        """For one agent where it is now, with what is left of each distance."""
        row, here = self.table[index].tolist(), position[index].tolist()
        used, (clearance, lateral, free_ground, wall, lift, is_on_tile) = math.dist(here, row[ANCHOR]), row[CLEARANCE:]
        return Clearance(
            self.underfoot.hit_at(index, *here),
            clearance - used,
            tuple(row[NORMAL]),
            lateral - used,
            tuple(row[LATERAL_NORMAL]),
            free_ground - used,
            wall - used,
            lift,
            is_on_tile > 0,
        )


def with_measurements(
    before: Clearances, crowd: Crowd, measured: dict[int, Clearance], stepped: dict[int, GroundHit] | None = None
) -> Clearances:
    """`stepped` holds those that have come onto another triangle within their budget."""
    feet = {index: spot.foot for index, spot in measured.items()} | (stepped or {})
    after = before._replace(underfoot=with_feet(before.underfoot, crowd, feet))
    if not measured:
        return after
    numbers = chain.from_iterable(
        (*spot.foot[:3], *spot.normal, *spot.lateral_normal, spot.clearance, spot.lateral_clearance, *spot[5:])
        for spot in measured.values()
    )
    return with_rows(after, np.array(list(measured)), np.fromiter(numbers, float).reshape(len(measured), -1))


def renew_on_tiles(clearances: Clearances, crowd: Crowd, now: Kinematics) -> Clearances:
    """Measure together for all whose budget will not last until the next avoidance tick. It spares each a sweep."""
    table = clearances.table
    needed = clearances.used(now.position + now.velocity * (crowd.avoidance_period * crowd.dt))
    is_due = clearances.is_on_tile & (needed > clearances.budget(crowd))
    for tiles, has_them in crowd.tiles.items():
        if tiles and len(indices := np.flatnonzero(is_due & has_them)):
            rows, places, radius = table[indices], now.position[indices], crowd.radius[indices]
            bound = (1 + SKIN) * rows[:, FREE_GROUND] + lengths(places - rows[:, ANCHOR])
            normal, distance = tiles.nearest_walls(places, bound)
            lateral, is_found = distance - (1 + SKIN) * radius, distance > crowd.least_tile_room[indices]
            rows[:, ANCHOR], rows[:, NORMAL], rows[:, LATERAL_NORMAL] = places, normal, normal
            rows[:, CLEARANCE:LIFT] = np.array([lateral - TILE_GAP / 2 * radius, lateral, distance, lateral]).T
            clearances = with_rows(clearances, indices[is_found], rows[is_found])
    return clearances


def with_rows(before: Clearances, indices: Array, rows: Array) -> Clearances:
    table = np.copy(before.table)
    table[indices] = rows
    return Clearances(table, before.underfoot, np.minimum(before.least, table[:, WALL]))


@dataclass(frozen=True)
class Surroundings:
    """What the phases of one step know about the agents' places in the scenery."""

    bodies: list[Capsule]
    clearances: Clearances
    position: Array

    def of(self, index: int) -> tuple[Capsule, Clearance]:
        return self.bodies[index], self.clearances.of(index, self.position)

    @cached_property
    def used(self) -> Array:
        """Of each agent's budget."""
        return lengths(self._from_anchor)

    @cached_property
    def lateral(self) -> Array:
        """The gap to the plane of the nearest wall or ledge."""
        return self.clearances.table[:, LATERAL] + dot(self._from_anchor, self.clearances.lateral_normal)

    def to_nearest_step(self) -> Array:
        """Roughly. Where a wall is nearer, `lateral` follows it, and the distance is left as it was measured."""
        free, table = self.clearances.free_ground_radius, self.clearances.table
        return np.maximum(free - self.used * (table[:, LATERAL] > free), 0)

    @cached_property
    def _from_anchor(self) -> Array:
        return self.position - self.clearances.table[:, ANCHOR]


def look_around(
    crowd: Crowd, before: Clearances, now: Kinematics, bodies: list[Capsule], stale: list[int], frame: int
) -> Surroundings:
    """`stale` lists the agents whose scenery has changed."""
    clearances = with_measurements(before, crowd, {i: bodies[i].measure_at(now.position[i].tolist()) for i in stale})
    if crowd.is_avoidance_tick(frame):
        clearances = renew_on_tiles(clearances, crowd, now)
    return Surroundings(bodies, clearances, now.position)


def penetrations(crowd: Crowd, around: Surroundings, frame: int) -> list[Contact]:
    """The agents that stand inside their scenery."""
    inside = np.flatnonzero(around.clearances.clearance < -(SKIN + 4 * GRAZE) * crowd.radius).tolist()
    names = (around.bodies[index].nearest_name(around.of(index)[1].foot) for index in inside)
    return [Contact(frame, crowd.specs[index].name, name) for index, name in zip(inside, names)]
