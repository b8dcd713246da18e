"""Phase 2: the velocity with which each agent would follow its route if nothing were in the way."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...collision.clearance import FAR
from ...maths.arrays import Array
from ...maths.vectors import TINY, dot, leftward, lengths, normalize
from ..progress import Observation
from .arrival import Milestones, has_arrived
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .routes import RouteTable
from .routing import Routing
from .stairs import on_stairs
from .tight_corners import corner_speeds


class Guidance(NamedTuple):
    along: Array  # how far each agent has got on its route
    offset: Array  # how far it is from its lane there
    aside: Array  # and how far to the left of the route
    velocity: Array
    bearing: Array  # the direction of the goal, whatever the route does at present
    onward: Array  # and that of the route, past any corner that it is just rounding
    aim_distance: Array  # to the point that it heads for
    remaining: Array
    speed_setting: Array
    is_at_end: Array
    is_on_keys: Array
    is_on_stairs: Array


def follow_routes(
    crowd: Crowd,
    routing: Routing,
    before: Guidance,
    lane: Array,
    now: Kinematics,
    around: Surroundings,
    roaming_heading: Array,
    is_gathered: Array,
    setting: Array,
    pace: Array,
) -> Guidance:
    routes, speed = routing.routes, lengths(now.velocity)
    look = pursuit_distance(crowd, np.minimum(setting, pace), speed, before.offset, around)
    along, offset, left = advance(crowd, routes.table, np.where(routing.is_new, 0, before.along), look, now.position)
    to_lane = left * (lane * ~routing.is_new)[:, None]

    beyond = np.maximum(routes.table.length - along - look, 0)
    drift = (routing.target - routes.end) * ((beyond == 0) & routes.is_complete)[:, None]
    aim = routes.table.point_at(along + look) + drift
    toward = (aim + to_lane - now.position) * crowd.free_axes
    distance = lengths(toward)
    heading = np.where(crowd.roams[:, None], roaming_heading, toward / np.maximum(distance, TINY)[:, None])
    # Routes are followed in plan, so one can be run to its end on the wrong floor.
    is_on_wrong_floor = (
        (beyond == 0) & crowd.plans & ~crowd.is_on_path & (np.abs(aim - now.position)[:, 2] > crowd.height / 2 + look)
    )
    remaining = np.maximum(distance + beyond - routes.standoff, 0) + crowd.height * is_on_wrong_floor
    remaining[crowd.roams] = np.inf

    to_brake = np.where(routes.has_end, np.maximum(remaining - speed * crowd.velocity_lag, 0), np.inf)
    is_at_end = has_arrived(crowd, to_brake, before.is_at_end) | is_gathered
    further = routes.table.point_at(along + look + crowd.params.following.corner_time * np.minimum(setting, pace))
    cornering = np.where((beyond > 0) & (speed > 0), corner_share(crowd, heading, further - aim), 1)
    is_on_stairs = on_stairs(crowd, before.is_on_stairs, heading, around)
    setting = np.minimum(setting, pace) * np.where(is_on_stairs, crowd.stair_pace, 1)
    limit = crowd.stopping_speeds(to_brake)
    limit = np.minimum(limit, np.minimum(setting * cornering, corner_speeds(crowd, routing.corners, along, speed)))
    velocity = heading * (limit * ~(is_at_end | routes.is_waiting))[:, None]
    bearing, onward = (
        np.where(crowd.roams[:, None], heading, normalize(own - now.position))
        for own in (routing.target, further + to_lane)
    )
    return Guidance(
        along,
        lengths(offset - to_lane),
        dot(offset, left),
        velocity,
        bearing,
        onward,
        distance,
        remaining,
        setting,
        is_at_end,
        np.zeros(crowd.count, bool),
        is_on_stairs,
    )


def pursuit_distance(crowd: Crowd, setting: Array, speed: Array, offset: Array, around: Surroundings) -> Array:
    """On a planned route it is less near a wall or a step, or the way there would cut a corner."""
    params = crowd.params.following
    on_path = params.path_time * setting + params.path_rejoining * offset
    wanted = np.where(crowd.is_on_path, on_path, params.route_time * setting + params.route_rejoining * offset)
    spare = (around.lateral - params.wall_share * crowd.wall_distance).clip(0, around.to_nearest_step() / 2)
    wanted = np.where(crowd.plans, np.minimum(wanted, spare + params.least_time * speed), wanted)
    return params.least_distance * crowd.radius + np.where(crowd.plans | crowd.is_on_path, wanted, FAR)


def advance(crowd: Crowd, table: RouteTable, along: Array, look: Array, position: Array) -> tuple[Array, Array, Array]:
    """Each agent's place on its route, moved up to it; its offset from the last one; and the direction to the left.

    Going by the chord gets round a corner that the agent cuts.
    """
    here = table.point_at(along)
    chord = normalize((table.point_at(along + look) - here) * crowd.free_axes)
    offset = (position - here) * crowd.free_axes
    return np.minimum(along + dot(offset, chord).clip(0, look), table.length), offset, leftward(chord)


def corner_share(crowd: Crowd, heading: Array, next_leg: Array) -> Array:
    params, straightness = crowd.params.following, dot(normalize(next_leg * crowd.free_axes), heading)
    return (params.right_angle_speed + straightness / 2).clip(params.least_corner_speed, 1)


def observe(
    crowd: Crowd, routing: Routing, guidance: Guidance, milestones: Milestones, excused: list[int]
) -> Observation:
    """What progress is judged by. Those that are `excused` keep to a schedule or a leader, or are hidden."""
    remaining = np.where(crowd.roams | crowd.is_keyed, -milestones.covered, guidance.remaining)
    is_stopped = guidance.speed_setting < crowd.shared_params.progress.standstill_share * crowd.max_speed
    is_waiting = routing.routes.is_waiting | is_stopped | guidance.is_on_keys | routing.has_reached
    is_waiting[excused] = True
    return Observation(remaining, routing.is_new, routing.target_moved, is_waiting, guidance.is_at_end)
