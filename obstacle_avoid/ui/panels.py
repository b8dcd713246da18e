"""The sidebar: what is needed most comes first."""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ..blender.evaluation import metre_of
from ..blender.properties import ObjectSettings, settings_of
from ..blender.read.goals import can_loop
from ..blender.write import records
from .bake_operator import BakeJob
from .base import Busy, Context, active_actor, scene_settings
from .layout import Panel, fields, known_name, padlock, paragraph
from .preset_menus import AddAgentPreset, AddCarPreset
from .preview import PreviewJob
from .results import ResultPanel
from .stops import draw_stops
from .street_sketches import map_problem
from .translations import translated

GOAL_FIELDS = {
    "TARGET": "target",
    "BESIDE": "target",
    "PATH": "path",
    "COLLECTION": "targets target_choice",
    "WANDER": "wander_radius",
}


def road_speed(scene: Scene, speed: float) -> str:
    units = scene.unit_settings
    metres_per_hour = speed / metre_of(scene) * 3600
    return (
        f"{metres_per_hour / 1609.344:.0f} mph" if units.system == "IMPERIAL" else f"{metres_per_hour / 1000:.0f} km/h"
    )


class MainPanel(Panel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_main", "Obstacle Avoid"

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        row = layout.row(align=True)
        row.operator("obstacle_avoid.make_agent", icon="USER")
        row.operator("obstacle_avoid.make_car", icon="AUTO")
        row = layout.row(align=True)
        row.operator("obstacle_avoid.add_person", icon="ADD")
        row.operator("obstacle_avoid.add_car", icon="ADD")
        if isinstance(Busy.job, BakeJob):
            layout.progress(factor=Busy.job.share, text=translated("Baking {:.0%} (Esc cancels)", Busy.job.share))
        elif isinstance(Busy.job, PreviewJob) and Busy.job.session.is_planning:
            layout.progress(factor=0.0, text="Planning (Esc stops)")
        elif isinstance(Busy.job, PreviewJob):
            simulation = Busy.job.session.simulation
            text = "Paused (Esc stops)" if Busy.job.is_paused else "Previewing (Esc stops)"
            layout.progress(factor=simulation.frame / simulation.shot.frame_count, text=text)
        else:
            row = layout.row(align=True)
            row.scale_y = 1.4
            for name, icon in (("preview", "PLAY"), ("bake", "KEYINGSET"), ("clear", "X")):
                row.operator(f"obstacle_avoid.{name}", icon=icon).selected_only = scene_settings(context).use_selection
            if any(map(records.is_baked, context.scene.objects)):
                self.draw_retake(layout, context)
        row = layout.row()
        row.prop(scene_settings(context), "use_selection")
        row.prop(scene_settings(context), "show_overlay")
        layout.operator_menu_enum("obstacle_avoid.open_sample", "sample", icon="SCENE_DATA")

    def draw_retake(self, layout: Any, context: Context) -> None:
        row = layout.row(align=True)
        for name, text, icon in (("preview", "", "PLAY"), ("bake", "Bake from Current Frame", "TRACKING_FORWARDS")):
            button = row.operator(f"obstacle_avoid.{name}", text=text, icon=icon)
            button.selected_only, button.from_current_frame = scene_settings(context).use_selection, True


class ObjectPanel(Panel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_object", "Object"

    def draw(self, context: Context) -> None:
        layout, actor = self.form(), active_actor(context)
        obj: Object | None = actor or context.active_object
        if obj is None:
            paragraph(layout, context, "Select a model, then press Make Agent or Make Car", "INFO")
            return
        settings = settings_of(obj)
        row = layout.row()
        row.label(text=known_name(obj), icon="OBJECT_DATA", translate=False)
        if actor and actor == context.active_object.parent:
            row.operator("object.select_grouped", text="", icon="FILE_PARENT").type = "PARENT"
        if actor:
            padlock(row, actor)
        row = layout.row(align=True)
        row.prop(settings, "role")
        row.operator_menu_enum("obstacle_avoid.set_role", "role", text="", icon="RESTRICT_SELECT_OFF")
        if actor:
            self.draw_actor(layout, context, actor)
        elif settings.role == "ROAD":
            fields(layout, settings, "lanes lanes_back", "lane_width speed_limit")
            if problem := map_problem(context.scene):
                paragraph(layout, context, problem, "ERROR")
        elif settings.role == "SIGNAL":
            layout.use_property_decorate = True
            fields(layout, settings, "is_red", "use_cars use_people", "forward_axis")
        elif settings.role in {"AUTO", "GROUND"} and obj.type not in {"CAMERA", "LIGHT"}:
            fields(
                layout, settings, "cost", "surface_speed forward_axis" if settings.surface_speed else "surface_speed"
            )

    def draw_actor(self, layout: Any, context: Context, actor: Object) -> None:
        settings = settings_of(actor)
        self.draw_goal(layout, settings)
        column = layout.column(align=True)
        column.prop(settings, "speed")
        if settings.role == "CAR":
            row = column.row()
            row.alignment = "RIGHT"
            row.label(text=road_speed(context.scene, settings.speed))
        else:
            layout.row().prop(settings, "movement", expand=True)
        fields(layout, settings, "use_planning", active=settings.goal != "FORWARD")
        self.draw_presets(layout, actor)
        if not records.is_readable(actor):
            paragraph(layout, context, "Baked by a newer Obstacle Avoid. Update the add-on", "ERROR")
        elif records.is_baked(actor) and settings.goal != "ANIMATION":
            layout.operator("obstacle_avoid.start_here", icon="TRACKER")
        if not settings.is_property_set("wall_distance"):
            note = "Values that were never set follow the model. Make Agent or Make Car shows them"
            paragraph(layout, context, note, "INFO")

    def draw_presets(self, layout: Any, actor: Object) -> None:
        adder = AddCarPreset if settings_of(actor).role == "CAR" else AddAgentPreset
        row = layout.row(align=True)
        row.context_pointer_set("object", actor)  # a part of the actor may be what is active
        row.menu(adder.preset_menu, text=getattr(bpy.types, adder.preset_menu).bl_label)
        row.operator(adder.bl_idname, text="", icon="ADD")
        row.operator(adder.bl_idname, text="", icon="REMOVE").remove_active = True

    def draw_goal(self, layout: Any, settings: ObjectSettings) -> None:
        layout.prop(settings, "goal")
        fields(layout, settings, GOAL_FIELDS.get(settings.goal, ""))
        if settings.goal == "STOPS":
            draw_stops(layout, settings)
        else:
            row = layout.row(align=True)
            row.operator("obstacle_avoid.add_target", icon="EMPTY_AXIS")
            row.operator("obstacle_avoid.add_path", icon="CURVE_BEZCURVE")
            layout.operator("obstacle_avoid.add_stop", text="Add Stop at Cursor", icon="PIVOT_CURSOR")
        if settings.goal in {"TARGET", "COLLECTION"}:
            fields(layout, settings, "use_target_facing", active=settings.use_planning or settings.role == "AGENT")
        if can_loop(settings):
            layout.prop(settings, "use_loop")


class StreetPanel(Panel):
    bl_idname, bl_label, bl_options = "OBSTACLE_AVOID_PT_streets", "Streets", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.form()
        column = layout.column(align=True)
        for name, icon in (("add_road", "CURVE_BEZCURVE"), ("add_signals", "LIGHT_POINT"), ("scatter_cars", "AUTO")):
            column.operator(f"obstacle_avoid.{name}", icon=icon)
        layout.prop(scene_settings(context), "drive_side")


class ScenePanel(Panel):
    bl_idname, bl_label, bl_options = "OBSTACLE_AVOID_PT_scene", "Scene", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        fields(self.form(), scene_settings(context), "collection", "seed", "use_all_frames")


def add_menu_entry(menu: Any, _: Context) -> None:
    menu.layout.operator("obstacle_avoid.add_person", icon="USER")
    menu.layout.operator("obstacle_avoid.add_car", icon="AUTO")
    menu.layout.operator("obstacle_avoid.add_road", icon="CURVE_BEZCURVE")


CLASSES = (MainPanel, ObjectPanel, ResultPanel, StreetPanel, ScenePanel)
