"""Runs inside a Blender window, and writes each scenario's result to the JSON file named last on the command line."""

import json
import sys
import traceback
from pathlib import Path

import bpy
import numpy as np

sys.path.insert(0, str(Path(__file__).parent))
from driving import EXTENSION, call, module, press, send, show_sidebar, start, turns, until, viewport, window

RESULTS = Path(sys.argv[-1])
ops = bpy.ops.obstacle_avoid


def job():
    return module("ui.base").Busy.job


def walker():
    return bpy.data.objects["Walker"]


def frame():
    return window().scene.frame_current


def activate(obj):
    for other in window().view_layer.objects:
        other.select_set(other == obj)
    window().view_layer.objects.active = obj


def set_up():
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from turns(3)
    call(bpy.ops.mesh.primitive_plane_add, "EXEC_DEFAULT", size=100)
    call(bpy.ops.mesh.primitive_cube_add, "EXEC_DEFAULT", location=(9, -8, 1))
    call(bpy.ops.mesh.primitive_cylinder_add, "EXEC_DEFAULT", radius=0.3, depth=1.8, location=(0, 0, 0.9))
    window().view_layer.objects.active.name = "Walker"
    call(ops.make_agent)
    call(ops.add_target)
    bpy.data.objects["Walker Target"].location = (0, -14, 0)
    activate(walker())
    window().scene.frame_end = 2000
    call(bpy.ops.ed.undo_push, "EXEC_DEFAULT")
    yield from show_sidebar()


def previewing():
    assert call(ops.preview) == {"RUNNING_MODAL"}
    yield from until(lambda: walker().location.y < -0.3)


def left_nothing(has_walker=True):
    yield from until(lambda: job() is None)
    yield from press("LEFT_SHIFT")
    assert not [op for op in window().modal_operators if op and op.bl_idname.startswith("OBSTACLE")]
    lasting = [handler for event, handler in module("registration").HANDLERS if event == "save_pre"]
    assert [f for f in bpy.app.handlers.save_pre if "obstacle_avoid" in f.__module__ and f not in lasting] == []
    assert not has_walker or np.allclose(walker().location, (0, 0, 0.9))
    assert frame() == 1
    assert not bpy.data.actions


def test_escape_ends_the_preview():
    yield from previewing()
    yield from press("ESC")
    yield from left_nothing()


def previewing_with_pauses():
    """Planning pauses wherever it can, so it lasts for several turns on any machine."""
    preview = module("ui.preview")
    usual, preview.SLICE = preview.SLICE, 0.0
    call(ops.preview)
    preview.SLICE = usual
    assert job().session.is_planning


def test_escape_ends_a_preview_that_is_still_planning():
    bpy.data.objects["Cube"].scale.x = 45
    previewing_with_pauses()
    yield from press("LEFT_ARROW")
    assert job().session.is_planning
    yield from press("ESC")
    yield from left_nothing()


def test_an_edit_during_planning_is_taken_up_after_it():
    previewing_with_pauses()
    bpy.data.objects["Walker Target"].location = (-14, 0, 0)
    yield from until(lambda: walker().location.x < -0.3)
    yield from press("ESC")
    yield from left_nothing()


def test_the_preview_ends_by_itself():
    window().scene.frame_end = 40
    yield from previewing()
    yield from left_nothing()


def test_pause_step_and_restart():
    yield from previewing()
    yield from press("SPACE")
    paused = frame()
    yield from turns(10)
    yield from press("RIGHT_ARROW")
    assert frame() == paused + 1
    yield from press("LEFT_ARROW")
    assert (frame(), walker().location.y) == (1, 0)
    yield from press("SPACE")
    yield from until(lambda: frame() > 5)


def test_a_long_pause_gives_way_to_autosave():
    yield from previewing()
    yield from press("SPACE")
    job().played_at -= 60 * bpy.context.preferences.filepaths.auto_save_time
    yield from left_nothing()


def test_the_viewport_stays_navigable():
    yield from previewing()
    distance = viewport().spaces.active.region_3d.view_distance
    yield from press("WHEELUPMOUSE")
    assert viewport().spaces.active.region_3d.view_distance < distance
    assert job()


def test_a_dragged_obstacle_is_avoided_while_it_is_held():
    yield from previewing()
    activate(bpy.data.objects["Cube"])
    yield from press("G")
    yield from press("X")
    yield from press("NINE", unicode="9")
    yield from press("MINUS", unicode="-")
    assert abs(bpy.data.objects["Cube"].location.x) < 0.01
    yield from until(lambda: walker().location.y < -7.2)
    assert abs(walker().location.x) > 1.25
    yield from press("RET")
    yield from press("ESC")
    yield from left_nothing()
    assert abs(bpy.data.objects["Cube"].location.x) < 0.01


def test_a_changed_setting_takes_effect():
    yield from previewing()
    walker().obstacle_avoid.speed = 0
    changed = frame()
    yield from until(lambda: frame() > changed + 50)
    assert walker().location.y > -2


def test_an_exception_cleans_up():
    yield from previewing()
    job().session.simulation.step = None
    yield from left_nothing()


def test_undo_brings_back_no_preview_pose():
    yield from previewing()
    for _ in range(2):
        call(bpy.ops.ed.undo_push, "EXEC_DEFAULT")
        yield from turns(3)
    yield from press("Z", ctrl=True)
    yield from left_nothing()
    yield from press("Z", ctrl=True, shift=True)
    yield from left_nothing()


def test_deleting_the_actor_ends_the_preview():
    yield from previewing()
    call(bpy.ops.object.delete, "EXEC_DEFAULT", True)
    yield from left_nothing(has_walker=False)
    yield from press("Z", ctrl=True)
    yield from left_nothing()


def test_a_saved_file_holds_no_preview_pose():
    path = str(RESULTS.with_name("saved.blend"))
    yield from previewing()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    yield from left_nothing()
    with bpy.data.libraries.load(str(Path(path).rename(RESULTS.with_name("copy.blend")))) as (_, wanted):
        wanted.objects = ["Walker"]
    assert np.allclose(wanted.objects[0].location, (0, 0, 0.9))


def test_opening_another_file_ends_the_preview():
    yield from previewing()
    bpy.ops.wm.read_homefile(use_empty=True)
    yield from left_nothing(has_walker=False)


def test_disabling_the_add_on_ends_the_preview():
    yield from previewing()
    overlay, looks = module("ui.overlay"), []
    settings_of = overlay.settings_of
    overlay.settings_of = lambda owner: looks.append(owner.name) or settings_of(owner)
    yield from until(lambda: looks)
    call(bpy.ops.preferences.addon_disable, "EXEC_DEFAULT", module=EXTENSION)
    yield from left_nothing()
    looks.clear()
    viewport().tag_redraw()
    yield from turns(5)
    assert not looks
    overlay.settings_of = settings_of
    call(bpy.ops.preferences.addon_enable, "EXEC_DEFAULT", module=EXTENSION)


def test_a_preview_leaves_no_timer():
    ticks = []

    class Listen(bpy.types.Operator):
        bl_idname, bl_label = "test.listen", "Listen"

        def invoke(self, context, event):
            context.window_manager.modal_handler_add(self)
            return {"RUNNING_MODAL"}

        def modal(self, context, event):
            ticks.extend([event.type] * (event.type == "TIMER"))
            return {"CANCELLED"} if event.type == "Q" else {"PASS_THROUGH"}

    bpy.utils.register_class(Listen)
    call(bpy.ops.test.listen)
    yield from previewing()
    yield from until(lambda: ticks)
    yield from press("ESC")
    yield from left_nothing()
    ticks.clear()
    yield from turns(20)
    yield from press("Q")
    bpy.utils.unregister_class(Listen)
    assert not ticks, len(ticks)


def test_a_bake_shows_progress_and_can_be_cancelled():
    window().scene.frame_end = 200_000
    assert call(ops.bake) == {"RUNNING_MODAL"}
    yield from until(lambda: job().share > 0.15)
    yield from press("ESC")
    yield from left_nothing()


def test_a_bake_from_the_panel_is_current_and_one_undo_step():
    call(ops.bake)
    yield from until(lambda: job() is None)
    yield from turns(5)
    assert walker().animation_data.action
    assert not module("blender.changes").is_out_of_date(window().scene)
    yield from press("Z", ctrl=True)
    yield from left_nothing()


def test_a_bake_is_still_current_after_reopening():
    call(ops.bake, "EXEC_DEFAULT")
    bpy.ops.wm.save_as_mainfile(filepath=str(RESULTS.with_name("baked.blend")))
    bpy.ops.wm.open_mainfile(filepath=str(RESULTS.with_name("baked.blend")))
    yield from turns(8)
    assert not module("blender.changes").is_out_of_date(window().scene)


def test_the_overlay_and_every_panel_draw():
    every = *module("ui.panels").CLASSES, *module("ui.actor_panels").CLASSES
    panels = [panel for panel in every if "DEFAULT_CLOSED" in getattr(panel, "bl_options", ())]
    for panel in panels:
        bpy.utils.unregister_class(panel)
        panel.bl_options = set()
        panel.bl_idname += "_open"
        bpy.utils.register_class(panel)
    window().scene.frame_end = 100
    window().scene.cursor.location.x = 20
    call(ops.add_car)
    window().scene.cursor.location.x = 30
    call(ops.add_person)
    call(ops.bake, "EXEC_DEFAULT")
    for actor in (walker(), bpy.data.objects["Car"], bpy.data.objects["Person"]):
        activate(actor)
        send("MOUSEMOVE", "NOTHING")
        viewport().tag_redraw()
        yield from turns(5)
        ((shapes, _),) = module("ui.overlay")._measured.values()
        assert list(shapes) == [actor.name]


def run_all():
    bpy.context.preferences.system.viewport_aa = "OFF"
    results = {}
    for name, scenario in [item for item in globals().items() if item[0].startswith("test_")]:
        try:
            yield from set_up()
            yield from scenario()
            results[name] = "passed"
        except Exception:
            results[name] = traceback.format_exc()
    RESULTS.write_text(json.dumps(results))


start(run_all())
