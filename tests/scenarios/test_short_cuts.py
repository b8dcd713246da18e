"""Each way of saving time gives what the slow way does, or errs on the safe side."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, densely, distances, speeds
from scenario import Scenario, placement, triangles

from obstacle_avoid.collision.terrain import LEVEL

HOLE = 1.0  # half its side


def yard(scenario, random):
    """A level floor with a hole in the middle, and things that a ray at mid-height would miss. Returns those things."""
    for x0, y0, x1, y1 in (
        (-20, -20, -HOLE, 20),
        (HOLE, -20, 20, 20),
        (-HOLE, HOLE, HOLE, 20),
        (-HOLE, -20, HOLE, -HOLE),
    ):
        scenario.mesh([(x0, y0, 0), (x1, y0, 0), (x1, y1, 0), (x0, y1, 0)], [(0, 1, 2, 3)], "Floor")
    roof = [(0, 0, 2.6), (2, 0, 1.2), (2, 2, 1.2), (0, 2, 2.6)]
    things = [
        scenario.post(0, 0, 0.004),
        scenario.post(0, 0, 0.6),
        scenario.wall((0, 0), (2, 0.5)),
        scenario.box(0, 0, 1, 0.4, top=0.5),
        scenario.box(0, 0, 2, 0.1, top=1.75, bottom=1.65),
        scenario.box(0, 0, 0.1, 0.1, top=0.7, bottom=0.6),
        scenario.mesh(roof, [(0, 1, 2, 3)], "Roof"),
    ]
    for index, thing in enumerate(things):
        angle = (index + random.uniform(0, 0.3)) * math.tau / len(things)
        thing.matrix = placement((5 * math.cos(angle), 5 * math.sin(angle)), math.degrees(random.uniform(0, 7)))
    return things


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_a_floor_plan_never_shows_more_room_than_there_is(seed):
    scenario = Scenario(seconds=20)
    random = np.random.default_rng(seed)
    faces = triangles(*yard(scenario, random))
    scenario.agent((10, 0))
    run = scenario.start()
    body, origin = run.crowd.bodies[0], run.shot.scenery.origin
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
    scenario = Scenario(seconds=28)
    faces = triangles(*yard(scenario, np.random.default_rng(seed)))
    walkers = [scenario.agent((-10, y), to=(10, -y)) for y in np.linspace(-8, 8, 12)]
    assert scenario.start().crowd.floor_plans
    assert {result["status"] for result in scenario.run().values()} == {"arrived"}
    for feet in scenario.track(*walkers, per_frame=1):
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
def test_what_passes_high_overhead_slows_nobody(scenario, corners):
    scenario.floor()
    scenario.mesh(corners, [(0, 1, 2)], "Overhead")
    walker = scenario.agent((-5, 0), to=(9, 0))
    assert scenario.start().crowd.floor_plans
    scenario.run()
    feet = scenario.track(walker, per_frame=1)
    assert speeds(feet[30:200], per_frame=1).min() > 1.35
    assert np.abs(feet[:, 1]).max() < 0.01


def test_each_floor_of_a_building_has_a_plan_of_its_own(scenario):
    scenario.last(12)
    scenario.floor(8)
    scenario.box(-8, -8, 8, 8, top=3, bottom=2.8)
    blocks = [scenario.box(-1, -1, 1, 0.8, top=2.8), scenario.box(2, -0.7, 3, 2, top=5, bottom=3)]
    walkers = [scenario.agent((-6, 0, z), to=(6, 0, z)) for z in (0, 3)]
    assert len(scenario.start().crowd.floor_plans) == 2
    assert {result["status"] for result in scenario.run().values()} == {"arrived"}
    for feet in scenario.track(*walkers):
        assert capsule_gap(feet, triangles(*blocks)) > 0
        assert np.ptp(feet[:, 2]) < 1e-3


@pytest.mark.parametrize("speed", [1.4, 6.0])
def test_those_who_go_one_way_still_mind_one_who_comes_the_other(scenario, speed):
    scenario.last(40 / speed + 6)
    scenario.floor()
    stream = [
        scenario.agent((-index, 0.7 * (index % 3 - 1)), to=(30 - index, 0.7 * (index % 3 - 1)), speed=speed)
        for index in range(9)
    ]
    oncomer = scenario.agent((25, 0), 180, to=(-12, 0), speed=speed)
    assert {result["status"] for result in scenario.run().values()} == {"arrived"}
    feet = scenario.track(oncomer, *stream)
    assert np.linalg.norm(feet[1:] - feet[0], axis=2).min() > 0.6


def test_a_crowds_arrays_stay_column_major(scenario):
    scenario.floor()
    scenario.post(2, 0.2, 0.4)
    for index in range(5):
        scenario.agent((0, 0.7 * index), to=(6, 2))
    run = scenario.start()
    for _ in range(30):
        run.step()
    agents, guidance = run.state.agents.kinematics, run.state.agents.steering.guidance
    assert all(array.flags.f_contiguous for array in (agents.position, agents.velocity, guidance.velocity))
