"""Phase 6: what follows from where the agents have got to: their velocity, their height on stairs, and their lean."""

from __future__ import annotations

import numpy as np

from ...collision.capsule import GRAZE
from ...collision.terrain import GroundHit
from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.vectors import lengths
from .character_mover import Moved
from .clearances import FACE, Surroundings
from .crowd import Crowd, Kinematics
from .locomotion import Move


def on_ground(crowd: Crowd, before: Kinematics, wanted: Move, moved: Moved, around: Surroundings) -> Kinematics:
    velocity = (moved.position - before.position) * crowd.free_axes / crowd.dt
    lean = bank(crowd, before.bank, velocity, wanted.yaw_rate, around)
    stair_lag = ease_stairs(crowd, before.stair_lag, around, moved)
    return Kinematics(moved.position, velocity, wanted.yaw, wanted.yaw_rate, lean, stair_lag)


def ease_stairs(crowd: Crowd, before: Array, around: Surroundings, moved: Moved) -> Array:
    """How far each shown height trails the ground, so that a riser is no jump. It never trails into anything."""
    lags = before.copy()
    for index, end in moved.swept.items():
        if crowd.grounded[index] and end.foot.face != around.clearances.table[index, FACE]:
            lags[index] -= riser(around.of(index)[1].foot, end.foot)
    for index in np.flatnonzero(lags).tolist():
        body, (x, y, z) = around.bodies[index], moved.position[index].tolist()
        lag = lags[index] * (1 - eased(crowd.dt, crowd.params.collision.stair_lag))
        lag = clamp(lag, -body.step_height, body.step_height)
        while abs(lag) > GRAZE * body.radius and body.measure(GroundHit(x, y, z + lag)).clearance < 0:
            lag /= 2
        lags[index] = lag if abs(lag) > GRAZE * body.radius else 0
    return lags


def riser(start: GroundHit, end: GroundHit) -> float:
    """The part of a change in height that neither face's slope explains."""
    rise = end.z - start.z
    low, high = sorted(foot.slope_x * (end.x - start.x) + foot.slope_y * (end.y - start.y) for foot in (start, end))
    return rise - clamp(rise, low, high)


def bank(crowd: Crowd, before: Array, velocity: Array, yaw_rate: Array, around: Surroundings) -> Array:
    """Lean flyers into their turns, as far as the room beside them allows."""
    params, banks = crowd.params.locomotion, crowd.flies & ~crowd.is_keyed
    if not banks.any():
        return before
    lean = np.arctan(yaw_rate * lengths(velocity[:, :2]) / crowd.gravity)
    limit = np.clip(around.lateral() / crowd.height, 0, params.max_bank) * banks
    return np.clip(before + (lean - before) * eased(crowd.dt, params.bank_lag), -limit, limit)
