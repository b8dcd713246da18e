"""What Blender plays, measured with plain NumPy and none of the add-on's geometry."""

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


def headings(poses):
    """In degrees, for a model that faces -Y."""
    return np.degrees(np.unwrap(np.arctan2(-poses[:, 1, 1], -poses[:, 0, 1])))


def length(points):
    return np.linalg.norm(np.diff(points, axis=0), axis=1).sum()


def speeds(points, per_frame=2):
    return np.linalg.norm(np.diff(points, axis=0), axis=1) * per_frame * bpy.context.scene.render.fps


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


def distances(points, faces):
    """From each point to the nearest triangle."""
    best = np.full(len(points), np.inf)
    for corners in faces:
        normal = np.cross(corners[1] - corners[0], corners[2] - corners[0])
        is_over = np.ones(len(points), bool)
        for start, end in zip(corners, np.roll(corners, -1, axis=0)):
            edge, offset = end - start, points - start
            share = np.clip(offset @ edge / (edge @ edge), 0, 1)
            best = np.minimum(best, np.linalg.norm(offset - share[:, None] * edge, axis=1))
            is_over &= offset @ np.cross(normal, edge) >= 0
        best = np.where(
            is_over, np.minimum(best, np.abs((points - corners[0]) @ normal) / np.linalg.norm(normal)), best
        )
    return best


def densely(points, spacing):
    count = int(np.linalg.norm(np.diff(points, axis=0), axis=1).max(initial=0) / spacing) + 1
    between = np.linspace(0, len(points) - 1, count * (len(points) - 1) + 1)
    return np.column_stack([np.interp(between, np.arange(len(points)), column) for column in points.T])


def capsule_gap(feet, faces, radius=0.3, height=1.8, step=0.0):
    """The least gap between the triangles and a capsule that is carried along `feet`."""
    levels = np.linspace(radius + step, max(height - radius, radius + step), 9)
    axis = densely(feet, radius / 4)[:, None] + levels[:, None] * (0, 0, 1)
    return distances(axis.reshape(-1, 3), faces).min() - radius


def car_gap(poses, faces):
    """The least gap, seen from above, between the triangles' edges and the standard car at any of the poses."""
    edges = np.concatenate([densely(corners[[0, 1, 2, 0]] * (1, 1, 0), 0.1) for corners in faces])
    edges = np.unique(edges.round(2), axis=0)
    gaps = [(np.abs((edges - pose[:3, 3]) @ pose[:3, :2]) - (0.9, 2.2)).max(axis=1).min() for pose in poses]
    return min(gaps)


def swings(angles, threshold):
    """How often a series turns round, having moved by more than `threshold` since it last did."""
    count, direction, extreme = 0, 0, angles[0]
    for angle in angles:
        if (angle - extreme) * direction > 0:
            extreme = angle
        elif abs(angle - extreme) > threshold:
            count, direction, extreme = count + (direction != 0), np.sign(angle - extreme), angle
    return count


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
