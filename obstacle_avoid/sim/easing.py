"""Smoothing that gives the same motion at any frame rate."""

import math

# Bodies move, and the guard checks, on every frame. Minds can be slower.
THINKS_PER_SECOND = 6  # how often an actor looks ahead
STEERS_PER_SECOND = 12  # how often an agent aims anew. Any less would show as a ripple in its turning


def eased(dt: float, lag: float) -> float:
    """The share of a difference that is closed in `dt`, when trailing by `lag` seconds."""
    return 1 - math.exp(-dt / lag)


def frames_per_thought(fps: float) -> int:
    return max(1, round(fps / THINKS_PER_SECOND))


def frames_per_steer(fps: float) -> int:
    return max(1, int(fps / STEERS_PER_SECOND + 0.01))


def clamp(value: float, low: float, high: float) -> float:
    return low if value < low else high if value > high else value
