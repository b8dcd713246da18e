"""Where a junction's signals stand, and when each is green."""

from __future__ import annotations

import math
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import leftward
from .lane_graph import Carriageway, LaneGraph


class Post(NamedTuple):
    position: Array
    facing: Array
    lane_width: float
    is_for_people: bool
    green: tuple[float, float]  # from and until, in seconds of the cycle


class Arm(NamedTuple):
    outward: Carriageway  # its centre line, as seen from the junction, whichever way its lanes run
    has_approach: bool


def node_places(graph: LaneGraph) -> dict[int, Array]:
    """Where most of each node's arms end."""
    ends = defaultdict(list)
    for section in graph.sections:
        ends[section.start].append(section.points[0])
        ends[section.end].append(section.points[-1])
    return {node: np.median(points, axis=0) for node, points in ends.items()}


def junction_near(graph: LaneGraph, point: Array) -> set[int]:
    """Its nodes. Dual carriageways and flared lanes make several. Empty if the roads have no junction."""
    places, params = node_places(graph), graph.params
    first = min(filter(graph.is_junction, places), key=lambda node: math.dist(places[node], point), default=None)
    nodes = [] if first is None else [first]
    for node in nodes:
        for own in (graph.sections[index] for index in graph.arms[node]):
            other, width = own.end if own.start == node else own.start, own.road.lane_width
            is_close = math.dist(places[other], places[node]) < params.junction_link * width
            if (
                other not in nodes
                and is_close
                and math.dist(places[other], places[nodes[0]]) < params.junction_size * width
            ):
                nodes.append(other)
    return set(nodes)


def signal_plan(graph: LaneGraph, nodes: set[int], green: float, clearing: float) -> tuple[list[Post], float]:
    """Also the cycle's length. Opposite arms share a phase, and people cross an arm in the phase after its own."""
    params, sections = graph.params, sorted({index for node in nodes for index in graph.arms[node]})
    arms = [
        Arm(Carriageway(own, own.end in nodes, graph.kerb), any(way.end in nodes for way in graph.directions[index]))
        for index in sections
        if ((own := graph.sections[index]).start in nodes) != (own.end in nodes)
    ]
    widest = max(map(graph.half_width_at, nodes))
    phases, period, posts = phases_of(arms, params.turn_angle), green + clearing, []
    for number, phase in enumerate(phases):
        walk_from = (number + 1) % len(phases) * period
        for outward, has_approach in phase:
            width, kerb = outward.road.lane_width, outward.road.half_width + params.post_gap * outward.road.lane_width
            setbacks = mouth_of(graph, outward, widest, kerb) + np.array(params.setbacks) * width
            crossing, line = np.minimum(setbacks, params.max_setback * outward.length).tolist()
            if has_approach:
                place = outward.point_at(line, -graph.kerb * kerb)
                posts.append(
                    Post(place, outward.way_at(line), width, False, (number * period, number * period + green))
                )
            for side in (1, -1):
                place, facing = outward.point_at(crossing, side * kerb), side * leftward(outward.way_at(crossing))
                posts.append(Post(place, facing, width, True, (walk_from, walk_from + params.walk_share * green)))
    return posts, len(phases) * period


def mouth_of(graph: LaneGraph, outward: Carriageway, least: float, kerb: float) -> float:
    """The station from which posts on both kerbs of an arm stand off all roads. At a sharp angle, that is far out."""
    params, width = graph.params, outward.road.lane_width
    for station in np.arange(
        least, min(params.junction_size * width, outward.length), params.sample_spacing * width
    ).tolist():
        posts = (outward.point_at(station, side * kerb) for side in (1, -1))
        if all(place.overhang >= -params.same_point * width for post in posts for place in graph.places_near(post)):
            return station
    return least


def phases_of(arms: list[Arm], angle: float) -> list[list[Arm]]:
    """The arms of a phase lie in line. Two from which traffic merges, as at a fork, take turns."""

    def fits(arm: Arm, other: Arm) -> bool:
        cosine = arm.outward.way_at(0.0) @ other.outward.way_at(0.0)
        return bool((-cosine if arm.has_approach and other.has_approach else abs(cosine)) > math.cos(angle))

    phases: list[list[Arm]] = []
    for arm in arms:
        if phase := next((own for own in phases if all(fits(arm, other) for other in own)), None):
            phase.append(arm)
        else:
            phases.append([arm])
    return phases
