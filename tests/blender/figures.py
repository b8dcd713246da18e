"""Skinned figures with clips, built from nothing, and measures of their feet that follow the skin alone."""

import math

import bpy
import numpy as np
from building import add, mesh_data, select
from mathutils import Matrix, Quaternion, Vector
from mathutils.bvhtree import BVHTree
from playback import instants, triangles, vertices

ANKLE, TOUCH = 0.08, 0.015
# A gait's frames, the share of them that a foot is down, and its stride in leg lengths.
WALK, RUN = (28, 0.6, 1.4), (16, 0.3, 2.6)
BOX_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]


def skin_for(rig, boxes):
    """One box for each bone, from its lowest and its highest corner."""
    corners = [(x, y, z) for box in boxes.values() for xs, ys, zs in [zip(*box)] for x in xs for y in ys for z in zs]
    faces = [[8 * number + index for index in face] for number in range(len(boxes)) for face in BOX_FACES]
    skin = add("Skin", mesh_data(corners, faces))
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    for number, name in enumerate(boxes):
        skin.vertex_groups.new(name=name).add(range(8 * number, 8 * number + 8), 1, "REPLACE")
    return skin


def foot_offset(share, duty, stride, lift):
    """From under its hip, for a figure that faces -Y."""
    if share < duty:
        return Vector((0, stride * (share - duty / 2), 0))
    swing = (share - duty) / (1 - duty)
    return Vector((0, stride * duty * math.cos(math.pi * swing) / 2, lift * math.sin(math.pi * swing)))


class Figure:
    """It faces -Y, and rests in a T-pose. Its feet are on its shins, or on its root with "baked" or "ik" legs."""

    def __init__(self, legs="plain", leg=0.85, trunk=0.8, is_animal=False, rotation_mode="QUATERNION", fingers=0):
        self.leg, self.kind, top = leg, legs, leg + ANKLE
        self.rig = rig = add("Figure", bpy.data.armatures.new("Skeleton"))
        places = {"L": (0.1, 0, 0.0), "R": (-0.1, 0, 0.5)}
        if is_animal:
            places = {
                "FL": (0.12, -0.6, 0.25),
                "FR": (-0.12, -0.6, 0.75),
                "HL": (0.12, 0.6, 0),
                "HR": (-0.12, 0.6, 0.5),
            }
        self.places, half = places, 0.8 if is_animal else 0.11
        bones = {"Root": (None, (0, 0, 0), (0, 0.3, 0)), "Hips": ("Root", (0, 0, top), (0, 0, top + trunk))}
        neck = top + 0.7 * trunk
        bones["Head"] = "Hips", (0, 0, neck), (0, 0, top + trunk)
        boxes = {"Hips": ((-0.18, -half, top), (0.18, half, neck))}
        boxes["Head"] = (-0.08, -half - 0.01, neck + 0.03), (0.08, 0.2 - half, top + trunk)
        for name, side in (("Arm.L", 1), ("Arm.R", -1)):
            z = neck - 0.05
            bones[name] = "Hips", (0.22 * side, 0, z), (0.8 * side, 0, z)
            boxes[name] = (0.22 * side, -0.04, z - 0.04), (0.8 * side, 0.04, z + 0.04)
        for name, (x, y, _) in places.items():
            hip, knee, ankle = (x, y, top), (x, y - 0.01, ANKLE + leg / 2), (x, y, ANKLE)
            bones[f"Thigh.{name}"], bones[f"Shin.{name}"] = ("Hips", hip, knee), (f"Thigh.{name}", knee, ankle)
            bones[f"Foot.{name}"] = f"Shin.{name}" if legs == "plain" else "Root", ankle, (x, y - 0.15, ANKLE)
            boxes[f"Thigh.{name}"] = (x - 0.06, y - 0.06, knee[2]), (x + 0.06, y + 0.06, top)
            boxes[f"Shin.{name}"] = (x - 0.04, y - 0.04, 0.07), (x + 0.04, y + 0.04, knee[2])
            boxes[f"Foot.{name}"] = (x - 0.04, y - 0.16, 0), (x + 0.04, y + 0.05, 0.06)
        self.fingers = [f"Finger {number}" for number in range(fingers)]
        bones |= dict.fromkeys(self.fingers, ("Arm.L", bones["Arm.L"][2], (0.85, 0, z)))
        select(rig)
        bpy.ops.object.mode_set(mode="EDIT")
        for name, (parent, head, tail) in bones.items():
            bone = rig.data.edit_bones.new(name)
            bone.head, bone.tail, bone.parent = head, tail, parent and rig.data.edit_bones[parent]
        bpy.ops.object.mode_set(mode="OBJECT")
        for bone in rig.pose.bones:
            bone.rotation_mode = rotation_mode
            if legs == "ik" and bone.name.startswith("Shin"):
                ik = bone.constraints.new("IK")
                ik.target, ik.subtarget, ik.chain_count = rig, bone.name.replace("Shin", "Foot"), 2
        self.skin = skin_for(rig, boxes)

    def gait(self, name, gait=WALK, cycles=1, root_motion=None, backward=False, is_closed=True):
        """`root_motion` is "bones" or "object"."""
        frames, duty, stride = gait[0], gait[1], gait[2] * self.leg * (-1 if backward else 1)
        sag = self.leg - math.sqrt((0.99 * self.leg) ** 2 - (stride * duty / 2) ** 2)
        self.begin(name)
        for frame in range(cycles * frames + is_closed):
            travel = Vector((0, -stride * frame / frames, 0))
            feet = {
                name: foot_offset((frame / frames + phase) % 1, duty, stride, 0.14 * self.leg)
                for name, (_, _, phase) in self.places.items()
            }
            self.key(frame + 1, sag, feet, travel if root_motion == "bones" else Vector())
            if root_motion == "object":
                self.rig.location = travel
                self.rig.keyframe_insert("location", frame=frame + 1)
        return self.rig.animation_data.action

    def stand(self, name, sags=(0.02, 0.03, 0.02)):
        self.begin(name)
        for frame, sag in enumerate(sags):
            self.key(1 + 20 * frame, sag * self.leg, dict.fromkeys(self.places, Vector()), Vector())
        return self.rig.animation_data.action

    def begin(self, name):
        self.rig.animation_data_create().action = bpy.data.actions.new(name)
        self.rig.animation_data.action.use_fake_user = True

    def key(self, frame, sag, feet, travel):
        bones, body = self.rig.pose.bones, travel - Vector((0, 0, sag))
        posed = {
            "Root": bones["Root"].bone.matrix_local,
            "Hips": Matrix.Translation(body) @ bones["Hips"].bone.matrix_local,
        }

        def aim(name, head, way):
            bone = bones[name].bone
            turn = (bone.tail_local - bone.head_local).rotation_difference(way).to_matrix()
            posed[name] = Matrix.LocRotScale(head, turn @ bone.matrix_local.to_3x3(), None)

        for name in ("Arm.L", "Arm.R"):
            aim(name, bones[name].bone.head_local + body, Vector((0.1 * bones[name].bone.head_local.x, 0, -1)))
        for name, offset in feet.items():
            hip, ankle = (
                bones[f"Thigh.{name}"].bone.head_local + body,
                bones[f"Foot.{name}"].bone.head_local + travel + offset,
            )
            ahead = Vector((1, 0, 0)).cross(ankle - hip).normalized() * -1
            knee = (hip + ankle) / 2 + ahead * math.sqrt(
                bones[f"Thigh.{name}"].length ** 2 - (ankle - hip).length_squared / 4
            )
            aim(f"Thigh.{name}", hip, knee - hip)
            aim(f"Shin.{name}", knee, ankle - knee)
            aim(f"Foot.{name}", ankle, Vector((0, -1, 0)))
        for name in self.fingers:
            bones[name].rotation_quaternion = Quaternion((1, 1, 1), next(iter(feet.values())).y)
            for path in ("location", "rotation_quaternion", "scale"):
                bones[name].keyframe_insert(path, frame=frame)
        for name, matrix in posed.items():
            bone = bones[name]
            if bone.parent and not (self.kind == "ik" and name.startswith("Thigh")):
                rest = bone.parent.bone.matrix_local.inverted() @ bone.bone.matrix_local
                bone.matrix_basis = (posed[bone.parent.name] @ rest).inverted() @ matrix
                for path in (
                    "location",
                    "rotation_quaternion" if bone.rotation_mode == "QUATERNION" else "rotation_euler",
                ):
                    bone.keyframe_insert(path, frame=frame)


def made_agent(root, heading=0):
    """Facing +X, unless it is turned further."""
    root.rotation_euler.z = math.radians(90 + heading)
    bpy.context.scene.frame_set(1)
    select(root)
    bpy.ops.obstacle_avoid.make_agent()
    return root


def walker(**build):
    figure = Figure(**build)
    figure.gait("Walk")
    figure.gait("Run", RUN)
    figure.stand("Idle")
    made_agent(figure.rig)
    return figure


class Feet:
    """The soles of a skin on every frame, against some ground that is rigid, and is seen from its first part."""

    def __init__(self, skin, *ground):
        rest = np.array([own.co for own in skin.data.vertices])
        faces, places, space = triangles(*ground), [], np.array(ground[0].matrix_world)
        for _ in instants(1):
            back = space @ np.linalg.inv(ground[0].matrix_world)
            places.append(vertices(skin) @ back[:3, :3].T + back[:3, 3])
        self.points = np.array(places)
        self.soles = self.points[:, rest[:, 2] < 0.01].reshape(len(places), -1, 4, 3)  # by frame, foot and corner
        tree = BVHTree.FromPolygons(faces.reshape(-1, 3).tolist(), np.arange(3 * len(faces)).reshape(-1, 3).tolist())
        drops = [tree.ray_cast((x, y, z + 0.5), (0, 0, -1))[3] for x, y, z in self.soles.reshape(-1, 3).tolist()]
        self.heights = np.reshape(drops, self.soles.shape[:3]) - 0.5
        is_down = np.maximum(self.heights[1:], self.heights[:-1]) < TOUCH
        moves = np.linalg.norm(np.diff(self.soles[..., :2], axis=0), axis=3)
        self.is_airborne = ~is_down.any(axis=(1, 2))
        self.slid = np.where(is_down, moves, np.inf).min(axis=(1, 2))[~self.is_airborne].sum()
        self.depth = -self.heights.min()
