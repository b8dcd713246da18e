"""Phase 6: wheels that steer, roll and follow the road, and a body that rides on springs."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import chain, pairwise, repeat
from typing import NamedTuple

import numpy as np
from mathutils import Vector

from ...collision.chassis import Pose
from ...collision.support import riser
from ...collision.terrain import GroundHit
from ...maths.easing import clamp
from ..shot import WheelSpec
from .vehicle import Drive, Vehicle


class Spring(NamedTuple):
    """One of the body's three ways to move against the wheels."""

    travel: float
    road: float
    road_rate: float | None = None
    offset: float = 0.0
    rate: float = 0.0

    @property
    def shown(self) -> float:
        """It stiffens toward its stops, which keep the body inside the collision margin."""
        return self.travel * math.tanh(self.offset / self.travel)


class Wheel(NamedTuple):
    lift: float
    steer: float
    spin: float
    hub: Vector


class Suspension(NamedTuple):
    springs: tuple[Spring, ...]  # heave, pitch and roll
    wheels: tuple[Wheel, ...]  # the vehicle's own, and then each trailer's


def suspension_at_rest(vehicle: Vehicle, now: Drive, spins: Sequence[float] = ()) -> Suspension:
    params, size = vehicle.params.suspension, vehicle.footprint
    sway, heave = (
        params.max_sway * vehicle.margin / size.height,
        min(np.multiply(params.max_heave, (size.step_height, size.height))),
    )
    wheels = [
        wheel._replace(spin=spin) for wheel, spin in zip(place_wheels(vehicle, now, ()), chain(spins, repeat(0.0)))
    ]
    return Suspension(tuple(map(Spring, (heave, sway / 2, sway), road_under(vehicle, now.pose))), tuple(wheels))


def ride(vehicle: Vehicle, before: Suspension, now: Drive) -> Suspension:
    """Advance the springs under the car's acceleration and the road's jolts."""
    lean = vehicle.spec.springs.lean * vehicle.params.suspension.lean_per_g / vehicle.gravity
    rests = 0.0, lean * now.acceleration / 2, 0.0 if vehicle.is_two_wheeler else lean * now.velocity**2 * now.curvature
    springs = (advance_spring(vehicle, *own) for own in zip(before.springs, road_under(vehicle, now.pose), rests))
    return Suspension(tuple(springs), place_wheels(vehicle, now, before.wheels))


def road_under(vehicle: Vehicle, pose: Pose) -> tuple[float, float, float]:
    return pose.z + pose.climb * vehicle.footprint.between_axles, math.atan(pose.climb), math.atan(pose.camber)


def advance_spring(vehicle: Vehicle, spring: Spring, road: float, rest: float) -> Spring:
    spec, params, dt, travel = vehicle.spec.springs, vehicle.params.suspension, vehicle.dt, spring.travel
    road_rate = (road - spring.road) / dt
    offset, rate = spring.offset, spring.rate - (0.0 if spring.road_rate is None else road_rate - spring.road_rate)
    stiffness, count = math.tau * spec.frequency, math.ceil(dt / params.substep)
    for _ in range(count):
        rate += stiffness**2 * (rest - offset) * dt / count
        rate /= 1 + 2 * spec.damping * stiffness * dt / count
        offset += rate * dt / count
    if abs(offset) > 2 * travel:
        offset, rate = clamp(offset, -2 * travel, 2 * travel), 0.0
    if abs(offset - rest) < params.rest_offset * travel and abs(rate) < params.rest_rate * travel:
        offset, rate = rest, 0.0
    return Spring(travel, road, road_rate, offset, rate)


def place_wheels(vehicle: Vehicle, now: Drive, before: Sequence[Wheel]) -> tuple[Wheel, ...]:
    tower, curvature, earlier = now.pose, math.tan(now.steer) / vehicle.wheelbase, iter(before)
    wheels = [*wheels_of(vehicle, vehicle.spec.wheels, tower, curvature, earlier)]
    for trailer, pose in zip(vehicle.spec.trailers, now.pose.trailers):
        # The hitch's heading against the trailer is the angle of a front wheel there.
        angle = tower.yaw + math.atan(trailer.hitch_ahead * curvature) - pose.yaw
        tower, curvature = pose, math.tan(angle) / trailer.footprint.wheelbase
        wheels += wheels_of(vehicle, trailer.wheels, pose, curvature, earlier)
    return tuple(wheels)


def wheels_of(
    vehicle: Vehicle, specs: Sequence[WheelSpec], pose: Pose, curvature: float, earlier: Iterator[Wheel]
) -> Iterator[Wheel]:
    """Of one unit, with Ackermann steering: every axle points at the one centre of the turn, so that none scrubs."""
    matrix = pose.matrix()
    upright, rotation = pose._replace(lean=0.0).matrix() if pose.lean else matrix, matrix.to_3x3()
    for spec in specs:
        steer = math.atan2(spec.ahead * curvature, abs(1 - spec.left * curvature))
        mount, spin = Vector((spec.ahead, spec.left, spec.height)), 0.0
        lift = tyre_lift(vehicle, spec.radius, upright @ mount, pose.yaw + steer) * upright[2][2] if pose.feet else 0.0
        hub = matrix @ (mount + Vector((0.0, 0.0, lift)))
        if before := next(earlier, None):
            between = (steer + before.steer) / 2
            ahead = rotation @ Vector((math.cos(between), math.sin(between), 0.0))
            spin = before.spin + (hub - before.hub).dot(ahead) / spec.radius
        yield Wheel(lift, steer, spin, hub)


def tyre_lift(vehicle: Vehicle, radius: float, hub: Vector, yaw: float) -> float:
    """How far the hub must rise for the tyre to rest on the highest ground under it, so that a kerb is rolled over."""
    params, cos, sin = vehicle.params.suspension, math.cos(yaw), math.sin(yaw)
    top, bottom = hub.z + params.tyre_reach[0] * radius, hub.z - params.tyre_reach[1] * radius

    def ground_at(share: float) -> GroundHit | None:
        return vehicle.chassis.support.ground(hub.x + share * radius * cos, hub.y + share * radius * sin, top, bottom)

    if under := ground_at(0.0):  # it rests on that, unless some other ground reaches into its ball
        height = under.z + radius * math.hypot(1.0, under.slope_x, under.slope_y)
        if vehicle.chassis.terrain.footing.nearest((hub.x, hub.y, height), (1 - params.tyre_give) * radius)[0] is None:
            return height - hub.z
    found = {share: ground for share in params.tyre_samples if (ground := ground_at(share))}
    for (first, a), (second, b) in list(pairwise(found.items())):
        # A kerb's edge is what the tyre rests on, and that lies between two samples.
        for _ in range(params.edge_bisections * (abs(riser(a, b)) > params.least_edge * radius)):
            if middle := ground_at(share := (first + second) / 2):
                found[share], is_like_first = middle, abs(middle.z - a.z) < abs(middle.z - b.z)
                first, second = (share, second) if is_like_first else (first, share)
    heights = (
        own.z + radius * (math.sqrt(1 - share**2) if share else math.hypot(1.0, own.slope_x, own.slope_y))
        for share, own in found.items()
    )
    return max(heights, default=hub.z) - hub.z
