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


def pack(first_frame: int, rows: Array, used: int) -> str:
    """As text: the first `used` rows of each frame, compressed; the first frame; and the shape of all the rows."""
    # One row hardly shrinks. A larger state, or a code fitted to the data, takes longer to set up than to use.
    compressor = zlib.compressobj(int(used > 1), wbits=10, memLevel=4, strategy=zlib.Z_FIXED)
    data = compressor.compress(rows[:, :used].tobytes()) + compressor.flush()
    return " ".join([base64.b64encode(data).decode(), *map(str, (first_frame, *rows.shape))])


def saved_debug_view(actor: Object) -> dict[int, Array]:
    """By scene frame. Empty for a bake that has none."""
    text = is_readable(actor) and settings_of(actor).bake.debug_view
    if not text:
        return {}
    data, *numbers = text.split()
    first_frame, *shape = map(int, numbers)
    stored = np.frombuffer(zlib.decompress(base64.b64decode(data)), DEBUG_TYPE).reshape(shape[0], -1, *shape[2:])
    rows = np.zeros(shape, DEBUG_TYPE)
    rows[:, : stored.shape[1]] = stored
    return dict(enumerate(rows, first_frame))


def packed_debug_views(shot: Shot, motion: Motion) -> dict[str, str]:
    """By actor name."""
    casts, first = motion.agents.casts, shot.first_frame
    # Most agents' casts never hit, which leaves all but the first row zero. The bits are far quicker to test.
    has_hit = np.bitwise_or.reduce(casts[:, :, 1:].view(f"u{casts.itemsize}")).any(axis=(1, 2))
    used = np.where(has_hit, casts.shape[2], 1).tolist()
    views = [pack(first, rows, count) for rows, count in zip(casts.swapaxes(0, 1), used)]
    views += [pack(first, car.rays, car.rays.shape[1]) for car in motion.cars]
    return {spec.name: view for spec, view in zip((*shot.agents, *shot.cars), views)}
