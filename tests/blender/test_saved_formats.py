"""Files from other releases and other Blenders open whole, or are refused."""

import os
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import agent, bake, busy_shot, clear, directed_shot, street_shot, towing_shot
from playback import everything, track

import obstacle_avoid
from obstacle_avoid.blender import changes
from obstacle_avoid.blender.properties import FORMAT_VERSION
from obstacle_avoid.blender.write.outcomes import outcome_of
from obstacle_avoid.ui import actor_sketches


@pytest.mark.skipif(
    "OBSTACLE_AVOID_EXCHANGE" not in os.environ, reason="needs runs on several Blenders, as .ci/run makes"
)
def test_a_file_baked_on_the_oldest_blender_opens_whole():
    folder = Path(os.environ["OBSTACLE_AVOID_EXCHANGE"])
    if bpy.app.version < (4, 3):
        busy_shot()
        rest = everything()
        bake()
        np.savez(folder / "poses.npz", rest=rest, baked=everything())
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "shot.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(folder / "shot.blend"))
    poses = np.load(folder / "poses.npz")
    assert np.allclose(everything(), poses["baked"], atol=1e-4)
    assert bake()["Agent"]["status"] == "arrived"
    assert np.allclose(everything(), poses["baked"], atol=0.05)
    clear()
    assert np.allclose(everything(), poses["rest"], atol=1e-4)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION + 1))
def test_a_file_of_each_format_opens_whole(version):
    """Each holds `busy_shot()`, baked by Blender 4.2."""
    busy_shot()
    rest = everything()
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / f"saved/format-{version}.blend"))
    assert not changes.is_out_of_date(bpy.context.scene)
    walker, rig = bpy.data.objects["Agent"], bpy.data.objects["Car"]
    assert (walker.obstacle_avoid.role, walker.obstacle_avoid.goal, rig.obstacle_avoid.goal) == (
        "AGENT",
        "TARGET",
        "PATH",
    )
    assert outcome_of(walker).status == "arrived"
    assert track(walker)[-1] == pytest.approx((8, 0, 0), abs=0.1)
    assert bake()["Car"]["distance"] > 30
    clear()
    assert np.allclose(everything(), rest, atol=1e-4)


def test_a_directed_shot_of_format_2_opens_whole():
    """It holds `directed_shot()`, baked by Blender 4.2."""
    directed_shot()
    expected = bake()
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "saved/format-2-directed.blend"))
    visitor, camera = bpy.data.objects["Agent"], bpy.data.objects["Camera"]
    saved, filmed = outcome_of(visitor), track(camera)
    assert [own["target"] for own in saved.stops] == ["Seat", "Stop"]
    assert (visitor.hide_render, camera.obstacle_avoid.look_at) == (True, visitor)
    assert bake(from_frame=saved.stops[0]["arrival_frame"] + 5)["Agent"]["stops"][0] == saved.stops[0]
    assert bake()["Agent"]["stops"] == expected["Agent"]["stops"]
    clear()
    assert not visitor.hide_render
    assert np.array_equal(track(camera), filmed)


def test_a_towing_shot_of_format_2_opens_whole():
    """It holds `towing_shot()`, baked by Blender 4.2."""
    towing_shot()
    rest = everything()
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "saved/format-2-towing.blend"))
    settings, saved = bpy.data.objects["Car"].obstacle_avoid, everything()
    assert (settings.steering, settings.time_gap, settings.use_overtaking) == ("ALL", 2.0, True)
    assert bake()["Car"]["status"] == "arrived"
    assert np.allclose(everything()[-1].mean(axis=0), saved[-1].mean(axis=0), atol=0.5)
    clear()
    assert np.allclose(everything(), rest, atol=1e-4)


def test_a_street_shot_of_format_2_opens_whole():
    """It holds `street_shot()`, baked by Blender 4.2."""
    street_shot()
    rest, expected = everything(), bake()["Car"]
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "saved/format-2-streets.blend"))
    assert track(bpy.data.objects["Car"])[-1] == pytest.approx((30, 3, 0), abs=0.5)
    assert bake()["Car"]["arrival_frame"] == pytest.approx(expected["arrival_frame"], abs=2)
    clear()
    assert np.allclose(everything(), rest, atol=1e-4)


def test_a_format_1_bake_gains_what_later_ones_can_do():
    busy_shot()
    rest = everything()
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "saved/format-1.blend"))
    bpy.context.scene.frame_set(90)
    bpy.data.objects["Agent"].rotation_mode = "QUATERNION"
    bpy.data.objects["Car"].data.bones["Wheel.FL"].name = "Tyre"
    clear()
    assert np.allclose(everything(), rest, atol=1e-4)
    assert len(bpy.data.actions) == 1


def test_a_format_1_bake_can_be_retaken():
    bpy.ops.wm.open_mainfile(filepath=str(Path(__file__).parents[1] / "saved/format-1.blend"))
    actors = [bpy.data.objects[name] for name in ("Agent", "Car")]
    before = track(*actors, per_frame=1)
    assert bake(from_frame=60)["Agent"]["status"] == "arrived"
    assert np.abs(track(*actors, per_frame=1) - before)[:, :60].max() < 1e-4


def test_a_record_from_a_newer_release_is_not_read(scene):
    walker = agent()
    bake()
    record = walker.obstacle_avoid.bake
    record.format_version, record.outcome, record.rest = 99, '{"mood": "new"}', "new"
    assert outcome_of(walker) is None
    assert not actor_sketches.baked_trails(scene, [walker]).segments
    with pytest.raises(obstacle_avoid.SetupError, match="newer"):
        clear()
