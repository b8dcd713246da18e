"""What directing knows of an actor on one frame, whether that is an agent or a car."""

from __future__ import annotations

import math
from typing import NamedTuple

from ...maths.arrays import Array
from ...maths.vectors import direction
from ..agents.state import AgentState
from ..itinerary import Stage
from ..objectives import Objective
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

    def follows(self, stage: Stage | None) -> bool:
        """An actor takes up a new stage on its next steering tick. Until then, the rest is about the old one."""
        return self.objective is not None and self.objective.stage is stage and self.remaining < math.inf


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
        bool(state.progress.has_arrived[0]),
        float(state.progress.stalled[0]),
    )
