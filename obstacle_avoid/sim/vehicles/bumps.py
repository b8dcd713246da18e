"""Slowing for bumps and kerbs. A hill's crest or a crease between two slopes is none."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.support import riser
from ...collision.terrain import GroundHit
from ...navigation.legs import Leg
from .routes import VehicleRoute
from .vehicle import Drive, Vehicle


class Bumps(NamedTuple):
    """The ground along a leg, which is felt only once, as it comes within stopping distance."""

    leg: Leg | None = None
    end: float = 0.0  # the station of the last feet
    tracks: tuple[tuple[GroundHit, ...], ...] = ()  # the latest feet of the left and of the right wheels
    limits: tuple[tuple[float, float], ...] = ()  # a station, and the speed for it


def feel_ahead(vehicle: Vehicle, before: Bumps, route: VehicleRoute, now: Drive) -> Bumps:
    params, size, leg = vehicle.params.bumps, vehicle.footprint, route.leg
    if not now.pose.feet or leg.gear < 0 or vehicle.keys:
        return Bumps()
    if before.leg is not leg:
        before = Bumps(leg, route.station + size.rear_axle, tuple((foot,) for foot in now.pose.feet[:2]))
    spacing, kept = params.spacing * size.wheelbase, 4 * params.span + 1
    braking, step_to = vehicle.params.braking, vehicle.chassis.support.step_to
    sight = vehicle.stopping_distance(now.speed) / braking.gentle_share + 2 * braking.reaction_time * now.speed
    end = min(route.station + sight + 2 * size.wheelbase, leg.length + size.wheelbase)
    along = np.arange(before.end + spacing, end, spacing)
    tracks, limits = before.tracks, [limit for limit in before.limits if limit[0] > route.station + size.rear_axle]
    for station, (x, y, _, yaw) in zip(along.tolist(), leg.poses_at(along).tolist()):
        dx, dy, (left, right) = -size.half_track * math.sin(yaw), size.half_track * math.cos(yaw), tracks
        tracks = (
            (*left[1 - kept :], step_to(left[-1], x + dx, y + dy) or left[-1]),
            (*right[1 - kept :], step_to(right[-1], x - dx, y - dy) or right[-1]),
        )
        height = max(bump_height(track, params.span) for track in tracks) if len(left) >= kept - 1 else 0.0
        if (felt := height - params.absorbed * size.step_height) > 0:
            speed = params.speed_factor * size.wheelbase * math.sqrt(vehicle.spec.cornering / felt)
            limits.append((station - 2 * params.span * spacing, max(speed, vehicle.crawl)))
    return Bumps(leg, along.item(-1) if len(along) else before.end, tracks, tuple(limits))


def bump_height(track: tuple[GroundHit, ...], span: int) -> float:
    """Of the middle foot: a riser there, or how far it is from where the ground on either side was heading."""
    far_behind, behind, middle, ahead, far_ahead = [foot.z for foot in track[::span]]
    surprise = min(abs(middle - 2 * behind + far_behind), abs(middle - 2 * ahead + far_ahead))
    return max(surprise, abs(riser(track[2 * span - 1], track[2 * span])))


def speed_for_bumps(vehicle: Vehicle, bumps: Bumps, route: VehicleRoute) -> float:
    """Each limit holds from the front wheels to the rear ones."""
    params, size = vehicle.params.braking, vehicle.footprint
    braking = 2 * params.share * params.gentle_share * vehicle.spec.braking
    front = route.station + size.rear_axle + size.wheelbase
    squares = (speed**2 + braking * max(at - front - 2 * params.delay * speed, 0.0) for at, speed in bumps.limits)
    return math.sqrt(min(squares, default=math.inf))
