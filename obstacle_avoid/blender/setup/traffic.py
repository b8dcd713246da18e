"""Scatter Cars: copies of vehicles in the lanes, or entering where the roads begin."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import cycle, islice
from typing import NamedTuple

import bpy
import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...collision.chassis import Chassis, Pose
from ...collision.terrain import Scenery
from ...collision.trailers import chassis_for, length_with
from ...errors import SetupError
from ...maths.arrays import Array
from ...navigation.streets.lane_graph import Carriageway, LaneGraph, Place
from ...navigation.streets.trips import shortest_trip
from ..evaluation import in_scene, playhead_kept
from ..properties import ObjectSettings, settings_of
from ..read.car_geometry import measure_car
from ..read.geometry import Models
from ..read.goals import can_loop
from ..read.trailers import measure_trailers
from ..rigs.detection import model_matrix
from ..roles import Hierarchy
from .copies import duplicate
from .scatter import check_sources, entrance_frames, generator_for
from .standing import read_capsules
from .streets import lane_graph_of

TRIES_PER_COPY = 200
GAP = 1.2  # lane widths between two cars in a lane, and from a car to a crossing road
DISCS = 6  # that stand for the stretch of lane that a copy takes up
NEXT_LANE = 0.9  # lane widths, from which a car is in another lane
SCENERY_GAP = 0.25  # of half its width


class Source(NamedTuple):
    obj: Object
    chassis: Chassis
    frame: Array  # from its pivot to the world
    length: float  # with its trailers


class Slot(NamedTuple):
    """A stretch of a lane that a copy takes up."""

    source: Source
    place: Place  # of its nose
    pose: Pose  # relative to the scenery's origin

    def discs(self) -> Array:
        own, along = self.place.carriageway, self.place.station - np.linspace(0, self.source.length, DISCS)
        return np.array([own.point_at(station, self.place.offset) for station in along.tolist()])


def scatter_cars(
    scene: Scene, sources: list[Object], count: int, frames: tuple[int, int] | None = None
) -> list[Object]:
    """`count` copies, taking the sources in turn. With `frames`, they enter between those two."""
    check_sources(sources)
    scenery, capsules = read_capsules(scene, sources)
    graph = lane_graph_of(scene, scenery)
    random = generator_for(scene, sources)
    wanted = list(islice(cycle(measured(scene, sources, scenery)), count))
    entries = (
        [carriageway for carriageway in graph.carriageways if graph.is_dead_end(carriageway.start)] if frames else []
    )
    if entries:
        slots = list(at_entries(graph, wanted, entries, scenery.origin, random))
    else:
        taken = np.vstack([capsule.discs for capsule in capsules.values()]) + np.append(scenery.origin, 0)
        slots = list(in_lanes(graph, wanted, taken, scenery.origin, random))

    traffic, hierarchy, exits = bpy.data.collections.new("Traffic"), Hierarchy(scene), dict[Carriageway, Object]()
    scene.collection.children.link(traffic)
    copies = [duplicate(hierarchy.with_descendants(own.source.obj), traffic) for own in slots]
    for copy, (source, place, pose) in zip(copies, slots):
        move = Matrix.Translation(scenery.origin) @ pose.matrix() @ Matrix(source.frame.tolist()).inverted()
        copy.matrix_world, settings = move @ source.obj.matrix_world, settings_of(copy)
        if not uses_lanes(settings):
            settings.goal = "WANDER"
            if entries and (end := exit_from(graph, place, random)):
                settings.goal, settings.hide_after_arrival = "TARGET", True
                settings.target = exits[end.carriageway] = exits.get(end.carriageway) or new_exit(end, traffic)
    for copy, slot, frame in zip(copies, slots, entrance_frames(count, *frames, random) if frames else ()):
        settings = settings_of(copy)
        settings.start_frame, settings.hide_before_start = frame, True
        settings.start_speed = min(settings.speed, slot.place.carriageway.road.speed_limit)
    return copies


def uses_lanes(settings: ObjectSettings) -> bool:
    return settings.goal in {"TARGET", "COLLECTION", "WANDER"} or can_loop(settings)


def measured(scene: Scene, sources: list[Object], scenery: Scenery) -> Iterator[Source]:
    with in_scene(scene), playhead_kept(scene):
        scene.frame_set(scene.frame_start)
        models = Models.shown_now(scene, sources)
        for obj in sources:
            car = measure_car(obj, models.points(obj), matrix := model_matrix(obj))
            trailers = [trailer.spec for trailer in measure_trailers(obj, car, matrix, models.trailers(obj))]
            chassis = chassis_for(scenery.terrain(settings_of(obj).max_slope), car.footprint, trailers)
            yield Source(obj, chassis, car.frame, length_with(car.footprint, trailers))


def slot_at(source: Source, way: Carriageway, station: float, lane: int, origin: Array) -> Slot | None:
    """None if it would touch the scenery."""
    size, offset = source.chassis.footprint, way.offset(lane)
    pivot, front = (way.point_at(station - size.nose + ahead, offset) for ahead in (0.0, size.wheelbase))
    x, y, z = (pivot - origin).tolist()
    pose = source.chassis.stand(Pose(x, y, z, math.atan2(front[1] - pivot[1], front[0] - pivot[0])))
    return (
        None
        if source.chassis.touches(pose, SCENERY_GAP * size.half_width)
        else Slot(source, Place(way, station, offset), pose)
    )


def in_lanes(
    graph: LaneGraph, wanted: list[Source], taken: Array, origin: Array, random: np.random.Generator
) -> Iterator[Slot]:
    """Clear of the junctions and of each other. `taken` holds the discs of the other actors."""
    ways = [carriageway for carriageway in graph.carriageways if carriageway in graph.escapable] or graph.carriageways
    shares, placed = np.array([own.length * own.lanes for own in ways]), np.empty((0, 3))
    for number, source in enumerate(wanted):
        for index in random.choice(len(ways), TRIES_PER_COPY, p=shares / shares.sum()).tolist():
            way, width = ways[index], ways[index].road.lane_width
            before, after = (
                graph.is_junction(own) * (graph.half_width_at(own) + GAP * width) for own in (way.start, way.end)
            )
            if (room := way.length - before - after - source.length) < 0:
                continue
            slot = slot_at(
                source, way, before + source.length + room * random.random(), random.integers(way.lanes), origin
            )
            if slot and is_apart(slot, placed, taken):
                placed = np.vstack([placed, slot.discs()])
                yield slot
                break
        else:
            raise SetupError(
                f'The lanes have room for only {number} copies of "{source.obj.name}". Lower the count, or add roads'
            )


def is_apart(slot: Slot, placed: Array, taken: Array) -> bool:
    """A car in the next lane may be beside it."""
    way, discs = slot.place.carriageway, slot.discs()
    gap = GAP * way.road.lane_width * way.way_at(slot.place.station)
    discs = np.vstack([discs, discs[0] + gap / 2, discs[-1] - gap / 2])
    to_cars, to_others = (np.linalg.norm(own[:, None, :3] - discs, axis=2) for own in (placed, taken))
    return bool(
        (to_cars > NEXT_LANE * way.road.lane_width).all() and (to_others > taken[:, 3:] + way.road.lane_width / 2).all()
    )


def at_entries(
    graph: LaneGraph, wanted: list[Source], entries: list[Carriageway], origin: Array, random: np.random.Generator
) -> Iterator[Slot]:
    for source, turn in zip(wanted, random.permutation(len(wanted)).tolist()):
        ways = (entries[(turn + later) % len(entries)] for later in range(len(entries)))
        slots = (
            slot_at(source, way, source.length, random.integers(way.lanes), origin)
            for way in ways
            if way.length > source.length
        )
        if (slot := next(filter(None, slots), None)) is None:
            raise SetupError(
                f'"{source.obj.name}" has no room where the roads begin. Lengthen those roads, or clear them'
            )
        yield slot


def exit_from(graph: LaneGraph, start: Place, random: np.random.Generator) -> Place | None:
    """Another end of the roads, which there is a legal way to."""
    ways = [
        carriageway
        for carriageway in graph.carriageways
        if graph.is_dead_end(carriageway.end) and carriageway.end != start.carriageway.start
    ]
    ends = (
        Place(own, max(own.length - own.road.lane_width / 2, 0.0), own.offset(0))
        for own in map(ways.__getitem__, random.permutation(len(ways)))
    )
    return next((end for end in ends if shortest_trip(graph, start, [end])), None)


def new_exit(end: Place, collection: Collection) -> Object:
    target = bpy.data.objects.new("Exit", None)
    collection.objects.link(target)
    target.location, target.empty_display_type = end.carriageway.point_at(end.station, end.offset), "SPHERE"
    target.empty_display_size = end.carriageway.road.lane_width / 4
    return target
