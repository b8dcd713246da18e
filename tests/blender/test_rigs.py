"""Make Car on models as they arrive. Each model is a change to a plain car."""

import math

import bpy
import numpy as np
import pytest
from building import (
    WHEELS,
    add,
    bake,
    box_data,
    car_parts,
    configure,
    curve,
    cylinder_data,
    floor,
    key,
    last,
    make_car,
    select,
    tyre_data,
)
from mathutils import Matrix
from measuring import speeds
from playback import census, instants, shown_meshes, track, vertices

import obstacle_avoid
from obstacle_avoid.blender.rigs.detection import rig_of

ops = bpy.ops.obstacle_avoid


def join(objects, name):
    select(*objects)
    bpy.ops.object.join()
    objects[0].name = name
    return objects[0]


def origins_at_zero(parts):
    for obj in parts:
        obj.data.transform(obj.matrix_basis)
        obj.location = (0, 0, 0)
    return parts


def axles(parts):
    return [parts[0], join(parts[1:3], "Front Wheels"), join(parts[3:], "Rear Wheels")]


def one_mesh(parts):
    return [join(parts, "Model")]


def mirrored_axles(parts):
    for obj in origins_at_zero(parts)[2::2]:
        bpy.data.objects.remove(obj)
    for obj in parts[1::2]:
        obj.modifiers.new("", "MIRROR")
    return [parts[0], *parts[1::2]]


def under_empties(parts):
    root = add("Root")
    parts[0].parent = root
    for obj in parts[1:]:
        holder = add(obj.name.replace("Wheel", "Pivot"), at=obj.location)
        holder.parent, obj.parent, obj.location, obj.name = root, holder, (0, 0, 0), "Cylinder"
    return [root]


def shared_data(parts):
    for obj in parts[2:]:
        obj.data = parts[1].data
    return parts


def with_extras(parts):
    """Rims, a spare, a steering wheel and a stray vertex."""
    rims = [add("Rim", tyre_data(0.2), (1.05 * x, y, 0.35)) for x, y in WHEELS.values()]
    parts[0].data.vertices.add(1)
    parts[0].data.vertices[-1].co = (40, 0, -9)
    return [
        *parts,
        *rims,
        add("Spare Wheel", tyre_data(), (0.95, 0, 0.9)),
        add("Steering_Wheel", cylinder_data(0.2, 0.03, Matrix.Rotation(1.2, 4, "X")), (0.4, -0.5, 1)),
    ]


def keyed_wheels(parts):
    key(parts[1], "rotation_euler", (1, (0, 0, 0)), (20, (9, 0, 0)))
    return parts


def skinned(parts):
    armature, model = add("Skeleton", bpy.data.armatures.new("Skeleton")), join(parts, "Model")
    model.parent = armature
    model.modifiers.new("", "ARMATURE").object = armature
    return [armature]


MODELS = [
    list,
    origins_at_zero,
    axles,
    one_mesh,
    mirrored_axles,
    under_empties,
    shared_data,
    with_extras,
    keyed_wheels,
    skinned,
]


def drives_true(rig, scale=1.0):
    """Driving straight on, the body only moves along, and what touches the ground stands still."""
    last(1.5)
    configure(rig, speed=0.8 * scale, start_speed=0.8 * scale)
    bake()
    points = np.array([vertices(*shown_meshes()) for _ in instants(1)])
    moves = np.linalg.norm(np.diff(points, axis=0), axis=2) * 24 / (0.8 * scale)
    heights = (points[1:, :, 2] + points[:-1, :, 2]) / 2 / scale
    assert moves[np.abs(heights) < 0.004].max() < 0.2
    assert moves[heights > 0.72] == pytest.approx(1, abs=0.03)
    return (points[-1] - points[0])[points[0, :, 2].argmax()]


@pytest.mark.parametrize("model", MODELS, ids=lambda model: model.__name__)
def test_wheels_are_found_and_nothing_moves(model):
    parts = model(car_parts())
    select(*parts)
    before = vertices(*shown_meshes())
    rig = make_car(parts)
    assert np.allclose(vertices(*shown_meshes()), before, atol=1e-4)
    found = rig_of(rig).wheels
    assert sorted((wheel.name, *np.round([*wheel.hub[1:], wheel.radius], 2)) for wheel in found) == [
        (name, y, 0.35, 0.35) for name, (_, y) in WHEELS.items()
    ]
    assert drives_true(rig)[1] < -1


@pytest.mark.parametrize("degrees", [90, 180, 270, 33])
@pytest.mark.parametrize("scale", [0.05, 100])
def test_any_facing_and_scale(degrees, scale):
    parts, place = car_parts(), Matrix.Rotation(math.radians(degrees), 4, "Z") @ Matrix.Scale(scale, 4)
    for obj in origins_at_zero(parts):
        obj.data.transform(place)
    rig = make_car(parts)
    assert rig.obstacle_avoid.rig_notes == ""
    assert drives_true(rig, scale) / 1.2 == pytest.approx(place.col[1].xyz * -1, abs=0.02 * scale)


def test_unequal_wheels_and_three_axles_tell_the_rear():
    hubs = [(x, y, radius) for x in (-0.8, 0.8) for y, radius in ((2, 0.28), (-1.2, 0.35), (-2, 0.35))]
    rig = make_car(
        [
            add("Body", box_data((-0.9, -2.6, 0.3), (0.9, 2.6, 2))),
            *(add("Part", tyre_data(hub[2]), hub) for hub in hubs),
        ]
    )
    assert len(rig_of(rig).wheels) == 6
    assert "guess" in rig.obstacle_avoid.rig_notes
    assert drives_true(rig)[1] > 1


def test_a_wrong_guess_can_be_flipped_or_forestalled():
    rig = make_car(one_mesh(car_parts()))
    ops.flip_direction()
    assert rig.obstacle_avoid.rig_notes == ""
    assert drives_true(rig)[1] > 1
    ops.clear()
    assert make_car([rig], forward="NEG_Y") == rig
    assert drives_true(rig)[1] < -1


def test_a_caliper_steers_but_does_not_spin():
    parts = [*car_parts(), add("Caliper", box_data((0.75, -1.2, 0.3), (0.85, -1.1, 0.45)))]
    make_car(parts)
    assert parts[-1].parent_bone == "Hub.FL"


def test_materials_and_uvs_stay():
    parts = axles(car_parts())
    parts[1].data.materials.append(paint := bpy.data.materials.new("Rubber"))
    parts[1].data.uv_layers.new(name="Tread")
    make_car(parts)
    assert (parts[1].data.materials[0], parts[1].data.uv_layers[0].name) == (paint, "Tread")


def test_a_model_with_no_wheels_drives_as_one_body():
    floor()
    rig = configure(make_car([add("Body", box_data((-0.9, -2.2, 0), (0.9, 2.2, 1.4)))]), (10, -20))
    assert "one body" in rig.obstacle_avoid.rig_notes
    assert bake()["Car"]["status"] == "arrived"


def test_wheel_slots_correct_what_was_not_found():
    square = [add("Block", box_data((-0.1, -0.3, -0.3), (0.1, 0.3, 0.3)), (x, y, 0.3)) for x, y in WHEELS.values()]
    rig = make_car([add("Body", box_data((-0.9, -2.2, 0.25), (0.9, 2.2, 1.45))), *square])
    assert not rig_of(rig).wheels
    before = vertices(*shown_meshes())
    for obj in square:
        ops.add_wheel_slot()
        rig.obstacle_avoid.wheels[-1].object = obj
    ops.refit_wheels()
    assert sorted(obj.parent_bone for obj in square) == ["Wheel.FL", "Wheel.FR", "Wheel.RL", "Wheel.RR"]
    assert np.allclose(vertices(*shown_meshes()), before, atol=1e-5)


def test_duplicates_in_one_file_are_rigged_apart():
    first = axles(car_parts())
    second = [add(obj.name, obj.data, obj.location + Matrix.Translation((5, 0, 0)).translation) for obj in first]
    rigs = make_car(first), make_car(second)
    assert [len(rig_of(rig).wheels) for rig in rigs] == [4, 4]
    configure(rigs[0], speed=0.8, start_speed=0.8)
    drives_true(rigs[1])
    select(*rigs)
    ops.clear()
    with pytest.raises(RuntimeError, match="two cars"):
        ops.make_car()


def test_something_with_no_body_is_refused():
    select(add("Nothing"))
    before = census()
    with pytest.raises(RuntimeError, match='"Nothing" has no visible body'):
        ops.make_car()
    assert census() == before


DIALECTS = {
    "Rigacar": (
        "Car Rig",
        "MCH-Wheel.rotation.",
        ("Ft.L", "Ft.R", "Bk.L", "Bk.R"),
        "Wheel.rotation.",
        "Steering.rotation",
        "MCH-Steering.rotation",
        "wheels_on_y_axis",
    ),
    "Traffiq": (
        "tq_Car_Rig",
        "MCH_WheelRotation_",
        ("FL_0", "FR_0", "BL_0", "BR_0"),
        "tq_WheelRotation_",
        "tq_SteeringRotation",
        "MCH_SteeringRotation",
        "tq_WheelsYRolling",
    ),
}


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_third_party_rig_is_driven_through_its_own_properties(scene, dialect):
    mark, bone_prefix, names, spin_prefix, steering, pivot, rolling = DIALECTS[dialect]
    rig = add("Rig", bpy.data.armatures.new("Rig"))
    rig.data[mark], rig[rolling] = True, True
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    heads = {bone_prefix + name: (x, y, 0.35) for name, (x, y) in zip(names, WHEELS.values())}
    for name, head in (heads | {"Root": (0, 1.35, 0), "Steering": (0, -3.35, 0.35), pivot: (0, -1.35, 0.35)}).items():
        bone = rig.data.edit_bones.new(name)
        bone.head, bone.tail = head, np.add(head, (0, 0.35, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    for part in (parts := car_parts()):
        part.parent = rig
    before = census(), list(rig.data.bones.keys())

    assert make_car(parts[:1]) == rig
    ring = [(10 - 10 * math.cos(a), -10 * math.sin(a)) for a in np.arange(24) * math.tau / 24]
    path = configure(rig, path=curve(ring, "BEZIER", cyclic=True), speed=4.0).obstacle_avoid.path
    bake()
    travelled = speeds(track(parts[3])).sum() / 48
    scene.frame_set(scene.frame_end)
    assert rig[spin_prefix + names[2]] * 0.35 == pytest.approx(travelled, rel=0.01)
    assert rig[steering] == pytest.approx(2 * 2.7 / 10, rel=0.05)
    assert not rig[rolling]
    obstacle_avoid.clear(scene)
    bpy.data.curves.remove(path.data)
    assert (census(), list(rig.data.bones.keys())) == before
    assert rig[rolling] is True
    assert steering not in rig
