"""Each agent's last measured Clearance, as rows of one table.

A clearance is a budget. Until an agent has moved that far, or left the triangle underfoot, it needs no query.
"""

from __future__ import annotations

import math
from itertools import chain
from typing import NamedTuple

import numpy as np

from ...collision.capsule import Capsule
from ...collision.clearance import FAR, PLAN_GAP, SKIN, Clearance
from ...collision.terrain import LEVEL, NO_FACE, GroundHit
from ...maths.arrays import Array
from ...maths.vectors import dot, lengths
from .crowd import Crowd, Kinematics

# Columns.
ANCHOR, SLOPE, FACE, NORMAL, LATERAL_NORMAL = slice(0, 3), slice(3, 5), 5, slice(6, 9), slice(9, 12)
CLEARANCE, LATERAL, FREE_GROUND, WALL = range(12, 16)


class Clearances(NamedTuple):
    table: Array
    edges: Array  # lines (a, b, c) round the triangle underfoot, positive inside
    least: Array  # the least clearance from a wall so far

    @classmethod
    def unmeasured(cls, count: int) -> Clearances:
        table, edges = np.zeros((count, 16), order="F"), np.zeros((count, 3, 3), order="F")
        table[:, FACE], edges[:, :, 2] = np.nan, 1
        return cls(table, edges, np.full(count, FAR))

    @property
    def lateral_normal(self) -> Array:
        return self.table[:, LATERAL_NORMAL]

    @property
    def free_ground_radius(self) -> Array:
        return self.table[:, FREE_GROUND]

    @property
    def budget(self) -> Array:
        return np.minimum(self.table[:, CLEARANCE], self.free_ground_radius)

    def used(self, position: Array) -> Array:
        return lengths(position - self.table[:, ANCHOR])

    def lateral(self, position: Array) -> Array:
        """The gap to the plane of the nearest wall or ledge."""
        return self.table[:, LATERAL] + dot(position - self.table[:, ANCHOR], self.lateral_normal)

    def of(self, index: int, position: Array) -> Clearance:
        """For one agent where it is now, with what is left of each distance."""
        row, (x, y, z) = self.table[index].tolist(), position[index].tolist()
        used = math.dist((x, y, z), row[ANCHOR])
        clearance, lateral, free_ground, wall = (length - used for length in row[CLEARANCE:])
        foot = GroundHit(x, y, z, row[3], row[4], int(row[FACE]))
        return Clearance(foot, clearance, tuple(row[NORMAL]), lateral, tuple(row[LATERAL_NORMAL]), free_ground, wall)

    def on_ground(self, points: Array, grounded: Array) -> tuple[Array, Array]:
        """Each walker's point put on the plane of its triangle, and whether it is inside that triangle."""
        anchor, edges, points = self.table[:, ANCHOR], self.edges, np.copy(points)
        rise = dot(points[:, :2] - anchor[:, :2], self.table[:, SLOPE])
        np.copyto(points[:, 2], anchor[:, 2] + rise, where=grounded)
        return points, (dot(edges[:, :, :2], points[:, None, :2]) + edges[:, :, 2]).min(axis=1) >= 0


def with_measurements(before: Clearances, crowd: Crowd, measured: dict[int, Clearance]) -> Clearances:
    if not measured:
        return before
    numbers = chain.from_iterable(
        (
            *m.foot,
            *m.normal,
            *m.lateral_normal,
            m.clearance,
            m.lateral_clearance,
            m.free_ground_radius,
            m.wall_clearance,
        )
        for m in measured.values()
    )
    return with_rows(before, crowd, np.array(list(measured)), np.fromiter(numbers, float).reshape(len(measured), -1))


def renew_on_floor_plans(clearances: Clearances, crowd: Crowd, now: Kinematics) -> Clearances:
    """Measure together for all whose budget will not last until the next avoidance tick. It spares each a sweep."""
    table = clearances.table
    needed = clearances.used(now.position + now.velocity * (crowd.avoidance_period * crowd.dt))
    is_due = (table[:, FACE] == LEVEL) & (needed > table[:, CLEARANCE])
    for plan, is_on_plan in crowd.floor_plans.items():
        if len(indices := np.flatnonzero(is_due & is_on_plan)):
            rows, places, radius = table[indices], now.position[indices], crowd.radius[indices]
            bound = (1 + SKIN) * rows[:, FREE_GROUND] + lengths(places - rows[:, ANCHOR])
            normal, distance = plan.nearest_walls(places, bound)
            lateral, margin = distance - (1 + SKIN) * radius, PLAN_GAP * radius
            rows[:, ANCHOR], rows[:, NORMAL], rows[:, LATERAL_NORMAL] = places, normal, normal
            rows[:, CLEARANCE:] = np.array([lateral - margin / 2, lateral, distance, lateral]).T
            clearances = with_rows(clearances, crowd, indices[lateral > margin], rows[lateral > margin])
    return clearances


def with_rows(before: Clearances, crowd: Crowd, indices: Array, rows: Array) -> Clearances:
    table, edges = np.copy(before.table), before.edges
    table[indices] = rows
    on_new_face = indices[(before.table[indices, FACE] != rows[:, FACE]) & crowd.grounded[indices]]
    terrains = [crowd.bodies[index].terrain for index in on_new_face.tolist()]
    for terrain in set(terrains):
        own, edges = on_new_face[[other is terrain for other in terrains]], np.copy(edges)
        faces = table[own, FACE].astype(int)
        edges[own] = edge_lines(terrain.floors.corners(faces.clip(0)).astype(float))
        edges[own[faces == LEVEL]] = (0, 0, 1)
        edges[own[faces == NO_FACE]] = (0, 0, -1)  # over a crack, every move is checked
    return Clearances(table, edges, np.minimum(before.least, table[:, WALL]))


def edge_lines(corners: Array) -> Array:
    x, y = corners[:, :, 0], corners[:, :, 1]
    a, b = y - y[:, [1, 2, 0]], x[:, [1, 2, 0]] - x
    c = -(a * x + b * y)
    return np.stack([a, b, c], axis=2) * np.sign(c.sum(axis=1))[:, None, None]


class Surroundings(NamedTuple):
    """What the phases of one step know about the agents' places in the scenery."""

    bodies: list[Capsule]
    clearances: Clearances
    position: Array

    def of(self, index: int) -> tuple[Capsule, Clearance]:
        return self.bodies[index], self.clearances.of(index, self.position)

    def lateral(self) -> Array:
        return self.clearances.lateral(self.position)


def look_around(
    crowd: Crowd, before: Clearances, now: Kinematics, bodies: list[Capsule], stale: list[int], frame: int
) -> Surroundings:
    """`stale` lists the agents whose scenery has changed."""
    clearances = with_measurements(before, crowd, {i: bodies[i].measure_at(now.position[i].tolist()) for i in stale})
    if crowd.is_avoidance_tick(frame):
        clearances = renew_on_floor_plans(clearances, crowd, now)
    return Surroundings(bodies, clearances, now.position)
