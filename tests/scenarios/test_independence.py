"""Nothing that an actor does not meet changes its motion by a single bit."""

import itertools

import numpy as np
import pytest
from scenario import Scenario, circle, curve, keys

SECONDS = 8
GOAL = (5, 0)
FAR = 150
BIRD = {"movement": "FLY", "radius": 0.15, "height": 0.3, "speed": 4.0}


def busy_scenario():
    scenario = Scenario(SECONDS)
    scenario.floor(400)
    scenario.wall((0, 0.7), (0, 4))
    scenario.wall((0, -0.7), (0, -4))
    for x, y in itertools.product((-1.5, -2.5), (-1.5, -0.5, 0.5, 1.5)):
        scenario.agent((x, y), to=GOAL, name="Queueing")
    for x, y in ((0, 10.1), (0.1, 20), (1, 26)):
        scenario.post(x, y, 0.5)
    scenario.agent((-4, 10), path=curve([(-4, 10), (30, 10)]), name="On a path")
    scenario.agent((5, 10), 180, name="Roaming")
    scenario.agent((2, 18), 90, path=circle((0, 18), 2), name="On a ring")
    scenario.agent((-1, 26), wander_radius=3.0, name="Wanderer")
    scenario.agent((-4, 35), beside=scenario.agent((-4, 34), to=(25, 34), name="Leader"), name="Friend")
    for y in (42, 43, 44):
        scenario.agent((-4, y, 3), to=(20, 43, 3), flocking=1.0, least_speed=2.0, name="Bird", **BIRD)
    scenario.box(-1, -11, 0, -9).keys = keys((1, (0, -3)), (150, (0, 3)))
    scenario.agent((-5, -10), to=(25, -10), name="Held up")
    for y, use_planning in ((-25, True), (-40, False)):
        scenario.post(0, y + 0.3, 0.7)
        scenario.car((-22, y), path=curve([(-22, y), (70, y)]), use_planning=use_planning)
    return scenario


def throng(scenario, name, goal):
    for x, y in itertools.product(range(15), range(10)):
        scenario.agent((FAR + x, y), 180, to=goal, name=name)


def mover(scenario, name, last_frame):
    scenario.box(FAR, 0, FAR + 2, 2, name=name).keys = keys((1, (0, 0)), (last_frame, (0, 9)))


def scenery(scenario, name):
    for index in range(30):
        scenario.box(FAR + 3 * index, index, FAR + 3 * index + 1, index + 2, top=0.1 + 0.3 * index, name=name)


ADDITIONS = {
    "keyed agent": lambda own, name: own.agent((FAR, 0), keys=keys((1, (0, 0)), (100, (30, 0))), name=name),
    "flyer": lambda own, name: own.agent((FAR, 0, 3), to=(FAR + 30, 0, 6), movement="FLY", name=name),
    "bird of the flock": lambda own, name: own.agent((FAR, 43, 3), to=(20, 43, 3), flocking=1.0, name=name, **BIRD),
    "large agent": lambda own, name: own.agent((FAR, 0), to=(FAR + 30, 0), radius=3.0, height=9.0, name=name),
    "high priority": lambda own, name: own.agent((FAR, 0), to=(FAR + 9, 0), priority=50, name=name),
    "150 with one goal": lambda own, name: throng(own, name, (FAR - 4, 5)),
    "150 with the queue's goal": lambda own, name: throng(own, name, GOAL),
    "car": lambda own, name: own.car((FAR, 0), to=(FAR + 50, 9), name=name),
    "parked car": lambda own, name: own.car((FAR, 0), to=(FAR, 0), name=name),
    "mover": lambda own, name: mover(own, name, 190),
    "mover at rest": lambda own, name: mover(own, name, 10),
}


def motions(scenario):
    scenario.run()
    return {actor.name: scenario.motion_of(actor) for actor in (*scenario.agents, *scenario.cars)}


@pytest.fixture(scope="module")
def alone():
    found = motions(busy_scenario())
    assert all(np.abs(motion["speed"]).max() > 0.5 for motion in found.values())
    return found


def changed(before, after):
    return [
        (actor, name)
        for actor, motion in before.items()
        for name, rows in motion.items()
        if rows.tobytes() != after[actor][name][: len(rows)].tobytes()
    ]


def test_a_longer_shot_begins_the_same(alone):
    scenario = busy_scenario()
    scenario.last(3 * SECONDS)
    assert changed(alone, motions(scenario)) == []


@pytest.mark.parametrize("name", ["A", "Z"], ids=["sorted first", "sorted last"])
@pytest.mark.parametrize("addition", ADDITIONS)
def test_what_is_far_away_changes_nothing(alone, addition, name):
    scenario = busy_scenario()
    ADDITIONS[addition](scenario, name)
    assert changed(alone, motions(scenario)) == []


def test_far_scenery_changes_no_more_than_rounding(alone):
    """It reorders the BVHTree, which then breaks ties between triangles differently, in 32 bits."""
    scenario = busy_scenario()
    scenery(scenario, "Far")
    after = motions(scenario)
    for actor, motion in alone.items():
        path = "position" if "position" in motion else "matrix"
        assert np.abs(after[actor][path] - motion[path]).max() < 1e-5


def test_the_first_flyer_of_a_shot_changes_nothing_for_the_walkers():
    def walkers(has_flyers):
        scenario = busy_scenario()
        scenario.agents = [own for own in scenario.agents if "movement" not in own.settings or has_flyers]
        return motions(scenario)

    assert changed(walkers(False), walkers(True)) == []
