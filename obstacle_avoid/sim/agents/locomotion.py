"""Phase 4: from the velocity that an agent asks for to the move that its limits allow."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from ...collision.clearance import FAR
from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, capped, lengths, wrapped, yaws_of
from .crowd import Crowd, Kinematics


class Demand(NamedTuple):
    """A velocity for each agent, taken apart once for all the frames that it lasts."""

    velocity: Array
    yaw: Array
    urge: Array  # from 0 to 1, to turn that way
    stride: Array  # the speed that needs the agent to face that way
    shuffle: Array  # the rest of the velocity
    least_stride: Array  # that a flyer keeps while it turns


class Move(NamedTuple):
    step: Array
    yaw: Array
    yaw_rate: Array


def demand_for(crowd: Crowd, velocity: Array, least_speed: Array) -> Demand:
    level, most = lengths(velocity[:, :2]), crowd.params.locomotion.shuffle_speed * crowd.max_speed
    most = np.where(least_speed > 0, TINY, most)
    shuffle = np.copy(velocity)
    shuffle[:, :2] *= np.minimum(most / np.maximum(level, TINY), 1)[:, None]
    urge = ((level / most - 0.5) / 2).clip(0, 1)
    return Demand(velocity, yaws_of(velocity), urge, np.maximum(level - most, 0), shuffle, least_speed)


def move(crowd: Crowd, now: Kinematics, demand: Demand) -> Move:
    yaw_rate, error = turn(crowd, now, demand)
    yaw = now.yaw + yaw_rate * crowd.dt
    return Move(accelerate(crowd, now.velocity, walkable(crowd, demand, yaw, error)) * crowd.dt, yaw, yaw_rate)


def held_while_hidden(crowd: Crowd, wanted: Move, now: Kinematics, is_shown: Array) -> Move:
    """An agent's own keys go on, though."""
    if (goes_on := is_shown | crowd.is_keyed).all():
        return wanted
    return Move(wanted.step * goes_on[:, None], np.where(goes_on, wanted.yaw, now.yaw), wanted.yaw_rate * goes_on)


def turn(crowd: Crowd, now: Kinematics, demand: Demand) -> tuple[Array, Array]:
    """The eased rate of turning, and the angle that is left after it."""
    params, dt, error = crowd.params.locomotion, crowd.dt, wrapped(demand.yaw - now.yaw)
    # Straight behind, the shorter way changes from frame to frame.
    if len(behind := np.flatnonzero(np.abs(error) > params.reversal_angle)):
        error[behind] -= np.copysign(math.tau, error[behind]) * (error[behind] * now.yaw_rate[behind] < 0)
    wanted = (error * (eased(dt, params.turn_lag) / dt)).clip(-crowd.turn_speed, crowd.turn_speed) * demand.urge
    rate = now.yaw_rate + (wanted - now.yaw_rate) * eased(dt, params.turn_rate_lag)
    rate *= (demand.urge > 0) | (np.abs(rate) >= params.rest_turn_rate)
    return rate, error - rate * dt


def walkable(crowd: Crowd, demand: Demand, yaw: Array, error: Array) -> Array:
    """The part of the demand that an agent can carry out while it still faces `error` away from it."""
    params = crowd.params.locomotion
    share = ((params.standing_angle - np.abs(error)) / (params.standing_angle - params.stride_angle)).clip(0, 1)
    stride, velocity = np.maximum(demand.stride * share, demand.least_stride), np.copy(demand.shuffle)
    heading = wrapped(yaw + error.clip(-params.stride_angle, params.stride_angle)).astype("f4")  # for a quicker sine
    velocity[:, 0] += stride * ufuncs.cos(heading)
    velocity[:, 1] += stride * ufuncs.sin(heading)
    circles = demand.least_stride > 0
    return capped(velocity, np.where(circles, crowd.max_speed, FAR)) if circles.any() else velocity


def accelerate(crowd: Crowd, velocity: Array, wanted: Array) -> Array:
    """`velocity` one step nearer to what is wanted. Gaining speed is limited; slowing and swerving are only eased."""
    params = crowd.params.locomotion
    result = velocity + (wanted - velocity) * crowd.velocity_easing
    speed, most = lengths(result), lengths(velocity) + crowd.acceleration * crowd.dt
    goes_on = (speed >= params.rest_speed * crowd.max_speed) | wanted.any(axis=1)
    return result * (np.minimum(most / np.maximum(speed, TINY), 1) * goes_on)[:, None]
