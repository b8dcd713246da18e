import math
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, distances, length
from scenario import Scenario, curve, keys, triangles

from obstacle_avoid.navigation.grid import ANY_HEIGHT, NavGrid
from obstacle_avoid.navigation.search import Search
from obstacle_avoid.sim.agents.crowd import Crowd


def arrives(scenario, walker, goal, within=0.1):
    assert scenario.run()[walker.name]["status"] == "arrived"
    feet = scenario.track(walker)
    assert math.dist(feet[-1], (*goal, 0)[:3]) < within
    return feet


@pytest.fixture
def nodes(monkeypatch):
    """Every lattice node that gets made."""
    made, real = [], NavGrid.node
    monkeypatch.setattr(NavGrid, "node", lambda *arguments: made.append(1) or real(*arguments))
    return made


@pytest.mark.parametrize("distance", [0.05, 0.3, 0.7])
def test_the_way_out_of_a_trap_is_short_and_keeps_its_distance(scenario, distance):
    scenario.last(20)
    scenario.floor()
    trap = scenario.wall((-1, 3), (4, 3), (4, -3), (-1, -3))
    feet = arrives(scenario, scenario.agent((1, 0), to=(9, 0), wall_distance=distance), (9, 0))
    shortest = math.hypot(2, 3) + 5 + math.hypot(5, 3) + 0.3 * 2.7
    assert length(feet) < 1.15 * shortest + 2.7 * max(distance - 0.3, 0)
    assert capsule_gap(feet, triangles(trap)) > 0.3 * distance
    assert (
        capsule_gap(feet[(feet[:, 0] > 0.5) & (feet[:, 0] < 2.5) & (np.abs(feet[:, 1]) > 3)], triangles(trap))
        > 0.7 * distance
    )


@settings(max_examples=6)
@given(st.floats(0, math.tau), st.floats(-12, 12))
def test_a_narrow_door_is_found_at_any_angle(angle, door):
    scenario = Scenario(28)
    scenario.floor(1000)

    def turned(x, y):
        return x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle)

    corners = [(3, door + 0.4), (3, 150), (150, 150), (150, -150), (3, -150), (3, door - 0.4)]
    walls = scenario.wall(*(turned(*corner) for corner in corners))
    assert capsule_gap(arrives(scenario, scenario.agent(to=turned(6, 0)), turned(6, 0)), triangles(walls)) > 0


@pytest.mark.parametrize("offset", [0.0, 0.13, 0.21])
def test_a_gap_a_sixth_wider_than_the_agent_will_do(scenario, offset):
    scenario.floor()
    scenario.wall((3, 2.35 + offset), (3, 9), (9, 9), (9, -9), (3, -9), (3, 1.65 + offset))
    arrives(scenario, scenario.agent(to=(6, 0)), (6, 0))


def test_the_work_follows_the_ground_searched_not_the_scene(nodes):
    counts = []
    for size in (20, 2000):
        scenario = Scenario(1)
        scenario.floor(size)
        scenario.wall((-1, 3), (4, 3), (4, -3), (-1, -3))
        scenario.agent(to=(9, 0))
        scenario.run()
        counts.append(len(nodes) - sum(counts))
    assert counts[1] < 1.5 * counts[0] < 5000


@pytest.mark.parametrize("shut_in", [(10, 0), (0, 0)], ids=["goal", "start"])
def test_an_unreachable_goal_is_found_out_quickly_and_approached(scenario, nodes, shut_in):
    scenario.floor(1000)
    x = shut_in[0]
    scenario.wall((x - 2, -2), (x + 2, -2), (x + 2, 2), (x - 2, 2), (x - 2, -2))
    walker = scenario.agent(to=(10, 0))
    assert scenario.run()["Agent"]["status"] == "unreachable"
    assert math.dist(scenario.track(walker)[-1], (10, 0, 0)) < (2.8 if x else 8.8)
    assert len(nodes) < 5000


@pytest.mark.parametrize(
    ("target", "end"),
    [((5.1, 0), (4.5, 0)), ((3, 2, 1.5), (3, 2)), ((3, 2, -0.4), (3, 2))],
    ids=["in a wall", "above", "below"],
)
def test_a_misplaced_target_means_the_nearest_place_to_stand(scenario, target, end):
    scenario.floor()
    scenario.box(5, -3, 8, 3)
    arrives(scenario, scenario.agent(to=target), end, within=0.35)


@pytest.mark.parametrize(("step_height", "status"), [(0.25, "arrived"), (0.12, "unreachable")])
def test_stairs_lead_to_the_floor_above_if_they_can_be_climbed(scenario, step_height, status):
    scenario.last(25)
    scenario.floor()
    solids = [scenario.box(3 + 0.28 * i, -0.6, 3.28 + 0.28 * i, 0.6, top=0.18 * (i + 1)) for i in range(15)]
    solids += [scenario.box(7.2, -0.6, 9, 4, 2.7, 2.5), scenario.box(-1, 2, 7.2, 4, 2.7, 2.5)]
    walker = scenario.agent((0, 3), to=(0, 3, 2.7), step_height=step_height)
    assert scenario.run()["Agent"]["status"] == status
    feet = scenario.track(walker)
    assert feet[-1, 2] == pytest.approx(2.7 if status == "arrived" else 0, abs=0.01)
    assert capsule_gap(feet, triangles(*solids), step=step_height) > 0
    assert np.abs(np.diff(feet[::2, 2])).max() < 0.13


@settings(max_examples=10)
@given(st.floats(-2, 2.5), st.floats(1, 4), st.floats(0.24, 0.34), st.sampled_from([1.0, 1.4, 2.5]))
def test_open_sided_stairs_are_boarded_from_any_side(x, y, tread, speed):
    scenario = Scenario(14)
    scenario.floor()
    for index in range(10):
        scenario.box(3 + tread * index, -0.6, 3 + tread * 10 + 1.5, 0.6, top=0.18 * (index + 1), bottom=0.18 * index)
    goal = (3.7 + tread * 10, 0, 1.8)
    arrives(scenario, scenario.agent((x, y), to=goal, speed=speed), goal)


@pytest.mark.parametrize(("degrees", "status"), [(40, "arrived"), (25, "unreachable")])
def test_the_slope_limit_decides_on_a_ramp(scenario, degrees, status):
    scenario.floor()
    scenario.mesh(
        [(x, y, z) for x, z in ((2, 0), (5, 1.8), (8, 1.8)) for y in (-1, 1)], [(0, 2, 3, 1), (2, 4, 5, 3)], "Ramp"
    )
    scenario.agent(to=(7, 0, 1.8), max_slope=math.radians(degrees))
    assert scenario.run()["Agent"]["status"] == status


@pytest.mark.parametrize(("height", "goes_under"), [(1.0, True), (1.8, False)])
def test_height_decides_on_a_low_bridge(scenario, height, goes_under):
    scenario.last(14)
    scenario.floor()
    scenario.box(3, -4, 5, 4, top=1.5, bottom=1.3)
    assert (length(arrives(scenario, scenario.agent(to=(8, 0), height=height, speed=1.4), (8, 0))) < 8.1) == goes_under


def test_a_path_is_kept_to_except_round_what_blocks_it(scenario):
    scenario.last(22)
    scenario.floor()
    block = scenario.wall((8, -2.5), (10, -2.5), (10, 1.5), (8, 1.5), (8, -2.5))
    feet = arrives(scenario, scenario.agent(path=curve([(0, 0), (16, 0), (16, 4)])), (16, 4))
    assert capsule_gap(feet, triangles(block)) > 0
    assert np.abs(feet[(feet[:, 0] < 4.5) | ((feet[:, 0] > 13.5) & (feet[:, 0] < 15)), 1]).max() < 0.1


def test_a_moving_target_is_planned_for_again(scenario):
    scenario.last(25)
    scenario.floor()
    trap, walker = scenario.wall((3, 2), (3, 6), (8, 6), (8, 2)), scenario.agent(to=keys((100, (5, 4)), (101, (5, 8))))
    assert capsule_gap(arrives(scenario, walker, (5, 8)), triangles(trap)) > 0


@pytest.mark.parametrize("ceiling", [None, 2.0, 0.9])
def test_a_flyer_plans_in_three_dimensions_within_its_altitudes(scenario, nodes, ceiling):
    scenario.last(14)
    scenario.floor()
    screen = scenario.box(4, -5, 4.3, 5, top=3)
    drone = scenario.agent((0, 0, 0.8), to=(8, 0, 0.8), height=0.6, speed=2.0, movement="FLY")
    if ceiling:
        drone.settings["altitudes"] = 0.0, ceiling
    feet = arrives(scenario, drone, (8, 0, 0.8))
    assert capsule_gap(feet, triangles(screen), height=0.6) > 0
    assert feet[:, 2].max() < ceiling + 0.1 if ceiling else feet[:, 2].max() > 3
    assert len(nodes) < 20_000


@settings(max_examples=6)
@given(st.integers(0, 10**6))
def test_any_clutter_with_a_way_through_is_crossed(seed):
    scenario = Scenario(25)
    random, ground = np.random.default_rng(seed), scenario.floor()
    spots = random.uniform((1.5, -5), (10.5, 5), (40, 2))
    posts = [scenario.post(*spot, 0.25) for spot in spots]
    feet = arrives(scenario, scenario.agent(to=(12, 0)), (12, 0))
    assert (
        capsule_gap(
            feet[::2],
            triangles(*(p for p, s in zip(posts, spots) if np.linalg.norm(feet[:, :2] - s, axis=1).min() < 1.2)),
        )
        > 0
    )
    assert distances(feet, triangles(ground)).max() < 0.01


@settings(max_examples=8)
@given(st.floats(0, 360), st.floats(40, 120))
def test_a_far_goal_is_no_reason_to_go_wide_of_a_corner_or_off_a_straight_line(turn, distance):
    scenario = Scenario(14)
    scenario.floor()
    scenario.wall((30, 0), (0, 0), (0, 5))
    scenario.wall((30, -3), (-3, -3), (-3, 5))
    walkers = scenario.agent((4, -1), 180, radius=0.2), scenario.agent((-20, 3), 90, radius=0.2)
    rotation = scenario.turn(turn)
    for walker, x in zip(walkers, (-1, -20)):
        walker.settings["to"] = rotation @ (x, distance, 0)
    scenario.run()
    turning, straight = scenario.track(*walkers) @ rotation
    assert np.linalg.norm(turning, axis=1).min() < 0.9
    assert np.abs(straight[:, 0] + 20).max() < 0.05


@settings(max_examples=8)
@given(st.floats(0.55, 1.2), st.floats(-2.5, 2.5), st.floats(40, 120))
def test_a_far_goal_is_no_reason_to_back_away_from_a_door(door, aside, distance):
    scenario = Scenario(5)
    scenario.floor()
    scenario.wall((0, door / 2), (0, 3), (-6, 3), (-6, -3), (0, -3), (0, -door / 2))
    walker = scenario.agent((-0.6, aside), to=(distance, 0), radius=0.2)
    scenario.run()
    ahead = scenario.track(walker)[:, 0]
    assert ahead.min() > -1
    assert ahead[-1] > 1


def test_a_crowd_in_a_room_shares_the_nodes_of_its_searches(nodes):
    def made_for(count):
        scenario = Scenario()
        scenario.floor()
        scenario.wall((0, 0.4), (0, 3), (-6, 3), (-6, -3), (0, -3), (0, -0.4))
        for number in range(count):
            scenario.agent((-2 - number // 2 * 0.7, 2 - number % 2 * 4), to=(5, 0))
        nodes.clear()
        scenario.start()
        return len(nodes)

    assert made_for(10) < 2 * made_for(2)


@settings(max_examples=6)
@given(st.integers(0, 10_000))
def test_small_things_on_a_long_way_are_skirted_and_large_ones_planned_round(seed):
    scenario, random = Scenario(40, fps=12), np.random.default_rng(seed)
    scenario.box(-9, -30, 24, 30, top=0, bottom=-1)
    scenario.box(26, -30, 70, 30, top=0, bottom=-1)
    bridge = scenario.box(24, (y := random.choice([-1.5, 9])), 26, y + 3, top=0, bottom=-1)
    posts = [scenario.post(x, random.uniform(-1, 1), random.uniform(0.1, 0.9)) for x in (6, 12, 18, 33, 39)]
    walker = scenario.agent(to=(45, 0))
    turn = scenario.turn(random.uniform(0, 360))
    walker.settings["to"] = turn @ (45, 0, 0)
    feet = arrives(scenario, walker, walker.settings["to"])
    assert capsule_gap(feet, triangles(*posts)) > 0.1
    assert distances(feet[np.abs((feet @ turn)[:, 0] - 25) < 1], triangles(bridge)).max() < 1e-3
    assert length(feet) < 1.03 * 2 * math.hypot(22.5, max(y + 1, 0))


def route_of_a_flyer(scenario, radius):
    scenario.agent((-15, 0, 1.5), to=(15, 0, 1.5), radius=radius, height=2 * radius, movement="FLY")
    route = scenario.start().state.agents.steering.routing.routes.each[0]
    assert route.is_complete
    return route.points


def test_a_flyer_goes_round_a_large_wall_without_searching_all_of_it(scenario, monkeypatch):
    scenario.floor()
    wall, closed, close = scenario.box(0, -90, 1, 90, top=90), [], Search._close
    monkeypatch.setattr(Search, "_close", lambda *arguments: closed.append(0) or close(*arguments))
    points = route_of_a_flyer(scenario, 0.6)
    assert len(closed) < 100_000
    assert length(points) < 190
    feet = np.vstack([np.linspace(a, b) for a, b in pairwise(points)])
    assert capsule_gap(feet, triangles(wall), radius=0.6, height=1.2) > 0


def test_a_small_flyer_finds_a_door_in_a_large_wall(scenario):
    scenario.floor()
    for left, right, bottom in ((-30, 5, 0), (5.8, 30, 0), (5, 5.8, 2.1)):
        scenario.box(0, left, 0.3, right, top=30, bottom=bottom)
    assert length(route_of_a_flyer(scenario, 0.15)) < 34


def route_of(scenario, goal, size=0.0):
    crowd = Crowd(scenario.shot())
    body = crowd.bodies[0]
    return crowd.planner(0, body).to_point(body.measure_at(scenario.agents[0].at.tolist()), tuple(goal), size)


def test_walkers_of_many_sizes_share_the_nodes_of_their_searches(nodes):
    def made_for(scales):
        scenario = Scenario()
        scenario.floor()
        scenario.wall((0, 0.5), (0, 6), (-12, 6), (-12, -6), (0, -6), (0, -0.5))
        for number, scale in enumerate(scales):
            scenario.agent((-2 - number * 0.7, 5), to=(-6, 10), radius=0.27 * scale, height=1.78 * scale)
        nodes.clear()
        scenario.start()
        return len(nodes)

    assert made_for(np.linspace(1, 1.12, 10)) < 2 * made_for([1] * 10)


@pytest.mark.parametrize("seed", range(5))
@pytest.mark.parametrize("limit", ["radius", "height", "step_height"])
@pytest.mark.parametrize("fits", [True, False])
def test_a_walker_takes_the_short_way_just_if_its_own_size_allows(seed, limit, fits):
    """Whatever the others in its size class could do."""
    random, scenario = np.random.default_rng(seed), Scenario()
    size = {
        "radius": random.uniform(0.2, 0.4),
        "height": random.uniform(1.4, 2),
        "step_height": random.uniform(0.2, 0.3),
    }
    half = size["radius"] * (1.2 if fits else 1.05) if limit == "radius" else 1
    scenario.floor(30)
    scenario.box(3, half, 3.3, 6)
    scenario.box(3, -6, 3.3, -half)
    if limit == "height":
        scenario.box(3, -1, 3.3, 1, bottom=size[limit] * (1.05 if fits else 0.98))
    if limit == "step_height":
        scenario.box(2.6, -1, 3.8, 1, top=size[limit] * (0.95 if fits else 1.05))
    scenario.agent((0, 2), **size)
    route = route_of(scenario, scenario.turn(random.uniform(0, 360)) @ (6.5, 2, 0))
    assert route.is_complete
    assert (length(route.points) < 9.5) == fits


@pytest.mark.parametrize("seed", range(12))
def test_a_tight_door_is_found_in_a_wall_of_any_thickness(seed):
    random, scenario = np.random.default_rng(seed), Scenario()
    radius, door, far_side = random.uniform(0.2, 0.36), random.uniform(-2, 2), 3 + (0.01, 0.1, 0.3, 1)[seed % 4]
    scenario.floor(30)
    scenario.box(3, door + 1.14 * radius, far_side, 4)
    scenario.box(3, -4, far_side, door - 1.14 * radius)
    scenario.wall((3, 4), (8, 4), (8, -4), (3, -4))
    scenario.agent((0, random.uniform(-3, 3)), radius=radius)
    assert route_of(scenario, scenario.turn(random.uniform(0, 360)) @ (6.5, 0, 0)).is_complete


@pytest.mark.parametrize("seed", range(6))
@pytest.mark.parametrize("wall_distance", [0.0, 0.3, 0.6, 1.2])
def test_a_solid_target_is_reached_with_any_wall_distance(seed, wall_distance):
    random, scenario = np.random.default_rng(seed), Scenario()
    x, radius = random.uniform(6, 7), random.uniform(0.2, 0.4)
    scenario.floor(30)
    scenario.box(x - 1, -1, x + 1, 1)
    scenario.agent(radius=radius, wall_distance=wall_distance)
    route = route_of(scenario, (x, 0, 0), size=1)
    assert route.is_complete
    assert length(route.points) < x - 1 or wall_distance > 0.3  # with more, another side may have the nearest node


@settings(max_examples=50)
@given(st.floats(0.05, 2), st.floats(2, 8), st.floats(0.1, 2))
def test_a_size_class_fits_wherever_its_members_do(radius, height_radii, step_radii):
    scenario = Scenario()
    scenario.floor()
    scenario.agent(radius=radius, height=height_radii * radius, step_height=step_radii * radius)
    shot = scenario.shot()
    own = Crowd(shot).bodies[0]
    shared = shot.size_classes.class_planner(own, radius, ANY_HEIGHT).body
    assert shared.radius <= own.radius + 1e-9
    assert shared.upper_cap + shared.radius <= own.upper_cap + own.radius + 1e-9
    assert shared.step_height >= own.step_height - 1e-9


@pytest.mark.parametrize("seed", range(10))
def test_stairs_with_the_floor_in_sight_between_their_treads_have_a_route(seed):
    """Their risers lean back, and are too steep to stand on."""
    random, scenario = np.random.default_rng(seed), Scenario()
    lean = random.uniform(0.025, 0.04)
    outline = [own for i in range(16) for own in ((3 + 0.28 * i, 0.18 * i), (3 + 0.28 * i + lean, 0.18 * (i + 1)))]
    corners = [(x, y, z) for x, z in (*outline, (13, 2.88)) for y in (-1, 1)]
    scenario.floor(30)
    scenario.mesh(corners, [(2 * i, 2 * i + 2, 2 * i + 3, 2 * i + 1) for i in range(len(outline))])
    scenario.agent((0, 0.1), radius=random.uniform(0.22, 0.34))
    assert route_of(scenario, scenario.turn(random.uniform(-4, 4)) @ (11.5, 0, 2.88)).is_complete


@pytest.mark.parametrize("seed", range(6))
def test_a_detour_from_keys_is_not_rounded_into_a_tight_bend(seed):
    random, scenario = np.random.default_rng(seed), Scenario(14)
    door, half = random.uniform(1.5, 2.5), random.uniform(0.35, 0.38)
    scenario.floor()
    walls = scenario.wall((4, door + half), (4, 30)), scenario.wall((4, door - half), (4, -30))
    scenario.agent(keys=keys((1, (0, 0)), (200, (8, 0))))
    crowd = scenario.start().crowd
    line, _ = crowd.keyed_line(0, crowd.bodies[0])
    assert capsule_gap(line, triangles(*walls)) > 0.01
