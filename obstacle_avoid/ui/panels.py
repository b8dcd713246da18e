"""The sidebar: what is needed most comes first, and the rest is in closed sub-panels."""

import textwrap
from typing import Any

import bpy
from bpy.types import Object, Scene

from ..animation.car_rigs import OwnRig
from ..blender import changes
from ..blender.evaluation import metre_of
from ..blender.properties import ACTOR_ROLES, ObjectSettings, SceneSettings, settings_of
from ..blender.rigs.detection import rig_of
from ..blender.roles import actors_in
from ..blender.write import records
from ..blender.write.outcomes import outcome_of
from ..sim.report import Outcome
from .bake_operator import BakeJob
from .base import Busy, Context, active_actor, actor_settings, scene_settings
from .preset_menus import AddAgentPreset, AddCarPreset
from .preview import PreviewJob

GOAL_FIELDS = {"TARGET": "target", "PATH": "path", "COLLECTION": "targets target_choice", "WANDER": "wander_radius"}
MAX_RESULTS = 12
STATUS_ICONS = {"blocked": "CANCEL", "unreachable": "ERROR", "moving": "FORWARD", "arrived": "CHECKMARK"}  # worst first


class Panel(bpy.types.Panel):
    bl_space_type, bl_region_type, bl_category = "VIEW_3D", "UI", "Avoid"

    def form(self) -> Any:
        layout: Any = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        return layout


def fields(layout: Any, settings: ObjectSettings | SceneSettings, *groups: str) -> None:
    """Each group is a block of property names."""
    for group in groups:
        column = layout.column(align=True)
        for name in group.split():
            column.prop(settings, name)


def paragraph(layout: Any, context: Context, text: str, icon: str) -> None:
    column = layout.column(align=True)
    column.scale_y = 0.85
    width = max(16, int(context.region.width / context.preferences.system.ui_scale / 7) - 9)
    for index, line in enumerate(textwrap.wrap(text, width)):
        column.label(text=line, icon="BLANK1" if index else icon)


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
        if isinstance(Busy.job, BakeJob):
            layout.progress(factor=Busy.job.share, text=f"Baking {Busy.job.share:.0%} (Esc cancels)")
        elif isinstance(Busy.job, PreviewJob):
            simulation, state = Busy.job.session.simulation, "Paused" if Busy.job.is_paused else "Previewing"
            layout.progress(factor=simulation.frame / simulation.shot.frame_count, text=f"{state} (Esc stops)")
        else:
            row = layout.row(align=True)
            row.scale_y = 1.4
            for name, icon in (("preview", "PLAY"), ("bake", "KEYINGSET"), ("clear", "X")):
                row.operator(f"obstacle_avoid.{name}", icon=icon).selected_only = scene_settings(context).use_selection
        row = layout.row()
        row.prop(scene_settings(context), "use_selection")
        row.prop(scene_settings(context), "show_overlay")
        layout.operator_menu_enum("obstacle_avoid.open_sample", "sample", icon="SCENE_DATA")


class ObjectPanel(Panel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_object", "Object"

    def draw(self, context: Context) -> None:
        layout, actor = self.form(), active_actor(context)
        obj: Object | None = actor or context.active_object
        if obj is None:
            paragraph(layout, context, "Select a model, then press Make Agent or Make Car", "INFO")
            return
        settings = settings_of(obj)
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        row = layout.row(align=True)
        row.prop(settings, "role")
        row.operator_menu_enum("obstacle_avoid.set_role", "role", text="", icon="RESTRICT_SELECT_OFF")
        if actor:
            self.draw_presets(layout, actor)
            self.draw_goal(layout, settings)
            column = layout.column(align=True)
            column.prop(settings, "speed")
            if settings.role == "CAR":
                row = column.row()
                row.alignment = "RIGHT"
                row.label(text=road_speed(context.scene, settings.speed))
            else:
                layout.row().prop(settings, "movement", expand=True)
            layout.prop(settings, "use_planning")
            if not records.is_readable(actor):
                paragraph(layout, context, "Baked by a newer Obstacle Avoid. Update the add-on", "ERROR")
            elif records.is_baked(actor):
                layout.operator("obstacle_avoid.start_here", icon="TRACKER")
            if not settings.is_property_set("wall_distance"):
                paragraph(
                    layout,
                    context,
                    "Values that were never set follow the model. Make Agent or Make Car shows them",
                    "INFO",
                )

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
        if settings.goal in {"TARGET", "COLLECTION"} and settings.role == "CAR":
            layout.prop(settings, "use_target_facing")
        row = layout.row(align=True)
        row.operator("obstacle_avoid.add_target", icon="EMPTY_AXIS")
        row.operator("obstacle_avoid.add_path", icon="CURVE_BEZCURVE")


class ActorPanel(Panel):
    bl_parent_id, bl_options = ObjectPanel.bl_idname, {"DEFAULT_CLOSED"}
    roles: tuple[str, ...] = ("AGENT",)
    groups: tuple[str, ...] = ()

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(active_actor(context)) and actor_settings(context).role in cls.roles

    def draw(self, context: Context) -> None:
        fields(self.form(), actor_settings(context), *self.groups)


class BodyPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_body", "Body"
    groups = ("radius height", "step_height max_slope", "forward_axis")


class MotionPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_motion", "Motion"
    groups = ("acceleration turn_speed", "look_ahead wall_distance", "start_frame start_speed")

    def draw(self, context: Context) -> None:
        super().draw(context)
        layout, settings = self.form(), actor_settings(context)
        if settings.movement == "FLY":
            layout.prop(settings, "use_altitude_range")
            column = layout.column()
            column.active = settings.use_altitude_range
            fields(column, settings, "min_altitude max_altitude")
        else:
            layout.prop(settings, "stair_pace")


class WalkPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_walk", "Walk Cycle"
    groups = ("walk_action idle_action", "stride")


class CrowdPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_crowd", "Crowd", ACTOR_ROLES
    groups = ("speed_variation start_variation", "priority")

    def draw(self, context: Context) -> None:
        super().draw(context)
        self.form().operator("obstacle_avoid.scatter_agents", icon="COMMUNITY")


class RigPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_rig", "Rig", ("CAR",)

    def draw(self, context: Context) -> None:
        layout, car = self.form(), active_actor(context)
        settings, rig = actor_settings(context), rig_of(car)
        layout.label(text=f"{rig.label}, {len(rig.wheels)} wheels", icon="ARMATURE_DATA")
        for note in settings.rig_notes.splitlines():
            paragraph(layout, context, note, "INFO")
        layout.operator("obstacle_avoid.flip_direction", icon="ARROW_LEFTRIGHT")
        if isinstance(rig, OwnRig):
            column = layout.column(align=True)
            for slot in settings.wheels:
                column.prop(slot, "object")
            row = layout.row(align=True)
            row.operator("obstacle_avoid.add_wheel_slot", icon="ADD")
            row.operator("obstacle_avoid.refit_wheels", icon="FILE_REFRESH")


class DrivingPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_driving", "Driving", ("CAR",)
    groups = (
        "acceleration braking cornering",
        "max_steer steer_speed",
        "start_frame start_speed",
        "step_height max_slope",
        "wall_distance",
    )


class SensorPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_sensors", "Sensors", ("CAR",)
    groups = ("sensor_length sensor_angle", "sensor_ahead sensor_width sensor_height")


class SpringPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_springs", "Springs", ("CAR",)
    groups = ("spring_frequency spring_damping body_lean",)


class ResultPanel(Panel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_results", "Results"

    @classmethod
    def poll(cls, context: Context) -> bool:
        scene: Scene = context.scene
        return not Busy.job and any(settings_of(obj).bake.outcome for obj in scene.objects)

    def draw(self, context: Context) -> None:
        layout: Any = self.layout
        if changes.is_out_of_date(context.scene):
            paragraph(layout, context, "The scene has changed since this bake. Bake again", "ERROR")
        for warning in scene_settings(context).warnings.splitlines()[:3]:
            paragraph(layout, context, warning, "INFO")
        results = [(obj, outcome) for obj in actors_in(context.scene) if (outcome := outcome_of(obj))]
        results.sort(key=lambda result: (result[1].contact_frame is None, list(STATUS_ICONS).index(result[1].status)))
        column = layout.column(align=True)
        for obj, outcome in results[:MAX_RESULTS]:
            icon = STATUS_ICONS[outcome.status] if outcome.contact_frame is None else "ERROR"
            column.operator(
                "obstacle_avoid.show_result", text=f"{obj.name}: {verdict(outcome)}", icon=icon, translate=False
            ).actor = obj.name
        if len(results) > MAX_RESULTS:
            column.label(text=f"and {len(results) - MAX_RESULTS} more that fared no worse")
        if outcome := active_actor(context) and outcome_of(active_actor(context)):
            self.draw_details(layout, context, outcome)
        layout.operator("obstacle_avoid.curve_from_bake", icon="CURVE_PATH")

    def draw_details(self, layout: Any, context: Context, outcome: Outcome) -> None:
        units, column = context.scene.unit_settings, layout.column(align=True)
        for label, value in (("Distance", outcome.distance), ("Least clearance", outcome.least_clearance)):
            if value is not None:
                shown = bpy.utils.units.to_string(units.system, "LENGTH", value / metre_of(context.scene), precision=3)
                column.label(text=f"{label}: {shown}")


def verdict(outcome: Outcome) -> str:
    if outcome.contact_frame is not None:
        return f"touches {outcome.contact_object} at {outcome.contact_frame}"
    frame = outcome.arrival_frame if outcome.stuck_frame is None else outcome.stuck_frame
    return "still moving" if frame is None else f"{outcome.status} at {frame}"


class ScenePanel(Panel):
    bl_idname, bl_label, bl_options = "OBSTACLE_AVOID_PT_scene", "Scene", {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        fields(self.form(), scene_settings(context), "collection", "seed", "use_all_frames")


def add_menu_entry(menu: Any, _: Context) -> None:
    menu.layout.operator("obstacle_avoid.add_car", icon="AUTO")


CLASSES = (
    MainPanel,
    ObjectPanel,
    BodyPanel,
    MotionPanel,
    WalkPanel,
    RigPanel,
    DrivingPanel,
    SensorPanel,
    SpringPanel,
    CrowdPanel,
    ResultPanel,
    ScenePanel,
)
