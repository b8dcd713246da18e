"""Freeing an imported character from the take that is playing on it."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .. import snapshots
from ..meshes import array_of
from ..properties import settings_of
from ..read.bones import Poser
from ..read.clips import keyed_by, object_matrices, playhead, sample_clips
from ..write.records import is_baked, playing


def release_take(actor: Object, armature: Any, poser: Poser) -> None:
    """An FBX's takes key the object too, and would put it, and every copy of it, back where it was exported.

    The take is unassigned. The character stays where the user has it, and stands as its idle or its walk begins.
    """
    settings, action = settings_of(actor), playing(armature)[0]
    if settings.walk_action is None or settings.goal == "ANIMATION" or is_baked(armature):
        return
    take, walk = keyed_by(action, poser), keyed_by(settings.walk_action, poser)
    if not (take.own and ("scale" in take.own or action == settings.walk_action)):
        return
    placement = array_of(armature.matrix_basis) @ np.linalg.inv(object_matrices(armature, take.own, [playhead()])[0])
    action.use_fake_user, armature.animation_data.action = True, None
    if walk.own:
        armature.matrix_basis = Matrix(
            (placement @ object_matrices(armature, walk.own, [walk.source.first])[0]).tolist()
        )
    clips = sample_clips(poser, [walk, *([keyed_by(settings.idle_action, poser)] if settings.idle_action else [])])
    snapshots.apply(armature, {path: rows[0].tolist() for path, rows in clips[-1].poses.items()})
