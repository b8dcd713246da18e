"""Signals, and the lines at which they stop cars and people."""

from __future__ import annotations

from collections.abc import Sequence
from operator import itemgetter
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
    stops_cars: bool = True


class StopLine(NamedTuple):
    signal: Signal
    middle: Array
    way: Array  # of those whom it stops
    half_width: float
    depth: float = 0.0  # of the crossing that begins at it

    def seen_from(self, points: Array) -> tuple[Array, Array, Array]:
        """How far each point is before the line, to its left, and above it."""
        x, y, _ = self.way.tolist()
        before, aside, above = np.array([(-x, -y, 0), (-y, x, 0), (0, 0, 1)]) @ (points - self.middle).T
        return before, aside, above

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
    """For cars, and for people. With no road near it, a signal's line runs through its own place."""
    for_cars, for_people = [], []
    for signal in signals:
        own = StopLine(signal, signal.position, -signal.facing, params.crossing_half_width * signal.lane_width)
        approach, crossing = places_of(signal, graph) if graph else (None, None)
        if approach and signal.stops_cars:
            for_cars.append(line := line_across_lanes(signal, approach))
            for_people.append(own._replace(middle=np.append(signal.position[:2], line.middle[2])))
        elif crossing:
            for_people.append(line_at_kerb(signal, crossing, params))
        else:
            for_cars += [own._replace(half_width=2 * own.half_width)] if signal.stops_cars else []
            for_people.append(own)
    return tuple(for_cars), tuple(own for own in for_people if own.signal.stops_people)


def line_across_lanes(signal: Signal, place: Place) -> StopLine:
    """As wide as the road, so that one who is passing stops too."""
    lanes, road = place.carriageway, place.carriageway.road
    middle = lanes.point_at(place.station, (lanes.offset(0) + lanes.offset(lanes.lanes)) / 2)
    return StopLine(signal, middle, lanes.way_at(place.station), road.half_width + road.lane_width / 2)


def line_at_kerb(signal: Signal, place: Place, params: StreetParams) -> StopLine:
    """At the kerb from which the signal's face is seen. The signal itself may stand on either side of the road."""
    lanes, road = place.carriageway, place.carriageway.road
    left = leftward(lanes.way_at(place.station))
    side = np.sign(left @ signal.facing)
    to_kerb, half_width = (
        road.half_width + params.kerb_gap * road.lane_width,
        params.crossing_half_width * signal.lane_width,
    )
    return StopLine(signal, lanes.point_at(place.station, side * to_kerb), -side * left, half_width, 2 * to_kerb)


def places_of(signal: Signal, graph: LaneGraph) -> tuple[Place | None, Place | None]:
    """On the likeliest lanes that run toward its face, and on the likeliest that it faces across."""
    params, approaches, crossings = graph.params, [], []
    for place in graph.places_near(signal.position, reach := params.signal_reach * signal.lane_width):
        cosine = float(place.carriageway.way_at(place.station) @ signal.facing)
        rise = abs(signal.position[2] - place.carriageway.point_at(place.station)[2])
        apart = (max(place.overhang, 0.0) + rise) / signal.lane_width
        if place.overhang < reach and cosine < -params.signal_alignment:
            approaches.append((apart + params.askew_cost * (1 + cosine), place))
        elif place.overhang < reach and cosine < params.signal_alignment:
            crossings.append((apart + params.askew_cost * abs(cosine), place))
    approach, crossing = (min(own, key=itemgetter(0))[1] if own else None for own in (approaches, crossings))
    return approach, crossing
