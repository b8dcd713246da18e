"""Scatter's areas, Select Crowd and Copy Settings."""

import bpy
import numpy as np
import pytest
from building import (
    add,
    add_stop,
    agent,
    bake,
    box,
    configure,
    floor,
    group,
    last,
    post,
    select,
    wall,
)
from playback import census, vertices

ops = bpy.ops.obstacle_avoid


def scattered(*sources, **options):
    select(*sources)
    assert ops.scatter_agents(**options) == {"FINISHED"}
    bpy.context.view_layer.update()
    return list(bpy.context.selected_objects)


@pytest.mark.parametrize("seed", range(3))
def test_sources_are_mixed_on_a_mesh_in_sizes_that_their_capsules_follow(scene, seed):
    scene.obstacle_avoid.seed = seed
    floor()
    box(10, 0, 18, 6, top=3, bottom=2.8, name="Terrace")
    box(12, 2, 14, 4, top=5, bottom=3)
    sources = agent(), agent((2, 0), radius=0.2, height=1.2)
    copies = scattered(*sources, count=16, area="MESH", region="Terrace", size_variation=0.2)
    places, radii = np.array([own.location for own in copies]), np.array([own.obstacle_avoid.radius for own in copies])
    assert [sum(own.data == source.data for own in copies) for source in sources] == [8, 8]
    assert (np.abs(places - (14, 3, 3)) < (4, 3, 1e-4)).all()
    assert (np.abs(places[:, :2] - (13, 3)).max(axis=1) > 1).all()
    assert (np.linalg.norm(places[:, None] - places, axis=2) + 9 * np.eye(16) > radii[:, None] + radii).all()
    heights = [np.ptp(vertices(own)[:, 2]) for own in copies]
    assert heights == pytest.approx([own.obstacle_avoid.height for own in copies], abs=1e-4)
    assert 0.1 < np.ptp([own.scale.x for own in copies]) < 0.4


@pytest.mark.parametrize("kind", ["mesh", "empty"])
def test_flyers_fill_a_volume(kind):
    floor()
    if kind == "mesh":
        configure(post(10, 0, 3, top=6), role="IGNORE").location.z = 4
    else:
        empty = add("Post", at=(10, 0, 7))
        empty.empty_display_type, empty.empty_display_size = "SPHERE", 3
    birds = scattered(agent((0, 0, 3), radius=0.2, height=0.4, movement="FLY"), count=40, area="VOLUME", region="Post")
    offsets = np.array([own.location for own in birds]) - (10, 0, 6.8)
    assert np.hypot(*offsets[:, :2].T).max() < 3
    assert 2 < np.abs(offsets[:, 2]).max() < 3.01


def test_copies_come_in_at_entrances_over_a_span_of_frames():
    last(14)
    floor()
    group("Doors", add("A", at=(0, 4), heading=0), add("B", at=(0, -4), heading=0))
    source = agent((-3, 0), 90, to=(6, 0), hide_after_arrival=True)
    copies = scattered(source, count=8, area="ENTRANCES", entrances="Doors", first_frame=20, last_frame=99)
    assert sorted((own.obstacle_avoid.start_frame - 20) // 10 for own in copies) == list(range(8))
    assert sorted(own.location.y for own in copies) == [-4] * 4 + [4] * 4
    assert [own.matrix_world.col[1].x for own in copies] == pytest.approx([-1] * 8)
    assert {own["status"] for own in bake().values()} == {"arrived"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"area": "MESH", "region": "Nothing"}, 'no object "Nothing"'),
        ({"area": "MESH", "region": "Wall"}, '"Wall" has no face that is level'),
        ({"area": "MESH", "region": "Door"}, '"Door" has no faces'),
        ({"area": "VOLUME", "region": "Door"}, "Movement to Fly"),
        ({"area": "ENTRANCES", "entrances": "None"}, 'no collection "None"'),
        ({"area": "ENTRANCES", "entrances": "Doors"}, '"Door" has no room'),
    ],
)
def test_a_place_that_will_not_do_is_named(options, words):
    floor()
    wall((5, -1), (5, 1))
    group("Doors", add("Door", at=(5.1, 0)))
    select(agent())
    before = census()
    with pytest.raises(RuntimeError, match=words):
        ops.scatter_agents(**options)
    assert census() == before


def test_a_crowd_is_selected_and_given_new_settings_but_keeps_its_sizes():
    floor()
    source = agent()
    copies = scattered(source, count=3, size_variation=0.3, radius=3)
    add_stop(copies[1], (9, 9))
    for place in ((4, 0), (4, 4)):
        add_stop(configure(copies[0], speed=2.0), place, wait=3)
    radii = [own.obstacle_avoid.radius for own in copies]
    select(copies[0])
    ops.select_crowd()
    assert (set(bpy.context.selected_objects), bpy.context.active_object) == (set(copies), copies[0])
    ops.copy_settings()
    for own in (copy.obstacle_avoid for copy in copies):
        assert (own.speed, [(stop.target.location[:2], stop.wait) for stop in own.stops]) == (
            2,
            [((4, 0), 3), ((4, 4), 3)],
        )
        assert not own.is_property_set("acceleration")
    assert [own.obstacle_avoid.radius for own in copies] == radii
    assert source.obstacle_avoid.goal == "FORWARD"
