"""Make Agent."""

from __future__ import annotations

import re
from collections.abc import Iterable
from typing import Any

from bpy.types import Object, Scene

from ..enums import AXES
from ..meshes import array_of
from ..overrides import make_editable
from ..properties import settings_of
from ..read.clips import armature_of, faces_along, gait_of, sample_clips
from ..read.fitting import agent_defaults, bounding_capsule
from ..read.geometry import measure_models
from ..roles import Hierarchy, camera_of

MAX_CYCLE_FRAMES = 240  # a longer action is a one-off animation, not a cycle
CAMERA_SMOOTHING = 1.0  # seconds


def hierarchy_roots(selection: Iterable[Object], children: dict[Object, list[Object]]) -> list[Object]:
    """The top of each selected model. Clicking a character's mesh means its armature, but not the group it is in."""
    selected, roots = set(selection), set()
    for obj in selected:
        above: Any = obj
        while above := above.parent:
            is_wrapper = above == obj.parent and (
                above.type == "ARMATURE" or (above.type == "EMPTY" and len(children[above]) == 1)
            )
            if above in selected or is_wrapper:
                obj = above
        roots.add(obj)
    return sorted(roots, key=lambda root: root.name_full)


def make_agents(scene: Scene, roots: list[Object]) -> None:
    """Give each object the Agent role, and write out the settings that fit its model."""
    hierarchy = Hierarchy(scene)
    for obj in roots:
        make_editable(obj)
        settings_of(obj).role = "AGENT"
    for obj, points, metre in measure_models(scene, roots):
        settings = settings_of(obj)
        settings.property_unset("radius")
        settings.property_unset("height")
        for name, value in agent_defaults(
            settings, bounding_capsule(obj, points, array_of(obj.matrix_world), metre)
        ).items():
            setattr(settings, name, value)
        if camera_of(obj, hierarchy) and not settings.is_property_set("smoothing"):
            settings.smoothing = CAMERA_SMOOTHING
        assign_clips(obj, hierarchy)


def assign_clips(actor: Object, hierarchy: Hierarchy) -> None:
    """Fill in a character's Walk, Idle and Forward Axis from the actions that came with it."""
    settings, armature = settings_of(actor), armature_of(actor, hierarchy)
    if settings.walk_action or not (armature and armature.animation_data):
        return
    animation = armature.animation_data
    actions = list(
        filter(None, [animation.action, *(strip.action for track in animation.nla_tracks for strip in track.strips)])
    )
    idles = [action for action in actions if re.search("idle|stand|survey", action.name, re.IGNORECASE)]
    walks = sorted(
        (action for action in actions if action not in idles), key=lambda action: "walk" not in action.name.lower()
    )
    if walks and walks[0].frame_range.y - walks[0].frame_range.x <= MAX_CYCLE_FRAMES:
        clip = sample_clips(armature, walks[:1])[0]
        if gait := gait_of(actor, armature, clip, hierarchy):
            settings.walk_action, settings.idle_action = walks[0], next(iter(idles), None)
            if settings.forward_axis == "AUTO" and not faces_along(actor, gait):
                along = gait.direction @ array_of(actor.matrix_world)[:3, :3]
                settings.forward_axis = max(AXES, key=lambda name: along[AXES[name][0]] * AXES[name][1])
