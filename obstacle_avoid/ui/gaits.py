"""A character's clips in the sidebar, and their buttons."""

from typing import Any

import bpy
from bpy.types import Action, Object

from ..blender.setup.agents import find_clips
from ..blender.setup.clips import clip_speed
from ..blender.setup.gaits import add_gait, remove_gait
from .base import Context, OnActor, active_actor, actor_settings, needs_actor, selected_actors
from .translations import translated


class FindClips(OnActor):
    """Look through the file's actions again for the selected agents' idle, walk and faster gaits"""

    bl_idname, bl_label = "obstacle_avoid.find_clips", "Find Clips"

    def run(self, context: Context) -> None:
        for actor in find_clips(context.scene, selected_actors(context), replaces=True):
            self.report({"WARNING"}, f'No cycle was found for "{actor.name}". Choose its Walk by hand')


class MeasureClips(OnActor):
    """Measure the speed of each of the selected agents' clips"""

    bl_idname, bl_label = "obstacle_avoid.measure_clips", "Measure"

    def run(self, context: Context) -> None:
        find_clips(context.scene, selected_actors(context), replaces=False)


class AddGait(OnActor):
    """Add a gait, such as a run, that takes over near its own speed"""

    bl_idname, bl_label = "obstacle_avoid.add_gait", "Add Gait"

    def run(self, context: Context) -> None:
        add_gait(active_actor(context))


class RemoveGait(OnActor):
    """Take the selected gait off the list"""

    bl_idname, bl_label = "obstacle_avoid.remove_gait", "Remove Gait"

    @classmethod
    def why_disabled(cls, context: Context) -> str | None:
        if reason := needs_actor(context):
            return reason
        settings = actor_settings(context)
        return None if settings.active_gait < len(settings.gaits) else "Select a gait in the list"

    def run(self, context: Context) -> None:
        remove_gait(active_actor(context), actor_settings(context).active_gait)


class GaitList(bpy.types.UIList):
    bl_idname = "OBSTACLE_AVOID_UL_gaits"

    def draw_item(self, context: Any, layout: Any, _: Any, gait: Any, icon: Any, data: Any, name: Any) -> None:  # type: ignore[override]
        row = layout.split(factor=0.68)
        row.label(
            text=gait.action.name if gait.action else "", icon="ACTION" if gait.action else "ERROR", translate=False
        )
        row.label(text=speed_text(context, gait.id_data, gait.action), translate=False)


def speed_text(context: Context, actor: Object, action: Action | None) -> str:
    speed = clip_speed(actor, action)
    units: Any = context.scene.unit_settings
    if not speed:
        return "" if action is None else "?"
    if units.system == "NONE":
        return f"{speed:.3g}"
    return bpy.utils.units.to_string(units.system, "VELOCITY", speed * units.scale_length, precision=2)


def draw_clips(context: Context, layout: Any) -> None:
    actor, settings = active_actor(context), actor_settings(context)
    buttons = layout.row(align=True)
    buttons.operator(FindClips.bl_idname, icon="VIEWZOOM")
    layout.prop(settings, "idle_action")
    if settings.movement == "FLY":
        layout.prop(settings, "walk_action", text="Cycle")
    else:
        buttons.operator(MeasureClips.bl_idname, icon="DRIVER_DISTANCE")
        layout.prop(
            settings, "walk_action", text=translated("Walk  {}", speed_text(context, actor, settings.walk_action))
        )
        layout.prop(settings, "stride")
        draw_gaits(layout, settings)
    layout.prop(settings, "cycle_output")
    row = layout.row()
    row.active = settings.cycle_output == "KEYS" and settings.movement == "WALK"
    row.prop(settings, "use_planting")


def draw_gaits(layout: Any, settings: Any) -> None:
    row = layout.row()
    row.template_list(GaitList.bl_idname, "", settings, "gaits", settings, "active_gait", rows=2)
    buttons = row.column(align=True)
    buttons.operator(AddGait.bl_idname, text="", icon="ADD")
    buttons.operator(RemoveGait.bl_idname, text="", icon="REMOVE")
    if settings.active_gait < len(settings.gaits):
        column = layout.box().column()
        for name in ("action", "stride"):
            column.prop(settings.gaits[settings.active_gait], name)


CLASSES = (FindClips, MeasureClips, AddGait, RemoveGait, GaitList)
