"""Roads and signals as they are read, the operators that make them, and their overlay."""

import itertools
import math

import bpy
import numpy as np
import pytest
from building import (
    add,
    agent,
    bake,
    box,
    car,
    clear,
    configure,
    floor,
    fresh_scene,
    key,
    last,
    make_trailer,
    road,
    select,
    street_shot,
    trailer_parts,
)
from measuring import cars_gap, speeds
from playback import census, curves_of, everything, instants, matrices, track

import obstacle_avoid
from obstacle_avoid.blender.preview import PreviewSession, restore_previewed
from obstacle_avoid.ui import overlay, street_sketches
from obstacle_avoid.ui.sketch import CLEAR, HIT, LANE, STOP

ops = bpy.ops.obstacle_avoid


def crossroads():
    floor()
    return road((-60, 0), (60, 0)), road((0, -60), (0, 60))


def with_role(role):
    return [obj for obj in bpy.context.scene.objects if obj.obstacle_avoid.role == role]


def scattered(sources, **options):
    select(*sources)
    assert ops.scatter_cars(**options) == {"FINISHED"}
    bpy.context.view_layer.update()
    return list(bpy.context.selected_objects)


@pytest.mark.parametrize("metre", [1, 100])
def test_a_car_keeps_to_a_new_road(scene, metre):
    last(14)
    scene.unit_settings.scale_length = 1 / metre
    floor(200 * metre)
    ops.add_road()
    ops.add_car()
    rig = configure(bpy.context.active_object, to=(30 * metre, -1.75 * metre))
    rig.location, rig.rotation_euler.z = (-35 * metre, -0.5 * metre, 0), math.pi / 2
    assert bake()["Car"]["status"] == "arrived"
    x, y, _ = track(rig).T / metre
    assert y[x > -5] == pytest.approx(-1.75, abs=0.1)


def test_the_splines_of_one_object_are_roads_in_world_space_that_are_no_scenery():
    last(16)
    floor()
    town = road((-20, 0), (20, 0), speed_limit=6.0)
    points = town.data.splines.new("POLY").points
    points.add(1)
    points[1].co = (0, 20, 0, 1)
    town.data.splines.new("POLY")  # a stray point
    town.scale, town.location, town.data.bevel_depth = (2, 2, 2), (10, 0, 0), 0.5
    town.hide_set(True)
    rig = car((-20, -1.75), to=(11.75, 30))
    assert bake()["Car"]["status"] == "arrived"
    points = track(rig)
    assert np.minimum(np.abs(points[:, 1] + 1.75), np.abs(points[:, 0] - 11.75)).max() < 3
    assert speeds(points).max() == pytest.approx(6, abs=0.2)


def keeps_to_the_crossroads(rig):
    assert bake()[rig.name]["status"] == "arrived"
    return np.abs(track(rig)[:, :2]).min(axis=1).max() < 3.5


@pytest.mark.parametrize("height", [-3, 2, 6])
def test_roads_and_targets_count_on_the_ground_over_or_under_them(height):
    last(16)
    for own in crossroads():
        own.location.z = height
    rig = car((-30, -1.75), to=(1.75, 30, max(height, 0)))
    assert keeps_to_the_crossroads(rig)
    clear()
    ops.add_signals()
    heights = [own.matrix_world.translation.z for own in (*scattered([rig], count=4), *with_role("SIGNAL"))]
    assert heights == pytest.approx([0] * len(heights), abs=0.01)


@pytest.mark.parametrize("is_hidden", [False, True])
def test_roads_count_where_a_collection_instance_puts_them(scene, is_hidden):
    last(16)
    town = bpy.data.collections.new("Town")
    for own in crossroads():
        own.location.x, own.hide_viewport = 200, is_hidden
        town.objects.link(own)
        scene.collection.objects.unlink(own)
    town.instance_offset = (150, 0, 0)
    instancer = add("Town", at=(0, -50))
    instancer.instance_type, instancer.instance_collection = "COLLECTION", town
    instancer.rotation_euler.z = math.pi / 2
    assert keeps_to_the_crossroads(car((-30, -1.75), to=(1.75, 30)))


def test_signals_are_added_where_hidden_roads_are():
    for own in crossroads():
        own.hide_viewport, own.location.y = True, 30
    ops.add_signals()
    assert np.mean([own.location[:] for own in with_role("SIGNAL")], axis=0) == pytest.approx((0, 30, 0), abs=0.1)


def test_the_nearest_target_is_measured_along_the_lanes():
    floor()
    road((-60, 0), (60, 0), lanes_back=0)
    targets = bpy.data.collections.new("Targets")
    for x in (-15, 40):
        targets.objects.link(add("Target", at=(x, 0)))
    rig = configure(car((0, 0)), goal="COLLECTION", targets=targets, target_choice="NEAREST")
    assert bake()["Car"]["status"] == "arrived"
    assert track(rig)[-1, 0] == pytest.approx(40, abs=0.5)


def test_a_keyed_car_is_not_scattered():
    crossroads()
    select(keyed(car((-30, -1.75))))
    with pytest.raises(RuntimeError, match="one place"):
        ops.scatter_cars(count=2)


def with_a_nan():
    (obj := road((0, 0), (9, 0), (20, 0))).data.splines[0].points[1].co.x = math.nan
    return obj


def keyed(obj):
    key(obj, "location", (1, (0, 0, 0)), (9, (1, 0, 0)))
    return obj


def mirrored(obj):
    obj.modifiers.new("Mirror", "MIRROR")
    return obj


def small_circle():
    bpy.ops.curve.primitive_bezier_circle_add()
    return configure(bpy.context.object, role="ROAD")


@pytest.mark.parametrize(
    ("build", "words"),
    [
        (lambda: road((0, 0), (9, 0), lanes=0, lanes_back=0), "no lanes"),
        (lambda: road((3, 3), (3, 3)), "no length"),
        (lambda: road((3, 3, 0), (3, 3, 9)), "no length"),
        (with_a_nan, "point"),
        (small_circle, "too small"),
        (lambda: mirrored(road((0, 0), (9, 0))), "cannot repeat"),
        (lambda: configure(box(5, 5, 6, 6), role="ROAD"), "no curve"),
        (lambda: keyed(road((0, 0), (9, 0))), "moves"),
        (lambda: keyed(configure(add("Post"), role="SIGNAL")), "moves"),
        (lambda: road((0, 0), (900, 0), lane_width=0.001), "lane widths"),
    ],
)
def test_a_faulty_road_is_named(build, words):
    floor()
    car(to=(20, 0))
    build().name = 'High "Street"'
    before = census()
    with pytest.raises(obstacle_avoid.SetupError, match=f'High "Street".*{words}'):
        bake()
    assert census() == before


@pytest.mark.parametrize("side", ["RIGHT", "LEFT"])
def test_added_signals_take_turns_for_ever_and_their_lamps_show_it(side):
    scene = fresh_scene(44, fps=2)
    scene.obstacle_avoid.drive_side = side
    crossroads()
    road((40, 0), (40, 60))
    scene.cursor.location = (9, 5, 0)
    ops.add_signals(green_time=5, clearing_time=2)
    signals = sorted(
        (own for own in with_role("SIGNAL") if not own.obstacle_avoid.use_people), key=lambda own: own.location.x
    )
    lamps = [next(lamp for lamp in own.children if lamp.name.startswith("Red")) for own in signals]
    west, *_, east = signals
    assert (len(signals), west.location.y < 0, 0 < east.location.x < 15) == (4, side == "RIGHT", True)
    rows = [
        [(own.obstacle_avoid.is_red, lamp.color[0] > 0.5) for own, lamp in zip(signals, lamps)] for _ in instants(1)
    ]
    reds, lit = np.moveaxis(rows, 2, 0)
    assert np.array_equal(reds, lit)
    assert np.array_equal(reds[:28], reds[56:84])
    assert (~reds[:28]).sum(axis=0).tolist() == [10] * 4
    assert np.array_equal(reds[:, 0], reds[:, 3])
    assert (reds[:, 0] | reds[:, 1]).all()


def test_cars_and_people_cross_added_signals_on_green_only():
    scene = fresh_scene(45, fps=12)
    crossroads()
    ops.add_signals(green_time=8)
    actors = car((-50, -1.75), to=(40, -1.75)), car((1.75, -50), 90, to=(1.75, 40))
    actors += agent((5.6, -9), 90, to=(5.6, 9)), agent((-12, 5.6), to=(9, 5.6))
    assert {(own["status"], own["contact_frame"]) for own in bake().values()} == {("arrived", None)}
    signals = with_role("SIGNAL")
    for actor, points in zip(actors, track(*actors, per_frame=1)):
        way = (points[-1] - points[0]) / math.dist(points[-1], points[0])
        facing = [own for own in signals if way @ np.array(own.matrix_world)[:3, 1] > 0.9]
        facing = [own for own in facing if own.obstacle_avoid.use_people == (actor.obstacle_avoid.role == "AGENT")]
        signal = min(facing, key=lambda own: math.dist(own.location, points[0]))
        is_car = actor.obstacle_avoid.role == "CAR"  # a person has set out once its capsule is over the road
        has_set_out = (points - signal.location) @ way > 0.3 if is_car else points @ way + 0.3 > -3.5
        scene.frame_set(1 + int(has_set_out.argmax()))
        assert not signal.obstacle_avoid.is_red


def test_add_signals_says_why_it_cannot():
    with pytest.raises(RuntimeError, match="no road"):
        ops.add_signals()
    road((-60, 0), (60, 0))
    with pytest.raises(RuntimeError, match="no junction"):
        ops.add_signals()
    road((0, 0), (0, 60))
    ops.add_signals()
    before = census()
    with pytest.raises(RuntimeError, match="already"):
        ops.add_signals()
    assert census() == before


def test_scattered_cars_stand_in_free_lanes_and_drive():
    fresh_scene(8, fps=12)
    crossroads()
    box(20, -3.5, 40, 0)
    sources = [car((-30, 30), speed=5.0), car((30, 30), speed=7.0)]
    copies = scattered(sources, count=10)
    assert sorted(own.obstacle_avoid.speed for own in copies) == [5] * 5 + [7] * 5
    poses = matrices(*copies, per_frame=1)[:, :1]
    for (left, back), (x, y) in zip(poses[:, 0, :2, :2].swapaxes(1, 2), poses[:, 0, :2, 3]):
        assert left @ (x, y) == pytest.approx(-1.75, abs=0.01)
        assert abs(back @ (x, y)) > 6
        assert not (17 < x < 43 and y < 0)
    assert min(itertools.starmap(cars_gap, itertools.combinations(poses, 2))) > 1
    results = bake(copies)
    assert all(own["contact_frame"] is None for own in results.values())
    assert np.median([own["distance"] for own in results.values()]) > 15


def test_a_scattered_trailer_keeps_clear_of_the_car_behind():
    fresh_scene(1, fps=12)
    floor()
    source = car(heading=-90)
    make_trailer(source, trailer_parts(length=9))
    source.location.y = 40
    road((-70, 0), (70, 0))
    assert [own["contact_frame"] for own in bake(scattered([source], count=8)).values()] == [None] * 8


@pytest.mark.parametrize("seed", range(4))
def test_no_copy_is_put_into_the_trailer_of_a_car_that_stands_in_the_lane(seed):
    fresh_scene(0.2, fps=12).obstacle_avoid.seed = seed
    floor()
    lorry = car(heading=-90)
    make_trailer(lorry, trailer_parts(length=14))
    lorry.location.y = -10
    road((0, 30), (0, -30), lanes_back=0)
    scattered([car((20, 0))], count=2)
    assert not any(own["contact_frame"] for own in bake().values())


@pytest.mark.parametrize("heading", [0, 35, 90])
def test_a_lorry_beside_a_road_leaves_its_lane_free(heading):
    floor()
    lorry = car(heading=-90)
    make_trailer(lorry, trailer_parts(length=14))
    lorry.rotation_euler.z += (turn := math.radians(heading))
    road(*((8 * math.cos(turn) - y * math.sin(turn), 8 * math.sin(turn) + y * math.cos(turn)) for y in (-5, 19)))
    assert len(scattered([car((40, 40))], count=2)) == 2


@pytest.mark.parametrize("seed", range(3))
def test_no_person_is_put_into_a_trailer(seed):
    fresh_scene(0.2, fps=12).obstacle_avoid.seed = seed
    floor()
    make_trailer(car(heading=-90), trailer_parts(length=14))
    bpy.context.scene.cursor.location.y = 12
    select(agent((20, 0)))
    ops.scatter_agents(count=60, radius=14)
    assert not any(own["contact_frame"] for own in bake().values())


def test_cars_that_enter_over_time_leave_at_another_end():
    fresh_scene(40, fps=12)
    crossroads()
    copies = scattered([car((30, 30))], count=6, use_entering=True, first_frame=10, last_frame=120)
    assert {(own["status"], own["contact_frame"]) for own in bake(copies).values()} == {("arrived", None)}
    assert all(own.hide_render for own in copies)
    for copy in copies:  # Blender does not move what is hidden
        ends = np.array(
            [[curves_of(copy).find("location", index=axis).evaluate(frame) for axis in (0, 1)] for frame in (1, 480)]
        )
        assert np.abs(ends).max(axis=1).min() > 52
        assert math.dist(*ends) > 60


def test_too_many_cars_for_the_lanes_are_refused_with_nothing_left():
    crossroads()
    source = car((30, 30))
    before = census()
    with pytest.raises(RuntimeError, match=r'room for only \d+ copies of "Car"'):
        scattered([source], count=200)
    assert census() == before


def overlaid():
    overlay.sketch_for(bpy.context)
    if bpy.app.timers.is_registered(street_sketches.refresh):  # timers need a window
        bpy.app.timers.unregister(street_sketches.refresh)
        street_sketches.refresh()
    return {colour: np.concatenate(parts) for colour, parts in overlay.sketch_for(bpy.context).segments.items()}


def test_the_overlay_shows_the_map_and_follows_edits():
    main, side = road((-60, 0), (60, 0)), road((0, 0), (0, 60))
    select(main)
    lines = overlaid()
    assert {-1.75, 1.75} <= set(lines[LANE][:, 1].round(2))
    assert np.linalg.norm(lines[STOP][:, :2], axis=1) == pytest.approx(3.5, abs=0.01)
    side.location.y = 10
    bpy.context.view_layer.update()
    lines = overlaid()
    assert STOP not in lines
    assert np.linalg.norm(lines[HIT] - (0, 10, 0), axis=1).min() < 3


def test_the_panel_is_told_why_the_overlay_shows_no_lanes(scene):
    select(road((0, 0), (60, 0), lanes=0, lanes_back=0))
    assert LANE not in overlaid()
    assert "no lanes" in street_sketches.map_problem(scene)


def test_the_overlay_shows_a_signal_as_it_is_on_this_frame(scene):
    select(road((-60, 0), (60, 0)))
    signal = configure(add("Signal", at=(5, -4), heading=180), role="SIGNAL", use_people=False)
    for frame in (4, 1):
        configure(signal, is_red=frame == 4).keyframe_insert("obstacle_avoid.is_red", frame=frame)
    assert overlaid()[CLEAR][:, 0].max() == pytest.approx(5, abs=0.01)
    scene.frame_set(5)
    assert CLEAR not in overlaid()


def test_a_preview_a_retake_and_clear_work_on_the_roads(scene):
    rig = street_shot()
    rest, session = everything(), PreviewSession(scene)
    while not session.simulation.is_finished:
        session.simulation.step()
    session.show()
    previewed = rig.location.copy()
    restore_previewed()
    assert bake()["Car"]["status"] == "arrived"
    whole = track(rig, per_frame=1)
    assert whole[-1] == pytest.approx(previewed, abs=0.01)
    for frame in (60, int(np.linalg.norm(whole, axis=1).argmin())):
        assert bake(from_frame=frame)["Car"]["status"] == "arrived"
        assert np.linalg.norm(track(rig, per_frame=1)[:, None] - whole, axis=2).min(axis=1).max() < 0.6
    clear()
    assert np.allclose(everything(), rest, atol=1e-4)


def test_a_road_that_is_closed_in_the_preview_is_gone_round(scene):
    last(40)
    floor()
    road((-60, 0), (60, 0))
    road((-20, 0), (-20, 30), (20, 30), (20, 0))
    barrier, rig = box(0, -44, 0.3, -36), car((-55, -1.75), to=(50, -1.75))
    session = PreviewSession(scene)
    for _ in range(24):
        session.simulation.step()
    barrier.location.y = 40
    bpy.context.view_layer.update()
    session.apply_edits()
    while not session.simulation.is_finished:
        session.simulation.step()
    session.show()
    assert rig.location[:2] == pytest.approx((50, -1.75), abs=0.6)
    restore_previewed()
