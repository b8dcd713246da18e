"""All that a vehicle carries from one frame to the next. It is never changed: each step makes a new one."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.forecast import Forecast
from ..objectives import Locator, Situation
from ..progress import Progress
from .bicycle import least_clearance
from .car_following import seconds_along
from .driver import Driver
from .recovery import Recovery
from .route_following import top_speed_on
from .routing import VehicleRoute, objective_of, plan_route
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
    recovery: Recovery


def first_vehicle_state(
    vehicle: Vehicle, frame: int, locate: Locator, before: VehicleState | None = None
) -> VehicleState:
    """`before` is the state that the vehicle had before the scene was edited."""
    spec, pose = vehicle.spec, vehicle.stand(before.drive.pose, frame) if before else vehicle.start
    vehicle = vehicle.placed(pose, frame)
    traffic = Traffic(vehicle, frame, [], [])
    situation = before.route.situation(frame, pose) if before else Situation(frame, np.array(pose[:3]))
    objective = objective_of(vehicle, situation, locate)
    route = plan_route(traffic, objective, pose, -1 if before and before.drive.velocity < 0 else 1)
    drive = (
        before.drive._replace(pose=pose)
        if before
        else Drive(pose, min(spec.start_speed, top_speed_on(vehicle, route, frame)), 0.0)
    )
    suspension = suspension_at_rest(
        vehicle, drive, [wheel.spin for wheel in before.suspension.wheels] if before else ()
    )
    clearance = least_clearance(traffic, vehicle.clearance_limit, drive, True)
    return VehicleState(
        drive,
        route,
        Progress.starting(1, frame),
        suspension,
        clearance,
        Driver(side=before.driver.side if before else 0.0),
        Recovery(),
    )


def forecast_of(vehicle: Vehicle, state: VehicleState, frame: int, has_right_of_way: bool) -> Forecast:
    """Where others can expect the car, given that it is in `state` on `frame`.

    Without right of way, it claims only the ground that it needs to stop on.
    """
    now, decision, has_arrived = state.drive, state.driver.decision, bool(state.progress.has_arrived[0])
    poses, seconds = [now.pose], [0.0]
    if decision and not has_arrived and (top_speed := top_speed_on(vehicle, state.route, frame)):
        claim = min(decision.free_way.distance, math.inf if has_right_of_way else vehicle.stopping_distance(now.speed))
        rollout, driven = decision.rollout, math.dist(decision.rollout.poses[0][:2], now.pose[:2])
        poses += [pose for index, pose in enumerate(rollout.poses) if driven < index * rollout.stride <= claim + driven]
        seconds = seconds_along(
            vehicle, rollout._replace(poses=poses), now.speed, top_speed if has_right_of_way else 0.0
        )
    is_parked = has_arrived or (not now.speed and state.recovery.tries == vehicle.params.recovery.tries)
    frames = [frame + moment * vehicle.fps for moment in seconds]
    return Forecast(vehicle.spec.name, vehicle.footprint, frames, [pose[:4] for pose in poses], is_parked)
