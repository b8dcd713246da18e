"""A state is all that it takes to go on, in the same shot or in an edited one."""

import dataclasses
import math
from functools import cached_property

import numpy as np
import pytest
from mathutils import Matrix, Vector
from scenario import Scenario, circle, curve, finished, keys, stop

from obstacle_avoid.navigation.pauses import with_pauses
from obstacle_avoid.sim.simulation import Simulation


def mixed_scenario():
    scenario = Scenario(14)
    scenario.floor()
    scenario.wall((0, 0.7), (0, 6))
    scenario.wall((0, -0.7), (0, -6))
    for x in (-2, -3, -4):
        for y in (-1.5, -0.5, 0.5, 1.5):
            scenario.agent((x, y), to=(5, 0))
    for x, y in ((0, 12.1), (0.1, 22), (1, 30), (0, 38.1)):
        scenario.post(x, y, 0.5)
    scenario.agent((-6, 12), path=curve([(-6, 12), (8, 12)]), name="On a path")
    scenario.agent((2, 20), 90, path=circle((0, 20), 2), name="On a ring")
    scenario.agent((-1, 30), wander_radius=3.0, name="Wanderer")
    scenario.agent((-6, 38), keys=keys((1, (0, 0)), (260, (13, 0))), name="Keyed")
    scenario.agent((-6, 43), beside=scenario.agent((-6, 42), to=(8, 42), name="Leader"), name="Friend")
    for y in (70, 71, 72):
        bird = {"movement": "FLY", "radius": 0.15, "height": 0.3, "speed": 4.0, "flocking": 1.0, "least_speed": 2.0}
        scenario.agent((-40, y, 5), to=(-20, 70, 5), name="Bird", **bird)
    scenario.box(0, -15, 1, -12.5).keys = keys((1, (0, -6)), (90, (0, 0)))
    scenario.agent((-7, -14), to=(7, -14), name="Held up")
    for y, use_planning in ((-30, True), (-45, False)):
        scenario.post(0, y + 0.3, 0.7)
        scenario.car((-30, y), path=curve([(-30, y), (45, y)]), use_planning=use_planning)
    scenario.agent((22, -35), 90, to=(22, -24), start_frame=100, name="Crossing")
    deck = scenario.box(-8, 50, 40, 62, top=1, name="Deck")
    deck.keys = keys((1, (0, 0)), (300, (30, 6)))
    scenario.agent((0, 60, 1), to=deck.keys + np.array([9, 60, 1]), name="Passenger")
    scenario.car((0, 54, 1), to=deck.keys + np.array([30, 54, 1]), name="Aboard")
    for number in range(3):
        scenario.agent(
            (0, 80), stops=[stop((4, 80), wait=30), stop((5, 84))], enters=5 + number, exits=True, name="Shopper"
        )
    return scenario


def contents(value):
    """A deep copy that compares bit for bit."""
    if isinstance(value, (np.ndarray, np.generic, float, Vector, Matrix)):
        return np.shape(value), np.array(value).tobytes()
    if isinstance(value, (tuple, list)):
        return [contents(item) for item in value]
    if isinstance(value, dict):
        return {key: contents(item) for key, item in value.items()}
    if isinstance(value, (set, frozenset)):
        return frozenset(value)
    if dataclasses.is_dataclass(value):
        return {field.name: contents(getattr(value, field.name)) for field in dataclasses.fields(value)}
    if value is None or isinstance(value, (int, str, bytes)):
        return value
    derived = [name for name, own in vars(type(value)).items() if isinstance(own, cached_property)]
    return contents({name: getattr(value, name) for name in derived} | vars(value))


@pytest.fixture(scope="module")
def unbroken():
    """The finished simulation, each of its states, and what those held when they were new."""
    simulation = mixed_scenario().start()
    states, copies = [simulation.state], [contents(simulation.state)]
    while not simulation.is_finished:
        simulation.step()
        states.append(simulation.state)
        copies.append(contents(simulation.state))
    return simulation, states, copies


def test_pauses_anywhere_change_no_bit(unbroken):
    (whole, _, copies), random, pauses = unbroken, np.random.default_rng(1), []

    def paused(work):
        pauses.extend(with_pauses(lambda: results.append(work()), lambda: random.random() < 0.1))

    results = []
    paused(lambda: Simulation(whole.shot))
    (simulation,) = results
    while not simulation.is_finished:
        paused(simulation.step)
    assert len(pauses) > 100
    assert contents(simulation.state) == copies[-1]


def test_stepping_never_changes_an_earlier_state(unbroken):
    _, states, copies = unbroken
    assert copies[0][1:] != copies[-1][1:]
    assert [state.frame for state, copy in zip(states, copies) if contents(state) != copy] == []


@pytest.mark.parametrize("frame", sorted(np.random.default_rng(1).choice(320, 6, replace=False).tolist()))
def test_resuming_equals_an_unbroken_run(unbroken, frame):
    whole, states, copies = unbroken
    resumed = finished(Simulation(whole.shot, (whole.shot, states[frame])))
    for own, other in zip((resumed.motion.agents, *resumed.motion.cars), (whole.motion.agents, *whole.motion.cars)):
        assert [
            name for name, rows in vars(own).items() if rows[frame:].tobytes() != vars(other)[name][frame:].tobytes()
        ] == []
    assert contents(resumed.state) == copies[-1]
    assert contents(states[frame]) == copies[frame]


def run_with_an_edit(scenario, frame):
    """On that frame, a box appears far from everyone."""
    simulation = scenario.start()
    while simulation.frame < frame:
        simulation.step()
    scenario.box(0, 90, 1, 91)
    scenario.simulation = simulation.resumed_in(scenario.shot())
    assert scenario.simulation.frame == frame
    return scenario.finish()


@pytest.mark.parametrize("frame", [30, 110, 170])
def test_an_animated_car_keeps_its_line_and_timing_after_an_edit(scenario, frame):
    scenario.floor()
    line = keys((1, (0, 0)), (100, (25, 0)), (241, (70, 0)))
    rig = scenario.car(keys=line)
    scenario.run()
    unedited = scenario.track(rig, per_frame=1)
    run_with_an_edit(scenario, frame)
    points = scenario.track(rig, per_frame=1)
    assert np.abs(points[:, 1]).max() < 0.05
    assert np.abs(points - line)[:200].max() < 1
    assert np.abs(points - unedited).max() < 0.25


OUT_AND_BACK = {
    "walker": lambda scenario: scenario.agent(path=curve([(0, 0), (8, 0), (0, 0)])),
    "keyed walker": lambda scenario: scenario.agent(keys=keys((1, (0, 0)), (160, (8, 0)), (320, (0, 0)))),
    "car": lambda scenario: scenario.car(path=curve([(0, 0), (40, 0), (55, -9), (66, 0), (55, 9), (40, 0), (0, 0)])),
}


@pytest.mark.parametrize("way", ["out", "back"])
@pytest.mark.parametrize("who", OUT_AND_BACK)
def test_an_edit_does_not_turn_round_one_who_goes_out_and_back(scenario, who, way):
    scenario.last(35)
    scenario.floor()
    actor = OUT_AND_BACK[who](scenario)
    arrival = scenario.run()[actor.name]["arrival_frame"]
    unedited = scenario.track(actor, per_frame=1)
    far_out = np.flatnonzero(unedited[:, 0] > 0.4 * unedited[:, 0].max())
    result = run_with_an_edit(scenario, int(far_out[0 if way == "out" else -1]))[actor.name]
    points = scenario.track(actor, per_frame=1)
    assert result["status"] == "arrived"
    assert result["arrival_frame"] == pytest.approx(arrival, abs=12)
    assert np.abs(np.diff(points[:, 0])).sum() == pytest.approx(2 * unedited[:, 0].max(), rel=0.03)
    assert math.dist(points[-1], (0, 0, 0)) < 0.6
