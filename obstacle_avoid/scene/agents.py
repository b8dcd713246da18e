"""Objects as agents: making them, and reading them."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..collision.clearance import SKIN
from ..collision.terrain import Terrain
from ..maths.arrays import Array
from ..navigation.grid import ANY_HEIGHT
from ..sim.shot import AgentSpec, Goal
from .actors import ActorReader
from .channels import Mount
from .checks import check_radius
from .fitting import Figure, agent_defaults, figure_of, yaw_of
from .meshes import array_of
from .overrides import make_editable
from .puppets import AgentPuppet, upright_rotation
from .roles import Family
from .settings import settings_of
from .survey import measured
from .walk_cycles import adopt_cycles

THINNING = SKIN / 8  # radii that each of an agent's location curves may be off by
EYE_LEVEL = 1.5  # body heights above a floor, up to which a camera or an empty still counts as carried over it


class Stance(NamedTuple):
    feet: Array  # relative to the scenery's origin
    offset: Array  # from the feet to the object's origin
    height: float
    is_grounded: bool


def read_agents(objects: list[Object], reader: ActorReader) -> list[tuple[AgentSpec, AgentPuppet]]:
    placements = [reader.placement(obj) for obj in objects]
    figures = [figure_of(mount.obj, reader.points(mount.obj), matrix, reader.metre) for mount, matrix in placements]
    values = [agent_defaults(settings_of(obj), figure) for obj, figure in zip(objects, figures)]
    return [read_agent(*placement, figure, own, reader) for placement, figure, own in zip(placements, figures, values)]


def read_agent(
    mount: Mount, matrix: Array, figure: Figure, values: dict[str, float], reader: ActorReader
) -> tuple[AgentSpec, AgentPuppet]:
    obj, settings = mount.obj, settings_of(mount.obj)
    check_radius(obj, values["radius"], values["height"])
    flies = settings.movement == "FLY"
    stance = Stance(figure.feet - reader.origin, matrix[:3, 3] - figure.feet, values["height"], False)
    if not (flies or mount.is_animated):
        stance = standing(stance, reader.scenery.terrain(settings.max_slope), figure, values)
    elif not figure.has_shape:
        stance = centred(stance, stance.height if flies or settings.is_property_set("height") else 2 * values["radius"])

    common = reader.common(obj, values, stance.feet, yaw_of(obj, matrix))
    yaws, offsets, altitudes = np.array([common["yaw"]]), stance.offset[None], ANY_HEIGHT
    if mount.is_animated:  # the middle is followed, since feet that tumble with the object would not stay below it
        middle = min(stance.height, figure.height) / 2
        goal = reader.animation(mount, stance.feet + reader.origin + (0, 0, middle), common["yaw"])
        common["goal"] = goal = lowered(goal, middle)
        yaws, offsets = goal.yaws, (mount.space @ mount.basis)[:, :3, 3] - reader.origin - goal.points
    elif flies and stance.offset[2] and common["goal"].kind in {"TARGET", "PATH"}:
        common["goal"] = lowered(common["goal"], stance.offset[2])  # it is the origin that flies to a goal
    if flies and settings.use_altitude_range:
        below = reader.origin[2] + stance.offset[2]
        altitudes = settings.min_altitude - below, settings.max_altitude - below
    spec = AgentSpec(
        **common,
        radius=values["radius"],
        height=stance.height,
        step_height=values["step_height"],
        turn_speed=settings.turn_speed,
        flies=flies,
        grounded=stance.is_grounded,
        altitudes=altitudes,
    )
    upright = None if flies or mount.is_animated or mount.held else upright_rotation(obj)
    return spec, AgentPuppet(mount, yaws, offsets, THINNING * spec.radius, upright)


def lowered(goal: Goal, drop: float) -> Goal:
    return replace(goal, points=goal.points - (0, 0, drop))


def centred(stance: Stance, height: float) -> Stance:
    """A capsule round a point that has no model."""
    half = np.array([0, 0, height / 2])
    return Stance(stance.feet - half, stance.offset + half, height, False)


def standing(stance: Stance, terrain: Terrain, figure: Figure, values: dict[str, float]) -> Stance:
    """On the floor, if there is one. A camera or an empty keeps its height above it."""
    (x, y, z), offset, height = stance.feet.tolist(), stance.offset, stance.height
    level = ground_level(terrain, stance.feet, figure, values)
    if level is None:
        return stance
    if not figure.has_shape and z - level > values["step_height"]:
        offset, height = np.array([0, 0, z - level]), max(height, z - level + values["radius"])
    return Stance(np.array([x, y, level]), offset, height, True)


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
        make_editable(obj)
        settings_of(obj).role = "AGENT"
    for obj, points, metre in measured(scene, roots):
        settings = settings_of(obj)
        settings.property_unset("radius")
        settings.property_unset("height")
        for name, value in agent_defaults(settings, figure_of(obj, points, array_of(obj.matrix_world), metre)).items():
            setattr(settings, name, value)
        adopt_cycles(obj, family)
