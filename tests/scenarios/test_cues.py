"""Marks, entrances and exits."""

import numpy as np
import pytest
from measuring import speeds
from scenario import Scenario, curve, keys, stop

from obstacle_avoid.sim.outcomes import outcomes_of
from obstacle_avoid.sim.shot import CameraSpec
from obstacle_avoid.sim.warnings import late_warnings


def is_absent(scenario, actor):
    directions = scenario.simulation.motion.directions
    return directions.is_absent[:, directions.column_of[actor.name]]


@pytest.mark.parametrize(("kind", "scale"), [("agent", 1), ("car", 5)])
@pytest.mark.parametrize("goal", ["target", "path", "stop"])
@pytest.mark.parametrize("seed", range(2))
def test_a_mark_is_met_at_an_even_pace(kind, scale, goal, seed):
    random = np.random.default_rng(seed)
    scenario = Scenario(18, fps=int(random.choice([24, 30])))
    end, frame = (random.uniform(7, 12) * scale, 0), int(random.uniform(13, 17) * scenario.fps)
    scenario.floor()
    scenario.post(4 * scale, 0.3, 0.4)
    settings = {
        "target": {"to": end, "arrive_frame": frame},
        "path": {"path": curve([(0, 0), end]), "arrive_frame": frame},
        "stop": {"stops": [stop((2 * scale, 0)), stop(end, arrive_frame=frame)]},
    }
    actor = getattr(scenario, kind)(**settings[goal])
    assert scenario.run()[actor.name]["arrival_frame"] == pytest.approx(frame, abs=scenario.fps / 4)
    pace = speeds(scenario.track(actor, per_frame=1), 1, scenario.fps)
    assert np.flatnonzero(pace > 0.05).max() + 2 == pytest.approx(frame, abs=scenario.fps / 4)
    assert np.ptp(pace[2 * scenario.fps : frame - 3 * scenario.fps]) < 0.45 * np.median(pace[:frame])
    assert not list(late_warnings(scenario.simulation.shot, outcomes_of(scenario.simulation)))


@pytest.mark.parametrize("seed", range(8))
def test_a_walker_of_any_build_comes_to_rest_on_its_mark(seed):
    scenario, random = Scenario(18), np.random.default_rng(seed)
    scenario.floor()
    speed, acceleration, radius = random.uniform((0.8, 1, 0.2), (3, 6, 0.45))
    walker = scenario.agent(to=(9 * speed, 0), arrive_frame=360, speed=speed, acceleration=acceleration, radius=radius)
    scenario.run()
    pace = speeds(scenario.track(walker, per_frame=1), 1)
    assert np.flatnonzero(pace > 0.05).max() + 2 == pytest.approx(360, abs=scenario.fps / 4)


def test_a_mark_on_a_stop_that_is_passed_and_one_out_of_reach(scenario):
    scenario.last(15)
    scenario.floor()
    agent = scenario.agent(stops=[stop((5, 0), arrive_frame=160), stop((14, 0), arrive_frame=200)])
    assert scenario.run()[agent.name]["stops"][0]["arrival_frame"] == pytest.approx(160, abs=6)
    assert np.linalg.norm(scenario.track(agent, per_frame=1)[159] - (5, 0, 0)) < 0.7
    (warning,) = late_warnings(scenario.simulation.shot, outcomes_of(scenario.simulation))
    assert '"Agent" reaches stop 2' in warning


@pytest.mark.parametrize("seed", range(3))
def test_people_who_must_give_way_do_not_slow_a_car(scenario, seed):
    random = np.random.default_rng(seed)
    scenario.last(16)
    scenario.floor()
    car = scenario.car(to=(80, 0), speed=5.0, priority=1)
    for x in range(30, 36):
        scenario.agent((x, -random.uniform(6, 10)), 90, to=(x, 6))
    assert {own["contact_frame"] for own in scenario.run().values()} == {None}
    assert scenario.motion_of(car)["speed"][60:300].min() > 3.5


@pytest.mark.parametrize(("kind", "scale", "apart"), [("agent", 1, 0.6), ("car", 6, 4.4)])
@pytest.mark.parametrize("start_share", [0, 1])
def test_a_stream_enters_where_there_is_room_and_leaves_at_speed(scenario, kind, scale, apart, start_share):
    scenario.last(30)
    scenario.floor()
    speed = 1.2 * scale
    settings = {"to": (8 * scale, 0), "exits": True, "speed": speed, "start_speed": speed * start_share}
    actors = [getattr(scenario, kind)(enters=10 + 3 * number, **settings) for number in range(5)]
    outcomes, tracks = scenario.run(), scenario.track(*actors, per_frame=1)
    absent = np.array([is_absent(scenario, own) for own in actors])
    assert absent[0].argmin() == 9
    assert (np.diff(absent.argmin(axis=1)) > 3).all()
    for actor, track, away in zip(actors, tracks, absent):
        (first, *_, last), outcome = np.flatnonzero(~away), outcomes[actor.name]
        assert (outcome["status"], outcome["arrival_frame"], outcome["contact_frame"]) == ("arrived", last + 2, None)
        assert speeds(track, 1)[first] == pytest.approx(speed * start_share, abs=0.15 * speed)
        assert speeds(track, 1)[last - 1] > 0.85 * speed
        assert np.linalg.norm(track[last] - (8 * scale, 0, 0)) < apart * 1.2
    gaps = np.linalg.norm(tracks[:, None] - tracks, axis=3) + 99 * (
        absent[:, None] | absent | np.eye(5, dtype=bool)[..., None]
    )
    assert gaps.min() > apart


def test_nobody_appears_in_front_of_something_that_moves(scenario):
    scenario.floor()
    scenario.box(-3, -1, -1.2, 1, name="Trolley").keys = keys((1, (0, 0)), (121, (8, 0)))
    agent = scenario.agent(to=(0, 6), enters=10)
    assert scenario.run()[agent.name]["contact_frame"] is None
    assert 50 < is_absent(scenario, agent).argmin() < 75


@pytest.mark.parametrize("blocker", ["agent", "car"])
@pytest.mark.parametrize("kind", ["agent", "car"])
@pytest.mark.parametrize("why", ["due", "hidden"])
def test_an_absent_actor_changes_nobody(kind, blocker, why):
    tracks = []
    for is_there in (False, True):
        scenario = Scenario(8)
        scenario.floor()
        hero = getattr(scenario, kind)(to=(30, 0), name="Hero")
        if is_there:
            cue = {"enters": 999} if why == "due" else {"is_hidden": np.ones(scenario.frame_count, bool)}
            getattr(scenario, blocker)((7, 0.1), to=(7, 9), name="Absent", **cue)
        outcomes = scenario.run()
        tracks.append(scenario.track(hero))
        assert {own["contact_frame"] for own in outcomes.values()} == {None}
    assert np.array_equal(*tracks)


def test_others_clear_the_place_before_keys_show_an_agent(scenario):
    scenario.floor()
    hero = scenario.agent(to=(10, 0))
    other = scenario.agent((5, 0), to=(5, 0), is_hidden=np.arange(scenario.frame_count) < 95)
    scenario.run()
    assert np.linalg.norm(np.subtract(*scenario.track(hero, other, per_frame=1))[95:], axis=1).min() > 0.6


@pytest.mark.parametrize("spare", [20, 120])
@pytest.mark.parametrize(
    "settings", [{}, {"exits": True}, {"camera": CameraSpec(1.0, 0.0, 1.6)}], ids=["walker", "exit", "camera"]
)
def test_a_mark_that_can_be_met_is_met_with_stairs_near_its_end(settings, spare):
    def arrival(**mark):
        scenario = Scenario(26)
        scenario.floor()
        for step in range(14):
            scenario.box(9 + 0.28 * step, -1, 16, 1, top=0.175 * (step + 1))
        scenario.agent(to=(14.5, 0, 2.45), **settings, **mark)
        return scenario.run()["Agent"]["arrival_frame"]

    frame = arrival(arrive_frame=2) + spare
    assert arrival(arrive_frame=frame) == pytest.approx(frame, abs=6)


def test_exits_are_not_kept_for_one_at_a_time(scenario):
    scenario.floor()
    for row in range(5):
        scenario.agent((-row, row), stops=[stop((6, 0), (6, 5))], exits=True)
    assert {own["status"] for own in scenario.run().values()} == {"arrived"}
