import numpy as np
from measuring import capsule_gap, length
from scenario import triangles


def test_a_wanderer_keeps_moving_near_home(scenario):
    scenario.last(40)
    scenario.floor()
    obstacle, walker = scenario.box(1, -1, 2, 2), scenario.agent(wander_radius=4.0)
    assert scenario.run()["Agent"]["status"] == "moving"
    feet = scenario.track(walker)
    assert length(feet) > 30
    assert np.linalg.norm(feet, axis=1).max() < 4.5
    assert capsule_gap(feet, triangles(obstacle)) > 0


def test_a_start_frame_is_waited_for(scenario):
    walker = scenario.agent(start_frame=50)
    assert scenario.run()["Agent"]["trouble_frames"] == []
    feet = scenario.track(walker, per_frame=1)
    assert not feet[:50].any()
    assert feet[55, 0] > 0
