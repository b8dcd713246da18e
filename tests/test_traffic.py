"""Actors among animated obstacles and each other."""

import itertools
import math

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, car, configure, curve, floor, fresh_scene, key, last, post, select, wall
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, car_gap, headings, instants, length, matrices, speeds, swings, track, triangles

import obstacle_avoid


def gap_over_time(walker, obstacle):
    found = ((walker.matrix_world.translation, triangles(obstacle)) for _ in instants(1))
    return min(
        capsule_gap(np.array([feet]), faces)
        for feet, faces in found
        if len(faces) and np.linalg.norm(faces - feet, axis=2).min() < 45
    )


def least_distance(tracks):
    return min(np.linalg.norm(a - b, axis=1).min() for a, b in itertools.combinations(tracks, 2))


def all_arrive():
    results = bake()
    assert {(result["status"], result["contact_frame"]) for result in results.values()} == {("arrived", None)}
    return results


CROSSING = (1, (5, -6, 0)), (190, (5, 6, 0))


def keyed():
    obj = box(-1, -1, 1, 1)
    key(obj, "location", *CROSSING)
    return obj


def parented():
    obj = box(-1, -1, 1, 1)
    obj.parent = add("Carrier")
    key(obj.parent, "location", *CROSSING)
    return obj


def constrained():
    obj, leader = box(-1, -1, 1, 1), add("Leader")
    key(leader, "location", *CROSSING)
    obj.constraints.new("COPY_LOCATION").target = leader
    return obj


def deforming():
    obj = box(4, -7, 6, -5)
    obj.shape_key_add()
    moved = obj.shape_key_add()
    for point in moved.data:
        point.co.y += 12
    key(moved, "value", (1, 0.0), (190, 1.0))
    return obj


def growing():
    obj = box(-1, -1, 1, 1)
    obj.location.x = 5
    key(obj, "scale", (1, (0.1, 0.1, 1)), (100, (1, 2, 1)))
    return obj


def appearing():
    obj = box(4, -1, 6, 1.2)
    for frame, is_hidden in ((1, True), (80, False)):
        obj.hide_viewport = is_hidden
        obj.keyframe_insert("hide_viewport", frame=frame)
    return obj


def falling():
    obj = box(-1, -1, 1, 1, top=1, bottom=-1)
    obj.location = (5, 0.1, 50)
    for body, kind in ((obj, "ACTIVE"), (bpy.data.objects["Floor"], "PASSIVE")):
        select(body)
        bpy.ops.rigidbody.object_add(type=kind)
    bpy.context.scene.rigidbody_world.point_cache.frame_end = 400
    return obj


@pytest.mark.parametrize("make", [keyed, parented, constrained, deforming, growing, appearing, falling])
def test_any_animated_obstacle_is_anticipated(make):
    last(16)
    floor()
    obstacle, walker = make(), agent(to=(10, 0))
    assert all_arrive()["Agent"]["arrival_frame"] > 195 or length(track(walker)) > 10.1
    assert gap_over_time(walker, obstacle) > 0


def test_an_agent_that_has_arrived_steps_aside_and_comes_back():
    last(14)
    floor()
    obstacle, walker = keyed(), agent((5, 0), to=(5, 0))
    all_arrive()
    assert gap_over_time(walker, obstacle) > 0


def test_an_obstacle_that_comes_to_rest_is_planned_round():
    last(30)
    floor()
    trap = wall((3, 3), (6, 3), (6, -3), (3, -3))
    key(trap, "location", (1, (0, 0, 9)), (12, (0, 0, 0)))
    walker = agent(to=(9, 0))
    all_arrive()
    assert capsule_gap(track(walker)[40:], triangles(trap) - (0, 0, 9)) > 0


def test_unavoidable_contact_is_reported_with_frame_and_object():
    floor()
    wall((-3, 0.5), (2, 0.5), (2, -0.5), (-3, -0.5))
    piston = box(-0.5, -0.5, 0, 0.5, name="Piston")
    key(piston, "location", (1, (-2, 0, 0)), (101, (2, 0, 0)))
    agent(to=(1, 0))
    result = bake()["Agent"]
    assert result["contact_object"] == "Piston"
    assert 80 < result["contact_frame"] < 90


def test_actors_that_keep_their_bake_are_obstacles():
    last(12)
    floor()
    first = agent(to=(10, 0), name="First")
    bake()
    before, second = track(first), agent((10, 0.05), 180, to=(0, 0), name="Second")
    assert bake([second])["Second"]["status"] == "arrived"
    assert np.array_equal(track(first), before)
    assert least_distance(track(first, second)) > 0.57


@settings(max_examples=6)
@given(st.integers(2, 10), st.floats(0, 1), st.sampled_from(["WALK", "FLY"]), st.sampled_from([12, 24, 50]))
def test_a_symmetric_swap_has_no_overlap_and_no_deadlock(count, turn, movement, fps):
    fresh_scene(22, fps)
    floor()
    z, angles = 2.0 * (movement == "FLY"), turn + np.arange(count) * math.tau / count
    ring = [(4 * math.cos(angle), 4 * math.sin(angle)) for angle in angles]
    walkers = [
        agent((x, y, z), math.degrees(a) + 180, to=(-x, -y, z), speed=1.4, movement=movement)
        for (x, y), a in zip(ring, angles)
    ]
    all_arrive()
    poses = matrices(*walkers)
    assert least_distance(poses[:, :, :3, 3]) > 0.6
    assert max(swings(headings(own), 10) for own in poses) < 14


@pytest.mark.parametrize("winner", ["East", "West"])
def test_priority_says_who_backs_out_of_a_one_lane_passage(winner):
    last(35)
    floor()
    box(-2, 0.45, 2, 30)
    box(-2, -30, 2, -0.45)
    pair = {"East": agent((-4, 0), 0, to=(5, 1), name="East"), "West": agent((4, 0), 180, to=(-5, -1), name="West")}
    pair[winner].obstacle_avoid.priority = 1
    results = all_arrive()
    assert min(results, key=lambda name: results[name]["distance"]) == winner
    assert least_distance(track(*pair.values())) > 0.6


@pytest.mark.parametrize("stagger", [0.0, 0.15, 0.3, 0.45])
def test_nobody_backs_far_out_of_a_passage_with_two_lanes(stagger):
    last(32)
    floor()
    for side in (-1, 1):
        wall((-20, side * 1.2), (20, side * 1.2))
    walkers = [
        agent((-6 * way + stagger * lane, 0.55 * lane), 90 - 90 * way, (way * (10 + lane), 0), radius=0.48)
        for way, lane in itertools.product((-1, 1), repeat=2)
    ]
    all_arrive()
    assert max(map(length, track(*walkers))) < 25


def test_an_agent_that_gives_way_in_a_corner_does_not_shiver():
    last(25)
    floor()
    for corners in ((-20, -5, 20, -3.1), (-20, 1, 20, 3), (-0.2, 0.3, 0, 3), (-0.2, -5, 0, -1.3)):
        box(*corners)
    pair = [agent((-8 * side, -1), 90 - 90 * side, to=(9 * side, -1), radius=0.5, speed=1.3) for side in (1, -1)]
    all_arrive()
    assert max(swings(headings(poses), 1.5) for poses in matrices(*pair, per_frame=1)) < 16


@pytest.mark.parametrize("shift", [0.0, 0.4])
def test_a_queue_keeps_flowing_through_a_door(shift):
    last(40)
    floor()
    wall((0, shift + 0.7), (0, 9))
    wall((0, shift - 0.7), (0, -9))
    for row, column in itertools.product(range(4), range(6)):
        agent((-2 - row, column - 2.5), to=(14 - 1.5 * row, 1.5 * column - 3.7))
    assert max(result["arrival_frame"] for result in all_arrive().values()) < 38 * 24


def test_the_faster_overtakes():
    floor()
    slow, fast = agent((2, 0), speed=0.6, name="Slow"), agent(speed=1.8, name="Fast")
    bake()
    behind, ahead = track(slow, fast)
    assert ahead[-1, 0] > 15
    assert least_distance([behind, ahead]) > 0.6


def test_agents_on_different_floors_ignore_each_other():
    floor()
    box(-9, -9, 9, 9, top=2.2, bottom=2.0)
    pair = agent((-4, 0), 0, to=(4, 0)), agent((4, 0, 2.2), 180, to=(-4, 0, 2.2))
    all_arrive()
    assert np.abs(track(*pair)[:, :, 1]).max() < 0.01


def test_a_crowd_gathers_round_one_target_and_stands_still():
    last(25)
    floor()
    target = add("Target", at=(9, 0))
    walkers = [agent((x, y), goal="TARGET", target=target) for x in range(4) for y in range(-2, 2)]
    all_arrive()
    feet = track(*walkers)
    assert np.linalg.norm(feet[:, -1] - (9, 0, 0), axis=1).max() < 2.4 * 0.3 * 4
    assert np.ptp(feet[:, -48:], axis=1).max() < 0.002


def test_copies_that_were_never_moved_come_apart():
    floor()
    walkers = [agent(to=(6, y)) for y in (-2, 0, 2)]
    bake()
    assert least_distance(track(*walkers)[:, 100:]) > 0.6


def test_an_agent_follows_another_actor():
    last(14)
    floor()
    leader = agent((3, 0), to=(8, 5), name="Leader")
    follower = agent(goal="TARGET", target=leader, name="Follower")
    all_arrive()
    assert 0.6 < math.dist(*track(leader, follower)[:, -1]) < 1.3


def cars_gap(first, second):
    body = np.array(
        [[(-0.9, -2.2, 0), (0.9, -2.2, 0), (0.9, 2.2, 0)], [(-0.9, -2.2, 0), (-0.9, 2.2, 0), (0.9, 2.2, 0)]]
    )
    return min(car_gap([a], body @ b[:3, :3].T + b[:3, 3]) for a, b in zip(*matrices(first, second, per_frame=1)))


def test_a_car_follows_a_slower_one():
    last(14)
    floor()
    lead, rig = car((14, 0), path=curve([(0, 0), (150, 0)]), speed=4.0), car(path=curve([(0, 0), (150, 0)]), speed=11.0)
    bake()
    points = track(rig, per_frame=1)
    assert speeds(points[-72::8], 1 / 8) == pytest.approx(4, abs=0.7)
    assert np.abs(points[:, 1]).max() < 0.05
    assert cars_gap(lead, rig) > 1


@pytest.mark.parametrize("first", [0, 1])
def test_priority_says_who_crosses_a_junction_first(first):
    last(16)
    floor()
    cars = car((-25, 0), 0, path=curve([(-25, 0), (25, 0)])), car((0, -25), 90, path=curve([(0, -25), (0, 25)]))
    cars[first].obstacle_avoid.priority = 1
    results = all_arrive()
    assert min(results, key=lambda name: results[name]["arrival_frame"]) == cars[first].name
    assert cars_gap(*cars) > 0


@pytest.mark.parametrize("other", ["parked", "oncoming"])
def test_a_car_drives_round_another_that_will_not_clear_its_way(other):
    last(22)
    floor()
    second = car((30, 0.3), to=(30, 0.3)) if other == "parked" else car((70, 0), 180, path=curve([(70, 0), (-10, 0)]))
    rig = car(path=curve([(0, 0), (80, 0)]))
    all_arrive()
    assert cars_gap(rig, second) > 0


def test_a_car_stops_for_someone_crossing():
    last(14)
    floor()
    rig, walker = car(path=curve([(0, 0), (50, 0)])), agent((24, -5), 90, to=(24, 6))
    all_arrive()
    poses, people = matrices(rig, walker)
    local = np.einsum("nji,nj->ni", poses[:, :3, :2], people[:, :3, 3] - poses[:, :3, 3])
    assert (np.abs(local) - (0.9, 2.2)).max(axis=1).min() > 0.3
    assert np.abs(poses[:, 1, 3]).max() < 0.05


def animated(how):
    walker = agent(goal="ANIMATION", speed=2.0)
    if how == "keys":
        key(walker, "location", (1, (0, 0, 0)), (241, (14, 0, 0)))
    else:
        follow = walker.constraints.new("FOLLOW_PATH")
        follow.target, follow.use_fixed_location, follow.name = curve([(0, 0), (14, 0)]), True, 'a"b]'
        key(follow, "offset_factor", (1, 0.0), (241, 1.0))
    return walker


@pytest.mark.parametrize("how", ["keys", "follow path"])
def test_an_animation_is_kept_exactly_except_round_an_obstacle(scene, how):
    floor()
    walker = animated(how)
    original = matrices(walker, per_frame=1)
    all_arrive()
    assert np.abs(matrices(walker, per_frame=1) - original).max() < 0.004

    pillar = post(7, 0.1, 0.7)
    all_arrive()
    poses = matrices(walker, per_frame=1)
    is_far = np.abs(original[:, 0, 3] - 7) > 5
    assert np.abs(poses - original)[is_far].max() < 0.01
    assert np.ptp(headings(poses)) > 20
    assert capsule_gap(poses[:, :3, 3], triangles(pillar)) > 0
    obstacle_avoid.clear(scene)
    assert np.array_equal(matrices(walker, per_frame=1), original)


def test_an_animation_catches_up_after_waiting():
    floor()
    walker, door = animated("keys"), box(4, -40, 4.2, 40)
    key(door, "location", (85, (0, 0, 0)), (90, (0, 0, 5)))
    original = track(walker)
    all_arrive()
    behind = np.linalg.norm(track(walker) - original, axis=1)
    assert behind.max() > 1
    assert behind[-20:].max() < 0.05
    assert gap_over_time(walker, door) > 0


def test_an_animated_car_keeps_its_timing_round_an_obstacle():
    floor()
    pillar, rig = post(30, 0.3, 0.7), configure(car(), goal="ANIMATION")
    key(rig, "location", (1, (0, 0, 0)), (241, (70, 0, 0)))
    original = track(rig)
    bake()
    poses = matrices(rig)
    assert np.abs(poses[:400, 0, 3] - original[:400, 0]).max() < 1
    assert car_gap(poses, triangles(pillar)) > 0
