"""The operators that lay out streets and fill them."""

from typing import TYPE_CHECKING, Any

from bpy.props import BoolProperty, FloatProperty, IntProperty

from ..blender.properties import settings_of
from ..blender.setup.streets import add_road, add_signals
from ..blender.setup.traffic import scatter_cars
from .base import (
    Context,
    InObjectMode,
    Operator,
    collection_for_new,
    needs_actor,
    select_only,
    selected_actors,
)
from .scattering import WithEntranceFrames


class AddRoad(InObjectMode):
    """Add a curve at the 3D cursor, as the centre line of a road"""

    bl_idname, bl_label = "obstacle_avoid.add_road", "Add Road"

    def run(self, context: Context) -> None:
        select_only(context, [add_road(context.scene, collection_for_new(context))])


class AddSignals(InObjectMode):
    """Put signals for cars and people at the junction nearest the 3D cursor, with a keyed cycle that repeats"""

    bl_idname, bl_label = "obstacle_avoid.add_signals", "Add Signals"
    if TYPE_CHECKING:
        green_time: float
        clearing_time: float
    else:
        green_time: FloatProperty(
            name="Green", description="Give each direction this many seconds", default=16, min=2, max=600
        )
        clearing_time: FloatProperty(
            name="All Red", description="Leave this many seconds between two directions", default=3, min=0.5, max=60
        )

    def run(self, context: Context) -> None:
        select_only(context, add_signals(context.scene, self.green_time, self.clearing_time))


class ScatterCars(WithEntranceFrames, Operator):
    """Fill the lanes with copies of the selected cars, taken in turn. They share their meshes"""

    bl_idname, bl_label = "obstacle_avoid.scatter_cars", "Scatter Cars"
    if TYPE_CHECKING:
        count: int
        use_entering: bool
    else:
        count: IntProperty(
            name="Count", description="Set how many copies to make", default=12, min=1, max=2000, soft_max=100
        )
        use_entering: BoolProperty(
            name="Enter over Time", description="Let them appear one after another, where the roads begin"
        )

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        are_cars = {settings_of(actor).role for actor in selected_actors(context)} == {"CAR"}
        return needs_actor(context) if are_cars else "Select the cars to copy, and no agent"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        layout.use_property_split = True
        for name in ("count", "use_entering", *("first_frame", "last_frame") * self.use_entering):
            layout.prop(self, name)

    def run(self, context: Context) -> None:
        frames = self.entrance_frames() if self.use_entering else None
        select_only(context, scatter_cars(context.scene, selected_actors(context), self.count, frames))


CLASSES = (AddRoad, AddSignals, ScatterCars)
