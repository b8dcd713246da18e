"""Objects as agents: making them, and reading them."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from bpy.types import Object, Scene

from ..collision.body import SKIN
from ..collision.scenery import Array
from ..collision.terrain import Terrain
from ..sim.shot import AgentSpec
from .actors import ActorReader
from .fitting import Figure, agent_defaults, figure_of, yaw_of
from .puppets import AgentPuppet, upright_rotation
from .roles import Family
from .settings import settings_of
from .walk_cycles import adopt_cycles

THINNING = SKIN / 8  # radii that each of an agent's location curves may be off by
EYE_LEVEL = 1.5  # body heights above a floor, up to which a camera or an empty still counts as carried over it


def read_agent(obj: Object, reader: ActorReader) -> tuple[AgentSpec, AgentPuppet]:
    settings, (mount, matrix) = settings_of(obj), reader.placement(obj)
    figure = figure_of(obj, reader.points(obj), matrix, reader.metre)
    values, flies = agent_defaults(settings, figure), settings.movement == "FLY"
    feet, height, grounded = figure.feet - reader.origin, values["height"], False
    if (flies or mount.is_animated) and not figure.has_shape:
        height = height if flies or settings.is_property_set("height") else 2 * values["radius"]
        feet[2] -= height / 2
    offset = matrix[:3, 3] - reader.origin - feet
    if (
        not (flies or mount.is_animated)
        and (level := ground_level(reader.scenery.terrain(settings.max_slope), feet, figure, values)) is not None
    ):
        if not figure.has_shape and feet[2] - level > values["step_height"]:
            offset[2] = feet[2] - level
            height = max(height, offset[2] + values["radius"])
        feet[2], grounded = level, True

    common = reader.common(obj, values, feet, yaw_of(obj, matrix))
    yaws, offsets, altitudes = np.array([common["yaw"]]), offset[None], (-math.inf, math.inf)
    if mount.is_animated:  # the middle is followed, since feet that tumble with the object would not stay below it
        middle = np.array([0, 0, min(height, figure.height) / 2])
        goal = reader.animation(mount, feet + reader.origin + middle, common["yaw"])
        common["goal"] = goal = replace(goal, points=goal.points - middle)
        yaws, offsets = goal.yaws, (mount.space @ mount.basis)[:, :3, 3] - reader.origin - goal.points
    if flies:  # it is the origin, not the underside, that flies to a goal
        if offset[2] and common["goal"].kind in {"TARGET", "PATH"}:
            common["goal"] = replace(common["goal"], points=common["goal"].points - (0, 0, offset[2]))
        if settings.use_altitude_range:
            below = reader.origin[2] + offset[2]
            altitudes = settings.min_altitude - below, settings.max_altitude - below
    spec = AgentSpec(
        **common,
        radius=values["radius"],
        height=height,
        step_height=values["step_height"],
        turn_speed=settings.turn_speed,
        flies=flies,
        grounded=grounded,
        altitudes=altitudes,
    )
    upright = None if flies or mount.is_animated else upright_rotation(obj)
    return spec, AgentPuppet(mount, yaws, offsets, THINNING * spec.radius, upright)


def ground_level(terrain: Terrain, feet: Array, figure: Figure, values: dict[str, float]) -> float | None:
    """The floor that an agent starts on. It may hover a little, or be sunk in as a new cube is."""
    (x, y, z), height = feet.tolist(), values["height"]
    drop = height * (1 if figure.has_shape else EYE_LEVEL)
    ground = terrain.ground(x, y, z + max(values["step_height"], 0.02 * height), z - drop)
    ground = ground or terrain.ground(x, y, z + 0.75 * height, z)
    return ground.z if ground else None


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
    family = Family(scene)
    for obj in roots:
        settings_of(obj).role = "AGENT"
    for obj, points, metre in ActorReader.measured(scene, roots):
        settings = settings_of(obj)
        settings.property_unset("radius")
        settings.property_unset("height")
        for name, value in agent_defaults(settings, figure_of(obj, points, np.array(obj.matrix_world), metre)).items():
            setattr(settings, name, value)
        adopt_cycles(obj, family)
