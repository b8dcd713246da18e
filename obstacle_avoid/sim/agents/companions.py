"""Phase 2 for companions: each heads for a place beside its leader, or behind it where there is no room.

One with no straight way to its place follows its route to the leader, as to any target.
"""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.transforms import transformed
from ...maths.vectors import TINY, capped, direction, dot, leftward, lengths, normalize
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
        places |= {
            companion: next_place(tick, companion, party, leader, known[companion], elapsed)
            for companion in party.companions
        }
        leaders.append(leader)
    return Formation(leaders, places)


def leader_of(tick: Tick, party: Party, before: Leader | None, remaining: Array, elapsed: float) -> Leader:
    now, index, params = tick.now, party.leader, tick.crowd.params.companions
    if index is not None:
        way, velocity = direction(now.yaw[index]), now.velocity[index] * tick.ordered.is_shown[index]
        return Leader(now.position[index], velocity, way, tick.crowd.radius[index], remaining[index])
    position, first = destination_of(party.target, tick.frame, tick.orders.locate).point, party.companions[0]
    if before and (floor := tick.carriers.get(first)):  # a rider's velocity is against its floor
        move = floor.carries(tick.frame - round(elapsed / tick.crowd.dt), tick.frame)
        before = before._replace(position=transformed(move, before.position), way=move[:3, :3] @ before.way)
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
    if party.leader is not None and not tick.crowd.flies[party.leader]:
        return {index: place._replace(rise=offsets[index][2]) for index, place in places.items()}
    return places


def next_place(tick: Tick, index: int, party: Party, leader: Leader, before: Place, elapsed: float) -> Place:
    crowd, params, here = tick.crowd, tick.crowd.params.companions, tick.now.position[index]
    place = reviewed(tick, index, party, leader, before) if crowd.is_avoidance_tick(tick.frame) else before
    place = place._replace(abreast=place.abreast + (place.has_room - place.abreast) * eased(elapsed, params.lag))
    offset = (point_of(crowd, index, leader, place) - here) * crowd.free_axes[index]
    # One who is ahead will be caught up with. One who is off to the side would not be.
    lag = max(float(lengths(offset)) + 2 * min(offset @ leader.way, 0), 0)
    gains = before.lag - lag > crowd.shared_params.progress.standstill_share * crowd.max_speed[index] * elapsed
    usual = crowd.radius[index] + crowd.velocity_lag[index] * lengths(leader.velocity)
    return place._replace(lag=lag, keeps_up=place.is_in_sight and (gains or lag < usual))


def reviewed(tick: Tick, index: int, party: Party, leader: Leader, place: Place) -> Place:
    """An only companion takes the side that it finds itself on, and from behind whichever has room."""
    params, is_alone = tick.crowd.params.companions, len(party.companions) == 1

    def has_room(side: int) -> bool:
        point = point_of(tick.crowd, index, leader, place._replace(abreast=1.0, side=side))
        return is_in_sight(tick, index, leader, point, params.lead_time) and not is_taken(tick, index, leader, point)

    aside = (tick.now.position[index] - leader.position) @ leftward(leader.way[None])[0]
    side = -place.side if is_alone and aside * place.side < -tick.crowd.radius[index] else place.side
    free = next(filter(has_room, (side, -side) if is_alone and place.abreast < params.behind else (side,)), None)
    place = place._replace(side=free or side, has_room=free is not None)
    point = point_of(tick.crowd, index, leader, place)
    return place._replace(is_in_sight=is_in_sight(tick, index, leader, point, params.closing_time))


def is_in_sight(tick: Tick, index: int, leader: Leader, point: Array, seconds: float) -> bool:
    """Whether a straight way leads to where a point that goes with the leader will be."""
    (body, here), speed = tick.around.of(index), float(lengths(leader.velocity))
    point = point + normalize(leader.velocity) * min(seconds * speed, leader.remaining)
    way, distance = body.toward(here, point.tolist(), body.flies)
    is_near = distance < tick.crowd.params.companions.sight_time * tick.crowd.max_speed[index] + leader.half_width
    is_level = body.flies or abs(leader.position[2] - here.foot.z) < body.height + distance / 2
    return is_near and is_level and body.cast(here, way, distance, is_exact=False).normal is None


def is_taken(tick: Tick, index: int, leader: Leader, point: Array) -> bool:
    """Whether a stranger is about to pass through a point that goes with the leader."""
    crowd, offset, closing = tick.crowd, tick.now.position - point, leader.velocity - tick.now.velocity
    moment = (dot(offset, closing) / np.maximum(dot(closing, closing), TINY)).clip(0, crowd.params.threats.horizon)
    is_near = lengths(offset - closing * moment[:, None]) < crowd.radius + crowd.radius[index]
    return bool((is_near & tick.ordered.is_present & (crowd.party != crowd.party[index])).any())


def leaders_paces(tick: Tick, formation: Formation, routing: Routing, stalled: Array, setting: Array) -> Array:
    """No leader goes faster than a companion can, and it stops for one far behind, unless that cannot come."""
    crowd, params, pace = tick.crowd, tick.crowd.params.companions, np.full(tick.crowd.count, np.inf)
    can_come = tick.ordered.is_shown & routing.routes.is_complete & (stalled < params.give_up_time) & (setting > 0)
    for party in (own for own in crowd.parties if own.leader is not None):
        for index in (companion for companion in party.companions if can_come[companion]):
            near, far = (own * crowd.height[index] for own in params.waiting_heights)
            share = clamp((far - formation.places[index].lag) / (far - near), 0, 1)
            speed = share * min(setting[party.leader], params.speed_share * setting[index])
            pace[party.leader] = max(min(pace[party.leader], speed), crowd.least_speed[party.leader])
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
            guidance.bearing[index] = guidance.onward[index] = normalize(velocity)
            guidance.is_at_end[index], guidance.aim_distance[index] = is_at_end, guidance.remaining[index]
    return guidance
