"""One frame for the vehicles, phase by phase. Every phase returns new values, which `Actors` is told of."""

from __future__ import annotations

from collections.abc import Sequence

from ...navigation.pauses import kept
from ..actors import Actors
from ..events import Contact
from ..orders import Orders
from .bicycle import collide, contacts_of, least_clearance, move
from .bumps import speed_for_bumps
from .car_following import holders
from .driver import controls_of, launched
from .intents import Intent, among_cars, avoid_obstacles, follow_itinerary, follow_route
from .keyed_motion import keyed_move
from .recovery import update_recovery
from .sensors import Ray
from .state import VehicleState, out_of_shot
from .suspension import ride
from .traffic import Traffic


def step_vehicles(actors: Actors, rays: Sequence[list[Ray]], orders: Orders, frame: int) -> list[Contact]:
    """From `frame` to the next. `rays` are what the sensors read on `frame`."""
    # Two that each dodged the other's last decision could both swerve to the same side, so they decide in turn. The
    # first finds the other in its way and does the swerving, so that is the one with the lower priority.
    turns = sorted(range(len(rays)), key=lambda index: actors.vehicles[index].spec.priority)
    intents = {index: own for index in turns if (own := kept(intend, actors, index, rays[index], orders, frame))}
    intents |= among_cars(intents, actors)

    contacts = []
    for index in sorted(intents, key=lambda index: -actors.vehicles[index].spec.priority):
        traffic = Traffic(actors.vehicles[index], frame, actors.within_touch(index), [])
        state = drive_on(traffic, intents[index])
        actors.note_step(index, state)
        contacts += contacts_of(traffic, state.drive)
    return contacts


def intend(actors: Actors, index: int, rays: list[Ray], orders: Orders, frame: int) -> Intent | None:
    """None for one that is hidden, and stands."""
    vehicle = actors.vehicles[index]
    order = orders.of(vehicle.spec)
    if not (order.is_shown or vehicle.keys):  # keys go on while it is hidden
        actors.note_step(index, out_of_shot(actors.states[index], order.is_present, frame))
        return None
    intent = follow_itinerary(actors, index, orders)  # 1. Itinerary
    intent = follow_route(intent, actors, index)  # 2. Route
    intent = avoid_obstacles(intent, rays)  # 3. Avoid
    actors.note_intent(index, intent.state)
    return intent


def drive_on(traffic: Traffic, intent: Intent) -> VehicleState:
    """`traffic` is all that it could touch."""
    vehicle, state, top_speed = traffic.vehicle, intent.state, intent.top_speed
    now, route, driver = state.drive, state.driven_route, state.driver

    # 4. Move
    if state.keeps_keys:
        wanted = keyed_move(vehicle, now, traffic.frame)
    else:
        now = launched(vehicle, driver, now) if intent.sets_off else now
        controls = controls_of(vehicle, driver, now, route, speed_for_bumps(vehicle, state.bumps, route))
        wanted = move(vehicle, now, controls, top_speed)

    # 5. Collide
    drive = collide(traffic, now, wanted)
    clearance = least_clearance(traffic, state.least_clearance, drive, bool(drive.velocity))
    may_stand = state.keeps_keys or state.progress.has_arrived or not top_speed
    is_held_up = not (drive.velocity or may_stand or holders(vehicle, drive, driver.leaders))
    recovery = update_recovery(vehicle, state.recovery, is_held_up, state.route.remaining)

    # 6. Ground
    suspension = ride(vehicle, state.suspension, drive)

    driver = driver.later((now.speed + drive.speed) / 2 * vehicle.dt, vehicle.dt)
    return state._replace(
        drive=drive, suspension=suspension, least_clearance=clearance, driver=driver, recovery=recovery
    )
