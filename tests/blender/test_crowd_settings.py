"""Personal space, companions and flight, as they are read from a scene, drawn and keyed."""

import bpy
import numpy as np
import pytest
from building import add, agent, bake, car, clear, configure, curve, floor, last, select
from measuring import least_distance
from playback import everything, matrices, track

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.ui import overlay
from obstacle_avoid.ui.sketch import SPACE, STOP


def beside(leader, at, **settings):
    return agent(at, goal="BESIDE", target=leader, name="Friend", **settings)


@pytest.mark.parametrize(("keep_side", "sign"), [("RIGHT", -1), ("LEFT", 1)])
def test_side_and_personal_space_reach_the_bake(keep_side, sign):
    floor()
    pair = [
        agent((-5 * way, 0), 90 - 90 * way, (5 * way, 0), keep_side=keep_side, personal_space=1.0) for way in (1, -1)
    ]
    bake()
    assert (sign * track(pair[0])[:, 1]).max() > 0.5
    assert least_distance([*map(track, pair)]) > 1.2


def test_a_chain_of_companions_has_one_leader_and_clears_whole():
    last(12)
    floor()
    leader = agent(to=(10, 0))
    first = beside(leader, (0, 1))
    second = beside(first, (0, -1))
    rest = everything()
    assert {own["status"] for own in bake().values()} == {"arrived"}
    assert [track(own)[-1, :2] for own in (first, second)] == pytest.approx(
        np.array([(10, 0.85), (10, -0.85)]), abs=0.25
    )
    clear()
    assert np.allclose(everything(), rest)


@pytest.mark.parametrize("how", ["alone", "retake", "preview"])
def test_a_companion_keeps_up_however_it_is_simulated(scene, how):
    last(12)
    floor()
    leader = agent(to=(10, 0))
    friend = beside(leader, (0, 1))
    bake()
    if how == "preview":
        session = PreviewSession(scene)
        while session.simulation.frame < 150:
            session.simulation.step()
        session.show()
        offsets = np.array([friend.location - leader.location])
        restore_previewed()
    else:
        bake([friend]) if how == "alone" else bake(from_frame=80)
        offsets = (track(friend) - track(leader))[100:]
    assert np.abs(offsets - (0, 0.85, 0)).max() < 0.3


def ring():
    first = agent(goal="BESIDE", name="Culprit")
    first.obstacle_avoid.target = beside(first, (0, 1))


def with_a_car():
    car(goal="BESIDE", target=agent((0, 5), to=(9, 5))).name = "Culprit"


def with_a_removed_leader():
    leader = add("Leader")
    agent(goal="BESIDE", target=leader, name="Culprit")
    bpy.context.scene.collection.objects.unlink(leader)


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (ring, "nobody in that group leads"),
        (with_a_car, "only agents can go Beside"),
        (with_a_removed_leader, "not in the scene"),
        (lambda: agent(goal="BESIDE", name="Culprit"), "nobody to walk beside"),
    ],
)
def test_a_group_that_cannot_walk_is_refused_by_name(build, words):
    floor()
    build()
    with pytest.raises(obstacle_avoid.SetupError, match=f'"Culprit".*{words}'):
        bake()


def test_the_overlay_shows_personal_space_and_the_leader():
    floor()
    friend = beside(agent(to=(9, 0)), (1, 2), personal_space=0.7)
    select(friend)
    overlay.forget()
    lines = {colour: np.concatenate(parts) for colour, parts in overlay.sketch_for(bpy.context).segments.items()}
    assert np.linalg.norm(lines[SPACE][:, :2] - (1, 2), axis=1) == pytest.approx(1.0, abs=0.01)
    assert lines[STOP][:2] == pytest.approx(np.array([(1, 2, 0), (0, 0, 0)]))


@pytest.mark.parametrize("share", [0, 1])
def test_a_flyers_nose_is_keyed_up_a_climb(share):
    last(4)
    bird = agent((0, 0, 5), radius=0.2, height=0.4)
    configure(bird, path=curve([(0, 0, 5), (40, 0, 25)]), movement="FLY", speed=5.0, pitch=share)
    bake()
    nose = -matrices(bird)[-1, :3, 1]
    assert nose[2] / nose[0] == pytest.approx(0.5 * share, abs=0.03)
