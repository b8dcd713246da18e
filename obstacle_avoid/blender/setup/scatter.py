"""Scatter Agents: copies of actors on free ground."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...collision.capsule import Capsule
from ...collision.clearance import UP, Clearance
from ...collision.terrain import Scenery
from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.vectors import random_offset
from .. import changes
from ..evaluation import evaluate, in_scene, metre_of, playhead_kept
from ..overrides import local_copy
from ..properties import ACTOR_ROLES, settings_of
from ..read import cache
from ..read.agents import ground_level
from ..read.checks import check_radius, check_settings, check_transform
from ..read.fitting import agent_defaults, bounding_capsule
from ..read.geometry import GeometryCollector, models_of, points_of
from ..rigs.detection import model_matrix
from ..roles import Hierarchy, is_actor
from ..scenery_roles import SceneryRoles
from ..write import records

TRIES_PER_COPY = 60
SPACING = 1.3  # times the sum of two radii


class PlacedCapsule(NamedTuple):
    """An actor on the first frame. A car counts as the capsule round it."""

    feet: Array  # relative to the scenery's origin
    body: Capsule


def scatter(scene: Scene, sources: list[Object], count: int, centre: Vector, radius: float) -> list[Object]:
    """Place `count` copies, taking the sources in turn, on the floor nearest to `centre` and within `radius` of it."""
    hierarchy = Hierarchy(scene)
    for source in sources:
        if records.is_baked(source):
            raise SetupError(f'"{source.name}" is baked, so its copies would all play its keys. Press Clear first')
        check_settings(source)
    origin, capsules = read_capsules(scene, sources)
    taken = [(*feet, body.radius) for feet, body in capsules.values()]
    random = np.random.default_rng([settings_of(scene).seed, zlib.crc32(sources[0].name.encode())])
    middle, places = np.array(centre) - origin, []
    for number in range(count):
        source = sources[number % len(sources)]
        (feet, body), others = capsules[source], np.array(taken)
        for place in free_places(body, middle, radius, random):
            apart = np.linalg.norm(others[:, :3] - place.foot[:3], axis=1)
            if not (apart <= SPACING * (others[:, 3] + body.radius)).any():
                taken.append((*place.foot[:3], body.radius))
                places.append((source, feet + origin, place.foot[:3] + origin))
                break
        else:
            raise SetupError(
                f'There is free ground for only {number} copies of "{source.name}" here. '
                "Lower the count, or enlarge the area"
            )

    crowd = bpy.data.collections.new(f"{sources[0].name} Crowd")
    scene.collection.children.link(crowd)
    models = {source: hierarchy.with_descendants(source) for source in sources}
    copies = []
    for source, old, new in places:
        copy = duplicate(models[source], crowd)
        turn = Matrix.Rotation(random.uniform(0, math.tau) if settings_of(source).role == "AGENT" else 0, 4, "Z")
        copy.matrix_world = Matrix.Translation(new) @ turn @ Matrix.Translation(-old) @ source.matrix_world
        copies.append(copy)
    return copies


def read_capsules(scene: Scene, sources: list[Object]) -> tuple[Array, dict[Object, PlacedCapsule]]:
    """The scenery's origin, and every actor's place. Goals do not matter, so they need not be set yet."""
    with in_scene(scene):
        evaluate()
        collector = GeometryCollector(SceneryRoles(scene, sources), cache.mesh_reader())
        with changes.ignored(), playhead_kept(scene), collector.roles.revealed():
            scene.frame_set(scene.frame_start)
            collector.check_size()
            items, actors = collector.items(), list(filter(is_actor, collector.roles.objects))
            scenery = cache.scenery_of(
                [item.piece for item in items if item.piece.role not in ACTOR_ROLES], actors, metre_of(scene)
            )
            models = models_of(items)
            capsules = {
                obj: placed_capsule(obj, points_of(models.get(obj, [])), scenery, metre_of(scene)) for obj in actors
            }
            for source in sources:
                check_transform(source)
                check_radius(source, capsules[source].body.radius, capsules[source].body.height)
    return scenery.origin, capsules


def placed_capsule(actor: Object, points: Array, scenery: Scenery, metre: float) -> PlacedCapsule:
    settings, bounds = settings_of(actor), bounding_capsule(actor, points, model_matrix(actor), metre)
    terrain, feet = scenery.terrain(settings.max_slope), bounds.feet - scenery.origin
    if settings.role == "CAR":
        return PlacedCapsule(feet, Capsule(terrain, bounds.radius, 0.0, 0.0, bool(terrain.floors), False))
    values, flies = agent_defaults(settings, bounds), settings.movement == "FLY"
    level = None if flies else ground_level(terrain, feet, bounds, values)
    body = Capsule(terrain, values["radius"], values["height"], values["step_height"], level is not None, flies)
    return PlacedCapsule(feet if level is None else np.append(feet[:2], level), body)


def free_places(body: Capsule, middle: Array, radius: float, random: np.random.Generator) -> Iterator[Clearance]:
    for _ in range(TRIES_PER_COPY):
        offset = random_offset(random, radius)
        (x, y, z), distance = (middle + offset).tolist(), math.hypot(*offset)
        if body.grounded:
            # The floor below the centre's level, unless the ground has risen above it here.
            ground = body.terrain.ground(x, y, z + body.step_height, z - body.height - distance) or body.terrain.ground(
                x, y, z + distance, z
            )
            place = ground and body.measure(ground)
        else:
            place = body.stand(x, y, z)
        if (
            place
            and place.clearance > 0
            and place.lateral_clearance > body.radius / 3
            and not is_inside_something(body, place)
        ):
            yield place


def is_inside_something(body: Capsule, place: Clearance) -> bool:
    """Under the top of a solid, a ray going up meets a face from behind. A ceiling of any thickness faces down."""
    x, y, z = place.foot[:3]
    surfaces = body.terrain.walls, body.terrain.barriers, body.terrain.floors
    hits = [surface.ray((x, y, z + body.lower_cap), UP) for surface in surfaces]
    first = min((hit for hit in hits if hit[0]), key=lambda hit: hit[3], default=None)
    return first is not None and first[1].z > 0


def duplicate(members: list[Object], collection: Any) -> Any:
    """Copy a hierarchy, sharing its data. The first member is its root."""
    copies: dict[Object, Object] = {obj: local_copy(obj) for obj in members}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if original.parent in copies:
            inverse = original.matrix_parent_inverse.copy()
            copy.parent = copies[original.parent]
            copy.parent_type, copy.matrix_parent_inverse = original.parent_type, inverse
        users: list[tuple[Any, str]] = [(modifier, "object") for modifier in copy.modifiers] + [
            (slot, "object") for slot in settings_of(copy).wheels
        ]
        constraints = [
            *copy.constraints,
            *(c for bone in (copy.pose.bones if copy.pose else ()) for c in bone.constraints),
        ]
        users += [(constraint, name) for constraint in constraints for name in ("target", "pole_target")]
        drivers: Any = copy.animation_data.drivers if copy.animation_data else ()
        users += [
            (target, "id") for curve in drivers for variable in curve.driver.variables for target in variable.targets
        ]
        for user, name in users:
            if getattr(user, name, None) in copies:
                setattr(user, name, copies[getattr(user, name)])
    return copies[members[0]]
