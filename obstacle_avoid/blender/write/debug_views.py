"""Each actor's debug view is saved with its bake, so that the overlay can show it on any frame."""

from __future__ import annotations

import base64
import json
import zlib

import numpy as np
from bpy.types import Object

from ...maths.arrays import Array
from ...sim.debug_view import DEBUG_TYPE
from ...sim.motion import Motion
from ...sim.shot import Shot
from ..properties import settings_of
from .records import is_readable


def pack(first_frame: int, rows: Array) -> str:
    """Blender cannot hold bytes in a property that library overrides can save, so they become text."""
    data = base64.b64encode(zlib.compress(rows.tobytes(), 1)).decode()
    return json.dumps([first_frame, rows.shape, data])


def saved_debug_view(actor: Object) -> dict[int, Array]:
    """By scene frame. Empty for a bake that has none."""
    text = is_readable(actor) and settings_of(actor).bake.debug_view
    if not text:
        return {}
    first_frame, shape, data = json.loads(text)
    rows = np.frombuffer(zlib.decompress(base64.b64decode(data)), DEBUG_TYPE).reshape(shape)
    return dict(enumerate(rows, first_frame))


def packed_debug_views(shot: Shot, motion: Motion) -> dict[str, str]:
    """By actor name."""
    views = [*motion.agents.casts.swapaxes(0, 1), *(car.rays for car in motion.cars)]
    return {spec.name: pack(shot.first_frame, rows) for spec, rows in zip((*shot.agents, *shot.cars), views)}
