"""Flocks and herds, and how flyers lean and circle."""

import itertools

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import least_distance, speeds
from scenario import Scenario, curve

BIRD = {"movement": "FLY", "radius": 0.15, "height": 0.3, "speed": 6.0}


def flock(scenario, at, count=6, spacing=1.2, **settings):
    """A square of members, all at one height."""
    places = spacing * (np.array([*itertools.product(range(count), range(count), [0])]) - (count / 2, count / 2, 0))
    return [scenario.agent(at + place, **(BIRD | {"flocking": 1.0} | settings)) for place in places]


def nearest_others(places):
    return np.sort(np.linalg.norm(places - places[:, None], axis=2))[:, 1]


def polarisation(tracks, instant):
    steps = tracks[:, instant + 1] - tracks[:, instant]
    return np.linalg.norm((steps / np.linalg.norm(steps, axis=1)[:, None]).mean(axis=0))


@settings(max_examples=2)
@given(st.integers(0, 10_000))
def test_a_flock_takes_on_depth_and_keeps_together_round_posts(seed):
    scenario, random = Scenario(14), np.random.default_rng(seed)
    scenario.floor()
    posts = [(x, random.uniform(-3, 3)) for x in (18, 28, 38)]
    for x, y in posts:
        scenario.post(x, y, 0.6, top=20)
    birds = flock(scenario, np.array([0, 0, 8]), to=(150, 0, 8))
    scenario.run()
    tracks = scenario.track(*birds)
    assert least_distance(tracks) > 0.3
    assert np.linalg.norm(tracks[:, :, None, :2] - posts, axis=3).min() > 0.6 + 0.14
    assert tracks[:, -1, 0].min() > 55
    assert tracks[:, -1, 2].std() > 0.3
    assert nearest_others(tracks[:, -1]).max() < 3.5
    assert polarisation(tracks, -2) > 0.95


@pytest.mark.parametrize("movement", ["FLY", "WALK"])
def test_flocking_keeps_together_those_whose_speeds_differ(movement):
    def extent(flocking):
        scenario, random = Scenario(25), np.random.default_rng(0)
        scenario.floor()
        size = {"radius": 0.3, "height": 1.0, "movement": movement, "flocking": flocking}
        members = flock(scenario, np.array([0, 0, 5 * (movement == "FLY")]), 4, 1.5, to=(150, 0, 0), **size)
        for member in members:
            member.settings["speed"] = 3 * random.uniform(0.9, 1.1)
        scenario.run()
        return np.ptp(scenario.track(*members)[:, -1, 0])

    assert extent(1.0) < 0.7 * extent(0.0)


def test_flocks_with_different_goals_pass_through_each_other(scenario):
    east = flock(scenario, np.array([-12, 0, 8]), 4, to=(90, 0, 8))
    north = flock(scenario, np.array([0, -12, 8]), 4, heading=90, to=(0, 90, 8))
    scenario.run()
    tracks = scenario.track(*east, *north)
    assert least_distance(tracks) > 0.3
    covered = np.append(tracks[:16, -1, 0], tracks[16:, -1, 1])
    assert covered.min() > 30


def test_a_wandering_flock_keeps_to_its_range_and_its_altitudes(scenario):
    scenario.last(30)
    birds = flock(scenario, np.array([0, 0, 8]), 4, wander_radius=25.0, altitudes=(7.0, 9.5))
    scenario.run()
    tracks = scenario.track(*birds)
    assert np.linalg.norm(tracks[..., :2], axis=2).max() < 33
    assert 6.7 < tracks[..., 2].min() < tracks[..., 2].max() < 9.8
    assert np.linalg.norm(tracks - tracks.mean(axis=0), axis=2).max() < 9
    assert min(speeds(own)[100:].mean() for own in tracks) > 4


@pytest.mark.parametrize(("count", "flocking"), [(1, 0.0), (4, 1.0)])
def test_birds_with_a_least_speed_circle_their_goal(scenario, count, flocking):
    scenario.last(24)
    birds = flock(scenario, np.array([0, 0, 8]), count, to=(40, 0, 10), least_speed=3.0, flocking=flocking)
    assert {own["status"] for own in scenario.run().values()} == {"arrived"}
    tracks = scenario.track(*birds, *birds[:1])
    assert min(speeds(own)[100:].min() for own in tracks) > 2.5
    assert np.linalg.norm(tracks[:, -300:] - (40, 0, 10), axis=2).max() < 12


def test_a_bird_circles_its_goal_only_once_it_has_got_there(scenario):
    scenario.last(14)
    scenario.floor()
    scenario.box(20, -9, 20.3, 9, top=30)
    bird = scenario.agent((0, 0, 5), to=(28, 0, 5), least_speed=3.0, **BIRD)
    arrival = scenario.run()[bird.name]["arrival_frame"]
    feet = scenario.track(bird, per_frame=1)
    assert feet[arrival:, 0].min() > 20
    assert speeds(feet, 1)[24:].min() > 2


def test_a_least_speed_above_the_speed_does_not_widen_the_circle(scenario):
    bird = scenario.agent((0, 0, 5), to=(20, 0, 5), least_speed=50.0, **BIRD)
    assert scenario.run()[bird.name]["arrival_frame"] > 12


@pytest.mark.parametrize("share", [0.0, 0.5, 1.0])
def test_pitch_and_bank_follow_their_settings(scenario, share):
    arc = [(20 + 9 * np.sin(a), 9 - 9 * np.cos(a), 16) for a in np.linspace(0, 3, 30)]
    bird = scenario.agent((0, 0, 6), path=curve([(0, 0, 6), *arc]), bank=share, pitch=share, **BIRD)
    scenario.run()
    motion = scenario.motion_of(bird)
    climbing, turning = np.argmax(motion["position"][:, 0] > 14), np.argmax(motion["position"][:, 1] > 9)
    assert motion["tilt"][climbing] == pytest.approx(share * np.arctan(0.5), abs=0.03)
    assert motion["bank"][turning] == pytest.approx(share * np.arctan(6**2 / 9 / 9.81), abs=0.05)
    assert share or not (motion["tilt"].any() or motion["bank"].any())
