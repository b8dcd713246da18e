"""Three minutes of a town with a bus, a lorry, signals, crossings and people. It must never lock.

python -m benchmarks.town [SEED [FILE.blend]]
"""

import itertools
import sys
import time

import bpy
import numpy as np

import obstacle_avoid
from obstacle_avoid.blender.setup.cars import make_car, make_trailer
from obstacle_avoid.blender.setup.streets import add_signals
from obstacle_avoid.blender.setup.traffic import scatter_cars
from obstacle_avoid.samples import kit, outdoors

SECONDS, FPS, BLOCK, PAVEMENT = 180, 12, 80, 5.6
CARS, PEOPLE = 16, 24


def tyres(builder, *axles):
    shapes = (kit.Shape().cone((x - 0.2, y, 0.5), (x + 0.2, y, 0.5), 0.5, kit.DARK) for x in (-1, 1) for y in axles)
    return [builder.add("Tyre", shape) for shape in shapes]


def bus(builder):
    """Facing -Y, as the lorry does."""
    body = kit.Shape().box((-1.25, -5.5, 0.4), (1.25, 5.5, 3.1), kit.ORANGE)
    body.box((-1.26, -5.51, 1.7), (1.26, 5.2, 2.7), kit.DARK)
    rig = make_car(builder.scene, [builder.add("Body", body), *tyres(builder, -3, 2.5)], "NEG_Y")
    return kit.configure(rig, max_steer=np.radians(48))


def lorry(builder):
    cab = kit.Shape().box((-1.2, -3, 1.05), (1.2, -0.9, 3.2), kit.RED)
    cab.box((-1.22, -3.02, 2.1), (1.22, -2.1, 2.9), kit.DARK).box((-0.7, -3, 0.5), (0.7, 2.2, 1.15), kit.GREY)
    rig = make_car(builder.scene, [builder.add("Cab", cab), *tyres(builder, -2, 1.5)], "NEG_Y")
    load = builder.add("Load", kit.Shape().box((-1.25, 0.6, 1.2), (1.25, 10.5, 3.8), (0.85, 0.85, 0.82)))
    make_trailer(builder.scene, rig, [load, *tyres(builder, 7.6, 8.8)])
    return rig


def build(scene, random):
    builder = kit.SceneBuilder(scene, SECONDS)
    scene.render.fps, scene.frame_end = FPS, SECONDS * FPS
    builder.ground((0.2, 0.2, 0.22))
    for at, turn in itertools.product((0, BLOCK, 2 * BLOCK), (1, -1)):
        kit.configure(builder.curve("Road", [(0, at)[::turn], (2 * BLOCK, at)[::turn]]), role="ROAD", speed_limit=11.0)
    corners = []
    for x, y in itertools.product((0, BLOCK), repeat=2):
        builder.block("Pavement", (x + 4.2, y + 4.2, 0), (x + BLOCK - 4.2, y + BLOCK - 4.2, 0.1), kit.GREY)
        builder.block("Houses", (x + 9, y + 9, 0), (x + BLOCK - 9, y + BLOCK - 9, 8), kit.WOOD)
        corners += itertools.product((x + PAVEMENT, x + BLOCK - PAVEMENT), (y + PAVEMENT, y + BLOCK - PAVEMENT))
    builder.block("Skip", (30, -3.3, 0), (35, -1.3, 1.4), kit.TEAL)
    for place in ((BLOCK, BLOCK, 0), (0, BLOCK, 0)):
        scene.cursor.location = place
        add_signals(scene, 16, 3)

    for vehicle, name, y in ((bus(builder), "Bus", 45), (lorry(builder), "Lorry", 120)):
        vehicle.name, vehicle.location = name, (BLOCK - 1.75, y, 0)
        kit.configure(vehicle, goal="WANDER", speed=8.0, acceleration=1.3, cornering=2.5)
    cars = [
        outdoors.car(builder, "Car", colour, (x, BLOCK - 1.75), 0, goal="WANDER", speed=11.0, speed_variation=0.15)
        for x, colour in ((25, kit.BLUE), (45, kit.RED))
    ]
    scatter_cars(scene, cars, CARS - 2)

    near = [own for own in corners if np.abs(np.subtract(own, BLOCK)).max() < 10]
    for number in range(PEOPLE):  # round the middle junction, from one crossing to the next
        ring = [near[own] for own in np.roll((0, 1, 3, 2)[:: 1 - 2 * (number % 2)], number // 2)]
        outward = np.sign(np.subtract(ring[0], BLOCK))
        start = ring[0] + outward * (3 + 2.2 * number, 0)
        person = builder.agent(
            "Person", kit.person(kit.TEAL), (*start, 0.1), 0, goal="STOPS", use_loop=True, speed_variation=0.2
        )
        for corner in ring:
            place = corner + random.uniform(-0.4, 1.2, 2) * np.sign(np.subtract(corner, BLOCK))
            person.obstacle_avoid.stops.add().target = builder.target("Corner", (*place, 0.1))
    return builder


def main(seed=0, path=None):
    obstacle_avoid.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.obstacle_avoid.seed = int(seed)
    build(scene, np.random.default_rng(int(seed)))
    started = time.perf_counter()
    report = obstacle_avoid.bake(scene)
    print(f"Baked in {time.perf_counter() - started:.0f} s: {report.summary()}", *report.warnings, sep="\n")
    print("Contacts:", {name: own.contact_object for name, own in report.agents.items() if own.contact_frame})

    cars, places = [obj for obj in scene.objects if obj.obstacle_avoid.role == "CAR"], []
    for frame in range(1, scene.frame_end, FPS):
        scene.frame_set(frame)
        places.append([obj.matrix_world.translation[:] for obj in cars])
    for car, speeds in zip(cars, np.linalg.norm(np.diff(places, axis=0), axis=2).T):
        halt = np.diff([-1, *np.flatnonzero(speeds > 0.2), len(speeds)]).max() - 1
        print(f"{car.name}: mean speed {speeds.mean():.1f} m/s, longest halt {halt} s")
    if path:
        bpy.ops.wm.save_as_mainfile(filepath=path)


if __name__ == "__main__":
    main(*sys.argv[1:])
