"""Scatter Agents: copies of actors on free ground."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ..collision.body import UP, Spot
from ..collision.capsule import Capsule
from ..collision.scenery import Array
from ..errors import SetupError
from ..sim.shot import ActorSpec, AgentSpec, CarSpec, Shot
from ..sim.vectors import direction, random_offset
from . import records
from .reading import read
from .roles import Family, actors_in
from .settings import settings_of
from .steps import finished

TRIES_PER_COPY = 60
SPACING = 1.3  # times the sum of two radii


def scatter(scene: Scene, sources: list[Object], count: int, centre: Vector, radius: float) -> list[Object]:
    """Place `count` copies, taking the sources in turn, on the floor nearest to `centre` and within `radius` of it."""
    family = Family(scene)
    for source in sources:
        if records.is_baked(source):
            raise SetupError(f'"{source.name}" is baked, so its copies would all play its keys. Press Clear first')
    shot = finished(read(scene, actors_in(scene))).shot
    specs = {spec.name: spec for spec in (*shot.agents, *shot.cars)}
    taken = [(*centre_of(spec), radius_of(spec)) for spec in specs.values()]
    random = np.random.default_rng([settings_of(scene).seed, zlib.crc32(sources[0].name.encode())])
    middle, places = np.array(centre) - shot.scenery.origin, []
    bodies = {source: body_for(shot, specs[source.name_full]) for source in sources}
    for number in range(count):
        source = sources[number % len(sources)]
        spec, others = specs[source.name_full], np.array(taken)
        for spot in free_spots(bodies[source], middle, radius, random):
            apart = np.linalg.norm(others[:, :3] - spot.foot[:3], axis=1)
            if (apart > SPACING * (others[:, 3] + radius_of(spec))).all():
                taken.append((*spot.foot[:3], radius_of(spec)))
                places.append((source, centre_of(spec) + shot.scenery.origin, spot.foot[:3] + shot.scenery.origin))
                break
        else:
            raise SetupError(
                f'There is free ground for only {number} copies of "{source.name}" here. '
                "Lower the count, or enlarge the area"
            )

    crowd = bpy.data.collections.new(f"{sources[0].name} Crowd")
    scene.collection.children.link(crowd)
    models = {source: family.with_descendants(source) for source in sources}
    copies = []
    for source, old, new in places:
        copy = duplicate(models[source], crowd)
        turn = Matrix.Rotation(random.uniform(0, math.tau) if settings_of(source).role == "AGENT" else 0, 4, "Z")
        copy.matrix_world = Matrix.Translation(new) @ turn @ Matrix.Translation(-old) @ source.matrix_world
        copies.append(copy)
    return copies


def radius_of(spec: ActorSpec) -> float:
    if isinstance(spec, CarSpec):
        return math.hypot(spec.footprint.length / 2, spec.footprint.half_width)
    assert isinstance(spec, AgentSpec)
    return spec.radius


def centre_of(spec: ActorSpec) -> Array:
    ahead = spec.footprint.middle if isinstance(spec, CarSpec) else 0.0
    return spec.position + ahead * direction(spec.yaw)


def body_for(shot: Shot, spec: ActorSpec) -> Capsule:
    terrain = shot.scenery.terrain(spec.max_slope)
    if isinstance(spec, AgentSpec):
        return Capsule(terrain, spec.radius, spec.height, spec.step_height, spec.grounded, spec.flies)
    return Capsule(terrain, radius_of(spec), 0.0, 0.0, bool(terrain.floors), False)


def free_spots(body: Capsule, middle: Array, radius: float, random: np.random.Generator) -> Iterator[Spot]:
    for _ in range(TRIES_PER_COPY):
        offset = random_offset(random, radius)
        (x, y, z), distance = (middle + offset).tolist(), math.hypot(*offset)
        if body.grounded:
            # The floor below the centre's level, unless the ground has risen above it here.
            ground = body.terrain.ground(x, y, z + body.step, z - body.height - distance) or body.terrain.ground(
                x, y, z + distance, z
            )
            spot = ground and body.measure(ground)
        else:
            spot = body.stand(x, y, z)
        if spot and spot.gap > 0 and spot.side > body.radius / 3 and not is_inside_something(body, spot):
            yield spot


def is_inside_something(body: Capsule, spot: Spot) -> bool:
    """Under the top of a solid, a ray going up meets a face from behind. A ceiling of any thickness faces down."""
    x, y, z = spot.foot[:3]
    hits = [surface.ray((x, y, z + body.low), UP) for surface in body.terrain.surfaces]
    first = min((hit for hit in hits if hit[0]), key=lambda hit: hit[3], default=None)
    return first is not None and first[1].z > 0


def duplicate(members: list[Object], collection: Any) -> Any:
    """Copy a hierarchy, sharing its data. The first member is its root."""
    copies: dict[Any, Any] = {obj: obj.copy() for obj in members}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if original.parent in copies:
            inverse = original.matrix_parent_inverse.copy()
            copy.parent = copies[original.parent]
            copy.parent_type, copy.matrix_parent_inverse = original.parent_type, inverse
        users = [(modifier, "object") for modifier in copy.modifiers] + [
            (slot, "object") for slot in settings_of(copy).wheels
        ]
        constraints = [
            *copy.constraints,
            *(c for bone in (copy.pose.bones if copy.pose else ()) for c in bone.constraints),
        ]
        users += [(constraint, name) for constraint in constraints for name in ("target", "pole_target")]
        drivers = copy.animation_data.drivers if copy.animation_data else ()
        users += [
            (target, "id") for curve in drivers for variable in curve.driver.variables for target in variable.targets
        ]
        for user, name in users:
            if getattr(user, name, None) in copies:
                setattr(user, name, copies[getattr(user, name)])
    return copies[members[0]]
