"""Smoothing that gives the same motion at any frame rate."""

import math

import numpy as np

from .arrays import Array


def eased(dt: float, lag: float) -> float:
    """The share of a difference that is closed in `dt`, when trailing by `lag` seconds."""
    return 1 - math.exp(-dt / lag)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def ramp(values: Array, zero: float, one: float) -> Array:
    """From 0 to 1 between two values, and level outside them."""
    return ((values - zero) / (one - zero)).clip(0, 1)


def smoothstep(shares: Array) -> Array:
    shares = shares.clip(0, 1)
    return shares * shares * (3 - 2 * shares)


def eased_switch(is_on: Array, frames: float, starts_on: bool = False) -> Array:
    """From 0 to 1 and back, over the frames after each change."""
    count = max(round(frames), 1)
    return smoothstep(np.convolve(np.append([starts_on] * (count - 1), is_on), np.ones(count), "valid") / count)
