"""Print every figure of docs/benchmarks.md. Each case runs in a process of its own, so that peak memory is its own."""

import json
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

import obstacle_avoid
from obstacle_avoid.blender.bake import bake_in_steps
from obstacle_avoid.blender.preview import PreviewSession
from obstacle_avoid.blender.steps import run_steps

from . import fields, peers, sets

ROUNDS = 3


def overlapping(positions):
    """The share of agents that are more than 1 cm into another on the last frame."""
    last = positions[-1, :, :2]
    nearest = [np.partition(np.linalg.norm(last - point, axis=1), 1)[1] for point in last]
    return float(np.mean(np.array(nearest) < 2 * fields.RADIUS - 0.01))


def timed_bake(scene):
    """The bake, and the seconds that each of its phases took."""
    started, ends = time.perf_counter(), {}
    bake = run_steps(bake_in_steps(scene), lambda step: ends.update({step.phase: time.perf_counter()}))
    ends["keys"] = time.perf_counter()
    return bake, dict(zip(ends, np.diff([started, *ends.values()]).tolist()))


def ours(count, frames=250, lead=30, height=fields.level, own_goals=False):
    field = fields.pillar_field(count, frames, lead, height)
    agents = fields.add_agents(field.starts, field.goal)
    if own_goals:
        fields.give_own_goals(agents)
    bake, phases = timed_bake(field.scene)
    overlaps = {} if own_goals else {"overlapping": overlapping(bake.motion.agents.position)}
    return {"seconds": sum(phases.values()), **overlaps, **phases}


def whole(scene):
    return {"seconds": sum(timed_bake(scene)[1].values())}


def retake():
    field = fields.pillar_field(1000)
    fields.give_own_goals(agents := fields.add_agents(field.starts, field.goal))
    before, started = whole(field.scene)["seconds"], time.perf_counter()
    obstacle_avoid.bake(field.scene, agents[:1])
    return {"seconds": (seconds := time.perf_counter() - started), "of a whole bake": seconds / before}


def characters(output):
    """300 agents for 500 frames. With no output, they are plain capsules."""
    field = fields.pillar_field(300, 500)
    if output:
        fields.add_characters(field.starts, field.goal, output)
    else:
        fields.add_agents(field.starts, field.goal)
    before, seconds = saved_size(), sum(timed_bake(field.scene)[1].values())
    return {"seconds": seconds, "added MB": saved_size() - before}


def saved_size():
    with tempfile.TemporaryDirectory() as folder:
        bpy.ops.wm.save_as_mainfile(filepath=f"{folder}/shot.blend", copy=True, compress=False)
        return Path(folder, "shot.blend").stat().st_size / 1e6


def peer(name, count=1000, **layout):
    seconds, positions = getattr(peers, name)(fields.pillar_field(count, **layout))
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
    first = sum(timed_bake(scene)[1].values())
    goal.location.y += 5
    again = sum(timed_bake(scene)[1].values())
    return {"one tree": plain, "first bake / tree": first / plain, "next bake / tree": again / plain}


def preview(has_jam):
    """In a jam, all the cars make for one target."""
    field = fields.pillar_field(500)
    fields.add_agents(field.starts, field.goal)
    if has_jam:
        starts = [(-20 - 12 * (number // 5), -36 - 5 * (number % 5)) for number in range(20)]
        fields.add_cars(starts, fields.add("Far", at=(150, -50)))
    else:
        fields.add_rings(20)
    session, ticks = PreviewSession(field.scene), []
    while not session.simulation.is_finished:
        started = time.perf_counter()
        session.apply_edits()
        session.simulation.step()
        session.show()
        ticks.append(1000 * (time.perf_counter() - started))
    return {"mean tick ms": statistics.mean(ticks), "95th percentile ms": float(np.percentile(ticks, 95))}


CASES = {
    "1,000 agents": lambda: ours(1000),
    "hills": lambda: ours(1000, height=fields.hills),
    "own goals": lambda: ours(1000, own_goals=True),
    "own goals on hills": lambda: ours(1000, height=fields.hills, own_goals=True),
    "Boids": lambda: peer("boids"),
    "Boids on hills": lambda: peer("boids", height=fields.hills),
    "RVO2": lambda: peer("rvo2"),
    "JuPedSim": lambda: peer("jupedsim", 200, lead=200),
    "plain script": lambda: peer("plain_script"),
    "10 cars": lambda: whole(fields.rings_of_cars(10)),
    "100 cars": lambda: whole(fields.rings_of_cars(100)),
    "gap in 600 m": lambda: whole(fields.set_with_a_gap(600)),
    "gap in 2 km": lambda: whole(fields.set_with_a_gap(2000)),
    "one of 1,000 again": retake,
    "500 agents": lambda: ours(500),
    "5,000 agents": lambda: ours(5000),
    "200 agents, 250 frames": lambda: ours(200, 250, lead=200),
    "200 agents, 2,500 frames": lambda: ours(200, 2500, lead=200),
    "agent, 200 m route": lambda: whole(fields.long_route(fields.add_agents, 200)),
    "agent, 2 km route": lambda: whole(fields.long_route(fields.add_agents, 2000)),
    "car, 200 m route": lambda: whole(fields.long_route(fields.add_cars, 200)),
    "car, 2 km route": lambda: whole(fields.long_route(fields.add_cars, 2000)),
    "car, 300 m of keys": lambda: whole(fields.long_keys(300)),
    "car, 3 km of keys": lambda: whole(fields.long_keys(3000)),
    "round a 270 m wall": lambda: whole(fields.long_wall(270)),
    "100 in rooms": lambda: whole(sets.rooms(100)),
    "100 among lawns": lambda: whole(sets.lawns(100)),
    "100 on stairs": lambda: whole(sets.stairs(100)),
    "100 to a solid target": lambda: whole(sets.solid_target(100)),
    "100 on a ferry": lambda: whole(sets.ferry(100)),
    "300 capsules": lambda: characters(None),
    "300 characters, strips": lambda: characters("STRIPS"),
    "300 characters, keys": lambda: characters("KEYS"),
    "agent in a million triangles": lambda: large_scene("agent"),
    "car in a million triangles": lambda: large_scene("car"),
    "preview, cars on rings": lambda: preview(False),
    "preview, cars in a jam": lambda: preview(True),
}
RATIOS = [
    ("Boids", "1,000 agents"),
    ("Boids on hills", "hills"),
    ("Boids", "own goals"),
    ("Boids on hills", "own goals on hills"),
    ("100 cars", "Boids"),
    ("100 cars", "10 cars"),
    ("gap in 600 m", "Boids"),
    ("RVO2", "1,000 agents"),
    ("JuPedSim", "200 agents, 250 frames"),
    ("plain script", "1,000 agents"),
    ("300 characters, strips", "300 capsules"),
    ("300 characters, keys", "300 capsules"),
    ("5,000 agents", "500 agents"),
    ("200 agents, 2,500 frames", "200 agents, 250 frames"),
    ("agent, 2 km route", "agent, 200 m route"),
    ("car, 2 km route", "car, 200 m route"),
    ("car, 3 km of keys", "car, 300 m of keys"),
]


def run_apart(name):
    output = subprocess.run([sys.executable, "-m", __spec__.name, name], check=True, stdout=subprocess.PIPE, text=True)
    return json.loads(next(line for line in output.stdout.splitlines() if line.startswith("{")))


def spread(values):
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def main():
    if len(sys.argv) > 1:
        obstacle_avoid.register()
        result = CASES[sys.argv[1]]()
        print("\n" + json.dumps(result | {"peak MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024}))
        return
    print(f"Blender {bpy.app.version_string}, NumPy {np.__version__}. Medians of {ROUNDS} rounds, and their ranges.")
    rounds = [{name: run_apart(name) for name in CASES} for _ in range(ROUNDS)]
    for name, first in rounds[0].items():
        print(f"{name}: " + ", ".join(f"{key} {spread([own[name][key] for own in rounds])}" for key in first))
    for above, below in RATIOS:
        ratios = [own[above]["seconds"] / own[below]["seconds"] for own in rounds]
        print(f"time of {above} / time of {below}: {spread(ratios)}")


if __name__ == "__main__":
    main()
