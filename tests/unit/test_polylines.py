import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from obstacle_avoid.maths.polylines import stations, stations_of_each


@settings(max_examples=30)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 12), min_size=1, max_size=8))
def test_a_line_has_the_same_stations_to_the_bit_whatever_others_are_measured_with_it(seed, counts):
    random = np.random.default_rng(seed)
    lines = [random.normal(0, 50, (count, 3)) for count in counts]
    axes = np.column_stack([np.ones((len(lines), 2)), random.integers(2, size=len(lines))])
    for line, own, along in zip(lines, axes, stations_of_each(lines, axes), strict=True):
        assert np.array_equal(along, stations(line * own))
