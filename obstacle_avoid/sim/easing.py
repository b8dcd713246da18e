"""Smoothing that gives the same motion at any frame rate."""

import math

THINKS_PER_SECOND = 8  # how often an actor looks ahead; the guard still checks every frame


def eased(dt: float, lag: float) -> float:
    """The share of a difference that is closed in `dt`, when trailing by `lag` seconds."""
    return 1 - math.exp(-dt / lag)


def frames_per_thought(fps: float) -> int:
    return max(1, round(fps / THINKS_PER_SECOND))


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value
