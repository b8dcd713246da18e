"""Feet stay where they are put, on any ground and with any kind of rig."""

import math

import bpy
import addon_utils
import numpy as np
import pytest
from building import (
    add_stop,
    bake,
    box,
    character,
    clear,
    configure,
    curve,
    floor,
    key,
    last,
    terrain,
    warnings_of_a_bake,
)
from figures import WALK, Feet, Figure, foot_offset, made_agent, skin_for, walker
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Matrix
from playback import everything, instants

RIGS = {
    "plain": {},
    "euler": {"rotation_mode": "XZY"},
    "ik": {"legs": "ik"},
    "feet on the root": {"legs": "baked"},
    "cartoon": {"leg": 0.4, "trunk": 1.0},
}


def flight():
    """Up and down again, from x = 1.5 to 5.7."""
    rises = [1, 2, 3, 4, 5, 5, 5, 5, 5, 5, 4, 3, 2, 1]
    return [box(1.5 + 0.3 * index, -1, 1.8 + 0.3 * index, 1, top=0.14 * own) for index, own in enumerate(rises)]


def assert_planted(feet, distance):
    assert feet.slid < 0.02 * distance
    assert feet.depth < 0.025
    assert feet.is_airborne.mean() < 0.04


def knee_angles(rig, names=("Thigh.L", "Shin.L")):
    upper, lower = (rig.pose.bones[name] for name in names)
    return np.degrees([upper.vector.angle(lower.vector) for _ in instants(1)])


@pytest.mark.parametrize("rig", RIGS)
def test_feet_are_planted_from_a_start_over_stairs_to_a_stop(rig):
    figure, ground, speed = walker(**RIGS[rig]), [floor(), *flight()], 0.7 if rig == "cartoon" else 1.1
    last(2 + 12 / speed)
    configure(figure.rig, path=curve([(0, 0), (7.5, 0)]), speed=speed, step_height=0.2)
    before, objects = everything(), len(bpy.data.objects)
    assert warnings_of_a_bake() == []
    feet = Feet(figure.skin, *ground)
    assert_planted(feet, 7.5)
    assert feet.soles[..., 2].max() > 0.7
    assert feet.heights[-1].max() < 0.005
    assert np.abs(np.diff(knee_angles(figure.rig))).max() < 45
    shin, foot = figure.rig.pose.bones["Shin.L"], figure.rig.pose.bones["Foot.L"]
    assert max((shin.tail - foot.head).length for _ in instants(1)) < 0.01
    assert len(bpy.data.objects) == objects
    clear()
    assert np.allclose(everything(), before, atol=1e-6)


def test_without_planting_a_foot_goes_into_the_stairs():
    last(6)
    figure, ground = walker(), [floor(), *flight()]
    configure(figure.rig, path=curve([(0, 0), (7.5, 0)]), use_planting=False)
    bake()
    assert Feet(figure.skin, *ground).depth > 0.05


@settings(max_examples=4)
@given(st.floats(0.5, 1.7), st.floats(-180, 180), st.floats(0.3, 3), st.sampled_from([24, 50]))
def test_any_turn_is_stepped_round_at_any_size_with_no_crouch(speed, degrees, scale, fps):
    bpy.ops.wm.read_homefile(use_empty=True)
    figure, ground = Figure(), floor()
    figure.gait("Walk")
    figure.rig.scale = (scale,) * 3
    bpy.context.scene.render.fps = fps
    last(3 + 2.5 / speed)
    goal = 2 * scale * math.cos(math.radians(degrees)), 2 * scale * math.sin(math.radians(degrees))
    configure(made_agent(figure.rig), goal, speed=speed * scale)
    bake()
    feet = Feet(figure.skin, ground)
    assert_planted(feet, 2 * scale)
    assert np.ptp(feet.points[..., 2].max(axis=1)) < 0.06 * scale
    left, right = feet.soles[-1].mean(axis=1)
    assert math.dist(left, right) == pytest.approx(0.2 * scale, rel=0.15)  # with no idle, they end side by side


@pytest.mark.parametrize("is_animal", [False, True])
def test_a_hillside_is_stood_on_and_a_long_body_follows_it(is_animal):
    last(7)
    ground = terrain(lambda x, y: 0.25 * x + 0.1 * y, np.arange(-3, 10), np.arange(-3, 4))
    figure = walker(is_animal=is_animal, trunk=0.5)
    add_stop(configure(figure.rig, speed=1.1), (5, 0, 1.25), wait=1, action=figure.stand("Crouch", (0.2, 0.2)))
    bake()
    feet = Feet(figure.skin, ground)
    assert_planted(feet, 5)
    assert feet.heights[-1].max() < 0.01
    spine = figure.rig.matrix_world.to_3x3() @ figure.rig.pose.bones["Hips"].vector
    assert -spine.x / spine.z == pytest.approx(0.25 * is_animal, abs=0.03)


def test_feet_are_planted_on_a_floor_that_moves_and_turns():
    last(7)
    deck, figure = box(-2, -3, 7, 3, top=0, bottom=-1), walker()
    key(deck, "location", (1, (0, 0, 0)), (169, (-10, 15, 2)))
    key(deck, "rotation_euler", (1, (0, 0, 0)), (169, (0, 0, 2)))
    configure(figure.rig, (4, 1), speed=1.1).obstacle_avoid.target.parent = deck
    bake()
    feet = Feet(figure.skin, deck)
    assert_planted(feet, 4)
    assert np.ptp(feet.soles[-24:], axis=0).max() < 0.005


def test_a_retake_joins_the_old_steps():
    last(7)
    figure, ground = walker(), floor()
    configure(figure.rig, (6, 0), speed=1.2)
    bake()
    figure.rig.obstacle_avoid.target.location.y = 1.5
    bake(from_frame=60)
    feet = Feet(figure.skin, ground)
    assert feet.slid < 0.04 * 6
    assert np.linalg.norm(np.diff(feet.points, axis=0), axis=2).max() * 24 < 5


def test_legs_that_cannot_be_found_are_a_warning():
    floor()
    root, _, feet = character()
    for foot in feet:
        foot.parent.pose.bones[foot.parent_bone].constraints.new("LIMIT_SCALE")
    configure(root, (4, 0))
    (warning,) = warnings_of_a_bake()
    assert '"Character"' in warning
    assert "Plant Feet" in warning
    root.obstacle_avoid.use_planting = False
    assert warnings_of_a_bake() == []


def test_a_rigify_rig_is_planted_by_its_controls():
    addon_utils.enable("rigify", default_set=True)
    bpy.ops.object.armature_basic_human_metarig_add()
    metarig = bpy.context.object
    bpy.ops.pose.rigify_generate()
    rig = bpy.context.object
    bpy.data.objects.remove(metarig)
    boxes = {"DEF-spine.002": ((-0.18, -0.1, 1.0), (0.18, 0.1, 1.9))}
    for side, x in (("L", 0.098), ("R", -0.098)):
        boxes[f"DEF-foot.{side}"] = (x - 0.04, -0.15, 0), (x + 0.04, 0.06, 0.06)
    skin, (frames, duty, _) = skin_for(rig, boxes), WALK
    for frame in range(frames + 1):
        offsets = {
            f"foot_ik.{own}": foot_offset((frame / frames + lag) % 1, duty, 1.2, 0.1)
            for own, lag in zip("LR", (0, 0.5))
        }
        for name, offset in (offsets | {"torso": (0, 0, -0.08)}).items():
            bone = rig.pose.bones[name]
            bone.matrix = Matrix.Translation(offset) @ bone.bone.matrix_local
            bone.keyframe_insert("location", frame=frame + 1)
    last(13)
    ground = [floor(), *flight()]
    configure(made_agent(rig), path=curve([(0, 0), (7.5, 0)]), speed=1.1)
    assert [own for own in warnings_of_a_bake() if "legs" in own] == []
    assert_planted(Feet(skin, *ground), 7.5)
    shin = rig.pose.bones["DEF-shin.L"]
    assert max(shin.length for _ in instants(1)) < 1.005 * shin.bone.length, "its IK is stretched"
