import math

import bpy
import numpy as np
import pytest
from building import add, agent, box, floor, fresh_scene, mesh_data, post
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import densely, distances
from playback import triangles

from obstacle_avoid import World


def clutter(seed):
    scene, random = fresh_scene(), np.random.default_rng(seed)
    corners = random.uniform(-3, 3, (25, 1, 3)) + random.normal(0, 0.7, (25, 3, 3))
    shards = add("Shards", mesh_data(corners.reshape(-1, 3).tolist(), np.arange(75).reshape(-1, 3).tolist()))
    return World.from_scene(scene), triangles(shards), random


def unit(random):
    vector = random.normal(size=3)
    return vector / np.linalg.norm(vector)


@settings(max_examples=10)
@given(st.integers(0, 10**6))
def test_a_ray_ends_on_the_first_surface(seed):
    world, faces, random = clutter(seed)
    origin = random.uniform(-3, 3, 3)
    direction = faces[0].mean(axis=0) - origin
    hit = world.ray_cast(origin, direction, 20)
    assert distances(np.array([hit.position]), faces)[0] < 1e-4
    assert hit.distance == pytest.approx(np.linalg.norm(np.subtract(hit.position, origin)), abs=1e-4)
    assert hit.distance <= np.linalg.norm(direction) + 1e-4
    assert np.dot(hit.normal, direction) <= 0
    assert hit.object.name == "Shards"


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.floats(0.05, 0.6), st.floats(0, 0.9))
def test_a_capsule_is_never_late_and_barely_early(seed, radius, half):
    world, faces, random = clutter(seed)
    direction, axis = unit(random), unit(random) * half
    start = faces[0].mean(axis=0) - 12 * direction
    hit = world.capsule_cast(start - axis, start + axis, radius, direction, 20)
    spine = densely(np.array([start - axis, start + axis]), radius / 8)
    on_the_way = spine + np.linspace(max(0, hit.distance - 5), hit.distance, 60)[:, None, None] * direction
    assert distances(on_the_way.reshape(-1, 3), faces).min() >= radius - 1e-4
    assert distances(on_the_way[-1], faces).min() <= 1.05 * radius


@pytest.mark.parametrize("offset", np.linspace(-0.49, 0.49, 7).tolist())
def test_a_capsule_meets_a_thin_rod(scene, offset):
    post(5, offset, 0.005)
    hit = World.from_scene(scene).capsule_cast((0, 0, 0.5), (0, 0, 1.5), 0.5, (1, 0, 0), 10)
    assert 5 - math.sqrt(0.535**2 - offset**2) <= hit.distance <= 5 - math.sqrt(0.5**2 - offset**2)


def test_a_floor_being_slid_along_hides_nothing(scene):
    floor()
    box(5, -1, 6, 1)
    hit = World.from_scene(scene).capsule_cast((0, -3e-3, 0.52), (0, 0, 1.5), 0.5, (1, 0, 0), 10)
    assert hit.object.name == "Box"
    assert 4.47 < hit.distance <= 4.5


def test_a_contact_that_is_being_left_is_no_hit(scene):
    box(0.3, -1, 1, 1)
    world = World.from_scene(scene)
    assert world.capsule_cast((0, 0, 1), (0, 0, 1.5), 0.5, (-1, 0, 0), 5) is None
    assert world.capsule_cast((0, 0, 1), (0, 0, 1.5), 0.5, (1, 0, 0), 5).distance == 0


def test_roles_and_the_scenery_collection_decide_what_is_there(scene):
    agent((1, 0))
    box(2, -1, 3, 1).obstacle_avoid.role = "IGNORE"
    near, far = box(4, -1, 5, 1), box(6, -1, 7, 1)
    assert World.from_scene(scene).ray_cast((0, 0, 1), (1, 0, 0), 10).object == near
    scene.obstacle_avoid.collection = bpy.data.collections.new("Set")
    scene.obstacle_avoid.collection.objects.link(far)
    assert World.from_scene(scene).ray_cast((0, 0, 1), (1, 0, 0), 10).object == far


def test_an_empty_scene_has_no_hits(scene):
    world = World.from_scene(scene)
    assert world.ray_cast((0, 0, 0), (1, 0, 0), 5) is None
    assert world.capsule_cast((0, 0, 0), (0, 0, 1), 1, (1, 0, 0), 5) is None


@pytest.mark.parametrize(
    "bad",
    [
        {"direction": (0, 0, 0)},
        {"point1": (math.nan, 0, 0)},
        {"point2": (0, 0)},
        {"radius": 0},
        {"radius": math.nan},
        {"distance": math.inf},
        {"distance": -1},
    ],
)
def test_bad_numbers_are_refused(scene, bad):
    arguments = {"point1": (0, 0, 0), "point2": (0, 0, 1), "radius": 1, "direction": (1, 0, 0), "distance": 1} | bad
    with pytest.raises(ValueError, match=next(iter(bad))):
        World.from_scene(scene).capsule_cast(**arguments)
