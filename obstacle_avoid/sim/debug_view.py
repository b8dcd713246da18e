"""The casts and rays that steered each actor, as a row of small numbers per frame. The overlay draws nothing else.

Places are offsets from the actor along the world's axes, in radii or car lengths. So a row holds wherever the actor's
keys put it, and 16 bits are enough.
"""

from __future__ import annotations

import math

import numpy as np
from mathutils import Matrix, Vector

from ..maths.arrays import Array
from ..maths.vectors import lengths
from .agents.crowd import Crowd
from .agents.deflection import Deflection
from .agents.state import AgentState
from .vehicles.params import SensorParams
from .vehicles.sensors import SENSOR_NAMES, STRAIGHT, Ray
from .vehicles.state import VehicleState
from .vehicles.vehicle import Vehicle

DEBUG_TYPE = "f2"
CAST_SHAPE = (4, 3)  # the cast; and, if it hit, the feet at the touch, the normal and the deflected heading
NORMAL_ROW = -1  # of each ray's rows. The others are its points, and the normal is zero if it hit nothing


def sensor_shape(params: SensorParams) -> tuple[int, int, int]:
    """By ray, row and axis. One more ray holds the chosen side alone, as a direction in its normal's row."""
    return len(SENSOR_NAMES) + 1, params.segments + 2, 3


def write_casts(rows: Array, crowd: Crowd, state: AgentState) -> None:
    """Into a row for each agent, which is zero so far."""
    steering, position = state.steering, state.kinematics.position
    rows[:, 0] = (steering.deflections.cast_ends - position) / crowd.radius[:, None]
    for index, hit in (detour_deflections(crowd, state) | steering.deflections.hits).items():
        rows[index, 1:] = (hit.touch - position[index]) / crowd.radius[index], hit.normal[:], hit.heading[:]


def detour_deflections(crowd: Crowd, state: AgentState) -> dict[int, Deflection]:
    """Those that chose the side of a detour, for as long as the agent is short of where they hit."""
    routes, along, found = state.steering.routing.routes.each, state.steering.guidance.along, {}
    for index in np.flatnonzero(crowd.is_on_path).tolist():
        if (hit := routes[index].deflection) and along[index] < math.dist(routes[index].points[0], hit.touch):
            found[index] = hit
    return found


def sensor_rows(vehicle: Vehicle, state: VehicleState, rays: list[Ray]) -> list[float]:
    """Flat, and without NumPy, which is slower for so few."""
    pose, count = state.drive.pose, vehicle.params.sensors.segments + 1
    to_offset = Matrix.Scale(1 / vehicle.footprint.length, 4) @ Matrix.Translation(-Vector(pose[:3]))
    numbers: list[float] = []
    for points, _, hit in rays:
        for point in points:
            numbers += (to_offset @ point)[:]
        numbers += numbers[-3:] * (count - len(points))
        numbers += hit.normal[:] if hit else (0, 0, 0)
    side = chosen_side(vehicle, state, rays)
    return [*numbers, *(0, 0, 0) * count, -side * math.sin(pose.yaw), side * math.cos(pose.yaw), 0]


def sensor_distances(rows: Array, car_length: float) -> Array:
    """By frame and ray, to the hit. Not a number where there was none."""
    distances = lengths(np.diff(rows[:, :-1, :NORMAL_ROW].astype(float), axis=2)).sum(axis=2) * car_length
    return np.where(rows[:, :-1, NORMAL_ROW].any(axis=2), distances, np.nan)


def chosen_side(vehicle: Vehicle, state: VehicleState, rays: list[Ray]) -> float:
    """The one that the sensors are steering to, or else the one on which the plan passes the scenery dead ahead."""
    ahead = [ray.hit.position for ray in rays[STRAIGHT] if ray.hit and ray.hit.obstacle is None]
    if state.driver.side or not (ahead and vehicle.plans):
        return state.driver.side
    _, station, left = state.route.leg.locate(ahead[0].x, ahead[0].y, state.route.segment)
    return -math.copysign(1, left) if station < state.route.leg.length else 0.0
