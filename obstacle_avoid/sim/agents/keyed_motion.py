"""Agents that follow their own animation: exactly where it is free, and by a detour where it is not."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.capsule import GRAZE, Capsule
from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.series import at, at_subframe
from ...maths.vectors import capped, lengths, normalize
from ...navigation.pauses import kept
from .crowd import Crowd, Kinematics
from .locomotion import Move, accelerate
from .route_following import Guidance


class Playback(NamedTuple):
    """How one agent keeps to its keys."""

    clock: float  # the keyed frame that it has got to, which falls behind while it is held up
    keyed_velocity: Array
    velocity: Array  # that, and what brings it back onto its keys
    height: float
    remaining: float
    is_on_keys: bool
    veer: float = 0.0  # the angle by which its way has turned from the keyed one


def advance_playback(
    crowd: Crowd, index: int, before: Playback, now: Kinematics, body: Capsule, frame: int
) -> Playback:
    params, dt, axes, radius = crowd.params.keyed_motion, crowd.dt, crowd.free_axes[index], crowd.radius[index]
    (line, along), setting = kept(crowd.keyed_line, index, body), float(at(crowd.specs[index].speed, frame))
    here = at_subframe(line, before.clock)
    error = (here - now.position[index]) * axes
    lag, stride = float(lengths(error)) / radius, math.dist(at_subframe(line, before.clock + 1), here)
    fastest = clamp(setting * dt / stride, params.min_catch_up, params.max_catch_up) if stride else math.inf
    rate = min(1 + (frame - before.clock) * dt, fastest) * clamp(params.max_lag + 1 - lag, 0, 1)
    clock = min(before.clock + rate, frame + 1)
    there = at_subframe(line, clock)
    keyed = (there - here) / dt * axes
    velocity = capped(keyed + error / params.return_time, np.maximum(setting, params.min_catch_up * lengths(keyed)))
    remaining = along[-1] - float(at_subframe(along, clock)) + lag * radius
    return Playback(
        clock, keyed, velocity, there[2], remaining, lag < GRAZE, veer_after(crowd, index, before.veer, now, frame)
    )


def veer_after(crowd: Crowd, index: int, veer: float, now: Kinematics, frame: int) -> float:
    params, places = crowd.params.keyed_motion, crowd.keys[index].places
    keyed, actual = (at(places, frame) - at(places, max(frame - 1, 0))) / crowd.dt, now.velocity[index]
    weight = min(math.hypot(*keyed[:2]), math.hypot(*actual[:2])) / (params.facing_speed * crowd.max_speed[index])
    angle = math.remainder(math.atan2(actual[1], actual[0]) - math.atan2(keyed[1], keyed[0]), math.tau)
    return veer + (angle * min(weight, 1) * (abs(angle) < params.max_veer) - veer) * eased(crowd.dt, params.facing_lag)


def guided_by_keys(crowd: Crowd, guidance: Guidance, playbacks: dict[int, Playback]) -> Guidance:
    if not playbacks:
        return guidance
    guidance = Guidance(*map(np.copy, guidance))
    for index, playback in playbacks.items():
        guidance.velocity[index], guidance.bearing[index] = playback.velocity, normalize(playback.velocity)
        guidance.onward[index] = guidance.bearing[index]
        guidance.remaining[index] = guidance.aim_distance[index] = playback.remaining
        until_next_tick = lengths(playback.keyed_velocity) * (crowd.steering_period - 1) * crowd.dt
        guidance.is_at_end[index] = (
            playback.remaining - until_next_tick < crowd.params.arrival.arrival_radii * crowd.radius[index]
        )
        guidance.is_on_keys[index] = playback.is_on_keys
    return guidance


def moved_by_keys(
    crowd: Crowd,
    move: Move,
    before: dict[int, Playback],
    after: dict[int, Playback],
    correction: Array,
    now: Kinematics,
    frame: int,
) -> Move:
    """Keys may go sideways and at any speed, so only what departs from them is eased. `correction` avoids things."""
    if not after:
        return move
    velocity, wanted, yaw = np.copy(now.velocity), np.copy(correction), move.yaw.copy()
    for index, own in after.items():
        velocity[index] += own.keyed_velocity - before[index].keyed_velocity
        wanted[index] += own.velocity
        yaw[index] = at(crowd.keys[index].yaws, frame + 1) + own.veer
    step = np.where(crowd.is_keyed[:, None], accelerate(crowd, velocity, wanted) * crowd.dt, move.step)
    for index, own in after.items():
        if not crowd.flies[index]:
            step[index, 2] = own.height - now.position[index, 2]
    return move._replace(step=step, yaw=yaw)
