"""Stops, hiding, pavings and cameras, as they are read from a scene and keyed on it."""

import math

import bpy
import numpy as np
import pytest
from building import (
    add,
    add_stop,
    agent,
    bake,
    box,
    box_data,
    car,
    character,
    clear,
    collected,
    configure,
    floor,
    group,
    instance_of,
    key,
    last,
    post,
    reopen,
    select,
    wall,
    warnings_of_a_bake,
)
from measuring import capsule_gap
from playback import census, everything, instants, matrices, track, triangles

import obstacle_avoid
from obstacle_avoid.blender import changes
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.ui import direction_sketches, overlay
from obstacle_avoid.ui.sketch import STOP

ops = bpy.ops.obstacle_avoid


def hidden(*objects, path="hide_render"):
    return np.array([[getattr(obj, path) for obj in objects] for _ in instants(1)]).T


def key_hidden(obj, *frames):
    """Hidden from the first frame, shown from the next, and so on."""
    for index, frame in enumerate(frames):
        for path in ("hide_render", "hide_viewport"):
            setattr(obj, path, index % 2 == 0)
            obj.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)


def test_the_list_is_edited_by_its_buttons_and_numbered_in_the_overlay(scene):
    floor()
    walkers = agent(), agent((0, 1))
    select(*walkers)
    for place in ((3, 0, 0), (3, 3, 0), (5, 4, 0)):
        scene.cursor.location = place
        ops.add_stop()
    ops.remove_stop()
    ops.move_stop(direction="UP")
    bpy.context.view_layer.update()
    labels = [(tuple(point), text) for point, text in direction_sketches.labels_for(walkers[:1], [])]
    assert labels == [((3, 3, 0), "1"), ((3, 0, 0), "2")]
    assert STOP in overlay.sketch_for(bpy.context).segments
    assert [len(own["stops"]) for own in bake().values()] == [2, 3]
    walkers[0].obstacle_avoid.stops[0].wait = 5
    bpy.context.view_layer.update()
    assert changes.is_out_of_date(scene)


MISTAKES = {
    "has no stops": lambda own: configure(own, goal="STOPS"),
    "no target for stop 2": lambda own: (add_stop(own, (1, 0)), own.obstacle_avoid.stops.add()),
    'empty collection, "Seats", for stop 1': lambda own: add_stop(own, group("Seats")),
    "stop 2 on frame 50.*stop 1": lambda own: [add_stop(own, (x, 0), arrive_frame=f) for x, f in ((1, 90), (2, 50))],
    "stop 2 on frame 99.*before frame 120": lambda own: (
        add_stop(own, (1, 0), arrive_frame=90, wait=30),
        add_stop(own, (2, 0), arrive_frame=99),
    ),
    "target for stop 1.*not in the scene": lambda own: add_stop(own, bpy.data.objects.new("Gone", None)),
    "loops through stop 1 alone": lambda own: add_stop(configure(own, use_loop=True), (1, 0)),
    "action at stop 1 but no armature": lambda own: add_stop(own, (1, 0), action=bpy.data.actions.new("Sit")),
    'halt at "Stop", on a moving walkway': lambda own: (
        configure(box(2, -1, 6, 1, top=0.01), surface_speed=1.0),
        add_stop(own, (4, 0)),
    ),
    "is to be hidden.*driver": lambda own: configure(own, (1, 0), hide_after_arrival=True).driver_add("hide_render"),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_names_the_actor_and_the_stop(words):
    floor()
    MISTAKES[words](agent(name="Extra"))
    before = census()
    with pytest.raises(obstacle_avoid.SetupError, match=f'"Extra" .*{words}'):
        bake()
    assert census() == before


def test_waypoints_loop():
    last(20)
    floor()
    parent = add("Way")
    for at in ((3, 0), (3, 3), (0, 3)):
        add("Node", at=at).parent = parent
    walker = agent(path=parent, use_loop=True)
    assert bake()[walker.name]["status"] == "moving"
    assert (np.linalg.norm(track(walker)[300:] - (3, 0, 0), axis=1) < 0.6).any()


def test_an_action_plays_at_its_stop_and_is_blended():
    floor()
    root, armature, feet = character()
    walk, armature.animation_data.action = armature.animation_data.action, None
    key(armature.pose.bones["Left"], "location", (1, (0, 0, 0.7)), (10, (0, 0, 0.7)))
    sit, armature.animation_data.action = armature.animation_data.action, walk
    add_stop(root, (2, 0), wait=60, action=sit)
    add_stop(root, (5, 0))
    (stay, _), height = bake()[root.name]["stops"], track(feet[0], per_frame=1)[:, 2]
    assert height[stay["arrival_frame"] + 15 : stay["departure_frame"] - 15] == pytest.approx(0.7, abs=0.01)
    assert max(height[: stay["arrival_frame"] - 1].max(), height[stay["departure_frame"] + 12 :].max()) < 0.25
    assert np.abs(np.diff(height)).max() < 0.15


@pytest.mark.parametrize("playhead", [1, 60])
@pytest.mark.parametrize("make", [lambda: character(under_root=True)[0], car], ids=["character", "car"])
def test_every_part_is_hidden_and_baking_again_and_clear_lose_nothing(scene, tmp_path, make, playhead):
    floor()
    actor = configure(make(), (6, 0), hide_before_start=True, hide_after_arrival=True, start_frame=20)
    proxy = box(0, 0, 0.1, 0.1, top=0.5, bottom=0.4)
    proxy.parent, proxy.hide_render = actor, True
    parts, rest, before = [actor, *(own for own in actor.children_recursive if own != proxy)], everything(), census()
    scene.frame_set(playhead)
    first, shown = bake(), hidden(*parts)
    assert not changes.is_out_of_date(scene)
    assert (shown == hidden(*parts, path="hide_viewport")).all()
    assert (shown == ~np.isin(np.arange(1, 242), range(20, first[actor.name]["arrival_frame"]))).all()
    assert hidden(proxy).all()
    scene = reopen(tmp_path / "shot.blend")
    scene.frame_set(playhead)
    report = obstacle_avoid.bake(scene).to_dict()
    assert (report["agents"], report["warnings"]) == (first, [])
    clear()
    assert [obj.name for obj in scene.objects if obj.hide_render or obj.hide_viewport] == ["Box"]
    assert np.allclose(everything(), rest, atol=1e-5)
    assert census() == before


def test_the_preview_hides_and_gives_back(scene):
    floor()
    walker = agent(to=(2, 0), hide_before_start=True, hide_after_arrival=True, start_frame=10)
    session, seen = PreviewSession(scene), []
    for _ in range(80):
        session.simulation.step()
        session.show()
        seen.append(walker.hide_viewport)
    restore_previewed()
    assert (seen[0], seen[20], seen[-1], walker.hide_viewport, walker.hide_render) == (True, False, True, False, False)


@pytest.mark.parametrize("exits", [False, True])
def test_an_actor_that_the_user_keys_hidden_is_absent_and_keeps_its_walk_and_those_keys(exits):
    last(14)
    floor()
    root, _, _ = character()
    root.location.x = 3
    parts = [configure(root, (3, 4), hide_after_arrival=exits), *root.children]
    for part in parts:
        key_hidden(part, 1, 160)
    hero, before = agent(to=(8, 0)), hidden(*parts)
    assert {own["status"] for own in bake().values()} == {"arrived"}
    assert np.abs(track(hero)[:, 1]).max() < 1e-4
    assert (hidden(*parts)[:, :200] == before[:, :200]).all()
    assert hidden(*parts)[:, -1].all() == exits
    clear()
    assert (hidden(*parts) == before).all()


@pytest.mark.parametrize("is_instanced", [False, True])
def test_cost_is_read_and_a_change_to_it_counts(is_instanced):
    last(14)
    floor()
    lawn, walker = box(2, -2, 6, 3, top=0.02), agent(to=(8, 0))
    if is_instanced:
        instance_of(collected("Park", lawn))
    assert bake()[walker.name]["distance"] < 8.1
    lawn.obstacle_avoid.cost = 9
    assert bake()[walker.name]["distance"] > 9


def test_an_animated_walkway_is_warned_of():
    floor()
    key(
        configure(box(2, 2, 6, 3, top=0.02, name="Belt"), surface_speed=1.0), "location", (1, (0, 0, 0)), (9, (1, 0, 0))
    )
    agent(to=(2, 0))
    assert '"Belt" is animated' in warnings_of_a_bake()[0]


def camera_at(place, degrees, **settings):
    camera = add("Camera", bpy.data.cameras.new("Camera"), place)
    camera.rotation_euler = math.pi / 2, 0, math.radians(degrees - 90)
    select(camera)
    ops.make_agent()
    return configure(camera, **settings)


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("way", ["up", "down"])
def test_a_camera_glides_through_a_door_and_over_stairs(seed, way):
    random = np.random.default_rng(seed)
    last(30)
    floor()
    rise, tread, door = random.uniform(0.15, 0.19), random.uniform(0.26, 0.32), random.uniform(-3, 0)
    solids = [box(3 + step * tread, -1, 12, 1, top=rise * (step + 1)) for step in range(12)]
    solids += [wall((-9, -3), (door - 0.7, -3)), wall((door + 0.7, -3), (14, -3))]
    ends = [np.array((3, -6, 0)), np.array((10, 0, 12 * rise))][:: 1 if way == "up" else -1]
    camera = camera_at(ends[0] + (0, 0, 1.6), 90 if way == "up" else 180, to=tuple(ends[1]))
    assert bake()[camera.name]["status"] == "arrived"
    poses = matrices(camera, per_frame=1)
    eye, view, across = poses[:, :3, 3], -poses[:, :3, 2], poses[:, :3, 0]
    pan = np.degrees(np.diff(np.unwrap(np.arctan2(view[:, 1], view[:, 0])))) * 24
    assert np.abs(pan).max() < 40
    assert np.abs(np.diff(pan[::3])).max() * 8 < 80
    assert np.linalg.norm(np.diff(eye[::2], 2, axis=0), axis=1).max() * 144 < 2.3
    assert np.abs(across[:, 2]).max() < 1e-3
    assert (view[:, 2] * (1 if way == "up" else -1)).max() > 0.1
    assert capsule_gap(eye - (0, 0, 0.15), triangles(*solids), 0.15, 0.3) > 0


def test_a_flying_camera_stays_level_and_an_old_one_is_as_it_was():
    floor()
    rolls = []
    for is_made in (True, False):
        camera = camera_at((0, 30 * is_made, 5), 0, to=(2, 30 * is_made + 12, 8), movement="FLY", speed=3.0)
        if not is_made:
            camera.obstacle_avoid.property_unset("smoothing")
        bake()
        rolls.append(np.abs(matrices(camera)[:, 2, 0]).max())
    assert rolls[0] < 1e-3 < 0.05 < rolls[1]


@pytest.mark.parametrize("subject", ["still", "keyed", "actor"])
def test_a_camera_keeps_its_subject_in_view(subject):
    floor()
    target = agent((3, 5), to=(12, 5)) if subject == "actor" else post(3, 5, 0.3, top=1.8)
    if subject == "keyed":
        key(target, "location", (1, (3, 5, 0)), (241, (12, 5, 0)))
    camera = camera_at((0, 0, 1.6), -90, to=(9, 0), look_at=target)
    bake()
    poses = matrices(camera)
    sight = track(target) + np.array([0, 0, 0.9]) - poses[:, :3, 3]
    assert (np.sum(-poses[:, :3, 2] * sight, axis=1) / np.linalg.norm(sight, axis=1)).min() > math.cos(math.radians(4))


def test_a_lifts_own_floor_can_be_the_stop():
    last(18)
    box(-3, -3, 3, 3, top=0, bottom=-0.2)
    box(5.04, -3, 9, 3, top=3, bottom=2.8)
    cab = add("Cab", box_data((-1, -1, -0.1), (1, 1, 0.1)))
    key(cab, "location", *((frame, (4.02, 0, z - 0.1)) for frame, z in ((1, 3), (48, 0), (200, 0), (260, 3), (433, 3))))
    walker = agent()
    add_stop(walker, cab)
    add_stop(walker, (8, 0, 3))
    assert bake()[walker.name]["status"] == "arrived"
