import csv
import io
import json
import resource
import signal
import subprocess
import sys
from contextlib import redirect_stderr
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import add, agent, box, busy_shot, collected, floor, wall
from playback import track

import obstacle_avoid
from obstacle_avoid import samples
from obstacle_avoid.cli import commands, files

ROOT = Path(obstacle_avoid.__file__).parent.parent


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


def save():
    bpy.ops.wm.save_as_mainfile(filepath=str(Path("in.blend").resolve()), compress=False)
    files.flush()


def run(line):
    return commands.run(line.split())


def test_bake_writes_a_scene_a_report_and_trajectories(folder):
    walker, rig = busy_shot()
    rig.obstacle_avoid.use_planning = False
    walker.name, rig.name = "=A1", 'a"b]'
    save()
    assert run("bake in.blend -o out/shot.blend --report r.json --trajectories t.csv --frames 11-230 --seed 4") == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "out/shot.blend"))
    report = json.loads(Path("r.json").read_text())
    assert {name: entry["status"] for name, entry in report["agents"].items()} == {"=A1": "arrived", 'a"b]': "arrived"}
    assert bpy.context.scene.obstacle_avoid.seed == 4

    with open("t.csv", newline="", encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    for cell, name in (("'=A1", "=A1"), ('a"b]', 'a"b]')):
        own = [row for row in rows if row["actor"] == cell]
        keyed = track(bpy.data.objects[name], per_frame=1)
        assert [int(row["frame"]) for row in own] == list(range(11, 231))
        assert np.allclose(
            [[float(row[f"world_{axis}_m"]) for axis in ("x", "y", "z_up")] for row in own], keyed, atol=1e-5
        )
        assert sum(float(row["speed_m_per_s"]) for row in own) / 24 == pytest.approx(
            report["agents"][name]["distance"], rel=0.02
        )
    assert any(row["sensor_left_m"] for row in own)
    assert max(abs(float(row["steer_left_deg"])) for row in own) > 1


def test_scene_chooses_which_one_is_baked(folder):
    agent()
    bpy.context.scene.name = "Shot"
    bpy.context.window.scene = bpy.data.scenes.new("Empty")
    save()
    assert run("bake in.blend -o out.blend") == 1
    assert run("bake in.blend -o out.blend --scene Shot") == 0


def test_strict_fails_if_anyone_is_stuck(folder, capfd):
    floor()
    wall((-1, -1), (1, -1), (1, 1), (-1, 1), (-1, -1))
    agent(to=(9, 0))
    save()
    assert run("bake in.blend -o out.blend") == 0
    assert run("bake in.blend -o strict.blend --strict") == 3
    assert '"Agent" is' in capfd.readouterr().err
    assert Path("strict.blend").exists()


def cut(share):
    return lambda data: data[: int(len(data) * share)]


def from_the_future(data):
    return data[:9] + b"999" + data[12:] if data[7:8] == b"-" else data[:13] + b"0999" + data[17:]


DAMAGE = {
    "empty": cut(0),
    "header only": cut(0.001),
    "half": cut(0.5),
    "nearly whole": cut(0.98),
    "text": lambda _: b"hello",
    "newer": from_the_future,
}


@pytest.mark.parametrize("damage", DAMAGE)
def test_a_bad_file_gets_one_line(folder, capfd, damage):
    agent()
    save()
    Path("in.blend").write_bytes(DAMAGE[damage](Path("in.blend").read_bytes()))
    capfd.readouterr()
    assert run("bake in.blend -o out.blend") == 1
    lines = "".join(capfd.readouterr()).splitlines()
    assert len(lines) == 1, lines
    assert lines[0].startswith('error: "in.blend"')
    assert [path.name for path in folder.iterdir()] == ["in.blend"]


@pytest.mark.parametrize(
    "line",
    [
        "bake missing.blend -o out.blend",
        "bake in.blend -o in.blend",
        "bake in.blend -o out.blend --report in.blend --overwrite",
        "bake in.blend -o out.blend --report out.blend",
        "bake in.blend -o in.blend/out.blend",
        "bake in.blend -o .",
        "bake in.blend -o out.blend --scene Nope",
        "bake in.blend -o out.blend --frames 9-1",
        "bake in.blend -o out.blend --seed x",
        "bake in.blend",
        "demo nope",
        "",
    ],
)
def test_a_bad_command_gets_one_line_and_writes_nothing(folder, capfd, line):
    agent()
    save()
    before = Path("in.blend").read_bytes()
    capfd.readouterr()
    assert run(line) in {1, 2}
    assert len("".join(capfd.readouterr()).splitlines()) == 1
    assert [path.name for path in folder.iterdir()] == ["in.blend"]
    assert Path("in.blend").read_bytes() == before


def test_the_input_is_replaced_only_on_request(folder):
    agent()
    save()
    assert run("bake in.blend -o in.blend --overwrite") == 0
    bpy.ops.wm.open_mainfile(filepath=str(folder / "in.blend"))
    assert bpy.data.objects["Agent"].animation_data.action


def test_a_failure_leaves_the_old_output(folder):
    agent().obstacle_avoid.goal = "TARGET"
    save()
    Path("out.blend").write_text("old")
    assert run("bake in.blend -o out.blend") == 1
    assert Path("out.blend").read_text() == "old"


@pytest.mark.parametrize("share", [0.001, 0.3, 0.9, 0.999])
def test_a_full_disk_leaves_every_output_as_it_was(folder, capfd, share):
    agent()
    save()
    assert run("bake in.blend -o report.blend") == 0
    limit = int(share * Path("report.blend").stat().st_size) - 2000 * (share > 0.1)
    before = {path: path.read_bytes() for path in folder.iterdir()}
    handler, limits = signal.signal(signal.SIGXFSZ, signal.SIG_IGN), resource.getrlimit(resource.RLIMIT_FSIZE)
    with capfd.disabled():
        resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limits[1]))
        try:
            with redirect_stderr(io.StringIO()) as said:
                status = run("bake in.blend -o in.blend --overwrite --report report.blend")
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, limits)
            signal.signal(signal.SIGXFSZ, handler)
    assert (status, '"in.blend"' in said.getvalue()) == (1, True)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_the_saved_view_layer_is_baked_and_the_workspaces_are_kept(folder, scene):
    floor()
    agent(to=(8, 0))
    scene.collection.children.link(collected("Set", box(4, -1, 5, 1.2)))
    scene.view_layers[0].layer_collection.children["Set"].exclude = True
    bpy.context.window.view_layer = scene.view_layers.new("Everything")
    bpy.data.workspaces[0].name = "Mine"
    save()
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    assert run("bake in.blend -o out.blend --report r.json") == 0
    assert json.loads(Path("r.json").read_text())["agents"]["Agent"]["distance"] > 8.3
    with bpy.data.libraries.load("out.blend") as (saved, _):
        assert "Mine" in saved.workspaces


def test_a_python_driver_that_did_not_run_is_named_and_the_command_ends(folder):
    agent()
    for name, expression in (("Arithmetic", "(frame / 12) ** 2"), ("Script", "__import__('math').sin(frame)")):
        add(name).driver_add("location", 2).driver.expression = expression
    save()
    command = [sys.executable, "-m", "obstacle_avoid", "bake", folder / "in.blend", "-o", folder / "out.blend"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120)
    (warning,) = [line for line in done.stderr.splitlines() if line.startswith("warning")]
    assert (done.returncode, '"Script" did not run' in warning) == (0, True)


def test_scripts_in_the_file_do_not_run(folder, monkeypatch):
    agent()
    script = bpy.data.texts.new("startup.py")
    script.write("open('ran', 'w').close()")
    script.use_module = True
    save()
    monkeypatch.setattr(bpy.context.preferences.filepaths, "use_scripts_auto_execute", True)
    assert run("bake in.blend -o out.blend") == 0
    assert not Path("ran").exists()


def test_long_work_shows_progress(folder, capfd, monkeypatch):
    agent()
    save()
    monkeypatch.setattr(commands, "PROGRESS_EVERY", 0)
    run("bake in.blend -o out.blend")
    assert "Baking Scene: 50%" in capfd.readouterr().err


def test_a_script_that_never_unregisters_exits_cleanly():
    script = "import obstacle_avoid; obstacle_avoid.register()"
    assert subprocess.run([sys.executable, "-c", script], cwd=ROOT).returncode == 0


def test_it_runs_as_a_program(tmp_path):
    command = [sys.executable, "-m", "obstacle_avoid", "bake", tmp_path / "missing.blend", "-o", tmp_path / "out.blend"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)


@pytest.mark.parametrize("name", samples.SAMPLES)
def test_every_sample_opens_beside_the_users_work_and_bakes_cleanly(scene, name):
    mine = agent()
    bpy.ops.obstacle_avoid.open_sample(sample=name)
    sample = bpy.context.scene
    assert sample != scene
    assert list(scene.objects) == [mine]
    assert sample.camera
    assert any(obj.type == "LIGHT" for obj in sample.objects)
    for actor, outcome in commands.bake_with_progress(sample).report.agents.items():
        goal = sample.objects[actor].obstacle_avoid.goal
        expected = {"arrived"} if goal in {"TARGET", "PATH"} else {"moving"}
        expected |= {"waiting", "arrived"} if goal == "STOPS" else {"waiting"} if goal == "WANDER" else set()
        assert (actor, outcome.status in expected, outcome.contact_frame) == (actor, True, None)
        assert outcome.distance > 3


def test_an_output_that_is_a_link_is_written_through(folder):
    agent()
    save()
    before = Path("in.blend").read_bytes()
    Path("link.blend").symlink_to("in.blend")
    assert run("bake link.blend -o link.blend --overwrite") == 0
    assert Path("link.blend").is_symlink()
    assert Path("in.blend").read_bytes() != before
