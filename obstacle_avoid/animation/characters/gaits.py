"""Measuring a cycle on the spot: how the ground must pass under it, and when each foot is down.

Points are by pose and vertex, in a space with Z up and the character's height as its unit.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from ...maths.arrays import Array
from ...maths.series import runs_of
from ...maths.vectors import normalize
from .params import PARAMS


class Travel(NamedTuple):
    direction: Array
    steps: Array  # the distance from each pose to the next
    floor: float  # the height that its soles stand at
    has_flight: bool


class Stance(NamedTuple):
    """In cycles."""

    middle: float
    length: float


class Footfall(NamedTuple):
    stances: list[Stance]  # one for each foot, in cycles from the first one's middle
    start: float  # that middle, as a share of the clip
    repeats: int  # cycles in the clip
    stride: float  # of the whole clip


def measure_travel(points: Array) -> Travel | None:
    """None if no foot pushes backward."""
    params = PARAMS.measuring
    levels, moves = (points[1:, :, 2] + points[:-1, :, 2]) / 2, np.diff(points, axis=0) * (1, 1, 0)
    lowest = levels.min(axis=1)
    is_down = lowest < np.quantile(lowest, 2 * params.least_contact) + params.contact
    direction = -normalize(normalize(moves[np.arange(len(levels)), levels.argmin(axis=1)])[is_down].sum(axis=0))

    # The swinging foot may pass as low as the planted one, but it moves forward.
    steps = np.zeros(len(levels))
    for index, (level, backward) in enumerate(zip(levels, -moves @ direction)):
        is_low = (level < level.min() + 2 * params.contact) & (backward > 0)
        if is_down[index] and is_low.any():
            steps[index] = np.median(backward[is_low & (level < level[is_low].min() + params.contact / 2)])
    pushes = steps > 0
    if pushes.mean() < max(params.least_contact, 0.6 * is_down.mean()):
        return None
    usual, has_flight = np.median(steps[pushes]), bool(is_down.mean() < 1 - params.flight)
    steps = np.where(pushes & (not has_flight), steps, usual).clip(*np.multiply(usual, params.unsteadiness))
    if usual * len(steps) < params.least_stride:
        return None
    return Travel(direction, steps, float(np.median(lowest[is_down])), has_flight)


def footfall_of(soles: list[Array], travel: Travel, may_walk: bool) -> Footfall:
    found = [stances_of(sole, travel) or [lowest_stance(sole)] for sole in soles]
    repeats, start = min(map(len, found)), found[0][0].middle
    is_walk = may_walk and travel.steps.sum() / repeats < PARAMS.measuring.walking_stride
    stances = evened([Stance((own.middle - start) * repeats % 1, own.length * repeats) for own, *_ in found], is_walk)
    in_clip = (Stance(start + stance.middle / repeats, stance.length / repeats) for stance in stances)
    strides = [stride_in(own, sole, travel) for own, sole in zip(in_clip, soles)]
    return Footfall(stances, start, repeats, float(np.mean(strides)))


def contact_of(foot: Array, travel: Travel) -> tuple[Array, Array]:
    """From each pose to the next: the height of the lowest point, and how far that moves backward."""
    levels = (foot[1:, :, 2] + foot[:-1, :, 2]) / 2
    return levels.min(axis=1), -np.diff(foot, axis=0)[np.arange(len(levels)), levels.argmin(axis=1)] @ travel.direction


def stride_in(stance: Stance, foot: Array, travel: Travel) -> float:
    """Of the whole clip, for which a foot would end its stance as the clip has it."""
    backward = contact_of(foot, travel)[1]
    apart = np.abs(((np.arange(len(backward)) + 0.5) / len(backward) - stance.middle + 0.5) % 1 - 0.5)
    return float(backward[apart <= max(stance.length / 2, apart.min())].mean() * len(backward))


def stances_of(foot: Array, travel: Travel) -> list[Stance]:
    """In shares of the clip, the longest first. There are several if the clip holds several cycles."""
    params, count, (lowest, backward) = PARAMS.measuring, len(foot) - 1, contact_of(foot, travel)
    is_low = lowest < max(travel.floor, lowest.min()) + params.contact
    is_down = is_low & (backward > params.pushing * np.median(travel.steps))
    if is_down.all() or not is_down.any():
        return []
    # It is turned to begin in the longest swing, so that no stance is cut in two.
    first, _ = max(runs_of(~np.tile(is_down, 2)), key=lambda run: run[1] - run[0])
    runs: list[tuple[int, int]] = []
    for start, end in runs_of(np.roll(is_down, -first)):
        is_same = runs and start - runs[-1][1] < params.stance_gap * count
        runs.append((runs.pop()[0] if is_same else start, end))
    stances = [Stance(((start + end) / 2 + first) / count % 1, (end - start) / count) for start, end in runs]
    longest = max(stance.length for stance in stances)
    return sorted((stance for stance in stances if stance.length > longest / 2), key=lambda own: -own.length)


def lowest_stance(foot: Array) -> Stance:
    """For a foot that a quick gait never quite puts down."""
    return Stance(foot[:-1, :, 2].min(axis=1).argmin() / (len(foot) - 1), PARAMS.measuring.least_contact)


def evened(stances: list[Stance], is_walk: bool) -> list[Stance]:
    """One for each foot. A sole that dips or lifts early is measured wrongly, which would make the character limp."""
    params = PARAMS.measuring
    if len(stances) == 2 and abs(skew := (stances[1].middle - stances[0].middle) % 1 - 0.5) < params.evenness:
        middle, length = stances[0].middle + skew / 2, (stances[0].length + stances[1].length) / 2
        stances = [Stance(middle, length), Stance(middle + 0.5, length)]
    return [stance._replace(length=max(stance.length, is_walk * params.feet_down / len(stances))) for stance in stances]


def is_standing(points: Array) -> bool:
    """Whether it stays upright, with its feet in one place."""
    params, floor = PARAMS.measuring, points[..., 2].min()
    soles = points[:, points[0, :, 2] < points[0, :, 2].min() + params.contact]
    is_upright = (points[..., 2].max(axis=1) - floor).min() > params.idle_height
    return bool(is_upright and np.ptp(soles, axis=0).max() < params.idle_sway)
