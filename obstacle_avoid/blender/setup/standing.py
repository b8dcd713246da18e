"""What stands in the scene on its first frame, for placing new things clear of it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...collision.capsule import Capsule
from ...collision.terrain import Scenery
from ...maths.arrays import Array
from .. import changes
from ..evaluation import evaluate, in_scene, metre_of, playhead_kept
from ..properties import ACTOR_ROLES, settings_of
from ..read import cache
from ..read.agents import ground_level
from ..read.checks import check_radius, check_transform
from ..read.fitting import agent_defaults, bounding_capsule
from ..read.geometry import GeometryCollector, Models
from ..rigs.detection import model_matrix
from ..roles import is_actor
from ..scenery_roles import SceneryRoles


class PlacedCapsule(NamedTuple):
    """An actor on the first frame. A car counts as the capsule round it and its trailers."""

    feet: Array  # relative to the scenery's origin
    body: Capsule


def read_capsules(scene: Scene, sources: list[Object]) -> tuple[Scenery, dict[Object, PlacedCapsule]]:
    """The scenery, and every actor's place. Goals do not matter, so they need not be set yet."""
    with in_scene(scene):
        evaluate()
        collector = GeometryCollector(SceneryRoles(scene, sources), cache.mesh_reader())
        with changes.ignored(), playhead_kept(scene), collector.roles.revealed():
            scene.frame_set(scene.frame_start)
            collector.check_size()
            items, actors = collector.items(), list(filter(is_actor, collector.roles.objects))
            models, metre = Models(items), metre_of(scene)
            scenery = cache.scenery_of(
                [item.piece for item in items if item.piece.role not in ACTOR_ROLES], actors, metre
            )
            points = {obj: np.vstack([models.points(obj), *models.trailers(obj).values()]) for obj in actors}
            capsules = {obj: placed_capsule(obj, points[obj], scenery, metre) for obj in actors}
            for source in sources:
                check_transform(source)
                check_radius(source, capsules[source].body.radius, capsules[source].body.height)
    return scenery, capsules


def placed_capsule(actor: Object, points: Array, scenery: Scenery, metre: float) -> PlacedCapsule:
    settings, bounds = settings_of(actor), bounding_capsule(actor, points, model_matrix(actor), metre)
    terrain, feet = scenery.terrain(settings.max_slope), bounds.feet - scenery.origin
    if settings.role == "CAR":
        return PlacedCapsule(feet, Capsule(terrain, bounds.radius, 0.0, 0.0, bool(terrain.floors), False))
    values, flies = agent_defaults(settings, bounds), settings.movement == "FLY"
    level = None if flies else ground_level(terrain, feet, bounds, values)
    body = Capsule(terrain, values["radius"], values["height"], values["step_height"], level is not None, flies)
    return PlacedCapsule(feet if level is None else np.append(feet[:2], level), body)
