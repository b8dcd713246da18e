"""Building a car rig: a small armature with a body bone, and a hub and a wheel bone for each wheel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...animation.car_rigs import BODY, HUB, WHEEL
from ...errors import SetupError
from ...maths.arrays import Array
from ..enums import AXES, ForwardAxis
from ..evaluation import evaluate
from ..overrides import collection_beside
from ..properties import FORMAT_VERSION, settings_of
from ..visibility import Visibility
from .detection import RIG_MARK
from .facing import forward_sign
from .parenting import attach_part, reparent
from .parts import Part, read_part
from .wheels import Layout, find_layout

SHAPED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}
GUESSED = "The front is a guess. If it is wrong, press Flip Direction"
NO_WHEELS = "No separate wheels were found, so the car drives as one body"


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

    hubs = np.array(
        [wheel.hub - (0, 0, wheel.radius) for wheel in layout.wheels]
        or [layout.low, np.append(layout.high[:2], layout.low[2])]
    )
    matrix = np.eye(4)
    matrix[:3, :3] = layout.axes.T * (-sign, -sign, 1)
    matrix[:3, 3] = (hubs.min(axis=0) + hubs.max(axis=0)) / 2 @ layout.axes

    data: Any = bpy.data.armatures.new("Car")
    data[RIG_MARK], data.display_type = FORMAT_VERSION, "WIRE"
    rig = bpy.data.objects.new("Car", data)
    collection_beside(members[0], scene).objects.link(rig)
    rig.matrix_world, rig.show_in_front = Matrix(matrix.tolist()), True
    _, length, height = (layout.high - layout.low).tolist()
    with editing(rig) as bones:
        add_bone(bones, BODY, Vector((0, 0, height / 3)), length / 4)
    evaluate()
    for obj in members:
        if obj.parent not in members:
            reparent(obj, rig, BODY)
    evaluate()
    settings_of(rig).rig_notes = "\n".join(([] if is_sure else [GUESSED]) + fit_wheels(rig, layout))
    return rig


def fit_wheels(rig: Object, layout: Layout) -> list[str]:
    """Replace the rig's wheel bones, and attach the parts to them. Returns notes for the user."""
    to_rig = rig.matrix_world.inverted()
    hubs = [to_rig @ Vector(wheel.hub @ layout.axes) for wheel in layout.wheels]
    shares: dict[Part, dict[str, Array]] = defaultdict(dict)
    with editing(rig) as bones:
        for bone in [bone for bone in bones if bone.name.startswith((HUB, WHEEL))]:
            bones.remove(bone)
        for wheel, hub in sorted(zip(layout.wheels, hubs), key=lambda pair: pair[1].y):
            name = ("F" if hub.y < -0.1 * max(other.y for other in hubs) else "R") + ("L" if hub.x > 0 else "R")
            radius = wheel.radius * to_rig.median_scale
            steering = add_bone(bones, HUB + name, hub, radius / 2)
            spinning = add_bone(bones, WHEEL + steering.name.removeprefix(HUB), hub, radius)
            spinning.parent = steering
            for bone, found in ((steering, wheel.steering), (spinning, wheel.spinning)):
                for part, vertices in found.items():
                    shares[part][bone.name] = np.concatenate(vertices)
    for bone in rig.pose.bones if rig.pose else ():
        bone.rotation_mode = "XYZ"
    evaluate()

    # The children of a mesh that is about to be skinned would not follow the body bone.
    for child in [child for part in shares for child in part.obj.children if len(shares[part]) > 1]:
        reparent(child, rig, BODY)
    notes = [note for part, bones in shares.items() for note in attach_part(part, bones, rig)]
    slots = settings_of(rig).wheels
    slots.clear()
    for obj in dict.fromkeys(
        max(w.spinning, key=lambda p: sum(map(len, w.spinning[p]))).obj for w in layout.wheels if w.spinning
    ):
        slots.add().object = obj
    evaluate()
    return notes if layout.wheels else [*notes, NO_WHEELS]


def add_bone(bones: Any, name: str, head: Vector, length: float) -> Any:
    bone = bones.new(name)
    bone.head, bone.tail = head, head + Vector((0, length, 0))
    return bone


@contextmanager
def editing(rig: Any) -> Iterator[Any]:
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
