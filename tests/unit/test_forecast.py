import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from obstacle_avoid.collision.chassis import Footprint
from obstacle_avoid.collision.forecast import Forecast


@given(st.integers(0, 10**6), st.integers(0, 60), st.integers(0, 40))
def test_a_forecasts_extent_holds_it_on_every_frame(seed, first, count):
    random, size = np.random.default_rng(seed), Footprint(3.5, 0.9, 0.9, 1.4, 2.7, 0.8, 0.2)
    frames, poses = np.cumsum(random.uniform(1, 15, 6)), np.cumsum(random.normal(size=(6, 4)), axis=0)
    forecast = Forecast("Car", size, frames.tolist(), poses.tolist(), False)
    low, high = forecast.extent(first, first + count)
    for frame in range(first, first + count + 1):
        _, terrain, to_local = forecast.placed(frame, 1.0)
        to_world = np.linalg.inv(to_local.copy())
        corners = terrain.barriers.vertices @ to_world[:3, :3].T + to_world[:3, 3]
        assert (np.subtract(low, 1e-4) <= corners).all()
        assert (corners <= np.add(high, 1e-4)).all()
        exact = np.concatenate(forecast.bounds(np.array([frame])))
        assert np.allclose(exact, [corners.min(axis=0), corners.max(axis=0)], atol=1e-4)
