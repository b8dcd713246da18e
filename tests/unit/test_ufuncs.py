"""NumPy's own functions fail the first test only in NumPy 1, on a processor with AVX-512."""

import math

import numpy as np
import pytest

from obstacle_avoid.maths import ufuncs

REFERENCES = {
    **{name: getattr(math, name) for name in ("sin", "cos", "exp", "log2")},
    **{f"arc{name}": getattr(math, f"a{name}") for name in ("sin", "tan", "tan2")},
    "sinc": lambda angle: math.sin(angle) / angle,
}


def on_columns(name, table):
    return getattr(ufuncs, name)(*table.T[-2 if name == "arctan2" else -1 :])


@pytest.mark.parametrize("name", REFERENCES)
def test_no_bit_depends_on_where_the_arrays_lie(name):
    random, held = np.random.default_rng(1), []
    for count in (1, 2, 5, 8, 13, 26, 40):
        table, results = random.uniform(0.01, 1, (count, 3)), set()
        for _ in range(1500):
            held += [copy := table.copy(), result := on_columns(name, copy), np.empty(random.integers(1, 80))]
            results.add(result.tobytes())
            if len(held) > 60:
                held = [held[index] for index in random.permutation(len(held))[:30]]
        assert len(results) == 1


@pytest.mark.parametrize("name", REFERENCES)
@pytest.mark.parametrize("kind", ["f4", "f8"])
def test_the_values_and_the_type_are_kept_and_the_operands_are_untouched(name, kind):
    table = np.random.default_rng(2).uniform(0.01, 1, (30, 2 if name == "arctan2" else 1)).astype(kind)
    result = on_columns(name, copy := table.copy())
    assert result.dtype == kind
    assert result == pytest.approx([REFERENCES[name](*row) for row in table.tolist()], rel=1e-5)
    assert np.array_equal(copy, table)


def test_a_straight_arc_is_as_long_as_its_chord():
    assert ufuncs.sinc(np.zeros(2)).tolist() == [1, 1]
