"""The step loop that the preview, the bake and the command line all run."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from ..maths.arrays import Array
from ..navigation.pauses import kept
from .actors import Actors
from .agents.crowd import Crowd
from .agents.state import AgentState
from .agents.step import step_agents
from .directing.step import Director
from .directing.ways import Ways
from .directing.whereabouts import Whereabouts, agent_whereabouts, vehicle_whereabouts
from .events import Contact
from .motion import Motion
from .orders import NO_ORDER, Orders
from .shot import ActorSpec, Shot
from .state import Handover, SimState, contacts_at_start, first_state, handover_from
from .vehicles.riding import carry
from .vehicles.sensors import read_sensors
from .vehicles.state import VehicleState
from .vehicles.step import step_vehicles
from .vehicles.vehicle import Vehicle


class Simulation:
    def __init__(self, shot: Shot, resume: tuple[Shot, SimState] | Handover | None = None) -> None:
        """`resume` is a state to go on from, with the shot that it is of, or what a retake begins with.

        If that is this shot, the motion from there on is exactly that of an unbroken run. If it is an earlier version,
        with the same origin, the actors keep their poses and their places in their itineraries, and plan again.
        """
        self.shot, self.motion = shot, Motion(shot)
        self.crowd = kept(Crowd, shot) if shot.agents else None
        self.vehicles = [kept(Vehicle, shot, spec) for spec in shot.cars]
        self.agent_index = {spec.name: index for index, spec in enumerate(shot.agents)}
        self.vehicle_index = {spec.name: index for index, spec in enumerate(shot.cars)}
        self.director = kept(Director, Ways(shot, self.vehicles))
        if isinstance(resume, Handover) or resume is None:
            state = first_state(self.crowd, self.vehicles, self.director, resume)
        elif resume[0] is shot:
            state = resume[1]
        else:
            state = first_state(self.crowd, self.vehicles, self.director, handover_from(*resume))
        self._advance_to(state, contacts_at_start(self.crowd, self.vehicles, state))

    @property
    def frame(self) -> int:
        return self.state.frame

    @property
    def is_finished(self) -> bool:
        return self.frame >= self.shot.frame_count - 1

    def can_resume_in(self, edited: Shot) -> bool:
        frames = [(shot.first_frame, shot.frame_count, shot.fps) for shot in (self.shot, edited)]
        return frames[0] == frames[1] and np.array_equal(self.shot.scenery.origin, edited.scenery.origin)

    def resumed_in(self, edited: Shot, renamed: Mapping[str, str] | None = None) -> Simulation:
        """With the motion so far. An edit to the frames or the origin starts it again.

        `renamed` gives the new names of actors by their old ones.
        """
        if not self.can_resume_in(edited):
            return Simulation(edited)
        names = renamed or {}
        agents = [replace(spec, name=names.get(spec.name, spec.name)) for spec in self.shot.agents]
        cars = [replace(spec, name=names.get(spec.name, spec.name)) for spec in self.shot.cars]
        resumed = Simulation(edited, (replace(self.shot, agents=agents, cars=cars), self.state))
        resumed.motion.copy_past(
            self.motion, self.frame, indices_in(agents, edited.agents), indices_in(cars, edited.cars)
        )
        return resumed

    def step(self) -> None:
        """Cars go first, since an agent can react within the frame and a car cannot."""
        actors, agents, frame, orders = self.actors, self.state.agents, self.frame, self.orders
        met = kept(step_vehicles, actors, self._rays, orders, frame)
        # A car takes an agent for a box, so the agent's own test decides between the two.
        contacts = [contact for contact in met if contact.obstacle not in self.agent_index]
        if self.crowd and agents:
            agents, met = kept(
                step_agents, self.crowd, agents, actors.cars_for_agents(self.crowd, agents), frame, orders
            )
            with_cars = [contact for contact in met if contact.obstacle in self.vehicle_index]
            contacts += met + [Contact(contact.frame, contact.obstacle, contact.actor) for contact in with_cars]
        cars = tuple(carry(vehicle, state, frame) for vehicle, state in zip(self._placed, actors.states))
        directing = self.director.step(self.state.directing, partial(self.whereabouts, agents, cars), frame + 1)
        self._advance_to(SimState(frame + 1, agents, cars, directing), contacts)

    def whereabouts(self, agents: AgentState | None, cars: Sequence[VehicleState], actor: ActorSpec) -> Whereabouts:
        if agents and actor.name in self.agent_index:
            return agent_whereabouts(agents, self.agent_index[actor.name])
        index = self.vehicle_index[actor.name]
        return vehicle_whereabouts(self.vehicles[index], cars[index])

    def _advance_to(self, state: SimState, contacts: Iterable[Contact]) -> None:
        """Read the sensors, now that everyone has moved, and append the frame to the motion.

        The rays, `orders`, `_placed` and `actors` derive from the state alone, so they are not part of it.
        """
        self.state, frame = state, state.frame
        locator = partial(locate, state, self.agent_index, self.vehicle_index, self.vehicles)
        self.orders = orders = Orders(state.directing.orders, locator)
        self._placed = [vehicle.placed(own.drive.pose, frame) for vehicle, own in zip(self.vehicles, state.vehicles)]
        self.actors = Actors(self.shot, self.crowd, self._placed, state.agents, state.vehicles, orders, frame)
        self._rays = [
            read_sensors(vehicle, own.drive.pose, self.actors.in_sensor_range(index), frame)
            for index, (vehicle, own) in enumerate(zip(self._placed, state.vehicles))
        ]
        if self.crowd and state.agents:
            self.motion.agents.append(frame, self.crowd, state.agents)
        for motion, vehicle, own, rays in zip(self.motion.cars, self.vehicles, state.vehicles, self._rays):
            motion.append(frame, vehicle, own, rays)
        self.motion.directions.append(frame, state.directing)
        for contact in contacts:
            if orders.each.get(contact.actor, NO_ORDER).is_shown:
                self.motion.contacts.setdefault(contact.actor, contact)


def locate(
    state: SimState, agent_index: dict[str, int], vehicle_index: dict[str, int], vehicles: list[Vehicle], name: str
) -> Array:
    """Where an actor is at the start of the step, for those that follow it."""
    if state.agents and name in agent_index:
        return state.agents.kinematics.position[agent_index[name]].copy()
    index = vehicle_index[name]
    return vehicles[index].middle_at(state.vehicles[index].drive.pose)


def indices_in(earlier: Sequence[ActorSpec], actors: Sequence[ActorSpec]) -> list[int | None]:
    indices = {spec.name: index for index, spec in enumerate(earlier)}
    return [indices.get(spec.name) for spec in actors]
