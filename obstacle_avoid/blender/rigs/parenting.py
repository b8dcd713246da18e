"""Parenting or skinning a model's parts to a rig's bones, without moving them."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...animation.car_rigs import BODY, FITTED
from ...maths.arrays import Array
from ...maths.transforms import transformed
from .. import compat
from ..conflicts import TRANSFORM_PATHS
from ..evaluation import evaluate
from ..meshes import array_of, vertices_of
from .parts import Part

MODIFIER = "Obstacle Avoid Car"


def reparent(obj: Object, rig: Any, bone: str = "") -> None:
    """Change an object's parent through its parent inverse, so that its channels and their keys stay valid."""
    holder = rig.matrix_world.copy()
    if bone:
        rest = rig.data.bones[bone]
        holder = holder @ rest.matrix_local @ Matrix.Translation((0, rest.length, 0))
    space = obj.matrix_world @ obj.matrix_basis.inverted_safe() if obj.parent else Matrix.Identity(4)
    obj.parent, obj.parent_type, obj.parent_bone = rig, "BONE" if bone else "OBJECT", bone
    obj.matrix_parent_inverse = holder.inverted() @ space


def constrain_to_body(obj: Any, rig: Object) -> None:
    """For what holds an armature, since Blender cannot import an FBX file that has one under a bone."""
    reparent(obj, rig)
    constraint = obj.constraints.new("ARMATURE")
    constraint.name, target = MODIFIER, constraint.targets.new()
    target.target, target.subtarget = rig, BODY


def attach_part(part: Part, bones: dict[str, Array], rig: Object) -> list[str]:
    """Give each bone its vertices of a part, and the body the rest. Returns notes for the user."""
    obj: Any = part.obj
    notes = stop_own_animation(obj)
    detach_old_armature(part)
    if len(bones) == 1 and len(next(iter(bones.values()))) == len(part.solid()):
        reparent(obj, rig, next(iter(bones)))
        return notes
    if obj.type != "MESH":
        return [*notes, f'"{obj.name}" holds wheels but is no mesh. Convert it, then press Refit Wheels']
    if obj.data.users > 1 or obj.data.library:
        obj.data = obj.data.copy()  # vertex groups live in the mesh, which other wheels or cars may share
    if len(obj.data.vertices) != len(part.points):
        notes.append(apply_modifiers(obj))
    bones[BODY] = np.setdiff1d(np.arange(len(part.points)), np.concatenate(list(bones.values())))
    for name, vertices in bones.items():
        if name in obj.vertex_groups:
            obj.vertex_groups[name].name = f"{name} (own)"
        obj.vertex_groups.new(name=name).add(vertices.tolist(), 1.0, "REPLACE")
    reparent(obj, rig)
    obj.modifiers.new(MODIFIER, "ARMATURE").object = rig
    return notes


def detach_part(obj: Any, rig: Any) -> None:
    """Parent a part that was attached to wheel bones to the body again."""
    if modifier := obj.modifiers.get(MODIFIER):
        obj.modifiers.remove(modifier)
        for group in [group for group in obj.vertex_groups if group.name in rig.data.bones]:
            obj.vertex_groups.remove(group)
    is_on_body = MODIFIER in obj.constraints or (obj.parent_bone and not obj.parent_bone.startswith(FITTED))
    if obj.parent == rig and not is_on_body:
        reparent(obj, rig, BODY)


def stop_own_animation(obj: Any) -> list[str]:
    """A wheel with keys of its own would spin twice."""
    animation = obj.animation_data
    curves = compat.curves_of(animation.action, compat.slot_handle(animation)) if animation else ()
    if not any(curve.data_path in TRANSFORM_PATHS for curve in curves):
        return []
    action = animation.action
    action.use_fake_user, animation.action = True, None
    for track in animation.nla_tracks:
        track.mute = True
    return [f'"{obj.name}" no longer plays "{action.name}", which is kept in the file']


def detach_old_armature(part: Part) -> None:
    """Exporters take one armature per mesh, so an earlier one is detached if it deforms nothing. Its weights stay."""
    obj: Any = part.obj
    skins = [modifier for modifier in obj.modifiers if modifier.type == "ARMATURE" and modifier.show_viewport]
    if not skins or len(obj.data.vertices) != len(part.points):
        return
    undeformed = transformed(array_of(obj.matrix_world), vertices_of(obj.data))
    if np.abs(undeformed - part.points).max() > 1e-4 * np.ptp(part.points, axis=0).max():
        return
    for modifier in skins:
        if obj.override_library:  # it cannot lose a modifier that its library has
            modifier.object = None
        else:
            obj.modifiers.remove(modifier)


def apply_modifiers(obj: Any) -> str:
    """A mirrored or arrayed axle has no vertices of its own for the far wheel. The old mesh is kept."""
    old, depsgraph = obj.data, evaluate()
    old.use_fake_user = True
    obj.data = bpy.data.meshes.new_from_object(
        obj.evaluated_get(depsgraph), preserve_all_data_layers=True, depsgraph=depsgraph
    )
    for modifier in obj.modifiers:
        modifier.show_viewport = modifier.show_render = False
    return f'"{obj.name}" uses a copy of "{old.name}" with its modifiers applied, so that each wheel can turn'
