"""What each actor carries into a retake."""

from __future__ import annotations

import math

import numpy as np

from ...collision.chassis import Pose
from ...collision.clearance import FOOT
from ...collision.support import Support
from ...maths.arrays import Array
from ...maths.series import at
from ...maths.transforms import turn_of
from ...maths.vectors import capped, lengths
from ...navigation.planner import Route
from ..agents.cameras import Damped, View
from ..agents.keyed_motion import Playback
from ..agents.state import AgentStart
from ..directing.calls import StopVisit
from ..directing.step import History
from ..directing.ways import Ways
from ..itinerary import FollowKeys, GoTo, GoToNearest, Tour, Visit, Wander
from ..objectives import Course, Situation, objective_for
from ..orders import Orders
from ..progress import NEVER
from ..shot import ActorSpec, AgentSpec, CarSpec, Shot
from ..vehicles.state import VehicleStart
from ..vehicles.vehicle import Drive
from .takes import Take, Track, steering_of, tilt_and_bank


def agent_start_at(ways: Ways, agent: AgentSpec, take: Take, track: Track, frame: int) -> AgentStart:
    start = AgentStart(
        situation_at(ways, agent, take, frame),
        velocity_at(ways.shot, agent, track, frame),
        float(track.yaw[frame]),
        float(track.yaw_rate[frame]),
        bank=float(tilt_and_bank(take.rotation[frame])[1]),
        pitch=float(tilt_and_bank(take.rotation[frame])[0]),
        arrived_on=arrival_by(ways.shot, take, frame),
    )
    if isinstance(keys := agent.itinerary[-1], FollowKeys):
        return start._replace(playback=playback_at(ways.shot, agent, keys, start))
    return with_view(ways.shot, agent, take, start) if agent.camera else start


def playback_at(shot: Shot, agent: AgentSpec, keys: FollowKeys, start: AgentStart) -> Playback:
    """It has got to the latest of its keyed places that it is near."""
    frame, position = start.situation.frame, start.situation.position
    gaps = lengths(keys.places[: frame + 1] - position)
    is_near = gaps <= gaps.min() + agent.radius * shot.params.agents.arrival.arrival_radii
    clock = int(np.flatnonzero(is_near)[-1]) if len(keys.places) > 1 else frame
    keyed = (at(keys.places, clock) - at(keys.places, max(clock - 1, 0))) * shot.fps * (1, 1, agent.flies)
    veer = math.remainder(start.yaw - float(at(keys.yaws, frame)), math.tau)
    return Playback(clock, keyed, keyed, position[2], 0.0, False, veer)


def with_view(shot: Shot, agent: AgentSpec, take: Take, start: AgentStart) -> AgentStart:
    """The keys are those of the view. The capsule under it stands on the ground, and heads the way that it goes."""
    assert agent.camera
    frame, (x, y, z), velocity = start.situation.frame, start.situation.position.tolist(), start.velocity
    before, tilt = tilt_and_bank(take.rotation[[max(frame - 1, 0), frame]])[0].tolist()
    top, bottom = z + agent.radius, z - agent.step_height - agent.radius
    support = Support(shot.scenery.terrain(agent.max_slope), FOOT * agent.radius, agent.step_height)
    ground = support.ground(x, y, top, bottom) if agent.grounded else None
    rise = z - ground.z - support.lift(ground) if ground else 0.0
    pitch = Damped(agent.camera.rest_pitch + tilt, (tilt - before) * shot.fps)
    return start._replace(
        situation=start.situation._replace(position=np.array([x, y, ground.z if ground else z])),
        yaw=math.atan2(velocity[1], velocity[0]) if velocity[:2].any() else start.yaw,
        yaw_rate=0.0,
        view=View(Damped(start.yaw, start.yaw_rate), pitch, Damped(rise, velocity[2])),
    )


def vehicle_start_at(ways: Ways, car: CarSpec, take: Take, track: Track, frame: int) -> VehicleStart:
    (x, y, z), speed = (
        take.position[frame].tolist(),
        velocity_at(ways.shot, car, track, frame) @ take.rotation[frame, :, 0],
    )
    lean = float(tilt_and_bank(take.rotation[frame])[1]) * (car.footprint.half_track == 0)
    trailers = tuple(Pose(x, y, z, turn_of(trailer[frame])) for trailer in take.trailers)
    pose = Pose(x, y, z, float(track.yaw[frame]), lean=lean, trailers=trailers)
    drive = Drive(pose, float(speed), float(steering_of(car, take, track)[frame]))
    return VehicleStart(situation_at(ways, car, take, frame), drive, arrived_on=arrival_by(ways.shot, take, frame))


def velocity_at(shot: Shot, actor: ActorSpec, track: Track, frame: int) -> Array:
    """No more than the actor could have gained, since a key that the user has moved is a jump and no velocity."""
    gain = shot.params.itinerary.retake_gain * actor.acceleration / shot.fps
    limit = np.maximum(lengths(track.velocity[max(frame - 1, 0)]), actor.start_speed) + gain
    is_keyed = isinstance(actor.itinerary[-1], FollowKeys)
    return track.velocity[frame] if is_keyed else capped(track.velocity[frame], limit)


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
    visits = []
    for entry in take.outcome.stops if take.outcome else ():
        arrival, departure = (
            None if entry[key] is None else entry[key] - shot.first_frame
            for key in ("arrival_frame", "departure_frame")
        )
        if any(own is not None and own <= frame for own in (arrival, departure)):
            has_left = departure is not None and departure <= frame
            visits.append(StopVisit(entry["stop"] - 1, entry["target"], arrival, departure if has_left else None))
    exit_frame = take.outcome.exit_frame if take.outcome else None
    has_exited = exit_frame is not None and exit_frame - shot.first_frame <= frame
    return History(True, (exit_frame or 0) - shot.first_frame if has_exited else None, tuple(visits))
