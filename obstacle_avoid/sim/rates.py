"""How often actors decide."""

# Bodies move, and the guard checks, on every frame. Minds can be slower.
THINKS_PER_SECOND = 6  # how often an actor looks ahead
STEERS_PER_SECOND = 12  # how often an agent aims anew. Any less would show as a ripple in its turning


def frames_per_thought(fps: float) -> int:
    return max(1, round(fps / THINKS_PER_SECOND))


def frames_per_steer(fps: float) -> int:
    return max(1, int(fps / STEERS_PER_SECOND + 0.01))
