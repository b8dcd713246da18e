"""Phase 6, last part: those who stand on a moving floor go with it, and so does all that they had in mind."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...collision.capsule import Capsule
from ...maths.arrays import Array
from ...maths.transforms import transformed
from ..events import Contact
from ..objectives import carried_objective, rides_along
from .carrying import Rides
from .clearances import Surroundings, penetrations, with_measurements
from .crowd import Crowd
from .joined_scenery import bodies_among, with_moving_parts
from .routes import AgentRoute, routes_with
from .state import AgentState, Steering
from .tick import Tick


def carry(tick: Tick, state: AgentState) -> tuple[AgentState, list[Contact]]:
    """Whoever has scenery of its own that moves is measured again, in it as it stands on the next frame."""
    crowd, now, frame = tick.crowd, state.kinematics, tick.frame + 1
    if not (moved := with_moving_parts(crowd, tick.joined, frame)):
        return state, []
    rides, bodies = Rides(tick.carriers, tick.frame), bodies_among(crowd, tick.joined, tick.obstacles, frame)
    position = rides.carried(now.position)
    measured = {index: bodies[index].measure_at(position[index].tolist()) for index in moved}
    position[moved] = [spot.foot[:3] for spot in measured.values()]
    clearances = with_measurements(state.clearances, crowd, measured)
    now = now._replace(
        position=position, velocity=rides.turned(now.velocity), yaw=rides.turned_yaws(now.yaw), lift=clearances.lift
    )
    steering = carried_steering(crowd, rides, state.steering, bodies) if rides.moves else state.steering
    contacts = penetrations(crowd, Surroundings(bodies, clearances, position), frame)
    return state._replace(kinematics=now, clearances=clearances, steering=steering), contacts


def carried_steering(crowd: Crowd, rides: Rides, steering: Steering, bodies: list[Capsule]) -> Steering:
    """Only what outlasts a steering tick."""
    routing, deflections, target = steering.routing, steering.deflections, np.copy(steering.routing.target)
    routes = {
        index: carried_route(routing.routes.each[index], move, bodies[index])
        for index, move in rides.moves.items()
        if rides_along(routing.routes.each[index].objective)
    }
    target[list(routes)] = rides.carried(target)[list(routes)]
    return steering._replace(
        routing=routing._replace(routes=routes_with(routing.routes, routes, crowd.free_axes), target=target),
        milestones=steering.milestones._replace(place=rides.carried(steering.milestones.place)),
        deflections=deflections._replace(
            roaming_heading=rides.turned(deflections.roaming_heading), cast_ends=rides.carried(deflections.cast_ends)
        ),
    )


def carried_route(route: AgentRoute, move: Array, body: Capsule) -> AgentRoute:
    checked = route.checked and (
        route.checked[0],
        body.measure_at(transformed(move, np.array(route.checked[1].foot[:3])).tolist()),
    )
    return replace(
        route,
        objective=carried_objective(route.objective, move),
        points=transformed(move, route.points),
        checked=checked,
    )
