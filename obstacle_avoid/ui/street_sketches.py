"""What the overlay shows of the streets: lanes, directions, junctions, dead ends and stop lines."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Scene

from ..blender import changes
from ..blender.properties import settings_of
from ..blender.read.streets import streets_now
from ..errors import SetupError
from ..maths.polylines import resampled
from ..maths.vectors import leftward, normalize
from ..navigation.streets.lane_graph import LaneGraph
from ..navigation.streets.signal_plans import node_places
from ..sim.shot import Streets
from .sketch import CLEAR, HIT, LANE, STOP, Sketch, ring

ARROW_SPACING = 6.0  # lane widths
LIFT = np.array([0, 0, 0.01])  # lane widths, so that the road does not hide the lines


class StreetMap(NamedTuple):
    streets: Streets
    lanes: Sketch
    problem: str = ""


_read: dict[Any, StreetMap] = {}


def streets_sketch(scene: Scene) -> Sketch:
    """As they were last read. Reading a curve makes data, which drawing may not, so a timer does that."""
    if key_of(scene) not in _read and not bpy.app.timers.is_registered(refresh):
        bpy.app.timers.register(refresh)
    streets, lanes, _ = next(iter(_read.values()), StreetMap(Streets(), Sketch()))
    return stop_lines_sketch(streets).add(lanes, np.eye(4))


def map_problem(scene: Scene) -> str:
    """Why the overlay shows no lanes."""
    return _read[key].problem if (key := key_of(scene)) in _read else ""


def key_of(scene: Scene) -> tuple[int, int, str]:
    return scene.session_uid, changes.edit_count(), settings_of(scene).drive_side


def refresh() -> None:
    context: Any = bpy.context
    try:
        streets = streets_now(context.scene)
        found = StreetMap(streets, lanes_sketch(streets.graph) if streets.graph else Sketch())
    except SetupError as error:
        found = StreetMap(Streets(), Sketch(), str(error))
    _read.clear()
    _read[key_of(context.scene)] = found
    for area in (area for window in context.window_manager.windows for area in window.screen.areas):
        area.tag_redraw()


def forget() -> None:
    _read.clear()
    if bpy.app.timers.is_registered(refresh):
        bpy.app.timers.unregister(refresh)


def lanes_sketch(graph: LaneGraph) -> Sketch:
    sketch = Sketch()
    for way in graph.carriageways:
        width = way.road.lane_width
        centre, count = resampled(way.points, width) + LIFT * width, max(round(way.length / width / ARROW_SPACING), 1)
        left = normalize(leftward(np.gradient(centre, axis=0)))
        for offset in map(way.offset, range(way.lanes)):
            sketch.line(LANE, centre + left * offset)
            for station in ((np.arange(count) + 0.5) * way.length / count).tolist():
                sketch.arrow(
                    LANE, way.point_at(station, offset) + LIFT * width, way.way_at(station) * min(width, way.length / 2)
                )
    for node, place in node_places(graph).items():
        size = graph.half_width_at(node)
        if graph.is_junction(node):
            sketch.line(STOP, place + LIFT * size + ring(size))
        elif graph.is_dead_end(node):
            sketch.cross(HIT, place + LIFT * size, size / 2)
    return sketch


def stop_lines_sketch(streets: Streets) -> Sketch:
    sketch, lines = Sketch(), (*streets.lines_for_cars, *streets.lines_for_people)
    objects = {obj.name_full: obj for obj in bpy.data.objects} if lines else {}
    for line in lines:
        if signal := objects.get(line.signal.name):
            colour, width = HIT if settings_of(signal).is_red else CLEAR, line.signal.lane_width
            middle = line.middle + 2 * LIFT * width
            sketch.line(colour, middle + np.outer((-1, 1), leftward(line.way) * line.half_width))
            sketch.arrow(colour, middle - line.way * width / 2, line.way * width / 2)
    return sketch
