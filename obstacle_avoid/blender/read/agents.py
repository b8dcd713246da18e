"""From objects to agent specs and bindings."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from bpy.types import Object

from ...animation.agents import AgentBinding
from ...animation.transforms import TransformBinding
from ...collision.clearance import FOOT, SKIN
from ...collision.support import Support
from ...collision.terrain import Terrain
from ...maths.arrays import Array
from ...navigation.grid import ANY_HEIGHT
from ...sim.shot import LEVEL_FLIGHT, AgentSpec, CameraSpec, FlightSpec
from ..properties import settings_of
from ..roles import camera_of
from .actors import ActorReader
from .characters import plants_feet
from .checks import check_radius
from .fitting import BoundingCapsule, agent_defaults, bounding_capsule, yaw_of
from .itineraries import lowered

TOLERANCE_RADII = SKIN / 8  # how far key reduction may move each of an agent's location curves
FINE_TOLERANCE = 0.1  # of that, for a camera, which moves the whole picture, and for what has planted feet
EYE_LEVEL = 1.5  # body heights above a floor, up to which a camera or an empty still counts as carried over it
SIDES = {"LEFT": 1, "RIGHT": -1, "EITHER": 0}


class StartPose(NamedTuple):
    feet: Array  # relative to the scenery's origin
    offset: Array  # from the feet to the object's origin
    height: float
    is_grounded: bool


def read_agents(objects: list[Object], reader: ActorReader) -> list[tuple[AgentSpec, AgentBinding]]:
    placements = [reader.placement(obj) for obj in objects]
    capsules = [
        bounding_capsule(transform.owner, reader.models.points(transform.owner), matrix, reader.metre)
        for transform, matrix in placements
    ]
    values = [agent_defaults(settings_of(obj), bounds) for obj, bounds in zip(objects, capsules)]
    return [read_agent(*placement, bounds, own, reader) for placement, bounds, own in zip(placements, capsules, values)]


def read_agent(
    transform: TransformBinding, matrix: Array, bounds: BoundingCapsule, values: dict[str, float], reader: ActorReader
) -> tuple[AgentSpec, AgentBinding]:
    obj, settings = transform.owner, settings_of(transform.owner)
    check_radius(obj, values["radius"], values["height"])
    flies = settings.movement == "FLY"
    pose = StartPose(bounds.feet - reader.origin, matrix[:3, 3] - bounds.feet, values["height"], False)
    if not (flies or transform.is_animated):
        pose = on_ground(pose, reader.obstacles.first_terrain(pose.feet, settings.max_slope), bounds, values)
    elif not bounds.has_shape:
        pose = centred(pose, pose.height if flies or settings.is_property_set("height") else 2 * values["radius"])

    yaw, keys, altitudes = yaw_of(obj, matrix), None, ANY_HEIGHT
    yaws, offsets = np.array([yaw]), pose.offset[None]
    if transform.is_animated:  # the middle is followed, since feet that tumble with the object would not stay below it
        middle = np.array([0, 0, min(pose.height, bounds.height) / 2])
        keys = reader.animation(transform, pose.feet + reader.origin + middle, yaw)
        keys = replace(keys, places=keys.places - middle)
        yaws, offsets = keys.yaws, (transform.space @ transform.basis)[:, :3, 3] - reader.origin - keys.places
    common = reader.common(obj, values, pose.feet, yaw, keys)
    if flies and pose.offset[2]:  # it is the origin that flies to a goal
        common["itinerary"] = tuple(lowered(stage, pose.offset[2]) for stage in common["itinerary"])
    if flies and settings.use_altitude_range:
        below = reader.origin[2] + pose.offset[2]
        altitudes = settings.min_altitude - below, settings.max_altitude - below
    camera = None if transform.is_animated else camera_spec(obj, reader, pose)
    spec = AgentSpec(
        **common,
        radius=values["radius"],
        height=pose.height,
        step_height=values["step_height"],
        stair_pace=settings.stair_pace,
        turn_speed=settings.turn_speed,
        look_ahead=values["look_ahead"],
        personal_space=values["personal_space"],
        urgency=settings.urgency,
        side=SIDES[settings.keep_side],
        flies=flies,
        grounded=pose.is_grounded,
        altitudes=altitudes,
        flocking=settings.flocking,
        flight=flight_spec(obj, camera is not None) if flies else LEVEL_FLIGHT,
        camera=camera,
    )
    tolerance = TOLERANCE_RADII * spec.radius * (FINE_TOLERANCE if spec.camera or plants_feet(settings) else 1)
    is_upright = not (flies or spec.camera or transform.is_animated or transform.held)
    return spec, AgentBinding(transform, yaws, offsets, tolerance, is_upright)


def flight_spec(obj: Object, glides: bool) -> FlightSpec:
    """A camera that glides tilts by rules of its own, and stays upright."""
    settings = settings_of(obj)
    return FlightSpec(settings.bank * (not glides), settings.pitch * (not glides), settings.least_speed)


def camera_spec(obj: Object, reader: ActorReader, pose: StartPose) -> CameraSpec | None:
    settings = settings_of(obj)
    camera = camera_of(obj, reader.stages.hierarchy) if settings.smoothing or settings.look_at else None
    if camera is None:
        return None
    _, _, (x, y, z), place = (own.xyz for own in camera.matrix_world.col)
    eye_height = pose.offset[2] + place.z - obj.matrix_world.translation.z
    subject = reader.stages.subject(settings.look_at) if settings.look_at else None
    return CameraSpec(settings.smoothing, math.atan2(-z, math.hypot(x, y)), eye_height, subject)


def centred(pose: StartPose, height: float) -> StartPose:
    """A capsule round a point that has no model."""
    half = np.array([0, 0, height / 2])
    return StartPose(pose.feet - half, pose.offset + half, height, False)


def on_ground(pose: StartPose, terrain: Terrain, bounds: BoundingCapsule, values: dict[str, float]) -> StartPose:
    """The pose moved onto the floor, if there is one. A camera or an empty keeps its height above the floor."""
    (x, y, z), offset, height = pose.feet.tolist(), pose.offset, pose.height
    level = ground_level(terrain, pose.feet, bounds, values)
    if level is None:
        return pose
    if not bounds.has_shape and z - level > values["step_height"]:
        offset, height = np.array([0, 0, z - level]), max(height, z - level + values["radius"])
    return StartPose(np.array([x, y, level]), offset, height, True)


def ground_level(terrain: Terrain, feet: Array, bounds: BoundingCapsule, values: dict[str, float]) -> float | None:
    """The floor that an agent starts on. It may hover a little, or be sunk in as a new cube is."""
    (x, y, z), height = feet.tolist(), values["height"]
    drop = height * (1 if bounds.has_shape else EYE_LEVEL)
    support = Support(terrain, FOOT * values["radius"], values["step_height"])
    ground = support.ground(x, y, z + max(values["step_height"], 0.02 * height), z - drop)
    ground = ground or support.ground(x, y, z + 0.75 * height, z)
    return ground.z if ground else None
