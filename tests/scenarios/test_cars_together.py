"""Cars among cars: following, giving way, overtaking and pursuing."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from judging import faults_in
from measuring import cars_gap, speeds, swings
from random_scenes import RandomScene
from scenario import Scenario, curve, keys, placement

from obstacle_avoid.collision.chassis import Pose
from obstacle_avoid.navigation.hybrid_astar import HybridAStar
from obstacle_avoid.sim.simulation import Simulation


def all_arrive(scenario):
    results = scenario.run()
    assert {(result["status"], result["contact_frame"]) for result in results.values()} == {("arrived", None)}
    return results


def along_x(scenario, x, y=0, to=900, **more):
    return scenario.car((x, y), 0 if to > x else 180, path=curve([(x, y), (to, y)]), **more)


def test_cars_that_cross_on_two_levels_take_no_notice_of_each_other(scenario):
    scenario.floor()
    scenario.box(-4, -40, 4, 40, top=4.2, bottom=4)
    cars = scenario.car((-25, 0), to=(25, 0)), scenario.car((0, -25, 4.2), 90, to=(0, 25, 4.2))
    all_arrive(scenario)
    below, above = (scenario.track(car, per_frame=1) for car in cars)
    assert below[:, 0] == pytest.approx(above[:, 1], abs=0.05)


def test_a_car_follows_a_slower_one(scenario):
    scenario.last(14)
    scenario.floor()
    lead, rig = (
        scenario.car((14, 0), path=curve([(0, 0), (150, 0)]), speed=4.0),
        scenario.car(path=curve([(0, 0), (150, 0)]), speed=11.0),
    )
    scenario.run()
    points = scenario.track(rig, per_frame=1)
    assert speeds(points[-72::8], 1 / 8) == pytest.approx(4, abs=0.7)
    assert np.abs(points[:, 1]).max() < 0.05
    assert cars_gap(*scenario.matrices(lead, rig)) > 1


@pytest.mark.parametrize("first", [0, 1])
def test_priority_says_who_crosses_a_junction_first(scenario, first):
    scenario.last(16)
    scenario.floor()
    cars = (
        scenario.car((-25, 0), 0, path=curve([(-25, 0), (25, 0)])),
        scenario.car((0, -25), 90, path=curve([(0, -25), (0, 25)])),
    )
    cars[first].settings["priority"] = 1
    results = all_arrive(scenario)
    assert min(results, key=lambda name: results[name]["arrival_frame"]) == cars[first].name
    assert cars_gap(*scenario.matrices(*cars)) > 0


@pytest.mark.parametrize("other", ["parked", "oncoming"])
def test_a_car_drives_round_another_that_will_not_clear_its_way(scenario, other):
    scenario.last(22)
    scenario.floor()
    second = (
        scenario.car((30, 0.3), to=(30, 0.3))
        if other == "parked"
        else scenario.car((70, 0), 180, path=curve([(70, 0), (-10, 0)]))
    )
    rig = scenario.car(path=curve([(0, 0), (80, 0)]))
    all_arrive(scenario)
    assert cars_gap(*scenario.matrices(rig, second)) > 0


@pytest.mark.parametrize("count", [3, 4])
def test_cars_that_wait_for_each_other_in_a_ring_get_going_again(scenario, count):
    scenario.last(30)
    scenario.floor()
    for degrees in np.arange(count) * 360 / count:
        turn = placement(degrees=degrees)[:2, :2]
        scenario.car(turn @ (-1.9, -1.7 - 0.2 * count), degrees, to=turn @ (25, -1.7 - 0.2 * count))
    all_arrive(scenario)


@settings(max_examples=4)
@given(st.floats(0.6, 2.5), st.floats(6, 16), st.sampled_from([24, 50]))
def test_a_follower_settles_at_its_time_gap_without_pumping_the_brakes(time_gap, speed, fps):
    scenario = Scenario(22, fps)
    scenario.floor(1000)
    lead = along_x(scenario, 45, speed=speed, start_speed=speed)
    follower = along_x(scenario, 0, speed=1.4 * speed, start_speed=speed, time_gap=time_gap)
    scenario.run()
    ahead, behind = scenario.track(lead, follower, per_frame=1)[:, :, 0]
    assert ahead[-1] - behind[-1] - 4.4 == pytest.approx(time_gap * speed + 2, abs=1.5)
    assert swings(scenario.motion_of(follower)["braking"], 0.1) <= 2
    assert np.diff(behind, 2).min() * fps**2 > -4.2


def test_a_queue_forms_behind_a_sudden_stop_and_nobody_stops_dead(scenario):
    scenario.last(16)
    scenario.floor()
    cars = [along_x(scenario, -18 * place, to=60, speed=12.0, start_speed=12.0) for place in range(4)]
    assert {own["contact_frame"] for own in scenario.run().values()} == {None}
    tracks = scenario.track(*cars, per_frame=1)[:, :, 0]
    assert np.diff(tracks, 2).min() * 24**2 > -7.5
    assert (-np.diff(tracks, axis=0)).min() > 4.4


@settings(max_examples=4)
@given(st.integers(0, 10_000))
def test_cars_from_all_sides_clear_a_crossing(seed):
    scenario, random = Scenario(26), np.random.default_rng(seed)
    scenario.floor()
    for degrees in range(0, 360, 90):
        turn, start = placement(degrees=degrees)[:2, :2], -random.uniform(20, 28)
        scenario.car(turn @ (start, -1.8), degrees, path=curve([turn @ (start, -1.8), turn @ (30, -1.8)]))
    all_arrive(scenario)
    places = scenario.track(*scenario.cars, per_frame=1)
    assert np.abs(np.abs(places[:, :, :2]).min(axis=2) - 1.8).max() < 1.85, "one left its lane"
    for pair in itertools.pairwise([*scenario.cars, scenario.cars[0]]):
        assert cars_gap(*scenario.matrices(*pair)) > 0


@pytest.mark.parametrize("distance", [42, 56])
def test_one_who_turns_across_is_braked_for_and_not_driven_round(scenario, distance):
    scenario.last(16)
    scenario.floor()
    straight = along_x(scenario, -distance, -1.75, to=40, speed=11.0, start_speed=11.0)
    bend = [(45, 1.75), (4, 1.75), (0, 0.5), (-1.75, -4), (-1.75, -30)]
    turning = scenario.car(bend[0], 180, path=curve(bend), speed=11.0, start_speed=11.0)
    all_arrive(scenario)
    assert np.abs(scenario.track(straight)[:, 1] + 1.75).max() < 0.2
    assert cars_gap(*scenario.matrices(straight, turning)) > 0


@pytest.mark.parametrize("overtakes", [False, True])
def test_slower_traffic_is_passed_only_with_overtaking(scenario, overtakes):
    scenario.last(16)
    scenario.floor(1000)
    slow = along_x(scenario, 45, speed=7.0, start_speed=7.0)
    fast = along_x(scenario, 0, speed=16.0, start_speed=16.0, overtakes=overtakes)
    scenario.run()
    slower, faster = scenario.track(slow, fast)
    assert (faster[-1, 0] > slower[-1, 0]) == overtakes
    assert abs(faster[-1, 1]) < 0.1
    assert speeds(slower)[4:].min() > 6.8, "it was cut up"
    assert cars_gap(*scenario.matrices(slow, fast)) > 0.3


def test_a_pursuer_gains_on_its_quarry(scenario):
    scenario.last(14)
    scenario.floor(1000)
    quarry = keys((1, (60, 0)), (337, (60 + 14 * 15, 0)))
    pursuer = scenario.car(to=quarry, speed=24.0, start_speed=15.0)
    scenario.run()
    assert 0 < quarry[-1, 0] - scenario.track(pursuer)[-1, 0] < 25


@pytest.mark.parametrize("radius", [300, 1000, -400])
def test_overtaking_in_a_bend_does_not_begin_with_braking(scenario, radius):
    scenario.last(12)
    scenario.floor(2000)
    angles = np.arange(0, 700, 2) / radius
    bend = np.column_stack([np.sin(angles), 1 - np.cos(angles)]) * radius
    scenario.car(bend[65], np.degrees(angles[65]), path=curve(bend), speed=11.0, start_speed=11.0)
    fast = scenario.car(path=curve(bend), speed=22.0, start_speed=22.0, overtakes=True)
    scenario.run()
    assert np.diff(scenario.motion_of(fast)["speed"]).min() * 24 > -2.5


def test_keyed_cars_that_meet_head_on_pass_without_a_search(scenario, monkeypatch):
    searches = []
    monkeypatch.setattr(HybridAStar, "run", lambda *arguments: searches.append(arguments))
    scenario.floor()
    cars = [scenario.car((x, 0), 90 + 3 * x, keys=keys((1, (x, 0)), (145, (-x, 0)))) for x in (-30, 30)]
    assert {own["contact_frame"] for own in scenario.run().values()} == {None}
    assert not searches
    assert cars_gap(*scenario.matrices(*cars)) > 0
    assert scenario.track(*cars)[:, -1, 0] == pytest.approx((30, -30), abs=3)


@pytest.mark.parametrize("lead", [10, 13, 16])
def test_a_car_whose_way_loops_behind_another_gives_way_where_they_first_cross(scenario, lead):
    scenario.last(8)
    moving = {"speed": 10.0, "start_speed": 10.0}
    loop = [(0, -lead), (0, 4), *((-8 + 8 * math.cos(a), 4 + 8 * math.sin(a)) for a in np.linspace(0.2, 3, 12))]
    cars = [
        scenario.car((-14, 0), path=curve([(-14, 0), (90, 0)]), **moving),
        scenario.car((0, -lead), 90, path=curve([*loop, (-15, 1), (-12, 0), (90, 0)]), **moving),
    ]
    scenario.run()
    for car in cars:
        assert np.diff(speeds(scenario.track(car, per_frame=1), per_frame=1)).min() * scenario.fps > -9


def test_cars_from_both_ends_of_a_single_track_do_not_overfill_its_passing_place():
    scenario, half = Scenario(50, 12), 31
    scenario.floor()

    def aside(x):
        return np.interp(abs(x), (1, 9, half, half + 8), (1.75, 0, 0, 1.75))

    for way in (1, -1):
        scenario.wall(*((x, way * (aside(x) + 1.9)) for x in range(-half - 10, half + 11)))
        for place in range(3):
            line = [(way * x, -way * aside(x)) for x in range(-half - 16 - 8 * place, half + 50 - 9 * place)]
            scenario.car(line[0], 90 - 90 * way, path=curve(line), speed=12.0, time_gap=0.6)
    all_arrive(scenario)


def order_through_a_single_track(half, east, west):
    """Each car is given by its speed and its distance from the track."""
    scenario, ways = Scenario(25, 12), [1] * len(east) + [-1] * len(west)
    scenario.floor()
    for way, (speed, distance) in zip(ways, [*east, *west]):
        xs = np.arange(-half - distance, 110 - distance)
        line = np.column_stack([xs, -np.interp(np.abs(xs), (half, half + 8), (0, 1.75))]) * way
        scenario.car(line[0], 90 - 90 * way, path=curve(line), speed=speed)
    scenario.run()
    is_past = scenario.track(*scenario.cars)[:, :, 0] * np.array(ways)[:, None] > 0
    return np.argsort(np.count_nonzero(~is_past, axis=1), kind="stable").tolist()


@settings(max_examples=3)
@given(st.floats(10, 22), st.floats(7, 12), st.floats(1, 8))
def test_cars_follow_each_other_through_a_single_track(half, speed, later):
    east, west = ([(speed, first), (speed, first + 9)] for first in (25, 25 + later))
    assert order_through_a_single_track(half, east, west) == [0, 1, 2, 3]


@pytest.mark.parametrize("speed", [1.5, 2.2])
def test_one_that_cannot_keep_up_waits_its_turn(speed):
    assert order_through_a_single_track(12, [(4.0, 12), (speed, 21)], [(8.0, 40)]) == [0, 2, 1]


@pytest.mark.parametrize("seed", [1, 9, 23, 26])
def test_cars_that_meet_head_on_do_not_swerve_to_the_same_side(seed):
    """With no plans, since then the sensors alone get them past each other."""
    scene = RandomScene("cars_meet_on_a_square", seed)
    for car in scene.cars:
        car.settings["use_planning"] = False
    assert not list(faults_in(scene))


@pytest.mark.parametrize("aside", [-30, -12, 20])
def test_a_car_that_was_led_far_aside_arrives_at_its_target_and_not_level_with_it(scenario, aside):
    scenario.last(30)
    scenario.floor()
    rig, simulation = scenario.car(to=(15, 0)), scenario.start()
    (car,) = simulation.state.vehicles
    car = car._replace(drive=car.drive._replace(pose=simulation.vehicles[0].chassis.stand(Pose(0, aside, 0, 0))))
    scenario.simulation = Simulation(simulation.shot, (simulation.shot, simulation.state._replace(vehicles=(car,))))
    assert scenario.finish()[rig.name]["status"] == "arrived"
    assert math.dist(scenario.track(rig)[-1, :2], (15, 0)) < 2.5


def street(scenario, half_width):
    scenario.last(24)
    scenario.floor()
    for side in (-1, 1):
        scenario.box(-90, side * half_width, 90, side * (half_width + 0.3))


@pytest.mark.parametrize("half_width", [2.8, 3.5, 8])
@pytest.mark.parametrize("tops", [(6.0, 6.0), (12.0, 5.0)])
def test_cars_that_meet_in_the_middle_of_a_street_both_keep_right_without_braking(scenario, half_width, tops):
    street(scenario, half_width)
    cars = [along_x(scenario, -40 * way, to=40 * way, speed=speed) for way, speed in zip((1, -1), tops)]
    all_arrive(scenario)
    eastbound, westbound = scenario.track(*cars, per_frame=1)
    meeting = int((eastbound[:, 0] > westbound[:, 0]).argmax())
    assert eastbound[meeting, 1] < -0.9
    assert westbound[meeting, 1] > 0.9
    assert cars_gap(*scenario.matrices(*cars)) > 0.3
    for car, speed in zip(cars, tops):
        assert scenario.motion_of(car)["speed"][meeting] > 0.9 * speed


@pytest.mark.parametrize("first", [0, 1])
def test_of_two_cars_that_meet_head_on_the_lower_priority_makes_room(scenario, first):
    street(scenario, 8)
    cars = along_x(scenario, -40, to=40), along_x(scenario, 40, to=-40)
    cars[first].settings["priority"] = 1
    all_arrive(scenario)
    asides = np.abs(scenario.track(*cars)[:, :, 1]).max(axis=1)
    assert asides[first] < 0.1
    assert asides[1 - first] > 2


@pytest.mark.parametrize("seed", range(3))
def test_two_columns_of_cars_pass_each_other_in_a_street(scenario, seed):
    random = np.random.default_rng(seed)
    street(scenario, random.uniform(3, 4))
    cars = [
        along_x(scenario, -way * (25 + 12 * place), y, to=way * (80 - 10 * place), speed=random.uniform(7, 10))
        for way, place, y in zip((1, 1, 1, -1, -1), (0, 1, 2, 0, 1), random.uniform(-0.5, 0.5, 5))
    ]
    all_arrive(scenario)
    for car in cars:
        is_between = np.abs(scenario.track(car, per_frame=1)[:, 0]) < 20
        assert scenario.motion_of(car)["speed"][is_between].min() > 3


@pytest.mark.parametrize("goal", [-5, 0, 10])
def test_a_car_makes_room_for_an_oncoming_one_that_stops_between_them(scenario, goal):
    street(scenario, 8)
    cars = along_x(scenario, -40, to=goal), along_x(scenario, 40, to=-40)
    all_arrive(scenario)
    is_between = np.abs(scenario.track(cars[1], per_frame=1)[:, 0]) < 25
    assert scenario.motion_of(cars[1])["speed"][is_between].min() > 3
    assert cars_gap(*scenario.matrices(*cars)) > 0.5
