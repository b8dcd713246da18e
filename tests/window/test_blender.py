"""The zip, installed in a real Blender: headless, and in a window under Xvfb."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
BLENDER = os.environ.get("BLENDER") or shutil.which("blender")
SCENARIOS = [
    line[4:-3] for line in (HERE / "in_blender/scenarios.py").read_text().splitlines() if line.startswith("def test_")
]

pytestmark = [pytest.mark.executable, pytest.mark.skipif(not BLENDER, reason="set BLENDER to a Blender 4.2 or newer")]


@pytest.fixture(scope="module")
def blender(tmp_path_factory):
    """Runs a Blender that has the extension installed and enabled."""
    home = tmp_path_factory.mktemp("blender")

    def run(*arguments, before=(), check=True):
        environment = os.environ | {"BLENDER_USER_RESOURCES": str(home)}
        done = subprocess.run(
            [*before, BLENDER, *map(str, arguments)], env=environment, capture_output=True, text=True, timeout=900
        )
        assert not check or done.returncode == 0, done.stdout + done.stderr
        return done

    run("-c", "extension", "build", "--source-dir", HERE.parents[1], "--output-filepath", home / "addon.zip")
    run("-c", "extension", "validate", home / "addon.zip")
    run("-c", "extension", "install-file", "-r", "user_default", "-e", home / "addon.zip")
    return run


def test_the_installed_zip_bakes_headless(blender, tmp_path):
    shot, out, report = tmp_path / "shot.blend", tmp_path / "out.blend", tmp_path / "report.json"
    script = f"""import bpy
bpy.ops.obstacle_avoid.add_car()
bpy.ops.obstacle_avoid.add_target()
bpy.data.objects.remove(bpy.data.objects["Cube"])
bpy.ops.wm.save_as_mainfile(filepath={str(shot)!r})
assert bpy.ops.obstacle_avoid.bake() == {{"FINISHED"}}"""
    blender("-b", "--python-exit-code", "1", "--python-expr", script)
    blender("-c", "obstacle_avoid", "bake", shot, "-o", out, "--report", report, "--strict")
    assert json.loads(report.read_text())["agents"]["Car"]["status"] == "arrived"
    failed = blender("-c", "obstacle_avoid", "bake", tmp_path / "missing.blend", "-o", out, check=False)
    assert failed.returncode == 1
    assert "does not exist" in failed.stderr
    assert "Traceback" not in failed.stderr


def test_blender_shows_our_chinese_for_a_word_that_it_knows_too(blender):
    script = """import bpy
bpy.context.preferences.view.language = "zh_HANS"
bank = bpy.context.object.obstacle_avoid.bl_rna.properties["bank"]
assert bpy.app.translations.pgettext_iface(bank.name, bank.translation_context) == "转弯倾侧"
assert bpy.app.translations.pgettext_iface("Add Person", "Operator") == "添加人物"
"""
    blender("-b", "--python-exit-code", "1", "--python-expr", script)


@pytest.fixture(scope="module")
def window_results(blender, tmp_path_factory):
    if "BLENDER" not in os.environ and not shutil.which("xvfb-run"):
        pytest.skip("needs xvfb-run")
    results = tmp_path_factory.mktemp("window") / "results.json"
    xvfb = ("xvfb-run", "-a", "-s", "-screen 0 900x700x24")
    done = blender(
        "--enable-event-simulate",
        "-p",
        0,
        0,
        900,
        700,
        "-P",
        HERE / "in_blender/scenarios.py",
        "--",
        results,
        before=xvfb,
    )
    return json.loads(results.read_text()), done.stdout + done.stderr


@pytest.mark.parametrize("name", SCENARIOS)
def test_in_a_window(window_results, name):
    assert window_results[0][name] == "passed"


def test_nothing_was_raised_while_drawing(window_results):
    output = window_results[1]
    assert output.count("Traceback") == output.count("'NoneType' object is not callable"), (
        output
    )  # which one scenario provokes
    assert "rna_uiItem" not in window_results[1]
