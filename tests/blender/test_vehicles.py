"""Wheels as models really have them, and vehicles other than cars."""

import math

import bpy
import numpy as np
import pytest
from building import (
    WHEELS,
    add,
    armature,
    bake,
    box,
    box_data,
    car,
    car_parts,
    clear,
    configure,
    curve,
    cylinder_data,
    floor,
    fresh_scene,
    key,
    last,
    make_car,
    road,
    tyre_data,
    warnings_of_a_bake,
)
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Matrix
from playback import instants, matrices, sideways_slip, vertices

from obstacle_avoid.blender.rigs.detection import rig_of

ops = bpy.ops.obstacle_avoid
BEND = [(0, 0), (0, -8), (4, -15), (12, -17), (20, -17)]


def ring(radius):
    """A left turn, from the origin toward -Y."""
    return curve(
        [(radius - radius * math.cos(a), -radius * math.sin(a)) for a in np.arange(96) * math.tau / 96], cyclic=True
    )


def with_wheels(*hubs):
    body = add("Body", box_data((-0.6, -2.2, 0.75), (0.6, 2.2, 1.45)))
    return body, [add("Part", tyre_data(), (x, y, 0.35)) for x, y in hubs]


@settings(max_examples=8)
@given(st.floats(-12, 12), st.floats(-30, 30), st.booleans())
def test_a_wheel_spins_about_its_own_axle_and_is_steered_straight(camber, toe, is_applied):
    fresh_scene(2)
    floor()
    body, *wheels = car_parts()
    for wheel in wheels:
        x, y, _ = wheel.location
        wheel.rotation_euler = 0, math.radians(camber) * np.sign(x), math.radians(toe) * (y < 0)
        if is_applied:
            wheel.data.transform(wheel.matrix_basis)
            wheel.matrix_basis = Matrix()
    configure(make_car([body, *wheels]), start_speed=2.0, speed=2.0)
    bake()
    for wheel in wheels:
        axles = np.abs([np.linalg.svd(own - own.mean(axis=0))[2][2] for own in (vertices(wheel) for _ in instants(1))])
        assert np.degrees(np.arcsin(axles[:, 2])) == pytest.approx(abs(camber), abs=0.6)
        assert np.degrees(np.arcsin(axles[:, 1])).max() < 0.6


@pytest.mark.parametrize("lone", [-1.35, 1.35])
def test_a_lone_wheel_rolls(lone):
    floor()
    body, wheels = with_wheels((0, lone), (0.8, -lone), (-0.8, -lone))
    configure(make_car([body, *wheels], forward="NEG_Y"), path=curve(BEND), speed=5.0)
    assert bake()["Car"]["status"] == "arrived"
    assert max(map(sideways_slip, wheels)) < 0.02
    assert np.ptp(matrices(wheels[0])[:, 2, 1]) > 1.9


def test_what_is_round_between_two_wheels_is_no_wheel():
    gears = add("Part", tyre_data(0.32), (0, 1.35, 0.35))
    assert len(rig_of(make_car([*car_parts(), gears])).wheels) == 4
    assert gears.parent_bone == "Body"


@pytest.mark.parametrize("depth", [0.1, 0.7])
def test_a_sunk_model_is_set_on_the_road(depth):
    floor()
    car((0, 0, -depth), to=(15, 0))
    assert bake()["Car"]["status"] == "arrived"
    assert matrices(bpy.data.objects["Wheel.FL"])[:, 2, 3] == pytest.approx(0.35, abs=0.005)


@pytest.mark.parametrize(("steering", "turned"), [("FRONT", [1, 0]), ("REAR", [0, -1]), ("ALL", [1, -1])])
def test_the_chosen_axles_steer_within_their_lock_and_none_scrubs(steering, turned):
    last(8)
    floor()
    body, wheels = with_wheels(*WHEELS.values())
    rig = configure(make_car([body, *wheels], forward="NEG_Y"), path=ring(6), speed=3.0, steering=steering)
    bake()
    assert max(map(sideways_slip, wheels)) < 0.02
    root, *own = matrices(rig, *wheels)[:, -1]
    angles = np.array([math.asin(axle[:3, 0] @ root[:3, 1]) for axle in own]).reshape(2, 2).mean(axis=1)
    assert np.sign(angles.round(2)).tolist() == turned
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    assert rig["steer"] == pytest.approx(np.abs(angles).max(), abs=0.03)


def test_three_axles_do_not_scrub():
    floor()
    body, wheels = with_wheels(*((x, y) for x in (-0.8, 0.8) for y in (-1.7, 0.8, 1.7)))
    configure(make_car([body, *wheels], forward="NEG_Y"), path=ring(7), speed=3.0)
    bake()
    assert max(map(sideways_slip, wheels)) < 0.02


def motorcycle(fork="Fork"):
    wheels = [add(name, tyre_data(), (0, y, 0.35)) for name, y in (("Front", -0.75), ("Rear", 0.75))]
    bar = add(fork, box_data((-0.4, -0.45, 1.05), (0.4, -0.35, 1.1)))
    return [add("Frame", box_data((-0.15, -0.3, 0.4), (0.15, 0.9, 1))), bar, *wheels]


@settings(max_examples=4)
@given(st.floats(12, 25), st.floats(4, 7), st.floats(0, math.tau))
def test_a_two_wheeler_leans_as_far_as_balances_it(radius, speed, turn):
    fresh_scene(7)
    floor()
    _, bar, *wheels = parts = motorcycle()
    for obj in parts:
        obj.data.transform(Matrix.Rotation(turn, 4, "Z") @ obj.matrix_basis)
        obj.location = 0, 0, 0
    rig = configure(make_car(parts), path=ring(radius), speed=speed)
    rig.rotation_euler.z = 0
    assert (len(rig_of(rig).wheels), rig.obstacle_avoid.rig_notes, bar.parent_bone) == (2, "", "Hub.F")
    bake()
    lean = -math.asin(matrices(rig)[-1, 2, 0])
    assert lean == pytest.approx(math.atan(speed**2 / radius / 9.81), abs=0.03)
    for _ in instants(1):
        assert [vertices(own)[:, 2].min() for own in wheels] == pytest.approx([0, 0], abs=0.06)


@pytest.mark.parametrize("name", ["Steering_Wheel", "Torus"])
@pytest.mark.parametrize("tilt", [0.1, 1.2, math.pi / 2])
def test_a_steering_wheel_turns_about_its_column(name, tilt):
    last(6)
    floor()
    rim = add(name, cylinder_data(0.2, 0.03, Matrix.Translation((0.4, -0.5, 1)) @ Matrix.Rotation(-tilt, 4, "X")))
    rig = configure(make_car([*car_parts(), rim]), path=ring(30), steering_ratio=10.0, body_lean=0.0)
    if name == "Torus":
        rig.obstacle_avoid.steering_wheel = rim
        ops.refit_wheels()
    assert rig.obstacle_avoid.steering_wheel == rim
    bake()
    bpy.context.scene.frame_set(120)
    moved = rig.matrix_world.inverted() @ rim.matrix_world
    assert rig["steer"] > 0.05
    column = Matrix.Rotation(10 * rig["steer"], 3, (0, math.sin(tilt), math.cos(tilt)))
    assert np.allclose(moved.to_3x3(), column, atol=0.02)
    assert np.allclose(np.array(moved) @ (0.4, -0.5, 1, 1), (0.4, -0.5, 1, 1), atol=0.002)


def square_wheel():
    return [*car_parts(), add("Wheel.Extra", box_data((0.7, -0.3, 0), (0.9, 0.3, 0.6)))]


def odd_wheel():
    return [*car_parts(), add("Odd", tyre_data(), (0.8, 0, 0.35))]


@pytest.mark.parametrize(
    ("model", "note"),
    [
        (square_wheel, '"Wheel.Extra" does not roll'),
        (odd_wheel, '"Odd" does not roll'),
        (lambda: car_parts()[:3], "one axle"),
        (lambda: motorcycle("Cube"), "Handlebar"),
    ],
)
def test_what_cannot_be_rigged_is_said(model, note):
    assert note in make_car(model()).obstacle_avoid.rig_notes


def test_a_model_with_an_armature_of_its_own_leans_and_comes_back_from_fbx(tmp_path):
    last(4)
    floor()
    body, *wheels = car_parts()
    skeleton = armature("Skeleton", {"Door": (0, 0, 1)})
    body.parent, body.modifiers.new("", "ARMATURE").object = skeleton, skeleton
    body.vertex_groups.new(name="Door").add(range(8), 1.0, "REPLACE")
    rig = configure(make_car([skeleton, *wheels]), path=ring(12))
    ops.refit_wheels()
    bake()
    root, own = matrices(rig, body)[:, -1]
    assert own[:3, 2] @ root[:3, 0] < -0.01
    bpy.context.scene.frame_set(80)
    expected, path = vertices(body), str(tmp_path / "car.fbx")
    bpy.ops.export_scene.fbx(
        filepath=path, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0
    )
    fresh_scene()
    bpy.ops.import_scene.fbx(filepath=path, anim_offset=0)
    bpy.context.scene.frame_set(80)
    assert np.allclose(vertices(bpy.data.objects["Body"]), expected, atol=0.005)


def test_the_indicator_is_keyed_before_a_turn_and_only_then():
    last(14)
    floor()
    rig = car(path=curve([(0, 0), (45, 0), (45, -30)]))
    bake()
    rows = np.array([(rig["indicator"], rig["steer"]) for _ in instants(1)])
    assert set(rows[:, 0]) == {-1, 0}
    assert 24 < (rows[:, 0] < 0).argmax() < (rows[:, 1] < -0.05).argmax() - 24
    assert rows[-1, 0] == 0


@pytest.mark.parametrize("name", ["Dashboard_and_steering_wheel", "Wheel_FL_Steering"])
def test_a_name_alone_makes_no_steering_wheel(name):
    part = add(name, box_data((-0.7, -0.6, 0.9), (0.7, -0.4, 1.2)))
    make_car([*car_parts(), part])
    assert part.parent_bone == "Body"


def test_the_steering_wheel_slot_takes_an_empty_and_can_be_emptied():
    holder, rim = add("SteeringWheel"), add("Mesh", cylinder_data(0.2, 0.03, Matrix.Translation((0.4, -0.5, 1))))
    rim.parent = holder
    rig = make_car([*car_parts(), holder])
    ops.refit_wheels()
    assert (holder.parent_bone, rim.parent) == ("SteeringWheel", holder)
    rig.obstacle_avoid.steering_wheel = None
    ops.refit_wheels()
    assert holder.parent_bone == "Body"


@pytest.mark.parametrize("value", ["mine", True, 3, 0.5])
def test_a_users_own_steer_property_is_left_alone(value):
    last(2)
    rig = car(to=(9, 9))
    rig["steer"] = value
    if isinstance(value, float):
        rig.keyframe_insert('["steer"]', frame=1)
    assert ['"steer"' in own for own in warnings_of_a_bake()] == [True]
    assert {rig["steer"] for _ in instants(1)} == {value}
    clear()
    assert rig["steer"] == value


@pytest.mark.parametrize("goal", ["ANIMATION", "FORWARD"])
@pytest.mark.parametrize("holder", ["Body", "Root"])
@pytest.mark.parametrize("distance", [0.2, 12])
def test_a_part_that_its_keys_take_away_from_the_car_is_warned_of(goal, holder, distance):
    last(3)
    floor()
    parts, root = car_parts(), add("Root")
    for obj in parts:
        obj.parent = root
    key(bpy.data.objects[holder], "location", (1, (0, 0, 0)), (60, (0, -distance, 0)))
    configure(make_car([root]), goal=goal)
    assert [f'"{holder}" is animated away' in own for own in warnings_of_a_bake()] == [True] * (distance > 1)


def test_wheels_that_were_left_out_are_added_by_making_the_car_again():
    floor()
    parts = car_parts()
    rig = make_car(parts[:1], forward="NEG_Y")
    assert make_car(parts) == rig
    assert ({own.object for own in rig.obstacle_avoid.wheels}, rig.obstacle_avoid.rig_notes) == (set(parts[1:]), "")
    configure(rig, (5, -20))
    assert bake()["Car"]["status"] == "arrived"
    assert sideways_slip(parts[-1]) < 0.02


@pytest.mark.parametrize("offset", [(5, 0, 0), (0, 7, 0)])
def test_two_cars_that_are_selected_together_are_noted(offset):
    first, second = car_parts(), car_parts()
    for obj in second:
        obj.location = np.add(obj.location, offset)
    assert "several vehicles" in make_car(first + second).obstacle_avoid.rig_notes


@pytest.mark.parametrize("index", [0, 1])
def test_the_body_or_a_road_wheel_is_refused_as_a_steering_wheel(index):
    parts = car_parts()
    make_car(parts).obstacle_avoid.steering_wheel = parts[index]
    before = [obj.parent_bone for obj in parts]
    with pytest.raises(RuntimeError, match="Steering Wheel slot"):
        ops.refit_wheels()
    assert [obj.parent_bone for obj in parts] == before


@pytest.mark.parametrize(("gap", "is_askew"), [(7.6, True), (10.0, False)])
def test_a_car_that_parks_askew_gets_a_warning(gap, is_askew):
    scene = fresh_scene(30)
    floor()
    road((-40, 0), (40, 0))
    for x in (20 - gap / 2 - 2.2, 20 + gap / 2 + 2.2):
        box(x - 2.2, -5.7, x + 2.2, -3.9, 1.4)
    bpy.ops.obstacle_avoid.add_car()
    rig = configure(
        bpy.context.object, goal="TARGET", target=add("Bay", at=(20, -4.8), heading=0), use_target_facing=True
    )
    rig.location, rig.rotation_euler.z = (-15, -1.75, 0), math.pi / 2
    assert any("askew" in own for own in warnings_of_a_bake()) == is_askew
    scene.frame_set(scene.frame_end)
    assert (abs(rig.matrix_world.col[1].y) > math.sin(math.radians(8))) == is_askew
