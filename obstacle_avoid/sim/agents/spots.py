"""The spot at which each agent's room was last measured, as rows of one table."""

from __future__ import annotations

import math
from itertools import chain

import numpy as np

from ...collision.capsule import FINE_STRIDE
from ...collision.clearance import FAR, PLAN_GAP, SKIN, Clearance
from ...collision.floor_plan import FloorPlan
from ...collision.terrain import LEVEL, NO_FACE, GroundHit
from ...maths.arrays import Array
from ...maths.vectors import dot, lengths
from .state import Agents

# Columns.
ANCHOR, SLOPE, FACE, NORMAL, AWAY = slice(0, 3), slice(3, 5), 5, slice(6, 9), slice(9, 12)
GAP, SIDE, ROOM, WALL = range(12, 16)


class Spots:
    def __init__(self, agents: Agents) -> None:
        self.agents = agents
        self._table, self._turned_from = (np.zeros((agents.count, 16), order="F") for _ in range(2))
        self._table[:, FACE] = np.nan
        self.away, self.room = self._table[:, AWAY], self._table[:, ROOM]
        # Lines (a, b, c) round the triangle underfoot, positive inside.
        self._edges = np.zeros((agents.count, 3, 3), order="F")
        self._edges[:, :, 2] = 1
        self._least_gap = np.full(agents.count, FAR)

    def __getitem__(self, index: int) -> Clearance:
        """Where an agent is now, with what is left of its room."""
        row, (x, y, z) = self._table[index].tolist(), self.agents.position[index].tolist()
        used = math.dist((x, y, z), row[ANCHOR])
        gap, side, room, wall = (length - used for length in row[GAP:])
        foot = GroundHit(x, y, z, row[3], row[4], int(row[FACE]))
        return Clearance(foot, gap, tuple(row[NORMAL]), side, tuple(row[AWAY]), room, wall)

    def budget(self) -> Array:
        """How far from its spot each agent may go with no query."""
        return np.minimum(self._table[:, GAP], self.room)

    def least_clearance(self) -> Array:
        return self._least_gap + SKIN * self.agents.radius

    def side(self) -> Array:
        """Each agent's gap to the plane of the wall that it last saw, in the direction opposite to `away`."""
        return self._table[:, SIDE] + dot(self.agents.position - self._table[:, ANCHOR], self.away)

    def walls(self) -> list[tuple[Array, Array]]:
        """Gaps and normals. In a corner the nearest wall keeps changing, so the one before it is given as well."""
        before = self._turned_from
        offset, normal = self.agents.position - before[:, ANCHOR], before[:, AWAY]
        is_fresh = lengths(offset) < FINE_STRIDE * self.agents.radius
        return [(np.where(is_fresh, before[:, SIDE] + dot(offset, normal), FAR), normal), (self.side(), self.away)]

    def carried(self, points: Array) -> tuple[Array, Array]:
        """Put each walker's point on the plane of its triangle. Returns its distance, and if it is in the triangle."""
        anchor, edges = self._table[:, ANCHOR], self._edges
        rise = dot(points[:, :2] - anchor[:, :2], self._table[:, SLOPE])
        np.copyto(points[:, 2], anchor[:, 2] + rise, where=self.agents.grounded)
        return lengths(points - anchor), (dot(edges[:, :, :2], points[:, None, :2]) + edges[:, :, 2]).min(axis=1) >= 0

    def adopt(self, spots: dict[int, Clearance]) -> None:
        """Move agents to new spots."""
        if spots:
            numbers = chain.from_iterable(
                (
                    *s.foot,
                    *s.normal,
                    *s.lateral_normal,
                    s.clearance,
                    s.lateral_clearance,
                    s.free_ground_radius,
                    s.wall_clearance,
                )
                for s in spots.values()
            )
            self._write(np.array(list(spots)), np.fromiter(numbers, float).reshape(len(spots), -1))

    def renew(self, seconds: float) -> None:
        """Measure anew for those on a floor plan whose budget will not last. It spares each of them a sweep."""
        agents, table = self.agents, self._table
        if agents.floor_plans:
            needed = lengths(agents.position + agents.velocity * seconds - table[:, ANCHOR])
            is_due, heights = (table[:, FACE] == LEVEL) & (needed > 0.95 * table[:, GAP]), agents.position[:, 2]
            for plan in agents.floor_plans:
                if len(due := np.flatnonzero(is_due & (plan.lowest <= heights) & (heights <= plan.highest))):
                    self._measure_on(plan, due)

    def _measure_on(self, plan: FloorPlan, indices: Array) -> None:
        """As `Body.measure` does, for many at one go."""
        agents, rows = self.agents, self._table[indices]
        places, radius = agents.position[indices], agents.radius[indices]
        away, room = plan.nearest_walls(places, 1.01 * rows[:, ROOM] + lengths(places - rows[:, ANCHOR]))
        side, margin = room - (1 + SKIN) * radius, PLAN_GAP * radius
        rows[:, ANCHOR], rows[:, NORMAL], rows[:, AWAY] = places, away, away
        rows[:, GAP:] = np.array([side - margin / 2, side, room, side]).T
        self._write(indices[side > margin], rows[side > margin])

    def _write(self, indices: Array, rows: Array) -> None:
        before, self._table[indices] = self._table[indices], rows
        self.agents.position[indices] = rows[:, ANCHOR]
        np.minimum(self._least_gap, self._table[:, WALL], out=self._least_gap)
        has_turned = dot(before[:, AWAY], rows[:, AWAY]) < 0.5
        self._turned_from[indices[has_turned]] = before[has_turned]
        self._outline_faces(indices[(before[:, FACE] != rows[:, FACE]) & self.agents.grounded[indices]])

    def _outline_faces(self, indices: Array) -> None:
        terrains = [self.agents.bodies[index].terrain for index in indices.tolist()]
        for terrain in set(terrains):
            own = indices[[other is terrain for other in terrains]]
            faces = self._table[own, FACE].astype(int)
            self._edges[own] = edge_lines(terrain.floors.corners(faces.clip(0)).astype(float))
            self._edges[own[faces == LEVEL]] = (0, 0, 1)
            self._edges[own[faces == NO_FACE]] = (0, 0, -1)  # over a crack, every move is checked


def edge_lines(corners: Array) -> Array:
    x, y = corners[:, :, 0], corners[:, :, 1]
    a, b = y - y[:, [1, 2, 0]], x[:, [1, 2, 0]] - x
    c = -(a * x + b * y)
    return np.stack([a, b, c], axis=2) * np.sign(c.sum(axis=1))[:, None, None]
