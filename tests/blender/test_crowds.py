"""Setting a crowd up, and keeping its feet from sliding."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, character, configure, floor, key, last, select
from measuring import capsule_gap, speeds
from playback import census, everything, instants, track, triangles

import obstacle_avoid

ops = bpy.ops.obstacle_avoid


def scattered(source, count, radius=6):
    select(source)
    ops.scatter_agents(count=count, radius=radius)
    return sorted(bpy.context.selected_objects, key=lambda obj: obj.name)


def test_copies_stand_apart_on_free_ground_and_share_their_mesh():
    box(-5, -5, 5, 5, top=0, bottom=-1)
    block, source = box(-4, -4, -0.5, 0, top=3), agent((2, 2))
    copies = scattered(source, 25)
    feet = np.array([obj.location for obj in [source, *copies]])
    assert {obj.data for obj in copies} == {source.data}
    assert len(copies) == 25
    assert np.abs(feet[:, :2]).max() < 5
    assert np.allclose(feet[:, 2], 0, atol=1e-4)
    assert np.sort(np.linalg.norm(feet[:, None] - feet, axis=2), axis=1)[:, 1].min() > 0.6
    assert min(capsule_gap(foot[None], triangles(block)) for foot in feet) > 0
    assert not ((feet[:, 0] > -4) & (feet[:, 0] < -0.5) & (feet[:, 1] > -4) & (feet[:, 1] < 0)).any()


def test_too_many_copies_are_refused_whole():
    floor()
    source, before = agent(), census()
    with pytest.raises(RuntimeError, match="free ground for only"):
        scattered(source, 50, radius=1.5)
    assert census()["objects"] == sorted({*before["objects"], "Agent"})


def test_chance_comes_from_the_seed_and_a_newcomer_reshuffles_nobody(scene):
    last(6)
    floor()
    varied = {"goal": "WANDER", "wander_radius": 3.0, "speed_variation": 0.4, "start_variation": 30}
    walkers = [agent((20 * index, 0), name=f"B{index}", **varied) for index in range(3)]
    bake()
    first = track(*walkers)
    assert np.diff(sorted(speeds(feet).max() for feet in first)).min() > 0.02
    assert len({int((np.abs(feet - feet[0]).max(axis=1) > 0.01).argmax()) for feet in first}) > 1
    agent((0, 50), name="A", **varied)
    bake()
    assert np.allclose(track(*walkers), first, atol=1e-4)
    scene.obstacle_avoid.seed = 1
    bake()
    assert np.abs(track(*walkers) - first).max() > 1


@pytest.mark.parametrize("choice", ["NEAREST", "RANDOM"])
def test_each_agent_picks_one_of_a_collection(choice):
    last(16)
    floor()
    exits = bpy.data.collections.new("Exits")
    for x in (-6, 6):
        exits.objects.link(add("Exit", at=(x, 0)))
    walkers = [
        agent((1 + index % 2, index), goal="COLLECTION", targets=exits, target_choice=choice) for index in range(8)
    ]
    assert {result["status"] for result in bake().values()} == {"arrived"}
    assert set(np.sign(track(*walkers)[:, -1, 0])) == ({1} if choice == "NEAREST" else {-1, 1})


@pytest.mark.parametrize("under_root", [False, True])
@pytest.mark.parametrize("speed", [0.6, 1.5])
def test_a_planted_foot_stays_put_and_the_legs_stop_with_the_agent(scene, speed, under_root):
    floor()
    root, armature, feet = character(under_root)
    before, walk = everything(), armature.animation_data.action
    configure(root, (4, 0), speed=speed)
    assert (root.obstacle_avoid.walk_action, root.obstacle_avoid.forward_axis) == (walk, "POS_X")
    bake()
    bake()
    for points in track(*feet, per_frame=1):
        is_planted = (points[1:, 2] < 0.002) & (points[:-1, 2] < 0.002)
        assert is_planted[:70].sum() > 15
        assert np.linalg.norm(np.diff(points, axis=0), axis=1)[is_planted].max() * 24 < 0.2 * speed
        assert np.ptp(points[-24:], axis=0).max() < 1e-3
    obstacle_avoid.clear(scene, [root])
    assert np.array_equal(everything(), before)
    assert armature.animation_data.action == walk


def test_legs_keep_time_with_the_way_over_a_moving_floor():
    deck, (root, _, feet) = box(-2, -2, 6, 2, top=0, bottom=-1), character()
    key(deck, "location", (1, (0, 0, 0)), (241, (-20, 30, 2)))
    configure(root, (4, 0), speed=1.0).obstacle_avoid.target.parent = deck
    assert bake()["Character"]["status"] == "arrived"
    for points in track(*feet, per_frame=1) - track(deck, per_frame=1):
        is_planted = (points[1:, 2] < 0.002) & (points[:-1, 2] < 0.002)
        assert is_planted[:70].sum() > 15
        assert np.linalg.norm(np.diff(points, axis=0), axis=1)[is_planted].max() * 24 < 0.2
        assert np.ptp(points[-24:], axis=0).max() < 0.01


def test_copies_walk_out_of_step_and_idle_when_they_stand():
    floor()
    root, armature, _ = character()
    walk, armature.animation_data.action = armature.animation_data.action, None
    for bone in armature.pose.bones:
        bone.location = (0, 0.15, 0)
        bone.keyframe_insert("location", frame=1)
    configure(root, idle_action=armature.animation_data.action, walk_action=walk, start_frame=30)
    copies = scattered(root, 3, radius=30)
    bake()
    lefts = np.array([[copy.pose.bones["Left"].location[:] for copy in copies] for _ in instants(1)])
    assert lefts[10] == pytest.approx(np.tile((0, 0.15, 0), (3, 1)), abs=1e-3)
    assert np.abs(lefts[100:, 0] - lefts[100:, 1]).max() > 0.03
    assert np.abs(lefts[100:, :, 1]).max() < 1e-3


def test_a_cycle_that_does_not_walk_that_way_is_named():
    root, _, _ = character()
    root.obstacle_avoid.forward_axis = "NEG_Y"
    with pytest.raises(obstacle_avoid.SetupError, match=r'"Character".*Forward Axis'):
        bake()
