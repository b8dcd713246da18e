"""Any mixture of directions bakes without contact, and so does a retake of it."""

import itertools

import numpy as np
import pytest
from building import add, add_stop, agent, bake, car, configure, floor, group, last, post
from measuring import capsule_gap
from playback import instants, track, triangles

SEEDS = range(4)


def directed_at_random(random):
    def place(scale):
        return add("Place", at=tuple(random.uniform(-4, 4, 2) * scale), heading=random.uniform(0, 360))

    def chance(share):
        return bool(random.uniform() < share)

    places, actors = [place(1) for _ in range(4)], []
    seats = group("Seats", *(place(1) for _ in range(3)))
    for row in range(6):
        settings = {
            "use_planning": chance(0.8),
            "speed": random.uniform(1, 2),
            "movement": "FLY" if chance(0.1) else "WALK",
        }
        actors.append(agent((-7, 1.5 * row - 4, 0.5 * (settings["movement"] == "FLY")), **settings))
    actors.append(car((-20, 12), 0))
    for actor in actors:
        choices = [*places, seats] if actor.name != "Car" else [add("Bay", at=(x, 12)) for x in (-5, 10, 25)]
        for index in random.permutation(len(choices))[: random.integers(2, 4)]:
            add_stop(actor, choices[index], wait=int(random.choice([0, 20])), use_target_facing=chance(0.3))
        switches = {name: chance(0.4) for name in ("hide_before_start", "hide_after_arrival", "use_loop")}
        configure(actor, start_frame=int(random.integers(0, 60)), arrive_frame=300 * chance(0.3), **switches)
    return actors


def assert_no_contact(walkers, solid):
    feet = track(*walkers, per_frame=1)
    is_shown = np.array([[not own.hide_render for own in walkers] for _ in instants(1)]).T
    assert min(capsule_gap(own[shown], triangles(solid)) for own, shown in zip(feet, is_shown)) > 0
    for a, b in itertools.combinations(range(len(walkers)), 2):
        offsets = (feet[a] - feet[b])[is_shown[a] & is_shown[b]]
        assert (np.hypot(np.hypot(*offsets[:, :2].T), np.maximum(np.abs(offsets[:, 2]) - 1.2, 0)) > 0.59).all()


@pytest.mark.parametrize("seed", SEEDS)
def test_a_random_shot_and_its_retake(seed):
    random = np.random.default_rng(seed)
    last(14)
    floor()
    solid, actors, join = post(-5, random.uniform(-3, 3), 0.4), directed_at_random(random), int(random.integers(1, 330))
    for from_frame in (None, join):
        assert {own["contact_frame"] for own in bake(from_frame=from_frame).values()} == {None}
        assert_no_contact(actors[:-1], solid)
