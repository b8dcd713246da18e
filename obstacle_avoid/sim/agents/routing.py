"""Phases 1 and 2, first part: which agents need a new route, and planning it."""

from __future__ import annotations

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...collision.clearance import Clearance
from ...maths.arrays import Array
from ...maths.polylines import resampled, stations
from ...maths.vectors import lengths
from ...navigation.pauses import kept
from ...navigation.planner import Route
from ..itinerary import FollowKeys, Roam, Stage, Visit, Wait, Wander
from ..objectives import Course, Destination, Objective, Situation, needs_new_route, objective_for
from ..orders import Orders
from ..progress import tries_due
from .clearances import Surroundings
from .crowd import Crowd
from .detours import check_paths, with_deflected_side
from .joined_scenery import Keys, changed_between
from .routes import AgentRoute, Routes, new_routes, routes_with
from .tight_corners import NO_CORNERS, Corners, with_corners_of
from .waypoints import Approach, approach_of, turning_distance

ROUNDING = 1e-3  # radii by which a target that is carried with its agent seems to move


class Routing(NamedTuple):
    routes: Routes
    corners: Corners
    target: Array  # where each route's end has moved to since it was planned
    retries: Array  # new plans in the present stall
    solids: Keys  # that the routes were planned round
    is_new: Array  # the route was replaced on this tick
    has_reached: Array  # because the agent had come to its end, which is progress
    target_moved: Array  # by this distance, on this tick


class SceneryChanges(NamedTuple):
    solids: Keys
    riders: list[int]  # their routes are carried away from any target that is not
    has_floor_halted: bool  # so there may be a way where there was none


def first_routes(
    crowd: Crowd, situations: list[Situation], around: Surroundings, solids: Keys, orders: Orders
) -> Routing:
    each = [kept(plan_route, crowd, index, situation, around, orders) for index, situation in enumerate(situations)]
    routes = new_routes(each, crowd.free_axes)
    return Routing(
        routes,
        with_corners_of(crowd, NO_CORNERS, routes, np.ones(crowd.count, bool), around.bodies),
        routes.end,
        np.zeros(crowd.count),
        solids,
        np.zeros(crowd.count, bool),
        np.zeros(crowd.count, bool),
        np.zeros(crowd.count),
    )


def update_routes(
    crowd: Crowd,
    before: Routing,
    along: Array,
    stalled: Array,
    changes: SceneryChanges,
    around: Surroundings,
    frame: int,
    orders: Orders,
    stages: dict[int, Stage],
) -> Routing:
    """`along` is how far each agent has got on its route, and `stages` are those that were ordered."""
    routes, params = before.routes, crowd.shared_params.itinerary
    retries = tries_due(stalled, crowd.params.routing.retry_time)
    has_reached = along >= routes.renew_at
    is_done = has_reached | (retries > before.retries)
    must_plan = is_done | ~routes.is_complete if changes.has_floor_halted else is_done.copy()
    for index in changed_between(before.solids, changes.solids):
        must_plan[index] |= crowd.plans[index]
    reordered = {index for index, stage in stages.items() if routes.each[index].objective.stage is not stage}
    for index in reordered:
        must_plan[index] = has_reached[index] = True
    may_be_stale = frame >= routes.review_on
    for index in changes.riders:
        may_be_stale[index] |= isinstance(routes.each[index].objective, Destination)

    changed, target = {}, np.copy(before.target)
    for index in np.flatnonzero((must_plan | may_be_stale) & ~crowd.is_keyed).tolist():
        route, remaining = routes.each[index], routes.table.length[index] - along[index]
        now = situation_of(route, along[index], frame, around.position[index])._replace(is_done=is_done[index])
        if route.leads_to_waypoint and index not in reordered:
            approach = approach_of(crowd, index, route, remaining, now.position, stalled[index])
            now = after_approach(now, approach)
            if now.is_done:
                has_reached[index] = must_plan[index] = True
            elif remaining <= turning_distance(crowd, index) or not crowd.plans[index]:
                # The same line drawn again would hide from the stall timer that the agent is circling.
                is_retry = crowd.plans[index] and retries[index] > before.retries[index]
                has_reached[index], must_plan[index] = False, is_retry or approach is Approach.ASTRAY
        objective = objective_of(crowd, index, now, orders)
        if must_plan[index] or needs_new_route(now, objective, remaining, crowd.radius[index], params):
            changed[index] = kept(plan_route, crowd, index, now, around, orders)
        elif isinstance(objective, Destination):
            target[index] = objective.point
    routes, is_new = routes_with(routes, changed, crowd.free_axes), np.zeros(crowd.count, bool)
    is_new[list(changed)] = True

    checked = check_paths(crowd, routes, np.where(is_new, 0, along), around)
    is_new[[index for index, route in checked.items() if route.points is not routes.each[index].points]] = True
    routes = routes_with(routes, checked, crowd.free_axes)
    np.copyto(target, routes.end, where=is_new[:, None])
    moved = lengths(target - before.target)
    moved *= moved > ROUNDING * crowd.radius
    corners = with_corners_of(crowd, before.corners, routes, is_new, around.bodies)
    return Routing(routes, corners, target, retries, changes.solids, is_new, has_reached, moved)


def situation_of(route: AgentRoute, along: float, frame: int, position: Array) -> Situation:
    return Situation(frame, position.copy(), route.objective, along - route.course_start)


def after_approach(now: Situation, approach: Approach) -> Situation:
    return now._replace(is_done=approach in {Approach.PASSED, Approach.MISSED}, is_missed=approach is Approach.MISSED)


def objective_of(crowd: Crowd, index: int, now: Situation, orders: Orders) -> Objective:
    spec, body = crowd.specs[index], crowd.bodies[index]

    def route_from_start(point: Array, size: float) -> Route:
        """Among the still scenery alone, so that no other actor has a say in the choice of a target."""
        return crowd.planner(index, body).to_point(body.measure_at(spec.position.tolist()), tuple(point.tolist()), size)

    if (
        crowd.movers
        and spec.grounded
        and (floor := crowd.movers.floor_under(0, spec.position, crowd.still_terrain(index), spec.radius))
    ):
        now = now._replace(drift=floor.carries(0, now.frame))
    return objective_for(spec, now, orders, route_from_start, crowd.shared_params.itinerary)


def plan_route(crowd: Crowd, index: int, now: Situation, around: Surroundings, orders: Orders) -> AgentRoute:
    """A wanderer tries further places until it draws one that it can reach."""
    for _ in range(crowd.params.routing.wander_tries):
        objective = objective_of(crowd, index, now, orders)
        if isinstance(objective.stage, Visit):
            return route_to_waypoint(crowd, index, now, around, orders)
        if isinstance(objective.stage, Wait | Roam | FollowKeys):
            return AgentRoute(objective, now.position[None])
        if isinstance(objective, Course):
            return route_along(crowd, index, objective, around)
        route = route_to(crowd, index, objective, around, now.frame)
        if lets_deflection_choose(crowd, index, now, route):
            return with_deflected_side(crowd, index, route, around)
        if route.is_complete or objective.is_final:
            return route
        now = now._replace(previous=objective, is_done=True)
    return replace(route, is_complete=True)


def route_to_waypoint(crowd: Crowd, index: int, now: Situation, around: Surroundings, orders: Orders) -> AgentRoute:
    """To the next one that the agent is not at already."""
    while True:
        goal = objective_of(crowd, index, now, orders)
        assert isinstance(goal, Destination)
        route = route_to(crowd, index, goal, around, now.frame)
        if goal.is_final:
            return replace(route, is_complete=route.is_complete and not goal.has_missed)
        length = stations(route.points * crowd.free_axes[index])[-1]
        now = after_approach(now._replace(previous=goal), approach_of(crowd, index, route, length, now.position))
        if not now.is_done:
            return replace(route, renew_at=min(route.renew_at, length - turning_distance(crowd, index)))


def lets_deflection_choose(crowd: Crowd, index: int, now: Situation, route: AgentRoute) -> bool:
    """Whether an agent sets out round something to a near target. A second search for all would cost too much."""
    sets_out = now.previous is None or isinstance(now.previous.stage, Wait)
    distance = math.dist(now.position.tolist(), route.points[-1].tolist())
    is_near = distance < crowd.params.routing.horizon * crowd.max_speed.item(index)
    return sets_out and is_near and route.objective.is_final and route.is_complete and len(route.points) > 2


def route_to(crowd: Crowd, index: int, goal: Destination, around: Surroundings, frame: int) -> AgentRoute:
    spec, params, (body, here) = crowd.specs[index], crowd.params.routing, around.of(index)
    route = Route(np.array([here.foot[:3], goal.point]))
    if spec.planning:
        solid = 0.0 if goal.is_moving else goal.size
        horizon = params.horizon * spec.speed_scale + params.horizon_margin * spec.radius
        route = crowd.planner(index, body).to_point(here, tuple(goal.point.tolist()), solid, horizon)
        if not route.is_complete and body.grounded:
            route = over_moving_floors(crowd, index, here, goal, frame) or staying_aboard(crowd, index, route, frame)
    elif isinstance(goal.stage, Visit):  # whether it is passed depends on the level that it stands for
        route = Route(np.array([here.foot[:3], crowd.planner(index, body).on_ground(goal.point, here)]))
    standoff = goal.size + params.standoff * spec.radius if goal.needs_standoff(spec.planning) else 0.0
    renew_at = route.smooth_length - params.horizon_margin * spec.speed_scale
    if isinstance(goal.stage, Wander):
        renew_at = stations(route.points * crowd.free_axes[index])[-1] - params.wander_arrival * spec.radius
    return AgentRoute(goal, route.points, route.is_complete, standoff, renew_at)


def over_moving_floors(crowd: Crowd, index: int, here: Clearance, goal: Destination, frame: int) -> Route | None:
    """A whole route that counts on moving floors, however far, as they stand now."""
    feet, body = here.foot[:3], crowd.bodies[index]
    if floors := crowd.movers.floors_beyond(frame, np.array(feet), crowd.still_terrain(index), body.radius):
        body = crowd.body_among(index, floors, ())
        route = crowd.planner(index, body).to_point(body.measure_at(feet), tuple(goal.point.tolist()), goal.size)
        return route if route.is_complete else None
    return None


def staying_aboard(crowd: Crowd, index: int, partial: Route, frame: int) -> Route:
    """On a floor that is going somewhere, an agent waits for that, and does not go to its edge."""
    floor = crowd.movers.floor_under(frame, partial.points[0], crowd.still_terrain(index), crowd.radius[index])
    return Route(partial.points[:1], is_complete=False) if floor and floor.will_halt(frame) else partial


def route_along(crowd: Crowd, index: int, course: Course, around: Surroundings) -> AgentRoute:
    """The path itself. What blocks it is found by `check_paths`, as the agent comes near."""
    spec, params, (_, here) = crowd.specs[index], crowd.shared_params, around.of(index)
    points = np.vstack([here.foot[:3], resampled(course.points, params.grid.path_spacing * spec.radius)])
    along = stations(points * crowd.free_axes[index])
    renew_at = math.inf if course.is_final else along[-1] - params.itinerary.renewal_share * (along[-1] - along[1])
    return AgentRoute(
        course, points, renew_at=renew_at, course_start=along[1], checked=(0, here) if spec.planning else None
    )
