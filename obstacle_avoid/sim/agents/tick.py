"""What the phases of one frame all read."""

from __future__ import annotations

from typing import NamedTuple

from ...collision.movers import Mover
from ..orders import Orders
from .clearances import Surroundings, look_around
from .crowd import Crowd, Kinematics
from .joined_scenery import Joined, bodies_among, changed_between, footing_of, joined_to, settled_obstacles
from .keyed_motion import Playback, advance_playback
from .moving_obstacles import MovingObstacleAvoidance
from .obstacles import Obstacles, Seen
from .ordering import CrowdOrders, crowd_orders
from .state import AgentState


class Tick(NamedTuple):
    crowd: Crowd
    frame: int
    now: Kinematics
    carriers: dict[int, Mover]
    obstacles: Obstacles
    joined: Joined
    around: Surroundings
    moving: MovingObstacleAvoidance
    playbacks: dict[int, Playback]  # advanced to the next frame
    orders: Orders
    ordered: CrowdOrders


def begin_tick(crowd: Crowd, state: AgentState, cars: list[Seen], frame: int, orders: Orders) -> Tick:
    """Find what counts as each agent's scenery, renew the clearances that need it, and play the keys on."""
    now, ahead = state.kinematics, (state.steering.routing.routes.table, state.steering.guidance.along)
    footing = footing_of(crowd, now.position, frame)
    obstacles = Obstacles(crowd, cars, footing.carriers, frame)
    ordered = crowd_orders(crowd, orders)
    settled = settled_obstacles(
        crowd, state.joined.solids, obstacles, ahead, now.position, state.steering.progress.stalled, frame
    )
    joined = joined_to(footing, settled + ordered.boardings)
    bodies = bodies_among(crowd, joined, obstacles, frame)
    stale = [index for before, after in zip(state.joined, joined) for index in changed_between(before, after)]
    around = look_around(crowd, state.clearances, now, bodies, stale, frame)
    playbacks = {
        i: advance_playback(crowd, i, playback, now, bodies[i], frame) for i, playback in state.playbacks.items()
    }
    moving = MovingObstacleAvoidance(crowd, now, around, obstacles, joined.solids, ordered, frame)
    return Tick(crowd, frame, now, footing.carriers, obstacles, joined, around, moving, playbacks, orders, ordered)
