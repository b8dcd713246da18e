"""Each way of saving time gives what the slow way does, or errs on the safe side."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, densely, distances, speeds
from scenario import Scenario, placement, triangles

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


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([0.0, 0.15, 0.5]), st.floats(0.2, 0.45), st.floats(1.4, 2.0))
def test_a_ground_tile_never_shows_more_room_than_there_is(seed, gradient, radius, height):
    scenario, random = Scenario(), np.random.default_rng(seed)
    things, shift = yard(scenario, random), random.uniform(-40, 40, 3)
    for solid in scenario.solids:  # onto a hillside, anywhere among the tiles and their layers
        solid.matrix = (
            placement(shift) @ np.array([[1, 0, 0, 0], [0, 1, 0, 0], [gradient, 0, 1, 0], [0, 0, 0, 1]]) @ solid.matrix
        )
    faces = triangles(*things)
    scenario.agent(np.add(shift, (10, 0, 10 * gradient)), radius=radius, height=height)
    body, places = scenario.start().crowd.bodies[0], random.uniform(-7, 7, (150, 2))
    spots = [spot for x, y in places if (spot := body.stand(*np.add(shift, (x, y, gradient * x)))) and spot.is_on_tile]
    assert len(spots) > 20
    feet, gaps, rooms = map(np.array, zip(*((s.foot[:3], s.clearance, s.free_ground_radius) for s in spots)))
    axis = np.linspace(radius + 0.15 * height, height - radius, 9)[:, None] * (0, 0, 1)
    assert (gaps <= distances((feet[:, None] + axis).reshape(-1, 3), faces).reshape(-1, 9).min(axis=1) - radius).all()
    to_hole = np.maximum(np.abs(feet - shift)[:, :2] - HOLE, 0) * (math.hypot(1, gradient), 1)
    assert (rooms <= np.linalg.norm(to_hole, axis=1) + 1e-3).all()
    pairs = [[a, b] for a in range(len(spots)) for b in range(a) if (a + b) % 23 == 0]
    ways = [feet[[a, b]] for a, b in pairs if body.is_open_on_tiles(spots[a], spots[b].foot, 0.1)]
    assert ways
    swept = np.concatenate([densely(way, 0.15) for way in ways])
    assert distances((swept[:, None] + axis).reshape(-1, 3), faces).min() > radius + 0.1
    assert np.abs(swept - shift)[:, :2].max(axis=1).min() > HOLE


def test_a_crowd_on_hills_is_measured_by_tiles_and_keeps_to_the_ground(scenario):
    ground = scenario.terrain(lambda x, y: np.sin(x / 3) * np.cos(y / 4), range(-4, 20), range(-8, 9))
    posts = [scenario.prism([(x, y), (x + 1, y), (x, y + 1)], -2, 4, "Post") for x in (4, 9) for y in (-4, -0.3, 4)]
    walkers = [scenario.agent((0, y), to=(16, y, -1)) for y in range(-5, 6, 2)]
    run, on_tiles = scenario.start(), []
    while not run.is_finished:
        run.step()
        on_tiles.append(run.state.agents.clearances.is_on_tile)
    assert np.mean(on_tiles) > 0.8
    feet = scenario.track(*walkers, per_frame=1)
    assert feet[:, -1, 0].min() > 11
    assert distances(feet[:, ::5].reshape(-1, 3), triangles(ground)).max() < 1e-3
    assert min(capsule_gap(own, triangles(*posts)) for own in feet) > 0


@pytest.mark.parametrize("use_planning", [True, False])
def test_a_hill_that_comes_up_through_the_floor_is_climbed(scenario, use_planning):
    """It has no edge above the floor, or anywhere near."""
    scenario.last(12)
    scenario.floor()
    scenario.terrain(lambda x, y: 0.3 * (x - 6), (-60, 60), (-60, 60))
    walker = scenario.agent(to=(12, 0, 1.8), use_planning=use_planning)
    assert scenario.run()["Agent"]["status"] == "arrived"
    x, _, z = scenario.track(walker, per_frame=1).T
    assert np.abs(z - np.maximum(0.3 * (x - 6), 0)).max() < 0.02


def test_a_ceiling_that_comes_down_to_the_floor_stops_a_walker(scenario):
    """It has no edge near either."""
    scenario.last(14)
    scenario.floor()
    roof = scenario.terrain(lambda x, y: 4 - 0.2 * x, (-60, 60), (-60, 60))
    walker = scenario.agent(to=(18, 0), use_planning=False)
    scenario.run()
    feet = scenario.track(walker)
    assert feet[:, 0].max() > 8
    assert capsule_gap(feet, triangles(roof)) > 0


@settings(max_examples=2)
@given(st.integers(0, 10**6))
def test_a_crowd_on_ground_tiles_touches_nothing_and_stays_out_of_the_hole(seed):
    scenario = Scenario(seconds=28)
    faces = triangles(*yard(scenario, np.random.default_rng(seed)))
    walkers = [scenario.agent((-10, y), to=(10, -y)) for y in np.linspace(-8, 8, 12)]
    assert {result["status"] for result in scenario.run().values()} == {"arrived"}
    for feet in scenario.track(*walkers, per_frame=1):
        assert capsule_gap(feet, faces, step=0.27) > 0
        assert np.abs(feet[:, :2]).max(axis=1).min() > HOLE - 1e-3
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
    scenario.run()
    feet = scenario.track(walker, per_frame=1)
    assert speeds(feet[30:200], per_frame=1).min() > 1.35
    assert np.abs(feet[:, 1]).max() < 0.01


def test_each_floor_of_a_building_has_tiles_of_its_own(scenario):
    scenario.last(12)
    scenario.floor(8)
    scenario.box(-8, -8, 8, 8, top=3, bottom=2.8)
    blocks = [scenario.box(-1, -1, 1, 0.8, top=2.8), scenario.box(2, -0.7, 3, 2, top=5, bottom=3)]
    walkers = [scenario.agent((-6, 0, z), to=(6, 0, z)) for z in (0, 3)]
    assert scenario.start().state.agents.clearances.is_on_tile.all()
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


@pytest.mark.parametrize("seed", range(8))
def test_a_ledge_is_felt_wherever_it_is_near_and_stairs_are_none(seed):
    """Whichever square of the ledge map a foot is in."""
    scenario, random = Scenario(), np.random.default_rng(seed)
    scenario.floor()
    for step in range(12):
        scenario.box(0.3 * step, -3, 8, 3, top=0.17 * (step + 1))
    radius = random.uniform(0.2, 0.4)
    scenario.agent((-3, 0), radius=radius)
    rotation, body = scenario.turn(random.uniform(0, 360)), scenario.start().crowd.bodies[0]
    for x in 0.3 * random.integers(4, 20, 40) + random.uniform(0.05, 0.25, 40):
        z, gap = 0.17 * min(x // 0.3 + 1, 12), random.uniform(0.2, 1.4) * radius
        assert body.stand(*rotation @ (x, 3 - gap, z)).lateral_clearance < gap + 0.3 * radius
        assert body.stand(*rotation @ (x, random.uniform(-1, 1), z)).lateral_clearance > 0.3


@pytest.mark.parametrize("seed", range(6))
def test_a_ledge_is_felt_though_another_floor_is_close_under_or_over_it(seed):
    random, beam, balcony = np.random.default_rng(seed), Scenario(), Scenario()
    edge, top = random.uniform(0, 2), random.uniform(0.4, 0.8)
    beam.floor()
    beam.box(0, edge - 0.4, 10, edge, top=top)
    beam.agent((5, edge - 0.1, top))
    balcony.box(-10, -10, 10, edge, top=0, bottom=-0.2)
    balcony.box(-10, -10, 10, 10, top=1.4, bottom=1.3)
    balcony.agent((5, edge - 0.2), radius=0.5, height=1.0)
    for scenario in (beam, balcony):
        assert scenario.start().crowd.bodies[0].stand(*scenario.agents[0].at).lateral_clearance < 0.3
