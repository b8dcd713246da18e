"""Escalators and moving walkways. A walker on one goes at its velocity, and so stands still against it."""

from __future__ import annotations

import numpy as np

from ...maths.arrays import Array
from ...maths.vectors import zero_vectors
from .crowd import Crowd
from .route_following import Guidance


def surface_velocities(crowd: Crowd, feet: Array) -> Array:
    """Level, as a walker's own velocity is."""
    found = zero_vectors(crowd.count)
    for index in np.flatnonzero(crowd.pavings.may_carry(feet, crowd.radius) & crowd.grounded).tolist():
        body = crowd.bodies[index]
        found[index] = crowd.pavings.velocity_at(body.terrain.footing, tuple(feet[index].tolist()), body.step_height)
    return found


def guided_by_walkways(crowd: Crowd, guidance: Guidance, feet: Array) -> Guidance:
    if not crowd.pavings.top_speed:
        return guidance
    velocity = surface_velocities(crowd, feet)
    return guidance._replace(velocity=np.where(velocity.any(axis=1)[:, None], velocity, guidance.velocity))
