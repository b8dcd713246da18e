"""Actors that are not being baked, as obstacles: a capsule or a box each, which moves as its keys do."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...animation.transforms import rotation_matrices
from ...collision.chassis import Footprint
from ...collision.forecast import box_mesh
from ...collision.meshes import Mesh
from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.transforms import composed
from ...maths.vectors import lengths
from ..conflicts import keyed_deltas
from ..evaluation import is_keyed, metre_of
from ..meshes import IDENTITY, array_of, digest_of
from ..properties import settings_of
from ..rigs.detection import root_bone
from ..transforms import local_transform, transform_paths
from ..write.baked_keys import baked_values
from ..write.records import plays_bake_alone
from .car_geometry import measure_car
from .fitting import agent_defaults, bounding_capsule
from .geometry import Models
from .presence import Presence
from .timeline import Timeline
from .trailers import baked_swings, measure_trailers

SIDES = 12  # of the prism that stands for a capsule
STANDING = 0.01  # radii per frame, under which an actor stands
EYE_TYPES = {"CAMERA", "LIGHT"}  # such a walker's capsule hangs below it


class Replay(NamedTuple):
    actor: Object
    mesh: Mesh
    matrices: Array  # a Series, which takes that mesh into the world
    is_hidden: Array | None
    middle: Array  # of the ground under it, in the mesh's space
    radius: float


def moves_by_its_bake(actor: Object) -> bool:
    """And by nothing else, so that it need not be played."""
    is_plain = not (actor.parent or actor.constraints or keyed_deltas(actor) or root_bone(actor))
    return is_plain and plays_bake_alone(actor) and not is_keyed(actor, "scale")


def baked_transform(actor: Object, frames: Array) -> tuple[Array, Array] | None:
    """The values of its location and its rotation."""
    location, rotation = (
        baked_values(actor, path, len(getattr(actor, path)), frames) for path in transform_paths(actor)
    )
    return None if location is None or rotation is None else (location, rotation)


class Replays:
    def __init__(
        self, actors: list[Object], played: Container[Object], models: Models, timeline: Timeline, presence: Presence
    ) -> None:
        """Those that were not `played` on the timeline are read from their bakes."""
        self._played, self._timeline, self._presence = played, timeline, presence
        self._frames = np.array(timeline.frames)
        self._all = [own for actor in actors for own in self._read(actor, models)]

    def __iter__(self) -> Iterator[Replay]:
        return iter(self._all)

    def stand_at(self, places: Array) -> Array | None:
        """By frame, whether any stands at a place, which is a Series. None if none ever does."""
        is_taken = np.zeros(len(self._timeline.frames), bool)
        for frames, middles, radius in self._standing:
            offsets = middles - (places if len(places) == 1 else places[frames])
            is_taken[frames] |= (lengths(offsets[:, :2]) < radius) & (np.abs(offsets[:, 2]) < 4 * radius)
        return is_taken if is_taken.any() else None

    @cached_property
    def _standing(self) -> list[tuple[Array, Array, float]]:
        found = []
        for own in self._all:
            middles = np.broadcast_to(own.matrices[:, :3] @ (*own.middle, 1), (len(self._timeline.frames), 3))
            stands = lengths(np.diff(middles, axis=0, append=middles[-1:])) < STANDING * own.radius
            frames = np.flatnonzero(stands if own.is_hidden is None else stands & ~own.is_hidden)
            found.append((frames, middles[frames], own.radius))
        return found

    def _read(self, actor: Object, models: Models) -> list[Replay]:
        points, matrices, hidden = models.points(actor), self._matrices(actor), self._presence.hidden_frames(actor)
        to_model = np.linalg.pinv(matrices[0])
        if settings_of(actor).role == "CAR" and len(points) and np.ptp(points, axis=0).min() > 0:
            car = measure_car(actor, points, matrices[0])
            found = [replayed_box(actor, car.footprint, matrices @ to_model @ car.frame, hidden)]
            for trailer in measure_trailers(actor, car, matrices[0], models.trailers(actor)):
                swings = baked_swings(trailer.binding.owner, self._frames)
                frames = trailer.binding.frames_from(found[0].matrices, swings)
                found.append(replayed_box(trailer.binding.owner, trailer.footprint, frames, hidden))
            return found
        bounds = bounding_capsule(actor, points, matrices[0], metre_of(self._timeline.scene))
        values, feet = agent_defaults(settings_of(actor), bounds), bounds.feet
        radius, height, drop = values["radius"], values["height"], 0.0
        if not bounds.has_shape:
            drop = height / 2 if settings_of(actor).movement == "FLY" else (height - radius) * (actor.type in EYE_TYPES)
        upright = composed(matrices[:, :3] @ (to_model @ (*feet, 1)) - (0, 0, drop), IDENTITY[:3, :3])
        return [Replay(actor, prism(radius, height), upright, hidden, np.zeros(3), radius)]

    def _matrices(self, actor: Object) -> Array:
        if actor in self._played or (keys := baked_transform(actor, self._frames)) is None:
            return self._timeline.matrices(actor)
        local = local_transform(actor)
        linear = array_of(local.delta_rotation) @ rotation_matrices(local.rotation_mode, keys[1]) * local.scale
        return composed(keys[0] + local.delta_location, linear)


def replayed_box(owner: Object, size: Footprint, frames: Array, is_hidden: Array | None) -> Replay:
    return Replay(owner, box_mesh(size), frames, is_hidden, np.array([size.middle, 0, 0]), size.half_width)


@lru_cache
def prism(radius: float, height: float) -> Mesh:
    """Round a capsule that stands on the origin."""
    ring = ufuncs.exp(2j * np.pi * np.arange(SIDES) / SIDES) * radius / math.cos(math.pi / SIDES)
    vertices = np.column_stack([np.tile(ring.real, 2), np.tile(ring.imag, 2), np.repeat((0, height), SIDES)])
    return Mesh(vertices.astype("f4"), prism_triangles(), digest_of(vertices.astype("f4"), prism_triangles()))


@cache
def prism_triangles() -> Array:
    sides = [(a, b, b + SIDES, a, b + SIDES, a + SIDES) for a in range(SIDES) for b in [(a + 1) % SIDES]]
    caps = [(0, a + 1, a, SIDES, SIDES + a, SIDES + a + 1) for a in range(1, SIDES - 1)]
    return np.array(sides + caps, "i4").reshape(-1, 3)
