import math

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, curve, floor, fresh_scene, last, mesh_data, post, terrain, wall
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Matrix, Vector
from measuring import capsule_gap, distances, headings, length, matrices, speeds, track, triangles

from obstacle_avoid.sim.agents.deflection import along_surface


def final_heading(walker):
    return (headings(matrices(walker))[-1] + 180) % 360 - 180


@given(st.floats(-3.14, 3.14), st.floats(0.1, 1.5))
def test_the_new_heading_is_the_old_one_projected(yaw, incidence):
    normal, heading = (Vector((math.cos(a), math.sin(a), 0)) for a in (yaw, yaw + math.pi - incidence))
    assert (along_surface(heading, normal) - normal.cross(heading.cross(normal)).normalized()).length < 1e-5


@given(st.floats(-3.14, 3.14), st.floats(-0.05, 0.05))
def test_head_on_is_a_right_turn(yaw, skew):
    heading, normal = (Vector((math.cos(a), math.sin(a), 0)) for a in (yaw, yaw + math.pi + skew))
    assert heading.cross(along_surface(heading, normal)).z < -0.99


def test_straight_up_into_a_ceiling_has_a_way_too():
    assert along_surface(Vector((0, 0, 1)), Vector((0, 0, -1))).xy.length == pytest.approx(1)


@pytest.mark.parametrize(
    ("corners", "heading"),
    [
        ([(0, -4), (30, 26)], 45),
        ([(4, -30), (4, 30)], -90),
        ([(-5, -0.5), (4, -0.5), (4, 30)], 90),
        ([(-3, 0.4), (4, 0.4), (4, -0.4), (-3, -0.4)], 180),
    ],
    ids=["glancing", "head-on", "right side shut", "both sides shut"],
)
def test_the_rule(corners, heading):
    floor()
    obstacle, walker = wall(*corners), agent()
    bake()
    assert abs(math.remainder(final_heading(walker) - heading, 360)) < 6
    assert capsule_gap(track(walker), triangles(obstacle)) > 0


@pytest.mark.parametrize("degrees", [37, 90, 215])
def test_a_rotated_scene_gives_the_rotated_result(degrees):
    def run(turn):
        scene = fresh_scene(9)
        floor()
        wall((3, -4), (9, 5))
        box(9, -3, 10, 9)
        walker = agent(use_planning=False)
        bpy.context.view_layer.update()
        for obj in scene.objects:
            obj.matrix_world = turn @ obj.matrix_world
        bake()
        return track(walker) @ np.array(turn.to_3x3())

    plain = run(Matrix.Identity(4))
    assert np.abs(plain[:, 1]).max() > 2
    assert np.abs(run(Matrix.Rotation(math.radians(degrees), 4, "Z")) - plain).max() < 0.02


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from([0.5, 1.4, 6.0, 40.0]),
    st.sampled_from([4, 12, 24, 60]),
    st.sampled_from(["WALK", "FLY"]),
)
def test_nothing_is_entered_at_any_speed_or_frame_rate(seed, speed, fps, movement):
    fresh_scene(5, fps)
    random = np.random.default_rng(seed)
    floor()
    spots = [spot for spot in random.uniform(-5, 5, (6, 2)) if np.hypot(*spot) > 1.2]
    obstacles = [
        wall((-6, -6), (6, -5), (7, 6), (-5, 6), (-6, -6)),
        *(post(*spot, random.choice([0.005, 0.4])) for spot in spots),
    ]
    walker = agent((0, 0, 0.2 * (movement == "FLY")), random.uniform(0, 360), speed=speed, movement=movement)
    bake()
    feet = track(walker, per_frame=1)
    assert capsule_gap(feet, triangles(*obstacles)) > 0
    assert length(feet) > min(speed, 2)


def test_an_agent_turns_smoothly_and_comes_to_rest_at_its_target():
    last(14)
    floor()
    pillar, walker = post(5, 0.1, 0.6), agent(to=(10, 0), use_planning=False)
    result = bake()["Agent"]
    poses = matrices(walker, per_frame=1)
    feet, speed = poses[:, :3, 3], speeds(poses[:, :3, 3], 1)
    assert result["status"] == "arrived"
    assert math.dist(feet[-1], (10, 0, 0)) < 0.1
    assert np.ptp(feet[result["arrival_frame"] + 24 :], axis=0).max() == 0
    assert np.abs(np.diff(headings(poses))).max() * 24 < 275
    assert speed.max() < 1.45
    assert np.abs(speed[6:] - speed[:-6]).max() * 4 < 3.5
    assert result["distance"] == pytest.approx(length(feet), rel=0.01)
    assert result["least_clearance"] == pytest.approx(capsule_gap(feet, triangles(pillar)), abs=0.04)


@pytest.mark.parametrize("degrees", [0, 71, 145, 219])
def test_a_fast_flyer_does_not_dither_before_a_wall(degrees):
    last(12)
    turn = Matrix.Rotation(math.radians(degrees), 4, "Z")
    box(7, -3, 9, 2.5, top=8).matrix_world = turn
    flyer = agent(
        (0, 0, 2), degrees, turn @ Vector((18, 0, 5)), height=0.6, speed=3, movement="FLY", use_planning=False
    )
    assert bake()["Agent"]["status"] == "arrived"
    assert np.abs(np.diff(headings(matrices(flyer)))).sum() < 120


def test_feet_follow_hills():
    ground = terrain(lambda x, y: math.sin(x / 2) * math.cos(y), np.arange(-2, 16.0), np.arange(-3, 4.0))
    walker = agent(to=(10, 1))
    assert bake()["Agent"]["status"] == "arrived"
    assert distances(track(walker), triangles(ground)).max() < 0.02


@pytest.mark.parametrize("drop", [0.4, None])
def test_a_ledge_is_not_walked_off(drop):
    box(-3, -3, 3, 3, top=0, bottom=-1)
    if drop:
        floor(z=-drop)
    walker = agent(heading=25, step_height=0.2)
    bake()
    feet = track(walker)
    assert np.abs(feet[:, :2]).max() <= 3
    assert length(feet) > 9


@pytest.mark.parametrize(("role", "top"), [("AUTO", 0.15), ("OBSTACLE", 0.0)])
def test_a_low_box_is_stepped_on_unless_it_is_an_obstacle(role, top):
    floor()
    box(3, -1, 5, 1.3, top=0.15).obstacle_avoid.role = role
    walker = agent(to=(8, 0), use_planning=False)
    assert bake()["Agent"]["status"] == "arrived"
    assert track(walker)[:, 2].max() == pytest.approx(top, abs=0.01)


@pytest.mark.parametrize("heights", [(1.0, 1.0), (3.0, 0.5)], ids=["table top", "sloping ceiling"])
def test_a_gentle_sheet_blocks_the_body(heights):
    floor()
    sheet = add("Sheet", mesh_data([(x, y, z) for x, z in zip((2, 9), heights) for y in (-30, 30)], [(0, 1, 3, 2)]))
    walker = agent()
    bake()
    assert capsule_gap(track(walker), triangles(sheet)) > 0


def test_a_crack_between_floors_is_walked_over():
    box(-2, -2, 3, 2, top=0, bottom=-1)
    box(3.05, -2, 9, 2, top=0, bottom=-1)
    agent(to=(7, 0), use_planning=False)
    assert bake()["Agent"]["status"] == "arrived"


def test_with_no_ground_the_height_is_kept():
    walker = agent((0, 0, 7), to=(5, 0))
    assert bake()["Agent"]["status"] == "arrived"
    assert np.allclose(track(walker)[:, 2], 7)


def test_a_cyclic_path_is_lapped():
    last(25)
    floor()
    ring = [(2 * math.cos(a), 2 * math.sin(a)) for a in np.arange(12) * math.tau / 12]
    walker = agent((2, 0), 90, path=curve(ring, "BEZIER", cyclic=True))
    assert bake()["Agent"]["status"] == "moving"
    feet = track(walker)
    assert np.abs(np.hypot(feet[:, 0], feet[:, 1]) - 2).max() < 0.15
    assert np.unwrap(np.arctan2(feet[:, 1], feet[:, 0]))[-1] > 2 * math.tau


def test_a_trapped_agent_is_reported_blocked():
    last(20)
    floor()
    wall((-2, -2), (2, -2), (2, 2), (-2, 2), (-2, -2))
    agent(to=(9, 0), use_planning=False)
    result = bake()["Agent"]
    assert result["status"] == "blocked"
    assert result["stuck_frame"] < 200


def test_a_beetle_behaves_like_a_person():
    def run(scale):
        fresh_scene(12)
        floor(50 * scale)
        box(*np.multiply((4, -1, 5, 1.3, 2.5), scale))
        walker = agent(to=(9 * scale, 0), radius=0.3 * scale, height=1.8 * scale, use_planning=False)
        bake()
        return track(walker) / scale

    assert np.abs(run(0.01) - run(1)).max() < 0.1
