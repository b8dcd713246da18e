"""What is wrong with the motion in a random scene, by geometry that owes nothing to the add-on."""

import itertools
from typing import NamedTuple

import numpy as np
from measuring import capsule_gap, car_gap, distances
from scenario import triangles

TOLERANCE = 0.005


class Fault(NamedTuple):
    kind: str  # contact, arrival, footing, or speed, which covers jolts too
    text: str


def faults_in(scene):
    """It runs the scene."""
    outcomes = scene.run()
    for actor, goal in scene.goals.items():
        poses, outcome, is_car = scene.matrices(actor, per_frame=1), outcomes[actor.name], actor in scene.cars
        yield from contacts(scene, actor, poses)
        if outcome["contact_frame"] is not None:
            yield Fault("contact", f"{actor.name} reports {outcome['contact_object']} on {outcome['contact_frame']}")
        missed = np.linalg.norm(poses[-1, :3, 3] - goal)
        if outcome["status"] != "arrived" or missed > (2.5 if is_car else 0.4):
            yield Fault("arrival", f"{actor.name} is {outcome['status']}, {missed:.1f} m from its goal")
        elif not all(is_visited(poses, place) for place in actor.settings.get("via", ())):
            yield Fault("arrival", f"{actor.name} misses a waypoint")
        yield from footing_and_speed(scene, actor, poses)
    for a, b in itertools.combinations(scene.agents, 2):
        apart = np.linalg.norm(scene.track(a) - scene.track(b), axis=1).min()
        if apart < a.settings["radius"] + b.settings["radius"] - 2 * TOLERANCE:
            yield Fault("contact", f"{a.name} overlaps {b.name}")
    for agent, car in itertools.product(scene.agents, scene.cars):
        feet = (np.linalg.inv(scene.matrices(car)) @ scene.matrices(agent))[:, :2, 3]
        if np.hypot(*np.maximum(np.abs(feet) - (0.9, 2.2), 0).T).min() < agent.settings["radius"] - TOLERANCE:
            yield Fault("contact", f"{agent.name} touches {car.name}")


def is_visited(poses, place):
    return np.linalg.norm(poses[:, :3, 3] - place, axis=1).min() < 1.0


def as_seen_from(solid, poses):
    """The poses against a solid that stays as it is on the first frame."""
    return poses if solid.keys is None else solid.keys[0] @ np.linalg.inv(solid.keys) @ poses


def contacts(scene, actor, poses):
    for solid in scene.solids:
        own, faces, is_floor = as_seen_from(solid, poses), triangles(solid), solid in scene.floors
        faces = faces_near(own[:, :3, 3], faces, 3.0)
        if not len(faces) or (is_floor and actor in scene.cars):
            continue
        if actor in scene.cars:
            gap = car_gap(np.concatenate([own, (own[1:] + own[:-1]) / 2]), faces)
        else:
            radius, height = actor.settings["radius"], actor.settings["height"]
            gap = capsule_gap(own[:, :3, 3], faces, radius, height, step=0.15 * height * is_floor)
        if gap < -TOLERANCE:
            yield Fault("contact", f"{actor.name} is {-gap:.3f} m into {solid.name}")


def faces_near(points, faces, reach):
    """All or none, since a closed solid must stay closed."""
    is_near = (faces.min(axis=(0, 1)) - reach < points.max(axis=0)) & (
        faces.max(axis=(0, 1)) + reach > points.min(axis=0)
    )
    return faces if is_near.all() else faces[:0]


def footing_and_speed(scene, actor, poses):
    """Its speed is measured against whichever of the floors under it makes that least."""
    off, speeds = [], []
    for floor in scene.floors:
        feet = as_seen_from(floor, poses)[:, :3, 3]
        off.append(distances(feet, triangles(floor)) if len(floor.triangles) < 500 else to_vertices(feet, floor))
        is_on_it = np.minimum(off[-1][1:], off[-1][:-1]) < 0.5
        speeds.append(np.where(is_on_it, np.linalg.norm(np.diff(feet[:, :2], axis=0), axis=1) * scene.fps, np.inf))
    if (worst := np.min(off, axis=0).max()) > (0.3 if scene.is_rough else 0.05):
        yield Fault("footing", f"{actor.name} is {worst:.2f} m off the ground")
    elif (share := np.min(speeds, axis=0).max() / actor.settings["speed"]) > 1.1:
        yield Fault("speed", f"{actor.name} goes at {share:.2f} times its Speed")
    if all(floor.keys is None for floor in scene.floors):
        stride = round(scene.fps / 8)
        jolt = np.linalg.norm(np.diff(poses[::stride, :2, 3], 2, axis=0), axis=1).max() * (scene.fps / stride) ** 2
        if jolt > (12 if actor in scene.cars else max(15, 6 * actor.settings["speed"])):
            yield Fault("speed", f"{actor.name} jolts at {jolt:.0f} m/s2")


def to_vertices(feet, floor):
    """For a fine mesh, that is near enough."""
    vertices = np.unique(triangles(floor).reshape(-1, 3), axis=0)
    return np.array([np.linalg.norm(vertices - foot, axis=1).min() for foot in feet])
