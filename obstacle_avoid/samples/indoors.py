"""Samples with agents."""

from __future__ import annotations

from bpy.types import Scene

from .actors import person
from .kit import SceneBuilder
from .shapes import BLUE, DARK, GRASS, GREY, LEAVES, ORANGE, TEAL, WHITE, WOOD, YELLOW, Shape


def room(scene: Scene) -> None:
    builder = SceneBuilder(scene, 30)
    builder.camera((3.2, -7.6, 8.2), (0, -0.3, 0), lens=36)
    builder.ground(GREY, height=-0.2)
    builder.block("Floor", (-5.2, -3.7, -0.2), (5.2, 3.7, 0), (0.55, 0.4, 0.26))
    for low, high in (
        ((-5.2, 3.5, 0), (5.2, 3.7, 2.5)),
        ((-5.2, -3.5, 0), (-5, 3.5, 2.5)),
        ((5, -3.5, 0), (5.2, 3.5, 0.6)),
        ((-5.2, -3.7, 0), (5.2, -3.5, 0.6)),
    ):
        builder.block("Wall", low, high, WHITE)
    sofa = Shape().box((-1.2, -0.45, 0), (1.2, 0.45, 0.45), TEAL).box((-1.2, 0.25, 0.45), (1.2, 0.45, 0.9), TEAL)
    for x in (-1.4, 1.2):
        sofa.box((x, -0.45, 0), (x + 0.2, 0.45, 0.65), TEAL)
    builder.add("Sofa", sofa, (-2.2, 2.95))
    table = Shape().box((-0.9, -0.5, 0.7), (0.9, 0.5, 0.76), WHITE)
    for x, y in ((-0.8, -0.4), (0.8, -0.4), (-0.8, 0.4), (0.8, 0.4)):
        table.cone((x, y, 0), (x, y, 0.7), 0.03, WOOD)
    builder.add("Table", table, (1.6, 0.6), heading=-70)
    builder.block("Cabinet", (2.2, 3.0, 0), (4.4, 3.5, 1.6), WOOD)
    builder.add("Pouffe", Shape().cone((0, 0, 0), (0, 0, 0.5), 0.45, YELLOW), (-1.6, -0.9))
    for at in ((-4.4, 2.9), (4.3, -2.8), (0.6, -2.2)):
        builder.add(
            "Plant", Shape().cone((0, 0, 0), (0, 0, 0.5), 0.2, WHITE, tip=0.27).ball((0, 0, 0.8), 0.38, LEAVES), at
        )

    robot = Shape().cone((0, 0, 0), (0, 0, 0.55), 0.27, ORANGE, tip=0.22).ball((0, 0, 0.6), 0.22, WHITE)
    robot.box((-0.12, -0.23, 0.6), (0.12, -0.1, 0.69), DARK)
    builder.agent("Robot", robot, (-3.8, -0.6), 35, speed=1.0, step_height=0.03)
    goal = builder.target("Corner", (4.0, 2.0))
    person(
        builder, "Visitor", (-4.2, -2.5), 20, goal="TARGET", target=goal, speed=0.9, start_frame=160, use_planning=False
    )


def drone() -> Shape:
    shape = Shape().box((-0.08, -0.14, 0.02), (0.08, 0.12, 0.12), ORANGE)
    for x, y in ((-0.2, -0.2), (0.2, -0.2), (-0.2, 0.2), (0.2, 0.2)):
        shape.cone((0, 0, 0.08), (x, y, 0.1), 0.018, DARK, sides=6).cone((x, y, 0.12), (x, y, 0.135), 0.13, DARK)
    return shape


def house(scene: Scene) -> None:
    builder = SceneBuilder(scene, 29)
    builder.camera((-3.5, -19, 10.5), (-0.8, 0, 1.9), lens=40)
    builder.ground(GRASS)
    # One mesh, floors and walls alike, with its front left off so that the camera can see in.
    shell = Shape().box((-5, -3, 0), (5, 3, 0.1), WOOD).box((-5, 3, 0), (5.2, 3.2, 5.6), WHITE)
    shell.box((-5, -0.2, 2.8), (5, 3, 3), WOOD).box((3.4, -3, 2.8), (5, -0.2, 3), WOOD).box(
        (5, -3, 0), (5.2, 3, 5.6), WHITE
    )
    for y0, y1, z0, z1 in (
        (-3, 0.6, 0, 3.9),
        (0.6, 1.7, 2.2, 3.9),
        (1.7, 3.2, 0, 3.9),
        (-3, 0.8, 3.9, 5.6),
        (2.2, 3.2, 3.9, 5.6),
        (0.8, 2.2, 5.2, 5.6),
    ):
        shell.box((-5.2, y0, z0), (-5, y1, z1), WHITE)
    for step in range(16):
        shell.box((-1.4 + 0.3 * step, -2.9, 0.1), (-1.1 + 0.3 * step, -1.6, 0.1 + 2.9 * (step + 1) / 16), GREY)
    shell.box((-5, -3.1, 0), (5.2, -3, 0.7), WHITE).box((0, 1.2, 3), (0.15, 3, 5.2), TEAL).box(
        (-5, -0.25, 3), (3.4, -0.2, 3.5), WHITE
    )
    builder.add("House", shell)
    builder.block("Counter", (-3.4, -0.6, 0.1), (-2.6, 1.6, 1.0), YELLOW)
    builder.block("Bed", (-3.4, 1.9, 3), (-1.3, 3, 3.55), BLUE)
    for at in ((-9, 6), (8.5, 5), (-7.5, -1.6)):
        builder.tree(at, 0.9)
    person(builder, "Visitor", (-8, -4.5), 90, goal="TARGET", target=builder.target("Bedside", (-4.1, 2.2, 3)))
    desk = builder.target("Landing", (2.2, 2.2, 4.4))
    builder.agent(
        "Drone",
        drone(),
        (-8.5, 0.5, 0.8),
        0,
        movement="FLY",
        goal="TARGET",
        target=desk,
        speed=1.0,
        use_altitude_range=True,
        max_altitude=5.0,
    )
