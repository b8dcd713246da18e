"""Companions keep beside a leader, which waits for them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, headings, least_distance, speeds, swings
from scenario import Scenario, curve, keys, stop, triangles


def all_arrive(scenario):
    assert {(own["status"], own["contact_frame"]) for own in scenario.run().values()} == {("arrived", None)}


@settings(max_examples=5)
@given(st.integers(1, 2), st.floats(0, 360), st.floats(1.0, 1.8), st.sampled_from([12, 24, 50]))
def test_twos_and_threes_walk_abreast_and_stop_together(count, turn, speed, fps):
    scenario = Scenario(20, fps)
    scenario.floor()
    leader = scenario.agent(path=curve([(0, 0), (14, 0)]), speed=speed)
    others = [scenario.agent((-1, y), beside=leader) for y in (1.5, -1.0)[:count]]
    rotation = scenario.turn(turn)
    all_arrive(scenario)
    tracks = scenario.track(leader, *others, per_frame=1) @ rotation
    offsets = (tracks[1:] - tracks[0])[:, 6 * fps :]
    assert np.abs(offsets[..., 0]).max() < 0.35
    assert offsets[..., 1] == pytest.approx(0.85 * np.array([[1], [-1]])[:count] + 0 * offsets[..., 1], abs=0.15)
    assert max(swings(headings(scenario.matrices(own)), 5) for own in others) <= 3


@pytest.mark.parametrize("count", [1, 2, 4])
def test_they_file_through_a_door_and_come_abreast_again(scenario, count):
    scenario.last(28)
    scenario.floor()
    walls = [scenario.box(8, side * 0.5, 8.3, side * 20) for side in (-1, 1)]
    leader = scenario.agent(to=(20, 0))
    others = [scenario.agent((-(own // 2), 1 - own % 2 * 2), beside=leader) for own in range(count)]
    all_arrive(scenario)
    tracks = scenario.track(leader, *others)
    assert min(capsule_gap(own, triangles(*walls)) for own in tracks) > 0
    assert least_distance(tracks) > 0.6
    assert np.linalg.norm(tracks - tracks[0], axis=2).max() < 2 + 1.2 * count
    assert np.abs(tracks[1:3, -1, 0] - 20).max() < 0.4


def test_the_leader_waits_for_one_far_behind_and_keeps_to_its_pace(scenario):
    scenario.last(30)
    scenario.floor()
    leader = scenario.agent(to=(12, 0), speed=1.8)
    friend = scenario.agent((-9, 1), beside=leader, speed=0.9)
    all_arrive(scenario)
    ahead, behind = scenario.track(leader, friend, per_frame=1)
    assert ahead[4 * 24, 0] < 0.5
    assert speeds(ahead, 1)[24:].max() < 0.9
    assert np.linalg.norm(ahead - behind, axis=1)[ahead[:, 0] > 8].max() < 1.6


def test_one_who_cannot_come_is_not_waited_for(scenario):
    scenario.last(16)
    scenario.floor()
    scenario.wall((-7, -1), (-5, -1), (-5, 1), (-7, 1), (-7, -1))
    leader = scenario.agent(to=(8, 0), name="Leader")
    scenario.agent((-6, 0), beside=leader, name="Shut in")
    outcomes = scenario.run()
    assert (outcomes["Leader"]["status"], outcomes["Shut in"]["status"]) == ("arrived", "unreachable")


def test_an_animated_object_can_lead(scenario):
    scenario.floor()
    line = keys((1, (0, 0)), (100, (4, 0)), (200, (4, 4)))
    friend = scenario.agent((0, -1), beside=line)
    scenario.run()
    feet = scenario.track(friend, per_frame=1)
    assert feet[90] - line[90] == pytest.approx((0, -0.85, 0), abs=0.25)
    assert feet[-1] - line[-1] == pytest.approx((0.85, 0, 0), abs=0.25)


def test_a_companion_waits_through_its_leaders_stop(scenario):
    scenario.last(16)
    scenario.floor()
    leader = scenario.agent(stops=[stop((5, 0), wait=72), stop((10, 0))])
    friend = scenario.agent((0, 1), beside=leader)
    all_arrive(scenario)
    ahead, beside = scenario.track(leader, friend, per_frame=1)
    assert np.linalg.norm(ahead - beside, axis=1).max() < 1.2
    assert (speeds(beside, 1)[np.abs(ahead[1:, 0] - 5) < 0.2] < 0.02).sum() > 36


def test_two_couples_pass_each_other(scenario):
    scenario.last(18)
    scenario.floor()
    couples = [scenario.agent((-7 * way, 0), 90 - 90 * way, to=(7 * way, 0)) for way in (1, -1)]
    couples += [scenario.agent((own.at[0], 0.85), own.heading, beside=own) for own in couples[:2]]
    all_arrive(scenario)
    tracks = scenario.track(*couples)
    assert least_distance(tracks) > 0.6
    assert np.linalg.norm(tracks[:2] - tracks[2:], axis=2).max() < 2.5


def test_companions_leave_after_their_leader(scenario):
    scenario.floor()
    scenario.agent((0, 1), beside=scenario.agent(to=(6, 0), exits=True), exits=True)
    first, second = (own["exit_frame"] for own in scenario.run().values())
    assert first < second < first + 72


@pytest.mark.parametrize(
    "companion",
    [{"speed": 0.0}, {"movement": "FLY", "altitudes": (4.0, 6.0)}, {"movement": "FLY"}],
    ids=["stopped", "held aloft", "aloft"],
)
def test_a_leader_is_held_up_by_nobody_who_is_where_it_can_be(scenario, companion):
    scenario.floor()
    leader = scenario.agent(to=(8, 0), name="Leader")
    other = scenario.agent((-5, 1, 0) if "speed" in companion else (0, 1, 5), beside=leader, **companion)
    assert scenario.run()["Leader"]["status"] == "arrived"
    assert scenario.track(other)[-1, 2] == pytest.approx(other.at[2], abs=0.1)


@pytest.mark.parametrize("least_speed", [0.0, 4.0])
def test_birds_fly_in_formation(scenario, least_speed):
    bird = {"movement": "FLY", "radius": 0.15, "height": 0.3, "speed": 8.0, "least_speed": least_speed}
    leader = scenario.agent((0, 0, 5), to=(200, 0, 5), **bird)
    other = scenario.agent((-1, 1, 5), beside=leader, **bird)
    assert {own["status"] for own in scenario.run().values()} == {"moving"}
    ahead, beside = scenario.track(leader, other, per_frame=1)
    assert speeds(ahead, 1)[24:].min() > 0.95 * least_speed
    assert np.linalg.norm(ahead - beside, axis=1)[96:].max() < 1.5


def test_a_companion_stands_still_beside_an_object_on_a_moving_floor(scenario):
    deck = scenario.box(-5, -5, 5, 5, top=0, bottom=-1)
    deck.keys = keys((1, (0, 0)), (241, (10, 0)))
    friend = scenario.agent((0, 1), beside=deck.keys)
    assert scenario.run()[friend.name]["status"] == "arrived"
    assert scenario.track(friend)[-1] == pytest.approx((10, 0.85, 0), abs=0.2)
