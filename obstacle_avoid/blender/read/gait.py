"""Measuring a walk cycle: how the ground must pass under a character for its planted feet to stay put."""

from __future__ import annotations

from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ...maths.transforms import transformed
from ...maths.vectors import normalize
from .. import snapshots
from ..evaluation import evaluate
from ..meshes import array_of, vertices_of
from ..visibility import Visibility

CONTACT = 0.015  # of the character's height above its lowest point, within which a vertex is on the ground
MIN_STRIDE = 0.15  # heights
MAX_VERTICES = 3000


class Gait(NamedTuple):
    direction: Array  # in which it walks, in world space
    steps: Array  # the distance from each pose to the next


def skins_of(armature: Object, members: list[Object]) -> list[Object]:
    shown = Visibility(bpy.context.scene).shown  # type: ignore[arg-type]
    carried = [obj for obj in members if obj.type == "MESH" and obj in shown]
    own = [obj for obj in carried if obj.find_armature() == armature or (obj.parent == armature and obj.parent_bone)]
    return own or carried


def measure_gait(armature: Object, skins: list[Object], poses: dict[str, Array]) -> Gait | None:
    """None if the feet do not walk. `poses` has rows for each data path, and the last row closes the cycle."""
    if not (skins and poses):
        return None
    points = posed_points(armature, skins, poses)
    height = float(np.ptp(points[:, :, 2]))
    points = points[:, np.argsort(points[:, :, 2].min(axis=0))[:MAX_VERTICES]]
    levels, moves = (points[1:, :, 2] + points[:-1, :, 2]) / 2, np.diff(points, axis=0) * (1, 1, 0)
    direction = -normalize(normalize(moves[np.arange(len(levels)), levels.argmin(axis=1)]).sum(axis=0))

    # The swing foot may pass as low as the planted foot, but it moves forward.
    steps = np.zeros(len(levels))
    for index, (level, backward) in enumerate(zip(levels, -moves @ direction)):
        is_low = (level < level.min() + 5 * CONTACT * height) & (backward > 0)
        if is_low.any():
            steps[index] = np.median(backward[is_low & (level < level[is_low].min() + CONTACT * height)])
    if steps.sum() < MIN_STRIDE * height or np.count_nonzero(steps) < 0.6 * len(steps):
        return None
    usual = np.median(steps[steps > 0])
    return Gait(direction, np.clip(np.where(steps > 0, steps, usual), 0.4 * usual, 2.5 * usual))


def posed_points(armature: Object, skins: list[Object], poses: dict[str, Array]) -> Array:
    before, rows = snapshots.capture(armature, poses), []
    try:
        for values in zip(*poses.values()):
            snapshots.apply(armature, {path: value.tolist() for path, value in zip(poses, values)})
            depsgraph = evaluate()
            shown: list[Any] = [skin.evaluated_get(depsgraph) for skin in skins]
            rows.append(np.concatenate([transformed(array_of(o.matrix_world), vertices_of(o.data)) for o in shown]))
    finally:
        snapshots.apply(armature, before)
    return np.array(rows)
