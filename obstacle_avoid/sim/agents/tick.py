"""What the phases of one frame all read."""

from __future__ import annotations

from typing import NamedTuple

from ..objectives import Locator
from .clearances import Surroundings, look_around
from .crowd import Crowd, Kinematics
from .keyed_motion import Playback, advance_playback
from .moving_obstacles import MovingObstacleAvoidance, Obstacle
from .settled_obstacles import Settled, as_seen_with, changed_between, update_settled
from .state import AgentState


class Tick(NamedTuple):
    crowd: Crowd
    frame: int
    now: Kinematics
    settled: Settled
    around: Surroundings
    moving: MovingObstacleAvoidance
    playbacks: dict[int, Playback]  # advanced to the next frame
    locate: Locator


def begin_tick(crowd: Crowd, state: AgentState, obstacles: list[Obstacle], frame: int, locate: Locator) -> Tick:
    """Sort the obstacles into settled and moving ones, renew the clearances that need it, and play the keys on."""
    now, table, along = state.kinematics, state.steering.routing.routes.table, state.steering.guidance.along
    settled = update_settled(crowd, state.settled, obstacles, table, along, now.position, frame)
    bodies, obstacles = as_seen_with(crowd, settled, obstacles, frame)
    around = look_around(crowd, state.clearances, now, bodies, changed_between(state.settled, settled), frame)
    playbacks = {i: advance_playback(crowd, i, own, now, bodies[i], frame) for i, own in state.playbacks.items()}
    moving = MovingObstacleAvoidance(crowd, now, obstacles, frame)
    return Tick(crowd, frame, now, settled, around, moving, playbacks, locate)
