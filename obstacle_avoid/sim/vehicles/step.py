"""One frame for one vehicle, phase by phase. Every phase returns new values, and changes nothing."""

from __future__ import annotations

import math

from ...collision.dynamic import DynamicObstacle
from ..events import Contact
from ..objectives import Locator
from .avoidance import decide
from .bicycle import collide, move
from .recovery import reverse, update_recovery
from .route_following import controls_for, progress_on, top_speed_on
from .routing import update_route
from .sensors import Ray
from .state import VehicleState, must_decide
from .suspension import ride
from .traffic import Traffic
from .vehicle import Vehicle


def step_vehicle(
    vehicle: Vehicle,
    state: VehicleState,
    rays: list[Ray],
    obstacles: list[DynamicObstacle],
    frame: int,
    locate: Locator,
) -> tuple[VehicleState, list[Contact]]:
    """From `frame` to the next. `rays` are what the sensors read on `frame`."""
    now, decision, recovery = state.drive, state.decision, state.recovery
    traffic = Traffic.of(vehicle, obstacles, state.oncoming, frame)

    # 1 and 2. Itinerary and route
    route = update_route(traffic, state.route, now, recovery.must_plan, locate)
    top_speed = top_speed_on(vehicle, route, frame)
    progress = progress_on(vehicle, state.progress, (state.route, route), now, top_speed, frame)
    wants_to_go = top_speed > 0 and not progress.has_arrived[0]

    # 3. Avoid
    side, oncoming, to_reverse = 0.0 if recovery.must_plan else state.side, state.oncoming, recovery.to_reverse
    if to_reverse > 0:
        decision, (controls, to_reverse) = None, reverse(traffic, now, to_reverse, side)
    else:
        if not progress.has_arrived[0] and (
            must_decide(vehicle, state, frame) or route.leg.gear != state.route.leg.gear
        ):
            decision = decide(traffic, route, now, rays, side, top_speed)
            side, oncoming = decision.side, decision.free_way.oncoming | oncoming & {own.key for own in obstacles}
        controls = controls_for(vehicle, route, now, *(decision[:2] if decision else (None, 0.0)))

    # 4. Move
    arc = move(vehicle, now, controls, top_speed)

    # 5. Collide
    after, was_free = collide(traffic, now, arc)
    touching = None if after.velocity else traffic.touching(after.pose, 0.0)  # a car that moves has just been checked
    clearance = (
        vehicle.chassis.clearance(after.pose, state.least_clearance) if after.velocity else state.least_clearance
    )
    is_held_up = wants_to_go and not after.velocity and (decision is None or decision.free_way.distance == math.inf)
    recovery = update_recovery(vehicle, recovery, is_held_up, route.remaining, to_reverse)

    # 6. Ground
    suspension = ride(vehicle, state.suspension, after)

    state = VehicleState(
        after, route, progress, suspension, clearance, decision if was_free else None, side, oncoming, recovery
    )
    return state, [Contact(frame + 1, vehicle.spec.name, touching.name)] if touching else []
