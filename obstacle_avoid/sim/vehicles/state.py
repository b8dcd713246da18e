"""All that a vehicle carries from one frame to the next. It is never changed: each step makes a new one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.series import at
from ..itinerary import FollowKeys, Wait
from ..objectives import Course, Situation
from ..orders import Orders
from ..progress import NEVER, Progress
from .bicycle import least_clearance
from .bumps import Bumps
from .driver import Driver
from .keyed_motion import can_keep_keys, is_on_keys
from .planning import objective_of, plan_route, route_along_keys
from .recovery import Recovery
from .routes import VehicleRoute
from .suspension import Suspension, suspension_at_rest
from .traffic import Traffic
from .vehicle import Drive, Vehicle


class VehicleState(NamedTuple):
    drive: Drive
    route: VehicleRoute
    progress: Progress
    suspension: Suspension
    least_clearance: float
    driver: Driver
    has_set_off: bool
    keeps_keys: bool = False
    backing: VehicleRoute | None = None  # which the route waits for
    recovery: Recovery = Recovery()
    bumps: Bumps = Bumps()
    indicator: int = 0
    refusal: str = ""  # why it last found no way along the lanes

    @property
    def driven_route(self) -> VehicleRoute:
        return self.backing or self.route


class VehicleStart(NamedTuple):
    """What a vehicle begins with, if that is not its place in the shot."""

    situation: Situation
    drive: Drive
    spins: Sequence[float] = ()
    side: float = 0.0
    arrived_on: int = NEVER


def vehicle_start_from(state: VehicleState, frame: int) -> VehicleStart:
    spins = [wheel.spin for wheel in state.suspension.wheels]
    return VehicleStart(state.route.situation(frame, state.drive.pose), state.drive, spins, state.driver.side)


def first_vehicle_state(vehicle: Vehicle, frame: int, orders: Orders, start: VehicleStart | None) -> VehicleState:
    pose = vehicle.stand(start.drive.pose, frame) if start else vehicle.start
    vehicle = vehicle.placed(pose, frame)
    traffic = Traffic(vehicle, frame, [], [])
    objective = objective_of(vehicle, start.situation if start else Situation(frame, np.array(pose[:3])), orders)
    waits, is_shown = isinstance(objective.stage, Wait), orders.of(vehicle.spec).is_shown
    has_set_off = bool(start and (start.drive.velocity or (is_shown and not waits)))
    if start is None:
        drive = Drive(pose, 0.0, 0.0)
        start = VehicleStart(
            Situation(frame, np.array(pose[:3])), drive if waits else setting_off(vehicle, drive, frame)
        )
    drive = start.drive._replace(pose=pose)
    keeps_keys = isinstance(objective.stage, FollowKeys) and is_on_keys(vehicle, drive, frame)
    if keeps_keys := keeps_keys and can_keep_keys(vehicle, drive, [], frame):
        assert isinstance(objective, Course)
        route = route_along_keys(traffic, objective, pose, frame, repairs=False)
    else:
        route = plan_route(traffic, objective, pose, -1 if drive.velocity < 0 else 1)
    return VehicleState(
        drive,
        route,
        Progress.starting(start.arrived_on, frame),
        suspension_at_rest(vehicle, drive, start.spins),
        least_clearance(traffic, vehicle.clearance_limit, drive, True),
        Driver(side=start.side),
        has_set_off,
        keeps_keys,
    )


def setting_off(vehicle: Vehicle, now: Drive, frame: int) -> Drive:
    """At its Start Speed, or as its keys begin."""
    if vehicle.keys is None:
        return now._replace(velocity=min(vehicle.spec.start_speed, float(at(vehicle.spec.speed, frame))))
    curvature = vehicle.keys.curvatures.item(0)
    steer = math.atan(curvature * vehicle.wheelbase) if vehicle.keys.is_drivable[0] else 0.0
    return now._replace(velocity=vehicle.keys.velocities.item(0), steer=steer)


def out_of_shot(state: VehicleState, is_present: bool, frame: int) -> VehicleState:
    """A hidden car stays as it is, so that it enters at its Start Speed. One that others must clear stands."""
    drive = state.drive._replace(velocity=0.0) if is_present else state.drive
    return state._replace(drive=drive, progress=Progress.starting(state.progress.arrived_on, frame), driver=Driver())
