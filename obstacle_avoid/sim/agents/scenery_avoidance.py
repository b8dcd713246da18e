"""Phase 3, last part: deflection is applied to the velocity that is left after avoiding other actors."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, dot, lengths, normalize
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .deflection import Cast, Deflection, deflect
from .detours import look_distance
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

    Without a route, deflection finds the way, so speed is kept. On a route it only answers being pushed off that, so
    the speed into the surface is lost.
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
    if crowd.roams.any():  # in a pocket, one that is still turning round would be turned back again on every tick
        distance *= ~crowd.roams | (dot(heading, now.facing()) >= 0)
    cast_ends = around.position + heading * distance[:, None]
    hits = cast_ahead(crowd, before.hits, heading, distance, cast_ends, around)

    wanted = np.zeros_like(velocity)
    roaming_heading = np.where((crowd.flocks & (speed > 0))[:, None], guidance.bearing, before.roaming_heading)
    for index, hit in hits.items():
        way = np.array(hit.heading[:])
        if crowd.roams[index]:
            heading[index] = roaming_heading[index] = way
        else:
            kept = max(way @ heading[index], 0) if crowd.keeps_to_route[index] else 1
            wanted[index] = (way * kept - heading[index]) * min(params.gain * (1 - hit.distance / distance[index]), 1)
    bend = before.bend + (wanted - before.bend) * eased(elapsed, params.lag)
    bent = (heading + bend * ~guidance.is_on_keys[:, None]) * (speed > 0)[:, None]
    bent /= np.maximum(lengths(bent), np.where(crowd.keeps_to_route, 1, TINY))[:, None]
    return bent * speed[:, None], Deflections(roaming_heading, bend, hits, cast_ends)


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
