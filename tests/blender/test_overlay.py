"""The overlay shows what the actors saw, where they saw it."""

import bpy
import numpy as np
import pytest
from building import agent, bake, car, curve, floor, last, reopen, select, wall

from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.ui import actor_sketches, overlay
from obstacle_avoid.ui.sketch import CLEAR, HIT, NORMAL, SIDE

SOURCES = pytest.mark.parametrize("source", ["baked", "reopened", "preview"])


def drawn(source, name, folder):
    """The actor's matrix and its lines by colour, on every other frame."""
    scene, frames = bpy.context.scene, []

    def note(sketch):
        lines = {colour: np.concatenate(parts).reshape(-1, 2, 3) for colour, parts in sketch.segments.items()}
        frames.append((np.array(scene.objects[name].matrix_world), lines))

    if source == "preview":
        session = PreviewSession(scene)
        while not session.simulation.is_finished:
            session.simulation.step()
            if session.simulation.frame % 2 == 0:
                session.show()
                bpy.context.view_layer.update()
                note(actor_sketches.live(session.simulation, {name}))
        restore_previewed()
        return frames
    bake()
    if source == "reopened":
        scene = reopen(folder / "shot.blend")
    overlay.forget()
    select(scene.objects[name])
    for frame in range(scene.frame_start, scene.frame_end + 1, 2):
        scene.frame_set(frame)
        note(overlay.sketch_for(bpy.context))
    return frames


def crossing(start, end, x, span):
    """Where a line passes through the wall that stands at `x`, if it does."""
    if (start[0] - x) * (end[0] - x) >= 0:
        return None
    place = start + (end - start) * (x - start[0]) / (end[0] - start[0])
    return place if span[0] + 0.02 < place[1] < span[1] - 0.02 else None


def assert_nothing_clear_passes_through(frames, x, span):
    lines = [line for _, own in frames for line in own.get(CLEAR, ())]
    assert len(lines) > 20
    assert [line for line in lines if crossing(*line, x, span) is not None] == []


@SOURCES
@pytest.mark.parametrize("use_planning", [True, False])
def test_a_ray_that_meets_a_wall_ends_there_in_the_hit_colour(tmp_path, source, use_planning):
    last(7)
    floor()
    x, span = 20, (-3, 1.5)
    wall((x, span[0]), (x, span[1]))
    car(path=curve([(0, 0), (70, 0)]), speed=4.0, use_planning=use_planning)
    frames, hits = drawn(source, "Car", tmp_path), 0
    for matrix, lines in frames:
        for left in (-0.9, 0, 0.9):
            start, end = (matrix[:3] @ (left, -2.2 - ahead, 0.336, 1) for ahead in (0, 11.9))
            if (place := crossing(start, end, x, span)) is not None:
                hits += 1
                assert np.linalg.norm(lines[HIT][:, 0] - start, axis=1).min() < 0.03
                assert np.linalg.norm(lines[HIT][:, 1] - place, axis=1).min() < 0.05
        assert HIT not in lines or lines[HIT][..., 0].max() < x + 0.03
    assert hits > 5
    assert_nothing_clear_passes_through(frames, x, span)


GOALS = {
    "forward": dict,
    "unplanned target": lambda: {"to": (9, 0), "use_planning": False},
    "path": lambda: {"path": curve([(0, 0), (9, 0)])},
}


@SOURCES
@pytest.mark.parametrize("goal", GOALS)
def test_an_agents_hit_and_chosen_side_are_drawn(tmp_path, source, goal):
    last(7)
    floor()
    x, span = 4, (-1, 1.2)
    wall((x, span[0]), (x, span[1]))
    agent(**GOALS[goal]())
    frames = drawn(source, "Agent", tmp_path)
    assert_nothing_clear_passes_through(frames, x, span)
    assert next(matrix[1, 3] for matrix, _ in frames if abs(matrix[1, 3]) > 0.5) < 0
    first = next(lines for _, lines in frames if HIT in lines)
    (contact, normal_tip), (side_start, side_tip) = first[NORMAL][0], first[SIDE][0]
    assert normal_tip - contact == pytest.approx((-0.6, 0, 0), abs=0.02)
    assert side_tip - side_start == pytest.approx((0, -1.2, 0), abs=0.02)
    assert np.linalg.norm(first[HIT][:, 1] - contact, axis=1).min() < 0.01
    assert x - 0.3 < contact[0] < x + 0.01  # half of Wall Distance, and one of the cast's finest strides
