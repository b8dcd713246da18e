"""What stands in the scene on its first frame, for placing new things clear of it."""

from __future__ import annotations

import math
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

DISCS = 8  # for a car or a trailer


class PlacedCapsule(NamedTuple):
    """An actor on the first frame. A car's capsule goes round its trailers too."""

    feet: Array  # relative to the scenery's origin
    body: Capsule
    discs: Array  # rows of x, y, z and radius, likewise, that cover the ground which it takes up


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
            capsules = {obj: placed_capsule(obj, models, scenery, metre) for obj in actors}
            for source in sources:
                check_transform(source)
                check_radius(source, capsules[source].body.radius, capsules[source].body.height)
    return scenery, capsules


def placed_capsule(actor: Object, models: Models, scenery: Scenery, metre: float) -> PlacedCapsule:
    units, settings = {actor: models.points(actor)} | models.trailers(actor), settings_of(actor)
    bounds = bounding_capsule(actor, np.vstack(list(units.values())), model_matrix(actor), metre)
    terrain, feet = scenery.terrain(settings.max_slope), bounds.feet - scenery.origin
    if settings.role == "CAR":
        discs = [discs_along(points - scenery.origin) for points in units.values() if len(points)]
        body = Capsule(terrain, bounds.radius, 0.0, 0.0, bool(terrain.floors), False)
        return PlacedCapsule(feet, body, np.vstack(discs or [np.append(feet, body.radius)]))
    values, flies = agent_defaults(settings, bounds), settings.movement == "FLY"
    level = None if flies else ground_level(terrain, feet, bounds, values)
    body = Capsule(terrain, values["radius"], values["height"], values["step_height"], level is not None, flies)
    feet = feet if level is None else np.append(feet[:2], level)
    return PlacedCapsule(feet, body, np.array([(*feet, body.radius)]))


def discs_along(points: Array) -> Array:
    """In a row along the axis in which some points spread most. One disc round a lorry would close the next street."""
    plan = points[:, :2]
    axes = np.linalg.eigh(np.cov(plan.T))[1]
    low, high = (plan @ axes).min(axis=0), (plan @ axes).max(axis=0)
    step = (high[1] - low[1]) / DISCS
    centres = np.column_stack([np.full(DISCS, (low[0] + high[0]) / 2), low[1] + step * (np.arange(DISCS) + 0.5)])
    rest = points[:, 2].min(), math.hypot(high[0] - low[0], step) / 2
    return np.column_stack([centres @ axes.T, np.tile(rest, (DISCS, 1))])
