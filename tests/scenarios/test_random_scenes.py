"""A small share of the scenes that `benchmarks.random_scenes` runs."""

import pytest
from judging import faults_in
from random_scenes import KINDS, RandomScene


@pytest.mark.parametrize("kind", KINDS)
def test_everyone_arrives_and_touches_nothing(kind):
    assert not list(faults_in(RandomScene(kind, seed=0)))


def test_the_judge_finds_what_the_simulation_was_not_shown(monkeypatch):
    scene = RandomScene("furnished_room", seed=0)
    whole, shot = scene.solids, scene.shot

    def without_furniture():
        scene.solids = scene.floors
        try:
            return shot()
        finally:
            scene.solids = whole

    monkeypatch.setattr(scene, "shot", without_furniture)
    assert {fault.kind for fault in faults_in(scene)} == {"contact"}
