"""Stops, queues, free places and lifts."""

import itertools

import numpy as np
import pytest
from measuring import capsule_gap, least_distance, speeds
from scenario import keys, placement, stop, triangles

KINDS = pytest.mark.parametrize(("kind", "scale", "within"), [("agent", 1, 0.15), ("car", 5, 0.6)])


def turned(seed):
    """From a layout's places to the world's, and the heading of its X axis."""
    degrees = float(np.random.default_rng(seed).uniform(0, 360))
    return lambda x, y, z=0: placement(degrees=degrees)[:3, :3] @ (x, y, z), degrees


def standing_at(track, place, within):
    return 1 + np.flatnonzero((np.linalg.norm(track[1:] - place, axis=1) < within) & (speeds(track, 1) < 0.1))


@KINDS
@pytest.mark.parametrize("seed", range(2))
def test_stops_are_visited_in_order_and_the_report_gives_the_frames(scenario, kind, scale, within, seed):
    at, heading = turned(seed)
    first, passed, last = at(5 * scale, 0), at(9 * scale, 2 * scale), at(12 * scale, 6 * scale)
    scenario.last(28)
    scenario.floor()
    stops = [stop(first, wait=48, facing=heading + 25), stop(passed), stop(last, facing=heading + 80)]
    actor = getattr(scenario, kind)(heading=heading, stops=stops)
    outcome, track = scenario.run()[actor.name], scenario.track(actor, per_frame=1)
    one, two, three = outcome["stops"]
    waited, yaws = standing_at(track, first, within), np.degrees(scenario.motion_of(actor)["yaw"])
    assert (outcome["status"], [own["stop"] for own in outcome["stops"]]) == ("arrived", [1, 2, 3])
    assert one["departure_frame"] - one["arrival_frame"] == 48
    assert waited[[0, -1]] == pytest.approx((one["arrival_frame"], one["departure_frame"]), abs=8)
    assert np.linalg.norm(track[two["arrival_frame"] - 1] - passed) < 6 * within
    assert speeds(track, 1)[two["arrival_frame"]] > 0.8 * scale * 0.7
    assert (three["arrival_frame"], three["departure_frame"]) == (outcome["arrival_frame"], None)
    assert np.cos(np.radians([yaws[waited[-5]] - heading - 25, yaws[-1] - heading - 80])).min() > np.cos(np.radians(6))


@KINDS
@pytest.mark.parametrize("wait", [0, 12])
def test_a_loop_goes_round_again(scenario, kind, scale, within, wait):
    corners = np.array([(4, 0), (4, 4), (0, 4), (0, 0)]) * scale * 1.2
    scenario.last(50)
    scenario.floor()
    actor = getattr(scenario, kind)(stops=[stop(corners[0], wait=wait), *map(stop, corners[1:])], use_loop=True)
    outcome, track = scenario.run()[actor.name], scenario.track(actor, per_frame=1)
    assert outcome["status"] in {"moving", "waiting"}
    assert [own["stop"] for own in outcome["stops"]][:7] == [1, 2, 3, 4, 1, 2, 3]
    for visit in outcome["stops"]:
        assert np.linalg.norm(track[visit["arrival_frame"] - 1, :2] - corners[visit["stop"] - 1]) < 7 * within


def test_waits_vary_within_their_range(scenario):
    scenario.floor()
    for row in range(8):
        scenario.agent((0, 3 * row), stops=[stop((2, 3 * row), wait=20, wait_variation=40), stop((4, 3 * row))])
    waits = [own["stops"][0]["departure_frame"] - own["stops"][0]["arrival_frame"] for own in scenario.run().values()]
    assert 20 <= min(waits) < max(waits) - 10 <= 50


@pytest.mark.parametrize("seed", range(3))
def test_a_queue_serves_one_at_a_time_and_bends_along_a_wall(scenario, seed):
    random = np.random.default_rng(seed)
    scenario.last(75)
    scenario.floor()
    wall = scenario.box(6, -1, 6.3, 6)
    starts = [(random.uniform(0, 2), 1.2 * row - 8) for row in range(7)]
    agents = [
        scenario.agent(
            at, radius=random.uniform(0.22, 0.33), stops=[stop((10, 2), wait=140, facing=0), stop((14, -row))]
        )
        for row, at in enumerate(starts)
    ]
    outcomes, tracks = scenario.run(), scenario.track(*agents, per_frame=1)
    assert {own["status"] for own in outcomes.values()} == {"arrived"}
    stays = sorted((own["stops"][0]["arrival_frame"], own["stops"][0]["departure_frame"]) for own in outcomes.values())
    assert all(before[1] < after[0] < before[1] + 100 for before, after in itertools.pairwise(stays))
    frame = stays[1][1] - 5
    line = [
        track[frame]
        for agent, track in zip(agents, tracks)
        if outcomes[agent.name]["stops"][0]["departure_frame"] > frame
    ]
    gaps = np.sort(np.linalg.norm(np.array(line)[:, None] - line, axis=2))[:, 1]
    assert len(line) == 6
    assert 0.6 < gaps.min() <= gaps.max() < 1.3
    assert (
        min(capsule_gap(track, triangles(wall), agent.settings["radius"]) for agent, track in zip(agents, tracks)) > 0
    )


def test_cars_queue_at_a_barrier(scenario):
    scenario.last(50)
    scenario.floor()
    cars = [scenario.car((-9 * row, 0), stops=[stop((30, 0), wait=72), stop((90 - 8 * row, 0))]) for row in range(4)]
    outcomes, tracks = scenario.run(), scenario.track(*cars)
    assert [(own["status"], own["contact_frame"]) for own in outcomes.values()] == [("arrived", None)] * 4
    assert np.all(np.diff([own["stops"][0]["arrival_frame"] for own in outcomes.values()]) > 72)
    assert np.abs(tracks[..., 1]).max() < 0.7
    assert least_distance(tracks) > 4.5


def test_one_in_a_queue_is_waiting_and_one_behind_a_wall_is_not(scenario):
    scenario.last(14)
    scenario.floor()
    for row in range(2):
        scenario.agent((-row, 0), stops=[stop((3, 0), wait=999), stop((9, 0))])
    scenario.wall((2, 18), (2, 22), (-2, 22), (-2, 18), (2, 18))
    scenario.agent((0, 20), to=(8, 20), name="Shut in")
    outcomes = scenario.run()
    assert [(own["status"], own["blocker"]) for own in outcomes.values()] == [("waiting", None)] * 2 + [
        ("unreachable", "Wall")
    ]


@pytest.mark.parametrize("kind", ["agent", "car"])
def test_the_report_names_the_actor_that_is_in_the_way(scenario, kind):
    width = 0.45 if kind == "agent" else 1.3
    scenario.last(20)
    scenario.floor()
    scenario.wall((60, width), (-9, width), (-9, -width), (60, -width))
    getattr(scenario, kind)(to=(40, 0), name="Hero")
    scenario.car((12, 0), to=(12, 0), name="Parked") if kind == "car" else scenario.agent(
        (4, 0), speed=0.0, name="Parked"
    )
    outcome = scenario.run()["Hero"]
    assert outcome["status"] in {"blocked", "unreachable"}
    assert outcome["blocker"] == "Parked"


@pytest.mark.parametrize("seed", range(3))
def test_no_place_is_taken_twice_and_the_rest_wait_for_one(scenario, seed):
    random = np.random.default_rng(seed)
    seats = [(8 + random.uniform(0, 2), 1.6 * row) for row in range(3)]
    scenario.last(45)
    scenario.floor()
    for row in range(7):
        scenario.agent((random.uniform(-3, 0), row), stops=[stop(*seats, wait=96), stop((16, row))])
    outcomes = scenario.run().values()
    assert {own["status"] for own in outcomes} == {"arrived"}
    stays = sorted(
        (own["stops"][0]["target"], own["stops"][0]["arrival_frame"], own["stops"][0]["departure_frame"])
        for own in outcomes
    )
    assert len({own[0] for own in stays}) == 3
    assert all(a[0] != b[0] or a[2] < b[1] for a, b in itertools.pairwise(stays))


def test_a_free_place_is_the_nearest_along_the_route(scenario):
    scenario.floor()
    scenario.wall((1, -9), (1, 9))
    agent = scenario.agent(stops=[stop((2, 0), (-5, 0))])
    scenario.run()
    assert scenario.track(agent)[-1] == pytest.approx((-5, 0, 0), abs=0.1)


@pytest.mark.parametrize("wait", [0, 24])
def test_a_stop_with_no_route_is_left_out_and_reported(scenario, wait):
    scenario.last(25)
    scenario.floor()
    scenario.wall((3, 2), (7, 2), (7, 6), (3, 6), (3, 2))
    agent = scenario.agent(stops=[stop((5, 4), wait=wait), stop((9, 0)), stop((12, 0))])
    outcome = scenario.run()[agent.name]
    assert outcome["status"] == "unreachable"
    assert [own["arrival_frame"] is None for own in outcome["stops"]] == [True, False, False]
    assert scenario.track(agent)[-1] == pytest.approx((12, 0, 0), abs=0.1)


def lift_hall(scenario, heights, has_ramp):
    scenario.box(-9, -6, 6, 6, top=0, bottom=-0.2)
    slab = scenario.box(8.04, -6, 16, 6, top=4, bottom=3.8)
    if has_ramp:
        scenario.mesh([(-2, 4, 0), (8.04, 4, 4), (8.04, 6, 4), (-2, 6, 0)], [(0, 1, 2, 3)])
    lift = scenario.box(6.02, -1, 8.02, 1, top=0, bottom=-0.2, name="Lift")
    lift.keys = keys(*((1 + 24 * second, (0, 0, z)) for second, z in heights))
    return slab, lift, stop(lift.keys + np.array([7.02, 0, 0]))


@pytest.mark.parametrize("has_ramp", [False, True])
@pytest.mark.parametrize("first_stay", [0, 4.5])
def test_a_lift_is_waited_for_and_ridden_even_where_there_is_another_way(scenario, has_ramp, first_stay):
    """It leaves the first time just as the first passenger would step on."""
    heights = (0, 0), (first_stay + 0.1, 0), (first_stay + 3, 4), (10, 4), (13, 0), (22, 0), (25, 4), (40, 4)
    scenario.last(39)
    slab, lift, inside = lift_hall(scenario, heights, has_ramp)
    agents = [scenario.agent((-row, row), stops=[inside, stop((13, row))]) for row in range(3)]
    outcomes = scenario.run()
    assert {(own["status"], own["contact_frame"]) for own in outcomes.values()} == {("arrived", None)}
    for track in scenario.track(*agents, per_frame=1):
        rising = slice(24 * 22, 24 * 25)
        assert np.abs(track[: 24 * 22, 2]).max() < 0.001
        assert track[rising, 2] == pytest.approx(lift.keys[rising, 2], abs=0.01)
        assert capsule_gap(track, triangles(slab), step=0.27) > 0


def test_a_car_waits_for_a_ferry(scenario):
    scenario.last(60)
    scenario.box(-40, -9, 10, 9, top=0, bottom=-1)
    scenario.box(60.1, -9, 99, 9, top=0, bottom=-1)
    ferry = scenario.box(10.03, -4, 30, 4, top=0, bottom=-1, name="Ferry")
    ferry.keys = keys(
        *((1 + 24 * t, (x, 0)) for t, x in ((0, 30.07), (4, 30.07), (12, 0), (28, 0), (38, 30.07), (60, 30.07)))
    )
    car = scenario.car((-20, 0), stops=[stop(ferry.keys + np.array([20, 0, 0])), stop((80, 0))])
    assert scenario.run()[car.name]["status"] == "arrived"
    track = scenario.track(car, per_frame=1)
    assert track[: 24 * 12, 0].max() < 10 - 2.2
    assert track[-1] == pytest.approx((80, 0, 0), abs=0.5)


def test_those_who_do_not_fit_into_a_lift_take_its_next_trip(scenario):
    heights = [(start + second, z) for start in (0, 26) for second, z in ((0, 0), (10, 0), (13, 4), (23, 4))]
    scenario.last(52)
    slab, _, inside = lift_hall(scenario, heights, has_ramp=False)
    agents = [scenario.agent((2, row - 2), radius=0.35, stops=[inside, stop((13, row - 2))]) for row in range(6)]
    outcomes = scenario.run().values()
    assert {(own["status"], own["contact_frame"]) for own in outcomes} == {("arrived", None)}
    assert len({own["stops"][0]["departure_frame"] for own in outcomes}) == 2
    for track in scenario.track(*agents, per_frame=1):
        assert capsule_gap(track, triangles(slab), 0.35, step=0.27) > 0


@pytest.mark.parametrize("apart", [0.9, 1.2, 1.6])
def test_two_who_swap_stops_do_not_wait_for_each_other(scenario, apart):
    scenario.last(25)
    scenario.floor()
    here, there = stop((3, 0), wait=24), stop((3, apart), wait=24)
    scenario.agent((0, 0), stops=[here, there, stop((7, 3))])
    scenario.agent((0, apart), stops=[there, here, stop((7, -3))])
    assert {own["status"] for own in scenario.run().values()} == {"arrived"}


def test_a_place_with_no_route_is_not_handed_out(scenario):
    scenario.last(25)
    scenario.floor()
    scenario.wall((2, 2), (6, 2), (6, 6), (2, 6), (2, 2))
    for row in range(2):
        scenario.agent((0, -row), stops=[stop((4, 0), (4, 4), wait=24), stop((8, -row))])
    assert {(own["status"], own["stops"][0]["target"]) for own in scenario.run().values()} == {("arrived", "[4, 0]")}


@pytest.mark.parametrize("where", ["stop", "entrance"])
def test_a_wait_that_cannot_end_is_reported_as_blocked(scenario, where):
    scenario.floor()
    scenario.agent((3.5, 0), stops=[stop((4, 0))], name="First")
    settings = (
        {"at": (-4, 0), "stops": [stop((4, 0), wait=9), stop((9, 0))]}
        if where == "stop"
        else {"at": (4, 0), "enters": 90}
    )
    scenario.agent(**settings)
    outcome = scenario.run()["Agent"]
    assert (outcome["status"], outcome["blocker"]) == ("blocked", "First")


def test_a_parked_car_leaves_the_next_bay_free(scenario):
    scenario.last(22)
    scenario.floor()
    bays = stop((20, 0), (20, 3), facing=0)
    scenario.car((10, 0), stops=[bays])
    scenario.car((-15, 0), stops=[bays], start_frame=120)
    assert {own["status"] for own in scenario.run().values()} == {"arrived"}
