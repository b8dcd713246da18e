"""With Route Planning on, the two rules still say when to leave a path and on which side.

Each board leans toward its longer end, so the planner alone would take the other side.
"""

import numpy as np
import pytest
from measuring import capsule_gap, car_gap
from scenario import CAR, Scenario, curve, triangles

from obstacle_avoid.sim.vehicles.sensors import SENSOR_NAMES

CENTRE = SENSOR_NAMES.index("centre")
SIDES = pytest.mark.parametrize("side", [1, -1], ids=["left", "right"])


def walk_past_a_board(side, reach=1.2, **settings):
    scenario = Scenario(20)
    scenario.floor()
    board = scenario.wall((9.4, -0.8 * side), (10 + 0.75 * reach, reach * side))
    walker = scenario.agent(path=curve([(0, 0), (18, 0)]), **settings)
    assert scenario.run()["Agent"]["status"] == "arrived"
    feet = scenario.track(walker)
    assert capsule_gap(feet, triangles(board)) > 0
    return feet


def drive_past_a_board(side, reach=2.6, **settings):
    scenario = Scenario(26)
    scenario.floor()
    board = scenario.wall((48.8, -1.6 * side), (50 + 0.75 * reach, reach * side))
    rig = scenario.car(path=curve([(0, 0), (100, 0)]), **settings)
    assert scenario.run()["Car"]["status"] == "arrived"
    poses = scenario.matrices(rig)
    assert car_gap(poses, triangles(board)) > 0
    return poses[:, :3, 3]


def side_taken(points):
    return np.sign(points[np.abs(points[:, 1]).argmax(), 1])


def leaves_at(points):
    return points[(np.abs(points[:, 1]) > 0.05).argmax(), 0]


@SIDES
@pytest.mark.parametrize("go_past", [walk_past_a_board, drive_past_a_board])
def test_a_leaning_board_decides_the_side(go_past, side):
    assert side_taken(go_past(side)) == side


@SIDES
def test_look_ahead_decides_when_the_path_is_left(side):
    late, early = (walk_past_a_board(side, look_ahead=seconds) for seconds in (1.0, 4.0))
    assert leaves_at(late) - leaves_at(early) == pytest.approx(3 * 1.4, abs=1)
    assert (side_taken(late), side_taken(early)) == (side, side)


@SIDES
def test_a_path_that_is_left_earlier_is_rejoined_later(side):
    late, early = (walk_past_a_board(side, look_ahead=seconds)[::-1] for seconds in (1.0, 4.0))
    assert leaves_at(early) - leaves_at(late) > 2


@SIDES
def test_sensor_length_decides_when_the_path_is_left(side):
    late, early = (drive_past_a_board(side, sensor_length=metres) for metres in (12.0, 30.0))
    assert leaves_at(late) - leaves_at(early) > 6
    assert (side_taken(late), side_taken(early)) == (side, side)


@SIDES
@pytest.mark.parametrize(("go_past", "far"), [(walk_past_a_board, 12), (drive_past_a_board, 60)])
def test_the_planner_overrules_only_a_side_that_is_far_longer(go_past, far, side):
    assert (side_taken(go_past(side)), side_taken(go_past(side, reach=far))) == (side, -side)


@SIDES
def test_sensors_mounted_far_too_high_change_the_drive(side):
    seeing, blind = drive_past_a_board(side), drive_past_a_board(side, sensor_height=5.0)
    assert (side_taken(seeing), side_taken(blind)) == (side, -side)


def test_the_sensors_read_the_gap_to_a_moving_car(scenario):
    scenario.floor()
    road = curve([(0, 0), (150, 0)])
    lead, rig = scenario.car((22, 0), path=road, speed=3.0), scenario.car(path=road)
    scenario.run()
    ahead, behind = scenario.track(lead, rig, per_frame=1)
    gaps, read = ahead[:, 0] - behind[:, 0] - CAR.length, scenario.motion_of(rig)["sensors"][:, CENTRE]
    assert min((gaps < 11.9).sum(), (gaps > 12.1).sum()) > 24
    assert read[gaps < 11.9] == pytest.approx(gaps[gaps < 11.9], abs=0.02)
    assert np.isnan(read[gaps > 12.1]).all()


def test_the_sensors_read_the_gap_to_a_person(scenario):
    scenario.floor()
    rig, walker = scenario.car(path=curve([(0, 0), (60, 0)])), scenario.agent((18, 0), to=(60, 0))
    scenario.run()
    people, points = scenario.track(walker, rig, per_frame=1)
    gaps, read = people[:, 0] - 0.3 - points[:, 0] - CAR.length / 2, scenario.motion_of(rig)["sensors"][:, CENTRE]
    is_in_line = (np.abs(people[:, 1]) < 0.05) & (np.abs(points[:, 1]) < 0.01)
    is_seen = is_in_line & (gaps > 0) & (gaps < 11.8)
    assert is_seen.sum() > 12
    assert read[is_seen] == pytest.approx(gaps[is_seen], abs=0.05)
    assert np.isnan(read[gaps > 12.2]).all()


@SIDES
@pytest.mark.parametrize(("kind", "scale"), [("agent", 1), ("car", 4)])
def test_a_leaning_board_decides_the_side_on_the_way_to_a_target(kind, scale, side):
    scenario = Scenario(22)
    scenario.floor()
    scenario.wall((7.7 * scale, -0.8 * side * scale), (8.3 * scale, 1.1 * side * scale))
    actor = getattr(scenario, kind)(to=(16 * scale, 0))
    assert scenario.run()[actor.name]["status"] == "arrived"
    assert side_taken(scenario.track(actor)) == side
