"""Phase 6: what follows from where the agents have got to: their velocity, their height on stairs, and their lean."""

from __future__ import annotations

import numpy as np

from ...maths import ufuncs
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
    bank, pitch = lean(crowd, before, velocity, wanted.yaw_rate, around)
    return Kinematics(around.position, velocity, wanted.yaw, wanted.yaw_rate, bank, pitch, around.clearances.lift)


def lean(
    crowd: Crowd, before: Kinematics, velocity: Array, yaw_rate: Array, around: Surroundings
) -> tuple[Array, Array]:
    """Flyers bank into their turns and pitch into their climbs, as far as the room round them allows."""
    if not (crowd.bank.any() or crowd.pitch.any()):
        return np.zeros(crowd.count), np.zeros(crowd.count)
    params, level = crowd.params.locomotion, lengths(velocity[:, :2])
    room = np.maximum(around.lateral / crowd.height, 0)

    def toward(angle: Array, wanted: Array, most: Array | float) -> Array:
        limit = np.minimum(room, most)
        return (angle + (wanted - angle) * eased(crowd.dt, params.lean_lag)).clip(-limit, limit)

    bank = crowd.bank * ufuncs.arctan(yaw_rate * level / crowd.gravity)
    pitch = crowd.pitch * ufuncs.arctan2(velocity[:, 2], np.maximum(level, params.pitching_speed * crowd.max_speed))
    return toward(before.bank, bank, params.max_bank * crowd.bank), toward(before.pitch, pitch, params.max_pitch)
