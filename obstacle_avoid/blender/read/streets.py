"""Roads and signals. They count even while they are hidden."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable

import numpy as np
from bpy.types import Object, Scene

from ...errors import SetupError
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...maths.vectors import direction, lengths
from ...navigation.streets.lane_graph import LaneGraph
from ...navigation.streets.params import StreetParams
from ...navigation.streets.roads import Road
from ...navigation.streets.stop_lines import Signal, stop_lines_of
from ...sim.shot import Streets
from ..evaluation import metre_of
from ..meshes import array_of
from ..properties import STREET_ROLES, settings_of
from .checks import check_settings
from .fitting import set_or_fitted, yaw_of
from .limits import require_finite
from .paths import curve_lines
from .timeline import Timeline

PARAMS = StreetParams()
LANE_WIDTH = 3.5  # metres
MAX_LANE_WIDTHS = 200_000  # of road in all, which is 700 km


def street_objects(objects: Iterable[Object]) -> list[Object]:
    return sorted((obj for obj in objects if settings_of(obj).role in STREET_ROLES), key=lambda obj: obj.name_full)


def streets_over(timeline: Timeline, objects: list[Object], origin: Array) -> Streets:
    for obj in objects:
        if len(timeline.matrices(obj)) > 1:
            raise SetupError(
                f'"{obj.name}" moves, but roads and signals must stand still. Remove its keys, or its role'
            )
    return read_streets(timeline.scene, objects, origin, timeline.reds)


def streets_now(scene: Scene) -> Streets:
    """In world space, as they are on this frame."""
    objects = street_objects(scene.objects)
    return read_streets(scene, objects, np.zeros(3), lambda obj: np.array([settings_of(obj).is_red]))


def read_streets(scene: Scene, objects: list[Object], origin: Array, reds: Callable[[Object], Array]) -> Streets:
    roads, signals, metre, extent = [], [], metre_of(scene), 0.0
    for obj in objects:
        check_settings(obj)
        width, matrix = (
            set_or_fitted(settings_of(obj), "lane_width", LANE_WIDTH * metre),
            require_finite(obj, array_of(obj.matrix_world)),
        )
        if settings_of(obj).role == "SIGNAL":
            signals.append(
                Signal(
                    obj.name_full,
                    matrix[:3, 3] - origin,
                    direction(yaw_of(obj, matrix)),
                    width,
                    reds(obj),
                    settings_of(obj).use_people,
                )
            )
            continue
        roads += (own := roads_of(obj, width, origin))
        if (extent := extent + sum(stations(road.points)[-1] for road in own) / width) > MAX_LANE_WIDTHS:
            raise SetupError(
                f'With "{obj.name}", the roads are over {MAX_LANE_WIDTHS:,} lane widths long. '
                "Check its Lane Width, or cut the map down"
            )
    graph = LaneGraph(roads, 1 if settings_of(scene).drive_side == "LEFT" else -1, PARAMS) if roads else None
    return Streets(graph, *stop_lines_of(signals, graph, PARAMS))


def roads_of(obj: Object, lane_width: float, origin: Array) -> list[Road]:
    """One for each spline. A map's stray points are left out."""
    settings, roads = settings_of(obj), []
    if obj.type != "CURVE":
        raise SetupError(f'"{obj.name}" has the Road role but is no curve. Convert its centre line to one')
    if not settings.lanes + settings.lanes_back:
        raise SetupError(f'"{obj.name}" is a road with no lanes. Raise its Lanes or Lanes Back')
    least, limit = PARAMS.same_point * lane_width, settings.speed_limit or math.inf
    for line, is_closed in curve_lines(obj):
        points = require_finite(obj, np.vstack([line, line[:is_closed]]), "point") - origin
        points = points[np.append(True, lengths(np.diff(points[:, :2], axis=0)) > 1e-3 * least)]
        if stations(points[:, :2])[-1] > least:
            roads.append(Road(obj.name_full, points, settings.lanes, settings.lanes_back, lane_width, limit))
    if not roads:
        raise SetupError(f'"{obj.name}" is a road with no length. Draw its centre line, or take its role away')
    return roads
