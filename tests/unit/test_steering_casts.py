"""The cast that agents steer by, against plain NumPy geometry."""

import math
from typing import NamedTuple

import numpy as np
import pytest
from mathutils import Vector
from measuring import capsule_gap, distances
from scenario import Scenario, triangles

from obstacle_avoid.collision.capsule import Capsule
from obstacle_avoid.collision.clearance import Clearance
from obstacle_avoid.sim.agents.character_mover import sweep as swept
from obstacle_avoid.sim.agents.deflection import Cast, deflect
from obstacle_avoid.sim.agents.params import DeflectionParams

REACH = 12.0
NEAR_RADII = 0.5  # the skin, and one of the finest strides


class Case(NamedTuple):
    body: Capsule
    start: Clearance
    direction: np.ndarray
    faces: np.ndarray

    def gap(self, *feet):
        step = 0.0 if self.body.flies else self.body.step_height
        return capsule_gap(np.array([foot[:3] for foot in feet]), self.faces, self.body.radius, self.body.height, step)

    def deflection(self):
        cast = Cast(Vector(self.direction), REACH, probe=3 * self.body.radius)
        return deflect(self.body, self.start, cast, DeflectionParams())


def random_case(kind, seed):
    """An agent that is aimed at one of several things, so its cast must hit."""
    scenario, random = Scenario(), np.random.default_rng(seed)
    radius, flies = random.uniform(0.15, 0.5), kind == "flyer"
    height = radius * random.uniform(2, 3 if flies else 6)
    angles = random.uniform(0, math.tau, 6)
    centres = random.uniform(3, 7, (6, 1)) * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles])
    if flies:
        centres[:, 2] = random.uniform(-3, 3, 6)
        corners = random.uniform(-1, 1, (6, 3, 3))
        things = [scenario.mesh(own - own.mean(axis=0) + at, [(0, 1, 2)]) for own, at in zip(corners, centres)]
        direction = centres[0] - (0, 0, height / 2)
    else:
        scenario.terrain(lambda x, y: 0.01 * x * (kind == "walker on a slope"), (-30, 30), (-30, 30))
        things = []
        for index, (at, half) in enumerate(zip(centres[:, :2], random.uniform(0.1, 1, (6, 2))), seed):
            make, arguments = [
                (scenario.post, (*at, half[0] ** 3 / 2)),
                (scenario.wall, (at - half, at + half)),
                (scenario.box, (*(at - half), *(at + half))),
            ][index % 3]
            things.append(make(*arguments, top=4))
        direction = centres[0]
    scenario.agent(radius=radius, height=height, movement="FLY" if flies else "WALK")
    (body,) = scenario.start().crowd.bodies
    return Case(body, body.stand(0, 0, 0), direction / np.linalg.norm(direction), triangles(*things))


@pytest.fixture(scope="module", params=["walker on the level", "walker on a slope", "flyer"])
def cases(request):
    return [random_case(request.param, seed) for seed in range(20)]


def sweeps(cases):
    return [(case, case.body.cast(case.start, tuple(case.direction), REACH)) for case in cases]


def test_a_cast_neither_passes_through_nor_ends_in_contact(cases):
    for case, sweep in sweeps(cases):
        assert sweep.normal is not None
        assert case.gap(case.start.foot, sweep.end.foot) > 0
        assert sweep.end.foot[:2] == pytest.approx(case.direction[:2] * sweep.distance, abs=1e-4)


def test_a_cast_stops_near_what_it_hits(cases):
    assert max(case.gap(sweep.end.foot) / case.body.radius for case, sweep in sweeps(cases)) < NEAR_RADII


def test_the_normal_faces_the_capsule(cases):
    for case, sweep in sweeps(cases):
        foot, normal, nudge = np.array(sweep.end.foot[:3]), np.array(sweep.normal), 0.05 * case.body.radius
        assert np.linalg.norm(normal) == pytest.approx(1, abs=1e-3)
        assert normal @ case.direction < 0
        assert case.gap(foot + nudge * normal) - case.gap(foot) > 0.5 * nudge


def test_a_cast_that_meets_nothing_goes_all_the_way(cases):
    clear = [case for case in cases if case.gap((0, 0, 0), -6 * case.direction) > NEAR_RADII * case.body.radius]
    assert len(clear) > 5
    for case in clear:
        assert case.body.cast(case.start, tuple(-case.direction), 6)[1:] == (6, None)
        assert deflect(case.body, case.start, Cast(Vector(-case.direction), 6), DeflectionParams()) is None


def test_a_deflection_begins_near_the_surface_and_short_of_it(cases):
    hits = [(case, case.deflection()) for case in cases]
    assert min(case.gap(case.start.foot, hit.touch) for case, hit in hits) > 0
    assert max(case.gap(hit.touch) / case.body.radius for case, hit in hits) < NEAR_RADII


def test_a_deflection_leads_along_the_surface_or_back(cases):
    for case in cases:
        hit = case.deflection()
        heading, normal = np.array(hit.heading), np.array(hit.normal)
        assert normal @ case.direction < 0
        assert np.linalg.norm(heading) == pytest.approx(1, abs=1e-4)
        assert abs(heading @ normal) < 1e-4 or heading == pytest.approx(-case.direction, abs=1e-4)
        assert case.gap(hit.touch, hit.touch + case.body.radius * heading) > 0


@pytest.mark.parametrize("seed", range(4))
def test_a_graze_of_a_corner_is_no_head_on_hit(seed):
    """A stride can end past the corner, where the normal already points ahead."""
    scenario, random = Scenario(), np.random.default_rng(seed)
    scenario.floor()
    scenario.wall((0, 0), (0, 5))
    scenario.agent((-5, 0), radius=(radius := random.uniform(0.15, 0.5)))
    (body,) = scenario.start().crowd.bodies
    cast, hits = Cast(Vector((1, 0, 0)), 4 * radius), []
    for back, depth in random.uniform((1, 0), (2, 0.05), (100, 2)) * radius:
        hits.append(deflect(body, body.stand(-back, depth - body.skin_radius, 0), cast, DeflectionParams()))
    assert min(hit.heading.x for hit in hits if hit) > 0.8


@pytest.mark.parametrize("degrees", [0, 31, 164])
def test_a_short_move_slides_round_the_corner_of_a_hole(degrees):
    """A fine stride would step across it, as it does across a slit."""
    scenario, random = Scenario(), np.random.default_rng(degrees)
    slabs = scenario.box(0, -5, 5, 5, 0, -0.3), scenario.box(-5, 0, 0, 5, 0, -0.3)
    scenario.agent((2, 2), radius=0.4, height=2)
    turn = scenario.turn(degrees)
    (body,) = scenario.start().crowd.bodies
    starts = random.uniform((0.002, -0.08, 0), (0.03, -0.02, 0), (200, 3)) @ turn.T
    steps = random.uniform((-0.07, 0.01, 0), (-0.03, 0.04, 0), (200, 3)) @ turn.T
    ends = np.array([swept(body, body.stand(*at), tuple(step), 0.01).foot[:3] for at, step in zip(starts, steps)])
    assert distances(ends, triangles(*slabs)).max() < 0.002
    assert ((ends - starts) @ turn)[:, 1].min() > 0.009


@pytest.mark.parametrize("heading", [(0, 1, 0), (0, -1, 0)])
def test_one_that_is_wedged_between_two_posts_is_led_out(heading):
    """Along the post it is blocked either way, and turning back would only meet the other post."""
    scenario = Scenario()
    scenario.floor()
    scenario.post(0.3, 0.33, 0.1), scenario.post(0.3, -0.33, 0.1)
    scenario.wall((-0.6, 0.75), (0.6, 0.75)), scenario.wall((-0.6, -0.75), (0.6, -0.75))
    scenario.agent((-3, 0))
    (body,) = scenario.start().crowd.bodies
    hit = deflect(body, body.stand(0, 0, 0), Cast(Vector(heading), 2, probe=2), DeflectionParams())
    assert hit.heading.x < -0.5
