import re
from pathlib import Path

import bpy
import numpy as np
import pytest
from building import agent, bake, box, busy_shot, car, configure, curve, floor, last, select, wall
from measuring import capsule_gap
from playback import census, everything, shown_meshes, track, triangles, vertices

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.blender.properties import ObjectSettings, SceneSettings
from obstacle_avoid.ui import actor_sketches, sketch

ops = bpy.ops.obstacle_avoid


@pytest.mark.parametrize("goal", ["add_target", "add_path"])
@pytest.mark.parametrize("metre", [1, 100])
def test_a_car_drives_after_three_clicks(scene, goal, metre):
    last(14)
    scene.unit_settings.scale_length = 1 / metre
    floor(200 * metre)
    ops.add_car()
    getattr(ops, goal)()
    result = bake()["Car"]
    assert result["status"] == "arrived"
    assert result["distance"] > 15 * metre


def test_a_role_is_set_on_everything_selected():
    boxes = box(0, 0, 1, 1), box(2, 0, 3, 1)
    select(*boxes)
    ops.set_role(role="GROUND")
    assert {obj.obstacle_avoid.role for obj in boxes} == {"GROUND"}


def test_bake_and_clear_can_keep_to_the_selection():
    first, second = agent(), agent((0, 5))
    select(first)
    ops.bake(selected_only=True)
    assert (bool(first.animation_data), bool(second.animation_data)) == (True, False)
    ops.bake()
    ops.clear(selected_only=True)
    assert (bool(first.animation_data), bool(second.animation_data)) == (False, True)


def test_a_result_leads_to_where_the_actor_got_stuck(scene):
    floor()
    wall((-2, -1), (3, -1), (3, 1), (-2, 1), (-2, -1))
    walker = agent(to=(9, 0))
    stuck = bake()["Agent"]["stuck_frame"]
    ops.show_result(actor="Agent")
    assert scene.frame_current == stuck > 24
    assert bpy.context.selected_objects == [walker]
    assert sketch.HIT in actor_sketches.baked_trails(scene, [walker]).segments


@pytest.mark.parametrize(
    ("kind", "names"),
    [("agent", {"Person", "Animal", "Bird", "Drone", "Camera"}), ("car", {"Car", "Truck", "Bus", "Motorcycle"})],
)
def test_presets_are_found_and_follow_the_units(scene, kind, names):
    scene.unit_settings.scale_length = 0.01
    actor = agent()
    select(actor)
    presets = [
        path for folder in bpy.utils.preset_paths(f"obstacle_avoid/{kind}") for path in Path(folder).glob("*.py")
    ]
    assert {path.stem for path in presets} >= names
    for path in presets:
        actor.obstacle_avoid.speed = 0
        bpy.ops.script.execute_preset(filepath=str(path), menu_idname=f"OBSTACLE_AVOID_MT_{kind}_presets")
        assert 100 < actor.obstacle_avoid.speed < 1000


def test_scatter_needs_no_goals_and_keeps_clear_of_other_actors():
    floor()
    source, _ = agent(goal="TARGET"), agent((1, 1), goal="PATH", radius=1.0, height=2.0)
    select(source)
    ops.scatter_agents(count=8, radius=3)
    places = np.array([obj.location for obj in bpy.context.selected_objects])
    assert len(places) == 8
    assert np.linalg.norm(places - (1, 1, 0), axis=1).min() > 1.3


def test_a_constraint_that_is_renamed_during_a_preview_gets_its_influence_back(scene):
    walker = agent(goal="ANIMATION")
    follow = walker.constraints.new("COPY_LOCATION")
    follow.name, follow.target, follow.influence = 'a"]', box(3, 3, 4, 4), 0.5
    PreviewSession(scene).show()
    assert follow.influence == 0
    follow.name = "Route"
    restore_previewed()
    assert follow.influence == 0.5


def test_every_setting_and_operator_has_a_tooltip():
    for group in (ObjectSettings, SceneSettings):
        shown = [
            p for p in group.bl_rna.properties if p.name != p.identifier and p.identifier not in {"rna_type", "name"}
        ]
        assert len(shown) > 4
        assert not [p.identifier for p in shown if not p.description]
    assert not [name for name in dir(ops) if not getattr(ops, name).get_rna_type().description]


def test_a_disabled_operator_says_why():
    with pytest.raises(RuntimeError, match="Select an object"):
        ops.make_agent()
    with pytest.raises(RuntimeError, match="Select an agent or a car"):
        ops.add_target()


def test_registering_can_be_repeated_and_undone():
    obstacle_avoid.register()
    obstacle_avoid.unregister()
    assert not hasattr(bpy.types.Object, "obstacle_avoid")
    hooks = [getattr(bpy.app.handlers, name) for name in dir(bpy.app.handlers)]
    assert not [
        f for hook in hooks if isinstance(hook, list) for f in hook if f.__module__.startswith("obstacle_avoid")
    ]


def test_a_preview_shows_what_a_bake_writes_and_leaves_nothing(scene):
    busy_shot()
    scene.obstacle_avoid.use_all_frames = True
    before, names, shown = everything(), census(), {}
    show = PreviewSession(scene)
    while not show.simulation.is_finished:
        show.apply_edits()
        show.simulation.step()
        show.show()
        if scene.frame_current % 40 == 0:
            shown[scene.frame_current] = vertices(*shown_meshes())
    assert sketch.TRAIL in actor_sketches.live(show.simulation, {"Agent", "Car"}).segments
    restore_previewed()
    assert (scene.frame_current, census()) == (1, names)
    assert np.array_equal(everything(), before)
    bake()
    for frame, points in shown.items():
        scene.frame_set(frame)
        assert np.allclose(vertices(*shown_meshes()), points, atol=1e-4)


@pytest.mark.parametrize("is_baked", [False, True])
def test_a_preview_takes_up_a_moved_obstacle_without_a_jump(scene, is_baked):
    floor()
    obstacle, walker = box(5, 9, 6, 11.3), agent(to=(9, 0))
    if is_baked:
        bake()
    show, feet = PreviewSession(scene), []
    while not show.simulation.is_finished:
        if show.simulation.frame == 30:
            obstacle.location.y = -10
        show.apply_edits()
        show.simulation.step()
        show.show()
        feet.append(walker.matrix_world.translation[:])
    restore_previewed()
    assert capsule_gap(np.array(feet), triangles(obstacle)) > 0
    assert np.linalg.norm(np.diff(feet, axis=0), axis=1).max() < 0.065
    assert feet[-1] == pytest.approx((9, 0, 0), abs=0.15)
    assert track(walker)[0] == pytest.approx((0, 0, 0), abs=1e-4)


@pytest.mark.parametrize(
    "edit",
    [
        lambda scene: scene.objects["Box"].hide_set(True),
        lambda scene: setattr(scene.objects["Box"], "hide_viewport", True),
        lambda scene: setattr(scene.obstacle_avoid, "seed", 5),
        lambda scene: setattr(scene, "frame_end", 99),
        lambda scene: setattr(scene.objects["Agent"].obstacle_avoid, "speed", 2),
    ],
)
def test_a_preview_reads_the_scene_again_after_an_edit_and_only_then(scene, edit):
    box(5, -1, 6, 1)
    agent(to=(9, 0))
    show = PreviewSession(scene)
    first = show.reading
    for _ in range(3):
        show.simulation.step()
        show.show()
        show.apply_edits()
    assert show.reading is first
    edit(scene)
    show.apply_edits()
    assert show.reading is not first


@pytest.mark.parametrize("is_moved", [False, True])
def test_a_preview_gives_a_baked_actor_back_as_it_was_shown(scene, is_moved):
    walker = agent()
    bake()
    scene.frame_set(frame := 1 if is_moved else 100)
    if is_moved:
        walker.location = (0, 3, 0)
    before, show = walker.location[:], PreviewSession(scene)
    show.simulation.step()
    show.show()
    restore_previewed()
    bpy.context.view_layer.update()
    assert (walker.location[:], scene.frame_current) == (before, frame)
    bake()
    assert track(walker)[0] == pytest.approx((0, 3 * is_moved, 0), abs=1e-5)


def previewed(session, frames):
    for _ in range(frames):
        session.apply_edits()
        session.simulation.step()
        session.show()
        yield


@pytest.mark.parametrize("make", [agent, car])
def test_an_actor_that_is_renamed_in_a_preview_carries_on(scene, make):
    actor = make()
    session = PreviewSession(scene, [actor])
    places = [actor.location.x for _ in previewed(session, 40)]
    actor.name = "Hero"
    places += [actor.location.x for _ in previewed(session, 40)]
    assert list(session.simulation.agent_index | session.simulation.vehicle_index) == ["Hero"]
    assert np.diff(places).min() > 0


@pytest.mark.parametrize("make", [agent, car])
def test_a_preview_that_pauses_its_planning_shows_the_same(scene, make):
    floor(40)
    wall((9, -20), (9, 20))
    actor = make(to=(20, 0))

    def played(pause_after):
        actor.obstacle_avoid.target.location.y = 0
        session, places, pauses = PreviewSession(scene, pause_after=pause_after), [], []
        for work in [lambda: None, *[session.step] * 9, session.apply_edits, *[session.step] * 9, session.restart]:
            if work == session.apply_edits:
                actor.obstacle_avoid.target.location.y = -8
            work()
            pauses.append(session.is_planning)
            while session.is_planning:
                session.plan_on()
            session.show()
            places.append(actor.location[:])
        restore_previewed()
        return places, pauses

    (places, pauses), (unpaused, none) = played(0.0), played(None)
    assert places == unpaused
    assert places[-2] != places[-1] == places[0]
    assert (pauses[0], pauses[10], pauses[-1], any(none)) == (True, True, True, False)


@pytest.mark.parametrize("make", [agent, car])
def test_actors_stay_where_they_are_while_a_preview_plans_for_an_edit(scene, make):
    floor(40)
    wall((19, -20), (19, 20))
    actor, dropped, joining = make(to=(30, 0)), agent((-9, 9), to=(-20, 9)), agent((-9, -9), to=(-20, -9))
    joining.obstacle_avoid.role = "IGNORE"

    def places():
        return [obj.location[:] for obj in (actor, dropped, joining)]

    def played(*works):
        for work in works:
            work()
            while session.is_planning:
                session.plan_on()
            session.show()
        return places()

    starts, session = places(), PreviewSession(scene, pause_after=0.0)
    shown = played(lambda: None, *[session.step] * 20)
    actor.obstacle_avoid.target.location.y = -8
    dropped.obstacle_avoid.role, joining.obstacle_avoid.role = "IGNORE", "AGENT"
    session.apply_edits()
    assert (session.is_planning, scene.frame_current, places()) == (True, 21, shown)
    later = played(lambda: None, *[session.step] * 20)
    assert [now == start for now, start in zip(later, starts)] == [False, True, False]
    restore_previewed()
    assert (scene.frame_current, places()) == (1, starts)


def test_another_path_is_begun_at_its_nearest_point(scene):
    last(20)
    walker, other = agent(path=curve([(0, 0), (30, 0)])), curve([(11, 0), (11, 4), (15, 4)])
    session = PreviewSession(scene)
    list(previewed(session, 190))
    configure(walker, path=other)
    places = np.array([walker.location[:2] for _ in previewed(session, 200)])
    assert np.linalg.norm(places - (11, 4), axis=1).min() < 0.6


def test_each_car_preset_sets_all_that_any_other_does():
    (folder,) = bpy.utils.preset_paths("obstacle_avoid/car")
    assert len({frozenset(re.findall(r"settings\.\w+", own.read_text())) for own in Path(folder).glob("*.py")}) == 1


def test_scatter_refuses_a_source_whose_keys_would_stack_its_copies():
    floor()
    source = agent()
    source.keyframe_insert("location", frame=1)
    select(source)
    with pytest.raises(RuntimeError, match="one place"):
        ops.scatter_agents(count=2)


def test_a_zero_quaternion_bakes_as_blender_shows_it():
    walker = agent(to=(3, 0))
    walker.rotation_mode, walker.rotation_quaternion = "QUATERNION", (0, 0, 0, 0)
    report = obstacle_avoid.bake(bpy.context.scene)
    assert (report.agents[walker.name].distance > 2, report.warnings) == (True, [])
