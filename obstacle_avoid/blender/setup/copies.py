"""Copies of actors, and of their settings."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from bpy.types import Object, Scene

from ...errors import SetupError
from ..overrides import local_copy, make_editable
from ..properties import StopSettings, settings_of
from ..read.goals import goal_objects
from ..roles import Hierarchy, actor_of
from .gaits import set_gaits
from .stops import remove_stop

LENGTHS = (
    "radius",
    "height",
    "step_height",
    "wall_distance",
    "personal_space",
    "stride",
    "sensor_ahead",
    "sensor_width",
    "sensor_height",
)
GROUPS = {
    "GOAL": "goal target targets target_choice path wander_radius use_loop use_target_facing use_planning "
    "hide_after_arrival",
    "MOTION": "speed speed_variation acceleration turn_speed look_ahead stair_pace wall_distance max_slope priority "
    "movement use_altitude_range min_altitude max_altitude braking cornering steering max_steer steer_speed time_gap "
    "use_overtaking sensor_length "
    "sensor_angle spring_frequency spring_damping body_lean smoothing personal_space urgency keep_side flocking "
    "bank pitch least_speed",
    "TIMING": "start_frame start_variation start_speed arrive_frame hide_before_start",
    "BODY": "radius height step_height forward_axis walk_action idle_action stride clip_speeds cycle_output "
    "use_planting sensor_ahead sensor_width sensor_height steering_ratio",
}


def resize(actor: Object, factor: float) -> None:
    """The lengths among its settings. Those that were never set follow the model anyway."""
    settings = settings_of(actor)
    for name in filter(settings.is_property_set, LENGTHS):
        setattr(settings, name, getattr(settings, name) * factor)
    for gait in settings.gaits:
        gait.stride *= factor


def copy_settings(scene: Scene, source: Object, actors: list[Object], groups: Iterable[str]) -> None:
    """An agent and a car share only their goal and their timing."""
    own, chosen = settings_of(source), set(groups)
    followed = set(map(actor_of, goal_objects(source, Hierarchy(scene)))) if "GOAL" in chosen else set()
    for actor in filter(followed.__contains__, actors):
        raise SetupError(f'"{actor.name}" is the goal of "{source.name}", so it cannot share it. Deselect it')
    for actor in actors:
        make_editable(actor)
        settings = settings_of(actor)
        shared = chosen if settings.role == own.role else chosen & {"GOAL", "TIMING"}
        for name in (name for group in shared for name in GROUPS[group].split()):
            is_fitted = own.bl_rna.properties[name].type == "FLOAT" and not own.is_property_set(name)
            if is_fitted:
                settings.property_unset(name)
            else:
                setattr(settings, name, getattr(own, name))
        if "GOAL" in shared:
            copy_stops(source, actor)
        if "BODY" in shared:
            set_gaits(actor, [(gait.action, gait.stride) for gait in own.gaits])


def copy_stops(source: Object, actor: Object) -> None:
    """Stops are overwritten where they can be, since an override cannot remove its library's."""
    wanted, stops = settings_of(source).stops, settings_of(actor).stops
    for index in range(len(stops) - 1, len(wanted) - 1, -1):
        remove_stop(actor, index)
    for index, stop in enumerate(wanted):
        copy = stops[index] if index < len(stops) else stops.add()
        for name in StopSettings.__annotations__:
            setattr(copy, name, getattr(stop, name))


def duplicate(members: list[Object], collection: Any) -> Any:
    """Copy a hierarchy, sharing its data. The first member is its root."""
    copies: dict[Object, Object] = {obj: local_copy(obj) for obj in members}
    for original, copy in copies.items():
        collection.objects.link(copy)
        if original.parent in copies:
            inverse = original.matrix_parent_inverse.copy()
            copy.parent = copies[original.parent]
            copy.parent_type, copy.matrix_parent_inverse = original.parent_type, inverse
        users: list[tuple[Any, str]] = [(modifier, "object") for modifier in copy.modifiers] + [
            (slot, "object") for slot in settings_of(copy).wheels
        ]
        users += [(settings_of(copy), name) for name in ("steering_wheel", "hitch")]
        constraints = [
            *copy.constraints,
            *(c for bone in (copy.pose.bones if copy.pose else ()) for c in bone.constraints),
        ]
        users += [(constraint, name) for constraint in constraints for name in ("target", "pole_target")]
        users += [(own, "target") for constraint in constraints for own in getattr(constraint, "targets", ())]
        drivers: Any = copy.animation_data.drivers if copy.animation_data else ()
        users += [
            (target, "id") for curve in drivers for variable in curve.driver.variables for target in variable.targets
        ]
        for user, name in users:
            if getattr(user, name, None) in copies:
                setattr(user, name, copies[getattr(user, name)])
    return copies[members[0]]
