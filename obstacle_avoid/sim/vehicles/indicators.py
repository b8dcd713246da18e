"""When a car indicates: 1 to the left, -1 to the right, or 0."""

from __future__ import annotations

import math

import numpy as np

from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


def indicator_for(vehicle: Vehicle, before: int, route: VehicleRoute, now: Drive) -> int:
    """For a change of lane, and from shortly before a sharp turn until the car is nearly through it."""
    params, leg = vehicle.params.indicator, route.leg
    for change in (*route.lane_changes, *(route.lanes.lane_changes if route.lanes else ())):
        if change.start - params.lead_time * now.speed / 2 <= route.travelled < change.end:
            return int(change.value)
    if leg.gear < 0:
        return 0
    length, lead = params.turn_length * vehicle.footprint.length, params.lead_time * max(now.speed, vehicle.crawl)
    starts = route.station + np.linspace(0, lead, 4)
    headings = np.interp([starts, starts + length], leg.stations[1:], leg.headings)
    turns = (headings[1] - headings[0]).tolist()
    if before and any(turn * before > params.off_angle for turn in turns):
        return before
    return next((int(math.copysign(1, turn)) for turn in turns if abs(turn) > params.on_angle), 0)
