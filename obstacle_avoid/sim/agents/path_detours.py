"""Deflection on a path: the cast says when to leave it and on which side, and the planner draws the line there."""

from __future__ import annotations

import math
from dataclasses import replace

import numpy as np
from mathutils import Vector

from ...maths.arrays import Array
from ...maths.polylines import stations
from ...navigation.detours import Side, find_detour, follow, pass_on_side
from .clearances import Surroundings
from .crowd import Crowd
from .deflection import Cast, deflect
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
    (free, spot), (body, here), params = route.checked, around.of(index), crowd.params.deflection
    planner, lift = crowd.planner(index, body), 0.0 if body.flies else spot.foot.z - route.points[free, 2]
    detour = find_detour(planner, here, route.points, free + 1, lift)
    if detour is None:
        rest = planner.to_point(here, tuple(route.points[-1].tolist()))
        return AgentRoute(route.objective, rest.points, rest.is_complete, course_start=route.course_start - along)

    heading, distance = body.toward(spot, route.points[free + 1].tolist(), body.flies)
    # The way onto the path has no line to leave, so there the shortest will do.
    hit = (
        deflect(body, spot, Cast(Vector(heading), distance, -math.inf, params.probe_radii * body.radius), params)
        if free
        else None
    )
    if hit and hit.heading != -Vector(heading):  # turning back is no side
        contact = np.add(hit.touch, (0, 0, body.lower_cap)) - np.array(hit.normal[:]) * body.skin_radius
        detour = pass_on_side(planner, here, detour, Side(contact, np.array(hit.heading[:])))
    points = np.vstack([detour.points[:-1], route.points[detour.rejoins_at :]])
    shift = stations(points * crowd.free_axes[index])[-1] - stations(route.points * crowd.free_axes[index])[-1]
    checked = len(detour.points) - 1, detour.end
    return replace(
        route,
        points=points,
        renew_at=route.renew_at + shift,
        course_start=route.course_start - along,
        checked=checked,
        deflection=hit,
    )
