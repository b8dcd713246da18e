"""The measures that judge contact can themselves tell inside from outside."""

import numpy as np
import pytest
from measuring import capsule_gap, car_gap
from scenario import Scenario, placement, triangles

ORIGIN = np.zeros((1, 3))


@pytest.mark.parametrize("is_flipped", [False, True])
def test_a_body_wholly_inside_a_solid_has_a_negative_gap(is_flipped):
    scenario = Scenario()
    solids = scenario.box(-9, -7, 9, 30, top=9, bottom=-9), scenario.wall((9, -7), (20, -7), top=9)
    faces = triangles(*solids)[:, :: -1 if is_flipped else 1]
    assert capsule_gap(ORIGIN, faces) == pytest.approx(-7.3)
    assert car_gap([placement((-5, 20))], faces) < 0


def test_solids_that_share_a_face_are_both_closed():
    scenario = Scenario()
    faces = triangles(*(scenario.box(x, -5, x + 10, 5, top=5, bottom=-5) for x in (-5, 5)))
    assert max(capsule_gap(np.array([(x, 0, 0.0)]), faces) for x in (0, 10)) < -3


def test_the_gap_outside_a_solid_is_positive():
    faces = triangles(Scenario().box(3, -9, 9, 9))
    assert capsule_gap(ORIGIN, faces) == pytest.approx(2.7)
    assert car_gap([placement()], faces) == pytest.approx(2.1)


def test_a_room_of_thin_walls_is_no_solid():
    faces = triangles(Scenario().wall((-4, -4), (4, -4), (4, 4), (-4, 4), (-4, -4), top=50))
    assert capsule_gap(np.array([(0, 0, 25.0)]), faces) == pytest.approx(3.7)
    assert car_gap([placement()], faces) == pytest.approx(1.8)
