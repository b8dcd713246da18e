"""Each way of saving time gives what the slow way does, or errs on the safe side."""

import gc
import math

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, box_data, configure, floor, fresh_scene, last, mesh_data, post, wall
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler
from measuring import capsule_gap, densely, distances, matrices, speeds, track, triangles

import obstacle_avoid
from obstacle_avoid.blender.read.shot import read
from obstacle_avoid.blender.roles import actors_in
from obstacle_avoid.blender.steps import run_steps
from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.collision.terrain import LEVEL
from obstacle_avoid.sim.forecast import Forecast
from obstacle_avoid.sim.simulation import Simulation

HOLE = 1.0  # half its side


def simulation():
    scene = bpy.context.scene
    return Simulation(run_steps(read(scene, actors_in(scene))).shot)


def yard(random):
    """A level floor with a hole in the middle, and things that a ray at mid-height would miss. Returns those things."""
    for x0, y0, x1, y1 in (
        (-20, -20, -HOLE, 20),
        (HOLE, -20, 20, 20),
        (-HOLE, HOLE, HOLE, 20),
        (-HOLE, -20, HOLE, -HOLE),
    ):
        add("Floor", mesh_data([(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)], [(0, 1, 2, 3)]))
    roof = [(0, 0, 2.6), (2, 0, 1.2), (2, 2, 1.2), (0, 2, 2.6)]
    things = [
        post(0, 0, 0.004),
        post(0, 0, 0.6),
        wall((0, 0), (2, 0.5)),
        box(0, 0, 1, 0.4, top=0.5),
        box(0, 0, 2, 0.1, top=1.75, bottom=1.65),
        box(0, 0, 0.1, 0.1, top=0.7, bottom=0.6),
        add("Roof", mesh_data(roof, [(0, 1, 2, 3)])),
    ]
    for index, thing in enumerate(things):
        angle = (index + random.uniform(0, 0.3)) * math.tau / len(things)
        thing.location, thing.rotation_euler.z = (5 * math.cos(angle), 5 * math.sin(angle), 0), random.uniform(0, 7)
    return things


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_a_floor_plan_never_shows_more_room_than_there_is(seed):
    fresh_scene(seconds=20)
    random = np.random.default_rng(seed)
    faces = triangles(*yard(random))
    agent((10, 0))
    run = simulation()
    body, origin = run.flock.agents.bodies[0], run.shot.scenery.origin
    places = np.column_stack([random.uniform(-7, 7, (150, 2)), np.zeros(150)])
    spots = [spot for place in places if (spot := body.stand(*(place - origin))) and spot.foot.face == LEVEL]
    assert len(spots) > 20
    feet, gaps, rooms = (
        np.array(column) for column in zip(*((s.foot[:3] + origin, s.clearance, s.free_ground_radius) for s in spots))
    )
    axes = feet[:, None] + np.linspace(0.57, 1.5, 9)[:, None] * (0, 0, 1)
    assert (gaps <= distances(axes.reshape(-1, 3), faces).reshape(-1, 9).min(axis=1) - 0.3).all()
    assert (rooms <= distances(feet, faces[faces[:, :, 2].any(axis=1)]) + 1e-4).all()
    assert (rooms <= np.linalg.norm(np.maximum(np.abs(feet[:, :2]) - HOLE, 0), axis=1) + 1e-4).all()
    ways = [
        feet[[a, a + 7]] for a in range(len(spots) - 7) if body.is_open_on_plan(spots[a].foot, spots[a + 7].foot, 0.1)
    ]
    assert ways
    swept = np.concatenate([densely(way, 0.07) for way in ways])
    assert distances((swept[:, None] + axes[0] - feet[0]).reshape(-1, 3), faces).min() > 0.3 + 0.1
    assert np.abs(swept[:, :2]).max(axis=1).min() > HOLE


@settings(max_examples=2)
@given(st.integers(0, 10**6))
def test_a_crowd_on_a_floor_plan_touches_nothing_and_stays_out_of_the_hole(seed):
    fresh_scene(seconds=28)
    faces = triangles(*yard(np.random.default_rng(seed)))
    walkers = [agent((-10, y), to=(10, -y)) for y in np.linspace(-8, 8, 12)]
    assert simulation().flock.agents.floor_plans
    assert {result["status"] for result in bake().values()} == {"arrived"}
    for feet in track(*walkers, per_frame=1):
        assert capsule_gap(feet, faces, step=0.27) > 0
        assert np.abs(feet[:, :2]).max(axis=1).min() > HOLE - 0.15 * 0.3  # a corner may be cut, as a crack is crossed
        assert np.abs(feet[:, 2]).max() < 1e-3


@pytest.mark.parametrize(
    "corners",
    [
        [(0, -6, 0), (0, 6, 8), (0, -6, 8)],  # part of a tall wall, which passes high over its own doorway
        [(-1, -6, 0), (1, 6, 8), (-1, -6, 8)],
        [(0, -6, 0), (3, -6, 0), (1.5, 3, 14)],  # a steep roof
    ],
)
def test_what_passes_high_overhead_slows_nobody(corners):
    floor()
    add("Overhead", mesh_data(corners, [(0, 1, 2)]))
    walker = agent((-5, 0), to=(9, 0))
    assert simulation().flock.agents.floor_plans
    bake()
    feet = track(walker, per_frame=1)
    assert speeds(feet[30:200], per_frame=1).min() > 1.35
    assert np.abs(feet[:, 1]).max() < 0.01


def test_each_floor_of_a_building_has_a_plan_of_its_own():
    last(12)
    floor(8)
    box(-8, -8, 8, 8, top=3, bottom=2.8)
    blocks = [box(-1, -1, 1, 0.8, top=2.8), box(2, -0.7, 3, 2, top=5, bottom=3)]
    walkers = [agent((-6, 0, z), to=(6, 0, z)) for z in (0, 3)]
    assert len(simulation().flock.agents.floor_plans) == 2
    assert {result["status"] for result in bake().values()} == {"arrived"}
    for feet in track(*walkers):
        assert capsule_gap(feet, triangles(*blocks)) > 0
        assert np.ptp(feet[:, 2]) < 1e-3


@pytest.mark.parametrize("mode", ["XYZ", "YXZ", "QUATERNION"])
def test_agents_posed_together_move_as_one_posed_alone(scene, mode):
    """A parent, even one that does nothing, has an agent posed by itself."""
    scene.obstacle_avoid.use_all_frames = True
    floor()
    walker = configure(add("Agent", box_data((0.5, 0.7, -0.4), (1, 1.1, 1.2))), (-3, 4), role="AGENT")
    walker.location.z, walker.rotation_mode = 0.5, mode
    walker.rotation_euler = (0.1, -0.15, 0.7)
    walker.rotation_quaternion = Euler((0.1, -0.15, 0.7)).to_quaternion()
    bake()
    together = matrices(walker, per_frame=1)
    obstacle_avoid.clear(scene)
    walker.parent = add("Parent")
    bake()
    assert np.ptp(together[:, 0, 0]) > 0.5
    assert np.allclose(matrices(walker, per_frame=1), together, atol=2e-3)


@given(st.integers(0, 10**6), st.integers(0, 60), st.integers(0, 40))
def test_a_forecasts_extent_holds_it_on_every_frame(seed, first, count):
    random, size = np.random.default_rng(seed), Footprint(3.5, 0.9, 0.9, 1.4, 2.7, 0.8, 0.2)
    frames, poses = np.cumsum(random.uniform(1, 15, 6)), np.cumsum(random.normal(size=(6, 4)), axis=0)
    forecast = Forecast("Car", size, frames.tolist(), poses.tolist(), False)
    low, high = forecast.extent(first, first + count)
    for frame in range(first, first + count + 1):
        surface, to_local = forecast.placed(frame)
        to_world = np.linalg.inv(to_local)
        corners = surface.vertices @ to_world[:3, :3].T + to_world[:3, 3]
        assert (np.subtract(low, 1e-4) <= corners).all()
        assert (corners <= np.add(high, 1e-4)).all()
        exact = np.concatenate(forecast.bounds(np.array([frame])))
        assert np.allclose(exact, [corners.min(axis=0), corners.max(axis=0)], atol=1e-4)


@pytest.mark.parametrize("speed", [1.4, 6.0])
def test_those_who_go_one_way_still_mind_one_who_comes_the_other(speed):
    last(40 / speed + 6)
    floor()
    stream = [
        agent((-index, 0.7 * (index % 3 - 1)), to=(30 - index, 0.7 * (index % 3 - 1)), speed=speed)
        for index in range(9)
    ]
    oncomer = agent((25, 0), 180, to=(-12, 0), speed=speed)
    assert {result["status"] for result in bake().values()} == {"arrived"}
    feet = track(oncomer, *stream)
    assert np.linalg.norm(feet[1:] - feet[0], axis=2).min() > 0.6


def test_a_crowds_arrays_stay_column_major():
    floor()
    post(2, 0.2, 0.4)
    for index in range(5):
        agent((0, 0.7 * index), to=(6, 2))
    run = simulation()
    for _ in range(30):
        run.step()
    agents, guide = run.flock.agents, run.flock.guide
    assert all(array.flags.f_contiguous for array in (agents.position, agents.velocity, guide.heading))


def test_a_bake_leaves_the_collector_as_it_found_it(scene):
    before = gc.get_threshold()
    with pytest.raises(obstacle_avoid.SetupError):
        bake()
    agent()
    bake()
    assert gc.get_threshold() == before
