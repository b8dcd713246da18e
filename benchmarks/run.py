"""Print every figure of docs/benchmarks.md. Each case runs in a process of its own, so that peak memory is its own."""

import json
import resource
import statistics
import subprocess
import sys
import time

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

import obstacle_avoid
from obstacle_avoid.scene import baking
from obstacle_avoid.scene.rehearsal import Rehearsal

from . import fields, peers


def overlapping(positions):
    """The share of agents that are more than 1 cm into another on the last frame."""
    last = positions[-1, :, :2]
    nearest = [np.partition(np.linalg.norm(last - point, axis=1), 1)[1] for point in last]
    return float(np.mean(np.array(nearest) < 2 * fields.RADIUS - 0.01))


def timed_bake(scene):
    """The bake, and the time at which each of its steps ended."""
    steps, marks = baking.bake_in_steps(scene), [time.perf_counter()]
    try:
        while True:
            next(steps)
            marks.append(time.perf_counter())
    except StopIteration as stop:
        return stop.value, np.array([*marks, time.perf_counter()]) - marks[0]


def ours(count, frames=250):
    field = fields.pillar_field(count, frames, lead=30 if frames <= 250 else 200)
    fields.add_agents(field.starts, field.goal)
    bake, marks = timed_bake(field.scene)
    read, planned, simulated = marks[1], marks[2], marks[frames + 1]
    phases = {"read": read, "plan": planned - read, "simulate": simulated - planned, "keys": marks[-1] - simulated}
    return {"seconds": marks[-1], "overlapping": overlapping(bake.motion.agents.position), **phases}


def peer(name, count):
    seconds, positions = getattr(peers, name)(fields.pillar_field(count))
    return {"seconds": seconds, "overlapping": overlapping(positions)}


def large_scene(kind):
    scene, posts, goal = fields.million_triangles()
    corners = np.array([vertex.co for vertex in posts.data.vertices])[
        [face.vertices[:] for face in posts.data.loop_triangles]
    ]
    started = time.perf_counter()
    BVHTree.FromPolygons(
        corners.reshape(-1, 3).tolist(), np.arange(3 * len(corners)).reshape(-1, 3).tolist(), all_triangles=True
    )
    plain = time.perf_counter() - started
    (fields.add_agents if kind == "agent" else fields.add_cars)([(0, 0)], goal)
    first = timed_bake(scene)[1][-1]
    goal.location.y += 5
    return {"one tree": plain, "first bake / tree": first / plain, "next bake / tree": timed_bake(scene)[1][-1] / plain}


def preview():
    field = fields.pillar_field(200)
    fields.add_agents(field.starts, field.goal)
    fields.add_cars([(-20, -26 - 5 * lane) for lane in range(5)], fields.add("Far", at=(150, -40)))
    rehearsal, ticks = Rehearsal(field.scene), []
    while not rehearsal.simulation.is_finished:
        started = time.perf_counter()
        rehearsal.take_up_changes()
        rehearsal.simulation.step()
        rehearsal.show()
        ticks.append(1000 * (time.perf_counter() - started))
    return {"mean tick ms": statistics.mean(ticks), "95th percentile ms": float(np.percentile(ticks, 95))}


CASES = {
    "1,000 agents": lambda: ours(1000),
    "Boids": lambda: peer("boids", 1000),
    "RVO2": lambda: peer("rvo2", 1000),
    "plain script": lambda: peer("plain_script", 1000),
    "500 agents": lambda: ours(500),
    "5,000 agents": lambda: ours(5000),
    "200 agents, 250 frames": lambda: ours(200, 251),
    "200 agents, 2,500 frames": lambda: ours(200, 2500),
    "agent in a million triangles": lambda: large_scene("agent"),
    "car in a million triangles": lambda: large_scene("car"),
    "preview": preview,
}
RATIOS = [
    ("Boids", "1,000 agents"),
    ("RVO2", "1,000 agents"),
    ("plain script", "1,000 agents"),
    ("5,000 agents", "500 agents"),
    ("200 agents, 2,500 frames", "200 agents, 250 frames"),
]


def main():
    if len(sys.argv) > 1:
        obstacle_avoid.register()
        result = CASES[sys.argv[1]]()
        print("\n" + json.dumps(result | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
        return
    print(f"Blender {bpy.app.version_string}, NumPy {np.__version__}")
    results = {}
    for name in CASES:
        output = subprocess.run(
            [sys.executable, "-m", __spec__.name, name], check=True, stdout=subprocess.PIPE, text=True
        )
        results[name] = json.loads(next(line for line in output.stdout.splitlines() if line.startswith("{")))
        print(f"{name}: " + ", ".join(f"{key} {value:.2f}" for key, value in results[name].items()), flush=True)
    for above, below in RATIOS:
        print(f"time of {above} / time of {below}: {results[above]['seconds'] / results[below]['seconds']:.2f}")


if __name__ == "__main__":
    main()
