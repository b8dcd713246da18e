"""Add Person: a rigged figure with its clips. Each has its own colours and size, and shares all else."""

from __future__ import annotations

import zlib
from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ..blender.evaluation import evaluate, fps_of, metre_of
from ..blender.meshes import array_of, column
from ..blender.properties import settings_of
from ..blender.read.clips import CLIP_FPS
from ..blender.rigs.build import edit_bones_of
from ..blender.setup.agents import make_agents
from ..blender.setup.gaits import set_gaits
from ..maths.transforms import transformed
from .kit import place
from .person_body import HALF_WIDTH, HEIGHT, SHIRT, SLOT_NAMES, new_skin, skeleton
from .person_clips import CLIPS, new_clip
from .shapes import BLUE, DARK, GREY, LEAVES, ORANGE, RED, TEAL, WHITE, YELLOW, Colour, material

MARK = "obstacle_avoid_person"  # on the mesh and the actions that people share
HEIGHTS = 1.6, 1.88  # metres
FURNITURE = 3.0  # metres across, at most. Anything larger may be a room
# By material slot.
PALETTES: list[list[Colour]] = [
    [(0.78, 0.52, 0.38), (0.6, 0.35, 0.2), (0.36, 0.18, 0.09), (0.15, 0.07, 0.04)],
    [(0.02, 0.015, 0.012), (0.09, 0.04, 0.02), (0.4, 0.26, 0.09), (0.3, 0.3, 0.3)],
    [BLUE, RED, YELLOW, TEAL, WHITE, ORANGE, LEAVES, (0.3, 0.08, 0.35)],
    [(0.03, 0.05, 0.14), (0.04, 0.04, 0.05), (0.34, 0.27, 0.17), (0.1, 0.17, 0.3)],
    [DARK, GREY, (0.14, 0.06, 0.03)],
]


def clip_of(scene: Scene, armature: Any, kind: str) -> Any:
    """Its keys lie on frames, so each frame rate has its own."""
    mark = f"{kind} {fps_of(scene):g}"
    if not (action := next((own for own in bpy.data.actions if own.get(MARK) == mark and not own.library), None)):
        action = new_clip(f"Person {kind}", kind, armature, fps_of(scene))
        action[MARK], action[CLIP_FPS], action.use_fake_user = mark, fps_of(scene), True
    return action


def checksum_of(skin: Any) -> str:
    """Of a skin's shape and its bones."""
    bones = [(bone.name, bone.head_local[:], bone.tail_local[:]) for bone in skin.parent.data.bones]
    return str(zlib.crc32(repr(bones).encode() + column(skin.data.vertices, "co", "f4", 3).tobytes()))


def unedited_skin() -> Any:
    """Of any person in the file. One that was resized, reshaped or renamed inside would pass that on."""
    objects: Any = bpy.data.objects
    skins = (obj for obj in objects if obj.type == "MESH" and MARK in obj.data and not obj.data.library)
    rigged = (obj for obj in skins if obj.parent and obj.parent.type == "ARMATURE")
    return next((obj for obj in rigged if obj.data[MARK] == checksum_of(obj)), None)


def new_figure(collection: Collection) -> tuple[Any, Any]:
    """The rig, and the skin."""
    twin = unedited_skin()
    rig = place(collection, "Person", twin.parent.data if twin else bpy.data.armatures.new("Person"))
    skin: Any = bpy.data.objects.new("Person Skin", twin.data) if twin else new_skin("Person Skin")
    collection.objects.link(skin)
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    skin.lock_location = skin.lock_rotation = skin.lock_scale = (True,) * 3  # moved off its bones, it would tear
    if not twin:
        with edit_bones_of(rig) as bones:
            for name, (parent, head, tail) in skeleton().items():
                bone = bones.new(name)
                bone.head, bone.tail, bone.parent = head, tail, parent and bones[parent]
        rig.data.display_type, skin.data[MARK] = "STICK", checksum_of(skin)
    return rig, skin


def dress(skin: Any, number: int, random: np.random.Generator) -> None:
    colours = [palette[random.integers(len(palette))] for palette in PALETTES]
    colours[SHIRT] = PALETTES[SHIRT][number % len(PALETTES[SHIRT])]  # so that the first few are told apart
    for slot, colour, name in zip(skin.material_slots, colours, SLOT_NAMES):
        paint = material(colour, label=f"Person {name}")
        slot.material = slot.material or paint  # the mesh's own, for a copy of it alone
        slot.link = "OBJECT"
        slot.material = paint


def add_person(scene: Scene, collection: Collection) -> Any:
    """An agent at the world's origin, sized in the scene's units. Its looks follow from the seed and its number."""
    number = sum(obj.type == "MESH" and MARK in obj.data for obj in scene.objects)  # type: ignore[operator]
    (rig, skin), random = new_figure(collection), np.random.default_rng([settings_of(scene).seed, number])
    dress(skin, number, random)
    scale = random.uniform(*HEIGHTS) / HEIGHT * metre_of(scene)
    rig.scale, settings = (scale,) * 3, settings_of(rig)
    clips = {kind: clip_of(scene, rig.data, kind) for kind in CLIPS}
    settings.idle_action, settings.walk_action = clips["Idle"], clips["Walk"]
    set_gaits(rig, [(clips["Run"], 0.0)])
    evaluate()
    make_agents(scene, [rig])
    settings.radius = settings.wall_distance = HALF_WIDTH * scale  # with the arms, which a fitted capsule leaves out
    return rig


def step_aside(scene: Scene, person: Any) -> None:
    """Along X, out of anything of a piece of furniture's size, such as the default cube or the last person."""
    settings, boxes = settings_of(person), []
    for obj in scene.objects:
        if obj.type == "MESH" and obj.parent != person and obj.visible_get():
            corners = transformed(array_of(obj.matrix_world), np.array(obj.bound_box))
            if np.ptp(corners, axis=0)[:2].max() < FURNITURE * metre_of(scene):
                boxes.append((corners.min(axis=0), corners.max(axis=0)))
    low, high = np.reshape(boxes, (-1, 2, 3)).swapaxes(0, 1)
    side = settings.radius + settings.wall_distance
    body = np.array([(-side, -side, settings.step_height), (side, side, settings.height)])
    while ((body[0] + person.location[:] < high) & (body[1] + person.location[:] > low)).all(axis=1).any():
        person.location.x += side
