"""Guard and ground: no agent enters the scenery, and every walker keeps its feet on it.

A measured spot is a budget. Until the agent has used it up, or left the triangle underfoot, a move needs no query.
"""

from __future__ import annotations

import math
from itertools import chain

import numpy as np

from ...collision.body import FAR, SKIN, Spot
from ...collision.capsule import FINE_STRIDE, GRAZE, Capsule
from ...collision.scenery import Array, Point
from ...collision.terrain import LEVEL, NO_FACE, Foothold
from ..easing import clamp, eased
from ..vectors import dots, norms
from .state import Agents

STAIR_LAG = 0.1  # seconds over which a step up or down is spread
RENEW_ABOVE = 3  # steps. A smaller budget means that a wall is near, and every step is swept
EASE_OUT = 0.5  # of its pace, at which an agent that starts inside something leaves it


class Guard:
    def __init__(self, agents: Agents) -> None:
        self.agents = agents
        count = agents.count
        self._spots: dict[int, Spot] = {}
        # The same spots as numbers, in one table so that they are written at one go.
        self._table = table = np.zeros((count, 13), order="F")
        self._anchor, self._slope, self.away = table[:, :3], table[:, 3:5], table[:, 6:9]
        self._face, self._budget, self._side, self._wall, self.room = table[:, 5], *table.T[9:]
        self._face[:] = np.nan
        # The anchor, gap and normal of the last wall that faced another way.
        self._other_wall = np.zeros((count, 7), order="F")
        # Lines (a, b, c) round the triangle underfoot, positive inside.
        self._edges = np.zeros((count, 3, 3), order="F")
        self.sink = np.zeros(count)  # how far the shown height trails the ground on stairs
        self.least_clearance = np.full(count, FAR)
        self.place(np.arange(count), agents.position)

    def place(self, indices: Array, positions: Array) -> None:
        """Put agents back on spots that they have stood on, or start on."""
        bodies = self.agents.bodies
        rows = zip(indices.tolist(), positions.tolist())
        self._adopt({i: bodies[i].stand(*point) or bodies[i].measure(Foothold(*point)) for i, point in rows})

    def spot(self, index: int) -> Spot:
        """Where an agent is now, with what is left of its budget."""
        foot, gap, normal, side, away, room, wall = spot = self._spots[index]
        x, y, z = self.agents.position[index].tolist()
        used = math.hypot(x - foot.x, y - foot.y, z - foot.z)
        return (
            Spot(Foothold(x, y, z, *foot[3:]), gap - used, normal, side - used, away, room - used, wall - used)
            if used
            else spot
        )

    def side(self) -> Array:
        """Each agent's gap to the plane of the wall that it last saw, in the direction opposite to `away`."""
        return self._side + dots(self.agents.position - self._anchor, self.away)

    def walls(self) -> list[tuple[Array, Array]]:
        """Gaps and normals. In a corner the nearest wall keeps changing, so the one before it is given as well."""
        offset, normal = self.agents.position - self._other_wall[:, :3], self._other_wall[:, 4:]
        is_fresh = norms(offset) < FINE_STRIDE * self.agents.radius
        return [
            (np.where(is_fresh, self._other_wall[:, 3] + dots(offset, normal), FAR), normal),
            (self.side(), self.away),
        ]

    def move(self, step: Array) -> None:
        agents = self.agents
        end = agents.position + step
        offset = end - self._anchor
        offset[:, 2] = np.where(agents.grounded, dots(offset[:, :2], self._slope), offset[:, 2])
        end[:, 2] = self._anchor[:, 2] + offset[:, 2]
        on_face = (dots(self._edges[:, :, :2], end[:, None, :2]) + self._edges[:, :, 2]).min(axis=1) >= 0
        length, left = norms(step), self._budget - norms(offset)
        is_moving, is_free = length > 0, on_face & (left > 0)
        checked = np.flatnonzero(~is_free & (is_moving | (self._budget < -GRAZE * agents.radius)))
        spots = {
            index: self._swept(index, tuple(move)) for index, move in zip(checked.tolist(), step[checked].tolist())
        }

        # Measuring a place that is known to be free costs half of a sweep, so a budget is renewed before it runs out.
        renewed = np.flatnonzero(is_free & (left < length) & (self._budget > RENEW_ABOVE * length))
        for index, (x, y, z) in zip(renewed.tolist(), end[renewed].tolist()):
            spots[index] = agents.bodies[index].measure(Foothold(x, y, z, *self._spots[index].foot[3:]))
        np.copyto(agents.position, end, where=(is_free & is_moving)[:, None])
        self._adopt(spots)

    def ease_stairs(self) -> None:
        """Let the shown height catch up. A height that would touch something is not shown."""
        for index in np.flatnonzero(self.sink).tolist():
            body, (x, y, z) = self.agents.bodies[index], self.agents.position[index].tolist()
            sink = clamp(self.sink[index] * (1 - eased(self.agents.dt, STAIR_LAG)), -body.step, body.step)
            while abs(sink) > GRAZE * body.radius and body.measure(Foothold(x, y, z + sink)).gap < 0:
                sink /= 2
            self.sink[index] = sink if abs(sink) > GRAZE * body.radius else 0

    def _swept(self, index: int, step: Point) -> Spot:
        body, start = self.agents.bodies[index], self.spot(index)
        end, length, finest = start, math.hypot(*step), FINE_STRIDE * body.radius
        if length > finest:
            # Keys are joined by straight lines, so a long move may stop short but never bend.
            end = body.cast(start, (step[0] / length, step[1] / length, step[2] / length), length).spot
            step = (step[0] * finest / length, step[1] * finest / length, step[2] * finest / length)
        if end is start:
            easing = min(EASE_OUT * self.agents.pace[index] * self.agents.dt, finest)
            end = slide(body, start, step, min(0.0, start.gap + max(easing, 2 * GRAZE * body.radius))) or start
        if body.grounded and end.foot.face != start.foot.face:
            self.sink[index] -= riser(start.foot, end.foot)
        return end

    def _adopt(self, spots: dict[int, Spot]) -> None:
        if not spots:
            return
        self._spots |= spots
        indices = np.fromiter(spots, int, len(spots))
        numbers = [s.foot + s.away + (min(s.gap, s.room), s.side, s.wall, s.room) for s in spots.values()]
        rows = np.fromiter(chain.from_iterable(numbers), float).reshape(len(spots), -1)
        before, self._table[indices] = self._table[indices], rows
        self.agents.position[indices] = rows[:, :3]
        self.least_clearance = np.minimum(self.least_clearance, self._wall + SKIN * self.agents.radius)
        has_turned = dots(before[:, 6:9], rows[:, 6:9]) < 0.5
        self._other_wall[indices[has_turned]] = before[has_turned][:, [0, 1, 2, 10, 6, 7, 8]]
        self._outline_faces(indices[(before[:, 5] != rows[:, 5]) & self.agents.grounded[indices]])

    def _outline_faces(self, indices: Array) -> None:
        terrains = [self.agents.bodies[index].terrain for index in indices.tolist()]
        for terrain in set(terrains):
            own = indices[[other is terrain for other in terrains]]
            faces = self._face[own].astype(int)
            self._edges[own] = edge_lines(terrain.floors.corners(faces.clip(0)).astype(float))
            self._edges[own[faces == LEVEL]] = (0, 0, 1)
            self._edges[own[faces == NO_FACE]] = (0, 0, -1)  # over a crack, every move is checked


def slide(body: Capsule, start: Spot, step: Point, gap: float) -> Spot | None:
    """A short move that slides along whatever it meets, and ends with at least `gap`."""
    dx, dy, dz = step
    ahead = body.shift(start, dx, dy, dz)
    if ahead is None and (dx or dy):
        nx, ny, _ = body.ledge_normal(start, dx, dy)
        inward = 1.02 * (dx * nx + dy * ny)
        ahead = body.shift(start, dx - inward * nx, dy - inward * ny, dz)
    if ahead is None:
        return None
    return body.settle(ahead, gap) or (ahead if ahead.gap > start.gap else None)


def riser(start: Foothold, end: Foothold) -> float:
    """The part of a change in height that neither face's slope explains."""
    rise = end.z - start.z
    low, high = sorted(foot.slope_x * (end.x - start.x) + foot.slope_y * (end.y - start.y) for foot in (start, end))
    return rise - clamp(rise, low, high)


def edge_lines(corners: Array) -> Array:
    x, y = corners[:, :, 0], corners[:, :, 1]
    a, b = y - y[:, [1, 2, 0]], x[:, [1, 2, 0]] - x
    c = -(a * x + b * y)
    return np.stack([a, b, c], axis=2) * np.sign(c.sum(axis=1))[:, None, None]
