"""Avoid: cast the capsule ahead, and turn the heading along whatever it meets."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.capsule import Capsule
from ...collision.clearance import Clearance
from ...maths.arrays import Array, Point
from ...maths.easing import clamp, eased
from ...maths.vectors import dot, normalize, zero_vectors
from .spots import Spots
from .state import Agents

HEAD_ON = math.sin(math.radians(5))
REACTION_TIME = 0.7  # seconds of travel that are looked ahead, besides those needed for a quarter turn
WALL_TIME = 0.3  # seconds in which an agent may close its gap to a wall
HEADING_LAG = 0.15


class Deflection(NamedTuple):
    touch: Point  # the feet, where the capsule would touch
    normal: Vector
    heading: Vector
    distance: float


def along_surface(heading: Vector, normal: Vector) -> Vector:
    """The heading projected onto a surface, or a right turn if it is met head-on."""
    tangent = heading - normal * heading.dot(normal)
    if tangent.length < HEAD_ON:
        right = Vector((-normal.y, normal.x, 0.0))  # Z x n
        tangent = right if right.length > HEAD_ON else tangent if tangent.length > 1e-6 else normal.orthogonal()
    return tangent.normalized()


def deflect(
    body: Capsule, spot: Clearance, heading: Vector, distance: float, side: Vector | None = None, margin: float = 0.0
) -> Deflection | None:
    """The deflection rule. `side` is the way chosen last time, and `margin` the gap to keep from walls."""
    margin = min(margin, 0.9 * spot.lateral_clearance)
    touch, travelled, contact = body.cast(
        spot, heading[:], distance, (lambda s: s.lateral_clearance >= margin) if margin > 0 else None
    )
    if contact is None:
        return None
    normal = Vector(contact if body.flies else (*contact[:2], 0.0)).normalized()
    if normal.dot(heading) > -1e-3:  # a ceiling, or a contact with no level direction
        normal = -heading
    tangent = along_surface(side or heading, normal)

    def is_open(direction: Vector) -> bool:
        # Leaning off the surface a little keeps the probe from meeting the same contact again.
        return body.cast(touch, (direction + normal * HEAD_ON).normalized()[:], probe).normal is None

    probe = min(distance, 3 * body.radius)
    if not is_open(tangent):
        tangent = -tangent if is_open(-tangent) else -heading
    return Deflection(touch.foot[:3], normal, tangent, travelled)


class Deflector:
    def __init__(self, agents: Agents, spots: Spots) -> None:
        self.agents, self.spots = agents, spots
        self.latest: dict[int, Deflection] = {}  # for the agents that have something ahead
        self._margin = agents.column("wall_distance") / 2
        self._wanted, self._bend = zero_vectors(agents.count), zero_vectors(agents.count)

    def look(self, indices: Array, heading: Array, remaining: Array, roams: Array) -> None:
        """Cast for some agents. One that roams takes the new heading as its own; others only bend toward it."""
        agents = self.agents
        self._wanted[:] = 0
        last, self.latest = self.latest, {}
        seconds = REACTION_TIME + math.pi / 2 / agents.turn_speed[indices]
        reach = np.minimum(agents.radius[indices] + agents.top_speed[indices] * seconds, remaining[indices])
        for index, distance in zip(indices.tolist(), reach.tolist()):
            before, ahead = last.get(index), Vector(heading[index].tolist())
            if not ahead.length:
                continue
            body, spot = agents.bodies[index], self.spots[index]
            if roams[index]:
                found = deflect(body, spot, ahead, distance)
            else:
                found = deflect(body, spot, ahead, distance, before and before.heading, self._margin[index])
            if found:
                self.latest[index] = found
                if roams[index]:
                    heading[index] = found.heading
                else:
                    nearness = clamp(1.7 * (1 - found.distance / distance), 0, 1)
                    self._wanted[index] = (found.heading - ahead) * nearness

    def ease(self, elapsed: float) -> None:
        self._bend += (self._wanted - self._bend) * eased(elapsed, HEADING_LAG)

    def bent(self, heading: Array) -> Array:
        return normalize(heading + self._bend)

    def cushion(self, wish: Array) -> Array:
        """The same rule at close range, for all agents at once: a wall takes away the speed toward it."""
        for gap, normal in self.spots.walls():
            away = normal * self.agents.axes
            excess = np.maximum(-dot(wish, away) - np.maximum(gap, 0) / WALL_TIME, 0)
            wish = wish + away * (excess / np.maximum(dot(away, away), 0.5))[:, None]
        return wish
