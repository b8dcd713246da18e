"""Make Car, Flip Direction and Refit Wheels."""

from __future__ import annotations

from bpy.types import Object, Scene

from ...animation.car_rigs import BODY, OwnRig
from ...errors import SetupError
from ...maths.transforms import unscaled
from ..enums import AXES, ForwardAxis
from ..evaluation import evaluate
from ..meshes import array_of
from ..overrides import make_editable
from ..properties import settings_of
from ..read.car_geometry import measure_car
from ..read.fitting import car_defaults
from ..read.geometry import measure_models
from ..rigs.build import GUESSED, SHAPED_TYPES, detach_from_library, fit_wheels, new_rig, parts_of
from ..rigs.detection import model_matrix, rig_of
from ..rigs.parenting import MODIFIER, detach_part, reparent
from ..rigs.wheels import find_layout
from ..roles import Hierarchy, is_actor
from ..write import records


def make_car(scene: Scene, selection: list[Object], forward: ForwardAxis = "AUTO") -> Object:
    """Rig the selection as one car, and return the object that holds its settings."""
    hierarchy = Hierarchy(scene)
    armatures = [
        armature
        for obj in selection
        for armature in (obj.find_armature(), obj.parent)
        if armature and armature.type == "ARMATURE"
    ]
    members = list(
        dict.fromkeys(member for obj in [*selection, *armatures] for member in hierarchy.with_descendants(obj))
    )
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
    axis: ForwardAxis = "NEG_Y" if settings.forward_axis == "AUTO" else settings.forward_axis
    index, sign = AXES[axis]
    settings.forward_axis = next(name for name in AXES if AXES[name] == (index, -sign))
    settings.rig_notes = settings.rig_notes.replace(GUESSED, "").strip()
    fit_car(car)


def refit_wheels(scene: Scene, rig: Object) -> None:
    """Rebuild a rig's wheels from the objects in its wheel slots, or find them anew if those are empty."""
    picked = {slot.object for slot in settings_of(rig).wheels if slot.object}
    if records.is_baked(rig):
        raise SetupError(f'"{rig.name}" is baked. Press Clear first')
    for obj in picked:
        if obj.type not in SHAPED_TYPES:
            raise SetupError(f'"{obj.name}" is in a wheel slot of "{rig.name}" but has no shape. Pick a mesh')
    members = Hierarchy(scene).with_descendants(rig)[1:]
    notes = detach_from_library([rig, *(obj for obj in members if MODIFIER in obj.modifiers)])
    for obj in picked.difference(members):
        reparent(obj, rig, BODY)
        members.append(obj)
    evaluate()
    for obj in members:
        make_editable(obj)
        detach_part(obj, rig)
    parts = parts_of(scene, members)
    layout = find_layout(parts, picked, unscaled(array_of(rig.matrix_world)[:3, :3]).T)
    settings_of(rig).rig_notes = "\n".join(notes + fit_wheels(rig, layout))
    fit_car(rig)


def fit_car(obj: Object) -> None:
    """Write out the settings that fit a car's model."""
    settings = settings_of(obj)
    for _, points, metre in measure_models(obj.users_scene[0], [obj]):
        for name in ("sensor_ahead", "sensor_width", "sensor_height"):
            settings.property_unset(name)
        for name, value in car_defaults(settings, measure_car(obj, points, model_matrix(obj)).footprint, metre).items():
            setattr(settings, name, value)
