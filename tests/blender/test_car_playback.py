"""What a baked car's rig shows: wheels, body, lights and warnings."""

import math

import bpy
import numpy as np
import pytest
from building import add, bake, box, car, curve, floor, key, last, post, select, terrain, wall
from measuring import car_gap, distances, headings, speeds
from playback import instants, matrices, track, triangles

import obstacle_avoid
from obstacle_avoid.ui.panels import road_speed


def wheels():
    return [bpy.data.objects[f"Wheel.{name}"] for name in ("FL", "FR", "RL", "RR")]


def test_speed_can_be_keyed_to_a_stop_and_a_restart_and_is_baked_for_lights():
    last(14)
    floor()
    rig = car(path=curve([(0, 0), (150, 0)]))
    key(rig.obstacle_avoid, "speed", (80, 8.0), (81, 0.0), (180, 0.0), (181, 6.0))
    assert bake()["Car"]["status"] == "moving"
    speed = speeds(track(rig, per_frame=1), 1)
    assert speed[[78, 170, 300]] == pytest.approx((8, 0, 6), abs=0.05)
    lights = np.array([(rig["speed"], rig["braking"], rig["reversing"]) for _ in instants(1)])
    assert lights[1:, 0] == pytest.approx(speed, abs=0.35)
    assert lights[90, 1] > 0.9
    assert lights[[40, 300], 1].max() < 0.03
    assert not lights[:, 2].any()


def test_a_turn_in_a_narrow_street_reverses():
    last(35)
    floor()
    walls, rig = wall((-40, 3.5), (5, 3.5), (5, -3.5), (-40, -3.5)), car(to=(-25, 0))
    assert bake()["Car"]["status"] == "arrived"
    poses = matrices(rig)
    assert abs(headings(poses)[-1]) == pytest.approx(180, abs=15)
    assert car_gap(poses, triangles(walls)) > 0
    assert any(rig["reversing"] for _ in instants(1))


def test_every_wheel_keeps_to_rough_ground_and_climbs_a_kerb():
    last(12)
    ground = terrain(
        lambda x, y: 0.15 * math.sin(x / 2) * math.sin(y) * (x < 18), np.arange(-5, 50.0), np.arange(-4, 5.0)
    )
    kerb = box(25, 0, 45, 4, top=0.12)
    car(path=curve([(0, 0), (38, 0)]), speed=5.0)
    assert bake()["Car"]["status"] == "arrived"
    hubs = track(*wheels(), per_frame=1)
    assert np.abs(distances(hubs.reshape(-1, 3), triangles(ground, kerb)) - 0.35).max() < 0.04
    assert hubs[:, -1, 2] == pytest.approx((0.47, 0.35, 0.47, 0.35), abs=0.01)


def test_the_body_leans_out_of_a_bend_dips_under_braking_and_settles():
    last(16)
    floor()
    rig = car(path=curve([(0, 0), (30, 0), (30, 35)]))
    bake()
    root, body = matrices(rig, bpy.data.objects["Body"], per_frame=1)
    up = np.einsum("nji,nj->ni", root[:, :3, :3], body[:, :3, 2])  # the body's up, in the rig's space
    turning, slowing = np.diff(headings(root)).argmax(), np.diff(speeds(root[::4, :3, 3])).argmin() * 4
    assert up[turning, 0] < -0.01
    assert up[slowing + 6, 1] < -0.003
    assert np.abs(up[-24:, :2]).max() < 1e-3


def test_fast_wheels_get_a_warning_that_says_what_to_do(scene):
    last(1)
    car(speed=35.0, start_speed=35.0)
    (warning,) = obstacle_avoid.bake(scene).warnings
    assert '"Car"' in warning
    assert "32 fps" in warning
    scene.render.fps = 32
    assert obstacle_avoid.bake(scene).warnings == []


def test_road_speed_follows_the_units(scene):
    assert road_speed(scene, 10) == "36 km/h"
    scene.unit_settings.system, scene.unit_settings.scale_length = "IMPERIAL", 0.01
    assert road_speed(scene, 1000) == "22 mph"


def test_a_curve_from_the_bake_leads_a_follower_the_same_way_at_the_same_time():
    floor()
    post(20, 0.3, 0.7)
    rig = car(path=curve([(0, 0), (45, 0)]))
    bake()
    select(rig)
    bpy.ops.obstacle_avoid.curve_from_bake()
    follower = add("Follower")
    follower.constraints.new("FOLLOW_PATH").target = bpy.context.active_object
    driven, followed = track(rig, follower, per_frame=1)
    assert np.abs(driven - followed).max() < 0.02


def test_wheels_roll_true_and_steer_about_one_centre():
    floor()
    ring = [(12 * math.sin(a), 12 - 12 * math.cos(a)) for a in np.arange(24) * math.tau / 24]
    rig = car(path=curve(ring, "BEZIER", cyclic=True), speed=5.0)
    bake()
    body, *wheels = matrices(rig, *(bpy.data.objects[f"Wheel.{name}"] for name in ("FL", "FR", "RL", "RR")))
    for poses in wheels:
        axle, move = poses[1:, :3, 0], np.diff(poses[:, :3, 3], axis=0)
        spin = np.unwrap(np.arctan2(poses[:, 2, 1], poses[:, 2, 2]))
        assert (spin[-1] - spin[0]) * 0.35 == pytest.approx(np.linalg.norm(move, axis=1).sum(), rel=0.01)
        assert np.abs((move * axle).sum(axis=1)).sum() < 0.02 * np.linalg.norm(move, axis=1).sum()
    inner, outer = (math.acos(poses[-1, :3, 0] @ body[-1, :3, 0]) for poses in wheels[:2])
    assert 1 / math.tan(outer) - 1 / math.tan(inner) == pytest.approx(1.6 / 2.7, abs=0.03)
