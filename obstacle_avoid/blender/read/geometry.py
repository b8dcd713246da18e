"""Every placed mesh of the evaluated scene, with its owner and its role."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ...collision.meshes import Mesh, Piece
from ...maths.arrays import Array
from ..evaluation import evaluate, metre_of
from ..meshes import MeshReader, array_of
from ..properties import ACTOR_ROLES
from ..roles import Hierarchy, actor_of
from ..scenery_roles import SceneryRoles
from .limits import check_triangles, require_finite


class MeshInstance(NamedTuple):
    owner: Object  # for an instance, the object that places it
    instance: tuple[int, ...]
    piece: Piece


class GeometryCollector:
    def __init__(self, roles: SceneryRoles, meshes: MeshReader) -> None:
        self.roles, self.meshes = roles, meshes
        self._rigid: dict[Object, Mesh | None] = {}
        self._validated: set[Mesh] = set()

    def check_size(self) -> None:
        check_triangles(
            (owner, len(instance.object.data.loops) - 2 * len(instance.object.data.polygons))
            for owner, role, instance in self._instances()
            if role not in ACTOR_ROLES
        )

    def items(self, owners: Collection[Object] | None = None) -> Iterator[MeshInstance]:
        by_data: dict[int, Mesh | None] = {}
        for owner, role, instance in self._instances(owners):
            evaluated = instance.object
            key = evaluated.data.as_pointer()  # holds for this pass only
            if key not in by_data:
                by_data[key] = self.meshes.read(evaluated)
            if mesh := by_data[key]:
                identity = tuple(instance.persistent_id) if instance.is_instance else ()
                yield MeshInstance(owner, identity, self._piece(owner, mesh, instance.matrix_world, role))

    def items_of(self, owners: Collection[Object], deforming: Collection[Object]) -> Iterator[MeshInstance]:
        """As `items`, for calling on every frame: plain meshes are read directly, and rigid ones are read once."""
        depsgraph = evaluate()
        if instancers := {obj for obj in owners if not is_plain_mesh(obj)}:
            yield from self.items(instancers)
        for obj in owners:
            if obj not in instancers and not obj.hide_viewport:
                evaluated = obj.evaluated_get(depsgraph)
                if obj in deforming or obj not in self._rigid:
                    self._rigid[obj] = self.meshes.read(evaluated)
                if mesh := self._rigid[obj]:
                    yield MeshInstance(obj, (), self._piece(obj, mesh, evaluated.matrix_world, self.roles.role_of(obj)))

    def _piece(self, owner: Object, mesh: Mesh, matrix: Any, role: str) -> Piece:
        if mesh not in self._validated:
            require_finite(owner, mesh.vertices, "vertex")
            self._validated.add(mesh)
        return Piece(owner.name_full, mesh, require_finite(owner, array_of(matrix)), role)

    def _instances(self, owners: Collection[Object] | None = None) -> Iterator[tuple[Object, str, Any]]:
        """Yields owner, role and instance. Each instance is valid only until the next is requested."""
        instance: Any
        for instance in evaluate().object_instances:
            evaluated = instance.object
            # Curves and text are listed twice, and the second time as a mesh.
            if evaluated.type != "MESH" or not instance.show_self:
                continue
            instancer = instance.parent.original if instance.is_instance else None
            owner = instancer or evaluated.original
            if owners is None or owner in owners:
                role = self.roles.role_of(evaluated.original, instancer)
                if role != "IGNORE":
                    yield owner, role, instance


def is_plain_mesh(obj: Object) -> bool:
    may_instance = obj.is_instancer or any(modifier.type in {"NODES", "PARTICLE_SYSTEM"} for modifier in obj.modifiers)
    return obj.type == "MESH" and not may_instance


def models_of(items: list[MeshInstance]) -> dict[Object, list[Piece]]:
    """The pieces of each actor."""
    models: dict[Object, list[Piece]] = {}
    for item in items:
        if actor := actor_of(item.owner):
            models.setdefault(actor, []).append(item.piece)
    return models


def measure_models(scene: Scene, actors: list[Object]) -> Iterator[tuple[Object, Array, float]]:
    """Each actor with its model's points as they are now, and the length of a metre."""
    evaluate()
    hierarchy = Hierarchy(scene)
    members = {member for actor in actors for member in hierarchy.with_descendants(actor)}
    models = models_of(list(GeometryCollector(SceneryRoles(scene), MeshReader()).items(members)))
    return ((actor, points_of(models.get(actor, [])), metre_of(scene)) for actor in actors)


def points_of(pieces: list[Piece]) -> Array:
    points = [piece.world_vertices() for piece in pieces] or [np.empty((0, 3))]
    return np.concatenate(points) if len(points) > 1 else points[0]
