"""The settings here are the ones that the manual gives."""

import bpy
import numpy as np
import pytest
from building import bake, busy_shot, car_parts, configure, fresh_scene, last, make_car, select
from figures import walker
from playback import shown_meshes, vertices

import obstacle_avoid

FORMATS = {
    "glb": (
        lambda path: bpy.ops.export_scene.gltf(filepath=path, export_animation_mode="ACTIVE_ACTIONS"),
        lambda path: bpy.ops.import_scene.gltf(filepath=path),
    ),
    "fbx": (
        lambda path: bpy.ops.export_scene.fbx(
            filepath=path, bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0
        ),
        lambda path: bpy.ops.import_scene.fbx(filepath=path, anim_offset=0),
    ),
    "usdc": (
        lambda path: bpy.ops.wm.usd_export(filepath=path, export_animation=True, export_armatures=False),
        lambda path: bpy.ops.wm.usd_import(filepath=path),
    ),
    "abc": (
        lambda path: bpy.ops.wm.alembic_export(filepath=path, as_background_job=False),
        lambda path: bpy.ops.wm.alembic_import(filepath=path, as_background_job=False),
    ),
    "blend": (
        lambda path: bpy.ops.wm.save_as_mainfile(filepath=path),
        lambda path: bpy.ops.wm.open_mainfile(filepath=path),
    ),
}


def points_on(frame):
    bpy.context.scene.frame_set(frame)
    return vertices(*shown_meshes())


@pytest.mark.parametrize("suffix", FORMATS)
def test_a_bake_survives_the_round_trip_without_the_add_on(suffix, tmp_path):
    export, load = FORMATS[suffix]
    busy_shot()
    body, *wheels = car_parts()
    select(*wheels)
    bpy.ops.object.join()  # so that these wheels are skinned, and not parented
    configure(make_car([body, wheels[0]]), to=(-9, -30)).location.x = -5
    bake()
    expected = {frame: points_on(frame) for frame in (1, 60, 97, 180)}
    export(str(tmp_path / f"shot.{suffix}"))
    obstacle_avoid.unregister()
    fresh_scene()
    load(str(tmp_path / f"shot.{suffix}"))
    for frame, points in expected.items():
        assert np.linalg.norm(points[:, None] - points_on(frame), axis=2).min(axis=1).max() < 0.005


@pytest.mark.parametrize("output", ["KEYS", "STRIPS"])
@pytest.mark.parametrize("suffix", FORMATS)
def test_a_character_survives_it_too(suffix, output, tmp_path):
    (export, load), path = FORMATS[suffix], str(tmp_path / f"shot.{suffix}")
    last(3)
    configure(walker().rig, (9, 2), cycle_output=output)
    bake()
    expected = {frame: points_on(frame) for frame in (1, 30, 47, 60)}
    if (suffix, output) == ("glb", "STRIPS"):
        bpy.ops.export_scene.gltf(filepath=path, export_animation_mode="SCENE", export_anim_scene_split_object=False)
    else:
        export(path)
    obstacle_avoid.unregister()
    fresh_scene()
    load(path)
    for frame, points in expected.items():
        assert np.linalg.norm(points[:, None] - points_on(frame), axis=2).min(axis=1).max() < 0.005


@pytest.mark.parametrize("suffix", ["abc", "usdc"])
def test_wheels_in_one_mesh_stay_round_between_frames(suffix, tmp_path):
    path, scene = str(tmp_path / f"shot.{suffix}"), bpy.context.scene
    last(1)
    body, *wheels = car_parts()
    select(*wheels)
    bpy.ops.object.join()
    configure(make_car([body, wheels[0]]), speed=10.0, start_speed=10.0)
    bake()
    scene.frame_set(12, subframe=0.4)
    expected = vertices(*shown_meshes())
    if suffix == "abc":
        bpy.ops.wm.alembic_export(filepath=path, as_background_job=False, xsamples=4, gsamples=4)
    else:
        bpy.ops.wm.usd_export(filepath=path, export_animation=True, export_armatures=True)
    fresh_scene()
    FORMATS[suffix][1](path)
    if suffix == "abc":
        bpy.data.objects["Wheel_FL"].modifiers[0].use_vertex_interpolation = True
    bpy.context.scene.frame_set(12, subframe=0.4)
    assert np.linalg.norm(expected[:, None] - vertices(*shown_meshes()), axis=2).min(axis=1).max() < 0.005
