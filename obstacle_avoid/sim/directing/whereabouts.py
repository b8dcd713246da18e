"""What directing knows of an actor on one frame, whether that is an agent or a car."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import direction, directions, dot, lengths
from ..agents.routes import AgentRoute
from ..agents.state import AgentState
from ..itinerary import Stage
from ..objectives import Objective
from ..shot import ActorSpec
from ..vehicles.state import VehicleState
from ..vehicles.vehicle import Vehicle


class Whereabouts(NamedTuple):
    position: Array  # the ground under its middle
    yaw: float
    velocity: Array
    objective: Objective | None = None  # None before its first route
    remaining: float = math.inf  # along its route, to the next waypoint or the end
    is_complete: bool = True  # that route
    has_arrived: bool = False
    stalled: float = 0.0
    route: AgentRoute | None = None  # an agent's

    def follows(self, stage: Stage | None) -> bool:
        """An actor takes up a new stage on its next steering tick. Until then, the rest is about the old one."""
        return self.objective is not None and self.objective.stage is stage and self.remaining < math.inf


class Bodies:
    """Where some actors stand, each as a line with a width."""

    def __init__(self, actors: Sequence[tuple[ActorSpec, Whereabouts]]) -> None:
        self._middles = np.reshape([now.position for _, now in actors], (-1, 3))
        yaws, half_lengths, self._half_widths = np.reshape(
            [(now.yaw, own.half_length, own.half_width) for own, now in actors], (-1, 3)
        ).T
        self._axes, self._reach = directions(yaws), half_lengths - self._half_widths

    def gaps_to(self, point: Array) -> Array:
        offsets = point - self._middles
        along = dot(offsets, self._axes).clip(-self._reach, self._reach)
        return lengths(offsets - self._axes * along[:, None]) - self._half_widths


def agent_whereabouts(state: AgentState, index: int) -> Whereabouts:
    now, steering = state.kinematics, state.steering
    route, progress = steering.routing.routes.each[index], steering.progress
    return Whereabouts(
        now.position[index],
        now.yaw.item(index),
        now.velocity[index],
        route.objective,
        steering.guidance.remaining.item(index),
        route.is_complete,
        progress.arrived_on.item(index) >= 0,
        progress.stalled.item(index),
        route,
    )


def vehicle_whereabouts(vehicle: Vehicle, state: VehicleState) -> Whereabouts:
    now, route = state.drive, state.route
    beyond = route.length - route.waypoints[0].distance if len(route.waypoints) > 1 else 0.0
    return Whereabouts(
        vehicle.middle_at(now.pose),
        now.pose.yaw,
        direction(now.pose.yaw) * now.velocity,
        route.objective,
        route.remaining - beyond,
        route.is_complete,
        state.progress.has_arrived,
        state.progress.stalled,
    )
