"""Phases 1 to 3. Each takes the steering so far, and returns it with its own parts renewed."""

from __future__ import annotations

import numpy as np

from ..progress import update_progress
from .arrival import facing_goals, gather_at_goals, rivals_among, update_milestones
from .avoidance import avoid, dodge_obstacles, intent_of, walk_among
from .circling import guided_round_goals, least_speeds
from .companions import guided_by_leaders, keep_formation, leaders_paces
from .corridors import keep_lanes
from .flocking import guided_by_flocks, within_altitudes
from .keyed_motion import guided_by_keys
from .locomotion import demand_for
from .neighbours import find_neighbours
from .room_ahead import with_queues_moving
from .route_following import follow_routes, observe
from .routing import SceneryChanges, update_routes
from .scenery_avoidance import avoid_scenery
from .schedules import guided_by_schedules, update_schedules
from .signals import paces_at_signals
from .state import Steering
from .threats import find_threats
from .tick import Tick
from .velocity_sampler import VelocitySampler
from .walkways import guided_by_walkways
from .yielding import update_yielding


def is_steering_due(tick: Tick, steering: Steering) -> bool:
    return tick.crowd.is_avoidance_tick(tick.frame) or tick.frame - steering.frame >= tick.crowd.steering_period


def follow_itineraries(tick: Tick, steering: Steering) -> Steering:
    along, stalled = steering.guidance.along, steering.progress.stalled
    changes = SceneryChanges(
        tick.joined.solids, list(tick.carriers), tick.crowd.movers.has_halted(steering.frame, tick.frame)
    )
    routing = update_routes(
        tick.crowd, steering.routing, along, stalled, changes, tick.around, tick.frame, tick.orders, tick.ordered.stages
    )
    return steering._replace(routing=routing)


def find_preferred_velocities(tick: Tick, steering: Steering) -> Steering:
    crowd, now, routing, progress, before = tick.crowd, tick.now, steering.routing, steering.progress, steering.guidance
    was_gathered, close = steering.is_gathered & ~steering.yielding.is_yielding, steering.neighbours.close
    is_gathered = gather_at_goals(crowd, was_gathered, close, routing, progress, before.remaining, now)
    heading, setting = steering.deflections.roaming_heading, crowd.speed_on(tick.frame)
    formation = keep_formation(tick, steering.formation, before.remaining, (tick.frame - steering.frame) * crowd.dt)
    pace = np.minimum(tick.ordered.pace, leaders_paces(tick, formation, routing, progress.stalled, setting))
    at_signals = paces_at_signals(crowd, now, before.onward, tick.obstacles, tick.frame)
    lane, pace, is_at_signal = steering.lanes.offset, np.minimum(pace, at_signals), at_signals < np.inf
    guidance = follow_routes(crowd, routing, before, lane, now, tick.around, heading, is_gathered, setting, pace)
    guidance = guided_round_goals(crowd, guidance, before, routing, now)
    guidance = guided_by_leaders(tick, guidance, before, formation, routing)
    guidance = guided_by_flocks(
        crowd, guidance, now, steering.neighbours.in_sight, steering.deflections.bend, progress.stalled, tick.frame
    )
    guidance = guided_by_walkways(crowd, guidance, now.position)
    guidance = guided_by_keys(crowd, guidance, tick.playbacks)
    schedules = update_schedules(
        crowd,
        steering.schedules,
        routing.routes.table,
        guidance,
        progress.stalled,
        tick.around,
        tick.obstacles,
        tick.joined.solids,
        tick.frame,
    )
    guidance = guided_by_schedules(crowd, guidance, schedules, now.position, tick.frame)
    milestones = update_milestones(crowd, steering.milestones, now.position)
    observed = observe(
        crowd,
        routing,
        guidance,
        milestones,
        [*schedules, *formation.keeping_up(), *np.flatnonzero(~tick.ordered.is_shown | is_at_signal)],
    )
    min_gain = np.minimum(crowd.radius, pace * crowd.params.arrival.paced_gain_time)
    progress = with_queues_moving(progress, steering.avoidance.choice.queued, observed.is_waiting)
    progress = update_progress(progress, observed, min_gain, tick.frame, crowd.dt)
    return steering._replace(
        schedules=schedules,
        formation=formation,
        guidance=guidance,
        is_gathered=is_gathered,
        is_at_signal=is_at_signal,
        milestones=milestones,
        progress=progress,
    )


def avoid_actors(tick: Tick, steering: Steering) -> Steering:
    """Choices are made on avoidance ticks only, and eased in on every steering tick."""
    crowd, now, guidance, progress = tick.crowd, tick.now, steering.guidance, steering.progress
    neighbours, yielding, choice = steering.neighbours, steering.yielding, steering.avoidance.choice
    if crowd.is_avoidance_tick(tick.frame):
        neighbours = find_neighbours(crowd, neighbours, now, guidance.velocity, tick.ordered.is_present, tick.frame)
        rivals = rivals_among(crowd, neighbours.close, steering.routing, progress)
        yielding = update_yielding(crowd, yielding, now, guidance.velocity, progress.stalled, rivals, tick.frame)
        intent = intent_of(guidance, yielding, progress)
        threats = find_threats(crowd, neighbours, now.velocity, intent)
        walking = walk_among(crowd, choice, threats, intent, now, tick.around)
        setting = np.where(steering.is_at_signal, crowd.speed_on(tick.frame), guidance.speed_setting)
        sampler = VelocitySampler(crowd, now, intent, setting, tick.around)
        choice = dodge_obstacles(walking, choice, sampler, threats, tick.moving, steering.schedules)
        lanes = keep_lanes(crowd, steering.lanes, choice, steering.routing, guidance, now, tick.around)
        steering = steering._replace(lanes=lanes)
    preferred, elapsed = yielding.applied_to(guidance.velocity), (tick.frame - steering.frame) * crowd.dt
    avoidance = avoid(crowd, steering.avoidance, choice, preferred, guidance.speed_setting, elapsed)
    return steering._replace(neighbours=neighbours, yielding=yielding, avoidance=avoidance)


def deflect_off_scenery(tick: Tick, steering: Steering) -> Steering:
    crowd, elapsed = tick.crowd, (tick.frame - steering.frame) * tick.crowd.dt
    velocity = within_altitudes(crowd, steering.avoidance.velocity, tick.now.position)
    velocity, deflections = avoid_scenery(
        crowd, steering.deflections, velocity, steering.guidance, tick.now, tick.around, elapsed
    )
    demand = facing_goals(
        crowd,
        demand_for(crowd, velocity, least_speeds(crowd, steering.guidance, steering.routing)),
        steering.routing,
        steering.is_standing,
        tick.frame,
    )
    return steering._replace(frame=tick.frame, deflections=deflections, demand=demand)
