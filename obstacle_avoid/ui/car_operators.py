"""The operators that rig cars and trailers."""

from typing import TYPE_CHECKING, Any

from bpy.props import EnumProperty
from bpy.types import Object

from ..animation.car_rigs import OwnRig
from ..blender.overrides import make_editable
from ..blender.properties import ForwardAxis, settings_of
from ..blender.rigs.detection import rig_of
from ..blender.roles import actors_in, is_trailer, unit_of
from ..blender.setup.cars import flip_direction, make_car, make_trailer, refit_wheels
from ..blender.write import records
from ..samples.car_model import PAINTS, add_car
from .base import (
    Context,
    InObjectMode,
    OnActor,
    OnSelection,
    Operator,
    active_actor,
    actor_settings,
    collection_for_new,
    needs_actor,
    select_only,
)

WORLD_AXES = [
    ("AUTO", "Automatic", "Tell the front from the model's names and wheels", 0),
    ("POS_X", "+X", "Face along the world's X axis", 1),
    ("NEG_X", "-X", "Face against the world's X axis", 2),
    ("POS_Y", "+Y", "Face along the world's Y axis", 3),
    ("NEG_Y", "-Y", "Face against the world's Y axis", 4),
]


def active_unit(context: Context) -> Any:
    """The car, or the trailer, that the active object is a part of."""
    return unit_of(context.active_object)


def report_notes(operator: Operator, rig: Object) -> None:
    for note in settings_of(rig).rig_notes.splitlines():
        operator.report({"WARNING"}, note)


class MakeCar(OnSelection):
    """Find the wheels of the selected model, and rig it to drive"""

    bl_idname, bl_label = "obstacle_avoid.make_car", "Make Car"
    if TYPE_CHECKING:
        forward: ForwardAxis
    else:
        forward: EnumProperty(
            name="Forward", description="Choose the way that the car faces now", items=WORLD_AXES, options={"SKIP_SAVE"}
        )

    def run(self, context: Context) -> None:
        car = make_car(context.scene, list(context.selected_objects), self.forward)
        select_only(context, [car])
        report_notes(self, car)


class MakeTrailer(Operator):
    """Hitch the other selected objects to the active car, as one trailer"""

    bl_idname, bl_label = "obstacle_avoid.make_trailer", "Make Trailer"

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        is_car = active_actor(context) and actor_settings(context).role == "CAR"
        return needs_actor(context) if is_car else "Select the trailer's parts, and a car last"

    def run(self, context: Context) -> None:
        car = active_actor(context)
        report_notes(self, make_trailer(context.scene, car, list(context.selected_objects)))
        select_only(context, [car])


class AddCar(InObjectMode):
    """Add a rigged car at the 3D cursor, ready to drive"""

    bl_idname, bl_label = "obstacle_avoid.add_car", "Add Car"

    def run(self, context: Context) -> None:
        count = sum(settings_of(obj).role == "CAR" for obj in actors_in(context.scene))
        car = add_car(context.scene, collection_for_new(context), PAINTS[count % len(PAINTS)])
        car.location = context.scene.cursor.location


class FlipDirection(OnActor):
    """Swap the car's front and rear, without moving it"""

    bl_idname, bl_label = "obstacle_avoid.flip_direction", "Flip Direction"

    def run(self, context: Context) -> None:
        flip_direction(active_actor(context))


class OnOwnRig(Operator):
    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        if reason := needs_actor(context):
            return reason
        if not (is_trailer(unit := active_unit(context)) or isinstance(rig_of(unit), OwnRig)):
            return "Only a rig from Make Car has wheel slots"
        return "Clear the car's bake first" if records.is_baked(active_actor(context)) else None


class AddWheelSlot(OnOwnRig):
    """Name a wheel that was not found"""

    bl_idname, bl_label = "obstacle_avoid.add_wheel_slot", "Add Slot"

    def run(self, context: Context) -> None:
        make_editable(active_unit(context))
        settings_of(active_unit(context)).wheels.add()


class RefitWheels(OnOwnRig):
    """Rig the objects in the wheel slots as the wheels. With all slots empty, search the model again"""

    bl_idname, bl_label = "obstacle_avoid.refit_wheels", "Refit Wheels"

    def run(self, context: Context) -> None:
        refit_wheels(context.scene, rig := active_unit(context))
        report_notes(self, rig)


CLASSES = (MakeCar, MakeTrailer, AddCar, FlipDirection, AddWheelSlot, RefitWheels)
