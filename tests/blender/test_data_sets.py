"""What the report and the CSV give to those who make data sets."""

import csv
import json
import tomllib
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import add, add_stop, agent, bake, car, configure, floor, fresh_scene, group
from mathutils import Matrix
from playback import vertices

import obstacle_avoid
from obstacle_avoid.cli import commands

ROOT = Path(__file__).parents[2]


@pytest.fixture
def baked(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(options):
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "in.blend"))
        return commands.run(["bake", "in.blend", *options.split()])

    return run


def columns_of(name):
    with open("t.csv", newline="", encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file) if row.pop("actor") == name and row.pop("kind")]
    return {column: np.array([float(row[column] or "nan") for row in rows]) for column in rows[0]}


def test_the_report_says_how_it_was_made(scene):
    scene.render.fps, scene.render.fps_base, scene.obstacle_avoid.seed = 30, 1.001, 5
    scene.unit_settings.scale_length = 0.5
    agent()
    report = obstacle_avoid.bake(scene).to_dict()
    assert (report["seed"], report["fps"], report["metres_per_unit"]) == pytest.approx((5, 29.97, 0.5), abs=1e-3)
    manifest, project = (tomllib.loads((ROOT / own).read_text()) for own in ("blender_manifest.toml", "pyproject.toml"))
    assert report["version"] == manifest["version"] == project["project"]["version"]


@pytest.mark.parametrize("heading", [0, 70, 200])
def test_a_box_from_the_report_and_a_row_fits_the_model(baked, heading):
    fresh_scene(4)
    floor()
    walker, rig = agent((0, 20), heading, to=(9, 27)), car((0, 0), heading, to=(40, -20))
    walker.data.transform(Matrix.Translation((0.5, 0.2, 0)))
    names = walker.name, rig.name
    assert baked("-o out.blend --report r.json --trajectories t.csv") == 0
    bpy.context.scene.frame_set(bpy.context.scene.frame_end)
    for name, kind in zip(names, ("agent", "car")):
        entry, table, obj = (
            json.loads(Path("r.json").read_text())["agents"][name],
            columns_of(name),
            bpy.data.objects[name],
        )
        turn = np.array(Matrix.Rotation(np.radians(table["heading_ccw_from_x_deg"][-1]), 3, "Z"))
        origin = [table[f"world_{axis}_m"][-1] for axis in ("x", "y", "z_up")]
        points = (vertices(*(obj.children or [obj])) - origin) @ turn - entry["box_centre"]
        assert entry["kind"] == kind
        assert points.max(axis=0) == pytest.approx(np.divide(entry["size"], 2), abs=0.1)
        assert points.min(axis=0) == pytest.approx(np.divide(entry["size"], -2), abs=0.1)


def test_rates_add_up_to_the_motion_and_braking_shows(baked):
    fresh_scene(12)
    floor()
    names = agent((0, 20), to=(4, 27)).name, car(to=(30, -12)).name
    assert baked("--trajectories t.csv") == 0
    assert {own.name for own in Path().iterdir()} == {"in.blend", "t.csv"}
    for table in map(columns_of, names):
        for axis in "xy":
            place, velocity = table[f"world_{axis}_m"], table[f"velocity_{axis}_m_per_s"]
            assert np.gradient(place) * 24 == pytest.approx(velocity, abs=0.1)
            assert np.cumsum(table[f"acceleration_{axis}_m_per_s2"]) / 24 == pytest.approx(velocity, abs=0.25)
        heading = table["heading_ccw_from_x_deg"]
        rate = table["yaw_rate_ccw_deg_per_s"]
        assert (rate[1:] + rate[:-1]).sum() / 48 == pytest.approx(heading[-1] - heading[0], abs=1.5)
    assert np.isnan(columns_of(names[0])["braking"]).all()
    assert np.array_equal(table["braking"][1:] > 0.05, np.diff(table["speed_m_per_s"]) * 24 < -0.05 * 4)


def test_presence_follows_entrances_exits_and_the_users_keys_when_locked_too(baked):
    fresh_scene(6)
    floor()
    cues = {"start_frame": 20, "hide_before_start": True, "hide_after_arrival": True}
    locked = agent((0, 9), to=(3, 9), name="Locked", **cues)
    exit_frame = bake()["Locked"]["exit_frame"]
    configure(locked, lock_bake=True)
    agent(to=(3, 0), name="Guest", **cues)
    keyed = agent((0, -9), name="Keyed")
    for frame, keyed.hide_render in ((1, False), (50, True)):
        keyed.keyframe_insert("hide_render", frame=frame)
    assert baked("--trajectories t.csv") == 0
    for name, span in (("Locked", (20, exit_frame)), ("Guest", (20, exit_frame)), ("Keyed", (1, 50))):
        table = columns_of(name)
        assert table["frame"][table["present"] == 1].tolist() == list(range(*span))


def test_some_output_is_needed(baked, capsys):
    agent()
    assert baked("--seed 3") == commands.USAGE
    assert "--report" in capsys.readouterr().err


@pytest.mark.parametrize(
    "vary",
    [
        lambda own: None,
        lambda own: configure(own, target_choice="RANDOM"),
        lambda own: configure(own, speed_variation=0.3),
        lambda own: configure(own, start_variation=30),
        lambda own: configure(own, goal="WANDER"),
        lambda own: configure(
            own,
            goal="COLLECTION",
            target_choice="RANDOM",
            targets=group("Doors", *(add("Door", at=(3, y)) for y in range(9))),
        ),
        lambda own: [add_stop(own, add("Stop", at=(x, 0)), wait=5, wait_variation=30) for x in (0.5, 9)],
    ],
)
def test_a_seed_that_changes_nothing_gets_a_warning(baked, capsys, vary):
    fresh_scene(3)
    floor()
    vary(agent(to=(9, 0)))
    tables = {(baked(f"--seed {seed} --trajectories t.csv"), Path("t.csv").read_text()) for seed in range(3)}
    assert ("depends on the seed" in capsys.readouterr().err) == (len(tables) == 1)


@pytest.mark.parametrize(("make", "speed"), [(agent, 1.4), (car, 8.0)])
def test_one_that_enters_at_speed_has_that_speed_from_its_first_row(baked, make, speed):
    fresh_scene(2)
    floor()
    name = make(to=(90, 0), start_frame=10, hide_before_start=True, speed=speed, start_speed=speed).name
    assert baked("--trajectories t.csv") == 0
    table = columns_of(name)
    assert table["velocity_x_m_per_s"] == pytest.approx(speed * table["present"], abs=0.05)
    assert np.abs(table["acceleration_x_m_per_s2"]).max() < 1
