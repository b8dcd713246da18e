"""Render the manual's pictures.

.venv-4.5/bin/python -m tools.pictures [NAME ...]
"""

import itertools
import sys
from pathlib import Path

import bpy
import numpy as np

import obstacle_avoid
from obstacle_avoid import samples
from obstacle_avoid.blender.setup.cars import make_car
from obstacle_avoid.cli import picture
from obstacle_avoid.samples import kit, lorries, shapes
from obstacle_avoid.samples.actors import person

ROOT = Path(__file__).resolve().parent.parent


def crowd(scene):
    random = np.random.default_rng(1)
    builder = kit.SceneBuilder(scene, 13)
    builder.ground((0.55, 0.53, 0.5))
    builder.camera((-7, -15, 8), (0.3, 0, 0.3), lens=36)
    for south, north in ((-40, -4.5), (-1, 1.5), (5, 40)):
        builder.block("Hedge", (-0.4, south, 0), (0.4, north, 1.1), shapes.LEAVES)
    for at in ((-6, 8), (6, -8), (7, 8), (15, 9)):
        builder.tree(at)

    for way, row, column in itertools.product((1, -1), range(8), range(5)):
        x, y = -way * (9 + 2.2 * row) + random.uniform(-0.4, 0.4), 2.4 * (column - 2) + random.uniform(-0.3, 0.3)
        walking = {"goal": "TARGET", "target": builder.target("Exit", (40 * way, y)), "speed_variation": 0.15}
        leader = person(builder, "Person", (x, y), 90 - 90 * way, cycle_output="STRIPS", **walking)
        if random.random() < 0.25:
            person(builder, "Friend", (x, y + 0.9), 90 - 90 * way, cycle_output="STRIPS", goal="BESIDE", target=leader)
    obstacle_avoid.bake(scene)
    scene.frame_set(scene.frame_end)


def stairs(scene):
    """One figure, as it stands on several frames."""
    builder = kit.SceneBuilder(scene, 11)
    builder.ground((0.55, 0.53, 0.5))
    builder.camera((3.6, -9.5, 1.9), (3.6, 0, 1.5), lens=42)
    for step in range(8):
        builder.block("Step", (2.4 + 0.29 * step, -0.6, 0.17 * step), (7.5, 0.6, 0.17 * (step + 1)), shapes.WOOD)
    (skin,) = person(
        builder, "Person", (0, 0), 0, goal="TARGET", target=builder.target("Landing", (6.6, 0, 1.36))
    ).children
    obstacle_avoid.bake(scene)
    for frame in (14, 33, 58, 87, 116, 145, 264):
        scene.frame_set(frame)
        shown = skin.evaluated_get(bpy.context.evaluated_depsgraph_get())
        builder.add("Figure", bpy.data.meshes.new_from_object(shown)).matrix_world = shown.matrix_world
    skin.hide_render = True


def motorcycle(builder):
    tyres = [
        builder.add("Tyre", shapes.Shape().cone((-0.08, y, 0.32), (0.08, y, 0.32), 0.32, shapes.DARK))
        for y in (-0.75, 0.7)
    ]
    fork = (
        shapes.Shape()
        .cone((0, -0.68, 0.5), (0, -0.42, 1.05), 0.05, shapes.GREY)
        .cone((-0.38, -0.42, 1.05), (0.38, -0.42, 1.05), 0.03, shapes.GREY)
    )
    body = (
        shapes.Shape()
        .box((-0.16, -0.36, 0.45), (0.16, 0.35, 0.9), shapes.ORANGE)
        .box((-0.13, 0.3, 0.72), (0.13, 0.95, 0.86), shapes.ORANGE)
    )
    body.cone((0, 0.3, 0.85), (0, 0.05, 1.45), 0.2, shapes.TEAL).ball((0, -0.03, 1.62), 0.15, shapes.DARK)
    return make_car(builder.scene, [builder.add("Frame", body), builder.add("Fork", fork), *tyres], "NEG_Y")


def vehicles(scene):
    builder = kit.SceneBuilder(scene, 20)
    builder.ground((0.3, 0.3, 0.32))
    builder.camera((17, -50, 11), (0, -26, 0), lens=34)
    builder.block("Hedge", (2.2, -27.8, 0), (22, -8, 1.2), shapes.LEAVES)
    for at in ((8, -20), (15, -23), (-14, -12), (-20, -26)):
        builder.tree(at)
    kit.configure(
        lorries.lorry(builder), goal="PATH", path=builder.curve("Path", [(0, 0), (0, -30), (50, -30)]), speed=5.0
    )
    ring = [(3 - 11 * np.cos(turn), -29 - 11 * np.sin(turn)) for turn in np.linspace(0, np.pi / 2, 24)]
    bike = kit.configure(
        motorcycle(builder), goal="PATH", path=builder.curve("Path", [(-8, 4), *ring, (60, -40)]), start_frame=15
    )
    bike.location = (-8, 4, 0)
    obstacle_avoid.bake(scene)
    picture.draw_trails(scene)
    scene.frame_set(218)


OWN = {build.__name__: build for build in (crowd, stairs, vehicles)}
obstacle_avoid.register()
for name in sys.argv[1:] or [*OWN, *samples.SAMPLES.keys() - {"street"}]:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    if name in OWN:
        OWN[name](scene)
    else:
        samples.build(name, scene)
        obstacle_avoid.bake(scene)
        picture.pose_for_picture(scene, samples.SAMPLES[name])
    picture.use_cycles(scene, 1100, 8)
    scene.render.image_settings.file_format = "JPEG"
    scene.render.filepath = str(ROOT / f"docs/images/{name}.jpg")
    bpy.ops.render.render(write_still=True)
