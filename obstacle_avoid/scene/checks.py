"""Set-up mistakes, found before anything is changed."""

from __future__ import annotations

import math

from bpy.types import Object, Scene

from ..errors import SetupError
from .roles import actor_of
from .settings import FORMAT_VERSION, settings_of

TRANSFORM_PATHS = {"location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"}
# These leave an object where it is keyed, so a camera can keep looking at its subject.
AIMING_CONSTRAINTS = {
    "TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "COPY_ROTATION", "LIMIT_ROTATION",
    "COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME",
}  # fmt: skip


def check_actors(scene: Scene, actors: list[Object]) -> None:
    if not actors:
        raise SetupError(
            f'"{scene.name}" has no agent or car to bake. Select an object and press Make Agent or Make Car'
        )
    for actor in actors:
        check_editable(actor)
        if problem := goal_problem(scene, actor) or override_problem(actor):
            raise SetupError(f'"{actor.name}" {problem}')


def check_editable(obj: Object) -> None:
    if obj.library:
        raise SetupError(
            f'"{obj.name}" is linked from another file, so it cannot be keyed. Make a library override of it'
        )
    if settings_of(obj).bake.format_version > FORMAT_VERSION:
        raise SetupError(f'"{obj.name}" was baked by a newer Obstacle Avoid. Update the add-on')
    if obj.animation_data and obj.animation_data.use_tweak_mode:
        raise SetupError(f'"{obj.name}" has an NLA strip in tweak mode. Leave tweak mode in the NLA editor')


def check_transform(actor: Object) -> None:
    determinant = actor.matrix_world.determinant()
    if not (0 < abs(determinant) < math.inf and math.isfinite(actor.matrix_world.translation.length)):
        raise SetupError(
            f'"{actor.name}" has a zero or invalid scale or position. Correct its transform, or its parent\'s'
        )


def goal_problem(scene: Scene, actor: Object) -> str | None:
    settings = settings_of(actor)
    if carrier := actor_of(actor.parent):
        return f'is under "{carrier.name}", which is an actor too. Set the role of one of them to Automatic'
    if settings.use_altitude_range and settings.min_altitude > settings.max_altitude:
        return "has a Min Altitude above its Max Altitude. Swap them"
    if settings.goal == "COLLECTION":
        if not (settings.targets and settings.targets.all_objects):
            return "has no targets. Choose a collection with objects in it"
        return next(
            filter(None, (aim_problem(scene, actor, "target", goal) for goal in settings.targets.all_objects)), None
        )
    noun = settings.goal.lower()
    return aim_problem(scene, actor, noun, getattr(settings, noun)) if noun in {"target", "path"} else None


def aim_problem(scene: Scene, actor: Object, noun: str, goal: Object | None) -> str | None:
    if goal is None:
        return f"has no {noun}. Choose one, or press Add {noun.title()}"
    if actor_of(goal) == actor:
        return f'carries its own {noun}, "{goal.name}". Clear that object\'s parent, or choose another'
    if not goal.visible_get() and scene not in goal.users_scene:
        return f'has a {noun}, "{goal.name}", that is not in the scene. Choose another'
    return None


def moving_constraints(actor: Object) -> list:
    return [c for c in actor.constraints if c.enabled and c.type not in AIMING_CONSTRAINTS]


def override_problem(actor: Object) -> str | None:
    """Whatever would win over baked keys."""
    for constraint in moving_constraints(actor):
        if constraint.influence > 0 and settings_of(actor).goal != "ANIMATION":
            return (
                f'has a constraint, "{constraint.name}", that would override the bake. '
                "Disable it, or set the goal to Animation"
            )
    body = actor.rigid_body
    if body and body.type == "ACTIVE" and not body.kinematic:
        return "is a rigid body, which would override the bake. Tick Animated in its rigid body settings"
    animation = actor.animation_data
    if animation is None:
        return None
    for driver in animation.drivers:
        if driver.data_path in TRANSFORM_PATHS and not driver.mute:
            return f"has a driver on {driver.data_path} that would override the bake. Mute or delete it"
    for track in animation.nla_tracks:
        if track.is_solo:
            return f'has a solo NLA track, "{track.name}", that would hide the bake. Switch its star off'
    if animation.action_blend_type != "REPLACE" or animation.action_influence < 1:
        return (
            "blends its action with the NLA, which would distort the bake. "
            "Push the action down, or set Replace with influence 1"
        )
    return None
