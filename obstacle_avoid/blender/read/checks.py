"""Set-up mistakes, found before anything is changed."""

from __future__ import annotations

import math
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np
from bpy.types import Depsgraph, Object, Scene

from ...errors import SetupError
from ...sim.itinerary import GoTo, Tour
from ...sim.shot import Shot
from ..conflicts import animation_problem, moving_constraints
from ..evaluation import driven_paths
from ..properties import LEAST_LENGTH, ObjectSettings, settings_of
from ..roles import actor_of
from ..write.records import check_editable
from .goals import goal_problems
from .limits import MAX_NUMBER, require_finite

MIN_RADIUS = 0.002  # heights. The work of a bake grows as the radius shrinks
SHAPING_TYPES = {"OBJECT", "COLLECTION", "SCENE", "MESH", "CURVE", "META", "ARMATURE", "LATTICE", "ACTION", "PARTICLE"}


def check_scene(scene: Scene, actors: list[Object]) -> None:
    if not actors:
        raise SetupError(
            f'"{scene.name}" has no agent or car to bake. Select an object and press Make Agent or Make Car'
        )
    if scene.render.frame_map_old != scene.render.frame_map_new:
        raise SetupError(
            f'"{scene.name}" uses Time Stretching, which would play the keys on other frames than they were made for. '
            "Set Old and New to one value in the Output properties, bake, and then stretch again"
        )


def check_unlocked(chosen: list[Object], unlocked: list[Object]) -> None:
    if not unlocked:
        others = f", and so have the {len(chosen) - 1} others" if len(chosen) > 1 else ""
        raise SetupError(f'"{chosen[0].name}" has a locked bake{others}. Open the padlock of one that is to be baked')


def check_libraries(depsgraph: Depsgraph) -> None:
    """Blender puts an empty stand-in for whatever it cannot find, and actors would pass through that."""
    for used in depsgraph.ids:
        own: Any = used.original
        source = own.override_library.reference if own.override_library else own
        is_shaping = source.id_type in SHAPING_TYPES or getattr(source, "type", "") == "GEOMETRY"
        if source.is_missing and is_shaping:
            raise SetupError(
                f'"{source.name}" is missing from the library "{source.library.filepath}". '
                "Relocate the library in the Outliner, or delete what uses it"
            )


def check_actors(actors: list[Object], in_scene: set[Object]) -> None:
    for actor in actors:
        check_editable(actor)
        check_settings(actor)
        if problem := goal_problem(actor, in_scene) or animation_problem(actor):
            raise SetupError(f'"{actor.name}" {problem}')


def check_settings(actor: Object) -> None:
    values = attrgetter(*number_labels())(settings_of(actor))
    if not sum(map(abs, values)) <= MAX_NUMBER:
        for value, label in zip(values, number_labels().values()):
            require_finite(actor, np.array(value), label)


@cache
def number_labels() -> dict[str, str]:
    group: Any = ObjectSettings
    return {prop.identifier: prop.name for prop in group.bl_rna.properties if prop.type == "FLOAT"}


def check_radius(actor: Object, radius: float, height: float) -> None:
    if radius <= max(LEAST_LENGTH, MIN_RADIUS * height):
        raise SetupError(f'"{actor.name}" has a Radius of next to nothing. Raise it, or press Make Agent to fit it')


def check_transform(actor: Object) -> None:
    determinant = actor.matrix_world.determinant()
    if not (0 < abs(determinant) < math.inf and math.isfinite(actor.matrix_world.translation.length)):
        raise SetupError(
            f'"{actor.name}" has a zero or invalid scale or position. Correct its transform, or its parent\'s'
        )


def goal_problem(actor: Object, in_scene: set[Object]) -> str | None:
    settings = settings_of(actor)
    if carrier := actor_of(actor.parent):
        return f'is under "{carrier.name}", which is an actor too. Set the role of one of them to Automatic'
    if settings.use_altitude_range and settings.min_altitude > settings.max_altitude:
        return "has a Min Altitude above its Max Altitude. Swap them"
    return next(filter(None, goal_problems(actor, in_scene)), None)


def check_constraints(actor: Object) -> None:
    """Call with the actor unbaked, since a bake may key its constraints' influence to zero."""
    for constraint in moving_constraints(actor):
        fault = f'"{actor.name}" has a constraint, "{constraint.name}", that would override the bake'
        if settings_of(actor).goal != "ANIMATION":
            raise SetupError(f"{fault}. Disable it, or set the goal to Animation")
        if constraint.path_from_id("influence") in driven_paths(actor):
            raise SetupError(f"{fault}. Mute the driver on its Influence, and key that instead")


def check_goals_off_walkways(shot: Shot) -> None:
    """Nobody can stand still on one, but it can be vanished from."""
    pavings = shot.scenery.pavings
    for agent in shot.agents if pavings.top_speed else ():
        goal, floors = agent.itinerary[-1], shot.scenery.terrain(agent.max_slope).floors
        halts = [goal] if isinstance(goal, GoTo) and not agent.cues.exits else []
        for number, stop in enumerate(goal.stops if isinstance(goal, Tour) else ()):
            is_end = isinstance(goal, Tour) and goal.is_last(number) and not agent.cues.exits
            halts += stop.places if stop.has_wait or is_end else ()
        for place in halts if agent.grounded else ():
            if any(pavings.at(floors, tuple(place.places[-1].tolist()), agent.step_height).velocity):
                raise SetupError(f'"{agent.name}" is to halt at "{place.label}", on a moving walkway. Move that off it')
