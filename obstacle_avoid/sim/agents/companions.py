"""Phase 2 for companions: each heads for a place beside its leader, or behind it where there is no room.

One with no straight way to its place follows its route to the leader, as to any target.
"""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.vectors import capped, direction, leftward, lengths, normalize
from ..objectives import destination_of
from .arrival import has_arrived
from .formation import Formation, Leader, Place, point_of
from .groups import Party
from .route_following import Guidance
from .routing import Routing
from .tick import Tick


def keep_formation(tick: Tick, before: Formation, remaining: Array, elapsed: float) -> Formation:
    leaders, places = [], dict[int, Place]()
    for number, party in enumerate(tick.crowd.parties):
        leader = leader_of(tick, party, before.leaders[number] if before.leaders else None, remaining, elapsed)
        known = before.places or first_places(tick, party, leader)
        places |= {own: next_place(tick, own, party, leader, known[own], elapsed) for own in party.companions}
        leaders.append(leader)
    return Formation(leaders, places)


def leader_of(tick: Tick, party: Party, before: Leader | None, remaining: Array, elapsed: float) -> Leader:
    now, index, params = tick.now, party.leader, tick.crowd.params.companions
    if index is not None:
        way = direction(now.yaw[index])
        return Leader(now.position[index], now.velocity[index], way, tick.crowd.radius[index], remaining[index])
    position, first = destination_of(party.target, tick.frame, tick.orders.locate).point, party.companions[0]
    velocity = (position - before.position) / elapsed if before else np.zeros(3)
    way = before.way if before else direction(now.yaw[first])
    way = normalize(way + velocity * (1, 1, 0) * elapsed / (params.turning_radii * tick.crowd.radius[first]))
    return Leader(position, velocity, way, party.target.size)


def first_places(tick: Tick, party: Party, leader: Leader) -> dict[int, Place]:
    """The nearest two walk beside the leader, each on the side that it is on, and the rest in pairs behind."""
    offsets = {index: tick.now.position[index] - leader.position for index in party.companions}
    order, left, places = (
        sorted(offsets, key=lambda own: lengths(offsets[own])),
        leftward(leader.way[None])[0],
        dict[int, Place](),
    )
    for rank in range(0, len(order), 2):
        first, *others = (offsets[own] @ left for own in order[rank : rank + 2])
        side = 1 if first > sum(others) else -1
        places |= {own: Place(rank + step, side * (1 - 2 * step)) for step, own in enumerate(order[rank : rank + 2])}
    return places


def next_place(tick: Tick, index: int, party: Party, leader: Leader, before: Place, elapsed: float) -> Place:
    params, place = tick.crowd.params.companions, before

    def is_free(own: Place, seconds: float) -> bool:
        (body, here), speed = tick.around.of(index), float(lengths(leader.velocity))
        point = point_of(tick.crowd, index, leader, own) + normalize(leader.velocity) * min(
            seconds * speed, leader.remaining
        )
        way, distance = body.toward(here, point.tolist(), body.flies)
        is_near = distance < params.sight_time * tick.crowd.max_speed[index] + leader.half_width
        is_level = body.flies or abs(leader.position[2] - here.foot.z) < body.height + distance / 2
        return is_near and is_level and body.cast(here, way, distance, is_exact=False).normal is None

    if tick.crowd.is_avoidance_tick(tick.frame):
        has_room = is_free(place._replace(abreast=1.0), params.lead_time)
        may_swap = len(party.companions) == 1 and place.abreast < params.behind
        if may_swap and not has_room and is_free(place._replace(abreast=1.0, side=-place.side), params.lead_time):
            place, has_room = place._replace(side=-place.side), True
        place = place._replace(has_room=has_room, is_in_sight=is_free(place, params.closing_time))
    place = place._replace(abreast=place.abreast + (place.has_room - place.abreast) * eased(elapsed, params.lag))
    offset = (point_of(tick.crowd, index, leader, place) - tick.now.position[index]) * tick.crowd.free_axes[index]
    # One who is ahead will be caught up with. One who is off to the side would not be.
    return place._replace(lag=max(float(lengths(offset)) + 2 * min(offset @ leader.way, 0), 0))


def leaders_paces(tick: Tick, formation: Formation, routing: Routing, stalled: Array, setting: Array) -> Array:
    """No leader goes faster than a companion can, and it stops for one far behind, unless that cannot come."""
    crowd, params, pace = tick.crowd, tick.crowd.params.companions, np.full(tick.crowd.count, np.inf)
    can_come = tick.ordered.is_shown & routing.routes.is_complete & (stalled < params.give_up_time)
    for party in (own for own in crowd.parties if own.leader is not None):
        for index in (own for own in party.companions if can_come[own]):
            near, far = (own * crowd.height[index] for own in params.waiting_heights)
            share = clamp((far - formation.places[index].lag) / (far - near), 0, 1)
            speed = share * min(setting[party.leader], params.speed_share * setting[index])
            pace[party.leader] = min(pace[party.leader], speed)
    return pace


def guided_by_leaders(
    tick: Tick, guidance: Guidance, before: Guidance, formation: Formation, routing: Routing
) -> Guidance:
    if not formation.places:
        return guidance
    crowd, params, guidance = tick.crowd, tick.crowd.params.companions, Guidance(*map(np.copy, guidance))
    for party, leader in zip(crowd.parties, formation.leaders):
        for index in party.companions:
            if not formation.places[index].is_in_sight or routing.routes.is_waiting[index]:
                continue
            offset = point_of(tick.crowd, index, leader, formation.places[index]) - tick.now.position[index]
            offset, speed = offset * crowd.free_axes[index], float(lengths(leader.velocity))
            guidance.remaining[index] = lengths(offset) + min(speed * crowd.params.threats.horizon, leader.remaining)
            is_still = speed < crowd.shared_params.progress.standstill_share * crowd.max_speed[index]
            is_at_end = is_still and has_arrived(crowd, guidance.remaining, before.is_at_end)[index]
            velocity = leader.velocity * crowd.free_axes[index] + offset / params.closing_time
            guidance.velocity[index] = capped(velocity, guidance.speed_setting[index]) * (not is_at_end)
            guidance.is_at_end[index], guidance.aim_distance[index] = is_at_end, guidance.remaining[index]
    return guidance
