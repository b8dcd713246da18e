"""Make Car: a small armature with a body bone, and a hub and a wheel bone for each wheel."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix, Vector

from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.transforms import unscaled
from .. import records
from ..cars import fit_car
from ..evaluation import evaluate
from ..fitting import AXES
from ..meshes import array_of
from ..overrides import collection_beside, make_editable
from ..roles import Family, is_actor
from ..settings import FORMAT_VERSION, settings_of
from ..visibility import Visibility
from .binding import MODIFIER, bind, hang, unbind
from .drive import BODY, HUB, RIG_MARK, WHEEL, OwnRig, rig_of
from .facing import forward_sign
from .parts import Part, read_part
from .wheels import Layout, find_layout

SHAPED_TYPES = {"MESH", "CURVE", "SURFACE", "FONT"}
GUESSED = "The front is a guess. If it is wrong, press Flip Direction"
NO_WHEELS = "No separate wheels were found, so the car drives as one body"


def make_car(scene: Scene, selection: list[Object], forward: str = "AUTO") -> Object:
    """Rig the selection as one car, and return the object that holds its settings."""
    family = Family(scene)
    armatures = [
        armature
        for obj in selection
        for armature in (obj.find_armature(), obj.parent)
        if armature and armature.type == "ARMATURE"
    ]
    members = list(dict.fromkeys(member for obj in [*selection, *armatures] for member in family.with_descendants(obj)))
    rigs = [obj for obj in members if rig_of(obj).wheels or isinstance(rig_of(obj), OwnRig)]
    if len(rigs) > 1:
        raise SetupError(f'"{rigs[0].name}" and "{rigs[1].name}" are two cars. Select one at a time')
    for obj in members:
        if obj.library:
            raise SetupError(f'"{obj.name}" is linked from another file. Make it local, or make a library override')
        if records.is_baked(obj) and obj not in rigs:
            raise SetupError(f'"{obj.name}" is baked. Press Clear first')

    rig = rigs[0] if rigs else new_rig(scene, members, forward)
    for obj in members:
        make_editable(obj)
        if is_actor(obj):
            settings_of(obj).role = "AUTO"
    settings_of(rig).role = "CAR"
    if rigs and forward != "AUTO":
        index, sign = AXES[forward]
        settings_of(rig).forward_axis = "POS_Y" if rig.matrix_world[index][1] * sign > 0 else "NEG_Y"
    fit_car(rig)
    return rig


def flip_direction(car: Object) -> None:
    make_editable(car)
    settings = settings_of(car)
    axis = "NEG_Y" if settings.forward_axis == "AUTO" else settings.forward_axis
    settings.forward_axis = ("POS" if axis.startswith("NEG") else "NEG") + axis[3:]
    settings.rig_notes = settings.rig_notes.replace(GUESSED, "").strip()
    fit_car(car)


def refit_wheels(scene: Scene, rig: Any) -> None:
    """Rebuild a rig's wheels from the objects in its wheel slots, or find them anew if those are empty."""
    picked = {slot.object for slot in settings_of(rig).wheels if slot.object}
    if records.is_baked(rig):
        raise SetupError(f'"{rig.name}" is baked. Press Clear first')
    for obj in picked:
        if obj.type not in SHAPED_TYPES:
            raise SetupError(f'"{obj.name}" is in a wheel slot of "{rig.name}" but has no shape. Pick a mesh')
    members = Family(scene).with_descendants(rig)[1:]
    notes = detach_from_library([rig, *(obj for obj in members if MODIFIER in obj.modifiers)])
    for obj in picked.difference(members):
        hang(obj, rig, BODY)
        members.append(obj)
    evaluate()
    for obj in members:
        make_editable(obj)
        unbind(obj, rig)
    parts = parts_of(scene, members)
    layout = find_layout(parts, picked, unscaled(array_of(rig.matrix_world)[:3, :3]).T)
    settings_of(rig).rig_notes = "\n".join(notes + fit_wheels(rig, layout))
    fit_car(rig)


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


def new_rig(scene: Scene, members: list[Object], forward: str) -> Object:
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
    rig: Any = bpy.data.objects.new("Car", data)
    collection_beside(members[0], scene).objects.link(rig)
    rig.matrix_world, rig.show_in_front = Matrix(matrix.tolist()), True
    _, length, height = (layout.high - layout.low).tolist()
    with editing(rig) as bones:
        add_bone(bones, BODY, Vector((0, 0, height / 3)), length / 4)
    evaluate()
    for obj in members:
        if obj.parent not in members:
            hang(obj, rig, BODY)
    evaluate()
    settings_of(rig).rig_notes = "\n".join(([] if is_sure else [GUESSED]) + fit_wheels(rig, layout))
    return rig


def fit_wheels(rig: Any, layout: Layout) -> list[str]:
    """Replace the rig's wheel bones, and bind the parts to them. Returns notes for the user."""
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
    for bone in rig.pose.bones:
        bone.rotation_mode = "XYZ"
    evaluate()

    # Whatever hangs under a mesh that is about to be skinned would be left behind by the body.
    for child in [child for part in shares for child in part.obj.children if len(shares[part]) > 1]:
        hang(child, rig, BODY)
    notes = [note for part, bones in shares.items() for note in bind(part, bones, rig)]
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
