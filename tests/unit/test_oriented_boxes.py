"""The separating axis test, against the shadows of the boxes' corners."""

import itertools

import numpy as np
import pytest

from obstacle_avoid.maths.oriented_boxes import HalfSize, OrientedBoxes


def axes_and_corners(size, x, y, yaw):
    axes = np.array([(np.cos(yaw), np.sin(yaw)), (-np.sin(yaw), np.cos(yaw))])
    return axes, np.array(list(itertools.product((-1, 1), repeat=2))) * size[:2] @ axes + (x, y)


def widest_gap(a, b):
    shadows = [(a[1] @ axis, b[1] @ axis) for axis in (*a[0], *b[0])]
    return max(max(own.min() - other.max(), other.min() - own.max()) for own, other in shadows)


@pytest.mark.parametrize("seed", range(6))
def test_gaps_are_those_between_the_corners_shadows(seed):
    random = np.random.default_rng(seed)
    sizes = [HalfSize(*random.uniform(0.3, 6, 3)) for _ in range(2)]
    x, y = random.uniform(-9, 9, (2, 2, 12)) + 10.0**seed
    yaws = random.uniform(-7, 7, (2, 12))
    a, b = (OrientedBoxes(size, xs, ys, 0 * xs, own) for size, xs, ys, own in zip(sizes, x, y, yaws))
    first, second = ([axes_and_corners(size, *pose) for pose in zip(*rows)] for size, *rows in zip(sizes, x, y, yaws))
    gaps = a.separations(b, slice(None), slice(None))
    assert gaps == pytest.approx(np.array([[widest_gap(own, other) for other in second] for own in first]), abs=1e-8)
    assert gaps.min() < 0 < gaps.max()
    assert a.separations(b, slice(2, 5), slice(1)) == pytest.approx(gaps[2:5, :1])
    corners = np.vstack([own for _, own in first])
    assert (a.bounds[:2] <= corners).all()
    assert (corners <= a.bounds[2:]).all()


def test_boxes_on_another_storey_are_never_near():
    size, zeros = HalfSize(2, 1, 0.75), np.zeros(3)
    road, ramp = (OrientedBoxes(size, zeros, zeros, z, zeros) for z in (zeros, np.array([0, 1.5, 3])))
    assert road.separations(ramp, slice(1), slice(None)).tolist() == [[-2, -2, np.inf]]
