import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from obstacle_avoid.animation.key_reduction import keys_to_keep


@settings(max_examples=40)
@given(st.integers(0, 10**6), st.integers(1, 80), st.floats(1e-3, 1))
def test_thinning_stays_within_its_tolerance(seed, count, tolerance):
    random = np.random.default_rng(seed)
    values = np.cumsum(
        np.cumsum(random.normal(0, 0.05, (count, 3)), axis=0) * (random.random((count, 1)) > 0.3), axis=0
    )
    for column, keep in zip(values.T, keys_to_keep(values, np.full(3, tolerance), np.array([0, 0, 1])).T):
        assert np.abs(np.interp(range(count), np.flatnonzero(keep), column[keep]) - column).max() <= tolerance + 1e-9


@settings(max_examples=40)
@given(st.integers(0, 10**6))
def test_thinning_never_adds_speed(seed):
    headings = np.cumsum(np.random.default_rng(seed).normal(0, 0.3, 80))
    places = np.cumsum([np.cos(headings), np.sin(headings)], axis=1)
    keep = keys_to_keep(places.T, np.full(2, 0.2), np.zeros(2, int)).T
    played = [np.interp(range(80), np.flatnonzero(kept), axis[kept]) for axis, kept in zip(places, keep)]
    assert keep.mean() < 0.5
    assert np.hypot(*np.diff(played)).max() <= 1 + 1e-9
