"""A shopping mall on two floors, in which everyone who comes in should get out.

python -m benchmarks.mall [--people N] [--seed N] [--save FILE.blend]
"""

import argparse
import site
import time
from collections import Counter
from pathlib import Path

import bpy

site.addsitedir(str(Path(__file__).parent.parent / "tests/blender"))  # the scene is built as the tests' are

from building import add, add_stop, agent, box, configure, floor, fresh_scene, group, key, mesh_data, post, select, wall

import obstacle_avoid

UPSTAIRS = 4.0
SECONDS = 280


def build_floors():
    floor(30)
    wall((-16, -12), (16, -12), (16, 12), (-16, 12), (-16, -12), top=7)
    box(2, -12, 16, 12, UPSTAIRS, UPSTAIRS - 0.3, "Gallery")
    for y0, y1 in ((-12, -9.5), (-6.5, -1.7), (1.7, 7), (9, 12)):
        box(2, y0, 2.1, y1, UPSTAIRS + 1.1, UPSTAIRS, "Railing")
    for step in range(23):
        box(2 - 0.3 * (23 - step), -9.5, 2, -6.5, UPSTAIRS * (step + 1) / 23, name="Stair")
    for x, y in ((6, -6), (6, 6), (12, -6), (12, 6)):
        post(x, y, 0.35, UPSTAIRS - 0.3)
    configure(box(-12, -2, -9, 2, 0.02, name="Planting"), cost=8.0)
    for y, heading, way in ((-1, 0, 1), (1, 180, -1)):
        corners = [(x, way * along, z) for along, z in ((3.5, 0), (-3.5, UPSTAIRS)) for x in (-0.6, 0.6)]
        configure(add("Escalator", mesh_data(corners, [(0, 1, 3, 2)]), (-1.5, y), heading), surface_speed=0.5)


def build_lift():
    lift, cycle = box(0, 7, 1.98, 9, 0.01, -0.1, "Lift"), ((0, 0), (8, 0), (12, UPSTAIRS), (20, UPSTAIRS))
    key(lift, "location", *((1 + 24 * (start + t), (0, 0, z)) for start in range(0, SECONDS, 24) for t, z in cycle))
    inside = add("In the lift", at=(1, 8, 0.01))
    inside.parent = lift
    return inside


def build(people, seed):
    scene = fresh_scene(SECONDS)
    scene.obstacle_avoid.seed = seed
    build_floors()
    lift = build_lift()
    box(13, -2, 14, 2, 1.1, name="Counter")
    till, kiosk = add("Till", at=(12.4, 0), heading=0), add("Kiosk", at=(-6, 10), heading=90)
    seats = group("Seats", *(add("Seat", at=(14.5, y, UPSTAIRS), heading=180) for y in range(-9, 10, 2)))
    shops = group("Shops", *(add("Shop", at=(x, -10.5, UPSTAIRS), heading=-90) for x in (6, 8, 10)))
    group("Doors", add("West door", at=(-15, -6), heading=0), add("South door", at=(8, -11), heading=90))
    exits = add("West exit", at=(-15, 6)), add("North exit", at=(9, 11))
    errands = (
        [(till, 60), (seats, 200), (exits[0], 0)],
        [(shops, 100), (kiosk, 50), (exits[1], 0)],
        [(lift, 0), (seats, 150), (exits[1], 0)],
    )
    sources = [agent((-14, -10 + row), name=f"Shopper {row}", radius=0.27, speed_variation=0.15) for row in range(3)]
    for source, stops in zip(sources, errands):
        configure(source, speed=1.4, hide_after_arrival=True)
        for place, wait in stops:
            add_stop(source, place, wait=wait, wait_variation=wait // 2, use_target_facing=wait > 0)
    select(*sources)
    options = {"area": "ENTRANCES", "entrances": "Doors", "last_frame": 24 * 90, "size_variation": 0.1}
    bpy.ops.obstacle_avoid.scatter_agents(count=people - len(sources), **options)
    return scene


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--people", type=int, default=60)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--save")
    options = parser.parse_args()
    obstacle_avoid.register()
    scene, began = build(options.people, options.seed), time.perf_counter()
    report = obstacle_avoid.bake(scene).to_dict()
    outcomes = report["agents"]
    print(f"{time.perf_counter() - began:.0f} s:", dict(Counter(own["status"] for own in outcomes.values())))
    print("The last left on frame", max(own["arrival_frame"] or 0 for own in outcomes.values()))
    for name, own in outcomes.items():
        if own["status"] != "arrived" or own["contact_frame"]:
            print(name, own)
    print(*report["warnings"], sep="\n")
    if options.save:
        bpy.ops.wm.save_as_mainfile(filepath=options.save)


if __name__ == "__main__":
    main()
