"""Phase 2: the steering and the speed with which a vehicle would follow its route if nothing were in the way."""

from __future__ import annotations

import math

import numpy as np

from ...collision.chassis import Pose
from ...maths.easing import clamp
from ...maths.series import at
from ...maths.vectors import TINY
from ..itinerary import Wait
from ..objectives import Destination
from ..progress import Observation, Progress, update_progress
from .rollout import Policy
from .routes import VehicleRoute, is_at_leg_end
from .vehicle import Controls, Drive, Vehicle


def top_speed_on(vehicle: Vehicle, route: VehicleRoute, frame: int) -> float:
    """The Speed setting, or what keeps the car to its mark or its keys."""
    setting = float(at(vehicle.spec.speed, frame))
    if isinstance(route.objective.stage, Wait):
        return 0.0
    if vehicle.keys is None:
        return min(setting, route.pace, speed_limit_on(vehicle, route))
    keyed = vehicle.keys.stations
    params, speed = vehicle.params.pursuit, float(at(keyed, frame + 1) - at(keyed, frame)) * vehicle.fps
    reached = keyed[route.last_key] - route.course_length * route.remaining / max(route.length, TINY)
    late = float(at(keyed, frame) - reached)
    return clamp(speed + late / params.catch_up_time, 0.0, max(params.max_catch_up * speed, setting))


def speed_limit_on(vehicle: Vehicle, route: VehicleRoute) -> float:
    """That of its road, or less for a lower one ahead."""
    params, here = vehicle.params.braking, route.travelled + vehicle.footprint.nose
    braking, spans = (
        2 * params.share * params.gentle_share * vehicle.spec.braking,
        route.lanes.carriageways if route.lanes else (),
    )
    squares = (
        limit**2 + braking * max(start - here - params.delay * limit, 0.0)
        for start, end, limit in spans
        if end > route.travelled and limit < math.inf
    )
    return math.sqrt(min(squares, default=math.inf))


def pursuit(vehicle: Vehicle, route: VehicleRoute, speed: float, extra_look: float = 0.0) -> Policy:
    """A policy that follows the leg from where the car is now."""
    params, segment, radius = vehicle.params.pursuit, route.segment, vehicle.limits.turning_radius
    at_rest = params.planned_look_at_rest if vehicle.plans else params.look_at_rest
    look = at_rest * vehicle.wheelbase + params.look_time * speed + extra_look
    is_direct = not (vehicle.plans or route.lanes)
    target = route.objective.point if isinstance(route.objective, Destination) and is_direct else None

    def policy(pose: Pose, _: float) -> float:
        nonlocal segment
        segment, _, curvature = route.leg.pursue(pose, segment, look, radius)
        # A target inside the turning circle cannot be steered at until the car has pulled away.
        centres = () if target is None else (math.dist(pose.ahead(0, side * radius), target[:2]) for side in (-1, 1))
        return (
            0.0
            if any(apart < radius - 2 * vehicle.margin for apart in centres)
            else math.atan(curvature * vehicle.wheelbase)
        )

    return policy


def controls_for(vehicle: Vehicle, route: VehicleRoute, now: Drive, steer: float, speed: float) -> Controls:
    """Drive at up to `speed`, slowing for bends and for the leg's end."""
    spec, params = vehicle.spec, vehicle.params.pursuit
    to_end = route.leg_remaining - params.arrival * vehicle.wheelbase
    if to_end <= 0:
        return Controls(now.steer, 0.0)
    steer = clamp(steer, -spec.max_steer, spec.max_steer)
    to_stop = (
        vehicle.stopping_speed(to_end + room_past_end(vehicle, route), is_gentle=True)
        + params.arrival_speed * vehicle.wheelbase
    )
    speed = min(
        speed,
        route.leg.speed_at(route.segment),
        math.sqrt(spec.cornering * vehicle.wheelbase / max(abs(math.tan(steer)), TINY)),
        to_stop if route.brakes_for_leg_end else math.inf,
        vehicle.params.driving.reversing_speed * vehicle.crawl if route.leg.gear < 0 and not vehicle.keys else math.inf,
    )
    if now.speed < vehicle.crawl and vehicle.plans:  # a plan's tight turns hold only if the wheels are turned first
        speed *= float(np.interp(abs(steer - now.steer) / spec.max_steer, vehicle.params.driving.wheel_wait, (1, 0)))
    return Controls(steer, speed * route.leg.gear)


def room_past_end(vehicle: Vehicle, route: VehicleRoute) -> float:
    """What a quarry frees before it could stop, less the time gap behind it."""
    if route.quarry is None or len(route.legs) > 1:
        return 0.0
    speed, braking = max(route.quarry.speed, 0.0), vehicle.params.braking
    to_stop = vehicle.stopping_distance(speed) / braking.gentle_share + speed * braking.delay / braking.share
    return max(route.quarry.lead + to_stop - vehicle.spec.time_gap * speed, 0.0) if speed else 0.0


def progress_on(
    vehicle: Vehicle,
    before: Progress,
    routes: tuple[VehicleRoute, VehicleRoute],
    now: Drive,
    top_speed: float,
    frame: int,
) -> Progress:
    """`routes` are the last frame's and this one's."""
    old, route = routes
    has_arrived = route.has_end and len(route.legs) == 1 and is_at_leg_end(vehicle, route, now)
    # A new plan changes the way that is left, which is not the car's doing. What it has driven meanwhile is.
    replanned = (
        route.remaining - old.remaining + now.speed * vehicle.dt if route.objective is not old.objective else 0.0
    )
    if (
        not (vehicle.plans or route.lanes)
        and isinstance(route.objective, Destination)
        and not route.objective.is_moving
    ):
        replanned *= not route.has_end  # its line is drawn anew on every frame, and always to the same place
    is_waiting = top_speed <= vehicle.shared_params.progress.standstill_share * vehicle.spec.top_speed
    seen = Observation(route.remaining, False, replanned, is_waiting, has_arrived)
    return update_progress(before, seen, vehicle.params.pursuit.min_gain * vehicle.wheelbase, frame, vehicle.dt)
