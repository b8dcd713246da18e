"""How a character's clips follow its motion: which gaits, at what phase and stride, and when it stands."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased_switch, smoothstep
from ...maths.series import blurred, runs_of
from ...maths.vectors import TINY
from .character import Gait
from .params import PARAMS


class Rates(NamedTuple):
    """Against the floor. The rates are by frame, in heights and radians per second."""

    speed: Array
    climb: Array
    turn: Array
    risers: Array  # the frames on which it passes over one

    @classmethod
    def of_speed(cls, speed: Array) -> Rates:
        return cls(speed, 0 * speed, 0 * speed, np.zeros(0))


class Timing(NamedTuple):
    """By frame."""

    weights: Array  # of each gait
    phase: Array  # in cycles
    stride: Array  # as a share of the gaits' own
    standing: Array  # the weight of the idle


def timing_of(gaits: list[Gait], rates: Rates, fps: float, draw: float, shortens: bool, foresees: bool) -> Timing:
    """`draw` is a random share. Unless it `shortens` its stride, a slow character only steps less often.

    If it `foresees` a stop, it takes on its idle with its last step, and not after it.
    """
    params, speed = PARAMS.blending, rates.speed
    strides, cadences = np.array(
        [(gait.stride, (gait.cycle.source.fps or fps) / gait.cycle.frames) for gait in gaits]
    ).T
    weights = gait_weights(strides * cadences, speed)
    stride, own = weights @ strides, weights @ cadences
    turn, climb = (np.abs(blurred(rate, params.rate_lag * fps)) for rate in (rates.turn, rates.climb))
    is_walking = speed > params.standing_speed * strides[0] * cadences[0]
    is_moving = is_walking | (turn > params.standing_turn)
    cadence = speed / stride
    if shortens:
        natural = np.maximum(cadence, own * (cadence / own) ** params.cadence_power)
        # The feet set out from under the body, and not from ahead of it, so the first steps have to be short.
        covered = np.cumsum(speed) / fps
        since = covered - np.maximum.accumulate(np.where(is_walking, -np.inf, covered))
        cadence = np.maximum.reduce(
            [
                speed / (params.first_stride * stride + params.stride_growth * since),
                natural * (1 + params.stride_variation * draw),
                params.least_cadence * own,
                turn / params.turn_per_cycle,
                climb / params.rise_per_cycle,
            ]
        )
    phase = np.cumsum(cadence) / fps + draw
    if shortens:
        phase = with_first_steps(phase, is_moving, is_walking[0], gaits[0].stances, draw)
        lead = lead_for_treads(phase, rates.risers, fps)
        phase, cadence = (
            phase + lead,
            np.maximum(cadence + np.gradient(lead) * fps, cadence / 2) if lead.any() else cadence,
        )
    count = round(params.idle_time * fps)
    will_stand = ~is_moving[np.minimum(np.arange(len(speed)) + count * foresees, len(speed) - 1)]
    standing = eased_switch(~is_moving | will_stand, count, starts_on=not is_walking[0])
    return Timing(weights, phase, speed / np.maximum(cadence * stride, TINY) if shortens else 1 + 0 * speed, standing)


def timing_by_time(gait: Gait, speed: Array, fps: float, draw: float, flies: bool) -> Timing:
    ones, rests = np.ones(len(speed)), np.cumsum(speed) == 0 if flies else speed == 0  # hovering is no rest
    standing = eased_switch(rests, PARAMS.blending.idle_time * fps, rests[0])
    return Timing(ones[:, None], np.arange(len(speed)) / gait.cycle.frames + draw, ones, standing)


def gait_weights(own_speeds: Array, speed: Array) -> Array:
    """Each gait is stretched over a range of speeds. Half a run at every brisk walk would look like neither."""
    least = np.minimum(PARAMS.blending.running_speed, PARAMS.blending.early_share * own_speeds[1:])
    borders = np.maximum(np.sqrt(own_speeds[1:] * own_speeds[:-1]), least)
    past = smoothstep((speed[:, None] / borders - 1) / (2 * PARAMS.blending.transition) + 0.5)
    return -np.diff(np.minimum.accumulate(past, axis=1), axis=1, prepend=1, append=0)


def with_first_steps(phase: Array, is_moving: Array, is_under_way: bool, stances: Array, draw: float) -> Array:
    """After a stand, the phase is set so that a foot has just lifted. The stride is then nothing, so it can jump."""
    if not len(stances):
        return phase
    phase, stopped = phase.copy(), 0
    foot, late = divmod(draw * len(stances), 1)
    middle, length = stances[int(foot)]
    for start, end in runs_of(is_moving):
        if phase[start] - phase[stopped] > 1 or not (stopped or is_under_way):
            lift_off = middle + length / 2 + late * (1 - length) / 4
            jump = int(phase.searchsorted(phase[start] - (1 - length) / 2))
            phase[jump:] += (lift_off - phase[start]) % 1
        stopped = min(end, len(phase) - 1)
    return phase


def lead_for_treads(phase: Array, risers: Array, fps: float) -> Array:
    """What to add to the phase, for a foot to be in mid-stance as the agent passes the middle of a tread.

    With a stride of its own, it would drift against the flight, and lunge for a tread every few steps.
    """
    params, frames, lead = PARAMS.blending, np.arange(len(phase)), np.zeros(len(phase))
    steps = 2 * np.diff(np.interp(risers, frames, phase))  # that each tread would take
    for first, last in runs_of(steps < params.longest_tread):
        middles = (risers[first:last] + risers[first + 1 : last + 1]) / 2
        middles = middles[:: max(round(1 / steps[first:last].mean()), 1)]  # a runner takes two at a time
        now = np.interp(middles, frames, phase + lead)
        wanted = (np.rint(2 * now[0]) + np.arange(len(now))) / 2
        lead += np.interp(frames, [middles[0] - params.stair_lead * fps, *middles], [0, *(wanted - now)])
    return lead


def contacts_of(gaits: list[Gait], timing: Timing) -> Array:
    """By leg and frame, whether the foot is down."""
    middles, lengths = np.array([gait.stances for gait in gaits]).T
    middle = np.angle(np.exp(2j * np.pi * middles) @ timing.weights.T) / (2 * np.pi)
    return np.abs((timing.phase - middle + 0.5) % 1 - 0.5) <= lengths @ timing.weights.T / 2
