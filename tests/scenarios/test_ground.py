"""Floors with gaps in them, and stairs."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, speeds
from scenario import Scenario, placement, triangles


def slabs(scenario, xs, ys, gap):
    cells = itertools.product(itertools.pairwise(xs), itertools.pairwise(ys))
    corners = [
        (x, y, 0) for (a, b), (c, d) in cells for x, y in ((a, c), (b - gap, c), (b - gap, d - gap), (a, d - gap))
    ]
    return scenario.mesh(corners, np.arange(len(corners)).reshape(-1, 4).tolist(), "Slabs")


def flight(scenario, rise=0.175, tread=0.28, count=12, lean=0.0, has_risers=True):
    """From x = 3. Returns it, and a place on its landing."""
    outline = [own for i in range(count) for own in ((3 + i * tread, i * rise), (3 + i * tread + lean, (i + 1) * rise))]
    outline.append((7 + count * tread, count * rise))
    faces = [(2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1) for i in range(len(outline) - 1) if has_risers or i % 2]
    scenario.floor()
    stairs = scenario.mesh([(x, y, z) for x, z in outline for y in (-1, 1)], faces, "Stairs")
    return stairs, (5.5 + count * tread, 0, count * rise)


@settings(max_examples=5)
@given(st.floats(0.08, 0.4), st.floats(0.002, 0.03), st.floats(0, 90), st.sampled_from([None, -0.1, -3]))
def test_planks_are_walked_and_driven_over_as_one_floor(width, gap, degrees, underneath):
    scenario = Scenario(seconds=7)
    slabs(scenario, [-9, *np.arange(3, 6, width), 30], (-9, 9), gap)
    if underneath:
        scenario.floor(z=underneath)
    turn = scenario.turn(degrees)
    walker = scenario.agent(turn @ (1, 5, 0), degrees, to=turn @ (8, 5, 0))
    car = scenario.car((0, 0), degrees, to=turn @ (13, 0, 0))
    assert {own["status"] for own in scenario.run().values()} == {"arrived"}
    assert np.abs(scenario.track(walker, car)[..., 2]).max() < 1e-3
    assert speeds(scenario.track(walker, per_frame=1), per_frame=1)[40:90].min() > 1.35


def test_the_crossing_of_two_joints_is_walked_over(scenario):
    slabs(scenario, range(-2, 11, 2), (-4, 0.025, 4), 0.05)
    walker = scenario.agent((-1, 0), to=(9, 0), use_planning=False)
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert np.abs(scenario.track(walker)[:, 1:]).max() < 1e-3


@pytest.mark.parametrize(("kind", "gap"), [("agent", 0.3), ("car", 0.4)])
def test_a_gap_that_is_wider_than_a_foot_or_a_tyre_is_not_crossed(scenario, kind, gap):
    slabs(scenario, (-6, 6, 20), (-4, 4), gap)
    actor = getattr(scenario, kind)(to=(14, 0))
    assert scenario.run()[actor.name]["status"] == "unreachable"
    assert scenario.track(actor)[:, 0].max() < 6 - gap + 1e-3


@settings(max_examples=8)
@given(st.floats(0.2, 0.5), st.floats(0, 0.05), st.booleans(), st.booleans(), st.floats(0, 90))
def test_stairs_are_taken_as_a_ramp_at_the_stair_pace(radius, lean, has_risers, goes_up, degrees):
    scenario = Scenario(seconds=14)
    stairs, top = flight(scenario, lean=lean * has_risers, has_risers=has_risers)
    turn = scenario.turn(degrees)
    start, end = (turn @ own for own in [(0, 0.2, 0), top][:: 1 if goes_up else -1])
    walker = scenario.agent(start, degrees + 180 * (not goes_up), to=end, radius=radius, height=1.6, speed=1.4)
    assert scenario.run()["Agent"]["status"] == "arrived"
    feet = scenario.track(walker, per_frame=1)
    assert capsule_gap(feet, triangles(stairs), radius, 1.6, step=0.24) > 0
    x, _, z = (feet @ turn).T
    on_stairs = (x > 3.7) & (x < 5.5)
    assert np.abs(z - (x - 3 - lean) / 0.28 * 0.175 - 0.175)[on_stairs].max() < 0.05
    assert np.abs(np.diff(z)).max() < 0.06
    assert np.abs(np.diff(x))[on_stairs[1:]] * 24 == pytest.approx(0.7, abs=0.05)


@pytest.mark.parametrize("pace", [0.3, 1.0])
def test_the_stair_pace_is_a_setting(scenario, pace):
    walker = scenario.agent(to=flight(scenario)[1], stair_pace=pace)
    scenario.run()
    x = scenario.track(walker, per_frame=1)[:, 0]
    assert np.diff(x)[((x > 4) & (x < 5))[1:]].mean() * 24 == pytest.approx(1.4 * pace, rel=0.03)


def test_a_kerb_is_no_flight_of_stairs(scenario):
    scenario.floor()
    scenario.box(4, -20, 40, 20, top=0.15)
    walker = scenario.agent(to=(12, 0, 0.15))
    scenario.run()
    assert np.diff(scenario.track(walker, per_frame=1)[40:150, 0]).min() * 24 > 1.35


@pytest.mark.parametrize("start", [(6, 3), (3.5, -2.5), (1, 4), (11, 5)])
@pytest.mark.parametrize(("rise", "radius"), [(0.175, 0.3), (0.141, 0.36)])
def test_stairs_with_open_sides_are_boarded_at_the_foot(scenario, start, rise, radius):
    scenario.last(20)
    walker = scenario.agent(start, to=flight(scenario, rise, has_risers=radius == 0.3)[1], radius=radius)
    assert scenario.run()["Agent"]["status"] == "arrived"
    x, y, _ = scenario.track(walker).T
    assert x[np.abs(y) < 1][0] < 3.03
    assert np.abs(y[(np.abs(y) < 1) & (x > 3.1)]).max() < 0.8


@settings(max_examples=6)
@given(st.floats(0, 360), st.floats(0.0, 0.06), st.floats(25, 65))
def test_nobody_steps_across_the_corner_of_a_hole(turn, depth, degrees):
    scenario, way = Scenario(4), np.array([np.cos(np.radians(degrees)), -np.sin(np.radians(degrees)), 0])
    scenario.box(-9, -9, 0, 9, top=0, bottom=-0.3)
    scenario.box(0, -9, 9, 0, top=0, bottom=-0.3)
    start = np.array([depth, depth, 0]) - way
    walker = scenario.agent(start, -degrees, radius=0.4, use_planning=False, look_ahead=0.0, wall_distance=0.0)
    walker.settings["to"] = scenario.turn(turn) @ (start + 3 * way)
    scenario.run()
    feet = scenario.track(walker, per_frame=1) @ placement(degrees=turn)[:3, :3]
    assert feet[:, :2].min(axis=1).max() < 0.005
    assert feet[-1, 0] > 0.5
