import itertools
import math

import bpy
import numpy as np
import pytest
from building import add, bake, box, car, curve, floor, fresh_scene, last, post, terrain, wall
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Matrix
from measuring import car_gap, headings, matrices, speeds, track, triangles

from obstacle_avoid.sim.vehicles.sensors import advise

# One digit per sensor, from the left angled to the right angled. "n" means that the centre's normal decides.
TABLE = """
00000 0     00001 -0.5  00010 -1   00011 -1   00100 n     00101 -0.5  00110 -1   00111 -1
01000 1     01001 0.5   01010 0    01011 0    01100 1     01101 0.5   01110 n    01111 n
10000 0.5   10001 0     10010 -0.5 10011 -0.5 10100 0.5   10101 n     10110 -0.5 10111 -0.5
11000 1     11001 0.5   11010 0    11011 0    11100 1     11101 0.5   11110 n    11111 n
"""
EXPECTED = dict(zip(TABLE.split()[::2], TABLE.split()[1::2]))


@pytest.mark.parametrize(
    "hits", list(itertools.product((False, True), repeat=5)), ids=lambda hits: "".join(str(int(h)) for h in hits)
)
@pytest.mark.parametrize("normal_points_left", [False, True])
def test_all_32_combinations(hits, normal_points_left):
    name = "".join(str(int(hit)) for hit in hits)
    advice = advise(*hits, normal_points_left)
    assert advice.m == ((-1 if normal_points_left else 1) if EXPECTED[name] == "n" else float(EXPECTED[name]))
    assert advice.is_blocked == (name[1:4] == "101")


def on_a_road(**more):
    last(14)
    return car(path=curve([(0, 0), (60, 0)]), use_planning=False, **more)


@pytest.mark.parametrize("side", [1, -1])
def test_a_car_steers_away_and_comes_back(side):
    floor()
    block, rig = box(24, min(0.4 * side, 3 * side), 26, max(0.4 * side, 3 * side)), on_a_road()
    result = bake()["Car"]
    poses = matrices(rig)
    offset = poses[:, 1, 3]
    assert result["status"] == "arrived"
    assert (offset * side).min() < -0.5
    assert (offset * side).max() < 0.2
    assert math.dist(poses[-1, :2, 3], (60, 0)) < 0.5
    assert result["least_clearance"] == pytest.approx(car_gap(poses, triangles(block)), abs=0.08)


@pytest.mark.parametrize("degrees", [100, 250])
def test_a_rotated_scene_gives_the_rotated_result(degrees):
    def run(turn):
        scene = fresh_scene()
        floor()
        wall((24.8, -4), (25.2, 4))
        rig = on_a_road()
        bpy.context.view_layer.update()
        for obj in [obj for obj in scene.objects if not obj.parent]:
            obj.matrix_world = turn @ obj.matrix_world
        bake()
        return track(rig) @ np.array(turn.to_3x3())

    plain = run(Matrix.Identity(4))
    assert plain[:, 1].max() > 4
    assert np.abs(run(Matrix.Rotation(math.radians(degrees), 4, "Z")) - plain).max() < 0.05


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([5.0, 12.0, 25.0]), st.sampled_from([12, 24, 50]), st.booleans())
def test_the_guard_keeps_the_footprint_off_everything(seed, speed, fps, planning):
    fresh_scene(8, fps)
    random = np.random.default_rng(seed)
    floor()
    posts = [
        post(x, y, random.choice([0.02, 0.5]), random.choice([0.4, 2.5]))
        for x, y in random.uniform((10, -4), (55, 4), (6, 2))
    ]
    rig = car(path=curve([(0, 0), (90, 0)]), speed=speed, use_planning=planning)
    bake()
    poses = matrices(rig)
    assert car_gap(poses, triangles(*posts)) > 0
    assert poses[:, 0, 3].max() > 5
    assert (
        np.linalg.norm(np.diff(poses[:: fps // 2, :2, 3], 2, axis=0), axis=1).max() * (2 * fps / (fps // 2)) ** 2 < 11
    )


def test_a_hill_is_no_hit_and_hides_none():
    terrain(lambda x, y: 3 * math.exp(-(((x - 30) / 9) ** 2)), np.arange(-6, 70.0), [-12, 12])
    pillar, rig = post(27, 0.3, 0.5, top=5), on_a_road()
    assert bake()["Car"]["status"] == "arrived"
    poses = matrices(rig)
    swerves_at = poses[(np.abs(poses[:, 1, 3]) > 0.05).argmax(), 0, 3]
    assert 12 < swerves_at < 20
    assert car_gap(poses, triangles(pillar)) > 0


def test_a_blocked_car_backs_up_a_few_times_and_gives_up():
    floor()
    walls, rig = wall((-6, 2), (20, 2), (20, -2), (-6, -2)), on_a_road()
    last(45)
    assert bake()["Car"]["status"] == "blocked"
    poses = matrices(rig, per_frame=1)
    reversing = np.diff(poses[::6, 0, 3]) < -0.02
    assert 1 <= np.sum(np.diff(reversing.astype(int)) == 1) <= 3
    assert np.ptp(poses[-48:], axis=0).max() == 0
    assert car_gap(poses, triangles(walls)) > 0


def test_waypoints_are_taken_in_natural_order():
    last(22)
    floor()
    parent, points = add("Waypoints"), [(10 * n, 4 * (n % 2)) for n in range(1, 12)]
    for number, point in enumerate(points, 1):
        add(f"Node {number}", at=point).parent = parent
    rig = car(path=parent, use_planning=False)
    assert bake()["Car"]["status"] == "arrived"
    assert (np.diff(track(rig)[:, 0]) > -1e-3).all()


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


def test_the_limits_hold():
    last(20)
    floor()
    rig = car(path=curve([(0, 0), (50, 0), (50, 40)]), speed=15.0, acceleration=2.0, braking=3.0, cornering=2.5)
    bake()
    poses = matrices(rig, per_frame=1)[::6]
    speed = speeds(poses[:, :3, 3], 1 / 6)
    assert np.diff(speed).max() * 4 < 2.1
    assert np.diff(speed).min() * 4 > -3.1
    assert np.abs(np.radians(np.diff(headings(poses))) * 4 * speed).max() < 3.0
