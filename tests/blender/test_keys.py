"""Bake and Clear write plain keys, and either finish or change nothing."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, busy_shot, car, clear, collected, floor, key, reopen, select, wall
from playback import census, curves_of, everything, track

import obstacle_avoid
from obstacle_avoid.blender import changes
from obstacle_avoid.blender.bake import bake_in_steps
from obstacle_avoid.blender.write import fcurves, install
from obstacle_avoid.sim.simulation import Simulation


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


@pytest.mark.parametrize("make", [agent, car])
def test_a_long_search_takes_steps_at_which_the_bake_can_be_cancelled(scene, make):
    floor(30)
    wall((9, -30), (9, 30))
    make(to=(20, 0))
    before, steps = census(), bake_in_steps(scene, pause_after=0.0)
    planning = [next(step for step in steps if step.phase == "plan") for _ in range(5)]
    assert {step.done for step in planning} == {0}
    steps.close()
    assert census() == before
