"""A closed path has no end, so the route along it is renewed on the way. That must not show."""

import math

import numpy as np
import pytest
from measuring import capsule_gap, car_gap, headings, speeds
from scenario import Scenario, circle, curve, triangles

SECONDS = 150
UNDER_WAY = slice(5 * 24, None)


def round_about(points):
    """The distance from the origin, and the laps made."""
    return np.hypot(points[:, 0], points[:, 1]), np.unwrap(np.arctan2(points[:, 1], points[:, 0])) / math.tau


def test_a_walker_laps_smoothly(scenario):
    scenario.last(SECONDS)
    scenario.floor()
    pillar, walker = scenario.post(-5.1, 0, 0.4), scenario.agent((5, 0), 90, path=circle((0, 0), 5))
    result = scenario.run()["Agent"]
    poses = scenario.matrices(walker, per_frame=1)
    feet, turning = poses[:, :3, 3], np.diff(headings(poses)) * 24
    (radii, laps), is_clear = round_about(feet), feet[:, 0] > 0
    is_cruising = is_clear[1:] & (np.arange(len(turning)) > UNDER_WAY.start)
    assert (result["status"], result["trouble_frames"]) == ("moving", [])
    assert laps[-1] > 0.9 * SECONDS * 1.4 / (5 * math.tau)
    assert (np.diff(laps[UNDER_WAY]) > 0).all()
    assert capsule_gap(feet, triangles(pillar)) > 0
    assert np.abs(radii[is_clear] - 5).max() < 0.15
    assert speeds(feet, 1)[UNDER_WAY].min() > 0.5 * 1.4
    assert np.abs(speeds(feet, 1)[is_cruising] - 1.4).max() < 0.05
    assert np.abs(turning[is_cruising] - math.degrees(1.4 / 5)).max() < 10


def test_a_car_laps_smoothly(scenario):
    scenario.last(SECONDS)
    scenario.floor()
    pillar, rig = scenario.post(-35.3, 0, 0.7), scenario.car((35, 0), 90, path=circle((0, 0), 35))
    result = scenario.run()["Car"]
    poses = scenario.matrices(rig, per_frame=1)
    points, turning = poses[:, :3, 3], np.diff(headings(poses)) * 24
    (radii, laps), is_clear = round_about(points), points[:, 0] > 0
    is_cruising = is_clear[1:] & (np.arange(len(turning)) > UNDER_WAY.start)
    assert (result["status"], result["trouble_frames"]) == ("moving", [])
    assert laps[-1] > 0.9 * SECONDS * 8 / (35 * math.tau)
    assert car_gap(poses, triangles(pillar)) > 0.3
    assert np.abs(radii[is_clear] - 35).max() < 0.3
    assert speeds(points, 1)[UNDER_WAY].min() > 0.8 * 8
    assert np.abs(speeds(points, 1)[is_cruising] - 8).max() < 0.1
    assert np.abs(turning[is_cruising] - math.degrees(8 / 35)).max() < 3


@pytest.mark.parametrize("start", [8, 14, 20, 26])
def test_a_long_obstacle_anywhere_on_a_lap_is_walked_round(start):
    scenario = Scenario(45)
    scenario.floor()
    scenario.box(start, -2, start + 18, 2)
    walker = scenario.agent(path=curve([(0, 0), (50, 0), (50, 20), (0, 20)], cyclic=True))
    assert scenario.run()["Agent"]["status"] == "moving"
    assert scenario.track(walker)[-1, 1] > 4


def test_a_wanderer_in_a_small_area_is_not_blocked(scenario):
    scenario.floor()
    scenario.agent(wander_radius=0.8)
    assert scenario.run()["Agent"]["status"] == "moving"
