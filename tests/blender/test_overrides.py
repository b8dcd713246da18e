"""Linked characters and cars work through library overrides, and lose nothing on saving."""

import bpy
import numpy as np
import pytest
from building import (
    add,
    add_stop,
    agent,
    bake,
    box_data,
    car,
    car_parts,
    clear,
    collected,
    configure,
    floor,
    fresh_scene,
    key,
    make_car,
    make_trailer,
    reopen,
    road,
    select,
    trailer_parts,
    tyre_data,
    warnings_of_a_bake,
)
from figures import Figure, made_agent, walker
from playback import everything, instants, matrices, shown_meshes, track, vertices

import obstacle_avoid

ops = bpy.ops.obstacle_avoid


@pytest.fixture
def overridden(tmp_path):
    """Builds an asset, links it into a new shot and overrides it. Returns its objects by name."""

    def link(build, is_editable=True):
        build()
        bpy.data.libraries.write(str(tmp_path / "asset.blend"), {collected("Asset", *bpy.context.scene.objects)})
        scene = fresh_scene(14)
        with bpy.data.libraries.load(str(tmp_path / "asset.blend"), link=True) as (_, linked):
            linked.collections = ["Asset"]
        asset = linked.collections[0].override_hierarchy_create(
            scene, bpy.context.view_layer, do_fully_editable=is_editable
        )
        floor()
        return {obj.name: obj for obj in asset.objects}

    return link


@pytest.fixture
def reopened(tmp_path):
    """Twice, since what the first opening drops is missed only by the second saving."""
    return lambda: [reopen(tmp_path / "shot.blend") for _ in range(2)][-1]


def figure():
    return add("Agent", box_data((-0.2, -0.2, 0), (0.2, 0.2, 1.7)))


def properties_under(group):
    for prop in group.properties:
        if prop.identifier not in {"rna_type", "name"}:
            yield prop
            if prop.type in {"POINTER", "COLLECTION"} and prop.fixed_type.base.identifier == "PropertyGroup":
                yield from properties_under(prop.fixed_type)


@pytest.mark.parametrize("owner", ["Object", "Scene"])
def test_every_property_can_be_overridden(owner):
    root = getattr(bpy.types, owner).bl_rna.properties["obstacle_avoid"]
    found = [root, *properties_under(root.fixed_type)]
    assert len(found) > 5
    assert not [prop.identifier for prop in found if not prop.is_overridable]


def test_every_setting_survives_saving_even_at_its_default(overridden, reopened):
    settings = overridden(figure)["Agent"].obstacle_avoid
    numbers = [prop.identifier for prop in settings.bl_rna.properties if prop.type == "FLOAT"]
    for index, name in enumerate(numbers[1:]):
        setattr(settings, name, getattr(settings, name) + index % 2 * 0.01)
    before = [(getattr(settings, name), settings.is_property_set(name)) for name in numbers]
    settings = reopened().objects["Agent"].obstacle_avoid
    assert [(getattr(settings, name), settings.is_property_set(name)) for name in numbers] == before


@pytest.mark.parametrize("is_editable", [True, False])
@pytest.mark.parametrize("goal", ["add_target", "add_path"])
def test_a_character_keeps_its_bake_and_the_shots_own_action(overridden, reopened, goal, is_editable):
    hero = overridden(figure, is_editable)["Agent"]
    select(hero)
    ops.make_agent()
    key(hero, "scale", (1, (1, 1, 1)), (9, (1, 1, 0.9)))
    hero.animation_data.action.name = "Mine"
    getattr(ops, goal)()
    rest = everything()
    assert bake()["Agent"]["status"] == "arrived"
    baked = everything()
    reopened()
    assert np.allclose(everything(), baked, atol=1e-5)
    assert bake()["Agent"]["status"] == "arrived"
    clear()
    assert reopened().objects["Agent"].animation_data.action.name == "Mine"
    assert np.allclose(everything(), rest, atol=1e-5)


def one_mesh_axles():
    _, *wheels = car_parts()
    for wheel in wheels:
        wheel.data = tyre_data(at=wheel.location)
        wheel.location = 0, 0, 0
    select(*wheels)
    bpy.ops.object.join()


@pytest.mark.parametrize("is_editable", [True, False])
@pytest.mark.parametrize("build", [car_parts, one_mesh_axles, car])
def test_a_car_is_rigged_driven_and_refitted(overridden, reopened, build, is_editable):
    rig = make_car(list(overridden(build, is_editable).values()))
    for operator in (ops.flip_direction, ops.flip_direction, ops.add_wheel_slot, ops.refit_wheels, ops.add_target):
        assert operator() == {"FINISHED"}
    name, rest = rig.name, vertices(*shown_meshes())
    assert bake()[name]["status"] == "arrived"
    baked = everything()
    reopened()
    assert np.allclose(everything(), baked, atol=1e-4)
    clear()
    assert np.allclose(vertices(*shown_meshes()), rest, atol=1e-4)


@pytest.mark.parametrize("is_linked_hitched", [True, False])
def test_a_linked_car_tows(overridden, reopened, is_linked_hitched):
    def build():
        rig, parts = make_car(car_parts()), trailer_parts()
        if is_linked_hitched:
            make_trailer(rig, parts)

    objects = overridden(build)
    if not is_linked_hitched:
        make_trailer(objects["Car"], [objects[name] for name in ("Caravan", "Drawbar", "Tyre", "Tyre.001")])
    configure(objects["Car"], (20, -20))
    rest = vertices(*shown_meshes())
    assert bake()["Car"]["status"] == "arrived"
    baked = everything()
    cars, tyres = matrices(objects["Car"], objects["Tyre"])
    assert np.ptp((np.linalg.inv(cars) @ tyres)[:, 0, 3]) > 0.5
    reopened()
    assert np.allclose(everything(), baked, atol=1e-4)
    clear()
    assert np.allclose(vertices(*shown_meshes()), rest, atol=1e-4)


def test_a_linked_cars_keyed_properties_are_there_after_reopening(overridden, reopened):
    overridden(car)
    bake()
    scene = reopened()
    scene.frame_set(100)
    assert scene.objects["Car"]["speed"] > 7


def test_an_actor_baked_in_its_library_is_baked_again_and_cleared(overridden, reopened):
    hero = overridden(lambda: (agent(), bake()))["Agent"]
    select(hero)
    ops.add_target()
    assert bake()["Agent"]["status"] == "arrived"
    reopened()
    clear()
    assert np.ptp(track(reopened().objects["Agent"]), axis=0).max() == 0


@pytest.mark.parametrize("build", [agent, car])
def test_scattered_copies_survive_saving(overridden, reopened, build):
    select(*overridden(build).values())
    ops.scatter_agents(count=3, radius=20)
    before = vertices(*shown_meshes())
    reopened()
    assert np.allclose(vertices(*shown_meshes()), before, atol=1e-4)
    assert len(bake()) == 4
    for operator in (ops.curve_from_bake, ops.start_here):
        select(bpy.context.scene.objects[build.__name__.title()])
        assert operator() == {"FINISHED"}


def test_reloading_the_library_loses_nothing(overridden):
    select(overridden(figure)["Agent"])
    ops.make_agent()
    bake()
    bpy.ops.ed.undo_push()
    bpy.data.libraries[0].reload()
    assert bpy.context.scene.objects["Agent"].obstacle_avoid.role == "AGENT"
    clear()
    assert np.ptp(everything(), axis=0).max() == 0


def test_add_car_with_an_overridden_collection_active(overridden):
    overridden(figure)
    view_layer = bpy.context.view_layer
    view_layer.active_layer_collection = view_layer.layer_collection.children[0]
    assert ops.add_car() == {"FINISHED"}
    assert "Car" in bake()


def test_a_missing_library_is_named(overridden, reopened, tmp_path):
    overridden(figure)
    agent((0, 5), name="Local")
    (tmp_path / "asset.blend").unlink()
    reopened()
    with pytest.raises(obstacle_avoid.SetupError, match=r"missing from the library.*asset\.blend"):
        bake()


def test_overridden_actors_ride_on_an_overridden_deck(overridden, reopened):
    def ferry():
        add("Deck", box_data((-6, -4, 0), (6, 6, 1)))
        figure().location = (0, 4, 1)
        car((0, 0, 1))

    objects = overridden(ferry)
    key(objects["Deck"], "location", (1, (0, 0, 0)), (200, (30, 10, 0)))
    select(objects["Agent"])
    ops.make_agent()
    for name in ("Agent", "Car"):
        objects[name].obstacle_avoid.start_frame = 1000
    bake()
    scene = reopened()
    deck, *riders = track(*(scene.objects[name] for name in ("Deck", "Agent", "Car")), per_frame=1)
    assert np.ptp(riders - deck, axis=1).max() < 0.01


@pytest.mark.parametrize("is_editable", [False, True])
def test_stops_hiding_a_retake_and_a_padlock_are_saved(overridden, tmp_path, is_editable):
    def build():
        add("Hat", box_data((-0.1, -0.1, 1.6), (0.1, 0.1, 1.8))).parent = agent()

    select(overridden(build, is_editable)["Agent"])
    for place in ((3, 0, 0), (3, 3, 0), (9, 9, 0), (0, 3, 0)):
        bpy.context.scene.cursor.location = place
        ops.add_stop()
    settings = bpy.context.active_object.obstacle_avoid
    settings.active_stop, settings.stops[1].wait, settings.hide_after_arrival = 2, 30, True
    ops.remove_stop()
    reopen(tmp_path / "shot.blend")
    select(bpy.data.objects["Agent", None])
    for direction in ("UP", "DOWN"):
        ops.move_stop(direction=direction)
        reopen(tmp_path / "shot.blend")
        waits = [own.wait for own in bpy.context.active_object.obstacle_avoid.stops]
        assert waits == ([30, 0, 0] if direction == "UP" else [0, 30, 0])
    first = bake()["Agent"]
    scene = reopen(tmp_path / "shot.blend")
    assert bake(from_frame=110)["Agent"]["stops"][:2] == first["stops"][:2]
    scene.objects["Agent"].obstacle_avoid.lock_bake = True
    scene = reopen(tmp_path / "shot.blend")
    clear()
    scene.frame_set(scene.frame_end)
    settings = scene.objects["Agent"].obstacle_avoid
    assert [(own.target.location.y, own.wait) for own in settings.stops] == [(0, 0), (3, 30), (3, 0)]
    assert scene.objects["Hat"].hide_render
    settings.lock_bake = False
    clear()
    assert not any(obj.hide_render or obj.hide_viewport for obj in scene.objects)


def test_a_stop_from_the_library_is_not_removed(overridden):
    select(overridden(lambda: add_stop(agent(), (3, 0)))["Agent"])
    with pytest.raises(RuntimeError, match="comes from its library"):
        ops.remove_stop()


@pytest.mark.parametrize("output", ["KEYS", "STRIPS"])
@pytest.mark.parametrize("is_editable", [True, False])
def test_a_linked_character_walks_and_keeps_its_gaits(overridden, reopened, output, is_editable):
    hero = overridden(walker, is_editable)["Figure"]
    select(hero)
    ops.add_gait()
    configure(hero, (6, 0), cycle_output=output)
    rest = everything()
    bake()
    baked = everything()
    hero = reopened().objects["Figure"]
    assert np.allclose(everything(), baked, atol=1e-5)
    assert [own.action and own.action.name for own in hero.obstacle_avoid.gaits] == ["Run", None]
    assert np.ptp([hero.pose.bones["Foot.L"].head.y for _ in instants(1)]) > 0.5
    bake()
    clear()
    assert not reopened().objects["Figure"].animation_data.nla_tracks
    assert np.allclose(everything(), rest, atol=1e-5)


@pytest.mark.parametrize("output", ["KEYS", "STRIPS"])
def test_the_read_only_armature_under_a_linked_agent_walks(overridden, reopened, output):
    def parented():
        figure = Figure()
        figure.gait("Walk")
        figure.rig.parent = add("Root")

    parts = overridden(parented, is_editable=False)
    assert made_agent(parts["Root"]).obstacle_avoid.walk_action.name == "Walk"
    parts["Root"].obstacle_avoid.cycle_output = output
    assert warnings_of_a_bake() == []
    rig = reopened().objects["Figure"]
    assert np.ptp([rig.pose.bones["Foot.L"].head.y for _ in instants(1)]) > 0.5


def test_linked_streets_and_cars_are_scattered_and_driven(overridden, reopened):
    def build():
        road((-60, 0), (60, 0))
        car((0, 20))

    objects = overridden(build)
    configure(objects["Road"], lanes=2, lanes_back=0, speed_limit=3.0)
    select(objects["Car"])
    ops.scatter_cars(count=2)
    copies = [obj.name for obj in bpy.context.selected_objects]
    scene = reopened()
    copies = [scene.objects[name] for name in copies]
    bake(copies)
    steps = np.diff(track(*copies, per_frame=1), axis=1)[..., 0] * 24
    assert (steps.min(), steps.max()) == pytest.approx((0, 3), abs=0.1)
