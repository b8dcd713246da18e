"""Where others can expect a vehicle, as a box for each of its units."""

from __future__ import annotations

import math
from collections.abc import Container, Iterable, Sequence

import numpy as np

from ...collision.forecast import Forecast, Headway
from ...maths.arrays import Array
from .car_following import Leader
from .envelopes import poses_on_leg
from .hazards import seconds_along
from .route_following import top_speed_on
from .state import VehicleState
from .vehicle import Vehicle


def is_parked(vehicle: Vehicle, state: VehicleState) -> bool:
    has_given_up = not state.drive.speed and state.recovery.tries == vehicle.params.recovery.tries
    return state.progress.has_arrived or has_given_up


def forecasts_through(vehicle: Vehicle, state: VehicleState, frames: Sequence[float], poses: Array) -> list[Forecast]:
    pose, parked = state.drive.pose, is_parked(vehicle, state)
    units = zip(vehicle.boxes(pose.lean), vehicle.unit_poses(pose, poses))
    return [Forecast(name, size, frames, own.tolist(), parked) for (name, size), own in units]


def forecasts_at_rest(vehicle: Vehicle, state: VehicleState, frame: int) -> list[Forecast]:
    pose, parked = state.drive.pose, is_parked(vehicle, state)
    units = zip(vehicle.boxes(pose.lean), (pose, *pose.trailers))
    return [Forecast(name, size, [frame], [own[:4]], parked) for (name, size), own in units]


def near_forecasts(vehicle: Vehicle, state: VehicleState, frame: int, has_right_of_way: bool) -> list[Forecast]:
    """Along its last rollout, given that it is in `state` on `frame`.

    Without right of way, it claims only the ground that it needs to stop on.
    """
    if state.keeps_keys:
        return far_forecasts(vehicle, state, frame, vehicle.params.hazards.watch_time)
    way = along_rollout(vehicle, state, frame, has_right_of_way, state.driver.leaders)
    return forecasts_through(vehicle, state, *way) if way else forecasts_at_rest(vehicle, state, frame)


def way_through(vehicle: Vehicle, state: VehicleState, frame: int, people: Container[str]) -> list[Headway]:
    """Where it would go if no person were in its way, with the margin that it keeps from one."""
    leaders = [leader for leader in state.driver.leaders if leader.key not in people]
    if state.keeps_keys or not (way := along_rollout(vehicle, state, frame, True, leaders)):
        return []
    (frames, poses), pose, margin = way, state.drive.pose, vehicle.traffic_margin
    return [
        Headway(name, size._replace(half_width=size.half_width + margin), frames, unit.tolist(), False)
        for (name, size), unit in zip(vehicle.boxes(pose.lean), vehicle.unit_poses(pose, poses))
    ]


def along_rollout(
    vehicle: Vehicle, state: VehicleState, frame: int, has_right_of_way: bool, leaders: Iterable[Leader]
) -> tuple[list[float], Array] | None:
    """Frames, and its x, y, z and yaw on each, as far as some leaders let it go. None if it is to stay."""
    now, decision, top_speed = state.drive, state.driver.decision, top_speed_on(vehicle, state.driven_route, frame)
    if not (decision and top_speed) or state.progress.has_arrived:
        return None
    stops = [leader.stop + leader.is_ahead * vehicle.stopping_distance(leader.speed) for leader in leaders]
    claim = min((*stops, math.inf if has_right_of_way else vehicle.stopping_distance(now.speed)))
    rollout, driven = decision.rollout, decision.rollout.driven_by(now.pose)
    poses = [
        now.pose,
        *(pose for index, pose in enumerate(rollout.poses) if 0 < index * rollout.stride - driven <= claim),
    ]
    seconds = seconds_along(vehicle, rollout._replace(poses=poses), now.speed, top_speed if has_right_of_way else 0.0)
    return [frame + moment * vehicle.fps for moment in seconds], np.array([pose[:4] for pose in poses])


def far_forecasts(vehicle: Vehicle, state: VehicleState, frame: int, seconds: float) -> list[Forecast]:
    """Along its keys, or else along its leg at its present speed."""
    now, route, here = state.drive, state.driven_route, np.array(state.drive.pose[:4])
    if state.keeps_keys and vehicle.keys:
        poses = vehicle.keys.poses[min(frame, len(vehicle.keys.poses) - 1) :][: round(seconds * vehicle.fps)]
        return forecasts_through(vehicle, state, range(frame, frame + len(poses)), poses - poses[0] + here)
    if not now.velocity:
        return forecasts_at_rest(vehicle, state, frame)
    distance = min(now.speed * seconds, route.leg_remaining if route.brakes_for_leg_end and route.has_end else math.inf)
    poses = np.vstack([here, poses_on_leg(route, here, route.station + distance, vehicle.wheelbase)])
    frames = frame + np.linspace(0, max(distance, 0.0) / now.speed * vehicle.fps, len(poses))
    return forecasts_through(vehicle, state, frames.tolist(), poses)


def headway_of(vehicle: Vehicle, state: VehicleState, frame: int) -> Headway:
    """What those who give way must keep clear, for the car not to brake: its margin, from a headway before it comes."""
    params, leg, size = vehicle.params.hazards, state.route.leg, vehicle.footprint
    seconds = np.linspace(0, params.watch_time + 2 * params.headway, params.headway_poses)
    poses = leg.poses_at(np.minimum(state.route.station + state.drive.speed * seconds, leg.length))
    behind = math.ceil(state.drive.speed * params.headway / size.half_width) * size.half_width  # so boxes are shared
    widened = size._replace(half_width=size.half_width + vehicle.traffic_margin, tail=size.tail + behind)
    return Headway(
        vehicle.spec.name, widened, (frame + (seconds - params.headway) * vehicle.fps).tolist(), poses.tolist(), False
    )
