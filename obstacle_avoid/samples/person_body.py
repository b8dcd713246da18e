"""The skeleton and the skin of the figure that Add Person makes. It faces -Y, and sizes are in metres."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise
from typing import Any, NamedTuple

import bpy
from mathutils import Vector

HEIGHT, HALF_WIDTH = 1.75, 0.26
HIP, KNEE, ANKLE = Vector((0.09, 0, 0.92)), Vector((0.09, -0.012, 0.5)), Vector((0.09, 0, 0.08))
SHOULDER, ELBOW, WRIST = Vector((0.18, 0, 1.42)), Vector((0.215, 0.012, 1.13)), Vector((0.225, 0, 0.88))
HEEL, TOE = 0.06, -0.18  # along Y
SIDES = {"L": 1, "R": -1}
SLOT_NAMES = "Skin", "Hair", "Shirt", "Trousers", "Shoes"  # of its materials
SKIN, HAIR, SHIRT, TROUSERS, SHOES = range(len(SLOT_NAMES))
RING_POINTS = 10


class Bone(NamedTuple):
    parent: str | None
    head: Vector
    tail: Vector


class Ring(NamedTuple):
    """A level section of the skin."""

    z: float
    x: float
    y: float
    half_width: float
    half_depth: float
    bones: str  # that share it evenly
    slot: int  # of the faces up to the next


TRUNK = [
    Ring(0.82, 0, 0.01, 0.09, 0.06, "Hips", TROUSERS),
    Ring(0.91, 0, 0.012, 0.168, 0.108, "Hips", TROUSERS),
    Ring(0.99, 0, 0.005, 0.158, 0.104, "Hips", SHIRT),
    Ring(1.1, 0, 0, 0.143, 0.097, "Hips Chest", SHIRT),
    Ring(1.3, 0, -0.008, 0.168, 0.118, "Chest", SHIRT),
    Ring(1.43, 0, 0.005, 0.185, 0.09, "Chest", SHIRT),
    Ring(1.49, 0, 0.012, 0.062, 0.058, "Chest", SKIN),
    Ring(1.535, 0, 0.006, 0.046, 0.05, "Head", SKIN),
    Ring(1.545, 0, -0.018, 0.056, 0.076, "Head", SKIN),
    Ring(1.62, 0, -0.012, 0.076, 0.095, "Head", SKIN),
    Ring(1.7, 0, -0.008, 0.072, 0.09, "Head", SKIN),
]
SCALP = [
    Ring(1.57, 0, 0.035, 0.055, 0.052, "Head", HAIR),
    Ring(1.66, 0, 0.012, 0.084, 0.088, "Head", HAIR),
    Ring(1.7, 0, -0.004, 0.083, 0.104, "Head", HAIR),
    Ring(1.735, 0, -0.002, 0.064, 0.08, "Head", HAIR),
    Ring(HEIGHT, 0, 0, 0.03, 0.04, "Head", HAIR),
]
NOSE = [Ring(1.605, 0, -0.103, 0.014, 0.02, "Head", SKIN), Ring(1.65, 0, -0.098, 0.006, 0.007, "Head", SKIN)]
# Of the left side. A bone whose name ends in a dot takes the side's letter.
SHOE = [
    Ring(0.0, 0.09, (HEEL + TOE) / 2, 0.052, (HEEL - TOE) / 2, "Foot.", SHOES),
    Ring(0.035, 0.09, (HEEL + TOE) / 2, 0.052, (HEEL - TOE) / 2, "Foot.", SHOES),
    Ring(0.095, 0.09, -0.005, 0.04, 0.055, "Foot.", SHOES),
]
LEG = [
    Ring(0.085, 0.09, 0, 0.042, 0.046, "Shin.", TROUSERS),
    Ring(0.37, 0.09, 0.004, 0.057, 0.064, "Shin.", TROUSERS),
    Ring(0.5, 0.09, -0.012, 0.056, 0.064, "Shin. Thigh.", TROUSERS),
    Ring(0.58, 0.09, -0.01, 0.063, 0.069, "Thigh.", TROUSERS),
    Ring(0.82, 0.088, 0, 0.082, 0.094, "Thigh.", TROUSERS),
    Ring(0.95, 0.08, 0.008, 0.074, 0.085, "Thigh. Hips", TROUSERS),
]
ARM = [
    Ring(0.72, 0.22, -0.008, 0.01, 0.022, "Forearm.", SKIN),
    Ring(0.81, 0.226, -0.006, 0.02, 0.042, "Forearm.", SKIN),
    Ring(0.88, 0.225, 0, 0.021, 0.026, "Forearm.", SKIN),
    Ring(1.06, 0.218, 0.01, 0.036, 0.04, "Forearm.", SHIRT),
    Ring(1.13, 0.215, 0.012, 0.04, 0.044, "Forearm. Arm.", SHIRT),
    Ring(1.2, 0.207, 0.01, 0.043, 0.048, "Arm.", SHIRT),
    Ring(1.37, 0.188, 0.002, 0.05, 0.058, "Arm.", SHIRT),
    Ring(1.425, 0.175, 0.004, 0.048, 0.052, "Arm. Chest", SHIRT),
    Ring(1.452, 0.125, 0.006, 0.04, 0.04, "Chest", SHIRT),
]


def skeleton() -> dict[str, Bone]:
    """Parents come first."""
    bones = {
        "Hips": Bone(None, Vector((0, 0, HIP.z)), Vector((0, 0, 1.1))),
        "Chest": Bone("Hips", Vector((0, 0, 1.1)), Vector((0, 0, 1.5))),
        "Head": Bone("Chest", Vector((0, 0, 1.5)), Vector((0, 0, HEIGHT))),
    }
    for letter, side in SIDES.items():
        for parent, names, joints in (
            ("Hips", ("Thigh", "Shin", "Foot"), (HIP, KNEE, ANKLE, Vector((ANKLE.x, TOE, 0.02)))),
            ("Chest", ("Arm", "Forearm"), (SHOULDER, ELBOW, WRIST)),
        ):
            for name, ends in zip(names, pairwise(joints)):
                bones[f"{name}.{letter}"] = Bone(parent, *(end * Vector((side, 1, 1)) for end in ends))
                parent = f"{name}.{letter}"
    return bones


def tubes() -> Iterator[list[Ring]]:
    yield from (TRUNK, SCALP, NOSE)
    for letter, side in SIDES.items():
        for rings in (SHOE, LEG, ARM):
            yield [ring._replace(x=side * ring.x, bones=ring.bones.replace(".", f".{letter}")) for ring in rings]


def new_skin(name: str) -> Any:
    """An object with weights and empty material slots, which is in no scene."""
    rings, faces, slots = list[Ring](), list[list[int]](), []
    for tube in tubes():
        loops = [[(len(rings) + row) * RING_POINTS + own for own in range(RING_POINTS)] for row in range(len(tube))]
        for ring, (low, high) in zip(tube, pairwise(loops)):
            faces += [[low[own - 1], low[own], high[own], high[own - 1]] for own in range(RING_POINTS)]
            slots += [ring.slot] * RING_POINTS
        faces, slots, rings = [*faces, loops[0][::-1], loops[-1]], [*slots, tube[0].slot, tube[-1].slot], rings + tube

    # With a flat side to the front and to the back, a shoe rolls over an edge and not over a point.
    angles = [math.tau * own / RING_POINTS for own in range(RING_POINTS)]
    depth = max(map(math.sin, angles))
    points = [
        (own.x + own.half_width * math.cos(angle), own.y + own.half_depth * math.sin(angle) / depth, own.z)
        for own in rings
        for angle in angles
    ]
    mesh: Any = bpy.data.meshes.new(name)
    mesh.from_pydata(points, [], faces)
    for _ in SLOT_NAMES:
        mesh.materials.append(None)
    mesh.polygons.foreach_set("material_index", slots)
    mesh.shade_smooth()
    mesh.set_sharp_from_angle(angle=math.radians(60))
    skin = bpy.data.objects.new(name, mesh)
    for row, ring in enumerate(rings):
        for bone in (bones := ring.bones.split()):
            group = skin.vertex_groups.get(bone) or skin.vertex_groups.new(name=bone)
            group.add(list(range(row * RING_POINTS, (row + 1) * RING_POINTS)), 1 / len(bones), "REPLACE")
    return skin
