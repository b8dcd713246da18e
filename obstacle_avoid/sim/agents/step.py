"""One frame for all agents, phase by phase. Every phase returns new values, and changes nothing."""

from __future__ import annotations

from ..events import Contact
from ..orders import Orders
from .cameras import glide
from .character_mover import collide
from .clearances import Surroundings, with_measurements
from .crowd import Crowd
from .ground import on_ground
from .keyed_motion import moved_by_keys
from .locomotion import held_while_hidden, move
from .obstacles import Seen
from .riding import carry
from .state import AgentState
from .steering import avoid_actors, deflect_off_scenery, find_preferred_velocities, follow_itineraries, is_steering_due
from .tick import begin_tick


def step_agents(
    crowd: Crowd, state: AgentState, cars: list[Seen], frame: int, orders: Orders
) -> tuple[AgentState, list[Contact]]:
    """From `frame` to the next."""
    tick, steering = begin_tick(crowd, state, cars, frame, orders), state.steering

    if is_steering_due(tick, steering):
        # 1. Itinerary
        steering = follow_itineraries(tick, steering)
        # 2. Route
        steering = find_preferred_velocities(tick, steering)
        # 3. Avoid
        steering = avoid_actors(tick, steering)
        steering = deflect_off_scenery(tick, steering)

    # 4. Move
    wanted = move(crowd, tick.now, steering.demand)
    wanted = moved_by_keys(crowd, wanted, state.playbacks, tick.playbacks, steering.correction, tick.now, frame)
    wanted = held_while_hidden(crowd, wanted, tick.now, tick.ordered.is_shown)

    # 5. Collide
    close = steering.neighbours.close.among(tick.ordered.is_present)
    moved = collide(crowd, wanted.step, tick.around, close, steering.is_standing, tick.moving)
    clearances = with_measurements(tick.around.clearances, crowd, moved.swept, moved.stepped)
    clearances = clearances._replace(least=tick.moving.least_gaps(moved.position, clearances.least))

    # 6. Ground
    around = Surroundings(tick.around.bodies, clearances, moved.position)
    kinematics = on_ground(crowd, tick.now, wanted, around, tick.ordered.is_present)
    views = glide(
        crowd, state.views, tick.now, kinematics, around, steering.routing, steering.guidance, frame, orders.locate
    )
    after, crushed = carry(tick, AgentState(kinematics, clearances, tick.joined, tick.playbacks, steering, views))

    return after, [*tick.moving.contacts(moved.position), *crushed]
