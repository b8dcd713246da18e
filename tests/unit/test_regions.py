"""Regions of floor, against rectangles whose gaps are known."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenario import Scenario

from obstacle_avoid.maths.graphs import components
from obstacle_avoid.navigation.search import Search

GAP, RISE = 0.4, 0.5


def regions_under(scenario, places):
    terrain = scenario.shot().scenery.terrain()
    return [terrain.regions(GAP, RISE)[terrain.ground(x, y, z + 0.1, z - 0.1).face] for x, y, z in places]


@settings(max_examples=40, derandomize=True, deadline=None)
@given(st.sampled_from([-3, 0, 0.1, 0.35, 0.5, 4]), st.sampled_from([0, 0.2, -0.45, 0.6, -3]), st.floats(0, 360))
def test_two_floors_share_a_region_only_if_both_the_gap_and_the_rise_are_small(gap, rise, degrees):
    scenario = Scenario()
    scenario.terrain(lambda x, y: 0.0, (-50, -20, 0), (-30, 0, 30))
    scenario.terrain(lambda x, y: rise, (gap, 40), (-5, 70))
    turn = scenario.turn(degrees)
    first, second = regions_under(scenario, np.array([(-30, 7, 0), (20, 7, rise)]) @ turn.T)
    assert (first == second) == (gap < GAP and abs(rise) < RISE)


def test_a_ramp_that_comes_up_through_a_floor_joins_it():
    scenario = Scenario()
    scenario.floor(20)
    scenario.terrain(lambda x, y: x / 4, (-60, 60), (-60, 60))
    assert len(set(regions_under(scenario, [(-15, 3, 0), (40, 3, 10)]))) == 1


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 19), st.integers(0, 19)), max_size=25))
def test_components_agree_with_the_transitive_closure(edges):
    firsts, seconds = np.array(edges, int).reshape(-1, 2).T
    linked = np.eye(20)
    linked[firsts, seconds] = linked[seconds, firsts] = 1
    assert components(20, firsts, seconds).tolist() == (np.linalg.matrix_power(linked, 20) > 0).argmax(1).tolist()


@pytest.mark.parametrize("has_bridge", [False, True])
def test_a_gap_is_found_without_searching_the_whole_set(has_bridge, monkeypatch):
    scenario, closed, close = Scenario(1), [], Search._close
    monkeypatch.setattr(Search, "_close", lambda *own: closed.append(close(*own)))
    for side in (-1, 1):
        scenario.terrain(lambda x, y: 0.0, (2 * side, 1000 * side), (-1000, 1000))
    if has_bridge:
        scenario.terrain(lambda x, y: 0.05, (-2.5, 2.5), (60, 62))
    scenario.agent((-10, 0), to=(10, 0))
    assert scenario.start().state.agents.steering.routing.routes.is_complete[0] == has_bridge
    assert has_bridge or len(closed) < 5000


def test_a_short_search_does_not_pay_for_the_regions_of_a_scene_full_of_leaves():
    scenario = Scenario(1)
    scenario.floor()
    scenario.wall((5, -40), (5, 40))
    leaves = [
        (x + dx, y + dy, 5) for x in range(100, 180) for y in range(80) for dx, dy in ((0, 0), (0.3, 0), (0, 0.3))
    ]
    scenario.mesh(leaves, np.arange(len(leaves)).reshape(-1, 3).tolist())
    scenario.agent(to=(10, 0))
    simulation = scenario.start()
    assert simulation.state.agents.steering.routing.routes.is_complete[0]
    assert simulation.shot.scenery.terrain().regions.cache_info().misses == 0
