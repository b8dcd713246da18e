"""However an actor is put together, it moves the same in the world."""

import math

import bpy
import numpy as np
import pytest
from building import (
    add,
    agent,
    bake,
    box,
    box_data,
    car,
    clear,
    configure,
    curve,
    floor,
    fresh_scene,
    key,
    last,
    rigacar,
    select,
    wall,
    warnings_of_a_bake,
)
from mathutils import Matrix
from measuring import capsule_gap
from playback import census, everything, matrices, track, triangles, vertices

import obstacle_avoid


def roamer(disguise):
    """Model points over a roam that turns through more than a full circle."""
    fresh_scene(22)
    floor()
    wall((-3, -2), (3, -2), (3, 2), (-3, 2), (-3, -2))
    walker = agent(heading=30, use_planning=False)
    bpy.context.view_layer.update()
    world, shape = walker.matrix_world.copy(), vertices(walker)
    disguise(walker)
    bpy.context.view_layer.update()
    walker.matrix_world = world
    bake()
    poses = matrices(walker) @ np.linalg.inv(world)
    return poses[:, :3, :3] @ shape[0] + poses[:, :3, 3]


def parented(rotation, scale):
    def disguise(obj):
        obj.parent = add("Group", at=(3, -2, 1))
        obj.parent.rotation_euler, obj.parent.scale = rotation, scale

    return disguise


def deltas(obj):
    obj.delta_location, obj.delta_rotation_euler, obj.delta_scale = (1, 2, 3), (0.3, 0, 1), (2, 2, 2)


def mode(name):
    return lambda obj: setattr(obj, "rotation_mode", name)


DISGUISES = {
    "tilted parent": parented((1.5708, 0, 0.7), (0.01,) * 3),
    "mirrored parent": parented((0, 0, 0.4), (-2, 2, 2)),
    "deltas": deltas,
    **{name: mode(name) for name in ("QUATERNION", "AXIS_ANGLE", "XZY", "YXZ", "YZX", "ZXY", "ZYX")},
}


@pytest.mark.parametrize("name", DISGUISES)
def test_any_channels_give_the_same_motion_with_no_flips(name):
    assert np.abs(roamer(DISGUISES[name]) - roamer(lambda obj: None)).max() < 0.02


def test_an_animated_parent_is_cancelled_out():
    floor()
    walker = agent(to=(8, 0))
    walker.parent = add("Turntable")
    key(walker.parent, "rotation_euler", (1, (0, 0, 0)), (100, (0, 0, 2)))
    bake()
    feet = track(walker, per_frame=1)
    assert np.abs(feet[:, 1]).max() < 0.01
    assert feet[-1, 0] == pytest.approx(8, abs=0.1)


@pytest.mark.parametrize("origin", [(0, 0, 1), (5, -7, 3)])
def test_the_model_not_its_origin_does_the_walking(origin):
    floor()
    obstacle, model = box(4, -1, 5, 1.2), add("Agent", box_data((-0.2, -0.2, 0), (0.2, 0.2, 1.7)), heading=0)
    bpy.context.view_layer.update()
    model.data.transform(
        Matrix.Translation(model.matrix_world.inverted() @ Matrix.Translation(origin).translation).inverted()
    )
    model.location = origin
    configure(model, (8, 0), role="AGENT")
    bake()
    poses = matrices(model)
    feet = poses[:, :3, :3] @ (np.linalg.inv(poses[0])[:3, 3]) + poses[:, :3, 3]
    assert np.abs(feet[:, 2]).max() < 0.005
    assert math.dist(feet[-1], (8, 0, 0)) < 0.1
    assert capsule_gap(feet, triangles(obstacle), 0.28, 1.7) > 0


def test_a_cube_sunk_into_the_floor_is_lifted_onto_it():
    floor()
    cube = configure(add("Cube", box_data((-1, -1, -1), (1, 1, 1))), role="AGENT")
    bake()
    assert np.allclose(track(cube)[:, 2], 1, atol=1e-3)


def skinned_character():
    armature = add("Agent", bpy.data.armatures.new("Skeleton"))
    skin = add("Skin", box_data((-0.2, -0.2, 0), (0.2, 0.2, 1.7)))
    skin.parent = armature
    skin.modifiers.new("", "ARMATURE").object = armature
    return armature, skin


def instanced():
    obj = add("Agent")
    obj.instance_type, obj.instance_collection = "COLLECTION", bpy.data.collections.new("Figure")
    obj.instance_collection.objects.link(bpy.data.objects.new("Figure", box_data((-0.2, -0.2, 0), (0.2, 0.2, 1.7))))
    return obj, obj


@pytest.mark.parametrize(
    "make", [skinned_character, instanced, lambda: (add("Agent"),) * 2], ids=["armature", "instance", "empty"]
)
def test_make_agent_fits_any_kind_of_object(make):
    floor()
    obstacle, (root, clicked) = box(4, -1, 5, 1.2), make()
    select(clicked)
    bpy.ops.obstacle_avoid.make_agent()
    settings = configure(root, (8, 0)).obstacle_avoid
    assert (settings.role, settings.radius, settings.height) == (
        "AGENT",
        pytest.approx(0.29, abs=0.02),
        pytest.approx(1.75, abs=0.06),
    )
    assert bake()["Agent"]["status"] == "arrived"
    assert capsule_gap(track(root), triangles(obstacle), 0.28, 1.7) > 0


def test_a_camera_keeps_its_eye_level_and_its_track_to():
    floor()
    table, subject = box(4, -1, 5, 1.2, top=0.8), add("Subject", at=(4, 9, 1))
    camera = configure(add("Camera", bpy.data.cameras.new("Camera"), (0, 0, 1.6)), (8, 0), role="AGENT")
    camera.rotation_euler = (math.pi / 2, 0, -math.pi / 2)
    camera.constraints.new("TRACK_TO").target = subject
    assert bake()["Camera"]["status"] == "arrived"
    poses = matrices(camera)
    sight = (4, 9, 1) - poses[:, :3, 3]
    assert np.allclose(-poses[:, :3, 2], sight / np.linalg.norm(sight, axis=1)[:, None], atol=1e-4)
    assert np.allclose(poses[:, 2, 3], 1.6, atol=1e-3)
    assert capsule_gap(poses[:, :3, 3] - (0, 0, 1.6), triangles(table)) > 0


@pytest.mark.parametrize(
    ("axis", "direction"), [("POS_X", (1, 0)), ("POS_Y", (0, 1)), ("NEG_X", (-1, 0)), ("AUTO", (0, -1))]
)
def test_the_forward_axis(axis, direction):
    walker = agent(heading=-90, forward_axis=axis)
    bake()
    end = track(walker)[-1, :2]
    assert end / np.linalg.norm(end) == pytest.approx(direction, abs=1e-3)


@pytest.mark.parametrize("kind", ["BEZIER", "NURBS", "POLY"])
def test_any_curve_with_any_transform(kind):
    last(14)
    floor()
    path = curve([(0, 0), (1, 0), (2, 1), (3, 1), (4, 0)], kind)
    path.location, path.rotation_euler.z, path.scale = (1, 2, 0), 0.7, (2, -1.5, 1)
    path.data.extrude, path.obstacle_avoid.role = 0.1, "IGNORE"
    faces, walker = triangles(path), agent((1, 2), 40, path=path)
    before = census()
    assert bake()["Agent"]["status"] == "arrived"
    feet = track(walker)
    assert max(capsule_gap(foot[None] - (0, 0, 1e-9), faces, 1e-9, 0) for foot in feet[::20]) < 0.2
    assert math.dist(feet[-1], path.matrix_world @ Matrix.Translation((4, 0, 0)).translation) < 0.1
    assert census() | {"actions": []} == before


def test_an_agent_that_starts_in_a_wall_eases_out_and_is_reported():
    floor()
    obstacle, walker = wall((-5, 0.1), (5, 0.1)), agent(to=(0, -4))
    result = bake()["Agent"]
    feet = track(walker, per_frame=1)
    assert (result["status"], result["contact_frame"], result["contact_object"]) == ("arrived", 1, "Wall")
    assert np.linalg.norm(np.diff(feet, axis=0), axis=1).max() < 0.07
    assert capsule_gap(feet[15:], triangles(obstacle)) > 0


def solo(obj):
    track = obj.animation_data_create().nla_tracks.new()
    track.name, track.is_solo = "Star", True


def rigid(obj):
    select(obj)
    bpy.ops.rigidbody.object_add()


def constraint_keyed_on(name, off, on):
    def make(obj):
        pull = obj.constraints.new("COPY_LOCATION")
        pull.name, pull.target = "Pull", add("Seat")
        for frame, value in ((150, on), (1, off)):
            setattr(pull, name, value)
            pull.keyframe_insert(name, frame=frame)

    return make


MISTAKES = {
    "Copy Location": lambda obj: setattr(obj.constraints.new("COPY_LOCATION"), "target", add("Anchor")),
    "driver on location": lambda obj: obj.driver_add("location", 0),
    "Pull": constraint_keyed_on("influence", 0.0, 1.0),
    "Disable it": constraint_keyed_on("enabled", False, True),
    "driver on delta_location": lambda obj: obj.driver_add("delta_location", 0),
    "Radius of next to nothing": lambda obj: configure(obj, radius=0),
    "Star": solo,
    "rigid body": rigid,
    "Push the action down": lambda obj: setattr(obj.animation_data_create(), "action_blend_type", "ADD"),
    "no target": lambda obj: configure(obj, target=None),
    "no path": lambda obj: configure(obj, goal="PATH"),
    "no points": lambda obj: configure(obj, path=add("Lonely")),
    "its own target": lambda obj: setattr(obj.obstacle_avoid.target, "parent", obj),
    "scale": lambda obj: setattr(obj, "scale", (1, 0, 1)),
    "an actor too": lambda obj: setattr(obj, "parent", agent(name="Carrier")),
    "newer": lambda obj: setattr(obj.obstacle_avoid.bake, "format_version", 99),
}


@pytest.mark.parametrize("words", MISTAKES)
def test_a_mistake_is_named_and_changes_nothing(words):
    agent((0, 5), name="Bystander")
    culprit = agent(to=(8, 0), name='Zoë "]')
    MISTAKES[words](culprit)
    before = census()
    with pytest.raises(obstacle_avoid.SetupError, match=words) as caught:
        bake()
    assert culprit.name in str(caught.value)
    assert census() == before
    with pytest.raises(RuntimeError, match=words):
        bpy.ops.obstacle_avoid.bake()


def test_a_constraint_that_the_last_bake_holds_off_is_still_found():
    walker = agent(goal="ANIMATION")
    walker.constraints.new("COPY_LOCATION").target = add("Lead")
    bake()
    configure(walker, (8, 0))
    with pytest.raises(obstacle_avoid.SetupError, match="Copy Location"):
        bake()


def test_time_stretching_is_refused(scene):
    agent()
    scene.render.frame_map_new = 200
    with pytest.raises(obstacle_avoid.SetupError, match="Time Stretching"):
        bake()


def keyed_later(obj, value):
    key(obj, "location", (1, (8, 0, 0)), (5, (8, 1, 0)))
    obj.location.x = value
    obj.keyframe_insert("location", frame=50)
    return obj


SPOILT = {
    "obstacle": lambda _, value: (obj := box(4, 4, 5, 5), setattr(obj, "location", (value, 0, 0)))[0],
    "obstacle's scale": lambda _, value: (obj := box(4, 4, 5, 5), setattr(obj, "scale", (value, 1, 1)))[0],
    "vertex": lambda _, value: (obj := box(4, 4, 5, 5), setattr(obj.data.vertices[0], "co", (value, 0, 0)))[0],
    "keyed obstacle": lambda _, value: keyed_later(box(4, 4, 5, 5), value),
    "target": lambda actor, value: configure(actor, (value, 0)).obstacle_avoid.target,
    "keyed target": lambda actor, value: keyed_later(actor.obstacle_avoid.target, value),
    "path": lambda actor, value: configure(actor, path=curve([(0, 0), (value, 1), (5, 0)])).obstacle_avoid.path,
    "actor": lambda actor, value: (setattr(actor, "location", (value, 0, 0)), actor)[1],
    **{
        name: lambda actor, value, name=name: configure(actor, **{name: value})
        for name in ("speed", "height", "stride")
    },
}


@pytest.mark.parametrize("value", [math.nan, math.inf])
@pytest.mark.parametrize("what", SPOILT)
def test_what_is_not_a_number_is_refused_by_name(what, value):
    floor()
    culprit = SPOILT[what](agent(to=(8, 0)), value)
    with pytest.raises(obstacle_avoid.SetupError, match=f'^"{culprit.name}"'):
        bake()


@pytest.mark.parametrize("path", ["delta_location", "delta_rotation_euler"])
def test_keyed_deltas_do_not_add_to_the_bake(scene, path):
    floor()
    walker = agent(to=(8, 0))
    bake()
    plain = matrices(walker)
    clear()
    key(walker, path, (1, (0, 0, 0)), (100, (0, 1.5, 0)))
    scene.frame_set(60)
    before = everything()
    assert "Delta Transform" in warnings_of_a_bake()[0]
    assert np.abs(matrices(walker) - plain).max() < 0.01
    clear()
    assert np.array_equal(everything(), before)


def test_keyed_deltas_are_part_of_an_animation():
    walker = agent(goal="ANIMATION")
    key(walker, "delta_location", (1, (0, 0, 0)), (100, (4, 0, 0)))
    before = track(walker)
    assert warnings_of_a_bake() == []
    assert np.abs(track(walker) - before).max() < 0.01


@pytest.mark.parametrize("path", ["delta_location", "delta_rotation_euler"])
def test_whatever_overrides_the_keys_is_reported(path):
    walker, _ = agent(name="Meddled"), agent((0, 5))
    assert warnings_of_a_bake() == []
    bpy.app.handlers.frame_change_pre.append(lambda scene, _: setattr(walker, path, (0, 0, scene.frame_current // 100)))
    (warning,) = warnings_of_a_bake()
    assert warning.startswith('"Meddled" plays')


def root_keyed(rig):
    key(rig.pose.bones["Root"], "location", (1, (3, -2, 0)), (200, (3, -42, 0)))


def root_on_a_path(rig):
    path = curve([(3, -2), (3, -42)])
    follow = rig.pose.bones["Root"].constraints.new("FOLLOW_PATH")
    follow.target, follow.use_fixed_location, path.data.use_path = path, True, True
    key(follow, "offset_factor", (1, 0.0), (200, 1.0))


@pytest.mark.parametrize("goal", ["TARGET", "ANIMATION"])
@pytest.mark.parametrize("animate", [root_keyed, root_on_a_path])
def test_a_rig_that_is_animated_on_its_root_bone(scene, animate, goal):
    last(12)
    floor()
    rig = configure(rigacar(), (3, -20))
    animate(configure(rig, goal=goal))
    scene.frame_set(80)
    body = scene.objects["Body"]
    keyed = track(body)
    for _ in range(2):
        assert warnings_of_a_bake() == []
        driven = track(body)
        assert driven[0] == pytest.approx(keyed[0], abs=0.01)
        assert math.dist(driven[-1], keyed[-1] if goal == "ANIMATION" else (3, -20, 0)) < 1
    clear()
    assert np.allclose(track(body), keyed, atol=1e-4)


def test_a_lap_that_is_shorter_than_the_car_is_refused():
    car(path=curve([(0, 0), (0.01, 0), (0, 0.01)], cyclic=True))
    with pytest.raises(obstacle_avoid.SetupError, match='"Car" follows a closed path'):
        bake()
