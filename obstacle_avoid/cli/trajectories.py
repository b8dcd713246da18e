"""A bake as a table with a row per actor and frame. Poses are read back from the keys, so the two agree."""

from __future__ import annotations

import csv
import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple, TextIO

import numpy as np
from bpy.types import Scene
from mathutils import Matrix

from ..blender.bake import Bake
from ..blender.evaluation import metre_of, played_matrices, playhead_kept
from ..blender.hiding import shown_throughout
from ..blender.properties import settings_of
from ..blender.read.presence import Presence
from ..blender.roles import Hierarchy, actors_in
from ..blender.write.records import is_locked
from ..maths.arrays import Array
from ..maths.series import runs_of
from ..maths.vectors import wrapped
from ..sim.vehicles.sensors import SENSOR_NAMES

WOBBLE = 1e-3  # radians past half a turn at which a heading wraps, so that one along -X does not flip to and fro
COLUMNS = [
    *("actor", "kind", "frame", "time_s"),
    *("world_x_m", "world_y_m", "world_z_up_m"),
    *("quat_w", "quat_x", "quat_y", "quat_z"),
    *("heading_ccw_from_x_deg", "speed_m_per_s", "steer_left_deg"),
    *(f"sensor_{name}_m" for name in SENSOR_NAMES),
    *(f"velocity_{axis}_m_per_s" for axis in "xyz"),
    *(f"acceleration_{axis}_m_per_s2" for axis in "xyz"),
    *("yaw_rate_ccw_deg_per_s", "present", "braking"),
]


class Telemetry(NamedTuple):
    """What the simulation knows of an actor, by frame. What it does not know is NaN."""

    origins: Array
    yaw: Array
    speed: Array
    steer: Array
    sensors: Array
    braking: Array


def as_text(name: str) -> str:
    """A spreadsheet would run a name that looks like a formula."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@")) or name.startswith(("'", "\t", "\r")) else name


def rates_of(values: Array, is_present: Array, fps: float) -> Array:
    """Within each span of presence, since one that enters at speed has stood still until then. Zero outside them."""
    rates = np.zeros_like(values)
    for first, end in runs_of(is_present):
        if end - first > 1:
            rates[first:end] = np.gradient(values[first:end], 1 / fps, axis=0)
    return rates


def write_trajectories(file: TextIO, scene: Scene, bake: Bake) -> None:
    shot, metre, objects = bake.reading.shot, metre_of(scene), bake.reading.bindings.owners
    objects += filter(is_locked, actors_in(scene))
    with playhead_kept(scene):
        presence = Presence(scene, Hierarchy(scene), objects)
    with shown_throughout(objects):
        matrices = played_matrices(scene, objects).swapaxes(0, 1)

    writer, frames = csv.writer(file), np.arange(shot.frame_count)
    writer.writerow(COLUMNS)
    for obj, poses, known in zip(objects, matrices, telemetry_of(bake, matrices)):
        rotations = [Matrix(pose).decompose()[1][:] for pose in poses.tolist()]
        hidden = presence.hidden_frames(obj)
        is_present = np.ones(len(frames), bool) if hidden is None else ~np.broadcast_to(hidden, len(frames))
        rate = partial(rates_of, is_present=is_present, fps=shot.fps)
        velocity = rate(known.origins) / metre
        columns = [
            frames / shot.fps,
            poses[:, :3, 3] / metre,
            rotations,
            np.degrees(wrapped(known.yaw - WOBBLE) + WOBBLE),
        ]
        columns += [known.speed / metre, np.degrees(known.steer), known.sensors / metre]
        columns += [velocity, rate(velocity), np.degrees(rate(np.unwrap(known.yaw))), known.braking]
        name, kind = as_text(obj.name_full), settings_of(obj).role.lower()
        for frame, row in enumerate(np.column_stack(columns).tolist()):
            *cells, braking = ("" if math.isnan(own) else f"{own:.6f}" for own in row)
            writer.writerow([name, kind, shot.first_frame + frame, *cells, int(is_present[frame]), braking])


def telemetry_of(bake: Bake, matrices: Array) -> Iterator[Telemetry]:
    """The agents, the cars, and then the locked actors. Rates from thinned keys would come in steps."""
    shot, motion = bake.reading.shot, bake.motion
    origins = (own for _, own, *_ in bake.reading.bindings.poses(motion, np.arange(shot.frame_count)))
    blank, no_sensors = np.full(shot.frame_count, np.nan), np.full((shot.frame_count, len(SENSOR_NAMES)), np.nan)
    for yaw, speed, own in zip(motion.agents.yaw.T, motion.agents.speed.T, origins):
        yield Telemetry(own, yaw, speed, blank, no_sensors, blank)
    for car, own in zip(motion.cars, origins):
        yield Telemetry(own, car.yaw, car.speed, car.steer, car.sensors, car.braking)
    for poses in matrices[len(shot.agents) + len(shot.cars) :]:
        yield Telemetry(poses[:, :3, 3].astype(float), blank, blank, blank, no_sensors, blank)
