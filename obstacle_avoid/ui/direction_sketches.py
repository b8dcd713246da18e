"""What the overlay shows of direction: an actor's stops, a companion's leader, and a floor's cost and surface speed."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np
from bpy.types import Object

from ..blender.meshes import array_of
from ..blender.properties import settings_of
from ..blender.read.fitting import yaw_of
from ..blender.read.goals import is_companion, leaders_of, places_of
from ..blender.read.pavings import is_paved
from ..maths.arrays import Array
from ..maths.transforms import transformed
from ..maths.vectors import direction
from .sketch import STOP, Sketch, ring

MAX_PLACES = 100  # of one stop, that are drawn

Label = tuple[Array, str]


def stops_sketch(actors: Iterable[Object], size: float) -> Sketch:
    """A ring at each place, and a line that joins the stops in order."""
    sketch, rings, lines = Sketch(), dict[Object, bool](), set[tuple[Object, ...]]()
    for settings in (settings_of(actor) for actor in actors if settings_of(actor).goal == "STOPS"):
        each = [(places_of(stop)[:MAX_PLACES], stop.use_target_facing) for stop in settings.stops]
        rings |= {place: has_facing for places, has_facing in each for place in places}
        firsts = [places[0] for places, _ in each if places]
        lines.add((*firsts, *firsts[: settings.use_loop]))
    for place, has_facing in rings.items():
        sketch.line(STOP, position_of(place) + ring(size))
        if has_facing:
            sketch.arrow(STOP, position_of(place), 2 * size * direction(yaw_of(place, array_of(place.matrix_world))))
    for line in filter(None, lines):
        sketch.line(STOP, np.array([*map(position_of, line)]))
    return sketch


def companions_sketch(actors: Iterable[Object]) -> Sketch:
    """An arrow from each to its leader."""
    sketch = Sketch()
    for companion in filter(is_companion, actors):
        for leader in leaders_of(companion)[-1:]:
            sketch.arrow(STOP, position_of(companion), position_of(leader) - position_of(companion))
    return sketch


def walkways_sketch(objects: Iterable[Object]) -> Sketch:
    sketch = Sketch()
    for obj in objects:
        if settings_of(obj).surface_speed:
            corners, way = corners_of(obj), direction(yaw_of(obj, array_of(obj.matrix_world)))
            length = float(np.ptp(corners @ way)) / 2
            sketch.arrow(STOP, corners.mean(axis=0) - way * length / 2, way * length)
    return sketch


def labels_for(actors: Iterable[Object], objects: Iterable[Object]) -> list[Label]:
    """The numbers of the actors' stops, and the cost of each of some floors."""
    numbers: dict[Object, set[int]] = {}
    for settings in (settings_of(actor) for actor in actors if settings_of(actor).goal == "STOPS"):
        for number, stop in enumerate(settings.stops, 1):
            for place in places_of(stop)[:MAX_PLACES]:
                numbers.setdefault(place, set()).add(number)
    labels = [(position_of(place), ", ".join(map(str, sorted(own)))) for place, own in numbers.items()]
    costs = [(obj, settings_of(obj).cost) for obj in filter(is_paved, objects)]
    return labels + [(corners_of(obj).mean(axis=0), f"Cost {cost:.3g}") for obj, cost in costs if cost != 1]


def position_of(obj: Object) -> Array:
    return np.array(obj.matrix_world.translation)


def corners_of(obj: Object) -> Array:
    return transformed(array_of(obj.matrix_world), np.array(obj.bound_box))
