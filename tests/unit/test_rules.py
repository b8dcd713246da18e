"""The two steering rules, as pure functions."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from mathutils import Vector

from obstacle_avoid.sim.agents.deflection import along_surface
from obstacle_avoid.sim.agents.params import DeflectionParams
from obstacle_avoid.sim.vehicles.five_sensor_rule import five_sensor_rule

HEAD_ON = DeflectionParams().head_on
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
    advice = five_sensor_rule(*hits, normal_points_left)
    assert advice.m == ((-1 if normal_points_left else 1) if EXPECTED[name] == "n" else float(EXPECTED[name]))
    assert advice.is_blocked == (name[1:4] == "101")


@given(st.floats(-3.14, 3.14), st.floats(0.1, 1.5))
def test_the_new_heading_is_the_old_one_projected(yaw, incidence):
    normal, heading = (Vector((math.cos(a), math.sin(a), 0)) for a in (yaw, yaw + math.pi - incidence))
    assert (along_surface(heading, normal, HEAD_ON) - normal.cross(heading.cross(normal)).normalized()).length < 1e-5


@given(st.floats(-3.14, 3.14), st.floats(-0.05, 0.05))
def test_head_on_is_a_right_turn(yaw, skew):
    heading, normal = (Vector((math.cos(a), math.sin(a), 0)) for a in (yaw, yaw + math.pi + skew))
    assert heading.cross(along_surface(heading, normal, HEAD_ON)).z < -0.99


def test_straight_up_into_a_ceiling_has_a_way_too():
    assert along_surface(Vector((0, 0, 1)), Vector((0, 0, -1)), HEAD_ON).xy.length == pytest.approx(1)
