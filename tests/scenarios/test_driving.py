import math

import numpy as np
import pytest
from measuring import car_gap, headings, speeds, swings
from scenario import curve, triangles


@pytest.mark.parametrize("speed", [5.0, 12.0, 22.0])
def test_an_obstacle_is_passed_in_one_swerve_at_speed(scenario, speed):
    scenario.last(200 / speed + 8)
    scenario.floor(400)
    block, rig = (
        scenario.box(88, -0.7, 92, 1.1),
        scenario.car(path=curve([(0, 0), (200, 0)]), speed=speed, start_speed=speed),
    )
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig, per_frame=1)
    points = poses[:, :3, 3]
    assert swings(points[:, 1], 0.15) == 1
    assert abs(points[-1, 1]) < 0.05
    assert car_gap(poses, triangles(block)) > 0.3
    assert speeds(points, 1)[points[1:, 0] < 120].min() > 0.8 * speed


@pytest.mark.parametrize(
    ("neighbours", "space", "facing"),
    [
        ([(16.3, 4, 18.1, 8.4), (21.9, 4, 23.7, 8.4), (10, 9, 30, 10)], (20, 6.2), 90),
        ([(16.3, 4, 18.1, 8.4), (21.9, 4, 23.7, 8.4), (10, 9, 30, 10)], (20, 6.2), -90),
        ([(11, 2.1, 15.4, 3.9), (24.6, 2.1, 29, 3.9), (5, 4.5, 35, 5)], (20, 3), 0),
    ],
    ids=["nose in", "backed in", "parallel"],
)
def test_parking_ends_as_the_target_faces(scenario, neighbours, space, facing):
    scenario.last(35)
    scenario.floor()
    parked = [scenario.box(*corners, top=1.4) for corners in neighbours]
    rig = scenario.car(to=space, facing=facing)
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig)
    assert math.dist(poses[-1, :2, 3], space) < 0.4
    assert abs(math.remainder(headings(poses)[-1] - facing, 360)) < 6
    assert car_gap(poses, triangles(*parked)) > 0


def test_a_walled_in_target_is_unreachable(scenario):
    scenario.last(14)
    scenario.floor()
    scenario.wall((25, -8), (41, -8), (41, 8), (25, 8), (25, -8))
    rig = scenario.car(to=(33, 0))
    assert scenario.run()["Car"]["status"] == "unreachable"
    assert scenario.track(rig)[-1, 0] > 18


def test_a_path_that_starts_behind_the_car_is_joined(scenario):
    scenario.last(20)
    scenario.floor()
    rig = scenario.car(path=curve([(0, 0), (-50, 0)]))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert math.dist(scenario.track(rig)[-1], (-50, 0, 0)) < 0.6


@pytest.mark.parametrize(("roof", "passes_under"), [(1.7, True), (1.3, False)])
def test_a_car_passes_under_what_it_fits_under(scenario, roof, passes_under):
    scenario.last(14)
    scenario.floor()
    scenario.box(20, -6, 26, 6, top=3, bottom=roof)
    rig = scenario.car(to=(50, 0))
    assert scenario.run()["Car"]["status"] == "arrived"
    assert (np.abs(scenario.track(rig)[:, 1]).max() < 0.05) == passes_under
