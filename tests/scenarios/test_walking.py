"""How people walk among others. The expected figures are those of the pedestrian literature."""

import itertools
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from measuring import capsule_gap, headings, least_distance, length, speeds
from scenario import Scenario, circle, curve, triangles

RADIUS = 0.2


def statuses(scenario):
    return {(own["status"], own["contact_frame"]) for own in scenario.run().values()}


def pace_in_a_file(headway, **settings):
    scenario, count = Scenario(8), 32
    radius = count * headway / math.tau
    scenario.floor()
    for edge in (radius - 0.3, radius + 0.3):
        scenario.wall(*((edge * math.cos(a), edge * math.sin(a)) for a in np.linspace(0, math.tau, 61)))
    walkers = [
        scenario.agent(
            (radius * math.cos(a), radius * math.sin(a)),
            math.degrees(a) + 90,
            path=circle((0, 0), radius),
            radius=RADIUS,
            speed=1.2,
            **settings,
        )
        for a in np.arange(count) * math.tau / count
    ]
    scenario.run()
    return np.array([speeds(own)[-100:] for own in scenario.track(*walkers)])


@pytest.mark.parametrize("headway", [0.65, 0.8, 1.0, 1.2, 2.0])
def test_speed_follows_the_room_ahead_without_surging(headway):
    pace = pace_in_a_file(headway)
    assert pace.mean() == pytest.approx(min((headway - 0.36) / 0.9, 1.2), rel=0.25)
    assert pace.std() < 0.1 * pace.mean()


def test_urgency_and_personal_space_set_the_pace_of_a_file():
    calm, usual, hurried = (pace_in_a_file(0.8, urgency=own).mean() for own in (0, 0.5, 1))
    assert 1.5 * calm < usual < hurried / 1.5
    assert pace_in_a_file(0.8, personal_space=0.25).mean() > 1.5 * usual


def meeting(turn, **settings):
    """The two tracks, turned back so that the first heads along X."""
    scenario = Scenario(12)
    scenario.floor()
    pair = [
        scenario.agent((-6 * way, 0), 90 - 90 * way, path=curve([(-6 * way, 0), (6 * way, 0)]), **settings)
        for way in (1, -1)
    ]
    rotation = scenario.turn(turn)
    assert statuses(scenario) == {("arrived", None)}
    return scenario.track(*pair) @ rotation


@pytest.mark.parametrize("turn", [0, 133])
@pytest.mark.parametrize("side", [-1, 1])
def test_two_pass_at_arms_length_on_the_side_that_they_keep_to(turn, side):
    first, second = meeting(turn, radius=0.25, side=side)
    assert least_distance([first, second]) == pytest.approx(0.9, abs=0.15)
    assert (side * first[:, 1]).max() > 0.3
    assert (side * second[:, 1]).min() < -0.3


def test_more_personal_space_passes_wider():
    near, far = (least_distance(meeting(0, personal_space=own)) for own in (0.1, 1.0))
    assert 0.6 < near < 0.85 < 1.1 < far


@settings(max_examples=4)
@given(st.floats(0.5, 1.0), st.floats(1.4, 2.0), st.floats(0, 360))
def test_the_faster_overtakes_on_a_shared_path_and_holds_nobody_up(slow, fast, turn):
    scenario = Scenario(16)
    scenario.floor()
    pair = [scenario.agent((x, 0), speed=own, path=curve([(0, 0), (60, 0)])) for x, own in ((3, slow), (0, fast))]
    rotation = scenario.turn(turn)
    scenario.run()
    tracks = scenario.track(*pair) @ rotation
    assert tracks[:, -1, 0] - (3, 0) == pytest.approx((16 * slow, 16 * fast), rel=0.12)
    assert least_distance(tracks) > 0.8
    assert np.abs(tracks[:, -1, 1]).max() < 0.2


@pytest.mark.parametrize("door", [0.55, 1.0])
def test_a_crowd_waits_its_turn_at_a_door(door):
    scenario, random = Scenario(36), np.random.default_rng(1)
    scenario.floor()
    scenario.wall((0, door / 2), (0, 3), (-6, 3), (-6, -3), (0, -3), (0, -door / 2))
    starts = np.array([*itertools.product(np.arange(-2.4, -0.5, 0.6), np.arange(-1.5, 1.6, 0.6))])
    walkers = [scenario.agent(at + random.uniform(-0.05, 0.05, 2), to=(90, 0), radius=RADIUS) for at in starts]
    assert statuses(scenario) == {("moving", None)}
    poses, passages, ways = scenario.matrices(*walkers, per_frame=1), [], []
    for own in poses:
        passages.append(np.argmax(own[:, 0, 3] > 0))
        feet, facing = own[: passages[-1], :2, 3], np.radians(headings(own[: passages[-1] - 1]))
        steps = np.diff(feet, axis=0)
        ahead = steps[:, 0] * np.cos(facing) + steps[:, 1] * np.sin(facing)
        ways.append((math.dist(feet[0], feet[-1]), ahead.sum(), length(feet)))
    straight, forward, walked = np.sum(ways, axis=0)
    assert walked < 1.25 * straight, "they mill about"
    assert forward > 0.85 * walked, "they are shoved about"
    assert min(passages) > 0
    assert 1.2 < len(walkers) / (np.ptp(passages) / 24) / door < 2.6  # people per second and metre
    assert np.diff(np.sort(passages)).max() < 5 * 24, "the door is clogged"
    assert least_distance(poses[:, :, :3, 3]) > 2 * RADIUS


@pytest.mark.parametrize("turn", [0, 47])
def test_a_stream_rounds_a_corner_several_abreast(turn):
    scenario = Scenario(24)
    scenario.floor()
    wall = scenario.wall((0, 9), (0, 0), (25, 0), (25, -3), (-3, -3), (-3, 9))
    walkers = [
        scenario.agent((4 + 1.4 * row + 0.4 * lane, -0.6 - 0.9 * lane), 180, radius=RADIUS)
        for row, lane in itertools.product(range(12), range(3))
    ]
    rotation = scenario.turn(turn)
    for walker in walkers:
        walker.settings["to"] = rotation @ (-1.5, 70, 0)
    scenario.run()
    tracks = scenario.track(*walkers)
    assert min(capsule_gap(own, triangles(wall), RADIUS) for own in tracks) > 0
    passages = [own[np.argmax(own[:, 1] > 1)] for own in tracks @ rotation]
    assert min(y for _, y, _ in passages) > 1
    assert np.std([x for x, _, _ in passages]) > 0.4
    assert min(speeds(own)[96:].min() for own in tracks) > 0.3


def test_two_streams_form_lanes():
    scenario, random = Scenario(24), np.random.default_rng(2)
    scenario.floor()
    for y in (-2, 2):
        scenario.wall((-40, y), (40, y))
    walkers = [
        scenario.agent((-way * (3 + 0.7 * row), y), 90 - 90 * way, to=(38 * way, y), radius=RADIUS)
        for way, row in itertools.product((-1, 1), range(24))
        for y in [random.uniform(-1.6, 1.6)]
    ]
    scenario.run()
    tracks, is_eastward = scenario.track(*walkers, per_frame=1), np.arange(48) >= 24
    offsets = np.abs(tracks[:, None, 8 * 24] - tracks[None, :, 8 * 24])
    in_line = (offsets[..., 0] < 3) & (offsets[..., 1] < 0.3) & ~np.eye(48, dtype=bool)
    assert (is_eastward == is_eastward[:, None])[in_line].mean() > 0.8
    assert np.abs(tracks[:, -1, 0] - tracks[:, 0, 0]).min() > 0.75 * 24 * 1.4
    assert least_distance(tracks) > 2 * RADIUS


def test_a_jam_in_the_open_clears():
    scenario = Scenario(45, fps=12)
    scenario.floor()
    for angle in np.arange(80) * math.tau / 80:
        start = 11 * np.array([math.cos(angle), math.sin(angle)])
        scenario.agent(start, math.degrees(angle) + 180, to=-start, radius=0.25)
    assert statuses(scenario) == {("arrived", None)}


@settings(max_examples=4)
@given(st.integers(0, 10_000))
def test_any_mix_of_manners_crosses_a_square_with_no_overlap(seed):
    scenario, random = Scenario(32), np.random.default_rng(seed)
    scenario.floor()
    places = 2.2 * (np.array([*itertools.product(range(5), repeat=2)]) - 2)
    for start, end in zip(random.permutation(places)[:18], random.permutation(places)):
        scenario.agent(
            start,
            random.uniform(0, 360),
            to=end,
            radius=random.uniform(0.18, 0.35),
            speed=random.uniform(0.9, 2.0),
            personal_space=random.uniform(0, 1.2),
            urgency=random.uniform(0, 1),
            side=int(random.integers(-1, 2)),
        )
    assert statuses(scenario) == {("arrived", None)}
    tracks = dict(zip(scenario.agents, scenario.track(*scenario.agents, per_frame=1)))
    for a, b in itertools.combinations(tracks, 2):
        assert least_distance([tracks[a], tracks[b]]) > a.settings["radius"] + b.settings["radius"]


def test_two_streams_get_through_one_gateway():
    scenario, random = Scenario(45, fps=12), np.random.default_rng(0)
    scenario.floor()
    for side in (-1, 1):
        scenario.box(-0.4, side * 1.7, 0.4, side * 30)
    for way, row, y in itertools.product((-1, 1), range(7), (-2, 0, 2)):
        start = np.array([-way * (6 + 2 * row), y]) + random.uniform(-0.4, 0.4, 2)
        scenario.agent(start, 90 - 90 * way, to=(70 * way, y))
    scenario.run()
    tracks = scenario.track(*scenario.agents, per_frame=1)
    assert (tracks[:, -1, 0] * np.sign(tracks[:, 0, 0])).max() < -2
    assert least_distance(tracks) > 0.6
