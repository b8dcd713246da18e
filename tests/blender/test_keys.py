"""A bake is plain keys, and the user's own work survives it."""

import gc
import os
import tracemalloc
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, busy_shot, clear, collected, floor, key, last, reopen, rigacar, select
from playback import census, curves_of, everything, track

import obstacle_avoid
from obstacle_avoid.blender import changes
from obstacle_avoid.blender.bake import bake_in_steps, outcome_of
from obstacle_avoid.blender.properties import FORMAT_VERSION
from obstacle_avoid.blender.write import fcurves, install
from obstacle_avoid.sim.simulation import Simulation
from obstacle_avoid.ui import actor_sketches


def test_keys_are_linear_and_a_steady_run_needs_few(scene):
    floor()
    walker = agent(heading=20)
    bake()
    assert {point.interpolation for curve in curves_of(walker) for point in curve.keyframe_points} == {"LINEAR"}
    assert max(len(curve.keyframe_points) for curve in curves_of(walker)) < 15
    thinned = track(walker)
    scene.obstacle_avoid.use_all_frames = True
    bake()
    assert {len(curve.keyframe_points) for curve in curves_of(walker)} == {scene.frame_end}
    assert np.abs(track(walker) - thinned).max() < 0.0031


def test_baking_twice_gives_the_same_keys_and_clear_gives_everything_back(scene):
    walker, rig = busy_shot()
    scene.frame_set(40)
    before, names, action = everything(), census(), walker.animation_data.action
    bake()
    first, baked_names = everything(), census()
    assert np.abs(first - before).max() > 5
    assert walker.scale.z == pytest.approx(1 - 0.1 * 39 / 99)
    bake()
    assert np.array_equal(everything(), first)
    assert census() == baked_names
    clear()
    assert np.array_equal(everything(), before)
    assert (census(), walker.animation_data.action, rig.animation_data, scene.frame_current) == (
        names,
        action,
        None,
        40,
    )
    assert "speed" not in rig


def test_clear_works_after_saving_and_reopening(tmp_path):
    busy_shot()
    before, names = everything(), census()
    bake()
    reopen(tmp_path / "shot.blend")
    assert (
        bpy.data.objects["Agent"].obstacle_avoid.bake.format_version
        == bpy.context.scene.obstacle_avoid.format_version
        == 2
    )
    clear()
    assert np.array_equal(everything(), before)
    assert census() == names


@pytest.mark.parametrize("linked", [True, False])
def test_a_duplicate_of_a_baked_actor_is_cleared_on_its_own(scene, linked):
    walker, _ = busy_shot()
    action = walker.animation_data.action
    bake()
    baked = track(walker)
    select(walker)
    bpy.ops.object.duplicate(linked=linked)
    twin = bpy.context.active_object
    obstacle_avoid.clear(scene, [twin])
    assert np.ptp(track(twin), axis=0).max() == 0
    assert np.array_equal(track(walker), baked)
    clear()
    assert walker.animation_data.action == action
    assert not [action for action in bpy.data.actions if "Avoid" in action.name]


def test_keys_set_on_a_baked_actor_are_the_users(scene):
    floor()
    walker = agent()
    bake()
    key(walker.obstacle_avoid, "speed", (1, 1.0), (50, 0.0))
    assert bake()["Agent"]["distance"] < 2
    clear()
    assert [curve.data_path for curve in curves_of(walker)] == ["obstacle_avoid.speed"]


def test_an_action_assigned_over_a_bake_is_kept_and_so_is_the_one_before():
    walker, _ = busy_shot()
    old = walker.animation_data.action
    bake()
    walker.animation_data.action = new = bpy.data.actions.new("New")
    clear()
    assert walker.animation_data.action == new
    assert old.users > 0


def test_nla_strips_keep_playing(scene):
    walker = agent()
    key(walker, "scale", (1, (1, 1, 1)), (11, (1, 1, 0.5)))
    animation = walker.animation_data
    animation.nla_tracks.new().strips.new("Shrink", 1, animation.action)
    animation.action = None
    bake()
    scene.frame_set(100)
    assert walker.scale.z == 0.5
    assert walker.location.x > 3
    clear()
    assert (animation.action, len(animation.nla_tracks)) == (None, 1)


@pytest.mark.skipif(bpy.app.version < (4, 4), reason="actions have no slots yet")
def test_a_shared_action_gets_its_slot_back(scene):
    other, walker = add("Other"), agent()
    key(other, "scale", (1, (1, 1, 1)), (11, (3, 3, 3)))
    walker.animation_data_create().action = shared = other.animation_data.action
    walker.animation_data.action_slot = slot = shared.slots.new("OBJECT", "Mine")
    key(walker, "scale", (1, (1, 1, 1)), (11, (1, 1, 0.5)))
    bake()
    scene.frame_set(100)
    assert walker.scale.z == 0.5
    clear()
    assert (walker.animation_data.action, walker.animation_data.action_slot) == (shared, slot)


@pytest.mark.parametrize("is_baked", [False, True])
@pytest.mark.parametrize(
    ("module", "name", "calls"),
    [(fcurves, "write_linear", 9), (install, "set_record", 1), (Simulation, "step", 50)],
)
def test_a_bake_that_fails_midway_changes_nothing(monkeypatch, is_baked, module, name, calls):
    walker, _ = busy_shot()
    rest = everything()
    if is_baked:
        bake()
        walker.obstacle_avoid.speed = 1.0
    before, names, real, count = everything(), census(), getattr(module, name), iter(range(10**9))

    def failing(*arguments):
        if next(count) == calls:
            raise MemoryError
        return real(*arguments)

    monkeypatch.setattr(module, name, failing)
    with pytest.raises(MemoryError):
        bake()
    assert np.array_equal(everything(), before)
    assert census() == names
    clear()
    assert np.array_equal(everything(), rest)


@pytest.mark.parametrize("share", [0.05, 0.5, 0.9])
def test_a_cancelled_bake_changes_nothing(scene, share):
    walker, _ = busy_shot()
    key(walker.obstacle_avoid.target, "location", (1, (8, 0, 0)), (9, (8, 1, 0)))
    bake()
    before, names, steps = everything(), census(), bake_in_steps(scene)
    while next(steps).overall < share:
        pass
    steps.close()
    assert np.array_equal(everything(), before)
    assert census() == names


def test_a_bake_is_one_undo_step():
    busy_shot()
    before = everything()
    bpy.ops.ed.undo_push()
    bpy.ops.obstacle_avoid.bake("EXEC_DEFAULT", True)
    assert not np.array_equal(everything(), before)
    bpy.ops.ed.undo()
    assert np.array_equal(everything(), before)


def test_another_scene_than_the_contexts_can_be_baked(scene):
    floor()
    agent(to=(5, 0))
    bpy.context.window.scene = bpy.data.scenes.new("Other")
    assert obstacle_avoid.bake(scene).agents["Agent"].status == "arrived"


EDITS = {
    "obstacle": lambda scene: setattr(scene.objects["Box"], "location", (0, 1, 0)),
    "deletion": lambda scene: bpy.data.objects.remove(scene.objects["Box"]),
    "setting": lambda scene: setattr(scene.objects["Agent"].obstacle_avoid, "speed", 1.0),
    "another obstacle shown in its place": lambda scene: [
        scene.objects[name].hide_set(is_hidden) for name, is_hidden in (("Box", True), ("Spare", False))
    ],
    "a collection of equal size": lambda scene: setattr(scene.obstacle_avoid, "collection", bpy.data.collections["B"]),
    "range": lambda scene: setattr(scene, "frame_end", 99),
}


@pytest.mark.parametrize("edit", EDITS)
def test_an_edit_puts_the_bake_out_of_date(scene, edit):
    busy_shot()
    camera, spare = add("Camera", bpy.data.cameras.new("Camera")), box(0, 3, 1, 4, name="Spare")
    spare.hide_set(True)
    for name, members in (("A", ("Floor", "Box", "Spare")), ("B", ("Floor", "Post", "Spare"))):
        collection = collected(name)
        for member in members:
            collection.objects.link(scene.objects[member])
    scene.obstacle_avoid.collection = bpy.data.collections["A"]
    bake()
    scene.frame_set(50)
    camera.location.x = 4
    select(scene.objects["Box"])
    bpy.context.view_layer.update()
    assert not changes.is_out_of_date(scene)
    EDITS[edit](scene)
    bpy.context.view_layer.update()
    assert changes.is_out_of_date(scene)


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads the resident size from /proc")
def test_memory_stays_flat_over_200_bakes():
    last(0.5)
    floor()
    obstacle, _ = box(4, -1, 5, 1), agent(to=(8, 0))

    def usage_after(bakes):
        for _ in range(bakes):
            obstacle.location.y += 0.001
            bake()
        gc.collect()
        return np.array(
            [tracemalloc.get_traced_memory()[0], int(Path("/proc/self/statm").read_text().split()[1]) * 4096]
        )

    tracemalloc.start()
    settled = usage_after(20)
    growth = usage_after(200) - settled
    tracemalloc.stop()
    assert (growth < (300_000, 8_000_000)).all()
    assert len(bpy.data.actions) == 1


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


@pytest.mark.parametrize("then", [bake, clear])
@pytest.mark.parametrize("how", ["copied", "copied and renamed", "renamed"])
def test_a_bake_that_the_user_has_made_their_own_is_kept(how, then):
    walker = agent()
    bake()
    if "copied" in how:
        walker.animation_data.action = walker.animation_data.action.copy()
    if "renamed" in how:
        walker.animation_data.action.name = "Polished"
    mine = walker.animation_data.action
    then()
    assert mine.users > 0


@pytest.mark.parametrize("rebakes", [0, 1])
@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_renamed_constraint_is_given_back_as_it_was(scene, rebakes, is_keyed):
    walker, lead = agent(goal="ANIMATION"), add("Lead")
    key(lead, "location", (1, (0, 0, 0)), (200, (8, 0, 0)))
    follow = walker.constraints.new("COPY_LOCATION")
    follow.target = lead
    if is_keyed:
        key(follow, "influence", (1, 0.0), (30, 1.0))
    before, names = track(walker), census()
    bake()
    follow.name = 'Route "].'
    for _ in range(rebakes):
        bake()
    assert np.abs(track(walker) - before).max() < 0.01
    clear()
    assert np.array_equal(track(walker), before)
    assert census() == names


def test_a_renamed_bone_gets_its_own_keys_back():
    rig = rigacar()
    key(rig.pose.bones["Suspension"], "location", (1, (0, 0, 0)), (30, (0, 0, 0.5)))
    bake()
    rig.data.bones["Suspension"].name = "Springs"
    clear()
    assert {curve.data_path for curve in curves_of(rig)} == {'pose.bones["Springs"].location'}
    assert curves_of(rig)[2].evaluate(30) == 0.5


@pytest.mark.parametrize(("name", "calls"), [("set_record", 0), ("set_record", 1), ("play", 1)])
def test_an_interrupted_clear_changes_nothing(monkeypatch, name, calls):
    busy_shot()
    rest = everything()
    bake()
    baked, names, real, count = everything(), census(), getattr(install, name), iter(range(10**9))

    def interrupted(*arguments):
        if next(count) == calls:
            raise KeyboardInterrupt
        return real(*arguments)

    monkeypatch.setattr(install, name, interrupted)
    with pytest.raises(KeyboardInterrupt):
        clear()
    assert np.array_equal(everything(), baked)
    assert census() == names
    clear()
    assert np.array_equal(everything(), rest)


def test_a_record_from_a_newer_release_is_not_read(scene):
    walker = agent()
    bake()
    record = walker.obstacle_avoid.bake
    record.format_version, record.outcome, record.rest = 99, '{"mood": "new"}', "new"
    assert outcome_of(walker) is None
    assert not actor_sketches.baked_trails(scene, [walker]).segments
    with pytest.raises(obstacle_avoid.SetupError, match="newer"):
        clear()


def test_a_bake_leaves_the_collector_as_it_found_it():
    """The thresholds are its own, since an earlier bake might have left the usual ones changed already."""
    usual, own = gc.get_threshold(), (701, 11, gc.get_threshold()[2])
    gc.set_threshold(*own)
    try:
        with pytest.raises(obstacle_avoid.SetupError):
            bake()
        floor()
        agent()
        bake()
        assert gc.get_threshold() == own
    finally:
        gc.set_threshold(*usual)


def test_a_copy_of_a_bake_does_not_take_the_place_of_the_users_action():
    walker, _ = busy_shot()
    mine = walker.animation_data.action
    bake()
    walker.animation_data.action = copy = walker.animation_data.action.copy()
    bake()
    clear()
    assert (walker.animation_data.action, copy.use_fake_user) == (mine, True)
