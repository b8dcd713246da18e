"""A scene is read as the same Shot that the scenario tests build, so what they show holds for a bake too."""

import dataclasses
import math

import bpy
import numpy as np
import pytest
import scenario as plain
from building import add, agent, box, car, configure, curve, floor, key

from obstacle_avoid.blender.read.shot import read
from obstacle_avoid.blender.roles import actors_in
from obstacle_avoid.blender.steps import run_steps
from obstacle_avoid.sim.itinerary import GoTo

LINE = [(1, 2), (9, 2), (9, 7)]
STOPS = (1, (1, 2, 0)), (200, (9, 5, 0))


def shot_of(scene):
    return run_steps(read(scene, actors_in(scene))).shot


def assert_same(value, expected, where):
    if dataclasses.is_dataclass(expected):
        assert type(value) is type(expected), where
        if isinstance(expected, GoTo):  # its name is the target's identity in this session of Blender
            assert value.name, where
            assert value.label in bpy.data.objects, where
            expected = dataclasses.replace(expected, name=value.name, label=value.label)
        for field in dataclasses.fields(expected):
            assert_same(getattr(value, field.name), getattr(expected, field.name), f"{where}.{field.name}")
    elif isinstance(expected, (tuple, list)):
        assert len(value) == len(expected), where
        for index, pair in enumerate(zip(value, expected)):
            assert_same(*pair, f"{where}[{index}]")
    elif isinstance(expected, (float, np.ndarray)):
        assert value == pytest.approx(expected, abs=1e-4), where
    else:
        assert value == expected, where


def assert_same_actors(scene, scenario):
    floor()
    scenario.floor()
    shot, expected = shot_of(scene), scenario.shot()
    for name in ("agents", "cars", "first_frame", "frame_count", "fps", "gravity"):
        assert_same(getattr(shot, name), getattr(expected, name), name)


SHARED = {"speed": 2.5, "start_speed": 1.0, "start_frame": 9, "use_planning": False, "max_slope": 0.5, "priority": 3}
SETTINGS = [
    ("agent", {}),
    ("agent", {"movement": "FLY", "height": 0.6}),
    (
        "agent",
        SHARED | {"radius": 0.4, "step_height": 0.1, "wall_distance": 0.7, "look_ahead": 2.0, "stair_pace": 0.75},
    ),
    ("car", {}),
    (
        "car",
        SHARED | {"acceleration": 2.0, "braking": 3.0, "cornering": 2.5, "sensor_length": 20.0, "sensor_height": 2.0},
    ),
]


@pytest.mark.parametrize(("kind", "settings"), SETTINGS)
def test_settings(scene, kind, settings):
    scenario = plain.Scenario()
    for make in ({"agent": agent, "car": car}[kind], getattr(scenario, kind)):
        make((1, 2), 30, to=(9, 4), **settings)
    assert_same_actors(scene, scenario)


@pytest.mark.parametrize("kind", ["agent", "car"])
@pytest.mark.parametrize("goal", ["forward", "path", "closed path", "wander", "animation", "moving target"])
def test_goals(scene, kind, goal):
    scenario = plain.Scenario()
    obj, settings = {"agent": agent, "car": car}[kind]((1, 2), 30), getattr(scenario, kind)((1, 2), 30).settings
    if "path" in goal:
        configure(obj, path=curve(LINE, cyclic="closed" in goal))
        path = plain.curve(LINE, cyclic="closed" in goal)
        settings["path"] = dataclasses.replace(path, name=str(obj.obstacle_avoid.path.session_uid))
    elif goal == "wander":
        configure(obj, goal="WANDER", wander_radius=4.0)
        settings["wander_radius"] = 4.0
    elif goal == "animation":
        key(configure(obj, goal="ANIMATION"), "location", *STOPS)
        settings["keys"] = plain.keys(*STOPS)
    elif goal == "moving target":
        key(configure(obj, (0, 0)).obstacle_avoid.target, "location", *STOPS)
        settings["to"] = plain.keys(*STOPS)
    assert_same_actors(scene, scenario)


def test_a_leader_an_altitude_range_and_a_parking_space(scene):
    scenario = plain.Scenario()
    agent(goal="TARGET", target=agent((3, 0), name="Leader"))
    scenario.agent(to=scenario.agent((3, 0), name="Leader"))
    agent((0, 5, 1), movement="FLY", use_altitude_range=True, max_altitude=2.0, name="Drone")
    scenario.agent((0, 5, 1), movement="FLY", altitudes=(0.0, 2.0), name="Drone")
    car((0, 9), goal="TARGET", target=add("Space", at=(20, 6), heading=90), use_target_facing=True)
    scenario.car((0, 9), to=(20, 6), facing=90)
    assert_same_actors(scene, scenario)


def test_scenery_keeps_its_role_and_what_is_keyed_is_a_mover(scene):
    agent()
    box(3, -1, 5, 1, name="Kerb").obstacle_avoid.role = "OBSTACLE"
    key(box(0, 0, 1, 1, name="Piston"), "location", *STOPS)
    shot = shot_of(scene)
    (piece,), (mover,) = shot.scenery.pieces, shot.movers
    assert (piece.name, piece.role, mover.name) == ("Kerb", "OBSTACLE", "Piston")
    assert math.dist(piece.world_vertices().min(axis=0), (3, -1, 0)) < 1e-5
    assert mover.carries(0, np.arange(200))[:, :3, 3] + mover.low[0] == pytest.approx(plain.keys(*STOPS), abs=1e-4)
