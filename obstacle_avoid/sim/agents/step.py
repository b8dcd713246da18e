"""One frame for all agents, phase by phase. Every phase returns new values, and changes nothing."""

from __future__ import annotations

from ...collision.clearance import SKIN
from ..events import Contact
from ..objectives import Locator
from ..progress import update_progress
from .arrival import gather_at_goals, rivals_among, update_milestones
from .avoidance import VelocitySampler, avoid, intent_of
from .character_mover import collide, ease_stairs
from .clearances import Surroundings, look_around, with_measurements
from .crowd import Crowd, Kinematics
from .keyed_motion import Playback, advance_playback, guided_by_keys, moved_by_keys
from .locomotion import bank, demand_for, move
from .moving_obstacles import MovingObstacleAvoidance, Obstacle
from .neighbours import find_neighbours
from .route_following import follow_routes, observe
from .routing import update_routes
from .scenery_avoidance import avoid_scenery
from .settled_obstacles import Settled, as_seen_with, changed_between, update_settled
from .state import AgentState, Steering
from .yielding import update_yielding


def step_agents(
    crowd: Crowd, state: AgentState, obstacles: list[Obstacle], frame: int, locate: Locator
) -> tuple[AgentState, list[Contact]]:
    """From `frame` to the next."""
    now, steering = state.kinematics, state.steering

    # What is in the way
    table, along = steering.routing.routes.table, steering.guidance.along
    settled = update_settled(crowd, state.settled, obstacles, table, along, now.position, frame)
    bodies, obstacles = as_seen_with(crowd, settled, obstacles, frame)
    around = look_around(crowd, state.clearances, now, bodies, changed_between(state.settled, settled), frame)
    moving = MovingObstacleAvoidance(crowd, now, obstacles, frame)

    # 1 to 3. Itinerary, route and avoidance
    playbacks = {i: advance_playback(crowd, i, own, now, bodies[i], frame) for i, own in state.playbacks.items()}
    if crowd.is_avoidance_tick(frame) or frame - steering.frame >= crowd.steering_period:
        steering = steer(crowd, steering, now, around, playbacks, moving, settled, frame, locate)

    # 4. Move
    correction = steering.demand.velocity - steering.guidance.velocity
    wanted = moved_by_keys(
        crowd, move(crowd, now, steering.demand), (state.playbacks, playbacks), correction, now, frame
    )

    # 5. Collide
    is_settled = steering.progress.has_arrived & ~steering.yielding.is_yielding
    moved = collide(crowd, wanted.step, around, steering.neighbours.close, is_settled, moving)
    contacts = [
        Contact(frame + 1, crowd.specs[own.agent].name, own.obstacle)
        for own in moving.intrusions(moved.position)
        if own.depth > 2 * SKIN
    ]

    # 6. Ground
    velocity = (moved.position - now.position) * crowd.free_axes / crowd.dt
    lean, stair_lag = (
        bank(crowd, now.bank, velocity, wanted.yaw_rate, around),
        ease_stairs(crowd, now.stair_lag, around, moved),
    )
    after = Kinematics(moved.position, velocity, wanted.yaw, wanted.yaw_rate, lean, stair_lag)
    return AgentState(
        after, with_measurements(around.clearances, crowd, moved.swept), settled, playbacks, steering
    ), contacts


def steer(
    crowd: Crowd,
    before: Steering,
    now: Kinematics,
    around: Surroundings,
    playbacks: dict[int, Playback],
    moving: MovingObstacleAvoidance,
    settled: Settled,
    frame: int,
    locate: Locator,
) -> Steering:
    elapsed, progress = (frame - before.frame) * crowd.dt, before.progress

    # 1. Itinerary
    routing = update_routes(
        crowd, before.routing, before.guidance.along, progress.stalled, settled, around, frame, locate
    )

    # 2. Route
    was_gathered, close = before.is_gathered & ~before.yielding.is_yielding, before.neighbours.close
    is_gathered = gather_at_goals(
        crowd, was_gathered, close, routing, progress, before.guidance.remaining, now.position
    )
    guidance = follow_routes(
        crowd, routing, before.guidance, now, around, before.deflections.roaming_heading, is_gathered, frame
    )
    guidance = guided_by_keys(crowd, guidance, playbacks)
    milestones = update_milestones(crowd, before.milestones, now.position)
    progress = update_progress(progress, observe(crowd, routing, guidance, milestones), crowd.radius, frame, crowd.dt)

    # 3. Avoid other actors, and then the scenery
    neighbours, yielding, chosen = before.neighbours, before.yielding, before.avoidance.chosen
    if crowd.is_avoidance_tick(frame):
        neighbours = find_neighbours(crowd, neighbours, now, guidance.velocity, frame)
        rivals = rivals_among(crowd, neighbours.close, routing, progress)
        yielding = update_yielding(crowd, yielding, now, guidance.velocity, progress.stalled, rivals, frame)
        intent = intent_of(guidance, yielding, progress)
        chosen = VelocitySampler(crowd, now, intent, guidance.speed_setting, around).choose(chosen, neighbours, moving)
    velocity, avoidance = avoid(
        crowd, before.avoidance, chosen, yielding.applied_to(guidance.velocity), guidance.speed_setting, elapsed
    )
    velocity, deflections = avoid_scenery(crowd, before.deflections, velocity, guidance, around, elapsed)

    return Steering(
        frame,
        routing,
        guidance,
        is_gathered,
        milestones,
        progress,
        neighbours,
        yielding,
        avoidance,
        deflections,
        demand_for(crowd, velocity),
    )
