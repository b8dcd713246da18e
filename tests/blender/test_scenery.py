"""Whatever an obstacle is made of, it is gone round."""

import math

import bpy
import numpy as np
import pytest
from building import (
    add,
    agent,
    bake,
    box,
    box_data,
    collected,
    curve,
    floor,
    fresh_scene,
    instance_of,
    key,
    last,
    mesh_data,
    select,
    wall,
)
from mathutils import Matrix
from measuring import capsule_gap
from playback import census, track, triangles

import obstacle_avoid
from obstacle_avoid.blender.read import cache, limits


def mirrored(_):
    obj = add("Box", box_data((-1, -1, -1), (1, 1, 0)), (4, 0.2))
    obj.scale = (0.2, -1, -2)
    return obj


def arrayed(_):
    obj = box(4, -4.5, 5, -3.5)
    obj.modifiers.new("", "ARRAY").relative_offset_displace = (0, 4.1, 0)
    return obj


def collection_instance(_):
    obj = add("Instance", at=(4, 0.1))
    obj.instance_type, obj.instance_collection = "COLLECTION", bpy.data.collections.new("Crate")
    obj.instance_collection.objects.link(bpy.data.objects.new("Crate", box_data((-0.5, -1, 0), (0.5, 1, 2))))
    return obj


def instancer(points):
    tree = bpy.data.node_groups.new("Cubes", "GeometryNodeTree")
    tree.interface.new_socket("In", in_out="INPUT", socket_type="NodeSocketGeometry")
    tree.interface.new_socket("Out", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    place = tree.nodes.new("GeometryNodeInstanceOnPoints")
    tree.links.new(tree.nodes.new("NodeGroupInput").outputs[0], place.inputs["Points"])
    tree.links.new(tree.nodes.new("GeometryNodeMeshCube").outputs[0], place.inputs["Instance"])
    tree.links.new(place.outputs[0], tree.nodes.new("NodeGroupOutput").inputs[0])
    obj = add("Scatter", mesh_data(points, []))
    obj.modifiers.new("", "NODES").node_group = tree
    return obj


def geometry_nodes(_):
    return instancer([(4, 0.1, 0.5), (4, -0.8, 0.5)])


def particles(_):
    obj = add("Emitter", mesh_data([(4, 0.1, 0.5)], []))
    settings = obj.modifiers.new("", "PARTICLE_SYSTEM").particle_system.settings
    settings.count, settings.emit_from, settings.physics_type = 1, "VERT", "NO"
    settings.frame_start = settings.frame_end = 0
    settings.lifetime, settings.render_type, settings.particle_size = 1000, "OBJECT", 1.0
    settings.instance_object = add("Rock", box_data((-0.6,) * 3, (0.6,) * 3), (0, 50))
    return obj


def pipe(_):
    obj = curve([(4, -1, 1), (4, 1.2, 1)])
    obj.data.bevel_depth = 0.03
    return obj


def text(_):
    data = bpy.data.curves.new("Sign", "FONT")
    data.body, data.size, data.extrude, data.resolution_u = "H", 2.5, 2, 2
    return add("Sign", data, (3, -0.8))


def linked(folder):
    source = box(4, -1, 5, 1.2)
    bpy.data.libraries.write(str(folder / "props.blend"), {source})
    bpy.data.objects.remove(source)
    with bpy.data.libraries.load(str(folder / "props.blend"), link=True) as (_, wanted):
        wanted.objects = ["Box"]
    bpy.context.scene.collection.objects.link(wanted.objects[0])
    return wanted.objects[0]


def open_and_degenerate(_):
    add(
        "Slivers",
        mesh_data([(2, 0, 1), (2, 0, 1), (2, 0, 2), (2, 0, 3), (math.nan, 0, 0)], [(0, 1, 2), (0, 2, 3)]),
    )
    return wall((4, 1.2), (4, -1))


def passes(faces, walker):
    assert bake()[walker.name]["status"] == "arrived"
    assert capsule_gap(track(walker), faces) > 0


@pytest.mark.parametrize(
    "make", [mirrored, arrayed, collection_instance, geometry_nodes, particles, pipe, text, linked, open_and_degenerate]
)
def test_any_kind_of_obstacle(make, tmp_path):
    floor()
    faces = triangles(make(tmp_path))
    assert capsule_gap(np.array([(0, 0, 0), (8, 0, 0.0)]), faces) < 0
    passes(faces, agent(to=(8, 0)))


def test_an_obstacle_in_edit_mode():
    floor()
    obstacle, walker = box(4, -1, 5, 1.2), agent(to=(8, 0))
    faces = triangles(obstacle)
    select(obstacle)
    bpy.ops.object.mode_set(mode="EDIT")
    passes(faces, walker)
    assert obstacle.mode == "EDIT"


def hide(obj, how):
    collection = bpy.data.collections.new("Proxies")
    bpy.context.scene.collection.children.link(collection)
    collection.objects.link(obj)
    bpy.context.scene.collection.objects.unlink(obj)
    layer = bpy.context.view_layer.layer_collection.children["Proxies"]
    if how == "eye":
        obj.hide_set(True)
    else:
        setattr(
            *{
                "monitor": (obj, "hide_viewport"),
                "excluded": (layer, "exclude"),
                "collection eye": (layer, "hide_viewport"),
            }[how],
            True,
        )


@pytest.mark.parametrize("how", ["eye", "monitor", "excluded", "collection eye"])
def test_a_hidden_object_counts_only_if_it_has_a_role(how):
    floor()
    proxy, walker = arrayed(None), agent(to=(8, 0))
    faces = triangles(proxy)
    hide(proxy, how)
    assert bake()["Agent"]["distance"] < 8.05
    proxy.obstacle_avoid.role = "OBSTACLE"
    passes(faces, walker)
    assert not proxy.visible_get()
    assert [collection.name for collection in proxy.users_collection] == ["Proxies"]


def into_background(*objects):
    scene = bpy.context.scene
    scene.background_set = bpy.data.scenes.new("Set")
    scene.background_set.collection.children.link(collected("Set", *objects))


def into_instance(*objects):
    instance_of(collected("Asset", *objects))


def into_nested_instance(*objects):
    into_instance(instance_of(collected("Inner", *objects)))


def into_subcollection(*objects):
    bpy.context.scene.collection.children.link(collected("Set", *objects))


HOMES = [into_subcollection, into_background, into_instance, into_nested_instance]


def subcollection_for(obj, **switches):
    (home,) = obj.users_collection
    home.children.link(own := collected("Helpers", obj))
    for name, value in switches.items():
        setattr(own, name, value)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("how", ["shown", "disabled", "in a disabled collection"])
def test_scenery_counts_by_the_same_rule_wherever_it_is(home, how):
    floor()
    proxy, plain, walker = box(4, -1, 5, 1.2), box(6.5, -9, 6.6, 9), agent(to=(8, 0))
    faces = triangles(proxy)
    home(proxy, plain)
    proxy.obstacle_avoid.role = "AUTO" if how == "shown" else "OBSTACLE"
    if how == "in a disabled collection":
        subcollection_for(proxy, hide_viewport=True)
        plain.users_collection[0].objects.unlink(plain)
        proxy.users_collection[0].objects.link(plain)
    else:
        proxy.hide_viewport, plain.hide_viewport = how == "disabled", True
    passes(faces, walker)
    assert np.abs(track(walker)[:, 1]).max() < 3
    assert (proxy.hide_viewport, proxy.users_collection[0].hide_viewport) == (how == "disabled", "collection" in how)


def test_an_asset_that_is_put_away_blocks_only_where_it_is_instanced(scene):
    floor()
    proxy, _ = box(4, -1, 5, 1.2), agent(to=(8, 0))
    proxy.obstacle_avoid.role = "OBSTACLE"
    hide(proxy, "excluded")
    instance_of(bpy.data.collections["Proxies"], at=(0, 30))
    assert bake()["Agent"]["distance"] < 8.05
    assert obstacle_avoid.World.from_scene(scene).ray_cast((0, 30, 1), (1, 0, 0), 9).distance == pytest.approx(4)


def test_scenery_that_moves_in_a_background_scene_is_seen():
    floor()
    mover, walker = box(4, -1, 5, 1.2), agent(to=(8, 0))
    faces = triangles(mover)
    key(mover, "location", (1, (0, 20, 0)), (5, (0, 0, 0)))
    into_background(mover)
    last(30)
    passes(faces, walker)


def test_local_view_hides_nothing():
    floor()
    obstacle, walker = box(4, -1, 5, 1.2), agent(to=(8, 0))
    select(walker)
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    with bpy.context.temp_override(window=window, area=area, region=area.regions[-1]):
        bpy.ops.view3d.localview(frame_selected=False)
        assert not obstacle.visible_get()
        passes(triangles(obstacle), walker)


@pytest.mark.parametrize("home", HOMES)
@pytest.mark.parametrize("how", ["wire", "solid", "wire in a collection that does not render"])
def test_a_boolean_cutter_does_not_block_the_door_it_cuts(home, how):
    floor()
    cutter, door = box(3, -1, 6, 1, bottom=-1, name="Cutter"), box(4, -20, 4.2, 20, top=3)
    door.modifiers.new("", "BOOLEAN").object = cutter
    home(cutter, door)
    cutter.display_type, cutter.hide_render = how.split()[0].upper(), "collection" not in how
    if "collection" in how:
        subcollection_for(cutter, hide_render=True)
    agent(to=(8, 0))
    result = bake()["Agent"]
    assert (result["status"], result["least_clearance"]) == ("arrived", pytest.approx(0.7, abs=0.1))


def test_unit_scale_means_nothing_without_a_unit_system(scene):
    scene.unit_settings.system, scene.unit_settings.scale_length = "NONE", 0.01
    add("Agent").obstacle_avoid.role = "AGENT"
    assert bake()["Agent"]["distance"] == pytest.approx(13.4, abs=0.4)


def past_a_box(scale=1.0, shift=(0, 0, 0), first=1, base=1.0):
    scene = fresh_scene()
    scene.unit_settings.scale_length, scene.frame_start, scene.render.fps_base = 1 / scale, first, base
    last(10)
    floor()
    box(4, -1, 5, 1.2)
    walker = agent(to=(8, 0), use_planning=False)
    walker.obstacle_avoid.radius, walker.obstacle_avoid.height = 0.3 * scale, 1.8 * scale
    bpy.context.view_layer.update()
    for obj in scene.objects:
        obj.matrix_world = Matrix.Translation(shift) @ Matrix.Scale(scale, 4) @ obj.matrix_world
    result = bake()["Agent"]
    return (track(walker) - shift) / scale, (result["arrival_frame"] - first) * base / 24


@pytest.mark.parametrize(
    "variant", [{"scale": 100}, {"shift": (5000, -5000, 200)}, {"first": 1001}, {"base": 1.001}], ids=str
)
def test_units_place_and_time_make_no_difference(variant):
    (plain, seconds), (other, other_seconds) = past_a_box(), past_a_box(**variant)
    assert np.abs(other - plain).max() < 0.06
    assert other_seconds == pytest.approx(seconds, abs=0.1)


def test_speed_is_per_second_at_a_fractional_frame_rate(scene):
    scene.render.fps, scene.render.fps_base = 25, 2.0
    walker = agent(speed=1.0, start_speed=1.0)
    bake()
    assert track(walker, per_frame=1)[125, 0] == pytest.approx(10, abs=0.01)


@pytest.mark.parametrize("change", ["move", "reshape", "role"])
def test_a_changed_obstacle_is_never_served_from_the_cache(change):
    floor()
    obstacle, walker = box(4, 9, 5, 11.2), agent(to=(8, 0))
    if change == "role":
        obstacle.location.y, obstacle.obstacle_avoid.role = -10, "IGNORE"
    bake()
    obstacle.obstacle_avoid.role = "AUTO"
    if change == "reshape":
        obstacle.data.transform(Matrix.Translation((0, -10, 0)))
        obstacle.data.update()
    else:
        obstacle.location.y = -10
    passes(triangles(obstacle), walker)


def test_the_cache_is_reused_and_then_dropped_with_the_file():
    floor()
    walker = agent(to=(8, 0))
    bake()
    (scenery,) = cache._last
    walker.obstacle_avoid.target.location.y = 2
    bake()
    assert cache._last == [scenery]
    fresh_scene()
    assert cache._last == []


def test_too_many_triangles_are_refused():
    obj = instancer([(x, y, 0) for x in range(60) for y in range(60)])
    cube = next(node for node in obj.modifiers[0].node_group.nodes if node.type == "MESH_PRIMITIVE_CUBE")
    for axis in "XYZ":
        cube.inputs[f"Vertices {axis}"].default_value = 40
    agent()
    before = census()
    with pytest.raises(obstacle_avoid.SetupError, match=r'30,000,000 triangles.*"Scatter".*Ignore'):
        bake()
    assert census() == before


def test_too_many_actor_frames_are_refused(scene):
    scene.frame_end = 1_000_000
    for index in range(limits.MAX_ACTOR_FRAMES // scene.frame_end + 1):
        agent((index, 0))
    with pytest.raises(obstacle_avoid.SetupError, match="Shorten the frame range"):
        bake()
