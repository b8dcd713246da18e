"""Make Agent."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import Any

from bpy.types import Object, Scene

from ...maths.easing import clamp
from ..evaluation import fps_of
from ..meshes import array_of
from ..overrides import make_editable
from ..properties import settings_of
from ..read.bones import Poser, armature_of, shown_objects, skins_of
from ..read.fitting import agent_defaults, bounding_capsule, yaw_of
from ..read.geometry import measure_models
from ..roles import Hierarchy, camera_of
from .clips import ClipFinder, clip_speed
from .takes import release_take
from .torso import torso_of

WALK_SHARES = 0.8, 1.35  # of its walk's own speed, between which a character's Speed is fitted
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
    characters = Characters(hierarchy)
    for obj in roots:
        characters.fill_in_clips(obj, fps_of(scene), replaces=settings_of(obj).walk_action is None)
    for obj, points, metre in measure_models(scene, roots):
        settings = settings_of(obj)
        bounds = bounding_capsule(obj, points, array_of(obj.matrix_world), metre)
        if settings.movement == "WALK" and (torso := characters.torso(obj)):
            bounds = replace(bounds, radius=torso[0], height=torso[1])
        settings.property_unset("radius")
        settings.property_unset("height")
        if (own := clip_speed(obj, settings.walk_action)) and not settings.is_property_set("speed"):
            settings.speed = clamp(agent_defaults(settings, bounds)["speed"], *(own * share for share in WALK_SHARES))
        for name, value in agent_defaults(settings, bounds).items():
            setattr(settings, name, value)
        if camera_of(obj, hierarchy) and not settings.is_property_set("smoothing"):
            settings.smoothing = CAMERA_SMOOTHING


def find_clips(scene: Scene, actors: list[Object], replaces: bool) -> list[Object]:
    """Measure the agents' clips, having first looked for new ones if it `replaces` them. Returns those with none."""
    characters, agents = Characters(Hierarchy(scene)), [actor for actor in actors if settings_of(actor).role == "AGENT"]
    for agent in agents:
        make_editable(agent)
        characters.fill_in_clips(agent, fps_of(scene), replaces)
    return [own for own in agents if settings_of(own).walk_action is None]


class Characters:
    """What is measured of rigged models. Copies of one are measured once."""

    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy, self._shown = hierarchy, shown_objects()
        self._posers: dict[tuple[Any, ...], Poser] = {}
        self._finder = cache(ClipFinder)

    def fill_in_clips(self, actor: Object, fps: float, replaces: bool) -> None:
        if armature := self._armature(actor):
            finder = self._finder(self._poser(actor, armature))
            if replaces:
                finder.assign(actor, armature)
            release_take(actor, armature, self._poser(actor, armature))
            finder.note_speeds(actor, armature, fps)

    def torso(self, actor: Object) -> tuple[float, float] | None:
        if not (armature := self._armature(actor)):
            return None
        yaw = yaw_of(actor, array_of(actor.matrix_world))
        return torso_of(self._poser(actor, armature), array_of(armature.matrix_world)[:3, :3], yaw)

    def _armature(self, actor: Object) -> Object | None:
        armature = armature_of(actor, self._hierarchy)
        can_pose = armature and armature.pose and armature.pose.bones and not armature.library
        return armature if armature and can_pose and armature.matrix_world.determinant() else None

    def _poser(self, actor: Object, armature: Object) -> Poser:
        skins = skins_of(armature, self._hierarchy.with_descendants(actor), self._shown)
        if (key := (armature.data, *(skin.data for skin in skins))) not in self._posers:
            self._posers[key] = Poser(armature, skins)
        return self._posers[key]
