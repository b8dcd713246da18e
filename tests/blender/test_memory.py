"""Baking again and again takes no more memory than baking once."""

import gc
import tracemalloc
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import agent, bake, box, busy_shot, directed_shot, floor, key, last, street_shot, towing_shot

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession
from obstacle_avoid.blender.read import cache
from obstacle_avoid.collision.surface import Surface
from obstacle_avoid.navigation.grid import Node
from obstacle_avoid.sim.motion import Motion


def ferry_and_lawn():
    floor()
    box(2, 18, 8, 22, top=0.01).obstacle_avoid.cost = 4
    agent((0, 20), to=(10, 20))
    key(box(-3, -3, 9, 3, top=0.1), "location", (1, (0, 0, 0)), (100, (4, 0, 0)))
    agent((0, 0, 0.1), to=(8, 0, 0.1))


@pytest.fixture
def no_collector():
    gc.collect()
    gc.disable()
    yield
    gc.enable()


@pytest.mark.parametrize("build", [busy_shot, directed_shot, street_shot, towing_shot, ferry_and_lawn])
def test_trees_grids_and_motion_are_freed_without_the_collector(scene, no_collector, build):
    def count_alive():
        cache.drop()
        return sum(type(each) in (Surface, Node, Motion) for each in gc.get_objects())

    before = count_alive()
    build()
    last(2)
    bake()
    bake(from_frame=20)
    PreviewSession(scene).step()
    assert count_alive() == before


@pytest.mark.skipif(not Path("/proc/self/statm").exists(), reason="reads the resident size from /proc")
def test_memory_stays_flat_over_200_bakes():
    last(0.5)
    floor()
    obstacle, _ = box(4, -1, 5, 1), agent(to=(8, 0))

    def usage_after(bakes):
        for _ in range(bakes):
            obstacle.location.y += 0.001
            bake()
        gc.collect()
        return np.array(
            [tracemalloc.get_traced_memory()[0], int(Path("/proc/self/statm").read_text().split()[1]) * 4096]
        )

    tracemalloc.start()
    settled = usage_after(20)
    growth = usage_after(200) - settled
    tracemalloc.stop()
    assert (growth < (300_000, 8_000_000)).all()
    assert len(bpy.data.actions) == 1


def test_a_bake_leaves_the_collector_as_it_found_it():
    """The thresholds are its own, since an earlier bake might have left the usual ones changed already."""
    usual, own = gc.get_threshold(), (701, 11, gc.get_threshold()[2])
    gc.set_threshold(*own)
    try:
        with pytest.raises(obstacle_avoid.SetupError):
            bake()
        floor()
        agent()
        bake()
        assert gc.get_threshold() == own
    finally:
        gc.set_threshold(*usual)
