"""Add Person: a rigged figure with its clips. Each has its own colours and size, and shares all else."""

from __future__ import annotations

from typing import Any

import bpy
import numpy as np
from bpy.types import Collection, Scene

from ..blender.evaluation import evaluate, fps_of, metre_of
from ..blender.properties import settings_of
from ..blender.rigs.build import editing
from ..blender.setup.agents import make_agents
from ..blender.setup.gaits import set_gaits
from .kit import BLUE, DARK, GREY, LEAVES, ORANGE, RED, TEAL, WHITE, YELLOW, Colour, material, place
from .person_body import HALF_WIDTH, HEIGHT, SHIRT, new_skin, skeleton
from .person_clips import CLIPS, new_clip

PART = "obstacle_avoid_person"  # on the data that people share, saying which part it is
HEIGHTS = 1.6, 1.88  # metres
# By material slot.
PALETTES: list[list[Colour]] = [
    [(0.78, 0.52, 0.38), (0.6, 0.35, 0.2), (0.36, 0.18, 0.09), (0.15, 0.07, 0.04)],
    [(0.02, 0.015, 0.012), (0.09, 0.04, 0.02), (0.4, 0.26, 0.09), (0.3, 0.3, 0.3)],
    [BLUE, RED, YELLOW, TEAL, WHITE, ORANGE, LEAVES, (0.3, 0.08, 0.35)],
    [(0.03, 0.05, 0.14), (0.04, 0.04, 0.05), (0.34, 0.27, 0.17), (0.1, 0.17, 0.3)],
    [DARK, GREY, (0.14, 0.06, 0.03)],
]


def shared(blocks: Any, part: str) -> Any:
    return next((own for own in blocks if own.get(PART) == part and not own.library), None)


def clip_of(scene: Scene, armature: Any, kind: str) -> Any:
    """Its keys lie on frames, so each frame rate has its own."""
    if not (action := shared(bpy.data.actions, part := f"{kind} {fps_of(scene):g}")):
        action = new_clip(f"Person {kind}", kind, armature, fps_of(scene))
        action[PART], action.use_fake_user = part, True
    return action


def new_rig(collection: Collection) -> Any:
    armature = shared(bpy.data.armatures, "Skeleton")
    rig = place(collection, "Person", armature or bpy.data.armatures.new("Person"))
    if not armature:
        with editing(rig) as bones:
            for name, (parent, head, tail) in skeleton().items():
                bone = bones.new(name)
                bone.head, bone.tail, bone.parent = head, tail, parent and bones[parent]
        rig.data[PART], rig.data.display_type = "Skeleton", "STICK"
    return rig


def add_skin(collection: Collection, rig: Any, colours: list[Colour]) -> None:
    mesh = shared(bpy.data.meshes, "Skin")
    skin: Any = bpy.data.objects.new("Person Skin", mesh) if mesh else new_skin("Person Skin")
    collection.objects.link(skin)
    skin.data[PART] = "Skin"
    skin.parent = skin.modifiers.new("Armature", "ARMATURE").object = rig
    for slot, colour in zip(skin.material_slots, colours):
        slot.material = slot.material or material(colour)  # the mesh's own, for a copy of it alone
        slot.link = "OBJECT"
        slot.material = material(colour)


def add_person(scene: Scene, collection: Collection) -> Any:
    """An agent at the world's origin, sized in the scene's units. Its looks follow from the seed and its number."""
    number = sum(obj.type == "ARMATURE" and PART in obj.data for obj in scene.objects)  # type: ignore[operator]
    random = np.random.default_rng([settings_of(scene).seed, number])
    colours = [own[random.integers(len(own))] for own in PALETTES]
    colours[SHIRT] = PALETTES[SHIRT][number % len(PALETTES[SHIRT])]  # so that the first few are told apart
    rig, scale = new_rig(collection), random.uniform(*HEIGHTS) / HEIGHT * metre_of(scene)
    add_skin(collection, rig, colours)
    rig.scale, settings = (scale,) * 3, settings_of(rig)
    clips = {kind: clip_of(scene, rig.data, kind) for kind in CLIPS}
    settings.idle_action, settings.walk_action = clips["Idle"], clips["Walk"]
    set_gaits(rig, [(clips["Run"], 0.0)])
    evaluate()
    make_agents(scene, [rig])
    settings.radius = settings.wall_distance = HALF_WIDTH * scale  # with the arms, which a fitted capsule leaves out
    return rig
