"""Finding clips, blending them, laying others over them, and sharing them as strips."""

import json

import bpy
import numpy as np
import pytest
from building import (
    add,
    add_stop,
    bake,
    clear,
    configure,
    floor,
    fresh_scene,
    key,
    last,
    reopen,
    select,
    warnings_of_a_bake,
)
from figures import RUN, WALK, Feet, Figure, made_agent, walker
from playback import everything, instants

import obstacle_avoid
from obstacle_avoid.blender import compat
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.blender.setup.copies import duplicate
from obstacle_avoid.blender.write import install, verification

ops = bpy.ops.obstacle_avoid
OUTPUTS = pytest.mark.parametrize("output", ["KEYS", "STRIPS"])


def clips_of(actor):
    settings = actor.obstacle_avoid
    return [
        own and own.name for own in (settings.idle_action, settings.walk_action, *(g.action for g in settings.gaits))
    ]


def key_count():
    strips = [s for o in bpy.data.objects if o.animation_data for t in o.animation_data.nla_tracks for s in t.strips]
    owners = [
        *(own for action in bpy.data.actions for own in compat.curves_by_slot(action).values()),
        *(s.fcurves for s in strips),
    ]
    return sum(len(curve.keyframe_points) for curves in owners for curve in curves)


@pytest.mark.parametrize(
    "names",
    [("Rig|Idle", "Rig|WalkCycle", "Rig|run_fast", "Walk_Back", "Death", "Crouch"), "EDCBAF"],
    ids=["named", "not"],
)
def test_make_agent_finds_the_idle_the_walk_and_the_run(names):
    figure, (idle, walk, run, backward, death, crouch) = Figure(), names
    figure.stand(idle)
    figure.gait(run, RUN)
    figure.gait(walk, is_closed=False)
    figure.gait(backward, backward=True)
    figure.stand(crouch, (0.5, 0.51, 0.5))
    figure.stand(death, (0.02, 0.3, 0.9))
    add("Other", None).keyframe_insert("location")
    settings = made_agent(figure.rig).obstacle_avoid
    assert clips_of(figure.rig) == [idle, walk, run]
    speeds = {name: stride * 0.85 * 24 / frames for name, (frames, _, stride) in ((walk, WALK), (run, RUN))}
    assert json.loads(settings.clip_speeds) == pytest.approx(speeds, rel=0.12)


@pytest.mark.parametrize("is_animal", [False, True])
def test_make_agent_fits_the_torso_in_any_pose(is_animal):
    figure = Figure(is_animal=is_animal)
    figure.stand("Crouch", (0.6, 0.6))
    settings = made_agent(figure.rig, heading=37).obstacle_avoid
    assert (settings.radius, settings.height) == pytest.approx((0.22, 1.73), abs=0.02)


def test_the_list_is_edited_measured_and_copied():
    figure, other = walker(), configure(add("Other"), role="AGENT")
    settings = figure.rig.obstacle_avoid
    ops.remove_gait()
    assert clips_of(figure.rig) == ["Idle", "Walk"]
    ops.add_gait()
    settings.gaits[0].action = figure.gait("Hurry", (20, 0.5, 1.6))
    ops.measure_clips()
    assert json.loads(settings.clip_speeds)["Hurry"] == pytest.approx(1.6 * 0.85 * 24 / 20, rel=0.1)
    ops.find_clips()
    assert clips_of(figure.rig) == ["Idle", "Walk", "Run"]
    select(figure.rig, other)
    ops.copy_settings(groups={"BODY"})
    assert clips_of(other) == clips_of(figure.rig)


def test_a_gait_that_goes_nowhere_is_named():
    figure = walker()
    figure.rig.obstacle_avoid.gaits[0].action = bpy.data.actions["Idle"]
    with pytest.raises(obstacle_avoid.SetupError, match=r'"Figure".*"Idle".*Stride'):
        bake()


@OUTPUTS
def test_it_walks_and_then_runs(output):
    last(8)
    figure, ground = walker(), floor()
    settings = configure(figure.rig, cycle_output=output).obstacle_avoid
    key(settings, "speed", (1, 1.0), (80, 1.0), (110, 3.5))
    bake()
    feet = Feet(figure.skin, ground)
    assert feet.is_airborne[20:80].mean() < 0.1
    assert feet.is_airborne[130:].mean() > 0.25
    assert feet.slid < 0.1 * feet.points[-1, 0, 0]
    assert np.linalg.norm(np.diff(feet.points, axis=0), axis=2).max() * 24 < 12


@OUTPUTS
@pytest.mark.parametrize(
    "clip", [{"root_motion": "bones"}, {"root_motion": "object"}, {"is_closed": False}, {"cycles": 2}], ids=str
)
def test_any_kind_of_cycle_walks_as_one_on_the_spot_does(output, clip):
    last(6)
    figure, ground = Figure(), floor()
    figure.gait("Walk", **clip)
    figure.rig.parent = root = add("Root")
    configure(made_agent(root), (9, 0), speed=1.0, cycle_output=output)
    bake()
    feet = Feet(figure.skin, ground)
    hips = feet.points[:, :8].mean(axis=1)
    assert np.abs(hips[:, 0] - [root.matrix_world.translation.x for _ in instants(1)]).max() < 0.05
    assert feet.slid < (0.02 if output == "KEYS" else 0.12) * hips[-1, 0]
    assert np.linalg.norm(np.diff(feet.points, axis=0), axis=2).max() * 24 < 5


@OUTPUTS
def test_a_stops_action_blends_in_and_is_over_before_it_walks_on(output):
    figure = walker()
    floor()
    add_stop(figure.rig, (2, 0), wait=72, action=figure.stand("Sit", (0.5, 0.5)))
    add_stop(configure(figure.rig, cycle_output=output), (5, 0))
    visit = bake()["Figure"]["stops"][0]
    hips = np.array([figure.rig.pose.bones["Hips"].head.z for _ in instants(1)])
    assert (hips < 0.55).sum() > 40
    assert hips[visit["departure_frame"] :].min() > 0.8
    assert np.abs(np.diff(hips)).max() < 0.06


def test_a_flyers_cycle_plays_by_time():
    figure = Figure()
    figure.rig.obstacle_avoid.movement = "FLY"
    figure.stand("Flap", (0.02, 0.5, 0.02))
    configure(made_agent(figure.rig), (3, 0))
    bake()
    heights = np.array([figure.rig.pose.bones["Hips"].head.z for _ in instants(1)])
    assert np.ptp(heights[-40:]) > 0.35
    assert heights[40:] == pytest.approx(heights[:-40], abs=0.01)


@OUTPUTS
@pytest.mark.parametrize("blend_type", ["REPLACE", "COMBINE"])
def test_the_users_strip_plays_over_the_walk_as_blender_would_play_it(output, blend_type):
    last(5)
    floor()
    figure = walker()
    rig, idle = figure.rig, figure.rig.animation_data.action
    figure.begin("Wave")
    key(rig.pose.bones["Arm.L"], "rotation_quaternion", (1, (1, 0, 0, 0)), (21, (0.8, 0.6, 0, 0)))
    for action, frame in ((idle, 1), (rig.animation_data.action, 40)):
        strip = rig.animation_data.nla_tracks.new().strips.new(action.name, frame, action)
    rig.animation_data.action = None
    strip.repeat, strip.scale, strip.extrapolation, strip.blend_type = 2, 1.25, "NOTHING", blend_type
    strip.blend_in = strip.blend_out = 6

    def arm():
        return np.array([rig.pose.bones["Arm.L"].vector.normalized() for _ in instants(1)])

    wanted = arm()
    configure(rig, cycle_output=output)
    bake()
    assert np.ptp(wanted, axis=0).max() > 0.4
    assert np.abs(arm() - wanted).max() < 0.08
    clear()
    assert [own.strips[0].name for own in rig.animation_data.nla_tracks] == ["Idle", "Wave"]


def test_strips_add_few_keys_outlast_saving_and_are_cleared(tmp_path):
    floor()
    figure = walker()
    configure(figure.rig, (9, 0), cycle_output="STRIPS")
    before, count = everything(), key_count()
    bake()
    bake()
    baked = everything()
    assert key_count() - count < 2 * bpy.context.scene.frame_end
    rig = reopen(tmp_path / "shot.blend").objects["Figure"]
    assert np.allclose(everything(), baked, atol=1e-5)
    rig.obstacle_avoid.cycle_output = "KEYS"
    bake()
    assert not rig.animation_data.nla_tracks
    configure(rig, cycle_output="STRIPS")
    bake()
    clear()
    assert (key_count(), len(rig.animation_data.nla_tracks)) == (count, 0)
    assert np.allclose(everything(), before, atol=1e-6)


def test_a_failed_bake_leaves_the_old_strips(monkeypatch):
    floor()
    rig = configure(walker().rig, (9, 0), cycle_output="STRIPS")
    bake()
    baked, real = everything(), install.add_tracks
    rig.obstacle_avoid.speed = 0.5
    monkeypatch.setattr(install, "add_tracks", lambda *arguments: real(*arguments)[99])
    with pytest.raises(IndexError):
        bake()
    assert np.allclose(everything(), baked, atol=1e-6)
    clear()
    assert not rig.animation_data.nla_tracks


def test_many_keys_are_warned_of(monkeypatch):
    floor()
    rig = walker().rig
    monkeypatch.setattr(verification, "MANY_KEYS", 1000)
    (warning,) = warnings_of_a_bake()
    assert "cycle_output" in warning
    rig.obstacle_avoid.cycle_output = "STRIPS"
    assert warnings_of_a_bake() == []


def test_the_preview_walks_and_leaves_no_trace(scene):
    floor()
    rig = configure(walker().rig, (9, 0))
    before, session, places = everything(), PreviewSession(scene), []
    for _ in range(60):
        session.simulation.step()
        session.show()
        bpy.context.view_layer.update()
        places.append(rig.pose.bones["Foot.L"].head.y)
    restore_previewed()
    assert np.ptp(places) > 0.5
    assert np.allclose(everything(), before, atol=1e-6)


@pytest.mark.parametrize("name", ["Armature|mixamo.com|Layer0", "Hitman_Walk", "Standard Walk", "Sneak_Left"])
def test_an_only_cycle_is_the_walk_whatever_its_name(name):
    figure = Figure()
    figure.gait(name)
    assert clips_of(made_agent(figure.rig)) == [None, name]


@pytest.mark.parametrize("output", ["KEYS", "STRIPS", "no walk"])
def test_a_nod_at_a_stop_moves_the_head_alone_and_ends_without_a_jump(output):
    floor()
    figure = walker()
    rig, idle, head = figure.rig, figure.rig.animation_data.action, figure.rig.pose.bones["Head"]
    figure.begin("Nod")
    key(head, "rotation_quaternion", (1, (1, 0, 0, 0)), (31, (0.8, 0.6, 0, 0)))
    add_stop(rig, (2, 0), wait=100, action=rig.animation_data.action)
    add_stop(rig, (4, 0))
    head.rotation_quaternion, rig.animation_data.action = (1, 0, 0, 0), idle
    configure(rig, **({"walk_action": None, "idle_action": None} if output == "no walk" else {"cycle_output": output}))
    bake()
    heads, arms = np.array(
        [[rig.pose.bones[own].vector.normalized() for own in ("Head", "Arm.R")] for _ in instants(1)]
    ).swapaxes(0, 1)
    assert heads[:, 2].min() < 0.4
    assert np.linalg.norm(np.diff(heads, axis=0), axis=1).max() < 0.2
    assert arms[:, 2].max() < -0.9


def test_a_retake_of_strips_keeps_the_past():
    floor()
    rig = configure(walker().rig, (9, 0), cycle_output="STRIPS")

    def past():
        return np.array([rig.pose.bones["Foot.L"].head[:] for _ in instants(1)])[:50]

    bake()
    before = past()
    rig.obstacle_avoid.target.location.y = 4
    bake(from_frame=70)
    assert np.abs(past() - before).max() < 0.02


def test_a_copy_keeps_its_own_pose_where_no_clip_has_a_say():
    floor()
    figure = walker()
    copy = duplicate([figure.rig, figure.skin], bpy.context.scene.collection)
    copy.location.y, copy.pose.bones["Root"].scale = 3, (0.6, 0.6, 0.6)
    bake()
    assert [own.pose.bones["Root"].scale.x for own in (figure.rig, copy)] == pytest.approx([1, 0.6])


@pytest.mark.parametrize(
    ("owner", "name", "value", "words"),
    [("data", "pose_position", "REST", "Rest Position"), ("animation_data", "use_nla", False, "NLA")],
)
def test_an_armature_that_would_not_play_is_named(owner, name, value, words):
    rig = configure(walker().rig, cycle_output="STRIPS")
    setattr(getattr(rig, owner), name, value)
    with pytest.raises(obstacle_avoid.SetupError, match=f'"Figure".*{words}'):
        bake()


def test_strips_blend_clips_whose_quaternions_have_other_signs():
    last(5)
    floor()
    figure = walker()
    for curve in (own for curves in compat.curves_by_slot(bpy.data.actions["Idle"]).values() for own in curves):
        for point in curve.keyframe_points if "quaternion" in curve.data_path else ():
            point.co.y *= -1
        curve.update()
    configure(figure.rig, (3, 0), cycle_output="STRIPS")
    actions = set(bpy.data.actions.keys())
    bake()
    bake()
    assert max(figure.rig.pose.bones["Foot.L"].head.z for _ in instants(2)) < 0.25
    clear()
    assert set(bpy.data.actions.keys()) == actions


@OUTPUTS
def test_a_character_from_an_fbx_stays_where_it_is_put(tmp_path, output):
    figure = Figure()
    figure.gait("Walk", root_motion="object")
    figure.gait("Run", RUN, root_motion="object")
    bpy.ops.export_scene.fbx(filepath=str(tmp_path / "figure.fbx"), add_leaf_bones=False)
    scene = fresh_scene(5)
    bpy.ops.import_scene.fbx(filepath=str(tmp_path / "figure.fbx"))
    scene.frame_set(1)
    rig, skin, ground = scene.objects["Figure"], scene.objects["Skin"], floor()
    rig.location, rig.scale = (5, 3, 0), rig.scale / 2
    select(rig)
    ops.make_agent()
    assert [name.rpartition("|")[2] for name in clips_of(rig)[1:]] == ["Walk", "Run"]
    configure(rig, (5, 1), cycle_output=output)
    bake()
    feet = Feet(skin, ground)
    assert feet.points[0].mean(axis=0)[:2] == pytest.approx((5, 3), abs=0.1)
    assert feet.points[-1, :, 2].max() == pytest.approx(1.73 / 2, abs=0.06)
    assert feet.slid < (0.04 if output == "KEYS" else 0.25)


def test_another_characters_clips_are_taken_only_for_want_of_its_own():
    other, figure = Figure(), Figure()
    other.gait("Run", RUN)
    assert clips_of(made_agent(figure.rig)) == [None, "Run"]
    figure.gait("Stroll")
    ops.find_clips()
    assert clips_of(figure.rig) == [None, "Stroll"]
