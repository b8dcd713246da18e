"""One frame for one vehicle, phase by phase. Every phase returns new values, and changes nothing."""

from __future__ import annotations

from ...collision.dynamic import DynamicObstacle
from ..events import Contact
from ..orders import Orders
from .bicycle import collide, contacts_of, least_clearance, move
from .driver import avoid
from .recovery import update_recovery
from .route_following import progress_on, top_speed_on
from .routing import update_route
from .sensors import Ray
from .state import VehicleState, out_of_shot
from .suspension import ride
from .traffic import Traffic
from .vehicle import Vehicle


def step_vehicle(
    vehicle: Vehicle,
    state: VehicleState,
    rays: list[Ray],
    obstacles: list[DynamicObstacle],
    deadlocked_with: str | None,
    frame: int,
    orders: Orders,
) -> tuple[VehicleState, list[Contact]]:
    """From `frame` to the next. `rays` are what the sensors read on `frame`."""
    if not orders.of(vehicle.spec).is_shown:
        if vehicle.keyed_stations is None:
            return out_of_shot(state, orders.of(vehicle.spec).is_present, frame), []
        obstacles = []  # its keys go on
    passing = state.driver.passing.union([deadlocked_with] if deadlocked_with else [])
    now, traffic = state.drive, Traffic.of(vehicle, obstacles, passing, frame)

    # 1. Itinerary
    route = update_route(traffic, state.route, now, state.recovery.is_trying and vehicle.plans, orders)

    # 2. Route
    top_speed = top_speed_on(vehicle, route, frame)
    progress = progress_on(vehicle, state.progress, (state.route, route), now, top_speed, frame)

    # 3. Avoid
    driver = avoid(traffic, state.driver, now, route, rays, state.recovery)

    # 4. Move
    wanted = move(vehicle, now, driver.controls, top_speed)

    # 5. Collide
    drive = collide(traffic, now, wanted)
    clearance = least_clearance(traffic, state.least_clearance, drive, bool(drive.velocity))
    is_held_up = top_speed > 0 and not (drive.velocity or progress.has_arrived[0] or driver.waits_for_traffic)
    recovery = update_recovery(vehicle, state.recovery, is_held_up, route.remaining)

    # 6. Ground
    suspension = ride(vehicle, state.suspension, drive)

    return VehicleState(drive, route, progress, suspension, clearance, driver, recovery), contacts_of(traffic, drive)
