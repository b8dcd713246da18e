"""Deflection in planning: the cast says when to leave a line and on which side, and the planner draws the way there."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from mathutils import Vector

from ...collision.capsule import Capsule
from ...collision.clearance import Clearance
from ...maths.arrays import Array
from ...maths.polylines import stations
from ...navigation.detours import Side, find_detour, follow, pass_on_side
from .clearances import Surroundings
from .crowd import Crowd
from .deflection import Cast, Deflection, deflect
from .params import DeflectionParams
from .routes import AgentRoute, Routes


def look_distance(crowd: Crowd, speed: Array) -> Array:
    return crowd.radius + crowd.look_ahead * speed


def check_paths(crowd: Crowd, routes: Routes, along: Array, around: Surroundings) -> dict[int, AgentRoute]:
    """Cast on along each path, up to Look Ahead past the agent. Returns the routes that this has changed."""
    changed, seen_to = {}, along + look_distance(crowd, crowd.max_speed)
    for index in np.flatnonzero(crowd.is_on_path & crowd.plans).tolist():
        route = routes.each[index]
        last = min(int(routes.table.along[index].searchsorted(seen_to[index])), len(route.points) - 1)
        if route.checked is None or route.checked[0] >= last:
            continue
        first, spot = route.checked
        spot, count = follow(around.bodies[index], spot, route.points[first : last + 1].tolist(), 0, last - first)
        changed[index] = replace(route, checked=(first + count, spot))
        if first + count < last:
            changed[index] = with_detour(crowd, index, changed[index], along[index], around)
    return changed


def with_detour(crowd: Crowd, index: int, route: AgentRoute, along: float, around: Surroundings) -> AgentRoute:
    """From where the agent is, round what blocks the way past the route's last checked point."""
    assert route.checked
    free, last_free = route.checked
    body, here = around.of(index)
    planner, params = crowd.planner(index, body), crowd.params.deflection
    lift = 0.0 if body.flies else last_free.foot.z - route.points[free, 2]
    lead = free - int(stations(route.points * crowd.free_axes[index]).searchsorted(along))
    detour = find_detour(planner, here, route.points, free + 1, lead, lift)
    if detour is None:
        rest = planner.to_point(here, tuple(route.points[-1].tolist()))
        return AgentRoute(route.objective, rest.points, rest.is_complete, course_start=route.course_start - along)

    # The way onto the path has no line to leave, so there the shortest will do.
    hit = deflect_toward(body, last_free, route.points[free + 1], params) if free else None
    way = detour.points
    if hit:
        way = pass_on_side(planner, here, detour.end, way, side_of(body, hit, params.max_detour_stretch))
    points = np.vstack([way[:-1], route.points[detour.rejoins_at :]])
    shift = stations(points * crowd.free_axes[index])[-1] - stations(route.points * crowd.free_axes[index])[-1]
    return replace(
        route,
        points=points,
        renew_at=route.renew_at + shift,
        course_start=route.course_start - along,
        checked=(len(way) - 1, detour.end),
        deflection=hit,
    )


def with_deflected_side(crowd: Crowd, index: int, route: AgentRoute, around: Surroundings) -> AgentRoute:
    """A route to a target, on the side that the first thing in the straight line deflects to."""
    (body, here), params, end = around.of(index), crowd.params.deflection, route.points[-1]
    hit = deflect_toward(body, here, end, params)
    if hit is None:
        return route
    side = side_of(body, hit, params.max_route_stretch)
    return replace(
        route, points=pass_on_side(crowd.planner(index, body), here, body.measure_at(end.tolist()), route.points, side)
    )


def deflect_toward(body: Capsule, start: Clearance, point: Array, params: DeflectionParams) -> Deflection | None:
    """None also if the rule turns back, since that is no side."""
    direction, distance = body.toward(start, point.tolist(), body.flies)
    cast = Cast(Vector(direction), distance, margin=-math.inf, probe=params.probe_radii * body.radius)
    hit = deflect(body, start, cast, params)
    return hit if hit and hit.heading != -cast.heading else None


def side_of(body: Capsule, hit: Deflection, max_stretch: float) -> Side:
    contact = np.add(hit.touch, (0, 0, body.lower_cap)) - np.array(hit.normal[:]) * body.skin_radius
    return Side(contact, np.array(hit.heading[:]), max_stretch)
