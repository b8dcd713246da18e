"""A red signal is one more leader."""

from __future__ import annotations

import math

import numpy as np

from ...maths.series import at
from .avoidance import Decision
from .car_following import Leader
from .envelopes import horizon_of
from .junctions import gap_outside
from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


def heeding_signals(
    vehicle: Vehicle, decision: Decision, route: VehicleRoute, now: Drive, top_speed: float, frame: int
) -> Decision:
    """It stops at the first line that is red, or will be when it gets there, if it still can."""
    params, size, leg = vehicle.params.signals, vehicle.footprint, route.leg
    if not vehicle.stop_lines or leg.gear < 0 or vehicle.keys:
        return decision
    horizon = horizon_of(vehicle, now.speed, top_speed)
    ahead = slice(route.segment, int(np.searchsorted(leg.stations, route.station + horizon)) + 1)
    near = (line for line in vehicle.stop_lines if math.dist(line.middle, now.pose[:3]) < horizon + line.half_width)
    crossings = [
        (station, own.signal) for own in near if (station := own.crossed_at(leg.points[ahead], leg.stations[ahead]))
    ]
    short, braking = params.gap * vehicle.wheelbase, vehicle.params.driving.emergency_braking * vehicle.spec.braking
    for station, signal in sorted(crossings, key=lambda own: own[0]):
        gap = station - route.station - size.nose
        seconds = min(max(gap + size.length / 2, 0.0) / max(now.speed, vehicle.crawl), params.amber_time)
        is_red = at(signal.is_red, frame) or at(signal.is_red, frame + round(seconds * vehicle.fps))
        if is_red and now.speed**2 <= 2 * braking * (gap + short):
            gap = gap_outside(vehicle, route, now, route.lanes.swings, gap) if route.lanes else gap
            leader = Leader(signal.name, gap - short + vehicle.standstill_gap)
            hazards = decision.hazards._replace(leaders=(*decision.hazards.leaders, leader))
            return decision._replace(hazards=hazards, to_signal=max(gap, 0.0))
    return decision
