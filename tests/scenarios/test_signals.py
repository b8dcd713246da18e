"""Cars and people at signals and crossings."""

import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import speeds
from scenario import Scenario, curve
from streets import LANE, all_arrive, street_of

from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.sim.shot import TrailerSpec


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
