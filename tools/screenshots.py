"""Take the manual's screenshots. Run it in a Blender window that has the extension enabled; it needs ImageMagick.

xvfb-run -a -s "-screen 0 1400x900x24" blender -p 0 0 1400 900 --enable-event-simulate -P tools/screenshots.py
"""

import math
import subprocess
import sys
from pathlib import Path

import bpy
from mathutils import Vector

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "tests/window/in_blender"))
from driving import call, module, press, show_sidebar, start, turns, viewport, window  # noqa: E402


def stage(sample, actor, eye, subject):
    call(bpy.ops.obstacle_avoid.open_sample, "EXEC_DEFAULT", sample=sample)
    yield from turns(3)
    layer, space = window().view_layer, viewport().spaces.active
    for obj in layer.objects:
        obj.select_set(obj.name.partition(".")[0] == actor)
    layer.objects.active = layer.objects.selected[0]
    view, sight = space.region_3d, Vector(subject) - Vector(eye)
    view.view_perspective, view.view_location, view.view_distance = "PERSP", subject, sight.length
    view.view_rotation = sight.to_track_quat("-Z", "Y")
    overlay = space.overlay
    overlay.show_floor = overlay.show_axis_x = overlay.show_axis_y = overlay.show_cursor = False
    overlay.show_relationship_lines = overlay.show_extras = overlay.show_bones = False
    yield from show_sidebar()


def capture(name):
    viewport().tag_redraw()
    yield from turns(6)
    subprocess.run(["import", "-window", "root", "-quality", "88", ROOT / f"docs/images/{name}.jpg"], check=True)


def preview_until(is_telling):
    call(bpy.ops.obstacle_avoid.preview)
    job = module("ui.base").Busy.job
    while job.session.is_planning:
        job.session.plan_on()
    job.is_paused, simulation = True, job.session.simulation
    while not (is_telling(simulation) or simulation.is_finished):
        simulation.step()
    job.session.show()


def queue_at_a_counter():
    """In the room sample: copies of its visitor come in, queue, and leave."""
    scene, visitor = window().scene, window().view_layer.objects.active
    settings = visitor.obstacle_avoid
    for place in ((-1.6, 1.4, 0), (3.3, 2.4, 0), (4.2, -1.2, 0)):
        scene.cursor.location = place
        call(bpy.ops.obstacle_avoid.add_stop, "EXEC_DEFAULT")
    counter = settings.stops[1]
    counter.wait, counter.use_target_facing, counter.target.rotation_euler.z = 240, True, math.pi / 2
    settings.active_stop, settings.use_planning, settings.start_frame = 1, True, 0
    scene.cursor.location = (-3.4, -1.2, 0)
    call(bpy.ops.obstacle_avoid.scatter_agents, "EXEC_DEFAULT", count=4, radius=1.7, size_variation=0.1)
    call(bpy.ops.obstacle_avoid.bake, "EXEC_DEFAULT")
    for obj in window().view_layer.objects:
        obj.select_set(obj == visitor)
    window().view_layer.objects.active = visitor
    scene.frame_set(400)


def crossroads():
    """In place of the sample's scene."""
    scene, kit = window().scene, module("samples.kit")
    bpy.data.batch_remove(list(scene.objects))
    builder = kit.SceneBuilder(scene, 20)
    builder.ground((0.2, 0.2, 0.22))
    kit.configure(builder.curve("Side Road", [(0, -18), (0, 60)]), role="ROAD")
    road = kit.configure(builder.curve("Main Road", [(-60, 0), (60, 0)]), role="ROAD", lanes=2, lanes_back=2)
    scene.cursor.location = (0, 0, 0)
    call(bpy.ops.obstacle_avoid.add_signals, "EXEC_DEFAULT")
    for obj in window().view_layer.objects:
        obj.select_set(obj == road)
    window().view_layer.objects.active = road
    scene.frame_set(24)


def script():
    call(bpy.ops.screen.screen_full_area, "EXEC_DEFAULT")
    yield from stage("house", "Visitor", (-1, -14, 8), (0.3, 0, 2))
    call(bpy.ops.obstacle_avoid.bake, "EXEC_DEFAULT")
    window().scene.frame_set(250)
    yield from capture("panel")

    yield from stage("room", "Visitor", (4, -8, 7.5), (1.6, 0, 0))
    queue_at_a_counter()
    yield from capture("stops")

    yield from stage("road", "Car", (29, -7, 11), (39, 3, 0))
    preview_until(lambda s: s.frame > 100 and (s.motion.cars[0].sensors[s.frame, 1:4] < 8).any())
    yield from capture("sensors")
    yield from press("ESC")

    yield from stage("room", "Visitor", (4, -8, 7.5), (0.8, 0, 0))
    preview_until(lambda s: s.frame > 300 and 1 in s.state.agents.steering.deflections.hits)
    yield from capture("deflection")
    yield from press("ESC")

    yield from stage("road", "Car", (26, -40, 36), (6, -2, 0))
    crossroads()
    yield from capture("lanes")


start(script())
