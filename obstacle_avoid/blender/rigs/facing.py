"""Which end of a model is its front."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ..names import words_in
from .parts import Part
from .wheels import Layout

FRONT = {
    "front",
    "fl",
    "fr",
    "lf",
    "rf",
    "ft",
    "f",
    "vorne",
    "avant",
    "headlight",
    "headlights",
    "hood",
    "bonnet",
    "grille",
    "windshield",
    "windscreen",
}
REAR = {
    "rear",
    "back",
    "rl",
    "rr",
    "lr",
    "bl",
    "br",
    "lb",
    "rb",
    "bk",
    "b",
    "hinten",
    "taillight",
    "taillights",
    "trunk",
    "boot",
    "exhaust",
    "spoiler",
}


def forward_sign(parts: list[Part], layout: Layout) -> tuple[int, bool]:
    """+1 if the car faces along its layout's y axis, else -1; and whether names settle it."""
    middle, length = (layout.low[1] + layout.high[1]) / 2, layout.high[1] - layout.low[1]
    votes = sum(
        (bool(words & FRONT) - bool(words & REAR)) * np.sign(place)
        for words, centre in named_places(parts)
        if abs(place := centre @ layout.axes[1] - middle) > 0.1 * length
    )
    if votes:
        return int(np.sign(votes)), True

    # Bigger wheels, and more of them, are at the rear.
    hubs, weights = [wheel.hub[1] for wheel in layout.wheels], [wheel.radius for wheel in layout.wheels]
    if hubs and abs(bias := np.average(hubs, weights=weights) - (min(hubs) + max(hubs)) / 2) > 0.02 * np.ptp(hubs):
        return -int(np.sign(bias)), False
    x, y, _ = layout.axes[1]
    return (1 if 0.5 * x - y > 0 else -1), False  # Blender's models face -Y, and most others +X


def named_places(parts: list[Part]) -> Iterator[tuple[frozenset[str], np.ndarray]]:
    """Each part, and each bone of a skinned model."""
    armatures = set()
    for part in parts:
        solid = part.points[part.solid()]
        yield part.words, (solid.min(axis=0) + solid.max(axis=0)) / 2
        armatures.add(part.obj.find_armature())
    for armature in filter(None, armatures):
        for bone in armature.pose.bones if armature.pose else ():
            yield frozenset(words_in(bone.name)), np.array(armature.matrix_world @ bone.head)
