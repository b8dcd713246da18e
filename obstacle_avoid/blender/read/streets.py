"""Roads and signals. They count even while they are hidden."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from functools import cache
from operator import itemgetter
from typing import NamedTuple

import numpy as np
from bpy.types import Collection, Object, Scene
from mathutils import Matrix

from ...collision.surface import DOWN, FAR, UP
from ...collision.terrain import DEFAULT_SLOPE, Scenery, Terrain
from ...errors import SetupError
from ...maths.arrays import Array, Point
from ...maths.polylines import stations
from ...maths.transforms import transformed
from ...maths.vectors import direction, lengths
from ...navigation.streets.lane_graph import LaneGraph
from ...navigation.streets.params import StreetParams
from ...navigation.streets.roads import FloorFinder, Road, draped, sections_of
from ...navigation.streets.stop_lines import Signal, stop_lines_of
from ...sim.shot import Streets
from .. import changes
from ..evaluation import evaluate, metre_of
from ..meshes import array_of
from ..properties import STREET_ROLES, settings_of
from ..scenery_roles import SceneryRoles
from .checks import check_settings
from .fitting import set_or_fitted, yaw_of
from .limits import require_finite
from .obstacles import Obstacles
from .paths import curve_lines
from .timeline import Timeline

PARAMS = StreetParams()
LANE_WIDTH = 3.5  # metres
MAX_LANE_WIDTHS = 200_000  # of road in all, which is 700 km


class StreetPart(NamedTuple):
    obj: Object
    instancers: tuple[Object, ...] = ()  # of the collections that it lies in, from the outermost

    def placement(self) -> Array:
        """From where the object itself is to where this instance is."""
        matrix = np.eye(4)
        for instancer in self.instancers:
            offset = Matrix.Translation(-instancer.instance_collection.instance_offset)  # type: ignore[union-attr]
            matrix = matrix @ require_finite(instancer, array_of(instancer.matrix_world @ offset))
        return matrix


def street_parts(roles: SceneryRoles) -> list[StreetPart]:
    @cache
    def within(collection: Collection) -> list[StreetPart]:
        return [part for obj in collection.all_objects for part in parts_of(obj)]

    def parts_of(obj: Object) -> Iterator[StreetPart]:
        if settings_of(obj).role in STREET_ROLES:
            yield StreetPart(obj)
        elif obj.instance_type == "COLLECTION" and obj.instance_collection and settings_of(obj).role != "IGNORE":
            yield from (own._replace(instancers=(obj, *own.instancers)) for own in within(obj.instance_collection))

    parts = (part for obj in roles.objects if not roles.is_put_away(obj) for part in parts_of(obj))
    return sorted(parts, key=lambda own: [obj.name_full for obj in (*own.instancers, own.obj)])


def street_objects(parts: list[StreetPart]) -> set[Object]:
    """All that place them."""
    return {obj for part in parts for obj in (part.obj, *part.instancers)}


def streets_over(timeline: Timeline, parts: list[StreetPart], obstacles: Obstacles) -> Streets:
    for obj in street_objects(parts):
        if len(timeline.matrices(obj)) > 1:
            raise SetupError(
                f'"{obj.name}" moves, but roads and signals must stand still. Remove its keys, or its role'
            )

    def floor_near(point: Point) -> float:
        return nearest_floor(obstacles.first_terrain(np.array(point), DEFAULT_SLOPE), point)

    return read_streets(timeline.scene, parts, obstacles.scenery.origin, timeline.reds, floor_near)


def streets_now(scene: Scene, scenery: Scenery | None = None) -> Streets:
    """In world space, as they are on this frame. With no `scenery`, the roads keep their own heights."""

    def floor_near(point: Point) -> float:
        return (
            nearest_floor(scenery.terrain(), tuple(point - scenery.origin)) + scenery.origin[2] if scenery else point[2]
        )

    parts = street_parts(roles := SceneryRoles(scene))
    evaluate()
    with changes.ignored(), roles.revealed(street_objects(parts).intersection(roles.objects)):
        evaluate()
        return read_streets(scene, parts, np.zeros(3), lambda obj: np.array([settings_of(obj).is_red]), floor_near)


def read_streets(
    scene: Scene, parts: list[StreetPart], origin: Array, reds: Callable[[Object], Array], floor_near: FloorFinder
) -> Streets:
    roads, signals, metre, extent = [], [], metre_of(scene), 0.0
    for part in parts:
        obj, settings, placement = part.obj, settings_of(part.obj), part.placement()
        check_settings(obj)
        placement[:3, 3] -= origin
        width = set_or_fitted(settings, "lane_width", LANE_WIDTH * metre)
        matrix = placement @ require_finite(obj, array_of(obj.matrix_world))
        if settings.role == "SIGNAL":
            facing, stops = direction(yaw_of(obj, matrix)), (settings.use_people, settings.use_cars)
            signals.append(Signal(obj.name_full, matrix[:3, 3], facing, width, reds(obj), *stops))
            continue
        roads += (own := roads_of(obj, width, placement))
        if (extent := extent + sum(stations(road.points)[-1] for road in own) / width) > MAX_LANE_WIDTHS:
            raise SetupError(
                f'With "{obj.name}", the roads are over {MAX_LANE_WIDTHS:,} lane widths long. '
                "Check its Lane Width, or cut the map down"
            )
    graph = graph_of(scene, roads, floor_near) if roads else None
    return Streets(graph, *stop_lines_of(signals, graph, PARAMS))


def graph_of(scene: Scene, roads: list[Road], floor_near: FloorFinder) -> LaneGraph:
    if not (sections := sections_of(roads, PARAMS)):
        raise SetupError(f'"{roads[0].name}" is too small a road for its Lane Width. Scale it up')
    sections = [draped(section, floor_near, PARAMS) for section in sections]
    return LaneGraph(sections, 1 if settings_of(scene).drive_side == "LEFT" else -1, PARAMS)


def nearest_floor(terrain: Terrain, point: Point) -> float:
    """The height of that straight below or above a point, or else the point's own."""
    hits = [hit for way in (DOWN, UP) if (hit := terrain.footing.ray(point, way, FAR))[0] is not None]
    return min(hits, key=itemgetter(3))[0].z if hits else point[2]


def roads_of(obj: Object, lane_width: float, placement: Array) -> list[Road]:
    """One for each spline. A map's stray points are left out."""
    settings, roads = settings_of(obj), []
    if obj.type != "CURVE":
        raise SetupError(f'"{obj.name}" has the Road role but is no curve. Convert its centre line to one')
    if not settings.lanes + settings.lanes_back:
        raise SetupError(f'"{obj.name}" is a road with no lanes. Raise its Lanes or Lanes Back')
    for modifier in (own for own in obj.modifiers if own.type in {"MIRROR", "ARRAY"} and own.show_viewport):
        raise SetupError(
            f'"{obj.name}" is a road, whose lanes "{modifier.name}" cannot repeat. Remove that, and copy the splines'
        )
    least, limit = PARAMS.same_point * lane_width, settings.speed_limit or math.inf
    for line, is_closed in curve_lines(obj):
        points = transformed(placement, require_finite(obj, np.vstack([line, line[:is_closed]]), "point"))
        points = points[np.append(True, lengths(np.diff(points[:, :2], axis=0)) > 1e-3 * least)]
        if stations(points[:, :2])[-1] > least:
            roads.append(Road(obj.name_full, points, settings.lanes, settings.lanes_back, lane_width, limit))
    if not roads:
        raise SetupError(f'"{obj.name}" is a road with no length. Draw its centre line, or take its role away')
    return roads
