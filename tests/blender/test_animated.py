"""Animated obstacles of every kind, and actors that have an animation of their own."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, curve, floor, key, last, post, select
from measuring import capsule_gap, headings, least_distance, length
from playback import instants, matrices, track, triangles

import obstacle_avoid


def gap_over_time(walker, obstacle):
    found = ((walker.matrix_world.translation, triangles(obstacle)) for _ in instants(1))
    return min(
        capsule_gap(np.array([feet]), faces)
        for feet, faces in found
        if len(faces) and np.linalg.norm(faces - feet, axis=2).min() < 45
    )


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


def test_actors_that_keep_their_bake_are_obstacles():
    last(12)
    floor()
    first = agent(to=(10, 0), name="First")
    bake()
    before, second = track(first), agent((10, 0.05), 180, to=(0, 0), name="Second")
    assert bake([second])["Second"]["status"] == "arrived"
    assert np.array_equal(track(first), before)
    assert least_distance(track(first, second)) > 0.57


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
