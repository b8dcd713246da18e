"""Phases 1 to 3: what each vehicle means to do on a frame, before any of them moves."""

from __future__ import annotations

import math
from functools import partial
from typing import NamedTuple

from ..actors import Actors
from ..itinerary import FollowKeys, Wait
from ..orders import Orders
from .avoidance import Decision
from .bumps import feel_ahead
from .driver import Driver, avoid, must_decide
from .envelopes import Way
from .forecasts import is_parked
from .gridlocks import WayOut, ways_out
from .indicators import indicator_for
from .keyed_motion import can_keep_keys, is_on_keys, route_from_keys, route_on_keys
from .making_room import making_room
from .overtaking import one_to_overtake, overtaking
from .precedence import Party
from .recovery import backing_to_recover
from .right_of_way import Ruling, rulings_for
from .rollout import Rollout
from .route_following import progress_on, top_speed_on
from .routes import VehicleRoute, is_at_leg_end
from .routing import update_route
from .sensors import Ray
from .state import VehicleState, setting_off
from .traffic import Traffic


class Intent(NamedTuple):
    traffic: Traffic  # without the cars that are under way
    before: VehicleState
    state: VehicleState
    top_speed: float
    sets_off: bool

    @property
    def has_decided(self) -> bool:
        decision = self.state.driver.decision
        return decision is not None and decision is not self.before.driver.decision


def follow_itinerary(actors: Actors, index: int, orders: Orders) -> Intent:
    traffic, before = actors.traffic_round(index), actors.states[index]
    vehicle, frame, now, route = traffic.vehicle, traffic.frame, before.drive, before.route
    keeps_keys = wants_keys(traffic, before, actors, index)
    if keeps_keys != before.keeps_keys:
        route = route_from_keys(traffic, route, now.pose, repairs=vehicle.plans and not keeps_keys)
    elif keeps_keys:
        route = route_on_keys(vehicle, route, now, frame)
    else:
        route = update_route(traffic, route, now, before.recovery.is_trying and vehicle.plans, orders)
    sets_off = not (before.has_set_off or isinstance(route.objective.stage, Wait))
    pulls_away = isinstance(before.route.objective.stage, Wait) and not vehicle.spec.start_speed
    state = before._replace(
        drive=setting_off(vehicle, now, frame) if sets_off and not pulls_away else now,
        route=route,
        has_set_off=before.has_set_off or sets_off,
        keeps_keys=keeps_keys,
        backing=backing_of(traffic, before, route),
        refusal=refusal_of(route) or refusal_of(before.route) or before.refusal,
    )
    return Intent(traffic, before, state, top_speed_on(vehicle, route, frame), sets_off)


def refusal_of(route: VehicleRoute) -> str:
    return route.lanes.refusal if route.lanes else ""


def wants_keys(traffic: Traffic, state: VehicleState, actors: Actors, index: int) -> bool:
    """Of the other cars, only its leaders count. The rest give way to it."""
    vehicle, now, frame = traffic.vehicle, state.drive, traffic.frame
    if not isinstance(state.route.objective.stage, FollowKeys) or now.is_blocked or state.backing:
        return False
    if not vehicle.is_avoidance_tick(frame):
        return state.keeps_keys
    if not (state.keeps_keys or is_on_keys(vehicle, now, frame)):
        return False
    return can_keep_keys(vehicle, now, [*traffic.to_pass, *traffic.to_wait_for, *actors.leading_cars(index)], frame)


def backing_of(traffic: Traffic, state: VehicleState, route: VehicleRoute) -> VehicleRoute | None:
    """`route` is this frame's."""
    vehicle, now, backing = traffic.vehicle, state.drive, state.backing
    if state.recovery.is_trying:
        leg = None if backing else backing_to_recover(traffic, route, now, state.driver.side)
        return route.in_reverse(leg) if leg else None
    backing = backing and backing.located(now)
    return None if backing and is_at_leg_end(vehicle, backing, now) else backing


def follow_route(intent: Intent, actors: Actors, index: int) -> Intent:
    traffic, before, state, top_speed, _ = intent
    vehicle, frame, now, route = traffic.vehicle, traffic.frame, state.drive, state.route
    at_signal = state.driver.waits_at_signal
    progress = progress_on(vehicle, before.progress, (before.route, route), now, top_speed * (not at_signal), frame)
    leader = (
        None
        if vehicle.keys or state.backing or at_signal
        else one_to_overtake(vehicle, route, now, state.driver.leaders, frame)
    )
    if leader and actors.cruising_speed(leader) < vehicle.params.overtaking.slower * top_speed:
        route = overtaking(traffic, route, now, leader, top_speed, partial(actors.far_ahead, index))
    state = state._replace(route=route, progress=progress)
    if must_decide(vehicle, state.driver, now, state.recovery, frame) and not is_at_leg_end(vehicle, route, now):
        bumps = feel_ahead(vehicle, state.bumps, route, now)
        state = state._replace(bumps=bumps, indicator=indicator_for(vehicle, state.indicator, route, now))
    return intent._replace(state=state._replace(indicator=0) if progress.has_arrived else state)


def avoid_obstacles(intent: Intent, rays: list[Ray]) -> Intent:
    traffic, state = intent.traffic, intent.state
    vehicle, now, route, driver = traffic.vehicle, state.drive, state.driven_route, state.driver
    if not state.keeps_keys:
        driver = avoid(traffic, driver, now, route, rays, state.recovery, intent.top_speed)
    elif must_decide(vehicle, driver, now, state.recovery, traffic.frame):
        decision = Decision(None, math.inf, 0.0, Rollout([now.pose], vehicle.wheelbase, math.inf), gear=route.leg.gear)
        driver = Driver(decision, 0.0, driver.passing & {obstacle.key for obstacle in traffic.to_pass}, driver.leaders)
    return intent._replace(state=state._replace(driver=driver))


def among_cars(intents: dict[int, Intent], actors: Actors) -> dict[int, Intent]:
    """Those that have just decided, with their leaders."""
    deciding = {index: intent for index, intent in intents.items() if intent.has_decided}
    under_way = [own for own in actors.present if not is_parked(actors.vehicles[own], actors.states[own])]
    rulings: dict[str, Ruling] = {}
    exits: dict[str, WayOut] = {}
    if deciding and len(under_way) > 1:
        parties = [party_of(actors, index, intents.get(index)) for index in under_way]
        rulings = rulings_for(parties)
        exits = ways_out(parties, rulings)
    return with_room_made({index: ruled(own, actors, rulings, exits) for index, own in deciding.items()}, rulings)


def with_room_made(intents: dict[int, Intent], rulings: dict[str, Ruling]) -> dict[int, Intent]:
    """The intents, with the legs of each two that come head-on moved apart."""
    intents, index_of = dict(intents), {own.traffic.vehicle.spec.name: index for index, own in intents.items()}
    for names in sorted({tuple(sorted((name, other))) for name, own in rulings.items() for other in own.oncoming}):
        pair = [index_of[name] for name in names if name in index_of]
        both = [(own.traffic, own.state, own.top_speed) for own in map(intents.__getitem__, pair)]
        if len(both) == 2 and (routes := making_room(*both)):
            for index, route in zip(pair, routes):
                intents[index] = intents[index]._replace(state=intents[index].state._replace(route=route))
    return intents


def party_of(actors: Actors, index: int, intent: Intent | None) -> Party:
    vehicle, state = actors.vehicles[index], intent.state if intent else actors.states[index]
    way = Way(vehicle, state.drive, state.driven_route, state.driver.decision, intent.top_speed if intent else 0.0)
    return Party(vehicle, state, way)


def ruled(intent: Intent, actors: Actors, rulings: dict[str, Ruling], exits: dict[str, WayOut]) -> Intent:
    state, driver, name = intent.state, intent.state.driver, intent.traffic.vehicle.spec.name
    assert driver.decision
    (leaders, _, passed), (backing, passing) = rulings.get(name, Ruling([], set(), set())), exits.get(name, WayOut())
    passing |= {key for other in passed for key in actors.unit_names(other)}
    driver = driver._replace(leaders=(*driver.decision.hazards.leaders, *leaders), passing=driver.passing | passing)
    state = state._replace(driver=driver, backing=state.route.in_reverse(backing) if backing else state.backing)
    return intent._replace(state=state)
