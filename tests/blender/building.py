"""Small scenes for the tests, made through the public interface."""

import math
from itertools import pairwise

import bpy
import bmesh
from mathutils import Matrix, Vector

import obstacle_avoid


def fresh_scene(seconds=10, fps=24):
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    last(seconds)
    return scene


def last(seconds):
    scene = bpy.context.scene
    scene.frame_end = scene.frame_start + round(seconds * scene.render.fps)


def add(name, data=None, at=(0, 0, 0), heading=None):
    obj = bpy.data.objects.new(name, data)
    bpy.context.scene.collection.objects.link(obj)
    obj.location = (*at, 0)[:3]
    if heading is not None:
        obj.rotation_euler.z = math.radians(heading + 90)
    return obj


def mesh_data(vertices, faces):
    data = bpy.data.meshes.new("Mesh")
    data.from_pydata(vertices, [], faces)
    return data


def primitive(make, **options):
    made, data = bmesh.new(), bpy.data.meshes.new("Mesh")
    make(made, **options)
    made.to_mesh(data)
    return data


def box_data(low, high):
    low, high = Vector(low), Vector(high)
    return primitive(bmesh.ops.create_cube, size=1, matrix=Matrix.LocRotScale((low + high) / 2, None, high - low))


def cylinder_data(radius, depth, matrix, sides=16):
    return primitive(
        bmesh.ops.create_cone, cap_ends=True, segments=sides, radius1=radius, radius2=radius, depth=depth, matrix=matrix
    )


def floor(size=200, z=0.0):
    return add("Floor", primitive(bmesh.ops.create_grid, x_segments=1, y_segments=1, size=size), (0, 0, z))


def terrain(height, xs, ys):
    n = len(ys)
    faces = [(k, k + n, k + n + 1, k + 1) for i in range(len(xs) - 1) for k in range(i * n, i * n + n - 1)]
    return add("Floor", mesh_data([(x, y, height(x, y)) for x in xs for y in ys], faces))


def box(x0, y0, x1, y1, top=2.5, bottom=0.0, name="Box"):
    return add(name, box_data((x0, y0, bottom), (x1, y1, top)))


def post(x, y, radius, top=2.5):
    return add("Post", cylinder_data(radius, top, Matrix.Translation((0, 0, top / 2))), (x, y))


def wall(*corners, top=2.5):
    """With no thickness."""
    vertices = [(x, y, z) for z in (0, top) for x, y in corners]
    n = len(corners)
    return add("Wall", mesh_data(vertices, [(i, i + 1, i + n + 1, i + n) for i in range(n - 1)]))


def curve(points, kind="POLY", cyclic=False):
    data = bpy.data.curves.new("Path", "CURVE")
    data.dimensions = "3D"
    spline = data.splines.new(kind)
    own = spline.bezier_points if kind == "BEZIER" else spline.points
    own.add(len(points) - 1)
    for point, co in zip(own, points):
        point.co = (*co, 0)[:3] if kind == "BEZIER" else (*(*co, 0)[:3], 1)
        if kind == "BEZIER":
            point.handle_left_type = point.handle_right_type = "AUTO"
    spline.use_cyclic_u, spline.use_endpoint_u = cyclic, not cyclic
    return add("Path", data)


def configure(obj, to=None, **settings):
    if to is not None:
        settings = {"goal": "TARGET", "target": add("Target", at=to)} | settings
    if "path" in settings:
        settings["goal"] = "PATH"
    for name, value in settings.items():
        setattr(obj.obstacle_avoid, name, value)
    return obj


def agent(at=(0, 0), heading=0, to=None, radius=0.3, height=1.8, name="Agent", **settings):
    obj = add(name, cylinder_data(radius, height, Matrix.Translation((0, 0, height / 2)), 8), at, heading)
    return configure(obj, to, role="AGENT", radius=radius, height=height, **settings)


def group(name, *objects):
    """A collection that the objects are in too."""
    collection = bpy.data.collections.new(name)
    for obj in objects:
        collection.objects.link(obj)
    return collection


def add_stop(actor, place, **settings):
    """At a point, an object or a collection."""
    actor.obstacle_avoid.goal, stop = "STOPS", actor.obstacle_avoid.stops.add()
    if isinstance(place, bpy.types.Collection):
        stop.targets = place
    else:
        stop.target = add("Stop", at=place) if isinstance(place, tuple) else place
    for name, value in settings.items():
        setattr(stop, name, value)
    return stop


def select(*objects):
    bpy.context.view_layer.update()
    for obj in bpy.context.view_layer.objects:
        obj.select_set(obj in objects)
    bpy.context.view_layer.objects.active = objects[0] if objects else None


WHEELS = {"FL": (0.8, -1.35), "FR": (-0.8, -1.35), "RL": (0.8, 1.35), "RR": (-0.8, 1.35)}


def tyre_data(radius=0.35, at=(0, 0, 0)):
    return cylinder_data(radius, 0.2, Matrix.Translation(at) @ Matrix.Rotation(math.pi / 2, 4, "Y"), 24)


def car_parts():
    """4.4 by 1.8 m, facing -Y."""
    wheels = [add(f"Wheel.{name}", tyre_data(), (x, y, 0.35)) for name, (x, y) in WHEELS.items()]
    return [add("Body", box_data((-0.9, -2.2, 0.25), (0.9, 2.2, 1.45))), *wheels]


def make_car(parts, **options):
    select(*parts)
    assert bpy.ops.obstacle_avoid.make_car(**options) == {"FINISHED"}
    return bpy.context.view_layer.objects.active


def car(at=(0, 0), heading=0, to=None, **settings):
    rig = make_car(car_parts())
    rig.location, rig.rotation_euler.z = (*at, 0)[:3], math.radians(heading + 90)
    return configure(rig, to, **settings)


def trailer_parts(tip=2.4, length=5.0):
    """Behind the car of `car_parts`: a box, its drawbar, and two tyres."""
    tyres = [add("Tyre", tyre_data(), (x, tip + 0.7 * length, 0.35)) for x in (-0.9, 0.9)]
    drawbar = add("Drawbar", box_data((-0.04, tip, 0.4), (0.04, tip + 1.4, 0.5)))
    return [add("Caravan", box_data((-1, tip + 1.4, 0.75), (1, tip + length, 2.4))), drawbar, *tyres]


def make_trailer(rig, parts):
    """Returns the trailer's rig."""
    select(rig, *parts)
    assert bpy.ops.obstacle_avoid.make_trailer() == {"FINISHED"}
    return parts[0].parent


def key(owner, path, *stops):
    """Key (frame, value) stops, with straight lines between them."""
    for (first, start), (end_frame, end) in pairwise(stops):
        for frame in range(first, end_frame + 1):
            share = (frame - first) / (end_frame - first)
            is_number = isinstance(start, (int, float))
            setattr(owner, path, start + (end - start) * share if is_number else Vector(start).lerp(end, share))
            owner.keyframe_insert(path, frame=frame)
    bpy.context.scene.frame_set(bpy.context.scene.frame_current)


def bake(objects=None, from_frame=None):
    return obstacle_avoid.bake(bpy.context.scene, objects, from_frame).to_dict()["agents"]


def busy_shot():
    """An agent with keys of its own, and a car, each with something in its way."""
    last(8)
    floor()
    box(4, -1, 5, 1.2)
    post(20, 10.3, 0.7)
    walker = agent(to=(8, 0))
    key(walker, "scale", (1, (1, 1, 1)), (100, (1, 1, 0.9)))
    return walker, car((0, 10), path=curve([(0, 10), (35, 10)]))


def clear(objects=None):
    obstacle_avoid.clear(bpy.context.scene, objects)


def warnings_of_a_bake():
    return obstacle_avoid.bake(bpy.context.scene).to_dict()["warnings"]


def reopen(path):
    bpy.ops.wm.save_as_mainfile(filepath=str(path))
    bpy.ops.wm.open_mainfile(filepath=str(path))
    return bpy.context.scene


def collected(name, *objects):
    """A new collection, in no scene, that the objects are moved to."""
    collection = bpy.data.collections.new(name)
    for obj in objects:
        for old in obj.users_collection:
            old.objects.unlink(obj)
        collection.objects.link(obj)
    return collection


def instance_of(collection, at=(0, 0)):
    obj = add("Instance", at=at)
    obj.instance_type, obj.instance_collection = "COLLECTION", collection
    return obj


def armature(name, heads):
    """With a short bone along Y at each of the named heads."""
    rig = add(name, bpy.data.armatures.new(name))
    select(rig)
    bpy.ops.object.mode_set(mode="EDIT")
    for bone_name, head in heads.items():
        bone = rig.data.edit_bones.new(bone_name)
        bone.head, bone.tail = head, Vector(head) + Vector((0, 0.35, 0))
    bpy.ops.object.mode_set(mode="OBJECT")
    return rig


def rigacar():
    """The bones and names of a Rigacar rig that the add-on reads, with the model hung on Root."""
    names = ("Ft.L", "Ft.R", "Bk.L", "Bk.R")
    wheels = {f"MCH-Wheel.rotation.{name}": (x, y, 0.35) for name, (x, y) in zip(names, WHEELS.values())}
    rig = armature("Car", wheels | {"Root": (0, 1.35, 0), "Suspension": (0, 0, 1)})
    rig.data["Car Rig"] = True
    for part in car_parts():
        part.parent, part.parent_type, part.parent_bone = rig, "BONE", "Root"
        part.matrix_parent_inverse = Matrix.Translation((0, -1.7, 0))
    return make_car([rig])


def character(under_root=False):
    """Two feet that each slide 0.6 m back along the ground, unevenly, and return through the air. It faces +X."""
    armature = add("Character", bpy.data.armatures.new("Skeleton"))
    select(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    for name in ("Left", "Right"):
        armature.data.edit_bones.new(name).tail = (0, 0.1, 0)
    bpy.ops.object.mode_set(mode="OBJECT")
    add("Torso", box_data((-0.1, -0.2, 0.8), (0.1, 0.2, 1.7))).parent = armature
    feet = []
    for name, shift in (("Left", 0), ("Right", 12)):
        feet.append(add(name, box_data((-0.1, -0.05, 0), (0.1, 0.05, 0.1))))
        feet[-1].parent, feet[-1].parent_type, feet[-1].parent_bone = armature, "BONE", name
        for frame in range(25):
            lap, share = divmod((frame + shift) % 24 / 12, 1)
            back = share + 0.08 * math.sin(math.tau * share)
            armature.pose.bones[name].location = (
                (0.6 * share - 0.3, 0, 0.2 * math.sin(math.pi * share)) if lap else (0.3 - 0.6 * back, 0, 0)
            )
            armature.pose.bones[name].keyframe_insert("location", frame=frame + 1)
    root = armature
    if under_root:
        root = armature.parent = add("Root")
    select(root)
    bpy.ops.obstacle_avoid.make_agent()
    return root, armature, feet


def towing_shot():
    """A car that steers by all wheels, with a steering wheel and a trailer."""
    last(8)
    floor()
    rim = add("Steering Wheel", cylinder_data(0.2, 0.03, Matrix.Rotation(-1.2, 4, "X")), (0.4, -0.5, 1))
    rig = make_car([*car_parts(), rim])
    make_trailer(rig, trailer_parts())
    configure(rig, path=curve([(0, 0), (0, -12), (14, -16)]), steering="ALL", time_gap=2.0, use_overtaking=True)


def directed_shot():
    """A visitor who enters, waits and leaves past a lawn, and a locked camera that looks at it."""
    last(10)
    floor()
    configure(box(1, -1, 2, 1, top=0.02, name="Lawn"), cost=5.0)
    visitor = agent(hide_before_start=True, hide_after_arrival=True, start_frame=10)
    add_stop(visitor, group("Seats", add("Seat", at=(3, 0))), wait=24, use_target_facing=True)
    add_stop(visitor, (3, 3), arrive_frame=220)
    camera = add("Camera", bpy.data.cameras.new("Camera"), (0, -4, 1.6))
    configure(camera, (4, -4), role="AGENT", smoothing=1.0, look_at=visitor, lock_bake=True)


def road(*points, **settings):
    obj = configure(curve(points), role="ROAD", **settings)
    obj.name = "Road"
    return obj


def street_shot():
    """Left-hand traffic: a car that turns at a junction with signals."""
    last(22)
    floor()
    bpy.context.scene.obstacle_avoid.drive_side = "LEFT"
    road((-60, 0), (60, 0), lanes=2, lane_width=3.0, speed_limit=7.0)
    road((0, -60), (0, 60))
    bpy.ops.obstacle_avoid.add_signals(green_time=6)
    return car((1.75, 30), -90, to=(30, 3))
