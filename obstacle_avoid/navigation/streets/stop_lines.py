"""Signals, and the lines at which they stop cars and people."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.series import Series
from ...maths.vectors import TINY, leftward
from .lane_graph import LaneGraph, Place
from .params import StreetParams


class Signal(NamedTuple):
    name: str
    position: Array
    facing: Array  # level, toward those whom it stops
    lane_width: float
    is_red: Series
    stops_people: bool = True


class StopLine(NamedTuple):
    signal: Signal
    middle: Array
    way: Array  # of those whom it stops
    half_width: float

    def seen_from(self, points: Array) -> tuple[Array, Array, Array]:
        """How far each point is before the line, to its left, and above it."""
        offsets = points - self.middle
        return -(offsets @ self.way), offsets @ leftward(self.way), offsets[:, 2]

    def crossed_at(self, points: Array, along: Array) -> float | None:
        """The station at which a line first passes it."""
        before, aside, above = self.seen_from(points)
        for index in np.flatnonzero((before[:-1] > 0) & (before[1:] <= 0)).tolist():
            share, step = before[index] / (before[index] - before[index + 1]), along[index + 1] - along[index]
            is_toward = before[index] - before[index + 1] > max(step / 2, TINY)
            if is_toward and abs(aside[index]) < self.half_width and abs(above[index]) < self.signal.lane_width:
                return float(along[index] + share * step)
        return None


StopLines = tuple[StopLine, ...]


def stop_lines_of(
    signals: Sequence[Signal], graph: LaneGraph | None, params: StreetParams
) -> tuple[StopLines, StopLines]:
    """For cars, and for people. A signal belongs to the nearest road that it faces along or across."""
    for_cars, for_people = [], []
    for signal in signals:
        place, width = graph and place_of(signal, graph), params.crossing_half_width * signal.lane_width
        own = StopLine(signal, signal.position, -signal.facing, width)
        if not place:
            for_cars.append(own._replace(half_width=2 * width))
            for_people.append(own)
            continue
        road, way = place.carriageway, place.carriageway.way_at(place.station)
        if way @ signal.facing < -params.signal_alignment:
            middle = road.point_at(place.station, (road.offset(0) + road.offset(road.lanes)) / 2)
            # As wide as the road, so that one who is passing stops too.
            for_cars.append(StopLine(signal, middle, way, road.road.half_width + road.road.lane_width / 2))
            for_people.append(own._replace(middle=np.append(signal.position[:2], middle[2])))
        else:  # people wait at the kerb that it faces away from the road, whichever side it stands on
            side = np.sign(leftward(way) @ signal.facing)
            kerb = road.point_at(place.station, side * (road.road.half_width + params.kerb_gap * road.road.lane_width))
            for_people.append(StopLine(signal, kerb, -side * leftward(way), width))
    return tuple(for_cars), tuple(own for own in for_people if own.signal.stops_people)


def place_of(signal: Signal, graph: LaneGraph) -> Place | None:
    params, options = graph.params, []
    for place in graph.places_near(signal.position, reach := params.signal_reach * signal.lane_width):
        cosine = float(place.carriageway.way_at(place.station) @ signal.facing)
        if place.overhang < reach and cosine < params.signal_alignment:
            rise = abs(signal.position[2] - place.carriageway.point_at(place.station)[2])
            options.append((max(place.overhang, 0.0) + rise, cosine, place))
    return min(options, key=lambda own: (round(own[0] / signal.lane_width, 2), own[1]))[2] if options else None
