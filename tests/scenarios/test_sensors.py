import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import car_gap, headings, speeds
from scenario import Scenario, curve, triangles


def on_a_road(scenario, **more):
    scenario.last(14)
    return scenario.car(path=curve([(0, 0), (60, 0)]), use_planning=False, **more)


@pytest.mark.parametrize("side", [1, -1])
def test_a_car_goes_round_a_block_and_comes_back(scenario, side):
    scenario.floor()
    block, rig = scenario.box(24, min(0.4 * side, 3 * side), 26, max(0.4 * side, 3 * side)), on_a_road(scenario)
    result = scenario.run()["Car"]
    poses = scenario.matrices(rig)
    offset = poses[:, 1, 3]
    assert result["status"] == "arrived"
    assert (offset * side).min() < -0.5
    assert (offset * side).max() < 0.2
    assert math.dist(poses[-1, :2, 3], (60, 0)) < 0.5
    assert result["least_clearance"] == pytest.approx(car_gap(poses, triangles(block)), abs=0.08)


def test_a_car_steers_away_from_the_corner_that_hits_first():
    """The guard alone gets round a wedge too, but by the right whichever way it points."""
    for side in (1, -1):
        scenario = Scenario()
        scenario.floor()
        wedge = scenario.prism([(24, side), (26, -2 * side), (27, -2 * side), (27, side)], 0, 2.5, "Wedge")
        rig = on_a_road(scenario)
        assert scenario.run()["Car"]["status"] == "arrived"
        poses = scenario.matrices(rig)
        assert poses[(poses[:, 0, 3] > 26).argmax(), 1, 3] * side < -2.9
        assert car_gap(poses, triangles(wedge)) > 0
        assert math.dist(poses[-1, :2, 3], (60, 0)) < 0.5


@pytest.mark.parametrize("degrees", [100, 250])
def test_a_rotated_scene_gives_the_rotated_result(degrees):
    def run(turn):
        scenario = Scenario()
        scenario.floor()
        scenario.wall((24.8, -4), (25.2, 4))
        rig = on_a_road(scenario)
        rotation = scenario.turn(turn)
        scenario.run()
        return scenario.track(rig) @ rotation

    plain = run(0)
    assert plain[:, 1].max() > 4
    assert np.abs(run(degrees) - plain).max() < 0.05


@settings(max_examples=8)
@given(st.integers(0, 10**6), st.sampled_from([5.0, 12.0, 25.0]), st.sampled_from([12, 24, 50]), st.booleans())
def test_the_guard_keeps_the_footprint_off_everything(seed, speed, fps, planning):
    scenario = Scenario(8, fps)
    random = np.random.default_rng(seed)
    scenario.floor()
    posts = [
        scenario.post(x, y, random.choice([0.02, 0.5]), random.choice([0.4, 2.5]))
        for x, y in random.uniform((10, -4), (55, 4), (6, 2))
    ]
    rig = scenario.car(path=curve([(0, 0), (90, 0)]), speed=speed, use_planning=planning)
    scenario.run()
    poses = scenario.matrices(rig)
    assert car_gap(poses, triangles(*posts)) > 0
    assert poses[:, 0, 3].max() > 5
    assert (
        np.linalg.norm(np.diff(poses[:: fps // 2, :2, 3], 2, axis=0), axis=1).max() * (2 * fps / (fps // 2)) ** 2 < 11
    )


def test_a_hill_is_no_hit_and_hides_none(scenario):
    scenario.terrain(lambda x, y: 3 * math.exp(-(((x - 30) / 9) ** 2)), np.arange(-6, 70.0), [-12, 12])
    pillar, rig = scenario.post(27, 0.3, 0.5, top=5), on_a_road(scenario)
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig)
    swerves_at = poses[(np.abs(poses[:, 1, 3]) > 0.05).argmax(), 0, 3]
    assert 12 < swerves_at < 20
    assert car_gap(poses, triangles(pillar)) > 0


def test_a_blocked_car_backs_up_a_few_times_and_gives_up(scenario):
    scenario.floor()
    walls, rig = scenario.wall((-6, 2), (20, 2), (20, -2), (-6, -2)), on_a_road(scenario)
    scenario.last(45)
    assert scenario.run()["Car"]["status"] == "blocked"
    poses = scenario.matrices(rig, per_frame=1)
    reversing = np.diff(poses[::6, 0, 3]) < -0.02
    assert 1 <= np.sum(np.diff(reversing.astype(int)) == 1) <= 3
    assert np.ptp(poses[-48:], axis=0).max() == 0
    assert car_gap(poses, triangles(walls)) > 0


def test_the_limits_hold(scenario):
    scenario.last(20)
    scenario.floor()
    rig = scenario.car(
        path=curve([(0, 0), (50, 0), (50, 40)]), speed=15.0, acceleration=2.0, braking=3.0, cornering=2.5
    )
    scenario.run()
    poses = scenario.matrices(rig, per_frame=1)[::6]
    speed = speeds(poses[:, :3, 3], 1 / 6)
    assert np.diff(speed).max() * 4 < 2.1
    assert np.diff(speed).min() * 4 > -3.1
    assert np.abs(np.radians(np.diff(headings(poses))) * 4 * speed).max() < 3.0
