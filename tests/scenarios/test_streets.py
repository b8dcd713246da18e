"""Cars on roads."""

import itertools
import math

import numpy as np
import pytest
from measuring import car_gap, cars_gap, headings, speeds
from scenario import Scenario, curve, finished, keys, stop, triangles
from streets import LANE, all_arrive, street_of

from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.sim.outcomes import outcomes_of
from obstacle_avoid.sim.shot import TrailerSpec
from obstacle_avoid.sim.simulation import Simulation
from obstacle_avoid.sim.vehicles.car_following import Leader
from obstacle_avoid.sim.vehicles.conflicts import Section
from obstacle_avoid.sim.vehicles.precedence import Party, Side, must_yield
from obstacle_avoid.sim.warnings import driving_warnings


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


@pytest.mark.parametrize("goal", ["via", "stops"])
def test_a_warning_says_why_a_place_on_the_way_was_left_out(goal):
    street, places = street_of(16, lanes_back=0), [(-30, 0), (30, 0)]
    street.car((0, 0), **{goal: places if goal == "via" else [stop(own, wait=5) for own in places]})
    assert street.run()["Car"]["status"] == "unreachable"
    assert "no legal way" in warnings_of(street)[0]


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
