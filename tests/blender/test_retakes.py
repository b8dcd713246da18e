"""Baking from a frame, padlocks, and actors that are replayed from their keys."""

import bpy
import numpy as np
import pytest
from building import (
    add,
    add_stop,
    agent,
    bake,
    box,
    busy_shot,
    car,
    character,
    clear,
    configure,
    curve,
    floor,
    group,
    key,
    last,
    post,
    reopen,
    select,
    wall,
)
from measuring import least_distance, speeds
from playback import curves_of, everything, instants, matrices, shown_meshes, track, vertices

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.cli import commands

JOIN = 100


def shown():
    meshes = shown_meshes()
    return np.array([vertices(*meshes) for _ in instants(1)])


def keys_before(obj, frame):
    return [[key.co[:] for key in curve.keyframe_points if key.co.x < frame] for curve in curves_of(obj)]


def plain(actor):
    return actor


def in_quaternions(actor):
    actor.rotation_mode = "QUATERNION"


def under_a_moving_parent(actor):
    actor.parent = add("Parent")
    key(actor.parent, "location", (1, (0, 0, 0)), (200, (3, 1, 0)))


@pytest.mark.parametrize("disguise", [plain, in_quaternions, under_a_moving_parent])
@pytest.mark.parametrize("is_reopened", [False, True])
def test_kept_frames_stay_and_neither_legs_nor_wheels_jump(tmp_path, disguise, is_reopened):
    last(12)
    floor()
    post(20, 10.3, 0.7)
    for actor in (configure(character()[0], (9, 0)), car((0, 10), to=(50, 10))):
        disguise(actor)
    bake()
    before, keyed = shown(), {name: keys_before(bpy.data.objects[name], JOIN) for name in ("Character", "Car")}
    if is_reopened:
        reopen(tmp_path / "shot.blend")
    bpy.data.objects["Target"].location.y, bpy.data.objects["Target.001"].location.y = 4, 16
    outcomes, after = bake(from_frame=JOIN), shown()
    assert np.abs(after - before)[:JOIN].max() < 1e-4
    assert keyed == {name: keys_before(bpy.data.objects[name], JOIN) for name in keyed}
    assert np.abs(after - before)[JOIN].max() < 0.04  # a frame of steering moves the corner of a tyre by 0.03
    assert {own["status"] for own in outcomes.values()} == {"arrived"}
    assert track(*(bpy.data.objects[name] for name in keyed))[:, -1, 1] == pytest.approx((4, 16), abs=0.3)


def out_and_back():
    return agent(path=curve([(0, 0), (4, 0), (4, 0.2), (-3, 0.2)]))


def on_a_lap():
    return agent(path=curve([(0, 0), (3, 0), (3, 3), (0, 3)], cyclic=True))


def by_waypoints():
    parent = add("Way")
    for at in ((2, 0), (2, 3), (-3, 3)):
        add("Node", at=at).parent = parent
    return agent(path=parent)


def with_stops():
    walker = agent()
    for at, wait in (((1.5, 0), 10), ((1.5, 1.5), 60), ((5, 2), 0)):
        add_stop(walker, at, wait=wait)
    return walker


def keyed():
    walker = agent(goal="ANIMATION")
    key(walker, "location", (1, (0, 0, 0)), (80, (4, 0, 0)), (200, (-2, 1, 0)))
    return walker


def flying():
    return agent((0, 0, 2), to=(9, 14, 6), movement="FLY", speed=2.5, start_frame=90)


def on_a_deck():
    deck = box(-3, -3, 14, 3, top=0.5)
    key(deck, "location", (1, (0, 0, 0)), (241, (0, 9, 0)))
    walker = agent((0, 0, 0.5), to=(10, 0, 0.5))
    walker.obstacle_avoid.target.parent = deck
    return walker


def a_camera():
    camera = add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 1.6))
    camera.rotation_euler.x = 1.4
    select(camera)
    bpy.ops.obstacle_avoid.make_agent()
    return configure(camera, (9, -3))


@pytest.mark.parametrize("make", [out_and_back, on_a_lap, by_waypoints, with_stops, keyed, flying, on_a_deck, a_camera])
def test_with_no_note_a_retake_goes_on_as_the_bake_did(make):
    floor()
    actor = make()
    first, before = bake()[actor.name], matrices(actor, per_frame=1)
    second, after = bake(from_frame=125)[actor.name], matrices(actor, per_frame=1)
    assert np.abs(after - before)[:, :3, 3].max() < 0.3
    assert np.abs(after - before)[:131].max() < 0.05
    assert (second["status"], second["distance"]) == (first["status"], pytest.approx(first["distance"], abs=0.4))
    assert [own["stop"] for own in second["stops"]] == [own["stop"] for own in first["stops"]]
    assert second["stops"][:2] == first["stops"][:2]


def test_a_stop_that_is_put_in_before_those_that_are_done_is_not_gone_back_for():
    last(13)
    floor()
    walker = with_stops()
    bake()
    add_stop(walker, (-9, 0))
    walker.obstacle_avoid.stops.move(3, 0)
    assert [own["stop"] for own in bake(from_frame=125)["Agent"]["stops"]] == [2, 3, 4]


def test_entrances_and_exits_stay_as_they_were(scene):
    floor()
    walkers = [
        agent(to=(3, 0), hide_before_start=True, hide_after_arrival=True, start_frame=own) for own in (5, 90, 150)
    ]
    first, before = bake(), [[own.hide_render for own in walkers] for _ in instants(1)]
    second = bake(from_frame=JOIN)
    assert np.not_equal([[own.hide_render for own in walkers] for _ in instants(1)], before).sum() <= 2
    assert (second["Agent"]["status"], second["Agent"]["arrival_frame"]) == ("arrived", first["Agent"]["arrival_frame"])


def test_a_retake_goes_on_from_keys_that_were_polished():
    floor()
    walker = agent(to=(9, 0))
    bake()
    next(
        own for own in curves_of(walker) if (own.data_path, own.array_index) == ("location", 1)
    ).keyframe_points.insert(JOIN, 1.0)
    before = track(walker, per_frame=1)
    bake(from_frame=JOIN)
    after = track(walker, per_frame=1)
    assert np.abs(after - before)[:JOIN].max() < 1e-4
    assert speeds(after, 1).max() < 1.6


@pytest.mark.parametrize(("frame", "words"), [(50, '"Late" has no bake'), (999, "no frame 999")])
def test_a_retake_that_cannot_be_made_is_refused_and_changes_nothing(frame, words):
    busy_shot()
    bake()
    agent((0, -5), name="Late")
    before = everything()
    with pytest.raises(obstacle_avoid.SetupError, match=words):
        bake(from_frame=frame)
    assert np.array_equal(everything(), before)


@pytest.mark.parametrize("way", ["button", "flag", "preview"])
def test_every_way_in_retakes(scene, tmp_path, way):
    floor()
    walker = agent(to=(9, 0))
    bake()
    before = track(walker, per_frame=1)
    walker.obstacle_avoid.target.location = (5, 5, 0)
    if way == "preview":
        session = PreviewSession(scene, from_frame=JOIN)
        session.show()
        assert (scene.frame_current, walker.location[:]) == (JOIN, pytest.approx(before[JOIN - 1], abs=1e-3))
        return restore_previewed()
    if way == "button":
        scene.frame_set(JOIN)
        bpy.ops.obstacle_avoid.bake(from_current_frame=True)
    else:
        bpy.ops.wm.save_as_mainfile(filepath=(path := str(tmp_path / "in.blend")))
        assert commands.run(["bake", path, "-o", str(tmp_path / "out.blend"), "--from-frame", str(JOIN)]) == 0
    after = track(bpy.data.objects["Agent"], per_frame=1)
    assert np.abs(after - before)[:JOIN].max() < 1e-5
    assert after[-1] == pytest.approx((5, 5, 0), abs=0.1)
    return None


def test_a_padlock_holds_against_bake_and_clear():
    floor()
    locked, free = agent(to=(9, 0), lock_bake=True), agent((9, 0.1), 180, to=(0, 0.1))
    first, before = bake(), track(locked)
    locked.obstacle_avoid.target.location.y = 5
    assert bake()[locked.name] == first[locked.name]
    assert least_distance(track(locked, free)) > 0.6
    clear()
    assert np.array_equal(track(locked), before)
    assert free.animation_data is None
    with pytest.raises(obstacle_avoid.SetupError, match='"Agent" has a locked bake'):
        bake([locked])


@pytest.mark.parametrize("disguise", [plain, in_quaternions, under_a_moving_parent])
@pytest.mark.parametrize("kind", ["empty", "camera", "late"])
def test_a_replayed_actor_is_avoided_with_or_without_a_mesh(kind, disguise):
    floor()
    if kind == "late":
        other = agent(hide_before_start=True, start_frame=12)
    else:
        other = a_camera() if kind == "camera" else configure(add("Empty", heading=0), role="AGENT")
    disguise(configure(other, (9, 0)))
    bake()
    hero = agent((9, 0), 180, to=(0, 0), name="Hero")
    assert bake([hero])["Hero"]["status"] == "arrived"
    assert least_distance(track(other, hero)[..., 30:, :2]) > 0.6


def test_a_replayed_actor_is_absent_while_hidden_and_keeps_its_seat():
    floor()
    seats = group("Seats", add("Near", at=(4, 0)), add("Far", at=(4, 3)))
    agent((2, 1), to=(2, 1), hide_before_start=True, start_frame=999)
    agent((9, 0), 180, goal="COLLECTION", targets=seats, target_choice="FREE")
    bake()
    hero = agent((0, -1), 45, goal="COLLECTION", targets=seats, target_choice="FREE", name="Hero")
    outcome = bake([hero])["Hero"]
    assert (outcome["stops"][0]["target"], outcome["distance"]) == ("Far", pytest.approx(np.hypot(4, 4), abs=0.1))


def test_baking_one_does_not_play_the_others(scene):
    floor()
    walkers = [agent((0, 2 * row), to=(9, 2 * row), hide_after_arrival=True) for row in range(3)]
    bake()
    frames = []
    bpy.app.handlers.frame_change_post.append(lambda *_: frames.append(scene.frame_current))
    bake(walkers[:1])
    bpy.app.handlers.frame_change_post.pop()
    assert len(frames) < 20


@pytest.mark.parametrize("make", [agent, car])
@pytest.mark.parametrize(("start_frame", "join"), [(0, 1), (60, 30), (60, 60), (0, 100)])
def test_speed_is_kept_at_an_entrance_and_at_the_end_of_a_shorter_bake(scene, make, start_frame, join):
    floor()
    actor = make(to=(99, 0), speed=3.0, start_speed=3.0, start_frame=start_frame, hide_before_start=start_frame > 0)
    scene.frame_end = 100
    bake()
    scene.frame_end = 130
    bake(from_frame=join)
    assert speeds(track(actor, per_frame=1), 1)[start_frame:] == pytest.approx(3, abs=0.15)


def test_a_start_that_nobody_has_seen_yet_can_be_moved(scene):
    floor()
    walker = agent(to=(3, 0), hide_before_start=True, start_frame=55)
    bake()
    walker.location.y = 4
    walker.keyframe_insert("location", frame=1)
    bake(from_frame=50)
    assert track(walker, per_frame=1)[54] == pytest.approx((0, 4, 0), abs=0.01)


def test_a_key_that_is_nudged_on_the_join_launches_nobody(scene):
    floor()
    scene.obstacle_avoid.use_all_frames = True
    walker = agent(to=(1, 0))
    bake()
    next(own for own in curves_of(walker) if own.array_index == 1).keyframe_points[JOIN - 1].co.y = 0.3
    bake(from_frame=JOIN)
    assert track(walker)[:, 1].max() < 0.4


def test_a_retake_that_would_lose_earlier_keys_is_refused(scene):
    busy_shot()
    bake()
    scene.frame_start = 50
    with pytest.raises(obstacle_avoid.SetupError, match='"Agent" was baked from frame 1'):
        bake(from_frame=JOIN)


def test_a_last_stop_that_is_moved_is_no_longer_reached():
    floor()
    stop = add_stop(agent(), (1, 0))
    bake()
    stop.target.location.x = 50
    assert bake(from_frame=JOIN)["Agent"]["status"] == "moving"


def test_one_that_vanished_after_missing_a_stop_stays_gone(scene):
    last(20)
    floor()
    wall((1, 1), (4, 1), (4, 4), (1, 4), (1, 1))
    walker = agent(hide_after_arrival=True)
    add_stop(walker, (2.5, 2.5))
    add_stop(walker, (5, 0), wait=10)
    gone = bake()["Agent"]["exit_frame"]
    assert bake(from_frame=gone + 20)["Agent"]["exit_frame"] == gone
    assert all(walker.hide_render for frame in instants(1) if frame >= gone)


def test_removing_a_stop_that_is_done_skips_no_other():
    last(13)
    floor()
    walker = with_stops()
    bake()
    walker.obstacle_avoid.stops.remove(0)
    assert [own["target"] for own in bake(from_frame=60)["Agent"]["stops"]] == ["Stop.001", "Stop.002"]


@pytest.mark.parametrize("index", range(3))
def test_one_of_a_queue_that_is_baked_again_keeps_its_turn(index):
    last(24)
    floor()
    till, door = add("Till", at=(4, 0), heading=0), add("Door", at=(4, 6))
    walkers = [agent((-row, -row), hide_after_arrival=True) for row in range(3)]
    for walker in walkers:
        add_stop(walker, till, wait=48, use_target_facing=True)
        add_stop(walker, door)
    before, after = (bake(own)[walkers[index].name] for own in (None, [walkers[index]]))
    assert after["stops"][0]["arrival_frame"] == pytest.approx(before["stops"][0]["arrival_frame"], abs=30)
    assert after["contact_frame"] is None
