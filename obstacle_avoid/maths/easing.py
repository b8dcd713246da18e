"""Smoothing that gives the same motion at any frame rate."""

import math

from .arrays import Array


def eased(dt: float, lag: float) -> float:
    """The share of a difference that is closed in `dt`, when trailing by `lag` seconds."""
    return 1 - math.exp(-dt / lag)


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value


def ramp(values: Array, zero: float, one: float) -> Array:
    """From 0 to 1 between two values, and level outside them."""
    return ((values - zero) / (one - zero)).clip(0, 1)
