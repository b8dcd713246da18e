"""What the overlay shows of actors, in world space: as they stand, as they were baked, and in a preview."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

import numpy as np
from bpy.types import Object, Scene

from ..animation.car_rigs import BODY
from ..blender import compat
from ..blender.evaluation import metre_of
from ..blender.properties import settings_of
from ..blender.read.car_geometry import measure_car
from ..blender.read.cars import sensors_of
from ..blender.read.fitting import agent_defaults, bounding_capsule, car_defaults, yaw_of
from ..blender.read.geometry import Models
from ..blender.read.trailers import measure_trailers
from ..blender.rigs.detection import model_matrix
from ..blender.write import records
from ..blender.write.debug_views import saved_debug_view
from ..blender.write.outcomes import outcome_of
from ..collision.chassis import Footprint
from ..errors import SetupError
from ..maths.arrays import Array
from ..maths.polylines import between
from ..maths.series import at
from ..maths.transforms import transformed
from ..maths.vectors import direction
from ..sim.debug_view import CAST_SHAPE
from ..sim.orders import NO_ORDER
from ..sim.simulation import Simulation
from ..sim.state import SimState
from ..sim.vehicles.params import SensorParams
from ..sim.vehicles.sensors import mounts_of
from .sketch import HIT, ROUTE, SHAPE, STOP, TRAIL, Sketch, box, capsule, capsule_cast, placed, sensor_rays


class ActorShape(NamedTuple):
    size: float | Footprint  # a capsule's radius, or a car's box
    body: Sketch  # in its own frame
    sensors: Sketch  # likewise, as they are mounted
    frame: Array  # from that to the object's space
    debug_view: dict[int, Array]
    trailers: dict[str, Sketch]  # by the name of each rig, in the space of its body bone


def shapes_of(scene: Scene, actors: list[Object]) -> dict[str, ActorShape]:
    shapes, models, metre = {}, Models.shown_now(scene, actors), metre_of(scene)
    for actor in actors:
        settings, points, matrix, mounts, trailers = (
            settings_of(actor),
            models.points(actor),
            model_matrix(actor),
            Sketch(),
            [],
        )
        size: float | Footprint
        if settings.role == "AGENT":
            bounds = bounding_capsule(actor, points, matrix, metre)
            values = agent_defaults(settings, bounds)
            size, frame = values["radius"], placed(bounds.feet, yaw_of(actor, matrix))
            body = capsule(values["radius"], values["height"], values["personal_space"])
        else:
            try:
                geometry = measure_car(actor, points, matrix)
                trailers = measure_trailers(actor, geometry, matrix, models.trailers(actor))
            except SetupError:
                continue  # Bake will say what is wrong
            size, body, frame = geometry.footprint, box(geometry.footprint), geometry.frame
            sensors = sensors_of(actor, car_defaults(settings, size, metre), size)
            for left, angle, length in mounts_of(sensors, SensorParams()):
                start = np.array([sensors.ahead, left, sensors.height])
                mounts.line(SHAPE, np.array([start, start + length * direction(angle)]))
        boxes = {
            trailer.binding.owner.name: Sketch().add(box(trailer.footprint), np.linalg.inv(trailer.binding.in_trailer))
            for trailer in trailers
        }
        shapes[actor.name_full] = ActorShape(
            size, body, mounts, np.linalg.pinv(matrix) @ frame, saved_debug_view(actor), boxes
        )
    return shapes


def trailers_now(scene: Scene, shape: ActorShape) -> Sketch:
    sketch = Sketch()
    for name, trailer in shape.trailers.items():
        rig: Any = scene.objects[name]
        sketch.add(trailer, np.array(rig.matrix_world @ rig.pose.bones[BODY].matrix))
    return sketch


def on_frame(shape: ActorShape, matrix: Array, frame: int) -> Sketch:
    """With the casts or rays of its bake. Without one, nothing was cast, so sensors are drawn as part of the shape."""
    pose, rows = matrix @ shape.frame, shape.debug_view.get(frame)
    sketch = Sketch().add(shape.body, pose)
    if rows is None or (rows.shape == CAST_SHAPE) == isinstance(shape.size, Footprint):  # or its role has changed since
        return sketch.add(shape.sensors, pose)
    seen = sensor_rays(rows, shape.size) if isinstance(shape.size, Footprint) else capsule_cast(rows, shape.size)
    return sketch.add(seen, placed(pose[:3, 3], 0.0))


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
    sketch, shot, frame, past = Sketch(), simulation.shot, simulation.frame, slice(simulation.frame + 1)
    names = {name for name in names if simulation.orders.each.get(name, NO_ORDER).is_shown}
    for queue in simulation.state.directing.queues.values():
        sketch.line(STOP, queue.line + at(queue.head.places, frame))
    for index in (simulation.agent_index[name] for name in names if name in simulation.agent_index):
        spec, motion = shot.agents[index], simulation.motion.agents
        feet = motion.position[frame, index]
        sketch.add(capsule(spec.radius, spec.height, spec.personal_space), placed(feet, motion.yaw[frame, index]))
        sketch.add(capsule_cast(motion.casts[frame, index], spec.radius), placed(feet, 0.0))
        draw_trail(sketch, motion.position[past, index], motion.is_stalled[past, index], spec.radius)
        sketch.line(ROUTE, agent_route_ahead(simulation.state, index))
    for index in (simulation.vehicle_index[name] for name in names if name in simulation.vehicle_index):
        size, driven = shot.cars[index].footprint, simulation.motion.cars[index]
        sketch.add(box(size), driven.matrix[frame])
        for trailer, own in zip(shot.cars[index].trailers, driven.trailers[frame]):
            sketch.add(box(trailer.footprint), own)
        sketch.add(sensor_rays(driven.rays[frame], size), placed(driven.position[frame], 0.0))
        draw_trail(sketch, driven.position[past], driven.is_stalled[past], size.half_width)
        for _, points in simulation.state.vehicles[index].route.stretches_ahead():
            sketch.line(ROUTE, points)
    return Sketch().add(sketch, placed(shot.scenery.origin, 0.0))


def agent_route_ahead(state: SimState, index: int) -> Array:
    assert state.agents
    routes, along = state.agents.steering.routing.routes, state.agents.steering.guidance.along
    return between(routes.each[index].points, routes.table.along[index], along[index], routes.table.length[index])


def draw_trail(sketch: Sketch, trail: Array, is_stalled: Array, size: float) -> None:
    sketch.line(TRAIL, trail)
    for place in trail[1:][is_stalled[1:] > is_stalled[:-1]]:
        sketch.cross(HIT, place, size)
