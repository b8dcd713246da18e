"""Actors among animated obstacles and each other."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, car_gap, headings, least_distance, length, swings
from scenario import Scenario, curve, keys, stop, triangles


def gap_over_time(scenario, walker, obstacle):
    feet = scenario.track(walker, per_frame=1)
    return min(capsule_gap(foot[None], triangles(obstacle, index=index)) for index, foot in enumerate(feet))


def all_arrive(scenario):
    results = scenario.run()
    assert {(result["status"], result["contact_frame"]) for result in results.values()} == {("arrived", None)}
    return results


def test_an_agent_that_has_arrived_steps_aside_and_comes_back(scenario):
    scenario.last(14)
    scenario.floor()
    obstacle, walker = scenario.box(-1, -1, 1, 1), scenario.agent((5, 0), to=(5, 0))
    obstacle.keys = keys((1, (5, -6)), (190, (5, 6)))
    all_arrive(scenario)
    assert gap_over_time(scenario, walker, obstacle) > 0


def test_an_obstacle_that_comes_to_rest_is_planned_round(scenario):
    scenario.last(30)
    scenario.floor()
    trap = scenario.wall((3, 3), (6, 3), (6, -3), (3, -3))
    trap.keys = keys((1, (0, 0, 9)), (12, (0, 0, 0)))
    walker = scenario.agent(to=(9, 0))
    all_arrive(scenario)
    assert capsule_gap(scenario.track(walker)[40:], triangles(trap) - (0, 0, 9)) > 0


def test_unavoidable_contact_is_reported_with_frame_and_object(scenario):
    scenario.floor()
    scenario.wall((-3, 0.5), (2, 0.5), (2, -0.5), (-3, -0.5))
    piston = scenario.box(-0.5, -0.5, 0, 0.5, name="Piston")
    piston.keys = keys((1, (-2, 0, 0)), (101, (2, 0, 0)))
    scenario.agent(to=(1, 0))
    result = scenario.run()["Agent"]
    assert result["contact_object"] == "Piston"
    assert 80 < result["contact_frame"] < 90


@settings(max_examples=6)
@given(st.integers(2, 10), st.floats(0, 1), st.sampled_from(["WALK", "FLY"]), st.sampled_from([12, 24, 50]))
def test_a_symmetric_swap_has_no_overlap_and_no_deadlock(count, turn, movement, fps):
    scenario = Scenario(22, fps)
    scenario.floor()
    z, angles = 2.0 * (movement == "FLY"), turn + np.arange(count) * math.tau / count
    ring = [(4 * math.cos(angle), 4 * math.sin(angle)) for angle in angles]
    walkers = [
        scenario.agent((x, y, z), math.degrees(a) + 180, to=(-x, -y, z), speed=1.4, movement=movement)
        for (x, y), a in zip(ring, angles)
    ]
    all_arrive(scenario)
    poses = scenario.matrices(*walkers)
    assert least_distance(poses[:, :, :3, 3]) > 0.6
    assert max(swings(headings(own), 10) for own in poses) < 14


@pytest.mark.parametrize("winner", ["East", "West"])
def test_priority_says_who_backs_out_of_a_one_lane_passage(scenario, winner):
    scenario.last(35)
    scenario.floor()
    scenario.box(-2, 0.45, 2, 30)
    scenario.box(-2, -30, 2, -0.45)
    pair = {
        "East": scenario.agent((-4, 0), 0, to=(5, 1), name="East"),
        "West": scenario.agent((4, 0), 180, to=(-5, -1), name="West"),
    }
    pair[winner].settings["priority"] = 1
    results = all_arrive(scenario)
    assert min(results, key=lambda name: results[name]["distance"]) == winner
    assert least_distance(scenario.track(*pair.values())) > 0.6


@pytest.mark.parametrize("stagger", [0.0, 0.15, 0.3, 0.45])
def test_nobody_backs_far_out_of_a_passage_with_two_lanes(scenario, stagger):
    scenario.last(32)
    scenario.floor()
    for side in (-1, 1):
        scenario.wall((-20, side * 1.2), (20, side * 1.2))
    walkers = [
        scenario.agent((-6 * way + stagger * lane, 0.55 * lane), 90 - 90 * way, (way * (10 + lane), 0), radius=0.48)
        for way, lane in itertools.product((-1, 1), repeat=2)
    ]
    all_arrive(scenario)
    assert max(map(length, scenario.track(*walkers))) < 25


def test_an_agent_that_gives_way_in_a_corner_does_not_shiver(scenario):
    scenario.last(25)
    scenario.floor()
    for corners in ((-20, -5, 20, -3.1), (-20, 1, 20, 3), (-0.2, 0.3, 0, 3), (-0.2, -5, 0, -1.3)):
        scenario.box(*corners)
    pair = [
        scenario.agent((-8 * side, -1), 90 - 90 * side, to=(9 * side, -1), radius=0.5, speed=1.3) for side in (1, -1)
    ]
    all_arrive(scenario)
    assert max(swings(headings(poses), 1.5) for poses in scenario.matrices(*pair, per_frame=1)) < 16


@pytest.mark.parametrize("shift", [0.0, 0.4])
def test_a_queue_keeps_flowing_through_a_door(scenario, shift):
    scenario.last(40)
    scenario.floor()
    scenario.wall((0, shift + 0.7), (0, 9))
    scenario.wall((0, shift - 0.7), (0, -9))
    for row, column in itertools.product(range(4), range(6)):
        scenario.agent((-2 - row, column - 2.5), to=(14 - 1.5 * row, 1.5 * column - 3.7))
    assert max(result["arrival_frame"] for result in all_arrive(scenario).values()) < 38 * 24


def test_the_faster_overtakes(scenario):
    scenario.floor()
    slow, fast = scenario.agent((2, 0), speed=0.6, name="Slow"), scenario.agent(speed=1.8, name="Fast")
    scenario.run()
    behind, ahead = scenario.track(slow, fast)
    assert ahead[-1, 0] > 15
    assert least_distance([behind, ahead]) > 0.6


def test_agents_on_different_floors_ignore_each_other(scenario):
    scenario.floor()
    scenario.box(-9, -9, 9, 9, top=2.2, bottom=2.0)
    pair = scenario.agent((-4, 0), 0, to=(4, 0)), scenario.agent((4, 0, 2.2), 180, to=(-4, 0, 2.2))
    all_arrive(scenario)
    assert np.abs(scenario.track(*pair)[:, :, 1]).max() < 0.01


def test_a_crowd_gathers_round_one_target_and_stands_still(scenario):
    scenario.last(25)
    scenario.floor()
    walkers = [scenario.agent((x, y), to=(9, 0)) for x in range(4) for y in range(-2, 2)]
    all_arrive(scenario)
    feet = scenario.track(*walkers)
    assert np.linalg.norm(feet[:, -1] - (9, 0, 0), axis=1).max() < 2.4 * 0.3 * 4
    assert np.ptp(feet[:, -48:], axis=1).max() < 0.002


@settings(max_examples=12)
@given(st.integers(0, 10_000), st.integers(2, 4))
def test_a_few_who_reach_one_target_together_stop_beside_it_without_circling(seed, count):
    scenario, random, starts = Scenario(16), np.random.default_rng(seed), []
    scenario.floor()
    while len(starts) < count:
        start = -random.uniform(5, 7), random.uniform(-2.5, 2.5)
        starts += [start] * all(np.hypot(*np.subtract(start, other)) > 1.25 for other in starts)
    walkers = [scenario.agent(start, to=(0, 0), radius=0.5) for start in starts]
    all_arrive(scenario)
    distances = np.linalg.norm(scenario.track(*walkers), axis=2)
    assert distances[:, -1].max() < 1.2 * count**0.5
    assert (distances - np.minimum.accumulate(distances, axis=1)).max() < 0.25, "one went away from it again"


@pytest.mark.parametrize("start", [(5.3, 0), (6.2, 0), (0, -5.3), (0, -5.8)])
def test_one_who_was_kept_from_its_target_goes_on_when_that_is_free(scenario, start):
    scenario.last(16)
    scenario.floor()
    scenario.agent((-5, 0), stops=[stop((0, 0), wait=1), stop((0, 6))])
    walker = scenario.agent(start, math.degrees(math.atan2(-start[1], -start[0])), to=(0, 0))
    all_arrive(scenario)
    assert np.linalg.norm(scenario.track(walker)[-1]) < 0.15


def test_copies_that_were_never_moved_come_apart(scenario):
    scenario.floor()
    walkers = [scenario.agent(to=(6, y)) for y in (-2, 0, 2)]
    scenario.run()
    assert least_distance(scenario.track(*walkers)[:, 100:]) > 0.6


def test_an_agent_follows_another_actor(scenario):
    scenario.last(14)
    scenario.floor()
    leader = scenario.agent((3, 0), to=(8, 5), name="Leader")
    follower = scenario.agent(to=leader, name="Follower")
    all_arrive(scenario)
    assert 0.6 < math.dist(*scenario.track(leader, follower)[:, -1]) < 1.3


def test_a_car_stops_for_someone_crossing(scenario):
    scenario.last(14)
    scenario.floor()
    rig, walker = scenario.car(path=curve([(0, 0), (50, 0)])), scenario.agent((24, -5), 90, to=(24, 6))
    all_arrive(scenario)
    poses, people = scenario.matrices(rig, walker)
    local = np.einsum("nji,nj->ni", poses[:, :3, :2], people[:, :3, 3] - poses[:, :3, 3])
    assert (np.abs(local) - (0.9, 2.2)).max(axis=1).min() > 0.3
    assert np.abs(poses[:, 1, 3]).max() < 0.05


def test_an_animation_catches_up_after_waiting(scenario):
    scenario.floor()
    walker, door = scenario.agent(keys=keys((1, (0, 0)), (241, (14, 0))), speed=2.0), scenario.box(4, -40, 4.2, 40)
    door.keys = keys((85, (0, 0, 0)), (90, (0, 0, 5)))
    original = np.linspace((0, 0, 0), (14, 0, 0), 481)
    all_arrive(scenario)
    behind = np.linalg.norm(scenario.track(walker) - original, axis=1)
    assert behind.max() > 1
    assert behind[-20:].max() < 0.05
    assert gap_over_time(scenario, walker, door) > 0


def test_an_animated_car_keeps_its_timing_round_an_obstacle(scenario):
    scenario.floor()
    pillar, rig = scenario.post(30, 0.3, 0.7), scenario.car(keys=keys((1, (0, 0)), (241, (70, 0))))
    original = np.linspace((0, 0, 0), (70, 0, 0), 481)
    scenario.run()
    poses = scenario.matrices(rig)
    assert np.abs(poses[:400, 0, 3] - original[:400, 0]).max() < 1
    assert car_gap(poses, triangles(pillar)) > 0
