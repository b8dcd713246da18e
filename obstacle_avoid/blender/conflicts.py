"""The constraints, drivers and other animation of an object that would compete with baked keys."""

from __future__ import annotations

from typing import Any

from bpy.types import Object

from .evaluation import driven_paths, has_curve, keyed_curves

TRANSFORM_PATHS = {"location", "rotation_euler", "rotation_quaternion", "rotation_axis_angle"}
DELTA_PATHS = {"delta_location", "delta_rotation_euler", "delta_rotation_quaternion"}
# These leave an object where it is keyed, so a camera can keep looking at its subject.
AIMING_CONSTRAINTS = {
    "TRACK_TO", "DAMPED_TRACK", "LOCKED_TRACK", "COPY_ROTATION", "LIMIT_ROTATION",
    "COPY_SCALE", "LIMIT_SCALE", "MAINTAIN_VOLUME",
}  # fmt: skip


def keyed_deltas(actor: Object) -> list[str]:
    if actor.animation_data is None or not has_curve(actor, *DELTA_PATHS):
        return []
    return [path for path in sorted(DELTA_PATHS) if has_curve(actor, path)]


def is_ever_on(actor: Object, constraint: Any) -> bool:
    """On any frame, as far as its keys and drivers tell."""
    driven, keys = driven_paths(actor), dict[str, list[Any]]()
    for curve in keyed_curves(actor):
        keys.setdefault(curve.data_path, []).append(curve)
    influence, *switches = (constraint.path_from_id(name) for name in ("influence", "enabled", "mute"))
    is_enabled = constraint.enabled or any(path in keys or path in driven for path in switches)
    is_keyed_up = any(key.co.y > 0 for curve in keys.get(influence, ()) for key in curve.keyframe_points)
    return is_enabled and (constraint.influence > 0 or is_keyed_up or influence in driven)


def moving_constraints(actor: Object) -> list[Any]:
    return [c for c in actor.constraints if c.type not in AIMING_CONSTRAINTS and is_ever_on(actor, c)]


def is_aimed(actor: Object) -> bool:
    return any(c.type in AIMING_CONSTRAINTS and is_ever_on(actor, c) for c in actor.constraints)


def animation_problem(actor: Object) -> str | None:
    """Whatever else would win over baked keys."""
    body = actor.rigid_body
    if body and body.type == "ACTIVE" and not body.kinematic:
        return "is a rigid body, which would override the bake. Tick Animated in its rigid body settings"
    animation = actor.animation_data
    if animation is None:
        return None
    if driven := driven_paths(actor) & (TRANSFORM_PATHS | DELTA_PATHS):
        return f"has a driver on {min(driven)} that would override the bake. Mute or delete it"
    for track in animation.nla_tracks:
        if track.is_solo:
            return f'has a solo NLA track, "{track.name}", that would hide the bake. Switch its star off'
    if animation.action_blend_type != "REPLACE" or animation.action_influence < 1:
        return (
            "blends its action with the NLA, which would distort the bake. "
            "Push the action down, or set Replace with influence 1"
        )
    return None
