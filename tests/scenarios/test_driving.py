import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from measuring import car_gap, headings, speeds, swings
from scenario import Scenario, curve, keys, triangles

from obstacle_avoid.collision.chassis import Chassis
from obstacle_avoid.navigation import path_repair
from obstacle_avoid.sim.outcomes import outcomes_of
from obstacle_avoid.sim.warnings import driving_warnings


@pytest.mark.parametrize("speed", [5.0, 12.0, 22.0])
def test_an_obstacle_is_passed_in_one_swerve_at_speed(scenario, speed):
    scenario.last(200 / speed + 8)
    scenario.floor(400)
    block, rig = (
        scenario.box(88, -0.7, 92, 1.1),
        scenario.car(path=curve([(0, 0), (200, 0)]), speed=speed, start_speed=speed),
    )
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig, per_frame=1)
    points = poses[:, :3, 3]
    assert swings(points[:, 1], 0.15) == 1
    assert abs(points[-1, 1]) < 0.05
    assert car_gap(poses, triangles(block)) > 0.3
    assert speeds(points, 1)[points[1:, 0] < 120].min() > 0.8 * speed


@pytest.mark.parametrize(
    ("neighbours", "space", "facing"),
    [
        ([(16.3, 4, 18.1, 8.4), (21.9, 4, 23.7, 8.4), (10, 9, 30, 10)], (20, 6.2), 90),
        ([(16.3, 4, 18.1, 8.4), (21.9, 4, 23.7, 8.4), (10, 9, 30, 10)], (20, 6.2), -90),
        ([(11, 2.1, 15.4, 3.9), (24.6, 2.1, 29, 3.9), (5, 4.5, 35, 5)], (20, 3), 0),
    ],
    ids=["nose in", "backed in", "parallel"],
)
def test_parking_ends_as_the_target_faces(scenario, neighbours, space, facing):
    scenario.last(35)
    scenario.floor()
    parked = [scenario.box(*corners, top=1.4) for corners in neighbours]
    rig = scenario.car(to=space, facing=facing)
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig)
    assert math.dist(poses[-1, :2, 3], space) < 0.4
    assert abs(math.remainder(headings(poses)[-1] - facing, 360)) < 6
    assert car_gap(poses, triangles(*parked)) > 0


def poses_tested(monkeypatch, posts, goal, edge=None):
    """For a plan that gets there, or near enough."""
    scenario, poses, move = Scenario(1), [], Chassis.move
    scenario.floor(edge or 2 * goal[0])
    for x, y in posts:
        scenario.post(x, y, 0.3)
    scenario.car(to=goal)
    with monkeypatch.context() as patch:
        patch.setattr(Chassis, "move", lambda *arguments: poses.append(0) or move(*arguments))
        assert scenario.start().state.vehicles[0].route.is_complete
    return len(poses)


def test_the_work_of_planning_grows_no_faster_than_the_distance(monkeypatch):
    """A row of posts before the goal spoils every long shot at it."""
    short, long = (poses_tested(monkeypatch, [(own - 15, y) for y in range(-8, 9)], (own, 0)) for own in (60, 600))
    assert long < 13 * short


@pytest.mark.parametrize("seed", range(4))
def test_a_goal_that_is_too_near_to_a_post_is_no_long_search(monkeypatch, seed):
    angle = np.random.default_rng(seed).uniform(0, math.tau)
    assert poses_tested(monkeypatch, [(30 + 1.35 * math.cos(angle), 1.35 * math.sin(angle))], (30, 0)) < 20_000


@pytest.mark.parametrize("gap", [0.4, 0.7])
def test_nor_is_one_at_the_edge_of_the_floor(monkeypatch, gap):
    assert poses_tested(monkeypatch, [], (30 - gap, 0), edge=30) < 20_000


def test_a_goal_with_no_room_is_still_sought_out_of_a_tight_yard(scenario):
    scenario.floor()
    scenario.wall((-1.5, 2.6), (-9, 2.6), (-9, -2.6), (9, -2.6), (9, 2.6), (1.5, 2.6))
    scenario.wall((11.5, 20), (11.5, 31.5), (0, 31.5))
    scenario.car(to=(10, 30))
    assert scenario.start().state.vehicles[0].route.is_complete


@pytest.mark.parametrize("degrees", [15, 30, 40])
def test_a_target_up_a_steep_hill_is_driven_to_straight(scenario, degrees):
    rise = math.tan(math.radians(degrees))
    scenario.terrain(lambda x, y: rise * max(x - 8, 0), np.arange(-40, 81, 4), np.arange(-40, 41, 40))
    scenario.car(heading=20, to=(40, 0, 32 * rise))
    route = scenario.start().state.vehicles[0].route
    assert route.is_complete
    assert route.length < 42


def test_a_walled_in_target_is_unreachable(scenario):
    scenario.last(14)
    scenario.floor()
    scenario.wall((25, -8), (41, -8), (41, 8), (25, 8), (25, -8))
    rig = scenario.car(to=(33, 0))
    assert scenario.run()["Car"]["status"] == "unreachable"
    assert scenario.track(rig)[-1, 0] > 18


def test_a_path_that_starts_behind_the_car_is_joined(scenario):
    scenario.last(20)
    scenario.floor()
    rig = scenario.car(path=curve([(0, 0), (-50, 0)]))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert math.dist(scenario.track(rig)[-1], (-50, 0, 0)) < 0.6


def askew_by_a_wall(degrees, gap, line, side):
    """The nose is `gap` from the wall, and the path runs along that, `line` further from it than the car's middle."""
    scenario, angle = Scenario(18, 12), math.radians(degrees)
    scenario.floor()
    y = side * (2.2 * math.sin(angle) + 0.9 * math.cos(angle) + gap)
    wall = scenario.wall((-20, y), (40, y))
    line = -side * max(line, 1.25 - abs(y))
    rig = scenario.car(heading=side * degrees, path=curve([(-10, line), (30, line)]))
    outcome = scenario.run()["Car"]
    assert outcome["status"] == "arrived"
    assert car_gap(scenario.matrices(rig, per_frame=1), triangles(wall)) > 0
    return outcome["arrival_frame"] / 12


@settings(max_examples=8)
@given(st.floats(3, 28), st.floats(0.05, 0.8), st.floats(-0.3, 0.3), st.sampled_from([-1, 1]))
@example(4, 0.1, -0.1, 1)
def test_a_car_that_stands_askew_by_a_wall_gets_onto_its_path(degrees, gap, line, side):
    askew_by_a_wall(degrees, gap, line, side)


@pytest.mark.parametrize("degrees", [9, 13, 17])
def test_it_does_so_without_backing_up_if_a_gentler_angle_is_free(degrees):
    assert askew_by_a_wall(degrees, 0.4, -0.2, -1) < 9


@pytest.mark.parametrize(("roof", "passes_under"), [(1.7, True), (1.3, False)])
def test_a_car_passes_under_what_it_fits_under(scenario, roof, passes_under):
    scenario.last(14)
    scenario.floor()
    scenario.box(20, -6, 26, 6, top=3, bottom=roof)
    rig = scenario.car(to=(50, 0))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert (np.abs(scenario.track(rig)[:, 1]).max() < 0.05) == passes_under


def warnings_of(scenario):
    simulation = scenario.simulation
    return list(driving_warnings(simulation, outcomes_of(simulation)))


@pytest.mark.parametrize(("height", "slows"), [(0.01, False), (0.1, True)])
def test_it_slows_for_a_bump_but_not_for_a_road_marking(scenario, height, slows):
    scenario.floor()
    scenario.box(50, -5, 50.8, 5, top=height)
    rig = scenario.car(path=curve([(0, 0), (200, 0)]), speed=12.0, start_speed=12.0)
    scenario.run()
    points = scenario.track(rig)
    on_it = speeds(points)[np.abs(points[1:, 0] - 50.4) < 1.5]
    assert on_it.max() < 5 if slows else on_it.min() > 11.9
    assert speeds(points)[-1] > 11


@pytest.mark.parametrize("distance", [40, -12])
def test_keys_that_can_be_driven_are_kept_exactly(scenario, distance):
    scenario.floor()
    share = np.linspace(0, 1, 241)
    places = np.outer(distance * share**2 * (3 - 2 * share), (1, 0, 0))
    rig = scenario.car(keys=places)
    scenario.run()
    assert np.abs(scenario.track(rig, per_frame=1) - places).max() < 1e-3
    assert not warnings_of(scenario)


def keyed_past_posts(length, places, seed=0):
    """At 10 m/s, with a smooth start and end."""
    scenario, random = Scenario(length / 10 + 14, fps=12), np.random.default_rng(seed)
    scenario.terrain(lambda x, y: 0, (-50, length + 50), (-50, 50))
    posts = [scenario.post(x, random.uniform(-0.5, 0.5), 0.5) for x in places]
    steps = np.convolve(np.ones(round(1.2 * length)), np.ones(60))
    along = np.append(0, steps.cumsum() * length / steps.sum())
    return scenario, scenario.car(keys=np.outer(along, (1, 0, 0)), speed=12), posts


def test_a_keyed_car_does_not_plan_all_of_its_keys_again_at_each_obstacle(monkeypatch):
    swerves, swerve = [], path_repair.swerve
    monkeypatch.setattr(path_repair, "swerve", lambda *arguments: swerves.append(0) or swerve(*arguments))
    scenario, _, posts = keyed_past_posts(1500, range(100, 1450, 150))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert len(posts) <= len(swerves) <= 2 * len(posts)


@pytest.mark.parametrize(("first", "spacing"), [(50, 35), (61, 61), (60, 95)])
def test_a_keyed_car_keeps_time_wherever_a_part_of_its_plan_ends(first, spacing):
    scenario, rig, posts = keyed_past_posts(520, range(first, 480, spacing), seed=spacing)
    assert scenario.run()["Car"]["status"] == "arrived"
    places = rig.settings["keys"]
    assert np.abs(scenario.track(rig, per_frame=1)[: len(places), 0] - places[:, 0]).max() < 3
    assert car_gap(scenario.matrices(rig), triangles(*posts)) > 0


def test_a_keyed_car_that_is_held_up_for_long_plans_on_ahead():
    scenario, rig, posts = keyed_past_posts(700, range(80, 650, 120))
    scenario.last(135)
    scenario.car((40, 0), name="Slow", path=curve([(40, 0), (745, 0)]), speed=6)
    assert scenario.run()["Car"]["status"] == "arrived"
    assert scenario.track(rig)[-1] == pytest.approx((700, 0, 0), abs=0.5)
    assert car_gap(scenario.matrices(rig), triangles(*posts)) > 0


def test_a_keyed_car_brakes_gently_for_a_wall_far_short_of_its_last_key():
    scenario, rig, _ = keyed_past_posts(300, [])
    scenario.box(120, -60, 121, 60)
    assert scenario.run()["Car"]["status"] == "unreachable"
    assert np.diff(speeds(scenario.track(rig, per_frame=1), per_frame=1, fps=12)).min() * 12 > -4.5


def test_keys_that_are_missed_are_warned_of(scenario):
    scenario.floor()
    scenario.box(30, -150, 31, 150)
    scenario.car(keys=keys((1, (0, 0)), (241, (60, 0))), use_planning=False)
    scenario.run()
    (warning,) = warnings_of(scenario)
    assert warning.startswith('"Car" misses its keys from frame')


@pytest.mark.parametrize(("start", "half_width", "count"), [(0, 2, 0), (-40, 2, 0), (0, 20, 1)])
def test_straying_from_a_path_is_warned_of_but_joining_it_is_not(scenario, start, half_width, count):
    scenario.last(30)
    scenario.floor()
    scenario.box(40, -half_width, 44, half_width)
    scenario.car((start, 0), path=curve([(0, 0), (90, 0)]))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert sum("strays" in own for own in warnings_of(scenario)) == count


@pytest.mark.parametrize(("kind", "first"), [("car", 6), ("agent", 0)])
def test_one_with_a_start_speed_stands_until_its_start_frame(scenario, kind, first):
    scenario.last(3)
    scenario.floor()
    actor = getattr(scenario, kind)(to=(90, 0), start_speed=6.0, start_frame=25)
    scenario.run()
    own = speeds(scenario.track(actor, per_frame=1), 1)
    assert not own[:24].any()
    assert own[24] == pytest.approx(first, abs=0.3)


def test_a_car_that_is_stuck_on_its_line_does_not_shunt_back_and_forth(scenario):
    scenario.last(14)
    scenario.floor()
    for step in range(23):
        scenario.box(10 + 0.6 * step, -8, 40, 8, top=0.18 * (step + 1))
    rig = scenario.car(to=(17.1, 0, 2.16), facing=0)
    assert scenario.run()["Car"]["status"] == "blocked"
    assert np.diff(scenario.track(rig)[:, 0]).min() > -0.01
