"""Guard and ground: no agent enters the scenery, and every walker keeps its feet on it.

A measured spot is a budget. Until the agent has used it up, or left the triangle underfoot, a move needs no query.
"""

from __future__ import annotations

import math

import numpy as np

from ...collision.capsule import FINE_STRIDE, GRAZE, Capsule
from ...collision.clearance import Clearance
from ...collision.terrain import GroundHit
from ...maths.arrays import Array, Point
from ...maths.easing import clamp, eased
from .spots import Spots
from .state import Agents

STAIR_LAG = 0.1  # seconds over which a step up or down is spread
EASE_OUT = 0.5  # of its pace, at which an agent that starts inside something leaves it


class Guard:
    def __init__(self, agents: Agents) -> None:
        self.agents, self.spots = agents, Spots(agents)
        self.sink = np.zeros(agents.count)  # how far the shown height trails the ground on stairs
        self.place(np.arange(agents.count), agents.position)

    def place(self, indices: Array, positions: Array) -> None:
        """Put agents on spots that are known to be free: where they start, or have stood."""
        bodies = self.agents.bodies
        rows = zip(indices.tolist(), positions.tolist())
        self.spots.adopt({i: bodies[i].stand(*point) or bodies[i].measure(GroundHit(*point)) for i, point in rows})

    def move(self, step: Array) -> None:
        agents, spots = self.agents, self.spots
        end, budget = agents.position + step, spots.budget()
        used, is_on_face = spots.carried(end)
        is_moving, is_free = step.any(axis=1), is_on_face & (used < budget)
        checked = np.flatnonzero(~is_free & (is_moving | (budget < -GRAZE * agents.radius)))
        swept = {i: self._swept(i, tuple(move)) for i, move in zip(checked.tolist(), step[checked].tolist())}
        np.copyto(agents.position, end, where=(is_free & is_moving)[:, None])
        spots.adopt(swept)

    def ease_stairs(self) -> None:
        """Let the shown height catch up. A height that would touch something is not shown."""
        for index in np.flatnonzero(self.sink).tolist():
            body, (x, y, z) = self.agents.bodies[index], self.agents.position[index].tolist()
            sink = clamp(self.sink[index] * (1 - eased(self.agents.dt, STAIR_LAG)), -body.step_height, body.step_height)
            while abs(sink) > GRAZE * body.radius and body.measure(GroundHit(x, y, z + sink)).clearance < 0:
                sink /= 2
            self.sink[index] = sink if abs(sink) > GRAZE * body.radius else 0

    def _swept(self, index: int, step: Point) -> Clearance:
        body, start = self.agents.bodies[index], self.spots[index]
        end, length, finest = start, math.hypot(*step), FINE_STRIDE * body.radius
        if length > finest:
            # Keys are joined by straight lines, so a long move may stop short but never bend.
            end = body.cast(start, (step[0] / length, step[1] / length, step[2] / length), length).spot
            step = (step[0] * finest / length, step[1] * finest / length, step[2] * finest / length)
        if end is start:
            easing = min(EASE_OUT * self.agents.pace[index] * self.agents.dt, finest)
            end = slide(body, start, step, min(0.0, start.clearance + max(easing, 2 * GRAZE * body.radius))) or start
        if body.grounded and end.foot.face != start.foot.face:
            self.sink[index] -= riser(start.foot, end.foot)
        return end


def slide(body: Capsule, start: Clearance, step: Point, gap: float) -> Clearance | None:
    """A short move that slides along whatever it meets, and ends with at least `gap`."""
    dx, dy, dz = step
    ahead = body.shift(start, dx, dy, dz)
    if ahead is None and (dx or dy):
        nx, ny, _ = body.ledge_normal(start, dx, dy)
        inward = 1.02 * (dx * nx + dy * ny)
        ahead = body.shift(start, dx - inward * nx, dy - inward * ny, dz)
    if ahead is None:
        return None
    return body.depenetrate(ahead, gap) or (ahead if ahead.clearance > start.clearance else None)


def riser(start: GroundHit, end: GroundHit) -> float:
    """The part of a change in height that neither face's slope explains."""
    rise = end.z - start.z
    low, high = sorted(foot.slope_x * (end.x - start.x) + foot.slope_y * (end.y - start.y) for foot in (start, end))
    return rise - clamp(rise, low, high)
