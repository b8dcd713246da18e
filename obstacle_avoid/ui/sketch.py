"""The overlay's lines, as arrays in world space. Nothing here needs a GPU."""

from __future__ import annotations

import json
import math
from collections import defaultdict

import numpy as np
from bpy.types import Object, Scene

from ..blender import compat
from ..blender.bake import outcome_of
from ..blender.properties import settings_of
from ..blender.read.cars import measure_car, sensors_of
from ..blender.read.fitting import agent_defaults, bounding_capsule, car_defaults, yaw_of
from ..blender.read.geometry import measure_models
from ..blender.rigs.detection import model_matrix
from ..blender.write import records
from ..collision.chassis import Footprint
from ..errors import SetupError
from ..maths.arrays import Array
from ..maths.transforms import rotations_about, transformed
from ..maths.vectors import direction
from ..sim.simulation import Simulation
from ..sim.vehicles.sensors import mounts_of

Colour = tuple[float, float, float, float]
SHAPE: Colour = (0.35, 0.8, 1.0, 0.9)
CLEAR: Colour = (0.35, 1.0, 0.45, 0.95)
HIT: Colour = (1.0, 0.2, 0.15, 1.0)
NORMAL: Colour = (1.0, 0.4, 1.0, 1.0)
TRAIL: Colour = (1.0, 0.8, 0.15, 1.0)
ROUTE: Colour = (1.0, 1.0, 1.0, 0.7)
CIRCLE = np.exp(1j * np.linspace(0, math.tau, 25))


class Sketch:
    def __init__(self) -> None:
        self.segments: dict[Colour, list[Array]] = defaultdict(list)  # pairs of points

    def line(self, colour: Colour, points: Array) -> None:
        self.segments[colour].append(np.repeat(points, 2, axis=0)[1:-1])

    def arrow(self, colour: Colour, start: Array, vector: Array) -> None:
        tip, wing = start + vector, np.array([-vector[1], vector[0], 0]) * 0.12
        self.line(colour, np.array([start, tip, tip - 0.25 * vector + wing, tip, tip - 0.25 * vector - wing]))

    def cross(self, colour: Colour, centre: Array, size: float) -> None:
        for diagonal in np.array([(1, 1, 0), (1, -1, 0)]) * size:
            self.line(colour, np.array([centre - diagonal, centre + diagonal]))

    def add(self, other: Sketch, matrix: Array) -> Sketch:
        for colour, parts in other.segments.items():
            self.segments[colour].append(transformed(matrix, np.concatenate(parts)))
        return self


def placed(position: Array, yaw: float) -> Array:
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = rotations_about(2, np.array(yaw)), position
    return matrix


def capsule(radius: float, height: float) -> Sketch:
    sketch, x, y = Sketch(), CIRCLE.real * radius, CIRCLE.imag * radius
    for level in (radius, height - radius):
        sketch.line(SHAPE, np.column_stack([x, y, np.full_like(x, level)]))
    across = np.concatenate([x[:13], x[12:], x[:1]])
    up = np.concatenate([y[:13] + height - radius, y[12:] + radius, [height - radius]])
    sketch.line(SHAPE, np.column_stack([across, 0 * up, up]))
    sketch.line(SHAPE, np.column_stack([0 * up, across, up]))
    sketch.arrow(SHAPE, np.array([0, 0, 0.02 * radius]), np.array([2.5 * radius, 0, 0]))
    return sketch


def box(size: Footprint) -> Sketch:
    sketch, side = Sketch(), size.half_width
    outline = np.array(
        [
            (-size.tail, side, 0),
            (size.nose, side, 0),
            (size.nose, -side, 0),
            (-size.tail, -side, 0),
            (-size.tail, side, 0),
        ]
    )
    floor, roof = outline + np.array([0, 0, size.step_height]), outline + np.array([0, 0, size.height])
    for points in (floor, roof, *np.stack([floor, roof], axis=1)[:4]):
        sketch.line(SHAPE, points)
    sketch.arrow(SHAPE, np.array([0, 0, size.height]), np.array([size.wheelbase, 0, 0]))
    return sketch


def shapes_of(scene: Scene, actors: list[Object]) -> dict[str, Sketch]:
    """Each actor's capsule, or its footprint and sensors, in the object's own space."""
    shapes = {}
    for actor, points, metre in measure_models(scene, actors):
        settings, matrix = settings_of(actor), model_matrix(actor)
        if settings.role == "AGENT":
            bounds = bounding_capsule(actor, points, matrix, metre)
            values = agent_defaults(settings, bounds)
            sketch, frame = capsule(values["radius"], values["height"]), placed(bounds.feet, yaw_of(actor, matrix))
        else:
            try:
                geometry = measure_car(actor, points, matrix)
            except SetupError:
                continue  # Bake will say what is wrong
            sketch, frame = box(geometry.footprint), geometry.frame
            sensors = sensors_of(actor, car_defaults(settings, geometry.footprint, metre))
            for left, angle, length in mounts_of(sensors):
                start = np.array([sensors.ahead, left, sensors.height])
                sketch.line(CLEAR, np.array([start, start + length * direction(angle)]))
        shapes[actor.name_full] = Sketch().add(sketch, np.linalg.pinv(matrix) @ frame)
    return shapes


def baked_trails(scene: Scene, actors: list[Object]) -> Sketch:
    sketch = Sketch()
    for actor in filter(records.is_readable, filter(records.is_baked, actors)):
        curves = [curve for curve in compat.curves_of(*records.playing(actor)) if curve.data_path == "location"]
        if len(curves) < 3 or "location" not in json.loads(settings_of(actor).bake.rest):
            continue
        space = np.array(actor.matrix_world @ actor.matrix_basis.inverted_safe() if actor.parent else np.eye(4))
        frames = range(scene.frame_start, scene.frame_end + 1)
        local = np.array([[curve.evaluate(frame) for curve in curves] for frame in frames]) + actor.delta_location[:]
        trail = transformed(space, local)
        sketch.line(TRAIL, trail)
        if outcome := outcome_of(actor):
            for frame in (*outcome.trouble_frames, outcome.stuck_frame, outcome.contact_frame):
                if frame is not None and frame in frames:
                    sketch.cross(HIT, trail[frames.index(frame)], 0.02 * float(np.ptp(trail, axis=0).max()))
    return sketch


def live(simulation: Simulation, names: set[str]) -> Sketch:
    """What the named actors of a running simulation are, see and intend."""
    sketch, past = Sketch(), slice(simulation.frame + 1)
    for index in (simulation.agent_index[name] for name in names if name in simulation.agent_index):
        assert simulation.flock
        agents, guide, trail = (
            simulation.flock.agents,
            simulation.flock.guide,
            simulation.motion.agents.position[past, index],
        )
        radius = agents.radius[index]
        sketch.add(capsule(radius, agents.height[index]), placed(trail[-1], agents.yaw[index]))
        sketch.line(TRAIL, trail)
        for frame in guide.progress.troubles.get(index, ()):
            sketch.cross(HIT, trail[frame], radius)
        if not guide.roams[index]:
            sketch.line(ROUTE, guide.tracks.rest_of(index))
        if found := simulation.flock.deflector.latest.get(index):
            contact = np.add(found.touch, (0, 0, radius)) - np.array(found.normal) * radius
            sketch.line(HIT, np.array([trail[-1] + (0, 0, radius), contact]))
            sketch.arrow(NORMAL, contact, 3 * radius * np.array(found.normal))
            sketch.arrow(CLEAR, contact, 4 * radius * np.array(found.heading))
    for car, motion in zip(simulation.cars, simulation.motion.cars):
        if car.spec.name in names:
            size = car.spec.footprint
            sketch.add(box(size), motion.matrix[simulation.frame])
            sketch.line(TRAIL, motion.position[past])
            for frame in car.progress.troubles.get(0, ()):
                sketch.cross(HIT, motion.position[frame], size.half_width)
            for points in car.navigator.lines_ahead():
                sketch.line(ROUTE, points)
            for ray in car.rays():
                sketch.line(HIT if ray.echo else CLEAR, np.array(ray.points))
                if ray.echo:
                    sketch.arrow(NORMAL, np.array(ray.echo.position), size.half_width * np.array(ray.echo.normal))
    return Sketch().add(sketch, placed(simulation.shot.scenery.origin, 0.0))
