"""The whole state of a simulation on one frame. It is never changed, so keeping it is all that saving it takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ..collision.chassis import Pose
from ..maths.arrays import Array
from .agents.clearances import Surroundings, penetrations
from .agents.crowd import Crowd
from .agents.state import AgentState, agent_start, agent_start_from, first_agent_state, first_bodies
from .events import Contact
from .shot import Shot
from .vehicles.state import VehicleState, first_vehicle_state
from .vehicles.vehicle import Vehicle


class SimState(NamedTuple):
    frame: int
    agents: AgentState | None
    vehicles: tuple[VehicleState, ...]


def first_state(crowd: Crowd | None, vehicles: list[Vehicle], before: tuple[Shot, SimState] | None = None) -> SimState:
    """`before` is an earlier version of the shot, with its state. The actors that it knows carry on from there."""
    shot, state = before or (None, SimState(0, None, ()))
    frame, agents = state.frame, state.agents
    rows = {spec.name: row for row, spec in enumerate(shot.agents if shot else ())}
    cars = {spec.name: own for spec, own in zip(shot.cars if shot else (), state.vehicles)}
    starts = {
        spec.name: agent_start_from(agents, rows[spec.name], frame)
        if agents and spec.name in rows
        else agent_start(spec, frame)
        for spec in (crowd.specs if crowd else ())
    }
    places = {name: start.situation.position for name, start in starts.items()}
    places |= {
        own.spec.name: middle_of(own, cars[own.spec.name].drive.pose if own.spec.name in cars else own.start)
        for own in vehicles
    }
    return SimState(
        frame,
        first_agent_state(crowd, list(starts.values()), frame, places.__getitem__) if crowd else None,
        tuple(first_vehicle_state(own, frame, places.__getitem__, cars.get(own.spec.name)) for own in vehicles),
    )


def middle_of(vehicle: Vehicle, pose: Pose) -> Array:
    return np.array((*pose.ahead(vehicle.footprint.middle), pose.z))


def contacts_at_start(crowd: Crowd | None, vehicles: list[Vehicle], state: SimState) -> Iterator[Contact]:
    """Actors that stand inside the scenery."""
    if crowd and state.agents:
        feet = state.agents.kinematics.position
        bodies = first_bodies(crowd, feet, state.frame)[0]
        yield from penetrations(crowd, Surroundings(bodies, state.agents.clearances, feet), state.frame)
    for vehicle, own in zip(vehicles, state.vehicles):
        if name := vehicle.placed(own.drive.pose, state.frame).chassis.touched(own.drive.pose):
            yield Contact(state.frame, vehicle.spec.name, name)
