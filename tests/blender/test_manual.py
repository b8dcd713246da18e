"""The manual's snippets run, and it lists the whole public surface."""

import re
import shlex
from pathlib import Path

import bpy
import numpy as np
import pytest

import obstacle_avoid
from obstacle_avoid.blender.properties import GaitSettings, ObjectSettings, SceneSettings, StopSettings
from obstacle_avoid.cli import commands, trajectories

ROOT = Path(__file__).parents[2]
SCRIPTING = "".join((ROOT / f"docs/{name}.md").read_text("utf-8") for name in ("scripting", "data-sets"))


def snippets(language):
    return re.findall(f"```{language}\n(.*?)```", SCRIPTING, re.DOTALL)


def test_the_python_snippets_run():
    names = {}
    exec("\n".join(snippets("python")), names)
    assert names["hit"].object.name == "Cube"


def test_the_commands_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert [commands.run(shlex.split(line)[1:]) for line in snippets("sh")[0].splitlines()] == [0, 0]
    assert np.reshape(bpy.data.images.load(str(tmp_path / "demo/room.png")).pixels[:], (-1, 4))[:, :3].std() > 0.05


def test_everything_public_is_listed():
    operators = {name for name in dir(bpy.ops.obstacle_avoid) if name != "show_result" and "preset" not in name}
    assert not [
        name for name in {*obstacle_avoid.__all__, *operators, *trajectories.COLUMNS} if f"`{name}" not in SCRIPTING
    ]
    page = (ROOT / "docs/settings.md").read_text("utf-8")
    for group in (ObjectSettings, SceneSettings, StopSettings, GaitSettings):
        shown = [p for p in group.bl_rna.properties if p.description and p.identifier not in {"rna_type", "name"}]
        assert not [p.identifier for p in shown if f"| {p.name} | `{p.identifier}`" not in page]


def test_no_link_is_broken():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for name, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)", page.read_text("utf-8")):
            target = page.parent / name if name else page
            assert target.exists()
            titles = re.findall(r"^#+ (.*)", target.read_text("utf-8"), re.MULTILINE) if anchor else [""]
            assert anchor in [re.sub(r"[^\w -]", "", own).lower().replace(" ", "-") for own in titles], page


@pytest.mark.parametrize("path", sorted(ROOT.glob("sample_scenes/*.blend")), ids=lambda path: path.name)
def test_the_saved_samples_open_baked(path):
    bpy.ops.wm.open_mainfile(filepath=str(path))
    scene, places = bpy.context.scene, []
    actors = [obj for obj in scene.objects if obj.obstacle_avoid.role in {"AGENT", "CAR"}]
    for frame in np.linspace(scene.frame_start, scene.frame_end, 9).astype(int).tolist():
        scene.frame_set(frame)
        places.append([obj.location[:] for obj in actors])
    assert np.ptp(places, axis=0).max(axis=1).min() > 2
