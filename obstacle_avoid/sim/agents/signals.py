"""People wait at a red signal that faces them. They wait at a green one too while a long vehicle bars the crossing."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.series import at
from ...maths.vectors import TINY, leftward
from .crowd import Crowd, Kinematics
from .obstacles import Obstacles


def paces_at_signals(crowd: Crowd, now: Kinematics, headings: Array, obstacles: Obstacles, frame: int) -> Array:
    """The speed from which each stops short of a line. It is infinite for one that no signal holds.

    One that can no longer stop before the line goes on, or it would wait in the road.
    """
    paces, params = np.full(crowd.count, np.inf), crowd.params.signals
    for line in crowd.stop_lines:
        if not (at(line.signal.is_red, frame) or obstacles.bars(line)):
            continue
        (before, aside, above), toward = line.seen_from(now.position), headings @ line.way
        crossing = aside + np.maximum(before, 0) * (headings @ leftward(line.way)) / np.maximum(toward, TINY)
        speed = np.maximum(now.velocity @ line.way, 0)
        room = before - speed * crowd.velocity_lag
        is_before = (room > speed**2 / (2 * crowd.acceleration)) & (before < params.queue_widths * line.half_width)
        is_held = is_before & (toward > params.alignment) & (np.abs(crossing) < line.half_width)
        is_held &= (np.abs(above) < line.signal.lane_width) & ~crowd.flies
        np.minimum(paces, crowd.stopping_speeds(np.maximum(room - crowd.radius, 0)), out=paces, where=is_held)
    return paces
