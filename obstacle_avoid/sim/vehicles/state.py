"""All that a vehicle carries from one frame to the next. It is never changed: each step makes a new one."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ...collision.forecast import Forecast, Headway
from ...maths.polylines import sampled
from ..objectives import Situation
from ..orders import Orders
from ..progress import NEVER, Progress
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
    spec, pose = vehicle.spec, vehicle.stand(start.drive.pose, frame) if start else vehicle.start
    vehicle = vehicle.placed(pose, frame)
    traffic = Traffic(vehicle, frame, [], [])
    objective = objective_of(vehicle, start.situation if start else Situation(frame, np.array(pose[:3])), orders)
    route = plan_route(traffic, objective, pose, -1 if start and start.drive.velocity < 0 else 1)
    if start is None:
        top_speed = top_speed_on(vehicle, route, frame) if spec.cues.entrance is None else float(spec.speed[0])
        start = VehicleStart(route.situation(frame, pose), Drive(pose, min(spec.start_speed, top_speed), 0.0))
    drive = start.drive._replace(pose=pose)
    return VehicleState(
        drive,
        route,
        Progress.starting(np.array([start.arrived_on]), frame),
        suspension_at_rest(vehicle, drive, start.spins),
        least_clearance(traffic, vehicle.clearance_limit, drive, True),
        Driver(side=start.side),
        Recovery(),
    )


def out_of_shot(state: VehicleState, is_present: bool, frame: int) -> VehicleState:
    """A hidden car stays as it is, so that it enters at its Start Speed. One that others must clear stands."""
    drive = state.drive._replace(velocity=0.0) if is_present else state.drive
    return state._replace(drive=drive, progress=Progress.starting(state.progress.arrived_on, frame), driver=Driver())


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


def headway_of(vehicle: Vehicle, state: VehicleState, frame: int) -> Headway:
    """What those who give way must keep clear, for the car not to brake: its margin, from a headway before it comes."""
    params, leg, size = vehicle.params.traffic, state.route.leg, vehicle.footprint
    seconds = np.linspace(0, params.watch_time + 2 * params.headway, params.headway_poses)
    along = np.minimum(state.route.station + state.drive.speed * seconds, leg.length)
    poses = np.column_stack(
        [sampled(leg.points, leg.stations, along), np.interp(along, leg.stations[1:], leg.headings)]
    )
    behind = math.ceil(state.drive.speed * params.headway / size.half_width) * size.half_width  # so boxes are shared
    widened = replace(size, half_width=size.half_width + vehicle.traffic_margin, tail=size.tail + behind)
    return Headway(
        vehicle.spec.name, widened, (frame + (seconds - params.headway) * vehicle.fps).tolist(), poses.tolist(), False
    )
