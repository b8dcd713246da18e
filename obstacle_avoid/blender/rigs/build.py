"""Building a car rig: a small armature with a body bone, and a hub and a wheel bone for each wheel."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...animation.car_rigs import BODY, FITTED, HUB, STEERING_WHEEL, WHEEL
from ...errors import SetupError
from ...maths.arrays import Array
from ..enums import AXES, ForwardAxis
from ..evaluation import evaluate
from ..overrides import collection_beside
from ..properties import FORMAT_VERSION, settings_of
from ..roles import is_trailer
from ..visibility import Visibility
from .detection import RIG_MARK
from .facing import forward_sign
from .notes import GUESSED, wheel_notes
from .parenting import attach_part, constrain_to_body, reparent
from .parts import Part, read_part
from .steering_wheel import column_of, find_steering_wheel, parts_under
from .wheels import Layout, find_layout

SHAPED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}


def detach_from_library(objects: list[Any]) -> list[str]:
    """An override cannot hold other bones or weights than its library does. Returns notes for the user."""
    linked = [obj for obj in objects if obj.override_library]
    for obj in linked:
        obj.make_local()
        obj.data = obj.data.copy()
    return [f'"{obj.name}" is now local, so that its wheels can differ from the library\'s' for obj in linked]


def parts_of(scene: Scene, objects: list[Object]) -> list[Part]:
    evaluate()
    shown = Visibility(scene).shown
    parts = [part for obj in objects if obj.type in SHAPED_TYPES and obj in shown and (part := read_part(obj))]
    if not parts or np.ptp(np.concatenate([part.points for part in parts]), axis=0).min() <= 0:
        raise SetupError(
            f'"{objects[0].name}" has no visible body to make a car of. '
            "Select the model's meshes, or make its instance real"
        )
    return parts


def new_rig(scene: Scene, members: list[Object], forward: ForwardAxis) -> Object:
    parts = parts_of(scene, members)
    layout = find_layout(parts)
    sign, is_sure = forward_sign(parts, layout)
    if forward != "AUTO":
        index, wanted = AXES[forward]
        if abs(layout.axes[1, index]) < 0.5:
            layout = find_layout(parts, axes=np.array([layout.axes[1], -layout.axes[0], layout.axes[2]]))
        sign, is_sure = int(np.sign(layout.axes[1, index] * wanted)), True
    rig = new_armature(scene, members[0], "Car", RIG_MARK, rig_matrix(layout, sign))
    _, length, height = (layout.high - layout.low).tolist()
    add_body(rig, members, Vector((0, 0, height / 3)), length / 4)
    settings_of(rig).steering_wheel = find_steering_wheel(members, parts, layout)
    settings_of(rig).rig_notes = "\n".join(([] if is_sure else [GUESSED]) + fit_wheels(rig, parts, layout))
    return rig


def rig_matrix(layout: Layout, sign: int) -> Matrix:
    """On the ground among the wheels, facing -Y. `sign` is that of the front along the layout."""
    hubs = np.array(
        [wheel.hub - (0, 0, wheel.radius) for wheel in layout.wheels]
        or [layout.low, np.append(layout.high[:2], layout.low[2])]
    )
    matrix = np.eye(4)
    matrix[:3, :3] = layout.axes.T * (-sign, -sign, 1)
    matrix[:3, 3] = (hubs.min(axis=0) + hubs.max(axis=0)) / 2 @ layout.axes
    return Matrix(matrix.tolist())


def new_armature(scene: Scene, beside: Object, name: str, mark: str, matrix: Matrix) -> Object:
    data: Any = bpy.data.armatures.new(name)
    data[mark], data.display_type = FORMAT_VERSION, "WIRE"
    rig = bpy.data.objects.new(name, data)
    collection_beside(beside, scene).objects.link(rig)
    rig.matrix_world, rig.show_in_front = matrix, True
    return rig


def add_body(rig: Object, members: list[Object], head: Vector, length: float) -> None:
    with edit_bones_of(rig) as bones:
        add_bone(bones, BODY, head, Vector((0, length, 0)))
    evaluate()
    with_armatures = {root_among(obj, members) for obj in members if obj.type == "ARMATURE"}
    for obj in members:
        if obj in with_armatures:
            constrain_to_body(obj, rig)
        elif obj.parent not in members:
            reparent(obj, rig, BODY)
    evaluate()


def root_among(obj: Object, members: list[Object]) -> Object:
    return root_among(obj.parent, members) if obj.parent and obj.parent in members else obj


def fit_wheels(rig: Object, parts: list[Part], layout: Layout) -> list[str]:
    """Replace the rig's wheel bones, and attach the parts to them. Returns notes for the user."""
    settings, shares = settings_of(rig), defaultdict[Part, dict[str, Array]](dict)
    in_hand = parts_under(settings.steering_wheel, parts) if settings.steering_wheel else []
    with edit_bones_of(rig) as bones:
        for bone in [bone for bone in bones if bone.name.startswith(FITTED)]:
            bones.remove(bone)
        for name, part, vertices in add_wheel_bones(bones, rig, layout):
            shares[part][name] = vertices
        if in_hand:
            to_rig, (middle, axis, radii) = rig.matrix_world.inverted(), column_of(in_hand)
            column = add_bone(
                bones, STEERING_WHEEL, to_rig @ Vector(middle), to_rig.to_3x3() @ Vector(axis * radii.max())
            )
            column.parent = bones[BODY]
    for bone in rig.pose.bones if rig.pose else ():
        bone.rotation_mode = "XYZ"
    evaluate()

    # The children of a mesh that is about to be skinned would not follow the body bone.
    for child in [child for part in shares for child in part.obj.children if len(shares[part]) > 1]:
        reparent(child, rig, BODY)
    notes = [note for part, bones in shares.items() for note in attach_part(part, bones, rig)]
    settings.wheels.clear()
    for obj in dict.fromkeys(
        max(w.spinning, key=lambda p: sum(map(len, w.spinning[p]))).obj for w in layout.wheels if w.spinning
    ):
        settings.wheels.add().object = obj
    if in_hand and settings.steering_wheel:
        reparent(settings.steering_wheel, rig, STEERING_WHEEL)
    evaluate()
    return [*notes, *wheel_notes(parts, layout, is_trailer(rig))]


def add_wheel_bones(bones: Any, rig: Object, layout: Layout) -> Iterator[tuple[str, Part, Array]]:
    """Yields each bone's name with the vertices of a part that it moves."""
    to_rig = rig.matrix_world.inverted() @ Matrix(layout.axes.T.tolist()).to_4x4()
    hubs, turn = [to_rig @ Vector(wheel.hub) for wheel in layout.wheels], to_rig.to_3x3()
    for wheel, hub in sorted(zip(layout.wheels, hubs), key=lambda pair: pair[1].y):
        side = "" if not wheel.side else "L" if hub.x > 0 else "R"
        name = ("F" if hub.y < -0.1 * max(other.y for other in hubs) else "R") + side
        radius, kingpin, axle = (
            wheel.radius * to_rig.median_scale,
            turn @ Vector(wheel.kingpin),
            turn @ Vector(wheel.axle),
        )
        steering = add_bone(bones, HUB + name, hub, kingpin.cross((1, 0, 0)).normalized() * radius / 2)
        steering.parent = bones[BODY] if is_trailer(rig) else None
        axle *= math.copysign(1, axle.x)
        behind = Vector((0, 0, 1)).cross(axle).normalized()
        spinning = add_bone(bones, WHEEL + steering.name.removeprefix(HUB), hub, behind * radius)
        spinning.align_roll(axle.cross(behind))
        spinning.parent = steering
        for bone, found in ((steering, wheel.steering), (spinning, wheel.spinning)):
            yield from ((bone.name, part, np.concatenate(vertices)) for part, vertices in found.items())


def add_bone(bones: Any, name: str, head: Vector, to_tail: Vector) -> Any:
    bone = bones.new(name)
    bone.head, bone.tail = head, head + to_tail
    return bone


@contextmanager
def edit_bones_of(rig: Any) -> Iterator[Any]:
    """Bones can be made in Edit Mode only. Afterwards the rig alone is selected, and active."""
    view_layer: Any = bpy.context.view_layer
    view_layer.update()
    for obj in list(view_layer.objects.selected):
        obj.select_set(False)
    rig.select_set(True)
    view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield rig.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")
