"""The deflection rule: cast the capsule ahead, and turn the heading along whatever it meets."""

from __future__ import annotations

from typing import NamedTuple

from mathutils import Vector

from ...collision.capsule import GRAZE, Capsule
from ...collision.casts import LEAVING
from ...collision.clearance import Clearance
from ...maths.arrays import Point
from .params import DeflectionParams


class Deflection(NamedTuple):
    touch: Point  # the feet, where the capsule would touch
    normal: Vector
    heading: Vector
    distance: float


class Cast(NamedTuple):
    heading: Vector
    distance: float
    margin: float = 0.0  # the gap to keep from walls and ledges
    probe: float = 0.0  # how far to look along the surface. At zero, the first way is taken
    remembered: Vector | None = None  # the way that was chosen last time


def deflect(body: Capsule, start: Clearance, cast: Cast, params: DeflectionParams) -> Deflection | None:
    """None if the way is clear."""
    heading = cast.heading
    margin = min(cast.margin, start.lateral_clearance - GRAZE * body.radius)  # one that is nearer already may go on
    touch, travelled, contact = body.cast(start, heading[:], cast.distance, lambda own: own.lateral_clearance >= margin)
    if contact is None:
        return None
    normal = Vector(contact if body.flies else (*contact[:2], 0.0)).normalized()
    if normal.dot(heading) > -LEAVING:  # a ceiling, or a contact with no level direction
        normal = -heading

    def is_open(way: Vector) -> bool:
        # Leaning off the surface a little keeps the probe from meeting the same contact again.
        return body.cast(touch, (way + normal * params.head_on).normalized()[:], cast.probe).normal is None

    way = along_surface(cast.remembered or heading, normal, params.head_on)
    # Back may be shut too for one that is wedged in a nook, and it would then turn to and fro for ever.
    way = next(filter(is_open, (way, -way, -heading)), normal)
    return Deflection(touch.foot[:3], normal, way, travelled)


def along_surface(heading: Vector, normal: Vector, head_on: float) -> Vector:
    """The heading projected onto a surface, or a right turn if it is met head-on."""
    projected = heading - normal * heading.dot(normal)
    right = Vector((-normal.y, normal.x, 0.0))  # Z x n
    if projected.length < head_on < right.length:
        return right.normalized()
    return (projected if projected.length > LEAVING else normal.orthogonal()).normalized()
