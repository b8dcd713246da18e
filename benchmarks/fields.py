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
    obstacles: list[bpy.types.Object]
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


def empty_scene(frames):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    bpy.context.scene.frame_end = frames
    return bpy.context.scene


def level(x, y):
    return 0 * x


def hills(x, y):
    return 1.5 + np.sin(x / 7) * np.cos(y / 9) + 0.1 * np.sin(x + y)


def ground(xs=(-500, 500), ys=(-500, 500), height=level):
    corners = [row * len(ys) + column for row in range(len(xs) - 1) for column in range(len(ys) - 1)]
    faces = [(own, own + len(ys), own + len(ys) + 1, own + 1) for own in corners]
    return add("Ground", mesh([(x, y, height(x, y)) for x in xs for y in ys], faces))


def pillar_field(count, frames=250, lead=30, height=level):
    """Starting places at one per 6.7 square metres, among pillars, and a goal `lead` metres beyond them."""
    scene, random, half = empty_scene(frames), np.random.default_rng(1), math.sqrt(count / 0.15) / 2

    def grid(spacing):
        return np.mgrid[-half:half:spacing, -half:half:spacing].reshape(2, -1).T

    centres = grid(PILLAR_SPACING) + random.uniform(2, 4, grid(PILLAR_SPACING).shape)
    free = [
        spot for spot in random.permutation(grid(1.2))[: 2 * count] if np.abs(centres - spot).max(axis=1).min() > 1.3
    ]
    obstacles, starts = [add("Pillars", prisms(centres, PILLAR_RADIUS, 5, 16))], np.array(free[:count])
    if height is level:
        ground()
    else:
        obstacles.append(ground(np.arange(-half - 8, half + lead + 8), np.arange(-half - 8, half + 8), height))
    goal = add("Goal", at=(half + lead, 0, height(half + lead, 0)))
    return Field(scene, obstacles, centres, np.column_stack([starts, height(*starts.T)]), goal)


def add_agents(starts, goal):
    data, agents = prisms([(0, 0)], RADIUS, 1.8, 8), []
    for start in starts:
        agents.append(add("Agent", data, start))
        agents[-1].rotation_euler.z = math.pi / 2
        settings = agents[-1].obstacle_avoid
        settings.role, settings.goal, settings.target, settings.speed = "AGENT", "TARGET", goal, SPEED
    bpy.context.view_layer.update()
    return agents


def give_own_goals(agents):
    """Each heads for another's start, and their sizes vary."""
    for number, agent in enumerate(agents):
        settings = agent.obstacle_avoid
        settings.target = add("Goal", at=agents[number - 1].location)
        settings.radius, settings.height = 0.22 + 0.02 * (number % 5), 1.6 + 0.05 * (number % 7)
    bpy.context.view_layer.update()


def add_characters(starts, goal, output):
    """Copies of the tests' figure, with as many bones as a downloaded character has."""
    figure = walker(fingers=43)
    settings = figure.rig.obstacle_avoid
    settings.goal, settings.target, settings.speed, settings.cycle_output = "TARGET", goal, SPEED, output
    figure.rig.location = starts[0]
    for start in starts[1:]:
        duplicate([figure.rig, figure.skin], bpy.context.scene.collection).location = start
    bpy.context.view_layer.update()


def add_cars(starts, goal):
    for start in starts:
        car = add_car(bpy.context.scene, bpy.context.scene.collection)
        car.location, car.rotation_euler.z = (*start, 0), math.pi / 2
        car.obstacle_avoid.goal, car.obstacle_avoid.target = "TARGET", goal
    bpy.context.view_layer.update()


def rings_of_cars(count):
    scene = empty_scene(250)
    ground()
    add_rings(count)
    return scene


def add_rings(count):
    """Ten cars to a ring, each following the one ahead, with a post beside each start."""
    scene, posts = bpy.context.scene, []
    for number in range(count):
        centre, start = complex(120 * (number // 10 % 4) - 200, 120 * (number // 40) - 200), number * math.pi / 5
        ring = centre + 40 * np.exp(1j * (start + np.arange(48) * math.pi / 24))
        curve = bpy.data.curves.new("Ring", "CURVE")
        spline = curve.splines.new("POLY")
        spline.use_cyclic_u = True
        spline.points.add(len(ring) - 1)
        spline.points.foreach_set("co", [own for point in ring for own in (point.real, point.imag, 0, 1)])
        car = add_car(scene, scene.collection)
        car.location, car.rotation_euler.z = (ring[0].real, ring[0].imag, 0), start + math.pi
        settings = car.obstacle_avoid
        settings.goal, settings.path, settings.speed = "PATH", add("Ring", curve), 8.0 + number % 3
        posts.append(centre + (ring[0] - centre) * 1.125)
    add("Posts", prisms([(own.real, own.imag) for own in posts], 0.3, 2.5, 16))
    bpy.context.view_layer.update()


def long_route(add_actors, length):
    """Past a post every 25 m. One second of it is baked, so that planning is what counts."""
    scene, random = empty_scene(24), np.random.default_rng(0)
    ground((-100, length + 100))
    add("Posts", prisms([(x, random.uniform(-3, 3)) for x in range(20, length, 25)], PILLAR_RADIUS, 3, 8))
    add_actors([(0, 0)], add("Goal", at=(length, 0)))
    return scene


def long_keys(length):
    """A car that is keyed at 10 m/s through a post every 100 m. All of it is baked."""
    scene, random = empty_scene(round(2.4 * length)), np.random.default_rng(0)
    ground((-100, length + 100))
    add("Posts", prisms([(x, random.uniform(-0.5, 0.5)) for x in range(60, length - 20, 100)], PILLAR_RADIUS, 3, 8))
    car = add_car(scene, scene.collection)
    car.rotation_euler.z, car.obstacle_avoid.goal = math.pi / 2, "ANIMATION"
    car.obstacle_avoid.speed = car.obstacle_avoid.start_speed = 10
    for frame in range(1, scene.frame_end + 25, 24):
        car.location.x = (frame - 1) / 2.4
        car.keyframe_insert("location", frame=frame)
    bpy.context.view_layer.update()
    return scene


def long_wall(length):
    scene = empty_scene(250)
    ground()
    add("Wall", mesh([(0, side * length / 2, z) for side, z in ((-1, 0), (1, 0), (1, 3), (-1, 3))], [range(4)]))
    add_agents([(-10, 0)], add("Goal", at=(10, 0)))
    return scene


def set_with_a_gap(size):
    scene, across = empty_scene(250), np.linspace(-size / 2, size / 2, 41)
    for side in (-1, 1):
        ground(np.linspace(2, size / 2, 21) * side, across)
    add_agents([(-10, 0)], add("Goal", at=(10, 0)))
    return scene


def million_triangles():
    scene = empty_scene(250)
    ground()
    posts = add("Posts", prisms([(8 + 12 * i, 12 * j - 95.6) for i in range(15) for j in range(16)], 0.8, 2.5, 1043))
    return scene, posts, add("Goal", at=(100, 0))
