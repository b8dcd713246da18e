"""The sidebar: what is needed most comes first, and the rest is in closed sub-panels."""

from typing import Any

import bpy
from bpy.types import Object, Scene

from ..animation.car_rigs import OwnRig
from ..blender.evaluation import metre_of
from ..blender.properties import ACTOR_ROLES, ObjectSettings, settings_of
from ..blender.read.bones import armature_of
from ..blender.read.goals import UNTIMED_GOALS, can_loop, has_end
from ..blender.rigs.detection import read_own_rig, rig_of
from ..blender.roles import Hierarchy, camera_of, is_trailer
from ..blender.write import records
from .bake_operator import BakeJob
from .base import Busy, Context, active_actor, actor_settings, scene_settings
from .car_operators import active_unit
from .gaits import draw_clips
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


def has_start(settings: ObjectSettings) -> bool:
    """An agent's own keys say when it sets off."""
    return settings.goal != "ANIMATION" or settings.role == "CAR" or settings.hide_before_start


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
            fields(layout, settings, "cost", "surface_speed" + " forward_axis" * (settings.surface_speed > 0))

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
    groups = ("radius height", "forward_axis")

    def draw(self, context: Context) -> None:
        super().draw(context)
        if actor_settings(context).movement == "WALK":
            fields(self.form(), actor_settings(context), "step_height max_slope")


class MotionPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_motion", "Motion"
    groups = ("acceleration turn_speed", "look_ahead wall_distance")

    def draw(self, context: Context) -> None:
        super().draw(context)
        layout, settings = self.form(), actor_settings(context)
        if settings.movement == "FLY":
            fields(layout, settings, "least_speed", "bank pitch")
            layout.prop(settings, "use_altitude_range")
            fields(layout, settings, "min_altitude max_altitude", active=settings.use_altitude_range)
        else:
            layout.prop(settings, "stair_pace")


class TimingPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_timing", "Start and Arrival", ACTOR_ROLES

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), actor_settings(context)
        fields(layout, settings, "start_frame", active=has_start(settings))
        fields(layout, settings, "start_speed" * (settings.goal != "ANIMATION"), "hide_before_start")
        if has_end(settings):
            fields(layout, settings, "arrive_frame" * (settings.goal not in UNTIMED_GOALS), "hide_after_arrival")


class CameraPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_camera", "Camera"
    groups = ("smoothing", "look_at")

    @classmethod
    def poll(cls, context: Context) -> bool:
        actor = active_actor(context)
        is_simulated = super().poll(context) and actor_settings(context).goal != "ANIMATION"
        return is_simulated and camera_of(actor, Hierarchy(context.scene)) is not None


class WalkPanel(ActorPanel):
    bl_idname, bl_label = "OBSTACLE_AVOID_PT_walk", "Character"

    @classmethod
    def poll(cls, context: Context) -> bool:
        if not super().poll(context):
            return False
        has_clip = actor_settings(context).walk_action or actor_settings(context).idle_action
        return bool(has_clip or armature_of(active_actor(context), Hierarchy(context.scene)))

    def draw(self, context: Context) -> None:
        draw_clips(context, self.form())


class CrowdPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_crowd", "Crowd", ACTOR_ROLES

    def draw(self, context: Context) -> None:
        layout, settings = self.form(), actor_settings(context)
        fields(layout, settings, "speed_variation")
        fields(layout, settings, "start_variation", active=has_start(settings))
        fields(layout, settings, "priority")
        if settings.role == "AGENT":
            fields(layout, settings, "personal_space", active=settings.goal != "ANIMATION")
            fields(layout, settings, "urgency keep_side")
            fields(layout, settings, "flocking", active=settings.goal not in {"ANIMATION", "BESIDE"})
        column = layout.column(align=True)
        for name, icon in (
            ("scatter_agents", "COMMUNITY"),
            ("select_crowd", "RESTRICT_SELECT_OFF"),
            ("copy_settings", "COPYDOWN"),
        ):
            column.operator(f"obstacle_avoid.{name}", icon=icon)


class RigPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_rig", "Rig", ("CAR",)

    def draw(self, context: Context) -> None:
        layout, unit = self.form(), active_unit(context)
        settings, rig = settings_of(unit), read_own_rig(unit) if is_trailer(unit) else rig_of(unit)
        label = "Trailer" if is_trailer(unit) else rig.label
        layout.label(text=translated("{}, {} wheels", translated(label), len(rig.wheels)), icon="ARMATURE_DATA")
        for note in settings.rig_notes.splitlines():
            paragraph(layout, context, note, "INFO")
        if is_trailer(unit):
            layout.prop(settings, "hitch")
        else:
            layout.operator("obstacle_avoid.flip_direction", icon="ARROW_LEFTRIGHT")
        if isinstance(rig, OwnRig):
            column = layout.column(align=True)
            for slot in settings.wheels:
                column.prop(slot, "object")
            if not is_trailer(unit):
                fields(layout, settings, "steering_wheel" + " steering_ratio" * bool(rig.steering_wheel))
            row = layout.row(align=True)
            row.operator("obstacle_avoid.add_wheel_slot", icon="ADD")
            row.operator("obstacle_avoid.refit_wheels", icon="FILE_REFRESH")
        layout.operator("obstacle_avoid.make_trailer", icon="LINKED")


class DrivingPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_driving", "Driving", ("CAR",)
    groups = (
        "acceleration braking cornering",
        "time_gap use_overtaking",
        "steering max_steer steer_speed",
        "step_height max_slope",
        "wall_distance",
    )


class SensorPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_sensors", "Sensors", ("CAR",)
    groups = ("sensor_length sensor_angle", "sensor_ahead sensor_width sensor_height")


class SpringPanel(ActorPanel):
    bl_idname, bl_label, roles = "OBSTACLE_AVOID_PT_springs", "Springs", ("CAR",)
    groups = ("spring_frequency spring_damping body_lean",)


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


CLASSES = (
    MainPanel,
    ObjectPanel,
    BodyPanel,
    MotionPanel,
    CameraPanel,
    WalkPanel,
    RigPanel,
    DrivingPanel,
    SensorPanel,
    SpringPanel,
    TimingPanel,
    CrowdPanel,
    ResultPanel,
    StreetPanel,
    ScenePanel,
)
