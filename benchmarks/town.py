"""Three minutes of a town with a bus, a lorry, signals, crossings and people. It must never lock.

python -m benchmarks.town [SEED [FILE.blend]]
"""

import sys
import time

import bpy
import numpy as np

import obstacle_avoid
from obstacle_avoid.samples.town import town

SECONDS, FPS, CARS, PEOPLE = 180, 12, 16, 24


def main(seed=0, path=None):
    obstacle_avoid.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    scene.obstacle_avoid.seed = int(seed)
    town(scene, SECONDS, FPS, CARS, PEOPLE)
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
