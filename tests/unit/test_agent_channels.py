"""The batched channels of agents are those that each would get alone."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st
from mathutils import Euler, Matrix

from obstacle_avoid.animation.agents import AgentBinding, AgentBindings, batches_of
from obstacle_avoid.animation.transforms import LocalTransform, TransformBinding, rotation_matrices
from obstacle_avoid.sim.motion import AgentMotion


def binding_of(random, mode, is_level, mirror):
    def rotation():
        return Euler(random.uniform(-1.2, 1.2, 3) * (not is_level, not is_level, 1))

    own, delta = Euler(random.uniform(-1.2, 1.2, 3), mode if mode != "QUATERNION" else "XYZ"), rotation().to_matrix()
    space = Matrix.LocRotScale(random.normal(size=3), rotation(), np.multiply(mirror, random.uniform(0.01, 3)))
    values = own.to_quaternion() if mode == "QUATERNION" else own
    local = LocalTransform(mode, values[:], (1, 1, 1), tuple(random.normal(size=3)), delta)
    transform = TransformBinding(None, local, np.array([space]), np.array([(delta @ own.to_matrix()).to_4x4()]))
    return AgentBinding(transform, random.normal(size=1), random.normal(size=(1, 3)), 0.01, True)


@settings(max_examples=60, derandomize=True, deadline=None)
@given(
    st.integers(0, 10**6),
    st.sampled_from([("XYZ", True), ("YXZ", True), ("QUATERNION", True), ("QUATERNION", False)]),
    st.sampled_from([(1, 1, 1), (-1, 1, 1), (1, -1, -1)]),
)
def test_one_under_a_still_parent_is_batched_and_gets_the_same_pose(seed, kind, mirror):
    random, motion = np.random.default_rng(seed), AgentMotion(12, 1)
    binding, origin = binding_of(random, *kind, mirror), random.normal(size=3)
    motion.position[:], motion.yaw[:, 0] = random.normal(size=(12, 1, 3)), random.normal(size=12).cumsum()
    assert len(list(batches_of([binding]))) == 1
    ((_, batched),) = AgentBindings([binding]).all_channels(motion, origin)
    alone = binding.object_channels(motion, 0, origin, slice(None))
    assert np.allclose(batched.channels[0].values, alone.channels[0].values, atol=1e-4)
    assert np.isclose(batched.channels[0].tolerance, alone.channels[0].tolerance)
    assert np.allclose(*(rotation_matrices(kind[0], own.channels[1].values) for own in (batched, alone)), atol=1e-4)


def test_euler_angles_under_a_tipped_parent_are_not_batched():
    assert not list(batches_of([binding_of(np.random.default_rng(0), "XYZ", False, (1, 1, 1))]))
