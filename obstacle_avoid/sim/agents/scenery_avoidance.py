"""Phase 3, last part: deflection is applied to the velocity that is left after avoiding other actors."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.vectors import TINY, dot, lengths, normalize
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .deflection import Cast, Deflection, deflect
from .detours import look_distance
from .params import DeflectionParams
from .route_following import Guidance


class Deflections(NamedTuple):
    roaming_heading: Array  # an agent with no goal keeps each new heading as its own
    bend: Array  # what is added to the direction of the others, eased
    hits: dict[int, Deflection]
    cast_ends: Array


def avoid_scenery(
    crowd: Crowd,
    before: Deflections,
    velocity: Array,
    guidance: Guidance,
    now: Kinematics,
    around: Surroundings,
    elapsed: float,
) -> tuple[Array, Deflections]:
    """The deflected velocity.

    Without a route, deflection finds the way, so speed is kept while that is free. On a route it only answers being
    pushed off that, so the speed into the surface is lost.
    """
    params, speed, heading = crowd.params.deflection, lengths(velocity), normalize(velocity)
    distance = np.minimum(
        np.where(
            crowd.keeps_to_route,
            np.minimum(params.route_share * crowd.look_ahead * speed, guidance.aim_distance),
            look_distance(crowd, guidance.speed_setting),
        ),
        guidance.remaining,
    ) * ((speed > 0) & ~guidance.is_on_keys)
    turning = still_turning(crowd, heading, now)
    distance[turning] = 0
    cast_ends = around.position + heading * distance[:, None]
    hits = cast_ahead(crowd, before.hits, heading, distance, cast_ends, around)

    wanted = np.zeros_like(velocity)
    roaming_heading = np.where((crowd.flocks & (speed > 0))[:, None], guidance.bearing, before.roaming_heading)
    for index, hit in hits.items():
        if crowd.roams[index]:
            last = None if crowd.flies[index] else before.hits.get(index)  # a flyer is better off turning early
            heading[index] = roaming_heading[index] = heading_after(hit, last, heading[index], params)
        else:
            way = np.array(hit.heading[:])
            kept = max(way @ heading[index], 0) if crowd.keeps_to_route[index] else 1
            wanted[index] = (way * kept - heading[index]) * nearness_of(hit, distance[index], params)
    bend = before.bend + (wanted - before.bend) * eased(elapsed, params.lag)
    bent = (heading + bend * ~guidance.is_on_keys[:, None]) * (speed > 0)[:, None]
    bent /= np.maximum(lengths(bent), np.where(crowd.keeps_to_route, 1, TINY))[:, None]
    for index in (*turning, *(own for own in hits if not (crowd.keeps_to_route[own] or crowd.roams[own]))):
        if not (crowd.least_speed[index] or crowd.flocks[index]):
            bent[index] *= speed_share(crowd, index, bent[index], speed.item(index), around)
    # A hit holds until its turn is done, for the overlay and for telling a corner.
    hits |= {index: before.hits[index] for index in turning if index in before.hits}
    return bent * speed[:, None], Deflections(roaming_heading, bend, hits, cast_ends)


def nearness_of(hit: Deflection, cast_length: float, params: DeflectionParams) -> float:
    """From 0 at the end of the cast to 1, where the hit takes its full effect."""
    return min(params.gain * (1 - hit.distance / cast_length), 1)


def still_turning(crowd: Crowd, heading: Array, now: Kinematics) -> list[int]:
    """Those with no goal that do not yet face their heading. In a pocket, each cast would turn them back again."""
    if not crowd.roams.any():
        return []
    # A flock's heading never settles, and a flyer never faces a steep one, so they wait only while they face away.
    least = np.where(crowd.flocks | crowd.flies, 0, math.cos(crowd.params.locomotion.stride_angle))
    return np.flatnonzero(crowd.roams & heading.any(axis=1) & (dot(heading, now.facing()) < least)).tolist()


def speed_share(crowd: Crowd, index: int, way: Array, speed: float, around: Surroundings) -> float:
    """For a `way` that was not cast along. It is less the sooner and the more squarely that is blocked."""
    params = crowd.params.deflection
    distance = params.route_share * crowd.look_ahead.item(index) * speed
    if not (hit := deflect(*around.of(index), Cast(Vector(way.tolist()), distance), params)):
        return 1.0
    least = min(params.turning_speed * crowd.max_speed[index] / speed, 1)
    return clamp(1 + (way @ hit.normal[:]) * nearness_of(hit, distance, params), least, 1)


def heading_after(hit: Deflection, last: Deflection | None, heading: Array, params: DeflectionParams) -> Array:
    """For an agent with no goal. Two walls of a corner would deflect it toward each other on alternate ticks.

    It then heads between them, until the corner is near enough for the rule to turn it away.
    """
    way = np.array(hit.heading[:])
    if last and hit.heading.dot(last.normal) < -params.head_on and way @ heading > 0:
        return normalize(way + last.heading[:])
    return way


def cast_ahead(
    crowd: Crowd, last: dict[int, Deflection], heading: Array, distance: Array, ends: Array, around: Surroundings
) -> dict[int, Deflection]:
    """No cast is needed within an agent's clearance. On a route, none is until it heads for the nearest wall."""
    params, clearances = crowd.params.deflection, around.clearances
    margin = params.wall_share * crowd.wall_distance * ~(crowd.keeps_to_route | crowd.roams)
    may_hit = distance + margin > np.minimum(clearances.clearance, clearances.free_ground_radius) - around.used
    nears_wall = -dot(heading, clearances.lateral_normal) * distance > around.lateral
    probe = np.minimum(distance, params.probe_radii * crowd.radius) * ~crowd.keeps_to_route
    due, hits = np.flatnonzero((distance > 0) & may_hit & (nears_wall | ~crowd.keeps_to_route)), {}
    rooms = (clearances.free_ground_radius - around.used) * (clearances.is_on_tile & crowd.keeps_to_route)
    for index, room, end in zip(due.tolist(), rooms[due].tolist(), ends[due].tolist()):
        if room and around.bodies[index].rooms_meet(room, end, distance.item(index)):
            continue
        remembered = last[index].heading if index in last and not (crowd.plans[index] or crowd.roams[index]) else None
        cast = Cast(
            Vector(heading[index].tolist()), distance.item(index), margin.item(index), probe.item(index), remembered
        )
        if hit := deflect(*around.of(index), cast, params):
            hits[index] = hit
    return hits
