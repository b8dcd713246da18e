"""Built sets that are timed, with people of many sizes. Unlike a field of pillars, they call for searches and casts."""

from itertools import product

import bpy
import numpy as np

from obstacle_avoid.maths.boxes import BOX_SIDES

from .fields import add, add_agents, empty_scene, ground, mesh, pillar_field, prisms


def box(x0, y0, x1, y1, bottom=0.0, top=3.0):
    corners = [(x, y, z) for x in (x0, x1) for y in (y0, y1) for z in (bottom, top)]
    return add("Box", mesh(corners, BOX_SIDES))


def add_people(places, count, goal=None):
    """At some of the places, and no two of one size. With no goal, each heads for another's start."""
    random = np.random.default_rng(0)
    agents = add_agents(random.permutation(places)[:count], goal)
    for before, agent in zip([agents[-1], *agents], agents):
        agent.scale = [random.uniform(0.85, 1.1)] * 3
        agent.obstacle_avoid.target = goal or add("Goal", at=before.location)
    bpy.context.view_layer.update()
    return bpy.context.scene


def rooms(count):
    """Eight by eight, with a door in every wall between two."""
    empty_scene(250)
    ground()
    random = np.random.default_rng(0)
    for across, along in product(range(0, 65, 8), range(0, 64, 8)):
        first, second = along + random.uniform(1, 5, 2)
        for start, end in ((along, first), (first + 1.4, along + 8)):
            box(across - 0.1, start, across + 0.1, end)
        for start, end in ((along, second), (second + 1.4, along + 8)):
            box(start, across - 0.1, end, across + 0.1)
    return add_people(list(product(range(2, 64, 4), repeat=2)), count)


def lawns(count):
    """Four by four, with paths 4 m wide between them."""
    empty_scene(250)
    ground()
    for x, y in product(range(2, 80, 20), repeat=2):
        outline = [(x, y, 0.01), (x + 16, y, 0.01), (x + 16, y + 16, 0.01), (x, y + 16, 0.01)]
        add("Lawn", mesh(outline, [range(4)])).obstacle_avoid.cost = 4
    return add_people(list(product(range(0, 81, 20), range(0, 80, 2))), count)


def stairs(count):
    empty_scene(250)
    ground()
    for step in range(20):
        box(0.3 * step, -4, 6, 4, top=0.17 * (step + 1))
    box(6, -15, 40, 15, 3.1, 3.4)
    return add_people(list(product(range(-12, 0), range(-10, 10))), count, add("Goal", at=(35, 0, 3.4)))


def solid_target(count):
    return add_people(pillar_field(count).starts, count, add("Statue", prisms([(0, 0)], 1.5, 3, 16), (30, 0)))


def ferry(count):
    empty_scene(250)
    ground()
    deck, goal = box(-20, -10, 20, 10, top=1), add("Goal", at=(18, 0, 1))
    goal.parent = box(0, -2, 3, 2, 1, 3).parent = deck
    for frame, x in ((250, 30), (1, 0)):
        deck.location.x = x
        deck.keyframe_insert("location", frame=frame)
    return add_people(list(product(range(-18, -6), range(-8, 9), [1])), count, goal)
