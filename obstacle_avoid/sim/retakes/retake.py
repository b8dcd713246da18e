"""A simulation that begins at the join, with the Motion before it filled in."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import dot, lengths
from ..agents.walkways import surface_velocities
from ..debug_view import sensor_distances
from ..directing.step import History
from ..directing.ways import Ways
from ..events import Contact
from ..shot import AgentSpec, CarSpec, Shot
from ..simulation import Simulation
from ..state import Handover
from .starts import agent_start_at, history_at, vehicle_start_at
from .takes import Take, Track, steering_of, tilt_and_bank, track_of


def retaken(shot: Shot, frame: int, takes: Mapping[str, Take]) -> Simulation:
    """With the Motion up to `frame` filled in. An actor with no take has yet to enter, and begins as in any bake."""
    ways, actors = Ways(shot, []), [own for own in (*shot.agents, *shot.cars) if own.name in takes]
    tracks = {own.name: track_of(ways, own, takes[own.name]) for own in actors}
    handover = Handover(frame, {}, {}, {name: history_at(shot, own, frame) for name, own in takes.items()})
    for actor in actors:
        if isinstance(actor, AgentSpec):
            handover.agents[actor.name] = agent_start_at(ways, actor, takes[actor.name], tracks[actor.name], frame)
        elif isinstance(actor, CarSpec):
            handover.cars[actor.name] = vehicle_start_at(ways, actor, takes[actor.name], tracks[actor.name], frame)
    simulation = Simulation(shot, handover)
    simulation.motion.copy_past(simulation.motion, frame, [None] * len(shot.agents), [None] * len(shot.cars))
    simulation.motion.directions.is_absent[:frame] = True
    fill_agents(simulation, takes, tracks)
    fill_cars(simulation, takes, tracks)
    for name, take in takes.items():
        fill_record(simulation, name, take, handover.histories[name])
    return simulation


def fill_agents(simulation: Simulation, takes: Mapping[str, Take], tracks: Mapping[str, Track]) -> None:
    crowd, rows, past = simulation.crowd, simulation.motion.agents, slice(simulation.frame + 1)
    if crowd is None:
        return
    velocities = np.zeros_like(rows.position[past])
    for index, agent in enumerate(crowd.specs):
        if take := takes.get(agent.name):
            rows.position[past, index], rows.yaw[past, index] = take.position[past], tracks[agent.name].yaw[past]
            rows.tilt[past, index], rows.bank[past, index] = tilt_and_bank(take.rotation[past])
            velocities[:, index] = tracks[agent.name].velocity[past] * crowd.free_axes[index]
    for frame, velocity in enumerate(velocities):
        rows.speed[frame] = lengths(velocity - surface_velocities(crowd, rows.position[frame]))


def fill_cars(simulation: Simulation, takes: Mapping[str, Take], tracks: Mapping[str, Track]) -> None:
    past = slice(simulation.frame + 1)
    for car, driven in zip(simulation.shot.cars, simulation.motion.cars):
        if take := takes.get(car.name):
            track = tracks[car.name]
            driven.matrix[past, :3, :3], driven.matrix[past, :3, 3] = take.rotation[past], take.position[past]
            driven.yaw[past], driven.steer[past] = track.yaw[past], steering_of(car, take, track)[past]
            for index, trailer in enumerate(take.trailers):
                driven.trailers[past, index] = trailer[past]
            driven.speed[past] = dot(track.velocity, take.rotation[:, :, 0])[past]
            driven.rays[past] = view_of(take, driven.rays[past])
            driven.sensors[past] = sensor_distances(driven.rays[past], car.footprint.length)


def fill_record(simulation: Simulation, name: str, take: Take, history: History) -> None:
    """What the old bake's report says of the past."""
    motion, first, past = simulation.motion, simulation.shot.first_frame, slice(simulation.frame + 1)
    column, frames = motion.directions.column_of[name], range(first, first + past.stop)
    motion.directions.is_absent[past, column] = take.is_hidden[past]
    for visit in history.visits:
        if visit.arrival is not None:
            motion.directions.stop[past, column][max(visit.arrival, 0) : visit.departure] = visit.stop
    if name in simulation.agent_index:
        motion.agents.casts[past, column] = view_of(take, motion.agents.casts[past, column])
        stalls = motion.agents.is_stalled[:, column]
    else:
        stalls = motion.cars[simulation.vehicle_index[name]].is_stalled
    if outcome := take.outcome:
        stalls[[frames.index(stall) for stall in outcome.trouble_frames if stall in frames]] = True
        if outcome.contact_frame is not None and outcome.contact_frame in frames:
            motion.contacts[name] = Contact(frames.index(outcome.contact_frame), name, outcome.contact_object or "")


def view_of(take: Take, like: Array) -> Array:
    """Blank if the bake has none, or the actor had another role then."""
    view = take.debug_view
    return view[: len(like)] if view is not None and view.shape[1:] == like.shape[1:] else np.zeros_like(like)
