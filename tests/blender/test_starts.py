"""A baked actor starts where it was baked from, unless it is moved on the bake's first frame."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, clear, floor, key, rigacar, select, warnings_of_a_bake
from playback import curves_of, matrices, track

import obstacle_avoid


@pytest.fixture
def walker():
    floor()
    return agent((1, 2), heading=30, to=(8, 0))


@pytest.mark.parametrize("how", ["dragged", "keyed"])
@pytest.mark.parametrize("then", [bake, clear])
def test_a_move_on_the_first_frame_is_the_new_start(scene, walker, how, then):
    bake()
    walker.location = (0, 3, 0)
    if how == "keyed":
        walker.keyframe_insert("location")
        scene.frame_set(90)
    then()
    assert track(walker)[0] == pytest.approx((0, 3, 0), abs=1e-4)
    clear()
    assert walker.location[:] == (0, 3, 0)


@pytest.mark.parametrize("frame", [1, 70])
def test_start_here_works_on_any_frame(scene, walker, frame):
    bake()
    scene.frame_set(frame)
    walker.location.y += 1
    select(walker)
    shown = np.array(walker.matrix_world)
    bpy.ops.obstacle_avoid.start_here()
    assert warnings_of_a_bake() == []
    assert np.allclose(matrices(walker)[0], shown, atol=1e-4)


def test_a_move_on_a_later_frame_is_warned_of(scene, walker):
    bake()
    scene.frame_set(50)
    walker.location.x += 0.001
    (warning,) = warnings_of_a_bake()
    assert "Start Here" in warning


def nudge(scene, obj):
    obj.location.x += 0.001


def mute(scene, obj):
    for curve in curves_of(obj):
        curve.mute = True
    scene.frame_set(1)


def unassign(scene, obj):
    obj.animation_data.action = None
    scene.frame_set(1)


def delete_early_keys(scene, obj):
    for curve in curves_of(obj):
        while len(curve.keyframe_points) > 1 and curve.keyframe_points[0].co.x < 50:
            curve.keyframe_points.remove(curve.keyframe_points[0])
    scene.frame_set(1)


def bake_another_scene(scene, obj):
    other = scene.copy()
    other.frame_current = 1
    nudge(scene, obj)
    obstacle_avoid.bake(other)


def clear_parent(scene, obj):
    select(obj)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")


def change_parent(scene, obj):
    obj.parent = add("Other", at=(5, 5), heading=10)


def mode(name):
    def change_mode(scene, obj):
        obj.rotation_mode = name

    return change_mode


EDITS = [nudge, mute, unassign, delete_early_keys, bake_another_scene, clear_parent, change_parent]
EDITS += [lambda scene, _: setattr(scene, "frame_current", 1), *map(mode, ("QUATERNION", "AXIS_ANGLE", "ZXY"))]


@pytest.mark.parametrize("then", [bake, clear])
@pytest.mark.parametrize("edit", EDITS)
def test_nothing_else_moves_the_start(scene, walker, edit, then):
    walker.parent, walker.rotation_euler.x = add("Group", at=(-3, 3), heading=40), 0.1
    bake()
    first = matrices(walker)[0]
    scene.frame_set(100)
    edit(scene, walker)
    then()
    assert np.allclose(matrices(walker)[0], first, atol=0.04)


def test_a_start_moves_with_its_parent(walker):
    walker.parent = add("Group")
    bake()
    walker.parent.location.x = -3
    clear()
    assert track(walker)[0] == pytest.approx((-2, 2, 0))


def test_a_rig_with_a_posed_root_bone_starts_where_it_is_shown(scene):
    floor()
    rig = rigacar()
    key(rig.pose.bones["Root"], "location", (1, (3, -2, 0)), (9, (3, -4, 0)))
    bake()
    rig.location.x += 5
    bake()
    assert track(scene.objects["Body"])[0] == pytest.approx((8, -2, 0), abs=1e-3)


def test_a_start_moves_with_a_parent_that_is_set_after_the_bake(walker):
    bake()
    group = add("Group", at=(3, 3))
    select(group, walker)
    bpy.ops.object.parent_set()
    group.location.x += 10
    bake()
    assert track(walker)[0] == pytest.approx((11, 2, 0), abs=1e-4)


def test_a_key_before_the_first_frame_hides_none_on_it(scene, walker):
    bake()
    key(walker, "location", (0, (0, 3, 0)), (1, (0, 3, 0)))
    scene.frame_set(90)
    bake()
    assert track(walker)[0] == pytest.approx((0, 3, 0), abs=1e-4)


def test_a_start_that_the_actors_own_keys_would_undo_is_not_moved_silently(walker):
    key(walker, "location", (1, (1, 2, 0)), (9, (2, 2, 0)))
    bake()
    walker.location.y = 5
    select(walker)
    with pytest.raises(RuntimeError, match="its own location"):
        bpy.ops.obstacle_avoid.start_here()
    assert "its own keys" in warnings_of_a_bake()[0]


@pytest.mark.parametrize("path", ["location", "rotation_euler"])
@pytest.mark.parametrize("frame", [-5, 30, 30.5])
def test_a_key_that_the_next_bake_replaces_is_warned_of(walker, path, frame):
    bake()
    getattr(walker, path)[2] += 0.5
    walker.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(1)
    (warning,) = warnings_of_a_bake()
    assert walker.name in warning and "replaced" in warning
    assert warnings_of_a_bake() == []


def test_keys_that_the_next_bake_keeps_are_not_warned_of(walker):
    bake()
    walker.location.x += 1
    walker.keyframe_insert("location", frame=1)
    walker.keyframe_insert("scale", frame=30)
    assert warnings_of_a_bake() == []
