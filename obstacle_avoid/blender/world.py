"""Casts against a scene, for scripts."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ..collision.casts import CastHit, cast_capsule, cast_ray
from ..collision.terrain import Scenery
from .evaluation import evaluate, in_scene, metre_of
from .properties import ACTOR_ROLES
from .read import cache
from .read.geometry import GeometryCollector
from .roles import actors_in
from .scenery_roles import SceneryRoles


@dataclass(frozen=True)
class Hit:
    position: Vector
    normal: Vector  # faces the caster
    distance: float  # how far the ray or the capsule travelled
    object: Object


class World:
    """A snapshot of the scenery on the current frame, in world space. Actors are not part of it."""

    def __init__(self, scenery: Scenery, owners: list[Object]) -> None:
        self._origin, self._surfaces, self._owners = scenery.origin, scenery.terrain().surfaces, owners

    @classmethod
    def from_scene(cls, scene: Scene) -> World:
        with in_scene(scene):
            evaluate()
            collector = GeometryCollector(SceneryRoles(scene), cache.mesh_reader())
            with collector.roles.revealed():
                collector.check_size()
                items = [item for item in collector.items() if item.piece.role not in ACTOR_ROLES]
        return cls(
            cache.scenery_of([item.piece for item in items], actors_in(scene), metre_of(scene)),
            [item.owner for item in items],
        )

    def ray_cast(self, origin: Sequence[float], direction: Sequence[float], distance: float) -> Hit | None:
        return self._hit(cast_ray(self._surfaces, self._local(origin, "origin"), heading(direction), reach(distance)))

    def capsule_cast(
        self,
        point1: Sequence[float],
        point2: Sequence[float],
        radius: float,
        direction: Sequence[float],
        distance: float,
    ) -> Hit | None:
        """The points are the centres of the caps. A contact that is being left is no hit."""
        if not 0 < radius < math.inf:
            raise ValueError(f"radius must be a finite number above zero, not {radius!r}")
        caps = self._local(point1, "point1"), self._local(point2, "point2")
        return self._hit(cast_capsule(self._surfaces, *caps, radius, heading(direction), reach(distance)))

    def _local(self, point: Sequence[float], name: str) -> Vector:
        return Vector(triple(point, name) - self._origin)

    def _hit(self, contact: CastHit | None) -> Hit | None:
        if contact is None:
            return None
        owner = self._owners[contact.surface.owners[contact.face]]
        return Hit(Vector(self._origin + contact.position[:]), contact.normal, contact.distance, owner)


def triple(values: Sequence[float], name: str) -> np.ndarray:
    """BVHTree would take a NaN for free space."""
    array = np.array(tuple(values), float)
    if array.shape != (3,) or not np.isfinite(array).all():
        raise ValueError(f"{name} must be three finite numbers, not {values!r}")
    return array


def heading(direction: Sequence[float]) -> Vector:
    array = triple(direction, "direction")
    if not array.any():
        raise ValueError("direction must not be zero")
    return Vector(array / np.abs(array).max()).normalized()


def reach(distance: float) -> float:
    if not 0 <= distance < math.inf:
        raise ValueError(f"distance must be a finite number, zero or more, not {distance!r}")
    return float(distance)
