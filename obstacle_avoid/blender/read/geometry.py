"""Every placed mesh of the evaluated scene, with its owner and its role."""

from __future__ import annotations

from collections.abc import Collection, Generator, Iterator
from contextlib import closing
from functools import cache
from itertools import filterfalse
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...collision.meshes import Mesh, Piece
from ...maths.arrays import Array
from ..evaluation import evaluate, metre_of
from ..meshes import MeshReader, stacked
from ..properties import ACTOR_ROLES
from ..roles import Hierarchy, is_actor, unit_of
from ..scenery_roles import SceneryRoles
from .limits import MAX_NUMBER, check_animated_pieces, check_triangles, require_finite
from .pavings import is_paved, paving_of


class MeshInstance(NamedTuple):
    owner: Object  # for an instance, the object that places it
    piece: Piece


# An owner, which of its instances this is, and its mesh, role and matrix. A plain tuple, since there may be millions.
PlacedMesh = tuple[Object, tuple[int, ...], Mesh, str, Matrix]


class GeometryCollector:
    def __init__(self, roles: SceneryRoles, meshes: MeshReader) -> None:
        self.roles, self.meshes = roles, meshes
        self._rigid: dict[Object, Mesh | None] = {}
        self._is_plain = cache(is_plain_mesh)
        self._validated: set[Mesh] = set()

    def check_size(self) -> None:
        with closing(self._instances()) as instances:
            check_triangles(
                (owner, len((data := evaluated.data).loops) - 2 * len(data.polygons))
                for owner, role, _, evaluated in instances
                if role not in ACTOR_ROLES
            )

    def check_animated_size(self, owners: Collection[Object], frames: int) -> None:
        """As far as this frame tells, and without reading any mesh."""
        with closing(self._instances(owners)) as instances:
            check_animated_pieces((owner for owner, _, _, evaluated in instances if evaluated.data.polygons), frames)

    def items(self, owners: Collection[Object] | None = None) -> list[MeshInstance]:
        found = list(self._placed(owners))
        placed, paved = [own for own, _ in found], cache(is_paved)
        return [
            MeshInstance(
                owner, Piece(owner.name_full, mesh, matrix, role, paving_of(filter(paved, (source, owner)), matrix))
            )
            for ((owner, _, mesh, role, _), source), matrix in zip(found, checked_matrices(placed).astype(float))
        ]

    def placed_by(self, owners: Collection[Object], deforming: Collection[Object]) -> Iterator[PlacedMesh]:
        """For calling on every frame: plain meshes are read directly, and rigid ones are read once."""
        depsgraph = evaluate()
        if instancers := {obj for obj in owners if not self._is_plain(obj)}:
            yield from (own for own, _ in self._placed(instancers))
        for obj in owners:
            if obj not in instancers and not obj.hide_viewport:
                evaluated = obj.evaluated_get(depsgraph)
                if obj in deforming or obj not in self._rigid:
                    self._rigid[obj] = self._mesh_of(obj, evaluated)
                if mesh := self._rigid[obj]:
                    yield obj, (), mesh, self.roles.role_of(obj), evaluated.matrix_world.copy()

    def _placed(self, owners: Collection[Object] | None) -> Iterator[tuple[PlacedMesh, Object]]:
        """Each with the object that it is an instance of, or is."""
        by_data: dict[int, Mesh | None] = {}
        for owner, role, instance, evaluated in self._instances(owners):
            key = evaluated.data.as_pointer()  # holds for this pass only
            if key not in by_data:
                by_data[key] = self._mesh_of(owner, evaluated)
            if mesh := by_data[key]:
                identity = instance.persistent_id[:] if instance.is_instance else ()
                yield (owner, identity, mesh, role, instance.matrix_world.copy()), evaluated.original

    def _mesh_of(self, owner: Object, evaluated: Any) -> Mesh | None:
        mesh = self.meshes.read(evaluated)
        if mesh and mesh not in self._validated:
            require_finite(owner, mesh.vertices, "vertex")
            self._validated.add(mesh)
        return mesh

    def _instances(
        self, owners: Collection[Object] | None = None
    ) -> Generator[tuple[Object, str, Any, Any], None, None]:
        """Yields owner, role, instance and evaluated object. The last two hold only until the next are requested."""
        instances: Iterator[Any] = iter(evaluate().object_instances)
        try:
            for instance in instances:
                instancer = instance.parent.original if instance.is_instance else None
                owner = instancer or instance.object.original
                if owners is not None and owner not in owners:
                    continue
                evaluated = instance.object
                # Curves and text are listed twice, and the second time as a mesh.
                if evaluated.type == "MESH" and instance.show_self:
                    role = self.roles.role_of(evaluated.original, instancer)
                    if role != "IGNORE":
                        yield owner, role, instance, evaluated
        finally:  # Blender frees an object's list of instances only on reaching its end
            for instance in instances:
                if not instance.is_instance:
                    break


def checked_matrices(placed: list[PlacedMesh]) -> Array:
    matrices = stacked(own[-1] for own in placed)
    if not np.abs(matrices).max(initial=0) <= MAX_NUMBER:
        for own, matrix in zip(placed, matrices):
            require_finite(own[0], matrix)
    return matrices


def is_plain_mesh(obj: Object) -> bool:
    may_instance = obj.is_instancer or any(modifier.type in {"NODES", "PARTICLE_SYSTEM"} for modifier in obj.modifiers)
    return obj.type == "MESH" and not may_instance


class Models:
    """The pieces of each actor, and apart from those, of each trailer."""

    def __init__(self, items: list[MeshInstance]) -> None:
        self.pieces: dict[Object, list[Piece]] = {}
        for item in items:
            if unit := unit_of(item.owner):
                self.pieces.setdefault(unit, []).append(item.piece)
        self._trailers: dict[Object | None, list[Object]] = {}
        for trailer in filterfalse(is_actor, self.pieces):
            self._trailers.setdefault(trailer.parent, []).append(trailer)

    @classmethod
    def shown_now(cls, scene: Scene, actors: list[Object]) -> Models:
        evaluate()
        hierarchy = Hierarchy(scene)
        members = {member for actor in actors for member in hierarchy.with_descendants(actor)}
        return cls(GeometryCollector(SceneryRoles(scene), MeshReader()).items(members))

    def points(self, unit: Object) -> Array:
        return points_of(self.pieces.get(unit, []))

    def trailers(self, car: Object) -> dict[Object, Array]:
        """Each with its points."""
        return {own: self.points(own) for own in self._trailers.get(car, ())}


def measure_models(scene: Scene, actors: list[Object]) -> Iterator[tuple[Object, Array, float]]:
    """Each actor with its model's points as they are now, and the length of a metre."""
    models = Models.shown_now(scene, actors)
    return ((actor, models.points(actor), metre_of(scene)) for actor in actors)


def points_of(pieces: list[Piece]) -> Array:
    points = [piece.world_vertices() for piece in pieces] or [np.empty((0, 3))]
    return np.concatenate(points) if len(points) > 1 else points[0]
