"""A simulation that takes over from a bake on some frame. All it knows of the past is what keys and reports hold."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from ..collision.chassis import Pose
from ..maths.arrays import Array
from ..maths.series import at
from ..maths.transforms import transformed, turn_of
from ..maths.vectors import dot, lengths
from ..navigation.planner import Route
from .agents.cameras import Damped, View
from .agents.keyed_motion import Playback
from .agents.state import AgentStart
from .agents.walkways import surface_velocities
from .debug_view import sensor_distances
from .directing.calls import StopVisit
from .directing.step import History
from .directing.ways import Ways
from .events import Contact
from .itinerary import FollowKeys, GoTo, GoToNearest, Tour, Visit, Wander
from .motion import Motion
from .objectives import Course, Situation, objective_for
from .orders import Orders
from .progress import NEVER
from .report import Outcome
from .shot import ActorSpec, AgentSpec, CarSpec, Shot
from .simulation import Simulation
from .state import Handover
from .vehicles.state import VehicleStart
from .vehicles.vehicle import Drive


class Take(NamedTuple):
    """One actor's bake, from the shot's first frame to the one after the join."""

    position: Array  # as in a Motion
    rotation: Array  # from x ahead and y left
    is_hidden: Array
    outcome: Outcome | None
    debug_view: Array | None


class Track(NamedTuple):
    """Against the floor, over the frame before each."""

    yaw: Array
    velocity: Array
    yaw_rate: Array


def retaken(shot: Shot, frame: int, takes: Mapping[str, Take]) -> Simulation:
    """With the Motion up to `frame` filled in from the takes."""
    ways, handover = Ways(shot, []), Handover(frame, {}, {}, {})
    tracks = {own.name: track_of(ways, own, takes[own.name]) for own in (*shot.agents, *shot.cars)}
    for agent in shot.agents:
        handover.agents[agent.name] = agent_start_at(ways, agent, takes[agent.name], tracks[agent.name], frame)
    for car in shot.cars:
        handover.cars[car.name] = vehicle_start_at(ways, car, takes[car.name], tracks[car.name], frame)
    handover.histories.update({name: history_at(shot, own, frame) for name, own in takes.items()})
    simulation = Simulation(shot, handover)
    fill_past(simulation, takes, tracks)
    return simulation


def track_of(ways: Ways, actor: ActorSpec, take: Take) -> Track:
    yaw = np.unwrap(np.arctan2(take.rotation[:, 1, 0], take.rotation[:, 0, 0]))
    yaw += math.tau * round((actor.yaw - yaw[0]) / math.tau)
    moves, turns = np.diff(take.position, axis=0, prepend=take.position[:1]), np.diff(yaw, prepend=yaw[0])
    is_carried = ways.shot.movers and (isinstance(actor, CarSpec) or (isinstance(actor, AgentSpec) and actor.grounded))
    for frame, place in enumerate(take.position[:-1] if is_carried else ()):
        if floor := ways.floor_under(actor, place, frame):
            carried = floor.carries(frame, frame + 1)
            moves[frame + 1] -= transformed(carried, place) - place
            turns[frame + 1] -= turn_of(carried)
    return Track(yaw, moves * ways.shot.fps, turns * ways.shot.fps)


def agent_start_at(ways: Ways, agent: AgentSpec, take: Take, track: Track, frame: int) -> AgentStart:
    (x, y, z), velocity, yaw = take.position[frame].tolist(), track.velocity[frame], float(track.yaw[frame])
    pitch, bank = map(float, tilt_and_bank(take.rotation[frame]))
    view, playback, body_yaw, yaw_rate = None, None, yaw, float(track.yaw_rate[frame])
    if agent.camera:  # it rides above its capsule, which heads the way that it goes
        terrain, rate = (
            ways.shot.scenery.terrain(agent.max_slope),
            pitch - float(tilt_and_bank(take.rotation[max(frame - 1, 0)])[0]),
        )
        ground = (
            terrain.ground(x, y, z + agent.radius, z - agent.step_height - agent.radius) if agent.grounded else None
        )
        z, pitching = ground.z if ground else z, Damped(agent.camera.rest_pitch + pitch, rate * ways.shot.fps)
        view = View(Damped(yaw, yaw_rate), pitching, Damped(0.0, velocity[2]))
        body_yaw, yaw_rate = math.atan2(velocity[1], velocity[0]) if velocity[:2].any() else yaw, 0.0
    if isinstance(keys := agent.itinerary[-1], FollowKeys):
        gaps = lengths(keys.places[: frame + 1] - (x, y, z))
        clock = int(
            np.flatnonzero(gaps <= gaps.min() + agent.radius * ways.shot.params.agents.arrival.arrival_radii)[-1]
        )
        clock = frame if len(keys.places) == 1 else clock
        keyed = (at(keys.places, clock) - at(keys.places, max(clock - 1, 0))) * ways.shot.fps * (1, 1, agent.flies)
        playback = Playback(
            clock, keyed, keyed, z, 0.0, False, math.remainder(yaw - float(at(keys.yaws, frame)), math.tau)
        )
    situation = situation_at(ways, agent, take, frame)._replace(position=np.array([x, y, z]))
    arrived_on = arrival_by(ways.shot, take, frame)
    return AgentStart(situation, velocity, body_yaw, yaw_rate, None, playback, view, bank, arrived_on)


def vehicle_start_at(ways: Ways, car: CarSpec, take: Take, track: Track, frame: int) -> VehicleStart:
    speeds, steers = speeds_and_steers(car, take, track)
    x, y, z = take.position[frame].tolist()
    drive = Drive(Pose(x, y, z, float(track.yaw[frame])), float(speeds[frame]), float(steers[frame]))
    return VehicleStart(situation_at(ways, car, take, frame), drive, arrived_on=arrival_by(ways.shot, take, frame))


def speeds_and_steers(car: CarSpec, take: Take, track: Track) -> tuple[Array, Array]:
    """On each frame. Keys tell nothing of the steering of a car that hardly moves, so it is as it last was."""
    over_frame = dot(track.velocity, take.rotation[:, :, 0])
    speeds = (over_frame + np.append(over_frame[1:], over_frame[-1])) / 2
    speeds[0] = over_frame[min(1, len(speeds) - 1)]
    moves = np.abs(over_frame) > car.footprint.half_width / 2
    steers = np.arctan(car.footprint.wheelbase * track.yaw_rate * moves / np.where(moves, over_frame, 1))
    return speeds, steers[np.maximum.accumulate(np.arange(len(moves)) * moves)].clip(-car.max_steer, car.max_steer)


def tilt_and_bank(rotation: Array) -> tuple[Array, Array]:
    return np.arcsin(rotation[..., 2, 0].clip(-1, 1)), -np.arctan2(rotation[..., 2, 1], rotation[..., 2, 2])


def arrival_by(shot: Shot, take: Take, frame: int) -> int:
    arrival = take.outcome.arrival_frame if take.outcome else None
    return arrival - shot.first_frame if arrival is not None and 0 <= arrival - shot.first_frame <= frame else NEVER


def situation_at(ways: Ways, actor: ActorSpec, take: Take, frame: int) -> Situation:
    """Follow the past along the itinerary, to tell which lap, which way back or which waypoint the actor is on."""
    now, shot = Situation(0, take.position[0]), ways.shot
    stage, params = actor.itinerary[-1], shot.params.itinerary
    if isinstance(stage, Tour | GoTo | GoToNearest):
        return Situation(frame, take.position[frame])
    orders, floor = Orders({}, lambda _: actor.position), ways.floor_under(actor, actor.position, 0)
    reach = params.passing_lengths * 2 * actor.half_length
    for later in (*range(0, frame, shot.params.avoidance_period(shot.fps)), frame):
        position, drift = take.position[later], floor.carries(0, later) if floor else now.drift
        objective = objective_for(actor, now, orders, lambda point, _: Route(point[None]), params)
        goal = objective.points[0] if isinstance(objective, Course) else objective.point
        is_there = math.dist(position[:2], goal[:2]) < reach and abs(position[2] - goal[2]) < actor.height
        is_done = is_there and isinstance(objective.stage, Visit | Wander)
        now = Situation(later, position, objective, math.dist(position, now.position), is_done, drift=drift)
    return now


def history_at(shot: Shot, take: Take, frame: int) -> History:
    shown, visits = np.flatnonzero(~take.is_hidden[: frame + 1]), []
    for entry in take.outcome.stops if take.outcome else ():
        arrival, departure = (
            None if entry[key] is None else entry[key] - shot.first_frame
            for key in ("arrival_frame", "departure_frame")
        )
        if any(own is not None and own <= frame for own in (arrival, departure)):
            has_left = departure is not None and departure <= frame
            visits.append(StopVisit(entry["stop"] - 1, entry["target"], arrival, departure if has_left else None))
    has_exited = len(shown) and take.is_hidden[frame] and arrival_by(shot, take, frame) != NEVER
    return History(bool(len(shown)), int(shown[-1]) + 1 if has_exited else None, tuple(visits))


def fill_past(simulation: Simulation, takes: Mapping[str, Take], tracks: Mapping[str, Track]) -> None:
    shot, motion, past = simulation.shot, simulation.motion, slice(simulation.frame + 1)
    for index, agent in enumerate(shot.agents):
        take, track, rows = takes[agent.name], tracks[agent.name], motion.agents
        rows.position[past, index], rows.yaw[past, index] = take.position[past], track.yaw[past]
        rows.tilt[past, index], rows.bank[past, index] = tilt_and_bank(take.rotation[past])
        fill_record(motion, shot, agent.name, take, past, rows.is_stalled[:, index], rows.casts[:, index])
    if crowd := simulation.crowd:
        velocities = np.stack([tracks[own.name].velocity[past] for own in shot.agents], axis=1) * crowd.free_axes
        for frame, velocity in enumerate(velocities):
            motion.agents.speed[frame] = lengths(velocity - surface_velocities(crowd, motion.agents.position[frame]))
    for car, driven in zip(shot.cars, motion.cars):
        take, track = takes[car.name], tracks[car.name]
        driven.matrix[past] = np.eye(4)
        driven.matrix[past, :3, :3], driven.matrix[past, :3, 3] = take.rotation[past], take.position[past]
        driven.yaw[past] = track.yaw[past]
        driven.speed[past], driven.steer[past] = (own[past] for own in speeds_and_steers(car, take, track))
        fill_record(motion, shot, car.name, take, past, driven.is_stalled, driven.rays)
        driven.sensors[past] = sensor_distances(driven.rays[past], car.footprint.length)


def fill_record(motion: Motion, shot: Shot, name: str, take: Take, past: slice, stalls: Array, view: Array) -> None:
    """What the old bake's report and debug view say of the past."""
    column, history = motion.directions.column_of[name], history_at(shot, take, past.stop - 1)
    motion.directions.is_absent[past, column] = take.is_hidden[past]
    for visit in history.visits:
        if visit.arrival is not None:
            motion.directions.stop[past, column][max(visit.arrival, 0) : visit.departure] = visit.stop
    if take.debug_view is not None and take.debug_view.shape[1:] == view.shape[1:]:
        view[past] = take.debug_view[past]
    if outcome := take.outcome:
        frames = range(shot.first_frame, shot.first_frame + past.stop)
        stalls[[frames.index(own) for own in outcome.trouble_frames if own in frames]] = True
        if outcome.contact_frame in frames and outcome.contact_frame is not None:
            motion.contacts[name] = Contact(frames.index(outcome.contact_frame), name, outcome.contact_object or "")
