"""Make Trailer, and what is baked for it."""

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
    car_parts,
    clear,
    configure,
    curve,
    floor,
    fresh_scene,
    last,
    make_car,
    make_trailer,
    reopen,
    select,
    terrain,
    trailer_parts,
    tyre_data,
    wall,
    warnings_of_a_bake,
)
from hypothesis import example, given, settings
from hypothesis import strategies as st
from mathutils import Matrix
from mathutils.bvhtree import BVHTree
from measuring import distances
from playback import census, everything, instants, matrices, shown_meshes, sideways_slip, track, triangles, vertices

from obstacle_avoid import SetupError
from obstacle_avoid.blender.setup.copies import duplicate
from obstacle_avoid.ui.overlay import at_rest

ops = bpy.ops.obstacle_avoid
CORNER = [(0, 0), (0, -20), (30, -20)]


def towing(**settings):
    rig, parts = make_car(car_parts()), trailer_parts()
    return configure(rig, **settings), make_trailer(rig, parts), parts


def fit_anew(rig):
    """Settings that were never set follow the model's size."""
    for prop in rig.obstacle_avoid.bl_rna.properties:
        if prop.type == "FLOAT":
            rig.obstacle_avoid.property_unset(prop.identifier)


def hitch_drift(tower, trailer):
    """How far the hitch wanders, as seen from what tows it."""
    towers, hitches = matrices(tower, trailer.obstacle_avoid.hitch)
    return np.ptp((np.linalg.inv(towers) @ hitches)[:, :3, 3], axis=0).max()


def is_touching(obj, solid):
    """By their triangles, on any frame."""

    def tree(own):
        corners = triangles(own).reshape(-1, 3)
        return BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())

    return sum(len(tree(obj).overlap(tree(solid))) for _ in instants(1)) > 0


def test_nothing_moves_and_the_hitch_is_at_the_drawbar():
    rig, parts = make_car(car_parts()), trailer_parts()
    select(*parts)
    before = vertices(*shown_meshes())
    trailer = make_trailer(rig, parts)
    assert np.allclose(vertices(*shown_meshes()), before, atol=1e-5)
    assert trailer.obstacle_avoid.hitch.matrix_world.translation[:] == pytest.approx((0, 2.4, 0.4), abs=1e-4)
    assert (bpy.context.object, trailer.obstacle_avoid.rig_notes) == (rig, "")


def test_a_semi_trailer_is_hitched_over_the_rear_axle():
    rig = make_car(car_parts())
    tyres = [add("Tyre", tyre_data(), (x, y, 0.35)) for x in (-0.9, 0.9) for y in (7, 8)]
    trailer = make_trailer(rig, [add("Load", box_data((-1, 0.5, 1.5), (1, 9, 3))), *tyres])
    assert trailer.obstacle_avoid.hitch.matrix_world.translation[:] == pytest.approx((0, 1.35, 1.5), abs=1e-4)
    last(14)
    floor()
    configure(rig, path=curve(CORNER))
    assert bake()["Car"]["status"] == "arrived"
    assert max(map(sideways_slip, tyres)) < 0.02


@settings(max_examples=4)
@given(st.floats(0, math.tau), st.floats(0.3, 3), st.floats(-0.3, 0.6), st.sampled_from([1, -1]))
def test_it_stays_hitched_tracks_true_and_clears_the_corner_that_it_would_cut(turn, scale, shift, side):
    fresh_scene(22)
    floor()
    corner, path = box(1.6 * side, -18.4, 20 * side, -4), curve([(x * side, y) for x, y in CORNER])
    rig, trailer, (caravan, _, *tyres) = towing(path=path)
    trailer.obstacle_avoid.hitch.location.y += shift
    for obj in (rig, corner, path):
        obj.matrix_basis = Matrix.Rotation(turn, 4, "Z") @ Matrix.Scale(scale, 4) @ obj.matrix_basis
    fit_anew(rig)
    assert bake()["Car"]["status"] == "arrived"
    assert hitch_drift(rig, trailer) < 0.01
    assert max(map(sideways_slip, tyres)) < 0.02 * scale
    assert not is_touching(caravan, corner)


def test_its_wheels_keep_to_rolling_ground():
    ground = terrain(
        lambda x, y: 0.4 * math.sin(y / 4) * (y < -3) + 0.05 * x * (y < -3), np.arange(-6, 7.0), np.arange(-60, 12.0)
    )
    _, _, (_, _, *tyres) = towing(to=(0, -40))
    assert bake()["Car"]["status"] == "arrived"
    assert np.abs(distances(track(*tyres, per_frame=1).reshape(-1, 3), triangles(ground)) - 0.35).max() < 0.04


def test_a_second_trailer_hangs_on_the_first():
    last(16)
    floor()
    rig, first, (caravan, *_) = towing(path=curve(CORNER))
    second = make_trailer(rig, parts := trailer_parts(7.5))
    assert bake()["Car"]["status"] == "arrived"
    assert max(hitch_drift(rig, first), hitch_drift(caravan, second)) < 0.01
    assert sideways_slip(parts[-1]) < 0.02


def test_it_is_said_when_driving_forward_is_not_enough():
    floor()
    wall((-3, 30), (-3, -8), (3, -8), (3, 30))
    rig, *_ = towing(to=(0, 20))
    (warning,) = warnings_of_a_bake()
    assert '"Car" cannot reverse with a trailer' in warning
    assert max(rig["reversing"] for _ in instants(1)) == 0


def test_it_is_saved_cleared_and_baked_alike_again(tmp_path):
    floor()
    towing(path=curve(CORNER))
    rest, names = everything(), census()
    bake()
    baked = everything()
    reopen(tmp_path / "shot.blend").frame_set(150)
    bake()
    assert np.allclose(everything(), baked, atol=1e-4)
    clear()
    assert np.allclose(everything(), rest, atol=1e-5)
    assert census() == names


def test_a_retake_in_a_bend_goes_on_from_how_it_stands():
    last(14)
    floor()
    rig, trailer, (*_, tyre) = towing(path=curve(CORNER))
    bake()
    before = track(tyre, per_frame=1)
    rig.obstacle_avoid.speed = 5.0
    bake(from_frame=130)
    after = track(tyre, per_frame=1)
    assert np.allclose(after[:130], before[:130], atol=0.005)
    assert np.linalg.norm(np.diff(after[120:150], 2, axis=0), axis=1).max() < 0.02
    assert hitch_drift(rig, trailer) < 0.02
    assert sideways_slip(tyre) < 0.02


@pytest.mark.parametrize("is_locked", [False, True])
def test_others_keep_clear_of_it(is_locked):
    last(12)
    floor()
    rig, _, (caravan, *_) = towing(to=(0, -40), speed=2.0, priority=1)
    bake()
    rig.obstacle_avoid.lock_bake = is_locked
    walkers = [agent((-4, y), 0, (4, y)) for y in (-1, 2, 4)]
    assert {own["contact_frame"] for own in bake().values()} == {None}
    assert not any(is_touching(caravan, own) for own in walkers)


def test_a_copy_has_a_hitch_of_its_own():
    rig, trailer, _ = towing()
    copy = duplicate([rig, *rig.children_recursive], bpy.context.scene.collection)
    (other,) = (own for own in copy.children if own.type == "ARMATURE")
    assert other.obstacle_avoid.hitch.parent == other != trailer


def test_refitting_either_leaves_the_other_alone():
    rig, trailer, (caravan, _, *tyres) = towing()
    for obj in (rig, caravan):
        select(obj)
        ops.refit_wheels()
    assert [len(own.obstacle_avoid.wheels) for own in (rig, trailer)] == [4, 2]
    assert {own.parent for own in tyres} == {trailer}
    assert make_car([rig]) == rig


def test_the_overlay_boxes_it_where_it_is(scene):
    floor()
    rig, _, (caravan, *_) = towing(path=curve(CORNER))
    bake()
    scene.frame_set(140)
    drawn = np.concatenate([own for parts in at_rest(scene, [rig]).segments.values() for own in parts])
    corners = vertices(caravan)
    rear_top = corners[(corners[:, 2] > 2) & (np.array([v.co.y for v in caravan.data.vertices]) > 7)]
    assert np.linalg.norm(rear_top[:, None] - drawn, axis=2).min(axis=1).max() < 0.01


@pytest.mark.parametrize(("place", "text"), [((6, 0, 0), "not behind"), ((0, -16, 0), "not behind"), (None, "Only")])
def test_what_cannot_be_hitched_is_refused(place, text):
    rig, parts = make_car(car_parts()), trailer_parts() if place else []
    for obj in parts:
        obj.location = np.add(obj.location, place)
    select(rig, *parts)
    before = census()
    with pytest.raises(RuntimeError, match=text):
        ops.make_trailer()
    assert census() == before


def test_a_hitch_that_is_moved_off_the_car_is_an_error():
    _, trailer, _ = towing()
    trailer.obstacle_avoid.hitch.location.x += 3
    with pytest.raises(SetupError, match='"Trailer" is not hitched behind "Car"'):
        bake()


def test_start_here_leaves_it_bent_as_it_is(scene):
    floor()
    rig, *_ = towing(path=curve(CORNER))
    bake()
    scene.frame_set(140)
    shown = vertices(*shown_meshes()[1:3])
    select(rig)
    ops.start_here()
    assert np.allclose(vertices(*shown_meshes()[1:3]), shown, atol=0.01)
    bake()
    scene.frame_set(1)
    assert np.allclose(vertices(*shown_meshes()[1:3]), shown, atol=0.01)


def test_a_short_wide_one_that_is_rigged_is_baked():
    rig, tyres = make_car(car_parts()), [add("Tyre", tyre_data(), (x, 3.3, 0.35)) for x in (-1.2, 1.2)]
    make_trailer(configure(rig, (0, -20)), [add("Harrow", box_data((-1, 2.4, 0.4), (1, 3.8, 0.6))), *tyres])
    assert bake()["Car"]["status"] == "arrived"


def test_a_hidden_one_is_warned_of():
    _, _, parts = towing(to=(0, -20))
    for obj in parts:
        obj.hide_viewport = True
    assert ['"Trailer" is hidden' in own for own in warnings_of_a_bake()] == [True]


def test_what_would_break_it_is_refused():
    rig, _, (*_, tyre) = towing(to=(0, -20))
    with pytest.raises(RuntimeError, match="in front"):
        ops.flip_direction()
    rig.obstacle_avoid.wheels[0].object = tyre
    with pytest.raises(RuntimeError, match="not a part of that"):
        ops.refit_wheels()
    assert bake()["Car"]["status"] == "arrived"
    rig.scale.y = 1.3
    with pytest.raises(SetupError, match="shear"):
        bake()


@settings(max_examples=6)
@given(st.floats(0.1, 0.9), st.floats(0.7, 1.2), st.sampled_from([1, -1]))
@example(0.6, 0.8, 1)
@example(0.1, 1.0, -1)
def test_a_short_drawbar_limits_the_bend_and_one_too_short_for_that_is_warned_of(drawbar, half_width, side):
    fresh_scene(20)
    floor()
    body, *wheels = car_parts()
    rig, front = make_car([body, *wheels]), 2.3 + drawbar
    caravan = add("Caravan", box_data((-half_width, front, 0.5), (half_width, front + 4, 2.4)))
    tyres = [add("Tyre", tyre_data(), (x * half_width, front + 2.2, 0.35)) for x in (-1, 1)]
    make_trailer(rig, [caravan, add("Drawbar", box_data((-0.04, 2.3, 0.3), (0.04, front, 0.4))), *tyres])
    configure(rig, (8 * side, 12))
    is_warned = any("swings into" in own for own in warnings_of_a_bake())
    assert np.linalg.norm(track(body)[-1, :2] - (8 * side, 12)) < 1
    assert is_warned or not is_touching(caravan, body)
    assert not is_warned or drawbar < 0.6


def test_an_unhitched_one_stands_still_after_the_next_bake():
    floor()
    _, trailer, (caravan, *_) = towing(path=curve(CORNER))
    bake()
    select(trailer)
    bpy.ops.object.parent_clear(type="CLEAR_KEEP_TRANSFORM")
    assert not warnings_of_a_bake()
    assert np.ptp(track(caravan), axis=0).max() < 1e-5
