"""Waypoints are places to reach, and the nearest target is the nearest along the route."""

import numpy as np
import pytest
from measuring import length, speeds
from scenario import Scenario, curve, finished, placement, point

from obstacle_avoid.sim.simulation import Simulation


def flat(seconds):
    scene = Scenario(seconds)
    scene.floor()
    return scene


def with_deck(seconds, scale=1):
    """A deck 3 m up, over x from 10 to 20 times the scale, and a ramp to it from the origin."""
    scene, half = flat(seconds), 3 * scale
    scene.terrain(lambda x, y: 3 * min(x / (10 * scale), 1), (0, 10 * scale, 20 * scale), (-half, half))
    return scene


def shut_in(scene, x, y, half):
    scene.wall(*((x + half * dx, y + half * dy) for dx, dy in ((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))))


def is_visited_in_turn(track, places, reach):
    for place in places:
        is_near = np.linalg.norm(track - point(place), axis=1) < reach
        if not is_near.any():
            return False
        track = track[is_near.argmax() :]
    return True


def least_speed_under_way(track):
    pace = speeds(track)
    first, last = np.flatnonzero(pace > 0.6 * pace.max())[[0, -1]]
    return pace[first:last].min()


def run_for(simulation, seconds):
    for _ in range(round(seconds * simulation.shot.fps)):
        simulation.step()
    return simulation


def test_an_agent_climbs_to_a_waypoint_above_it():
    scene, places = with_deck(52), [(15, 1), (15, 0, 3), (15, -5)]
    walker = scene.agent((15, 5), via=places)
    assert scene.run()["Agent"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(walker), places, 0.7)


@pytest.mark.parametrize("use_planning", [True, False])
def test_an_agent_passes_waypoints_without_halting(use_planning):
    scene, places = flat(18), [(0, 0), (4, 0, 1.5), (4, 4), (4.1, 4), (8, 5), (8, 0)]
    walker = scene.agent(via=places, use_planning=use_planning)
    assert scene.run()["Agent"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(walker), [place[:2] for place in places], 0.7)
    assert least_speed_under_way(scene.track(walker)) > 0.5


def test_the_line_between_waypoints_is_not_rejoined_behind_a_wall():
    scene = flat(18)
    scene.wall((12, 0), (0, 0), (0, 5))
    walker = scene.agent((10, -1), 180, via=[(4, -1), (-1, 4), (-1, 8)])
    assert scene.run()["Agent"]["status"] == "arrived"
    assert length(scene.track(walker)) < 21


@pytest.mark.parametrize("use_planning", [True, False])
def test_an_agent_goes_on_past_a_waypoint_that_is_shut_in(use_planning):
    scene = flat(40)
    shut_in(scene, 6, 0, 2.8)
    walker = scene.agent(via=[(6, 0), (6, 8), (0, 8)], use_planning=use_planning)
    assert scene.run()["Agent"]["status"] == "unreachable"
    assert is_visited_in_turn(scene.track(walker), [(6, 8), (0, 8)], 0.7)


def test_an_agent_passes_a_waypoint_that_another_stands_on():
    scene = flat(15)
    scene.agent((5, 0), to=(5, 0), name="Stander", radius=0.6, priority=5)
    scene.agent(via=[(5, 0), (5, 5)])
    assert scene.run()["Agent"]["status"] == "arrived"


def test_a_crowd_shares_its_waypoints():
    scene = flat(30)
    for index in range(16):
        scene.agent((index % 4, index // 4), via=[(10, 2), (10, 10), (3 * (index % 4), 14 + index // 4)])
    assert {outcome["status"] for outcome in scene.run().values()} == {"arrived"}


def test_a_flyer_reaches_waypoints_above_one_another():
    scene, places = flat(20), [(5, 0, 2), (5, 0, 10), (5, 0, 4), (12, 0, 4)]
    drone = scene.agent((0, 0, 2), via=places, movement="FLY", height=0.6, speed=4)
    assert scene.run()["Agent"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(drone), places, 1.0)


@pytest.mark.parametrize("use_planning", [True, False])
def test_a_car_drives_through_waypoints_without_halting(use_planning):
    scene, places = flat(30), [(-1, 0), (30, 0), (30, 30), (0, 35), (-20, 20)]
    car = scene.car(via=places, use_planning=use_planning)
    assert scene.run()["Car"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(car), places, 3.3)
    assert least_speed_under_way(scene.track(car)) > 2.5


def test_a_car_goes_all_the_way_to_a_waypoint_at_a_hairpin():
    scene, places = flat(30), [(40, 0), (0, 6)]
    car = scene.car(via=places)
    assert scene.run()["Car"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(car), places, 3.3)


def test_a_car_climbs_to_a_waypoint_above_it():
    scene, places = with_deck(60, scale=3), [(45, 0), (45, 0, 3), (45, -20)]
    car = scene.car((45, 25), -90, via=places)
    assert scene.run()["Car"]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(car), places, 2.9)


@pytest.mark.parametrize("kind", ["agent", "car"])
def test_passing_under_a_waypoint_without_planning_is_no_arrival(kind):
    scene = with_deck(15, scale=3)
    actor = getattr(scene, kind)((45, 15), -90, via=[(45, 0, 3), (45, -15)], use_planning=False, speed=5)
    assert scene.run()[actor.name]["status"] == "unreachable"
    assert is_visited_in_turn(scene.track(actor), [(45, -15)], 1)


def test_a_car_leaves_out_a_waypoint_that_is_shut_in():
    scene = flat(20)
    shut_in(scene, 25, 15, 7)
    car = scene.car(via=[(25, 15), (45, 0), (70, 10)])
    assert scene.run()["Car"]["status"] == "unreachable"
    assert is_visited_in_turn(scene.track(car), [(45, 0), (70, 10)], 2)


@pytest.mark.parametrize(("kind", "scale"), [("agent", 1), ("car", 6)])
@pytest.mark.parametrize("deleted", ["", "a", "b"])
def test_an_edit_does_not_send_an_actor_back_to_a_waypoint(kind, scale, deleted):
    scene = flat(18)
    places = {name: (scale * x, scale * y) for name, x, y in (("a", 3, 0), ("b", 9, 3), ("c", 14, 0))}
    actor = getattr(scene, kind)(via=places)
    simulation = run_for(scene.start(), 5)
    places.pop(deleted, None)
    scene.simulation = simulation.resumed_in(scene.shot())
    assert scene.finish()[actor.name]["status"] == "arrived"
    assert is_visited_in_turn(scene.track(actor), places.values(), 0.7 * scale)
    assert np.diff(scene.track(actor)[:, 0]).min() > -0.01


@pytest.mark.parametrize(("kind", "scale"), [("agent", 1), ("car", 4)])
@pytest.mark.parametrize(("use_planning", "side"), [(True, -1), (False, 1)])
def test_the_nearest_target_is_the_nearest_along_the_route(kind, scale, use_planning, side):
    scene = flat(14)
    scene.wall((3 * scale, -9 * scale), (3 * scale, 9 * scale))
    shut_in(scene, 0, -5 * scale, 2 * scale)
    targets = [(4 * scale, 0), (0, -5 * scale), (-9 * scale, 0), (-12 * scale, 0)]
    actor = getattr(scene, kind)(heading=90, nearest=targets, use_planning=use_planning)
    scene.run()
    end = scene.track(actor)[-1]
    assert np.sign(end[0]) == side
    assert not use_planning or np.allclose(end[:2], targets[2], atol=0.3 * scale)


def test_the_choice_of_a_target_survives_resuming_and_edits():
    scene, targets = flat(8), {"near": (6, 0), "far": (-7, 0)}
    walker = scene.agent(nearest=targets)
    simulation = run_for(scene.start(), 1)
    resumed = finished(Simulation(simulation.shot, (simulation.shot, simulation.state)))
    walker.settings["nearest"] = {"new": (0, 2), **targets}
    scene.simulation = simulation.resumed_in(scene.shot())
    scene.finish()
    assert np.allclose(scene.track(walker)[-1], (6, 0, 0), atol=0.2)
    assert np.array_equal(resumed.motion.agents.position[-1], finished(simulation).motion.agents.position[-1])


@pytest.mark.parametrize("degrees", [0, 35, 200])
@pytest.mark.parametrize("goal", ["via", "path"])
def test_a_car_takes_a_right_angle_in_one_turn(scenario, goal, degrees):
    corners = np.array([(24, 0, 0), (24, 24, 0), (0, 24, 0)]) @ placement(degrees=degrees)[:3, :3].T
    scenario.last(20)
    scenario.floor()
    car = scenario.car(heading=degrees, **{goal: list(corners) if goal == "via" else curve([(0, 0), *corners])})
    assert scenario.run()[car.name]["distance"] < 72
    assert np.linalg.norm(scenario.track(car)[:, None] - corners, axis=2).min(axis=0).max() < 3
