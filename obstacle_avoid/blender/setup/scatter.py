"""Scatter Agents: copies of actors on free ground, in the air or at entrances."""

from __future__ import annotations

import math
import zlib
from collections.abc import Iterator
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...collision.capsule import Capsule
from ...collision.clearance import UP, Clearance
from ...errors import SetupError
from ...maths.arrays import Array
from ..meshes import array_of
from ..properties import settings_of
from ..read.checks import check_settings
from ..read.fitting import yaw_of
from ..rigs.detection import model_matrix
from ..roles import Hierarchy
from ..write import records
from ..write.starts import has_own_transform_keys
from .areas import Area, spot_under
from .copies import duplicate, resize
from .standing import PlacedCapsule, read_capsules

TRIES_PER_COPY = 60
SPACING = 1.3  # times the sum of two radii


class Entrances(NamedTuple):
    """Copies appear at these objects, one after another, facing as they do."""

    objects: list[Object]
    first_frame: int
    last_frame: int


class Copy(NamedTuple):
    source: Object
    size: float
    feet: Array
    turn: float | None = None  # from the source's heading. None for any
    start_frame: int | None = None


def scatter(
    scene: Scene, sources: list[Object], count: int, where: Area | Entrances, size_variation: float = 0.0
) -> list[Object]:
    """Place `count` copies, taking the sources in turn. Each is larger or smaller by up to `size_variation`."""
    check_sources(sources)
    scenery, capsules = read_capsules(scene, sources)
    origin = scenery.origin
    random = generator_for(scene, sources)
    sizes = 1 + size_variation * random.uniform(-1, 1, count) if size_variation else np.ones(count)
    wanted = [(sources[number % len(sources)], size) for number, size in enumerate(sizes.tolist())]
    if isinstance(where, Entrances):
        planned = list(at_entrances(wanted, where, capsules, origin, random))
    else:
        planned = list(on_free_ground(wanted, where, capsules, origin, random))

    crowd, hierarchy = bpy.data.collections.new(f"{sources[0].name} Crowd"), Hierarchy(scene)
    scene.collection.children.link(crowd)
    models, copies = {source: hierarchy.with_descendants(source) for source in sources}, []
    for source, size, feet, turn, start_frame in planned:
        copies.append(copy := duplicate(models[source], crowd))
        angle = random.uniform(0, math.tau) if turn is None else turn
        move = Matrix.Translation(feet + origin) @ Matrix.Rotation(angle, 4, "Z") @ Matrix.Scale(size, 4)
        copy.matrix_world = move @ Matrix.Translation(-(capsules[source].feet + origin)) @ source.matrix_world
        resize(copy, size)
        if start_frame is not None:
            settings_of(copy).start_frame, settings_of(copy).hide_before_start = start_frame, True
    return copies


def check_sources(sources: list[Object]) -> None:
    for source in sources:
        if records.is_baked(source):
            raise SetupError(f'"{source.name}" is baked, so its copies would all play its keys. Press Clear first')
        check_settings(source)
    for obj in filter(has_own_transform_keys, sources):
        raise SetupError(f'"{obj.name}" has keys that would put all its copies in one place. Remove those first')


def generator_for(scene: Scene, sources: list[Object]) -> np.random.Generator:
    return np.random.default_rng([settings_of(scene).seed, zlib.crc32(sources[0].name.encode())])


def entrance_frames(count: int, first: int, last: int, random: np.random.Generator) -> list[int]:
    """Each has its share of the frames, and comes at a random moment of that."""
    shares = (np.arange(count) + random.uniform(size=count)) / count
    return (first + (shares * (last - first + 1)).astype(int)).tolist()


def on_free_ground(
    wanted: list[tuple[Object, float]],
    area: Area,
    capsules: dict[Object, PlacedCapsule],
    origin: Array,
    random: np.random.Generator,
) -> Iterator[Copy]:
    taken = np.vstack([capsule.discs for capsule in capsules.values()])
    for number, (source, size) in enumerate(wanted):
        body = scaled(capsules[source].body, size)
        for _ in range(TRIES_PER_COPY):
            place = area.propose(body, origin, random)
            if place and is_free(body, place):
                apart = np.linalg.norm(taken[:, :3] - place.foot[:3], axis=1)
                if (apart > SPACING * (taken[:, 3] + body.radius)).all():
                    break
        else:
            raise SetupError(
                f'There is free {"room" if body.flies else "ground"} for only {number} copies of "{source.name}" here. '
                "Lower the count, or enlarge the area"
            )
        taken = np.vstack([taken, (*place.foot[:3], body.radius)])
        yield Copy(source, size, np.array(place.foot[:3]), None if settings_of(source).role == "AGENT" else 0.0)


def at_entrances(
    wanted: list[tuple[Object, float]],
    entrances: Entrances,
    capsules: dict[Object, PlacedCapsule],
    origin: Array,
    random: np.random.Generator,
) -> Iterator[Copy]:
    frames = entrance_frames(len(wanted), entrances.first_frame, entrances.last_frame, random)
    doors = random.permutation(len(wanted)) % len(entrances.objects)
    for (source, size), frame, door in zip(wanted, frames, (entrances.objects[own] for own in doors)):
        body, matrix = scaled(capsules[source].body, size), array_of(door.matrix_world)
        place = spot_under(body, matrix[:3, 3] - origin)
        # A car's capsule is far wider than the car.
        if place is None or (place.clearance < 0 and settings_of(source).role == "AGENT"):
            raise SetupError(f'"{door.name}" has no room for "{source.name}" to stand. Move it onto free ground')
        turn = yaw_of(door, matrix) - yaw_of(source, model_matrix(source))
        yield Copy(source, size, np.array(place.foot[:3]), turn, frame)


def scaled(body: Capsule, size: float) -> Capsule:
    radius, height, step = body.radius * size, body.height * size, body.step_height * size
    return body if size == 1 else Capsule(body.terrain, radius, height, step, body.grounded, body.flies)


def is_free(body: Capsule, place: Clearance) -> bool:
    return place.clearance > 0 and place.lateral_clearance > body.radius / 3 and not is_inside_something(body, place)


def is_inside_something(body: Capsule, place: Clearance) -> bool:
    """Under the top of a solid, a ray going up meets a face from behind. A ceiling of any thickness faces down."""
    x, y, z = place.foot[:3]
    surfaces = body.terrain.walls, body.terrain.barriers, body.terrain.floors
    hits = [surface.ray((x, y, z + body.lower_cap), UP) for surface in surfaces]
    first = min((hit for hit in hits if hit[0]), key=lambda hit: hit[3], default=None)
    return first is not None and first[1].z > 0
