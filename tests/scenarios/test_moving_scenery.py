"""Scenery that moves: what it does to those in its way, and to those who stand on it."""

import math

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from judging import as_seen_from
from measuring import capsule_gap, car_gap, distances, length, speeds
from scenario import Scenario, keys, placement, point, triangles

from obstacle_avoid.maths.transforms import rotations_about
from obstacle_avoid.sim.itinerary import FollowPath, GoTo, Visit


def ship(scenario, speed=6.0, turning=8.0, roll=0.0, half=9.0):
    """It sets out from the origin. `turning` is in degrees per second, and `roll` in degrees to either side."""
    deck = scenario.box(-half, -half, 5 * half, half, top=0, bottom=-1, name="Deck")
    seconds = np.arange(scenario.frame_count) / scenario.fps
    deck.keys = np.array([placement((speed * t, 0, 0.3 * math.sin(t)), turning * t) for t in seconds])
    deck.keys[:, :3, :3] = deck.keys[:, :3, :3] @ rotations_about(0, math.radians(roll) * np.sin(seconds))
    return deck


def aboard(deck, place):
    return (deck.keys @ (*point(place), 1))[:, :3]


def on_deck(scenario, actor, deck):
    return as_seen_from(deck, scenario.matrices(actor, per_frame=1))


@pytest.mark.parametrize("kind", ["agent", "car"])
def test_a_low_moving_obstacle_is_not_walked_or_driven_through(scenario, kind):
    scenario.last(20)
    scenario.floor()
    actor, slab = getattr(scenario, kind)(to=(20, 0)), scenario.box(9, -1, 11, 1, top=0.1)
    slab.role, slab.keys = "OBSTACLE", np.array([*map(placement, keys((1, (0, -0.4)), (481, (0, 0.4))))])
    assert scenario.run()[actor.name]["status"] == "arrived"
    poses, faces = on_deck(scenario, actor, slab), triangles(slab)
    assert (car_gap(poses, faces) if kind == "car" else capsule_gap(poses[:, :3, 3], faces)) > 0


@pytest.mark.parametrize("kind", ["agent", "car"])
@pytest.mark.parametrize("phase", [0.2, 0.5, 0.8])
def test_a_thin_panel_that_passes_between_two_frames_is_reported(scenario, kind, phase):
    scenario.last(2)
    scenario.floor()
    actor = getattr(scenario, kind)(to=(0, 0))
    panel = scenario.wall((-40, -20 * (20 + phase)), (40, -20 * (20 + phase)))
    panel.keys = keys((1, (0, 0)), (49, (0, 20 * 48)))
    result = scenario.run()[actor.name]
    assert (result["contact_frame"], result["contact_object"]) == (22, "Wall")


@pytest.mark.parametrize(("kind", "half_width"), [("agent", 0.3), ("car", 0.9)])
def test_the_least_clearance_counts_what_moves(scenario, kind, half_width):
    scenario.floor()
    actor = getattr(scenario, kind)(to=(0, 0))
    scenario.box(-1, half_width + 0.8, 1, 5).keys = keys((1, (-12, 0)), (241, (12, 0)))
    assert scenario.run()[actor.name]["least_clearance"] == pytest.approx(0.8, abs=0.1)


@settings(max_examples=5)
@given(st.floats(1, 20), st.floats(0, 360))
@example(4, 0)
@example(1.7148628071874858, 0)
def test_nobody_is_shoved_beyond_their_speed(speed, degrees):
    scenario = Scenario(seconds=4)
    scenario.floor()
    walker, blade = scenario.agent(to=(0, 0)), scenario.box(-3, -30, -2, 30)
    blade.matrix = placement(degrees=degrees)
    blade.keys = keys((1, (0, 0)), (97, blade.matrix[:3, 0] * 4 * speed))
    result = scenario.run()["Agent"]
    assert speeds(scenario.track(walker, per_frame=1), per_frame=1).max() < 1.4 * 1.05
    assert speed < 2.5 or result["contact_object"] == "Box"


@settings(max_examples=4)
@given(st.floats(0, 12), st.floats(-15, 15), st.floats(0, 6), st.sampled_from(["agent", "car"]))
def test_motion_on_a_deck_is_as_it_is_on_land(speed, turning, roll, kind):
    found, (distance, size) = [], (9, 0.5) if kind == "agent" else (32, 1)
    for is_at_sea in (False, True):
        scenario = Scenario(seconds=10)
        deck = ship(scenario, speed, turning, roll)
        deck.keys = deck.keys if is_at_sea else np.tile(np.eye(4), (scenario.frame_count, 1, 1))
        mast = scenario.post(distance / 2, 0.3, size)
        mast.keys = deck.keys
        actor = getattr(scenario, kind)(to=aboard(deck, (distance, 0)))
        result, poses = scenario.run()[actor.name], on_deck(scenario, actor, deck)
        assert (result["status"], result["contact_frame"]) == ("arrived", None)
        assert distances(poses[:, :3, 3], triangles(deck)).max() < 0.02
        found.append(poses[:, :3, 3])
    assert np.linalg.norm(found[0] - found[1], axis=1).max() < 0.06 * distance


def test_one_who_waits_on_a_turntable_turns_with_it(scenario):
    disc = ship(scenario, speed=0, turning=30)
    walker = scenario.agent((3, 1), to=(0, 0), start_frame=1000)
    scenario.run()
    assert np.ptp(on_deck(scenario, walker, disc), axis=0).max() < 0.01
    assert scenario.motion_of(walker)["speed"].max() == 0


def test_a_wanderer_strolls_about_its_place_on_the_deck(scenario):
    scenario.last(20)
    deck, walker = ship(scenario), scenario.agent(wander_radius=3.0)
    scenario.run()
    feet = on_deck(scenario, walker, deck)[:, :3, 3]
    assert np.linalg.norm(feet, axis=1).max() < 3.3
    assert length(feet) > 15


@pytest.mark.parametrize("way", ["path", "waypoints"])
def test_a_path_that_goes_with_the_deck_is_followed_on_it(scenario, way):
    scenario.last(14)
    deck, corners = ship(scenario), np.array([(0, 0, 0), (5, 0, 0), (5, 5, 0), (0, 5, 0)], float)
    stages = {
        "path": FollowPath(corners, is_moving=True),
        "waypoints": Visit(tuple(GoTo(aboard(deck, own)) for own in corners[1:])),
    }
    walker = scenario.agent(path=stages[way])
    assert scenario.run()["Agent"]["status"] == "arrived"
    feet = on_deck(scenario, walker, deck)[:, :3, 3]
    assert np.linalg.norm(feet[:, None] - corners, axis=2).min(axis=0).max() < 0.6
    assert length(feet) < 15.5


def test_a_passenger_steps_out_of_the_way_of_what_the_deck_passes(scenario):
    deck = ship(scenario, speed=3, turning=0)
    walker, pier = scenario.agent(to=aboard(deck, (0, 0))), scenario.box(14, -0.2, 15, 1.5, top=4, bottom=0.6)
    assert scenario.run()["Agent"]["contact_frame"] is None
    assert capsule_gap(scenario.track(walker), triangles(pier)) > 0
    assert np.linalg.norm(on_deck(scenario, walker, deck)[-1, :3, 3]) < 0.2


@pytest.mark.parametrize("kind", ["agent", "car"])
def test_a_passenger_stays_in_its_place_until_the_ferry_has_landed(scenario, kind):
    scenario.last(16)
    ferry = scenario.box(-4, -2.5, 6, 2.5, top=0, bottom=-1)
    ferry.keys = np.array([*map(placement, keys((1, (0, 0)), (100, (20, 0)), (385, (20, 0))))])
    scenario.box(26.01, -3, 40, 3, top=0, bottom=-1)
    actor = getattr(scenario, kind)(to=(34 if kind == "car" else 30, 0))
    assert scenario.run()[actor.name]["status"] == "arrived"
    assert np.ptp(on_deck(scenario, actor, ferry)[:95], axis=0).max() < 0.01


@pytest.mark.parametrize(("radius", "height"), [(0.3, 1.8), (0.35, 1.2)])
@pytest.mark.parametrize("share", [0.1, 0.9])
def test_a_moving_floor_is_stepped_onto_as_a_kerb_is(scenario, radius, height, share):
    scenario.floor()
    disc = scenario.post(0, 0, 2, top=share * 0.15 * height)
    disc.keys = np.array([placement((4, 0), frame / 4) for frame in range(scenario.frame_count)])
    walker = scenario.agent(to=(8, 0), radius=radius, height=height, speed=1.4)
    assert scenario.run()["Agent"]["status"] == "arrived"
    assert np.abs(scenario.track(walker)[:, 1]).max() < 1
