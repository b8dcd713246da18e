"""Move: from the velocity that an agent wishes for to the one that its limits allow."""

from __future__ import annotations

import math

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import TINY, capped, lengths, wrapped
from .spots import Spots
from .state import Agents

VELOCITY_LAG = 0.2  # seconds. Shorter jolts; longer swings wide of corners
TURN_LAG = 0.2
TURN_RATE_LAG = 0.07
STRIDE_ANGLE = math.radians(35)  # how far off its nose an agent can walk
STANDING_TURN = math.radians(125)  # beyond this it turns on the spot
SHUFFLE = 0.12  # of its pace, an agent can move in any direction without turning
MAX_BANK = math.radians(25)
BANK_LAG = 0.25


class Wish:
    """A velocity for each agent, taken apart once for all the frames that it lasts."""

    def __init__(self, agents: Agents, velocity: Array) -> None:
        self.velocity, self.yaw = velocity, np.arctan2(velocity[:, 1], velocity[:, 0])
        level = lengths(velocity[:, :2])
        shuffle = np.minimum(level, SHUFFLE * agents.pace)
        self.urge = (level / (2 * SHUFFLE * agents.pace) - 0.25).clip(0, 1)  # to turn that way
        self.stride = level - shuffle  # the speed that needs it to face that way
        self.rest = np.copy(velocity)
        self.rest[:, :2] *= (shuffle / np.maximum(level, TINY))[:, None]


def turn(agents: Agents, wish: Wish) -> Array:
    """Ease each agent round toward its wish. Returns the angle that is left."""
    error = wrapped(wish.yaw - agents.yaw)
    # Straight behind, the shorter way changes from frame to frame, so a turn that has begun goes on.
    if len(behind := np.flatnonzero(np.abs(error) > 2.6)):
        error[behind] -= np.copysign(math.tau, error[behind]) * (error[behind] * agents.yaw_rate[behind] < 0)
    rate = (error * (eased(agents.dt, TURN_LAG) / agents.dt)).clip(-agents.turn_speed, agents.turn_speed) * wish.urge
    agents.yaw_rate += (rate - agents.yaw_rate) * eased(agents.dt, TURN_RATE_LAG)
    agents.yaw_rate *= (wish.urge > 0) | (np.abs(agents.yaw_rate) >= 1e-3)
    turned = agents.yaw_rate * agents.dt
    agents.yaw += turned
    return error - turned


def walkable(agents: Agents, wish: Wish, error: Array) -> Array:
    """The part of the wish that an agent can carry out while it still faces `error` away from it."""
    stride = wish.stride * ((STANDING_TURN - np.abs(error)) / (STANDING_TURN - STRIDE_ANGLE)).clip(0, 1)
    heading = agents.yaw + error.clip(-STRIDE_ANGLE, STRIDE_ANGLE)
    result = np.copy(wish.rest)
    result[:, 0] += stride * np.cos(heading)
    result[:, 1] += stride * np.sin(heading)
    return result


def accelerated(agents: Agents, velocity: Array, wish: Array) -> Array:
    """`velocity` one step nearer to the wish. Gaining speed is limited; slowing and swerving are only eased."""
    result = velocity + (wish - velocity) * eased(agents.dt, VELOCITY_LAG)
    goes_on = (lengths(result) >= 0.004 * agents.pace) | wish.any(axis=1)  # easing alone would creep for ever
    return capped(result, (lengths(velocity) + agents.acceleration * agents.dt) * goes_on)


def bank(agents: Agents, gravity: float, spots: Spots) -> None:
    """Lean flyers into their turns, as far as the room beside them allows."""
    if agents.banks.any():
        lean = np.arctan(agents.yaw_rate * lengths(agents.velocity[:, :2]) / gravity)
        limit = np.clip(spots.side() / agents.height, 0, MAX_BANK) * agents.banks
        agents.bank = np.clip(agents.bank + (lean - agents.bank) * eased(agents.dt, BANK_LAG), -limit, limit)
