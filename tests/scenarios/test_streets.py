"""Cars on roads, and cars and people at signals."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import car_gap, cars_gap, headings, speeds
from scenario import Scenario, curve, finished, keys, stop, triangles

from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.sim.outcomes import outcomes_of
from obstacle_avoid.sim.shot import TrailerSpec
from obstacle_avoid.sim.simulation import Simulation
from obstacle_avoid.sim.vehicles.car_following import Leader
from obstacle_avoid.sim.vehicles.conflicts import Section
from obstacle_avoid.sim.vehicles.precedence import Party, Side, must_yield
from obstacle_avoid.sim.warnings import driving_warnings

LANE = 1.75


@pytest.fixture
def street():
    return street_of(20)


def street_of(seconds, **settings):
    scenario = Scenario(seconds, 12)
    scenario.floor(400)
    scenario.road((-100, 0), (100, 0), **settings)
    return scenario


def all_arrive(scenario):
    assert {(own["status"], own["contact_frame"]) for own in scenario.run().values()} == {("arrived", None)}


def warnings_of(scenario):
    return list(driving_warnings(scenario.simulation, outcomes_of(scenario.simulation)))


def with_a_block(scenario):
    scenario.road((-40, 0), (-40, 50), (40, 50), (40, 0))


@pytest.mark.parametrize("kerb", [-1, 1])
@pytest.mark.parametrize("turn", [-1, 1])
def test_a_car_keeps_its_lane_round_a_corner_and_slows_for_it(street, kerb, turn):
    street.kerb = kerb
    street.road((0, -100), (0, 100))
    rig = street.car((-60, kerb * LANE), to=(-kerb * turn * LANE, 50 * turn), speed=12.0)
    all_arrive(street)
    points = street.track(rig)
    assert points[points[:, 0] < -14, 1] == pytest.approx(kerb * LANE, abs=0.1)
    assert points[points[:, 1] * turn > 16, 0] == pytest.approx(-kerb * turn * LANE, abs=0.1)
    assert speeds(points, fps=12)[np.linalg.norm(points[1:], axis=1).argmin()] < 6.5


def test_a_speed_limit_is_met_before_its_road_begins(street):
    street.road((100, 0), (160, 0), speed_limit=5.0)
    rig = street.car((20, -LANE), to=(150, -LANE), speed=14.0, start_speed=14.0)
    street.run()
    points = street.track(rig)
    assert speeds(points, fps=12)[points[1:, 0] < 60].min() > 13.5
    assert speeds(points, fps=12)[points[1:, 0] > 100].max() == pytest.approx(5, abs=0.3)


@pytest.mark.parametrize("facing", [None, 90, -90])
@pytest.mark.parametrize("side", [-1, 1])
def test_a_bay_is_reached_by_leaving_the_lanes_at_the_end(street, side, facing):
    street.last(40)
    street.road((0, -100), (0, 0))
    rig = street.car((LANE, -50), 90, to=(60, 8 * side), facing=facing)
    all_arrive(street)
    poses = street.matrices(rig)
    x, y = poses[:, :2, 3].T
    assert y[(x > 15) & (x < 38)] == pytest.approx(-LANE, abs=0.15)
    assert math.dist((x[-1], y[-1]), (60, 8 * side)) < 1
    assert facing is None or abs(math.remainder(headings(poses)[-1] - facing, 360)) < 8


def test_a_car_that_starts_off_the_road_drives_freely(street):
    rig = street.car((-40, 30), -37, to=(40, -30))
    all_arrive(street)
    assert np.abs(street.track(rig) @ (0.6, 0.8, 0)).max() < 0.3


@pytest.mark.parametrize("goal", ["stops", "via"])
def test_stops_and_waypoints_are_taken_by_the_lanes(street, goal):
    street.last(56)
    with_a_block(street)
    places = [(0, -LANE), (0, 50 + LANE), (-70, LANE)]
    rig = street.car((-30, -LANE), **{goal: [stop(at, wait=24) for at in places] if goal == "stops" else places})
    all_arrive(street)
    points = street.track(rig)[:, :2]
    assert all(np.linalg.norm(points - at, axis=1).min() < 0.6 for at in places)
    assert not ((np.abs(points[:, 0]) < 35) & (np.abs(points[:, 1] - 25) < 20)).any()


def test_a_car_turns_round_at_a_dead_end(street):
    street.last(35)
    rig = street.car((50, -LANE), to=(40, LANE))
    all_arrive(street)
    assert 88 < street.track(rig)[:, 0].max() < 107


@pytest.mark.parametrize(("heading", "goal", "reason"), [(0, -50, "no legal way"), (180, -50, "one-way road")])
def test_with_no_legal_way_it_is_unreachable_and_a_warning_says_why(heading, goal, reason):
    street = street_of(5, lanes_back=0)
    rig = street.car((0, 0), heading, to=(goal, 0))
    assert street.run()["Car"]["status"] == "unreachable"
    assert np.ptp(street.track(rig), axis=0).max() < 0.01
    (warning,) = warnings_of(street)
    assert warning.startswith('"Car"')
    assert reason in warning


@pytest.mark.parametrize("has_other_way", [False, True])
def test_a_closed_road_is_not_left_to_get_round_its_barrier(street, has_other_way):
    street.last(45)
    if has_other_way:
        with_a_block(street)
    barrier, rig = street.box(0, -3.6, 0.3, 3.6, top=1.1), street.car((-70, -LANE), to=(70, -LANE))
    assert street.run()["Car"]["status"] == ("arrived" if has_other_way else "unreachable")
    x, y, _ = street.track(rig).T
    assert car_gap(street.matrices(rig), triangles(barrier)) > 0
    assert (y[np.abs(x) < 3] > 45).all()
    assert ["blocked" in own for own in warnings_of(street)] == [True] * (not has_other_way)


def test_a_car_waits_at_a_barrier_until_it_lifts(street):
    street.last(25)
    street.box(0, -3.6, 0.3, 3.6, bottom=0.3, top=1.1).keys = keys((1, (0, 0, 0)), (144, (0, 0, 0)), (168, (0, 0, 4)))
    rig = street.car((-40, -LANE), to=(40, -LANE))
    all_arrive(street)
    points = street.track(rig, per_frame=1)
    assert -12 < points[140, 0] < -2.2
    assert points[:, 1] == pytest.approx(-LANE, abs=0.3)


@pytest.mark.parametrize("planning", [True, False])
def test_a_crate_in_the_lane_is_passed(street, planning):
    crate = street.box(-1, -2.9, 1, -1.3, top=1.0)
    rig = street.car((-50, -LANE), to=(60, -LANE), use_planning=planning)
    all_arrive(street)
    assert car_gap(street.matrices(rig), triangles(crate)) > 0.1
    assert np.abs(street.track(rig)[:, 1]).max() < 2.6


def test_a_parked_car_is_passed_after_the_oncoming_one(street):
    street.last(25)
    parked = street.car((0, -2.2), to=(0, -2.2))
    rig, oncoming = street.car((-40, -LANE), to=(60, -LANE)), street.car((40, LANE), 180, to=(-60, LANE))
    all_arrive(street)
    assert street.track(oncoming)[:, 1] == pytest.approx(LANE, abs=0.1)
    assert min(cars_gap(*street.matrices(rig, other)) for other in (parked, oncoming)) > 0.1


@pytest.mark.parametrize("kerb", [-1, 1])
def test_a_slower_car_is_passed_in_the_next_lane(kerb):
    street = street_of(22, lanes=2, lanes_back=2)
    street.kerb, y = kerb, 3 * LANE * kerb
    slow, rig = (
        street.car((-60, y), to=(95, y), speed=3.0),
        street.car((-90, y), to=(80, y), speed=12.0, overtakes=True),
    )
    assert street.run()[rig.name]["status"] == "arrived"
    assert (street.track(rig)[:, 1] * kerb).min() == pytest.approx(LANE, abs=0.5)
    assert cars_gap(*street.matrices(rig, slow)) > 0.5


def test_one_who_turns_in_gives_way_to_the_through_road(street):
    street.road((0, -100), (0, 0))
    joining, through = street.car((LANE, -30), 90, to=(60, -LANE)), street.car((-42, -LANE), to=(90, -LANE))
    all_arrive(street)
    assert speeds(street.track(through), fps=12)[70:200].min() > 7.8
    assert cars_gap(*street.matrices(joining, through)) > 0.2


def seconds_to_turn_in(ahead, *others):
    """For a car that turns left from a side road at the origin, toward a second junction some way `ahead`."""
    street = Scenario(7, 12)
    street.floor(400)
    street.road((-200, 0), (200, 0))
    street.road((0, 60), (0, 0))
    street.road((ahead, -150), (ahead, 150), lanes=2, lanes_back=2)
    rig = street.car((-LANE, 12), -90, to=(150, -LANE), speed=12.0)
    for at, heading, to in others:
        street.car(at, heading, to=to, speed=12.0, start_speed=6.0)
    assert not any(result["contact_frame"] for result in street.run().values())
    return (street.track(rig, per_frame=1)[:, 0] < 4).sum() / 12


@pytest.mark.parametrize("ahead", [66, 74])
def test_a_car_does_not_wait_at_one_junction_for_cars_at_the_next(ahead):
    turns_toward_it, follows_it = ((ahead + LANE, -25), 90, (-95, LANE)), ((-LANE, 30), -90, (140, -LANE))
    crosses, joins_behind = ((ahead + LANE, -60), 90, (ahead + LANE, 120)), ((-90, -LANE), 0, (120, -LANE))
    alone = seconds_to_turn_in(ahead)
    for others in ([turns_toward_it, follows_it], [crosses, joins_behind]):
        assert seconds_to_turn_in(ahead, *others) == pytest.approx(alone, abs=0.3)


def test_a_signal_stops_only_the_lanes_that_it_faces(street):
    street.last(22)
    street.signal((0, -4), 180, red=(0, 12))
    held, free = street.car((-40, -LANE), to=(30, -LANE)), street.car((40, LANE), 180, to=(-30, LANE))
    all_arrive(street)
    assert -4.5 < street.track(held, per_frame=1)[12 * 12 - 1, 0] < -2.2
    assert speeds(street.track(free), fps=12)[70:160].min() > 7.8


@settings(max_examples=8)
@given(st.floats(0.5, 7), st.floats(6, 14))
def test_a_car_never_enters_on_red_and_never_stops_dead(turns_red, speed):
    street = street_of(12)
    street.signal((0, -4), 180, red=(turns_red + 2, 99))
    rig = street.car((-5 * speed, -LANE), to=(95, -LANE), speed=speed, start_speed=speed)
    street.run()
    points = street.track(rig, per_frame=1)
    noses = points[:, 0] + 2.2
    assert noses.max() < 0 or noses[math.ceil((turns_red + 2) * 12)] > 0
    assert np.diff(speeds(points, 1, 12)).min() * 12 > -6


@settings(max_examples=8)
@given(st.floats(-9, -4), st.floats(-9, -4))
def test_a_signal_at_a_corner_stops_the_road_that_it_faces_along(x, y):
    street = street_of(8)
    street.road((0, -100), (0, 100))
    street.signal((x, y), 180, red=(0, 99))
    street.car((-25, -LANE), to=(40, -LANE))
    assert street.run()["Car"]["status"] == "waiting"


@pytest.mark.parametrize("goal", ["via", "stops"])
def test_a_warning_says_why_a_place_on_the_way_was_left_out(goal):
    street, places = street_of(16, lanes_back=0), [(-30, 0), (30, 0)]
    street.car((0, 0), **{goal: places if goal == "via" else [stop(own, wait=5) for own in places]})
    assert street.run()["Car"]["status"] == "unreachable"
    assert "no legal way" in warnings_of(street)[0]


def test_a_signal_stops_a_car_on_a_path_with_no_road(scenario):
    scenario.floor()
    scenario.signal((30, -2.5), 180, red=(0, 99))
    rig = scenario.car(path=curve([(0, 0), (60, 0)]))
    assert scenario.run()["Car"]["status"] == "waiting"
    assert 25 < scenario.track(rig)[-1, 0] < 27.8


def test_people_wait_at_the_kerb_for_their_signal(street):
    street.last(32)
    street.signal((0, -4), -90, red=(0, 14))
    people = [street.agent((x, y), 90, to=(x, y + 18)) for x in (-1, 0, 1) for y in (-8, -10)]
    leaving = street.agent((2.5, 2), -90, to=(2.5, -8))
    all_arrive(street)
    at_green = street.track(*people, leaving, per_frame=1)[:, 14 * 12, 1]
    assert (np.abs(at_green[:-1] + 5) < 1.3).all()
    assert at_green[-1] < -7.5


@settings(max_examples=15)
@given(st.floats(2, 5))
def test_nobody_waits_in_the_road_whenever_the_signal_turns_red(turns_red):
    street = street_of(12)
    street.signal((0, -4), -90, red=(turns_red, 99))
    person = street.agent((0, -9), 90, to=(0, 5))
    status, y = street.run()["Agent"]["status"], street.track(person)[-1, 1]
    assert (status == "waiting" and y < -3.8) or (status == "arrived" and turns_red > 3)


@settings(max_examples=5)
@given(st.floats(-40, -15))
def test_a_car_gives_way_to_one_who_is_crossing(start):
    street = street_of(18)
    rig = street.car((start, -LANE), to=(40, -LANE), start_speed=8.0)
    person = street.agent((0, -LANE + start / 8 * 1.2), 90, to=(0, 7))
    all_arrive(street)
    feet = (np.linalg.inv(street.matrices(rig)) @ street.matrices(person))[:, :2, 3]
    assert np.hypot(*np.maximum(np.abs(feet) - (0.9, 2.2), 0).T).min() > 0.6
    assert street.track(rig)[:, 1] == pytest.approx(-LANE, abs=0.3)


@settings(max_examples=6)
@given(st.floats(-1, 1), st.floats(-40, -15))
def test_one_who_waits_at_a_signal_steps_out_of_a_cars_way(aside, start):
    scenario = Scenario(25, 12)
    scenario.floor()
    scenario.signal((0, aside + 0.4), -90, red=(0, 99))
    person = scenario.agent((0, aside - 1), 90, to=(0, 9))
    rig = scenario.car((start, 0), path=curve([(start, 0), (30, 0)]))
    outcomes = scenario.run()
    assert (outcomes["Car"]["status"], outcomes["Car"]["contact_frame"]) == ("arrived", None)
    feet = (np.linalg.inv(scenario.matrices(rig)) @ scenario.matrices(person))[:, :2, 3]
    assert np.hypot(*np.maximum(np.abs(feet) - (0.9, 2.2), 0).T).min() > 0.4


def test_a_queue_leaves_a_junction_clear_and_counts_as_waiting():
    street = street_of(25)
    street.road((0, -100), (0, 100))
    street.signal((24, -4), 180, red=(0, 99))
    queue = [street.car((-14 - 7 * place, -LANE), to=(90, -LANE)) for place in range(4)]
    street.car((LANE, -60), 90, to=(LANE, 30), name="Crossing", start_frame=100)
    outcomes = street.run()
    assert [own["status"] for own in outcomes.values()] == ["waiting"] * 4 + ["arrived"]
    assert np.abs(street.track(*queue)[:, -1, 0]).min() > 9


def lorry(scenario, at, heading, **settings):
    size = Footprint(nose=7.6, tail=2.3, half_width=1.25, height=3.8, wheelbase=7.0, half_track=1.0, step_height=0.3)
    trailer = TrailerSpec("Trailer", size, -1.6, 1.0, math.radians(70), (), math.radians(heading))
    return scenario.car(at, heading, name="Lorry", trailers=(trailer,), **settings)


def test_cars_at_a_red_signal_back_up_for_a_lorry_that_needs_their_place():
    street = street_of(45)
    street.road((0, -100), (0, 100))
    street.signal((5, 4), 0, red=(0, 99))
    queue = [street.car((9 + 6.5 * place, LANE), 180, to=(-60, LANE)) for place in range(2)]
    lorry(street, (-LANE, 30), -90, to=(60, -LANE))
    outcomes = street.run()
    assert outcomes["Lorry"]["status"] == "arrived"
    assert all(own["contact_frame"] is None for own in outcomes.values())
    assert 10 < street.track(queue[0])[:, 0].max() < 20
    assert street.track(queue[0])[-1, 0] < 9


@pytest.mark.parametrize("starts", [(47, 34), (40, 32)])
def test_a_car_that_turns_at_a_dead_end_does_not_back_away_for_a_red_signal_further_on(starts):
    street = Scenario(25, 12)
    street.floor(60)
    street.road((-58, 0), (58, 0))
    street.signal((35, 4), 0, red=(0, 99))
    cars = [street.car((x, -LANE), to=(-x, LANE)) for x in starts]
    assert all(result["contact_frame"] is None for result in street.run().values())
    assert np.abs(street.track(*cars)[..., 1]).max() < 5
    assert street.track(cars[0])[-1, 0] < 39


def test_people_do_not_start_to_cross_while_a_lorry_bars_the_way():
    street = street_of(32)
    street.signal((0, -4), -90, red=(0, 0))
    lorry(street, (5, -LANE), 0, to=(60, -LANE), start_frame=12 * 12)
    person = street.agent((0, -8), 90, to=(0, 8))
    all_arrive(street)
    assert street.track(person, per_frame=1)[: 12 * 12, 1].max() < -3.8


@pytest.mark.parametrize("aside", [-1.5, 0, 1])
def test_a_person_walks_round_a_car_that_waits(aside):
    street = street_of(25)
    street.signal((3.2, -4), 180, red=(0, 99))
    street.car((0, -LANE), to=(60, -LANE))
    street.agent((aside, -7), 90, to=(aside, 5))
    assert street.run()["Agent"]["status"] == "arrived"


def test_a_turning_car_waits_in_its_lane_for_one_who_walks_toward_it():
    street = street_of(24)
    street.road((0, -100), (0, 100))
    rig = street.car((-LANE, 22), -90, to=(-40, LANE))
    street.agent((-4.6, -6), 90, to=(-4.6, 12))
    all_arrive(street)
    points = street.track(rig)
    assert points[:, 0].max() < -LANE + 0.1
    assert points[:, 1].min() > LANE - 0.5


def small_town(seconds, seed, count):
    town, random = Scenario(seconds, 12), np.random.default_rng(seed)
    town.floor()
    lanes = []
    for at, turn in itertools.product((0, 45, 90), (1, -1)):
        town.road((0, at)[::turn], (90, at)[::turn])
        lanes += [
            ((along, at - way * turn * LANE)[::turn], 45 * (1 - turn) + 90 * (1 - way))
            for along in (22, 68)
            for way in (1, -1)
        ]
    for index in random.permutation(len(lanes))[:count]:
        town.car(*lanes[index], name=f"Car {seed}", wander_radius=20, speed=random.uniform(7, 11))
    return town


@pytest.mark.parametrize("seed", range(2))
def test_wanderers_roam_a_town_with_no_contact_and_no_lock(seed):
    town = small_town(50, seed, 8)
    assert all(own["contact_frame"] is None for own in town.run().values())
    poses = town.matrices(*town.cars, per_frame=1)
    assert min(itertools.starmap(cars_gap, itertools.combinations(poses, 2))) > 0
    points = poses[..., :2, 3]
    assert np.abs((points + 22.5) % 45 - 22.5).min(axis=2).max() < 3.5
    assert np.linalg.norm(np.diff(points[:, -180:], axis=1), axis=2).sum(axis=1).min() > 15


def test_resuming_on_the_roads_equals_an_unbroken_run():
    town = small_town(45, 5, 2)
    simulation = town.start()
    for _ in range(100):
        simulation.step()
    resumed = finished(Simulation(simulation.shot, (simulation.shot, simulation.state)))
    assert [own.drive for own in resumed.state.vehicles] == [own.drive for own in finished(simulation).state.vehicles]


@pytest.mark.parametrize("aside", [3.0, 3.6, 4.2])
def test_a_car_with_two_wheels_on_a_road_takes_the_lanes(street, aside):
    street.road((0, 0), (0, 80))
    rig = street.car((-50, -aside), to=(LANE, 50))
    all_arrive(street)
    x, y, _ = street.track(rig).T
    assert y[(x > -25) & (x < -14)] == pytest.approx(-LANE, abs=0.3)


@pytest.mark.parametrize("turn", [-1, 1])
def test_a_side_road_is_let_into_an_endless_stream(turn):
    street = Scenario(20, 12)
    street.floor(600)
    street.road((-400, 0), (400, 0))
    street.road((0, -60), (0, 0))
    for x in range(-10, -250, -22):
        street.car((x, -LANE), to=(390 + x / 2, -LANE), speed=10.0, start_speed=10.0)
    rig = street.car((LANE, -16), 90, to=(150 * turn, -turn * LANE))
    assert not any(own["contact_frame"] for own in street.run().values())
    assert street.track(rig)[-1, 0] * turn > 20
    assert np.diff(speeds(street.track(street.cars[6], per_frame=1), 1, 12)).min() * 12 > -5


@pytest.mark.parametrize(
    ("third", "keeps_turn"),
    [(Leader("Further on", 60.0), True), (Leader("Just through", 0.8, 9.0, 8.0), True), (Leader("Coming", 0.8), False)],
)
def test_a_car_that_is_let_in_keeps_its_turn_unless_a_third_holds_it(street, third, keeps_turn):
    street.road((0, -60), (0, 0))
    street.car((LANE, -9), 90, to=(-80, LANE), name="Joining")
    street.car((-12, -LANE), to=(80, -LANE), name="Through")
    actors = street.start().actors
    joining, through = (
        Side(
            Party(vehicle, state._replace(driver=state.driver._replace(leaders=(leader,))), None),
            Section(entry=7.0, exit=15.0, lead=0.0, to_body=math.inf),
        )
        for vehicle, state, leader in zip(actors.vehicles, actors.states, (third, Leader("Joining", 2.0)))
    )
    assert must_yield(joining, through) != keeps_turn


@pytest.mark.parametrize("kerb", [-1, 1])
def test_a_car_in_its_lane_makes_room_toward_the_kerb(street, kerb):
    street.kerb, y = kerb, kerb * LANE
    rig = street.car((-50, y), to=(50, y))
    street.car((62, 8 * kerb), 180 + 20 * kerb, path=curve([(62, 8 * kerb), (45, y), (-40, y)]))
    all_arrive(street)
    asides = street.track(rig)[:, 1] * kerb - LANE
    assert asides.max() > 0.3
    assert asides.min() > -0.2


def test_lorries_make_room_for_each_others_trailers(scenario):
    scenario.last(22)
    scenario.floor()
    size = Footprint(nose=7.6, tail=2.3, half_width=1.25, height=3.8, wheelbase=7.0, half_track=1.0, step_height=0.3)
    for way, heading in ((1, 0), (-1, 180)):
        scenario.box(-90, 3.3 * way, 90, 3.6 * way)
        trailer = TrailerSpec(f"Trailer {heading}", size, -1.6, 1.0, math.radians(70), (), math.radians(heading))
        scenario.car((-40 * way, 0), heading, to=(50 * way, 0), trailers=(trailer,))
    all_arrive(scenario)
