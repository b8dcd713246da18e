"""Preferred ground and moving walkways."""

import numpy as np
import pytest
from measuring import length, speeds
from scenario import Scenario

from obstacle_avoid.collision.meshes import Paving


def patch(scenario, x0, y0, x1, y1, z=0.01, **paving):
    solid = scenario.mesh([(x0, y0, z), (x1, y0, z), (x1, y1, z), (x0, y1, z)], [(0, 1, 2, 3)])
    solid.paving = Paving(**paving)
    return solid


def walked(scenario, start, goal, degrees):
    """The track in the layout's own axes."""
    agent = scenario.agent(start)
    rotation = scenario.turn(degrees)
    agent.settings["to"] = rotation @ (*goal, 0)[:3]
    assert scenario.run()[agent.name]["status"] == "arrived"
    return scenario.track(agent, per_frame=1) @ rotation


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("cost", [1.15, 6])
def test_a_lawn_is_gone_round_if_that_costs_less(seed, cost):
    random, scenario = np.random.default_rng(seed), Scenario(20)
    scenario.floor()
    patch(scenario, 2, -4, 8, 4, z=random.choice([0.0, 0.01, 0.1]), cost=cost)
    track = walked(scenario, (0, random.uniform(-1, 1)), (10, random.uniform(-1, 1)), random.uniform(0, 360))
    on_lawn = (np.abs(track[:, :2] - (5, 0)) < (2.9, 3.9)).all(axis=1)
    assert on_lawn.any() == (cost < 2)
    assert length(track) < (10.6 if cost < 2 else 18.5)


def test_a_lawn_that_shares_its_edges_with_the_paving_round_it(scenario):
    scenario.last(25)
    for x0, x1 in ((-20, 2), (2, 12), (12, 30)):
        for y0, y1 in ((-20, -4), (-4, 4), (4, 20)):
            patch(scenario, x0, y0, x1, y1, z=0, cost=8 if (x0, y0) == (2, -4) else 1)
    track = walked(scenario, (0, 1), (14, 1), 0)
    assert not (np.abs(track[:, :2] - (7, 0)) < (4.9, 3.9)).all(axis=1).any()
    assert length(track) < 19


def test_a_cheap_path_draws_walkers_and_the_topmost_floor_decides(scenario):
    scenario.last(20)
    scenario.floor()
    patch(scenario, -9, 2, 20, 4, z=0.005, cost=9)
    patch(scenario, 0, 2, 14, 3.5, z=0.01, cost=0.2)
    track = walked(scenario, (0, 0), (14, 0), 0)
    assert (np.abs(track[np.abs(track[:, 0] - 7) < 3, 1] - 2.75) < 0.75).all()


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("way", [1, -1])
def test_a_walkway_is_taken_its_own_way_from_end_to_end_standing(seed, way):
    random, scenario = np.random.default_rng(seed), Scenario(32)
    degrees, speed = random.uniform(0, 360), random.uniform(0.5, 2.0)
    scenario.floor()
    velocity = way * speed * np.cos(np.radians(degrees)), way * speed * np.sin(np.radians(degrees))
    patch(scenario, 3, -0.7, 11, 0.7, velocity=velocity)
    track = walked(scenario, (0, 0), (14, 0), degrees)
    is_on = (np.abs(track[:, :2] - (7, 0)) < (2.5, 0.65)).all(axis=1)
    assert is_on.any() == (way > 0)
    assert speeds(track, 1)[is_on[1:]] == pytest.approx(speed, abs=0.05)
    assert (scenario.motion_of(scenario.agents[0])["speed"][is_on] < 0.05).all()


def test_a_walkway_is_not_crossed(scenario):
    scenario.last(16)
    scenario.floor()
    patch(scenario, -4, 2, 4, 3.2, velocity=(0.6, 0))
    track = walked(scenario, (0, 0), (0, 5), 0)
    assert not (np.abs(track[:, :2] - (0, 2.6)) < (3.3, 0.6)).all(axis=1).any()


@pytest.mark.parametrize("seed", range(6))
def test_a_long_line_pays_for_each_strip_that_it_crosses(seed):
    random, scenario = np.random.default_rng(seed), Scenario()
    scenario.floor()
    starts, widths = np.arange(3, 60, 12) + random.uniform(0, 5, 5), random.uniform(0.4, 4, 5)
    for start, width in zip(starts, widths):
        patch(scenario, start, -30, start + width, 30, z=random.choice([0.0, 0.01, 0.1]), cost=6)
    scenario.agent()
    end = scenario.turn(random.uniform(0, 360)) @ (65, 0, 0)
    crowd = scenario.start().crowd
    cost = crowd.planner(0, crowd.bodies[0]).wall_cost.ground.of_line([(0, 0, 0), tuple(end)])
    assert cost == pytest.approx(65 + 5 * widths.sum(), rel=0.025)
