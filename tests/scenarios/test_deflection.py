import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, distances, headings, length, speeds
from scenario import Scenario, circle, placement, triangles


def final_heading(scenario, walker):
    return (headings(scenario.matrices(walker))[-1] + 180) % 360 - 180


def turns_of(scenario, walker):
    """Degrees per frame."""
    return np.diff(np.unwrap(headings(scenario.matrices(walker, per_frame=1)), period=360))


def reversals_in(turns):
    return np.count_nonzero(np.diff(np.sign(turns[np.abs(turns) > 0.5])))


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
def test_the_rule(scenario, corners, heading):
    scenario.floor()
    obstacle, walker = scenario.wall(*corners), scenario.agent()
    scenario.run()
    assert abs(math.remainder(final_heading(scenario, walker) - heading, 360)) < 6
    assert capsule_gap(scenario.track(walker), triangles(obstacle)) > 0


@pytest.mark.parametrize("seed", range(12))
def test_an_agent_with_no_goal_does_not_zigzag_into_a_corner(seed):
    """Each wall would deflect it toward the other."""
    scenario, random = Scenario(5), np.random.default_rng(seed)
    scenario.floor()
    half = random.uniform(3, 7)
    scenario.wall((-1, half), (5, 0), (-1, -half))
    walker = scenario.agent((0, random.uniform(-1, 1)), speed=random.uniform(1.4, 2.5), radius=random.uniform(0.2, 0.4))
    scenario.run()
    assert reversals_in(turns_of(scenario, walker)) <= 3
    assert scenario.track(walker)[-1, 0] < 3


@pytest.mark.parametrize("degrees", [0, 100, 230])
def test_an_agent_with_no_goal_does_not_shake_its_head_between_two_dead_ends(degrees):
    scenario = Scenario(12)
    scenario.floor()
    scenario.wall((-2.2, -0.45), (2.2, -0.45), (2.2, 0.45), (-2.2, 0.45), (-2.2, -0.45))
    walker = scenario.agent(heading=90, speed=2.4)
    scenario.turn(degrees)
    scenario.run()
    turns = turns_of(scenario, walker)
    assert np.abs(turns).sum() > 360
    assert reversals_in(turns) < 25


@pytest.mark.parametrize("heading", [5, 20, 100, 200])
def test_an_agent_with_no_goal_keeps_going_in_a_room_that_it_can_see_across(heading):
    scenario = Scenario(8)
    scenario.floor()
    scenario.wall((-20, -15), (20, -12), (22, 15), (-18, 13), (-20, -15))
    scenario.agent(heading=heading, speed=10, acceleration=15)
    assert scenario.run()["Agent"]["distance"] > 55


@pytest.mark.parametrize("degrees", [45, 60, 80])
def test_a_flyer_with_no_goal_goes_on_after_a_steep_deflection(scenario, degrees):
    scenario.box(-15, -15, 15, 15, top=10)
    top = 2 + 10 / math.tan(math.radians(degrees))
    scenario.mesh([(2, -15, 0), (2, 15, 0), (top, 15, 10), (top, -15, 10)], [range(4)])
    scenario.agent((-4, 0, 2), movement="FLY", height=0.6, speed=4)
    assert scenario.run()["Agent"]["distance"] > 28


@pytest.mark.parametrize("seed", range(6))
def test_a_deflected_agent_slows_for_what_its_new_heading_leads_into(seed):
    """Its cast goes toward the goal, through the wall, and so never meets the screen."""
    scenario, random = Scenario(7, 50), np.random.default_rng(seed)
    scenario.floor()
    scenario.wall((-3, 2), (30, 2))
    scenario.wall(((x := random.uniform(4, 6)), 0.9), (x + random.uniform(-0.5, 0.5), -3))
    walker = scenario.agent(to=(14, 40), speed=2.4, use_planning=False)
    scenario.run()
    feet = scenario.track(walker, per_frame=1)
    assert feet[:, 0].max() > x - 2
    assert np.linalg.norm(np.diff(feet[::3], 2, axis=0), axis=1).max() * (50 / 3) ** 2 < 15


@pytest.mark.parametrize("degrees", [37, 90, 215])
def test_a_rotated_scene_gives_the_rotated_result(degrees):
    def run(turn):
        scenario = Scenario(9)
        scenario.floor()
        scenario.wall((3, -4), (9, 5))
        scenario.box(9, -3, 10, 9)
        walker = scenario.agent(use_planning=False)
        rotation = scenario.turn(turn)
        scenario.run()
        return scenario.track(walker) @ rotation

    plain = run(0)
    assert np.abs(plain[:, 1]).max() > 2
    assert np.abs(run(degrees) - plain).max() < 0.02


@settings(max_examples=12)
@given(
    st.integers(0, 10**6),
    st.sampled_from([0.5, 1.4, 6.0, 40.0]),
    st.sampled_from([4, 12, 24, 60]),
    st.sampled_from(["WALK", "FLY"]),
)
def test_nothing_is_entered_at_any_speed_or_frame_rate(seed, speed, fps, movement):
    scenario = Scenario(5, fps)
    random = np.random.default_rng(seed)
    scenario.floor()
    spots = [spot for spot in random.uniform(-5, 5, (6, 2)) if np.hypot(*spot) > 1.2]
    obstacles = [
        scenario.wall((-6, -6), (6, -5), (7, 6), (-5, 6), (-6, -6)),
        *(scenario.post(*spot, random.choice([0.005, 0.4])) for spot in spots),
    ]
    walker = scenario.agent((0, 0, 0.2 * (movement == "FLY")), random.uniform(0, 360), speed=speed, movement=movement)
    scenario.run()
    feet = scenario.track(walker, per_frame=1)
    assert capsule_gap(feet, triangles(*obstacles)) > 0
    assert length(feet) > min(speed, 2)


def test_an_agent_turns_smoothly_and_comes_to_rest_at_its_target(scenario):
    scenario.last(14)
    scenario.floor()
    pillar, walker = scenario.post(5, 0.1, 0.6), scenario.agent(to=(10, 0), use_planning=False)
    result = scenario.run()["Agent"]
    poses = scenario.matrices(walker, per_frame=1)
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
def test_a_fast_flyer_does_not_dither_before_a_wall(scenario, degrees):
    scenario.last(12)
    turn = placement(degrees=degrees)
    scenario.box(7, -3, 9, 2.5, top=8).matrix = turn
    flyer = scenario.agent(
        (0, 0, 2), degrees, turn[:3, :3] @ (18, 0, 5), height=0.6, speed=3, movement="FLY", use_planning=False
    )
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert np.abs(np.diff(headings(scenario.matrices(flyer)))).sum() < 120


def test_feet_follow_hills(scenario):
    ground = scenario.terrain(lambda x, y: math.sin(x / 2) * math.cos(y), np.arange(-2, 16.0), np.arange(-3, 4.0))
    walker = scenario.agent(to=(10, 1))
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert distances(scenario.track(walker), triangles(ground)).max() < 0.02


@pytest.mark.parametrize("drop", [0.4, None])
def test_a_ledge_is_not_walked_off(scenario, drop):
    scenario.box(-3, -3, 3, 3, top=0, bottom=-1)
    if drop:
        scenario.floor(z=-drop)
    walker = scenario.agent(heading=25, step_height=0.2)
    scenario.run()
    feet = scenario.track(walker)
    assert np.abs(feet[:, :2]).max() <= 3
    assert length(feet) > 9


@pytest.mark.parametrize(("role", "top"), [("AUTO", 0.15), ("OBSTACLE", 0.0)])
def test_a_low_box_is_stepped_on_unless_it_is_an_obstacle(scenario, role, top):
    scenario.floor()
    scenario.box(3, -1, 5, 1.3, top=0.15).role = role
    walker = scenario.agent(to=(8, 0), use_planning=False)
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert scenario.track(walker)[:, 2].max() == pytest.approx(top, abs=0.01)


@pytest.mark.parametrize("heights", [(1.0, 1.0), (3.0, 0.5)], ids=["table top", "sloping ceiling"])
def test_a_gentle_sheet_blocks_the_body(scenario, heights):
    scenario.floor()
    sheet = scenario.mesh([(x, y, z) for x, z in zip((2, 9), heights) for y in (-30, 30)], [(0, 1, 3, 2)], "Sheet")
    walker = scenario.agent()
    scenario.run()
    assert capsule_gap(scenario.track(walker), triangles(sheet)) > 0


def test_a_crack_between_floors_is_walked_over(scenario):
    scenario.box(-2, -2, 3, 2, top=0, bottom=-1)
    scenario.box(3.05, -2, 9, 2, top=0, bottom=-1)
    scenario.agent(to=(7, 0), use_planning=False)
    assert scenario.run()["Agent"]["status"] == "arrived"


def test_with_no_ground_the_height_is_kept(scenario):
    walker = scenario.agent((0, 0, 7), to=(5, 0))
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert np.allclose(scenario.track(walker)[:, 2], 7)


def test_a_cyclic_path_is_lapped(scenario):
    scenario.last(25)
    scenario.floor()
    walker = scenario.agent((2, 0), 90, path=circle((0, 0), 2))
    assert scenario.run()["Agent"]["status"] == "moving"
    feet = scenario.track(walker)
    assert np.abs(np.hypot(feet[:, 0], feet[:, 1]) - 2).max() < 0.15
    assert np.unwrap(np.arctan2(feet[:, 1], feet[:, 0]))[-1] > 2 * math.tau


def test_a_trapped_agent_is_reported_blocked(scenario):
    scenario.last(20)
    scenario.floor()
    scenario.wall((-2, -2), (2, -2), (2, 2), (-2, 2), (-2, -2))
    scenario.agent(to=(9, 0), use_planning=False)
    result = scenario.run()["Agent"]
    assert result["status"] == "blocked"
    assert result["stuck_frame"] < 200


def test_a_beetle_behaves_like_a_person():
    def run(scale):
        scenario = Scenario(12)
        scenario.floor(50 * scale)
        scenario.box(*np.multiply((4, -1, 5, 1.3, 2.5), scale))
        walker = scenario.agent(to=(9 * scale, 0), radius=0.3 * scale, height=1.8 * scale, use_planning=False)
        scenario.run()
        return scenario.track(walker) / scale

    assert np.abs(run(0.01) - run(1)).max() < 0.1
