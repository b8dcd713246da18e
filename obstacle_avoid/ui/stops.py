"""The list of stops in the sidebar, and its buttons."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import EnumProperty

from ..blender.properties import ObjectSettings, StopSettings
from ..blender.setup.stops import add_stop, move_stop, remove_stop
from .base import Context, OnActor, active_actor, actor_settings, needs_actor, selected_actors

DIRECTIONS = [("UP", "Up", "Visit it earlier", 0), ("DOWN", "Down", "Visit it later", 1)]


class AddStop(OnActor):
    """Add a stop at the 3D cursor to the selected actors' lists"""

    bl_idname, bl_label = "obstacle_avoid.add_stop", "Add Stop"

    def run(self, context: Context) -> None:
        add_stop(context.scene, selected_actors(context))


class OnStop(OnActor):
    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        return needs_actor(context) or (None if active_stop(actor_settings(context)) else "Select a stop in the list")


class RemoveStop(OnStop):
    """Take the selected stop off the list. Its target stays in the scene"""

    bl_idname, bl_label = "obstacle_avoid.remove_stop", "Remove Stop"

    def run(self, context: Context) -> None:
        remove_stop(active_actor(context), actor_settings(context).active_stop)


class MoveStop(OnStop):
    """Move the selected stop up or down the list"""

    bl_idname, bl_label = "obstacle_avoid.move_stop", "Move Stop"
    if TYPE_CHECKING:
        direction: str
    else:
        direction: EnumProperty(name="Direction", description="Choose the way to move it", items=DIRECTIONS)

    def run(self, context: Context) -> None:
        index = actor_settings(context).active_stop
        move_stop(active_actor(context), index, index + (-1 if self.direction == "UP" else 1))


class StopList(bpy.types.UIList):
    bl_idname = "OBSTACLE_AVOID_UL_stops"

    def draw_item(self, _: Any, layout: Any, __: Any, stop: Any, icon: Any, data: Any, name: Any, index: Any) -> None:  # type: ignore[override]
        source, row = stop.target or stop.targets, layout.row()
        icon = "ERROR" if source is None else "EMPTY_AXIS" if stop.target else "OUTLINER_COLLECTION"
        row.label(text=f"{index + 1}  {source.name if source else ''}", icon=icon, translate=False)
        if stop.wait:
            side = row.row()
            side.alignment = "RIGHT"
            side.label(text=str(stop.wait), icon="TIME")


def active_stop(settings: ObjectSettings) -> StopSettings | None:
    return settings.stops[settings.active_stop] if settings.active_stop < len(settings.stops) else None


def draw_stops(layout: Any, settings: ObjectSettings) -> None:
    row = layout.row()
    row.template_list(StopList.bl_idname, "", settings, "stops", settings, "active_stop", rows=4)
    buttons = row.column(align=True)
    buttons.operator(AddStop.bl_idname, text="", icon="ADD")
    buttons.operator(RemoveStop.bl_idname, text="", icon="REMOVE")
    buttons.separator()
    for direction, *_ in DIRECTIONS:
        buttons.operator(MoveStop.bl_idname, text="", icon=f"TRIA_{direction}").direction = direction
    if stop := active_stop(settings):
        column = layout.box().column()
        column.prop(stop, "target")
        places = column.row()
        places.active = stop.target is None
        places.prop(stop, "targets")
        for name in ("wait", "wait_variation", "arrive_frame", "use_target_facing"):
            column.prop(stop, name)
        if settings.role == "AGENT":
            column.prop(stop, "action")


CLASSES = (AddStop, RemoveStop, MoveStop, StopList)
