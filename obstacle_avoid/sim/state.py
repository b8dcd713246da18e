"""The whole state of a simulation on one frame. It is never changed, so keeping it is all that saving it takes."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from ..maths.vectors import direction
from ..navigation.pauses import kept
from .agents.clearances import Surroundings, penetrations
from .agents.crowd import Crowd
from .agents.state import AgentStart, AgentState, agent_start, agent_start_from, first_agent_state, first_bodies
from .directing.step import Directing, Director, History
from .directing.whereabouts import Whereabouts
from .events import Contact
from .orders import Orders
from .shot import Shot
from .vehicles.state import VehicleStart, VehicleState, first_vehicle_state, vehicle_start_from
from .vehicles.vehicle import Vehicle


class SimState(NamedTuple):
    frame: int
    agents: AgentState | None
    vehicles: tuple[VehicleState, ...]
    directing: Directing


class Handover(NamedTuple):
    """What actors carry into a new simulation, by name. Any other begins at its place in the shot."""

    frame: int
    agents: dict[str, AgentStart]
    cars: dict[str, VehicleStart]
    histories: dict[str, History]


def handover_from(shot: Shot, state: SimState) -> Handover:
    frame, agents = state.frame, state.agents
    return Handover(
        frame,
        {spec.name: agent_start_from(agents, row, frame) for row, spec in enumerate(shot.agents) if agents},
        {spec.name: vehicle_start_from(driven, frame) for spec, driven in zip(shot.cars, state.vehicles)},
        {spec.name: state.directing.history_of(spec.name) for spec in (*shot.agents, *shot.cars)},
    )


def first_state(crowd: Crowd | None, vehicles: list[Vehicle], director: Director, given: Handover | None) -> SimState:
    frame, agents, cars, histories = given or Handover(0, {}, {}, {})
    starts = {spec.name: agents.get(spec.name) or agent_start(spec, frame) for spec in (crowd.specs if crowd else ())}
    seen = {name: Whereabouts(own.situation.position, own.yaw, own.velocity) for name, own in starts.items()}
    for vehicle in vehicles:
        start = cars.get(vehicle.spec.name)
        pose, speed = start.drive[:2] if start else (vehicle.start, vehicle.spec.start_speed)
        seen[vehicle.spec.name] = Whereabouts(vehicle.middle_at(pose), pose.yaw, direction(pose.yaw) * speed)
    directing = kept(director.first, histories, lambda actor: seen[actor.name], frame)
    orders = Orders(directing.orders, lambda name: seen[name].position)
    return SimState(
        frame,
        kept(first_agent_state, crowd, list(starts.values()), frame, orders) if crowd else None,
        tuple(kept(first_vehicle_state, own, frame, orders, cars.get(own.spec.name)) for own in vehicles),
        directing,
    )


def contacts_at_start(crowd: Crowd | None, vehicles: list[Vehicle], state: SimState) -> Iterator[Contact]:
    """Actors that stand inside the scenery."""
    if crowd and state.agents:
        feet = state.agents.kinematics.position
        bodies = first_bodies(crowd, feet, state.frame)[0]
        yield from penetrations(crowd, Surroundings(bodies, state.agents.clearances, feet), state.frame)
    for vehicle, own in zip(vehicles, state.vehicles):
        if name := vehicle.placed(own.drive.pose, state.frame).chassis.touched(own.drive.pose):
            yield Contact(state.frame, vehicle.spec.name, name)
