"""Each actor's debug view is saved with its bake, so that the overlay can show it on any frame."""

from __future__ import annotations

import base64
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
    """As text: the compressed rows, the first frame, and the rows' shape."""
    compressor = zlib.compressobj(1, wbits=10, memLevel=1)  # a larger state takes longer to set up than to use
    data = compressor.compress(rows.tobytes()) + compressor.flush()
    return " ".join([base64.b64encode(data).decode(), *map(str, (first_frame, *rows.shape))])


def saved_debug_view(actor: Object) -> dict[int, Array]:
    """By scene frame. Empty for a bake that has none."""
    text = is_readable(actor) and settings_of(actor).bake.debug_view
    if not text:
        return {}
    data, *numbers = text.split()
    first_frame, *shape = map(int, numbers)
    rows = np.frombuffer(zlib.decompress(base64.b64decode(data)), DEBUG_TYPE).reshape(shape)
    return dict(enumerate(rows, first_frame))


def packed_debug_views(shot: Shot, motion: Motion) -> dict[str, str]:
    """By actor name."""
    views = [*motion.agents.casts.swapaxes(0, 1), *(car.rays for car in motion.cars)]
    return {spec.name: pack(shot.first_frame, rows) for spec, rows in zip((*shot.agents, *shot.cars), views)}
