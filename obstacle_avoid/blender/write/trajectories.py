"""A bake as a table with a row per actor and frame. Poses are read back from the keys, so the two agree."""

from __future__ import annotations

import csv
import math
from typing import TextIO

import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...maths.vectors import wrapped
from ...sim.motion import Motion
from ...sim.shot import Shot
from ...sim.vehicles.sensors import SENSOR_NAMES
from ..evaluation import metre_of, played_matrices
from ..hiding import shown_throughout
from ..properties import settings_of
from ..roles import actors_in
from .records import is_locked

COLUMNS = [
    *(
        "actor",
        "kind",
        "frame",
        "time_s",
        "world_x_m",
        "world_y_m",
        "world_z_up_m",
        "quat_w",
        "quat_x",
        "quat_y",
        "quat_z",
    ),
    *("heading_ccw_from_x_deg", "speed_m_per_s", "steer_left_deg"),
    *(f"sensor_{name}_m" for name in SENSOR_NAMES),
]


def as_text(name: str) -> str:
    """A spreadsheet would run a name that looks like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) or name.startswith(("'", "\t", "\r")) else name


def write_trajectories(file: TextIO, scene: Scene, shot: Shot, objects: list[Object], motion: Motion) -> None:
    """`objects` are the shot's agents, and then its cars. Of a locked actor, only the pose is known."""
    locked, metre = list(filter(is_locked, actors_in(scene))), metre_of(scene)
    objects = [*objects, *locked]
    with shown_throughout(objects):
        matrices = played_matrices(scene, objects)
    blank = np.full((shot.frame_count, 1 + len(SENSOR_NAMES)), np.nan)
    tracks = [("agent", motion.agents.yaw[:, i], motion.agents.speed[:, i], blank) for i in range(len(shot.agents))]
    tracks += [
        ("car", car.yaw, car.speed, np.column_stack([np.degrees(car.steer), car.sensors / metre]))
        for car in motion.cars
    ]
    tracks += [(settings_of(obj).role.lower(), blank[:, 0], blank[:, 0], blank) for obj in locked]

    writer = csv.writer(file)
    writer.writerow(COLUMNS)
    for index, (obj, (kind, yaw, speed, extras)) in enumerate(zip(objects, tracks)):
        poses = matrices[:, index]
        rotations = [Matrix(pose).decompose()[1][:] for pose in poses.tolist()]
        times = np.arange(shot.frame_count) / shot.fps
        table = np.column_stack(
            [times, poses[:, :3, 3] / metre, rotations, np.degrees(wrapped(yaw)), speed / metre, extras]
        )
        for frame, row in enumerate(table.tolist(), shot.first_frame):
            writer.writerow([as_text(obj.name_full), kind, frame, *("" if math.isnan(v) else f"{v:.6f}" for v in row)])
