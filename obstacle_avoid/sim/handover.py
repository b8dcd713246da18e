"""Carrying on with a simulation after the scene has changed under it."""

from __future__ import annotations

from dataclasses import replace
from typing import TypeVar

import numpy as np

from ..maths.arrays import Array
from .shot import ActorSpec, Shot
from .simulation import Simulation

Spec = TypeVar("Spec", bound=ActorSpec)


def continued(old: Simulation, shot: Shot) -> Simulation:
    """A simulation of `shot` in which the actors that `old` knows carry on from where they are."""
    if (shot.first_frame, shot.frame_count) != (old.shot.first_frame, old.shot.frame_count):
        return Simulation(shot)
    shift, past = old.shot.scenery.origin - shot.scenery.origin, slice(old.frame + 1)
    old_cars = {car.spec.name: (car, motion) for car, motion in zip(old.cars, old.motion.cars)}
    pairs = [(new, old.agent_index[spec.name]) for new, spec in enumerate(shot.agents) if spec.name in old.agent_index]
    agents, cars = list(shot.agents), list(shot.cars)
    for new, was in pairs:
        assert old.flock
        agents[new] = under_way(agents[new], old.flock.agents.position[was] + shift, old.flock.agents.yaw[was])
    for new, spec in enumerate(cars):
        if spec.name in old_cars:
            pose = old_cars[spec.name][0].pose
            cars[new] = under_way(spec, pose[:3] + shift, pose.yaw)

    simulation = Simulation(replace(shot, agents=agents, cars=cars), old.frame)
    simulation.motion.agents.position[past] = simulation.motion.agents.position[old.frame]
    if pairs and simulation.flock and old.flock:
        now, before = np.array(pairs).T
        flock = simulation.flock
        flock.agents.velocity[now] = old.flock.agents.velocity[before] * flock.agents.axes[now]
        flock.agents.yaw_rate[now] = old.flock.agents.yaw_rate[before]
        flock.guide.heading[now] = old.flock.guide.heading[before]
        simulation.motion.agents.position[past, now] = old.motion.agents.position[past, before] + shift
    for car, motion in zip(simulation.cars, simulation.motion.cars):
        motion.matrix[past] = motion.matrix[old.frame]
        if car.spec.name in old_cars:
            previous, recorded = old_cars[car.spec.name]
            car.velocity, car.steer, car.driver.side = previous.velocity, previous.steer, previous.driver.side
            if len(car.spec.wheels) == len(previous.spec.wheels):
                car.suspension.wheels[:] = previous.suspension.wheels
            motion.position[past] = recorded.position[past] + shift
    return simulation


def under_way(spec: Spec, position: Array, yaw: float) -> Spec:
    goal = spec.goal
    if goal.kind == "PATH":
        points = np.vstack([spec.position, goal.points]) if goal.is_waypoints else goal.points
        goal = replace(goal, points=points, is_waypoints=False, is_begun=True)
    return replace(spec, position=position, yaw=float(yaw), goal=goal)
