"""All that the agents carry from one frame to the next. It is never changed: each step makes a new one."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.vectors import direction, zero_vectors
from ..itinerary import FollowKeys, Wait
from ..objectives import Situation
from ..orders import Orders
from ..progress import NEVER, Progress
from ..shot import AgentSpec
from .arrival import Milestones
from .avoidance import Avoidance, Choice
from .cameras import View, first_view
from .clearances import Clearances, Surroundings, with_measurements
from .corridors import Lanes
from .crowd import Crowd, Kinematics
from .formation import NO_FORMATION, Formation
from .joined_scenery import Joined, bodies_among, footing_of, joined_to
from .keyed_motion import Playback
from .locomotion import Demand, demand_for
from .neighbours import Neighbours, find_neighbours
from .obstacles import Obstacles
from .ordering import crowd_orders
from .route_following import Guidance
from .routing import Routing, first_routes, situation_of
from .scenery_avoidance import Deflections
from .schedules import Schedule
from .yielding import Yielding


class Steering(NamedTuple):
    """What was decided on the last steering tick."""

    frame: int
    routing: Routing
    schedules: dict[int, Schedule]
    lanes: Lanes
    formation: Formation
    guidance: Guidance
    is_gathered: Array
    is_at_signal: Array
    milestones: Milestones
    progress: Progress
    neighbours: Neighbours
    yielding: Yielding
    avoidance: Avoidance
    deflections: Deflections
    demand: Demand

    @property
    def correction(self) -> Array:
        """All that avoiding things has added to the preferred velocity."""
        return self.demand.velocity - self.guidance.velocity

    @property
    def is_standing(self) -> Array:
        return self.progress.has_arrived & ~self.yielding.is_yielding


class AgentState(NamedTuple):
    kinematics: Kinematics
    clearances: Clearances
    joined: Joined
    playbacks: dict[int, Playback]
    steering: Steering
    views: dict[int, View]  # of the cameras


class AgentStart(NamedTuple):
    """What an agent begins with: its place in the shot, or what it had before an edit or a retake."""

    situation: Situation
    velocity: Array
    yaw: float
    yaw_rate: float = 0.0
    roaming_heading: Array | None = None
    playback: Playback | None = None
    view: View | None = None
    bank: float = 0.0
    pitch: float = 0.0
    arrived_on: int = NEVER


def agent_start(spec: AgentSpec, frame: int) -> AgentStart:
    speed = 0.0 if isinstance(spec.itinerary[0], Wait | FollowKeys) else min(spec.start_speed, float(spec.speed[0]))
    return AgentStart(Situation(frame, spec.position), direction(spec.yaw) * speed, spec.yaw)


def agent_start_from(state: AgentState, index: int, frame: int) -> AgentStart:
    now, steering = state.kinematics, state.steering
    route, along = steering.routing.routes.each[index], steering.guidance.along[index]
    situation, heading = (
        situation_of(route, along, frame, now.position[index]),
        steering.deflections.roaming_heading[index],
    )
    return AgentStart(
        situation,
        now.velocity[index],
        now.yaw[index],
        now.yaw_rate[index],
        heading,
        state.playbacks.get(index),
        state.views.get(index),
        now.bank[index],
        now.pitch[index],
    )


def first_bodies(crowd: Crowd, feet: Array, frame: int) -> tuple[list[Capsule], Joined]:
    """On the floors that they stand on, before anything has been seen to settle."""
    joined = joined_to(footing_of(crowd, feet, frame))
    return bodies_among(crowd, joined, Obstacles(crowd, [], {}, frame), frame), joined


def first_agent_state(crowd: Crowd, starts: list[AgentStart], frame: int, orders: Orders) -> AgentState:
    count, zeros, vectors, nobody = (
        crowd.count,
        np.zeros(crowd.count),
        zero_vectors(crowd.count),
        np.zeros(crowd.count, bool),
    )
    bodies, joined = first_bodies(crowd, np.array([start.situation.position for start in starts]), frame)
    measured = {
        index: bodies[index].measure_at(start.situation.position.tolist()) for index, start in enumerate(starts)
    }
    position = np.asfortranarray([spot.foot[:3] for spot in measured.values()])
    velocity = np.asfortranarray([start.velocity for start in starts]) * crowd.free_axes
    yaw, yaw_rate = np.array([start.yaw for start in starts]), np.array([start.yaw_rate for start in starts])
    clearances = with_measurements(Clearances.unmeasured(count), crowd, measured)
    bank, pitch = (
        np.array([start.bank for start in starts]),
        np.array([start.pitch for start in starts]) * (crowd.pitch > 0),
    )
    now = Kinematics(position, velocity, yaw, yaw_rate, bank, pitch, clearances.lift)
    routing = first_routes(
        crowd, [start.situation for start in starts], Surroundings(bodies, clearances, position), joined.solids, orders
    )
    headings = [direction(start.yaw) if start.roaming_heading is None else start.roaming_heading for start in starts]
    progress = Progress.starting(np.array([start.arrived_on for start in starts]), frame)
    steering = Steering(
        frame - crowd.steering_period,
        routing,
        {},
        Lanes.on_the_line(count),
        NO_FORMATION,
        Guidance(
            zeros,
            zeros,
            zeros,
            velocity,
            vectors,
            vectors,
            zeros,
            zeros + np.inf,
            zeros,
            progress.has_arrived,
            nobody,
            nobody,
        ),
        nobody,
        nobody,
        Milestones(position, zeros),
        progress,
        find_neighbours(crowd, None, now, velocity, crowd_orders(crowd, orders).is_present, frame),
        Yielding.by_nobody(count),
        Avoidance(Choice.of_nobody(crowd), vectors, velocity),
        Deflections(np.asfortranarray(headings), vectors, {}, position),
        demand_for(crowd, velocity, zeros),
    )
    at_rest = Playback(frame, np.zeros(3), np.zeros(3), 0.0, 0.0, True)
    playbacks = {index: starts[index].playback or at_rest for index in crowd.keys}
    views = {
        index: starts[index].view or first_view(camera, position[index], yaw[index], frame, orders.locate)
        for index, camera in crowd.cameras.items()
    }
    return AgentState(now, clearances, joined, playbacks, steering, views)
