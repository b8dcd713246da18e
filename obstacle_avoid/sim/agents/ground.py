"""Phase 6: what follows from where the agents have got to: their velocity, their height on stairs, and their lean."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.easing import eased
from ...maths.vectors import lengths
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .locomotion import Move


def on_ground(crowd: Crowd, before: Kinematics, wanted: Move, around: Surroundings, is_present: Array) -> Kinematics:
    """`around` is as it is after the move. An absent agent keeps its velocity, so that it enters at its Start Speed."""
    velocity = (around.position - before.position) * crowd.free_axes / crowd.dt
    np.copyto(velocity, before.velocity, where=~(is_present | crowd.is_keyed)[:, None])
    lean = bank(crowd, before.bank, velocity, wanted.yaw_rate, around)
    return Kinematics(around.position, velocity, wanted.yaw, wanted.yaw_rate, lean, around.clearances.lift)


def bank(crowd: Crowd, before: Array, velocity: Array, yaw_rate: Array, around: Surroundings) -> Array:
    """Lean flyers into their turns, as far as the room beside them allows."""
    params, banks = crowd.params.locomotion, crowd.flies & ~crowd.is_keyed
    banks[list(crowd.cameras)] = False
    if not banks.any():
        return before
    lean = np.arctan(yaw_rate * lengths(velocity[:, :2]) / crowd.gravity)
    limit = np.clip(around.lateral() / crowd.height, 0, params.max_bank) * banks
    return np.clip(before + (lean - before) * eased(crowd.dt, params.bank_lag), -limit, limit)
