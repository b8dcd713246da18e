"""Trips over the lane graph: where a car is on it, the shortest legal way to a place, and a way to roam."""

from __future__ import annotations

import heapq
import math
from collections.abc import Collection
from itertools import count
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.polylines import between
from ...maths.vectors import direction
from .lane_graph import Carriageway, LaneGraph, Place


class Trip(NamedTuple):
    carriageways: tuple[Carriageway, ...]
    start: Place  # on the first
    end: Place  # on the last

    def centre_lines(self) -> list[Array]:
        """The part of each carriageway that is driven."""
        spans = [[0.0, carriageway.length] for carriageway in self.carriageways]
        spans[0][0], spans[-1][1] = self.start.station, self.end.station
        return [
            between(carriageway.points, carriageway.stations, *span)
            for carriageway, span in zip(self.carriageways, spans)
        ]


def starts_for(graph: LaneGraph, point: Array, yaw: float) -> list[Place]:
    """The carriageways that a car is on and could follow, the likeliest first. Off the roads, the nearest ones."""
    near = nearest_places(graph, point)
    ahead = [(float(own.carriageway.way_at(own.station) @ direction(yaw)), own) for own in near]
    if near and near[0].overhang > 0:
        return near

    def misfit(cosine: float, place: Place) -> float:
        return place.off_lanes / place.carriageway.road.lane_width + graph.params.heading_cost * (1 - cosine)

    return [own for cosine, own in sorted(ahead, key=lambda own: misfit(*own)) if cosine > graph.params.least_alignment]


def nearest_places(graph: LaneGraph, point: Array) -> list[Place]:
    """All that a point is on. If it is on none, both directions of the nearest road."""
    if on_road := [place for place in graph.places_near(point) if place.overhang <= 0]:
        return on_road
    places = graph.places_near(point, graph.distance_to(point))
    nearest = min(places, key=lambda own: own.overhang, default=None)
    return [
        place
        for place in places
        if nearest and place.overhang < nearest.overhang + 1e-3 * place.carriageway.road.lane_width
    ]


def ends_for(graph: LaneGraph, point: Array) -> list[Place]:
    """A target on a road is in a lane. One beside it can be reached from either direction."""
    places = nearest_places(graph, point)
    if not places or places[0].overhang > 0:
        return places
    least = min(place.off_lanes for place in places)
    return [
        place
        for place in places
        if place.off_lanes <= least + graph.params.lane_slack * place.carriageway.road.lane_width
    ]


def shortest_trip(
    graph: LaneGraph, start: Place, ends: list[Place], radius: float = 0.0, closed: Collection[Carriageway] = ()
) -> Trip | None:
    """Turns that are tight for `radius` are avoided where there is another way."""
    order, first = count(), start.carriageway
    queue: list[tuple[float, int, tuple[Carriageway, ...], Place | None]] = []

    def reach(cost: float, way: tuple[Carriageway, ...]) -> None:
        """`cost` is that of the last carriageway's beginning."""
        if way[-1] not in closed:
            heapq.heappush(queue, (cost + way[-1].length, next(order), way, None))
        for end in ends:
            if end.carriageway is way[-1] and (len(way) > 1 or end.station >= start.station):
                is_across = end.overhang > 0 and end.offset * graph.kerb < 0
                extra = is_across * graph.params.far_side_cost * way[-1].road.lane_width
                heapq.heappush(queue, (cost + end.station + extra, next(order), way, end))

    reach(-start.station, (first,))
    seen = set()
    while queue:
        cost, _, way, end = heapq.heappop(queue)
        if end:
            return Trip(way, start, end)
        if way[-1] not in seen:
            seen.add(way[-1])
            for onward in graph.onward[way[-1]]:
                reach(cost + turn_cost(graph, way[-1], onward, radius), (*way, onward))
    return None


def turn_cost(graph: LaneGraph, before: Carriageway, after: Carriageway, radius: float) -> float:
    params, angle = graph.params, abs(graph.onward[before][after])
    extra = params.hairpin_cost * (angle > params.hairpin_angle)
    extra += params.tight_turn_cost * graph.is_tight(before, after, radius)
    return (params.turn_cost * (2 * angle / math.pi) ** 2 + extra) * after.road.lane_width


def roaming_trip(
    graph: LaneGraph,
    start: Place,
    random: np.random.Generator,
    radius: float = 0.0,
    closed: Collection[Carriageway] = (),
) -> Trip:
    """It keeps out of dead ends and tight turns where it can. It ends well between two nodes, or with the roads."""
    params, way, width = graph.params, [start.carriageway], start.carriageway.road.lane_width
    length, wanted = way[0].length - start.station, params.roaming_length * width

    def drawbacks(onward: Carriageway) -> tuple[bool, ...]:
        is_hairpin = abs(graph.onward[way[-1]][onward]) > params.hairpin_angle
        is_tight = graph.is_tight(way[-1], onward, radius)
        return onward in closed, onward not in graph.escapable, is_hairpin, onward not in graph.endless, is_tight

    while length < wanted or (len(way) > 1 and way[-1].length < params.change_length * width and length < 2 * wanted):
        if not (options := list(graph.onward[way[-1]])):
            return Trip(tuple(way), start, Place(way[-1], way[-1].length, way[-1].offset(0)))
        least = min(map(drawbacks, options))
        options = [option for option in options if drawbacks(option) == least]
        way.append(options[random.integers(len(options))])
        length += way[-1].length
    station = min(way[-1].length, params.change_length * width) / 2 if len(way) > 1 else start.station + wanted / 2
    return Trip(tuple(way), start, Place(way[-1], station, way[-1].offset(0)))
