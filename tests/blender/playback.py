"""What Blender plays, as arrays."""

import bpy
import numpy as np


def instants(per_frame=2):
    scene = bpy.context.scene
    for tick in range(per_frame * scene.frame_start, per_frame * scene.frame_end + 1):
        scene.frame_set(tick // per_frame, subframe=tick % per_frame / per_frame)
        yield tick / per_frame
    scene.frame_set(scene.frame_start)


def matrices(*objects, per_frame=2):
    """By object, then instant."""
    rows = np.array([[obj.matrix_world.copy() for obj in objects] for _ in instants(per_frame)])
    return rows[:, 0] if len(objects) == 1 else rows.transpose(1, 0, 2, 3)


def track(*objects, per_frame=2):
    return matrices(*objects, per_frame=per_frame)[..., :3, 3]


def triangles(*objects):
    found = []
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        owner = instance.parent if instance.is_instance else instance.object
        if instance.object.type == "MESH" and owner.original in objects:
            data, matrix = instance.object.data, instance.matrix_world
            found += [[matrix @ data.vertices[i].co for i in face.vertices] for face in data.loop_triangles]
    return np.array(found)


def vertices(*objects):
    """In a fixed order, as they are shown."""
    depsgraph = bpy.context.evaluated_depsgraph_get()
    shown = [obj.evaluated_get(depsgraph) for obj in objects]
    return np.array([obj.matrix_world @ vertex.co for obj in shown for vertex in obj.data.vertices])


def shown_meshes():
    return sorted(
        (obj for obj in bpy.context.scene.objects if obj.type == "MESH" and obj.visible_get()), key=lambda obj: obj.name
    )


def census():
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in ("objects", "actions", "meshes", "curves")}


def everything():
    """All that is shown, on a few frames."""
    scene = bpy.context.scene
    before, rows = scene.frame_current, []
    for frame in np.linspace(scene.frame_start, scene.frame_end, 5).astype(int).tolist():
        scene.frame_set(frame)
        rows.append(vertices(*shown_meshes()))
    scene.frame_set(before)
    return np.array(rows)


def curves_of(obj):
    animation = obj.animation_data
    if bpy.app.version < (4, 4):
        return animation.action.fcurves
    return animation.action.layers[0].strips[0].channelbag(animation.action_slot).fcurves


def sideways_slip(wheel):
    """The share of its way that a wheel goes along its own axle, which is its X axis."""
    poses = matrices(wheel, per_frame=1)
    steps, axles = np.diff(poses[:, :3, 3], axis=0), (poses[1:, :3, 0] + poses[:-1, :3, 0]) / 2
    return np.abs((steps * axles).sum(axis=1)).sum() / np.linalg.norm(steps, axis=1).sum()
