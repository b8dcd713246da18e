"""The scenes that are timed."""

import math
import site
from dataclasses import dataclass
from pathlib import Path

import bpy
import numpy as np

from obstacle_avoid.blender.setup.copies import duplicate
from obstacle_avoid.samples.car_model import add_car

site.addsitedir(str(Path(__file__).parent.parent / "tests/blender"))  # the character is shared with the tests

from figures import walker

RADIUS, SPEED = 0.3, 1.4
PILLAR_RADIUS, PILLAR_SPACING = 0.6, 6.0


@dataclass
class Field:
    scene: bpy.types.Scene
    pillars: bpy.types.Object
    centres: np.ndarray
    starts: np.ndarray
    goal: bpy.types.Object


def add(name, data=None, at=(0, 0, 0)):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = (*at, 0)[:3]
    return obj


def mesh(vertices, faces):
    data = bpy.data.meshes.new("Mesh")
    data.from_pydata(vertices, [], faces)
    return data


def prisms(centres, radius, height, sides):
    angles = np.arange(sides) * math.tau / sides
    one = np.array([(radius * math.cos(a), radius * math.sin(a), z) for z in (0, height) for a in angles])
    faces = [[i, (i + 1) % sides, (i + 1) % sides + sides, i + sides] for i in range(sides)]
    faces += [list(range(sides))[::-1], list(range(sides, 2 * sides))]
    vertices = np.concatenate([one + np.array([x, y, 0]) for x, y in centres])
    return mesh(vertices.tolist(), [[i + 2 * sides * n for i in face] for n in range(len(centres)) for face in faces])


def empty_ground(frames):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = frames
    add("Ground", mesh([(-500, -500, 0), (500, -500, 0), (500, 500, 0), (-500, 500, 0)], [(0, 1, 2, 3)]))
    return bpy.context.scene


def pillar_field(count, frames=250, lead=30):
    """Starting places at one per 6.7 square metres, among pillars, and a goal `lead` metres beyond them."""
    scene, random, half = empty_ground(frames), np.random.default_rng(1), math.sqrt(count / 0.15) / 2

    def grid(spacing):
        return np.mgrid[-half:half:spacing, -half:half:spacing].reshape(2, -1).T

    centres = grid(PILLAR_SPACING) + random.uniform(2, 4, grid(PILLAR_SPACING).shape)
    free = [
        spot for spot in random.permutation(grid(1.2))[: 2 * count] if np.abs(centres - spot).max(axis=1).min() > 1.3
    ]
    pillars = add("Pillars", prisms(centres, PILLAR_RADIUS, 2.5, 16))
    return Field(scene, pillars, centres, np.array(free[:count]), add("Goal", at=(half + lead, 0)))


def add_agents(starts, goal):
    data, agents = prisms([(0, 0)], RADIUS, 1.8, 8), []
    for start in starts:
        agents.append(add("Agent", data, start))
        agents[-1].rotation_euler.z = math.pi / 2
        settings = agents[-1].obstacle_avoid
        settings.role, settings.goal, settings.target, settings.speed = "AGENT", "TARGET", goal, SPEED
    bpy.context.view_layer.update()
    return agents


def add_characters(starts, goal, output):
    """Copies of the tests' figure, with as many bones as a downloaded character has."""
    figure = walker(fingers=43)
    settings = figure.rig.obstacle_avoid
    settings.goal, settings.target, settings.speed, settings.cycle_output = "TARGET", goal, SPEED, output
    figure.rig.location = (*starts[0], 0)
    for start in starts[1:]:
        duplicate([figure.rig, figure.skin], bpy.context.scene.collection).location = (*start, 0)
    bpy.context.view_layer.update()


def add_cars(starts, goal):
    for start in starts:
        car = add_car(bpy.context.scene, bpy.context.scene.collection)
        car.location, car.rotation_euler.z = (*start, 0), math.pi / 2
        car.obstacle_avoid.goal, car.obstacle_avoid.target = "TARGET", goal
    bpy.context.view_layer.update()


def million_triangles():
    scene = empty_ground(250)
    posts = add("Posts", prisms([(8 + 12 * i, 12 * j - 95.6) for i in range(15) for j in range(16)], 0.8, 2.5, 1043))
    return scene, posts, add("Goal", at=(100, 0))
