"""Goals that are read from objects, and poses that are written back to them."""

import math

import bpy
import numpy as np
import pytest
from building import add, agent, bake, box, box_data, car, configure, curve, floor, last
from mathutils import Euler
from measuring import capsule_gap
from playback import matrices, track, triangles

import obstacle_avoid


def test_a_solid_target_is_walked_up_to():
    floor()
    crate = box(-1, -1, 1, 1, name="Crate")
    crate.location.x = 8
    walker = agent(goal="TARGET", target=crate)
    assert bake()["Agent"]["status"] == "arrived"
    assert 0 < capsule_gap(track(walker), triangles(crate)) < 0.5


def test_a_flyer_banks_into_a_turn():
    ring = [(5 * math.sin(a), 5 - 5 * math.cos(a), 3) for a in np.arange(16) * math.tau / 16]
    drone = agent((0, 0, 3), path=curve(ring, "BEZIER", cyclic=True), height=0.6, speed=4.0, movement="FLY")
    bake()
    pose = matrices(drone)[200]
    inward = np.subtract((0, 5), pose[:2, 3]) / 5
    assert math.degrees(math.asin(pose[:2, 2] @ inward)) == pytest.approx(math.degrees(math.atan(16 / 5 / 9.81)), abs=3)


def test_waypoints_are_taken_in_natural_order():
    last(22)
    floor()
    parent, points = add("Waypoints"), [(10 * n, 4 * (n % 2)) for n in range(1, 12)]
    for number, point in enumerate(points, 1):
        add(f"Node {number}", at=point).parent = parent
    rig = car(path=parent, use_planning=False)
    assert bake()["Car"]["status"] == "arrived"
    assert (np.diff(track(rig)[:, 0]) > -1e-3).all()


@pytest.mark.parametrize("mode", ["XYZ", "YXZ", "QUATERNION"])
def test_agents_posed_together_move_as_one_posed_alone(scene, mode):
    """A parent, even one that does nothing, has an agent posed by itself."""
    scene.obstacle_avoid.use_all_frames = True
    floor()
    walker = configure(add("Agent", box_data((0.5, 0.7, -0.4), (1, 1.1, 1.2))), (-3, 4), role="AGENT")
    walker.location.z, walker.rotation_mode = 0.5, mode
    walker.rotation_euler = (0.1, -0.15, 0.7)
    walker.rotation_quaternion = Euler((0.1, -0.15, 0.7)).to_quaternion()
    bake()
    together = matrices(walker, per_frame=1)
    obstacle_avoid.clear(scene)
    walker.parent = add("Parent")
    bake()
    assert np.ptp(together[:, 0, 0]) > 0.5
    assert np.allclose(matrices(walker, per_frame=1), together, atol=2e-3)


@pytest.mark.parametrize("is_parented", [False, True])
def test_a_scene_that_was_built_and_played_beside_the_current_one_is_read_as_it_stands(is_parented):
    scene = bpy.data.scenes.new("Other")
    walker, target, parent = (bpy.data.objects.new(name, None) for name in ("Walker", "Target", "Parent"))
    for obj in (walker, target, parent):
        scene.collection.objects.link(obj)
    target.location.x, parent.location.y, walker.parent = 5, 3, parent if is_parented else None
    settings = walker.obstacle_avoid
    settings.role, settings.goal, settings.target = "AGENT", "TARGET", target
    scene.frame_set(1)
    outcome = obstacle_avoid.bake(scene).agents["Walker"]
    assert (outcome.status, outcome.distance) == ("arrived", pytest.approx(5.83 if is_parented else 5, abs=0.2))


@pytest.mark.parametrize("use", ["path", "road"])
@pytest.mark.parametrize("spline", [None, "POLY", "BEZIER", "NURBS"])
def test_a_curve_with_no_line_is_refused_by_name(use, spline):
    data = bpy.data.curves.new("Nothing", "CURVE")
    if spline:
        data.splines.new(spline)
    empty = add("Nothing", data)
    if use == "road":
        empty.obstacle_avoid.role = "ROAD"
    agent(**{"goal": "PATH", "path": empty} if use == "path" else {})
    with pytest.raises(obstacle_avoid.SetupError, match="Nothing"):
        bake()
