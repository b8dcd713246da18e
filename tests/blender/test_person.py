"""Add Person."""

import bpy
import numpy as np
import pytest
from building import bake, box, configure, floor, fresh_scene, select
from playback import instants, vertices

import obstacle_avoid

ops = bpy.ops.obstacle_avoid


def person(at=(0, 0, 0), **settings):
    bpy.context.scene.cursor.location = at
    ops.add_person()
    rig = bpy.context.object
    rig.rotation_euler.z = np.pi / 2
    return configure(rig, **settings)


def soles_of(rig):
    """By frame and vertex."""
    (skin,) = rig.children
    is_sole = np.array([own.co.z for own in skin.data.vertices]) < 0.01
    return np.array([vertices(skin)[is_sole] for _ in instants(1)])


@pytest.mark.parametrize(
    ("fps", "speed", "runs"), [(24, 0.8, False), (24, 1.4, False), (60, 1.4, False), (30, 3.6, True)]
)
def test_it_walks_or_runs_without_sliding_or_sinking(fps, speed, runs):
    fresh_scene(4, fps)
    floor()
    rig = person(to=(30, 0), speed=speed, acceleration=4.0)
    assert obstacle_avoid.bake(bpy.context.scene).warnings == []
    soles = soles_of(rig)[fps:]
    is_down = np.maximum(soles[1:, :, 2], soles[:-1, :, 2]) < 0.012
    slides = np.where(is_down, np.linalg.norm(np.diff(soles[..., :2], axis=0), axis=2), np.inf).min(axis=1)
    assert slides[is_down.any(axis=1)].sum() < 0.03 * 3 * speed
    assert soles[..., 2].min() > -0.015
    assert (soles[..., 2].min(axis=1) > 0.03).any() == runs


def test_it_climbs_stairs_and_stands_on_both_feet():
    fresh_scene(12)
    floor()
    for step in range(6):
        box(2 + 0.29 * step, -1, 7, 1, 0.17 * (step + 1))
    rig = person(to=(5.5, 0, 1.02))
    assert bake()[rig.name]["status"] == "arrived"
    assert soles_of(rig)[-1, :, 2] == pytest.approx(1.02, abs=0.02)


def test_people_differ_but_share_their_data():
    people = [person((number, 0, 0)) for number in range(6)]
    skins = [own.children[0] for own in people]
    assert (len(bpy.data.meshes), len(bpy.data.armatures), len(bpy.data.actions)) == (1, 1, 4)
    assert len({tuple(slot.material.name for slot in own.material_slots) for own in skins}) == 6
    heights = [np.ptp(vertices(own)[:, 2]) for own in skins]
    assert 1.55 < min(heights) < max(heights) - 0.1 < 1.8
    assert [own.obstacle_avoid.height for own in people] == pytest.approx(heights, rel=0.01)
    for rig, skin in zip(people, skins):
        assert np.abs(vertices(skin)[:, :2] - rig.location[:2]).max() < rig.obstacle_avoid.radius


def test_it_follows_the_scenes_units(scene):
    scene.unit_settings.scale_length = 0.01
    settings = person().obstacle_avoid
    assert 155 < settings.height < 190
    assert 110 < settings.speed < 160


def test_find_clips_agrees_and_scattered_copies_keep_their_colours():
    floor()
    rig = person()
    settings = rig.obstacle_avoid
    chosen = settings.idle_action, settings.walk_action, settings.gaits[0].action
    settings.idle_action = settings.walk_action = None
    ops.find_clips()
    assert (settings.idle_action, settings.walk_action, settings.gaits[0].action) == chosen
    ops.scatter_agents(count=1)
    assert len({own.children[0].material_slots[2].material for own in (rig, bpy.context.object)} - {None}) == 1
    assert bpy.context.object.children[0].material_slots[2].material


@pytest.mark.parametrize("edit", ["apply scale", "rename a bone", "move a vertex", "unparent"])
def test_an_edit_to_one_is_not_passed_on_to_the_next(scene, edit):
    first = person()
    (skin,) = first.children
    if edit == "apply scale":
        first.scale *= 2
        select(first, skin)
        bpy.ops.object.transform_apply()
    elif edit == "rename a bone":
        first.data.bones["Hips"].name, scene.render.fps = "Pelvis", 30
    elif edit == "move a vertex":
        skin.data.vertices[0].co.z = 3
    else:
        skin.parent = None
    second = person((5, 0, 0))
    assert second.children[0].data != skin.data
    assert 1.55 < np.ptp(vertices(*second.children)[:, 2]) < 1.9


@pytest.mark.parametrize(("added", "baked"), [(24, 60), (60, 24)])
def test_it_keeps_its_cadence_when_the_frame_rate_changes(added, baked):
    scene = fresh_scene(4, added)
    floor()
    rig = person(to=(30, 0), start_speed=1.3, speed=1.3)
    scene.render.fps, scene.frame_end = baked, 4 * baked
    bake()
    soles = soles_of(rig)[..., 0]
    left_leads = soles[:, 0] > soles[:, soles.shape[1] // 2]
    assert 7 <= np.count_nonzero(np.diff(left_leads)) <= 9


def test_it_is_added_beside_a_small_thing_or_another_person_but_inside_a_room():
    box(-1, -1, 1, 1, 1, -1)
    box(-9, -9, 9, 9, 3, -1)
    xs = [person().location.x for _ in range(3)]
    assert 1.3 < xs[0] < xs[1] - 0.6 < xs[2] - 1.2 < 4
