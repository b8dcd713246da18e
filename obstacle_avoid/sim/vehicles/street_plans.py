"""A plan along the lanes. They give the line, and whatever blocks it is passed on the road or closes that road."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from ...collision.chassis import Pose
from ...maths.arrays import Array
from ...maths.point_trees import tree_of
from ...maths.polylines import between, nearest_points, resampled, stations
from ...maths.series import runs_of
from ...maths.vectors import normalize
from ...navigation.legs import Leg
from ...navigation.planner import Route
from ...navigation.streets.lane_graph import Carriageway, LaneGraph, Place
from ...navigation.streets.lane_lines import LaneLiner, Span
from ...navigation.streets.trips import Trip, ends_for, roaming_trip, shortest_trip, starts_for
from ...navigation.vehicle_planner import Plan, legs_of
from ..itinerary import GoTo
from ..objectives import Destination
from .plans import on_ground, plan_to, planner_for
from .routes import LaneRoute
from .sensors import PlanningSensors
from .traffic import Traffic
from .vehicle import Vehicle

NO_WAY = "has no legal way to its goal. Check in the overlay that the roads join, and which way their lanes run"
WRONG_WAY = "faces against a one-way road. Turn it round, or give the road Lanes Back"
BLOCKED = "finds each legal way blocked. Clear a lane, or give what blocks it the Ignore role"
NO_WAY_ON = "has wandered to the end of a one-way road. Join that to another, or give the car a target"

Tripper = Callable[[Place, frozenset[Carriageway]], Trip | None]  # from a start, round what is closed


class StreetPlan(NamedTuple):
    plan: Plan
    lanes: LaneRoute


def to_destination(traffic: Traffic, goal: Destination, pose: Pose, gear: int) -> StreetPlan:
    """A target that is off the road, or must be faced, is driven to freely from shortly before it."""
    vehicle, graph = traffic.vehicle, traffic.vehicle.streets
    assert graph
    size, middle = vehicle.footprint, vehicle.middle_at(pose)
    ends = ends_for(graph, on_ground(vehicle, goal.point[None], pose)[0])
    leaves = goal.facing is not None or goal.size > 0 or not ends or ends[0].overhang > 0
    short = leaves * (graph.params.leaving_lengths * size.length + goal.size)
    near = short + max(ends[0].overhang, 0.0) + size.length if ends and leaves else size.length / 4
    if math.dist(middle[:2], goal.point[:2]) < near and (not leaves or graph.overhang(tuple(middle.tolist())) > 0):
        return StreetPlan(plan_to(traffic, goal, pose, gear), LaneRoute())
    if leaves:
        ends = [end._replace(offset=end.carriageway.offset(end.lane)) if end.overhang > 0 else end for end in ends]

    radius = corner_radius(vehicle, graph)
    found = along_lanes(
        traffic, pose, gear, short, lambda start, closed: shortest_trip(graph, start, ends, radius, closed)
    )
    if not (leaves and found.plan.is_complete):
        return found
    return then(traffic, found, StreetPlan(plan_to(traffic, goal, found.plan.end, 1), LaneRoute()))


def roaming(traffic: Traffic, pose: Pose, gear: int, draws: int, before: LaneRoute | None) -> StreetPlan:
    """`before` is what it goes on from. Each part comes from the seed and its number."""
    vehicle, graph = traffic.vehicle, traffic.vehicle.streets
    assert graph

    def trip(start: Place, closed: frozenset[Carriageway]) -> Trip:
        return roaming_trip(
            graph, start, np.random.default_rng([vehicle.spec.seed, draws]), corner_radius(vehicle, graph), closed
        )

    plan, lanes = along_lanes(traffic, pose, gear, 0.0, trip, before)
    if plan.is_complete and lanes.end and lanes.end.station == lanes.end.carriageway.length:
        return StreetPlan(plan._replace(is_complete=False), lanes._replace(refusal=NO_WAY_ON))
    return StreetPlan(plan, lanes)


def legal_route(vehicle: Vehicle, point: Array) -> Route:
    """From the car's start, along the centre lines."""
    graph, pose = vehicle.streets, vehicle.start
    assert graph
    ends, here = ends_for(graph, on_ground(vehicle, point[None], pose)[0]), vehicle.middle_at(pose)
    trips = (
        shortest_trip(graph, start, ends, corner_radius(vehicle, graph))
        for start in starts_for(graph, here, pose.yaw)[:1]
    )
    if trip := next(trips, None):
        return Route(np.vstack([vehicle.spec.position, *trip.centre_lines(), point]))
    return Route(here[None], is_complete=False)


def drawn_radius(vehicle: Vehicle, graph: LaneGraph) -> float:
    """Of its corners. Some lock is kept in hand, but a corner is too short for a trailer to jackknife in."""
    return max(
        vehicle.wheelbase / math.tan(vehicle.spec.max_steer) / graph.params.lock_share, vehicle.limits.turning_radius
    )


def corner_radius(vehicle: Vehicle, graph: LaneGraph) -> float:
    """Of an arc that cuts a corner about as far as the vehicle's inner side does, at its last axle."""
    trailing = sum(trailer.footprint.wheelbase for trailer in vehicle.spec.trailers) / 2
    return drawn_radius(vehicle, graph) + 2 * vehicle.footprint.half_width + trailing


def along_lanes(
    traffic: Traffic, pose: Pose, gear: int, short: float, find_trip: Tripper, before: LaneRoute | None = None
) -> StreetPlan:
    """It ends `short` of the trip's end. Failing all, it leads up to the first thing that blocks it."""
    vehicle, graph = traffic.vehicle, traffic.vehicle.streets
    assert graph
    middle, closed = vehicle.middle_at(pose), before.closed if before else frozenset()
    starts = [before.end] if before and before.end else starts_for(graph, middle, pose.yaw)
    refused = StreetPlan(
        Plan.standing_at(pose, vehicle.limits, is_complete=False), LaneRoute(refusal=NO_WAY if starts else WRONG_WAY)
    )
    for attempt in range(graph.params.max_closures + 1):
        trips = (find_trip(start, closed) for start in ways_out(starts, closed, graph.places_near(middle)))
        if (trip := next(filter(None, trips), None)) is None:
            break
        found, blocked = driven(traffic, trip, pose, gear, short)
        if blocked is None:
            return found._replace(lanes=found.lanes._replace(closed=closed))
        refused = refused if attempt else found._replace(lanes=found.lanes._replace(refusal=BLOCKED))
        if blocked in closed:
            break
        closed |= {blocked}
    return refused


def ways_out(starts: list[Place], closed: frozenset[Carriageway], near: list[Place]) -> list[Place]:
    """A car on a road that is closed ahead turns round. One that is on a lane does not leave it by another."""
    if starts and starts[0].carriageway in closed:
        own = starts[0].carriageway
        return [back for back in near if back.carriageway.road is own.road and back.carriageway.end == own.start]
    return [start for start in starts if start.overhang > 0 or start.off_lanes <= starts[0].off_lanes]


def driven(traffic: Traffic, trip: Trip, pose: Pose, gear: int, short: float) -> tuple[StreetPlan, Carriageway | None]:
    """With the carriageway on which it is blocked, if it is."""
    vehicle, graph, limits = traffic.vehicle, traffic.vehicle.streets, traffic.vehicle.limits
    assert graph
    liner = LaneLiner(
        graph, trip, drawn_radius(vehicle, graph), limits.turning_radius / graph.params.hairpin_lock_share
    )
    drawn, middle = liner.line(limits.point_spacing), limits.footprint.middle
    # The trip is that of the car's middle, and the line its pivot's.
    line = np.vstack([drawn.points[0] - abs(middle) * normalize(drawn.points[1] - drawn.points[0]), drawn.points])
    along = stations(line)
    first, last = max(-2 * middle, 0.0), along[-1] - middle - short
    if last - first < limits.point_spacing:
        return StreetPlan(Plan.standing_at(pose, limits, is_complete=True), LaneRoute()), None
    line = between(line, along, first, last)
    lanes = LaneRoute(line, *drawn[1:], end=trip.end).shifted(middle)
    if vehicle.plans:
        sensors = PlanningSensors(vehicle, traffic.to_pass, traffic.frame)
        plan = planner_for(traffic, line, trip.start.overhang > 0).along(
            pose, gear, line, sensors, True, stops_short=True
        )
    else:
        leg = Leg(line, limits)
        plan = Plan((leg,), True, vehicle.chassis.stand(Pose(*leg.poses_at(np.array([leg.length]))[0].tolist())))
    if plan.is_complete:
        slack = graph.params.lane_slack * trip.start.carriageway.road.lane_width
        return StreetPlan(plan, lanes._replace(swings=swings_of(plan, line, slack))), None
    along, apart = nearest_points(line, np.array(plan.end[:3]))
    blocked_at = along[apart.argmin()] + limits.footprint.nose
    index = int(np.searchsorted([carriageway.start for carriageway in lanes.carriageways[1:]], blocked_at))
    return StreetPlan(plan, lanes), trip.carriageways[index]


def swings_of(plan: Plan, line: Array, slack: float) -> tuple[Span, ...]:
    points, tree = (
        np.concatenate([leg.points for leg in plan.legs]) * (1, 1, 0),
        tree_of(resampled(line, slack) * (1, 1, 0)),
    )
    along, is_off = stations(points).tolist(), np.array([tree.find(point)[2] > slack for point in points.tolist()])
    return tuple(Span(along[first], along[end - 1]) for first, end in runs_of(is_off))


def then(traffic: Traffic, first: StreetPlan, second: StreetPlan) -> StreetPlan:
    stretches = [(gear, points) for gear, points in first.plan.stretches + second.plan.stretches if len(points) > 2]
    legs = legs_of(stretches, first.plan.end, traffic.vehicle.limits)
    lanes = first.lanes.then(second.lanes.shifted(first.plan.length))
    return StreetPlan(second.plan._replace(legs=legs), lanes)


def through_places(traffic: Traffic, places: Array, pose: Pose, gear: int) -> tuple[StreetPlan, list[float]]:
    """With how far along each is passed. One with no legal way is left out, unless it is the last."""
    limits = traffic.vehicle.limits
    found, distances = StreetPlan(Plan.standing_at(pose, limits, is_complete=True), LaneRoute()), []
    for number, place in enumerate(places, 1):
        part = to_destination(
            traffic, Destination(GoTo(place[None]), place), found.plan.end, gear if found.plan.end is pose else 1
        )
        if part.plan.is_complete or number == len(places):
            found = then(traffic, found, part)
        else:
            found = found._replace(lanes=found.lanes._replace(refusal=part.lanes.refusal))
        distances.append(found.plan.length - limits.point_spacing)
    return found, distances
