"""Make Car, Make Trailer, Flip Direction and Refit Wheels."""

from __future__ import annotations

from collections.abc import Iterable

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
from ..read.geometry import Models, measure_models
from ..read.trailers import measure_trailers
from ..rigs.build import SHAPED_TYPES, detach_from_library, fit_wheels, new_rig, parts_of
from ..rigs.detection import model_matrix, rig_of
from ..rigs.notes import GUESSED
from ..rigs.parenting import MODIFIER, detach_part, reparent
from ..rigs.parts import length_of
from ..rigs.steering_wheel import parts_under
from ..rigs.trailers import new_trailer
from ..rigs.wheels import find_layout
from ..roles import Hierarchy, actor_of, is_actor, is_trailer, unit_of
from ..write import records


def make_car(scene: Scene, selection: list[Object], forward: ForwardAxis = "AUTO") -> Object:
    """Rig the selection as one car, and return the object that holds its settings."""
    members = members_of(scene, selection)
    rigs = list(filter(is_car_rig, members))
    if len(rigs) > 1:
        raise SetupError(f'"{rigs[0].name}" and "{rigs[1].name}" are two cars. Select one at a time')
    for obj in members:
        if is_trailer(obj) and obj.parent not in rigs:
            raise SetupError(f'"{obj.name}" is a trailer. Select what tows it, or parent it to a car')
    check_local(members)
    check_unbaked(obj for obj in members if obj not in rigs and not is_trailer(obj))

    rig = rigs[0] if rigs else new_rig(scene, members, forward)
    if rigs and not rig_of(rig).wheels:
        add_missed_wheels(scene, rig, members)
    adopt(members)
    settings_of(rig).role = "CAR"
    if rigs and forward != "AUTO":
        index, sign = AXES[forward]
        settings_of(rig).forward_axis = "POS_Y" if rig.matrix_world[index][1] * sign > 0 else "NEG_Y"
    fit_car(rig)
    return rig


def add_missed_wheels(scene: Scene, rig: Object, members: list[Object]) -> None:
    """To a car that was made without them."""
    loose = [obj for obj in members if obj.parent not in members and rig not in (obj, *obj.children_recursive)]
    if loose and find_layout(parts_of(scene, members)).wheels:
        check_unbaked([rig])
        for obj in loose:
            reparent(obj, rig, BODY)
        refit_wheels(scene, rig)


def make_trailer(scene: Scene, car: Object, selection: list[Object]) -> Object:
    """Rig what is selected besides the car as a trailer, behind any that it has. Returns the trailer's rig."""
    members = members_of(scene, [obj for obj in selection if actor_of(obj) != car])
    if not members:
        raise SetupError(f'Only "{car.name}" is selected. Select the trailer\'s parts, and the car last')
    for obj in members:
        if obj == car:
            raise SetupError(
                f'"{car.name}" is a child of what is selected. Select only the trailer\'s parts, and the car'
            )
        if is_car_rig(obj) or is_trailer(obj):
            fix = f'Parent it to "{car.name}"' if is_trailer(obj) else "Undo Make Car, or use an unrigged model"
            raise SetupError(f'"{obj.name}" is rigged already. {fix}')
    check_local([car, *members])
    check_unbaked([car, *members])

    models, matrix = Models.shown_now(scene, [car]), model_matrix(car)
    geometry = measure_car(car, models.points(car), matrix)
    trailers = measure_trailers(car, geometry, matrix, models.trailers(car))
    tower = trailers[-1] if trailers else geometry
    rig = new_trailer(scene, members, car, tower.frame, tower.footprint)
    adopt(members)
    return rig


def members_of(scene: Scene, selection: list[Object]) -> list[Object]:
    """With the armatures that move the selection, and all that hangs on either."""
    hierarchy = Hierarchy(scene)
    holders = (own for obj in selection for own in (obj.find_armature(), obj.parent))
    armatures = [holder for holder in holders if holder and holder.type == "ARMATURE"]
    return list(dict.fromkeys(member for obj in [*selection, *armatures] for member in hierarchy.with_descendants(obj)))


def is_car_rig(obj: Object) -> bool:
    return bool((rig := rig_of(obj)).wheels) or isinstance(rig, OwnRig)


def check_local(objects: list[Object]) -> None:
    for obj in objects:
        if obj.library:
            raise SetupError(f'"{obj.name}" is linked from another file. Make it local, or make a library override')


def check_unbaked(objects: Iterable[Object]) -> None:
    for obj in filter(records.is_baked, objects):
        raise SetupError(f'"{obj.name}" is baked. Press Clear first')


def adopt(members: list[Object]) -> None:
    """The parts of a vehicle are no actors of their own."""
    for obj in members:
        make_editable(obj)
        if is_actor(obj):
            settings_of(obj).role = "AUTO"


def flip_direction(car: Object) -> None:
    models = Models.shown_now(car.users_scene[0], [car])
    measure_car(car, models.points(car), model_matrix(car))  # what it refuses is refused before any change
    for trailer in models.trailers(car):
        raise SetupError(
            f'"{car.name}" tows "{trailer.name}", which would be in front. Clear the trailer\'s parent first'
        )
    make_editable(car)
    settings = settings_of(car)
    axis: ForwardAxis = "NEG_Y" if settings.forward_axis == "AUTO" else settings.forward_axis
    index, sign = AXES[axis]
    settings.forward_axis = next(name for name in AXES if AXES[name] == (index, -sign))
    settings.rig_notes = settings.rig_notes.replace(GUESSED, "").strip()
    fit_car(car)


def refit_wheels(scene: Scene, rig: Object) -> None:
    """Rebuild a car's or a trailer's wheels from the objects in its slots, or find them anew if those are empty."""
    settings, hierarchy = settings_of(rig), Hierarchy(scene)
    picked = {slot.object for slot in settings.wheels if slot.object}
    check_unbaked([rig])
    for obj in picked:
        if obj.type not in SHAPED_TYPES:
            raise SetupError(f'"{obj.name}" is in a wheel slot of "{rig.name}" but has no shape. Pick a mesh')
    slotted = picked | {settings.steering_wheel} if settings.steering_wheel else picked
    for obj in slotted:
        if unit_of(obj) not in {None, rig} or rig in hierarchy.with_descendants(obj):
            raise SetupError(f'"{obj.name}" is in a slot of "{rig.name}" but is not a part of that. Pick another')
    members = [obj for own in hierarchy.children[rig] if not is_trailer(own) for obj in hierarchy.with_descendants(own)]
    if settings.steering_wheel:
        check_steering_wheel(scene, rig, settings.steering_wheel, picked, members)
    notes = detach_from_library([rig, *(obj for obj in members if MODIFIER in obj.modifiers)])
    for obj in slotted.difference(members):
        reparent(obj, rig, BODY)
        members += hierarchy.with_descendants(obj)
    evaluate()
    for obj in members:
        make_editable(obj)
        detach_part(obj, rig)
    parts = parts_of(scene, members)
    layout = find_layout(parts, picked, unscaled(array_of(rig.matrix_world)[:3, :3]).T)
    settings.rig_notes = "\n".join(notes + fit_wheels(rig, parts, layout))
    if not is_trailer(rig):
        fit_car(rig)


def check_steering_wheel(scene: Scene, rig: Object, obj: Object, wheels: set[Object], members: list[Object]) -> None:
    parts = parts_of(scene, [*members, obj])
    own = parts_under(obj, parts)
    if any(part.obj in wheels for part in own) or (own and length_of(own) > length_of(parts) / 2):
        raise SetupError(
            f'"{obj.name}" is in the Steering Wheel slot of "{rig.name}" but is its body or a road wheel. Pick another'
        )


def fit_car(obj: Object) -> None:
    """Write out the settings that fit a car's model."""
    settings = settings_of(obj)
    for _, points, metre in measure_models(obj.users_scene[0], [obj]):
        for name in ("sensor_ahead", "sensor_width", "sensor_height"):
            settings.property_unset(name)
        for name, value in car_defaults(settings, measure_car(obj, points, model_matrix(obj)).footprint, metre).items():
            setattr(settings, name, value)
