"""An actor's settings that are needed less often, in closed sub-panels."""

from ..animation.car_rigs import OwnRig
from ..blender.properties import ACTOR_ROLES, ObjectSettings, settings_of
from ..blender.read.bones import armature_of
from ..blender.read.goals import UNTIMED_GOALS, has_end
from ..blender.rigs.detection import read_own_rig, rig_of
from ..blender.roles import Hierarchy, camera_of, is_trailer
from .base import Context, active_actor, actor_settings
from .car_operators import active_unit
from .gaits import draw_clips
from .layout import Panel, fields, paragraph
from .panels import ObjectPanel
from .translations import translated


def has_start(settings: ObjectSettings) -> bool:
    """An agent's own keys say when it sets off."""
    return settings.goal != "ANIMATION" or settings.role == "CAR" or settings.hide_before_start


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
        fields(layout, settings, "" if settings.goal == "ANIMATION" else "start_speed", "hide_before_start")
        if has_end(settings):
            fields(layout, settings, "" if settings.goal in UNTIMED_GOALS else "arrive_frame", "hide_after_arrival")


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
                fields(layout, settings, "steering_wheel steering_ratio" if rig.steering_wheel else "steering_wheel")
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


CLASSES = (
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
)
