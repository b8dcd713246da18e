"""An armature's bones, and what Blender shows when they are posed."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...animation.characters.clips import Posed
from ...animation.characters.skeleton import Bone, Poses
from ...animation.transforms import rest_value
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ...maths.vectors import lengths, normalize
from .. import snapshots
from ..evaluation import evaluate
from ..meshes import array_of, column, vertices_of
from ..overrides import briefly_editable
from ..roles import Hierarchy
from ..visibility import Visibility

MAX_POINTS = 12_000  # of a skin, that are followed
CHANNELS = {"location": 3, "rotation_quaternion": 4, "rotation_euler": 3, "rotation_axis_angle": 4, "scale": 3}
NUDGE = 0.02  # of the armature's size, by which a bone is moved to see what follows it


def armature_of(actor: Object, hierarchy: Hierarchy) -> Object | None:
    """The one with the most bones, since a prop may have one too."""
    found: list[Any] = [obj for obj in hierarchy.with_descendants(actor) if obj.type == "ARMATURE"]
    return max(found, key=lambda own: len(own.data.bones), default=None)


def skins_of(armature: Object, members: list[Object], shown: set[Object]) -> list[Object]:
    carried = [obj for obj in members if obj.type == "MESH" and obj in shown]
    if not any(obj.find_armature() == armature for obj in carried):  # a puppet of rigid parts
        return carried
    return [obj for obj in carried if obj.find_armature() == armature or (obj.parent == armature and obj.parent_bone)]


def shown_objects() -> set[Object]:
    return Visibility(bpy.context.scene).shown  # type: ignore[arg-type]


def bones_of(armature: Any) -> list[Bone]:
    """In the order of its pose."""
    found: dict[str, Bone] = {}
    for own in sorted(armature.pose.bones, key=lambda own: len(own.parent_recursive)):
        bone, parent = own.bone, own.parent and found[own.parent.name]
        rest = array_of(bone.parent.matrix_local.inverted() @ bone.matrix_local if parent else bone.matrix_local)
        axes = np.eye(3) if bone.use_local_location else rest[:3, :3].T
        is_constrained = any(each.enabled and each.influence for each in own.constraints)
        found[own.name] = Bone(
            own.name, own.path_from_id(), parent, rest, axes, own.rotation_mode, bone.use_connect, is_constrained
        )
    return [found[own.name] for own in armature.pose.bones]


class Poser:
    """Every method leaves the armature as it was. With no skin, the ends of the bones stand for one."""

    def __init__(self, armature: Object, skins: list[Object]) -> None:
        self.armature: Any = armature
        self.bones, self.skins = bones_of(armature), skins
        self.roots = [bone for bone in self.bones if bone.parent is None and not bone.is_constrained]

    def posed(self, poses: Poses) -> Posed:
        matrices, points = [], []
        present = {name: column(self.armature.pose.bones, name, "f4", width) for name, width in CHANNELS.items()}
        count = len(next(iter(poses.values())))
        tables = {name: np.tile(rows, (count, 1, 1)) for name, rows in present.items()}
        for index, bone in enumerate(self.bones):
            for path in poses.keys() & bone.paths:
                tables[path.rpartition(".")[2]][:, index] = poses[path]
        try:
            for number in range(count):
                self._show({name: rows[number] for name, rows in tables.items()})
                matrices.append(self._matrices())
                points.append(self._points(matrices[-1]))
        finally:
            self._show(present)
        return Posed(dict(zip(self.bones, np.array(matrices).swapaxes(0, 1))), np.array(points))

    @cached_property
    def at_rest(self) -> Posed:
        return self.posed({path: np.array([rest_value(path)], float) for bone in self.bones for path in bone.paths})

    def controls(self, poses: Poses, control: Bone, foot: Bone, others: Sequence[Bone]) -> bool:
        """Whether raising a bone from the first of some poses moves a foot with it, and none of the others."""
        first, path = {path: rows[[0, 0]] for path, rows in poses.items()}, control.paths[0]
        before = self.posed({path: rows[:1] for path, rows in first.items()}).matrices
        heads = np.array([own[0, :3, 3] for own in before.values()])
        # Toward the middle of the body, since a straight leg cannot follow any further out.
        nudge = NUDGE * np.ptp(heads, axis=0).max() * normalize(heads.mean(axis=0) - before[foot][0, :3, 3])
        location = first.get(path, np.tile(snapshots.value_at(self.armature, path), (2, 1)))
        axes = (before[control.parent][0] @ control.rest if control.parent else control.rest)[:3, :3]
        first[path] = location + np.array([np.zeros(3), np.linalg.solve(axes @ control.location_axes, nudge)])
        moves = {bone: matrix[1, :3, 3] - matrix[0, :3, 3] for bone, matrix in self.posed(first).matrices.items()}
        return bool(
            max(lengths(moves[foot] - nudge), *(lengths(moves[other]) for other in others)) < lengths(nudge) / 4
        )

    @cached_property
    def owners(self) -> list[Bone | None]:
        """For each point, the bone that moves it most."""
        by_name, depsgraph = {bone.name: bone for bone in self.bones}, evaluate()
        if not self.skins:
            return [*self.bones, *self.bones]
        deforming = {bone.name: by_name[bone.name] for bone in self.armature.data.bones if bone.use_deform}
        found: list[Bone | None] = []
        for skin in self.skins:
            groups, whole = [deforming.get(group.name) for group in skin.vertex_groups], by_name.get(skin.parent_bone)
            data: Any = skin.evaluated_get(depsgraph).data
            for vertex in data.vertices[:][:: self._spacing]:
                weights = [(group.weight, group.group) for group in vertex.groups if groups[group.group]]
                found.append(groups[max(weights)[1]] if weights and skin.find_armature() else whole)
        return found

    @cached_property
    def _spacing(self) -> int:
        meshes: list[Any] = [skin.evaluated_get(evaluate()).data for skin in self.skins]
        return sum(len(mesh.vertices) for mesh in meshes) // MAX_POINTS + 1

    def _matrices(self) -> Array:
        bones = self.armature.evaluated_get(evaluate()).pose.bones
        return column(bones, "matrix", "f4", 16).reshape(-1, 4, 4).swapaxes(1, 2).astype(float)

    def _points(self, matrices: Array) -> Array:
        if not self.skins:
            ends = np.array([[bone.bone.length] for bone in self.armature.pose.bones]) * matrices[:, :3, 1]
            return np.vstack([matrices[:, :3, 3], matrices[:, :3, 3] + ends])
        depsgraph = evaluate()
        to_armature = self.armature.evaluated_get(depsgraph).matrix_world.inverted_safe()
        shown: list[Any] = [skin.evaluated_get(depsgraph) for skin in self.skins]
        parts = ((array_of(to_armature @ own.matrix_world), vertices_of(own.data)[:: self._spacing]) for own in shown)
        return np.concatenate([transformed(*part) for part in parts], dtype="f4")

    def _show(self, channels: dict[str, Array]) -> None:
        """Setting a bone's property would have Blender evaluate every copy of the armature again."""
        with briefly_editable(self.armature):
            for name, rows in channels.items():
                self.armature.pose.bones.foreach_set(name, rows.ravel())
        self.armature.update_tag(refresh={"OBJECT"})
