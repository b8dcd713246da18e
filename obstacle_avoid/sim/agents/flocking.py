"""Phase 2 for flocks: Reynolds's alignment, cohesion and separation, among neighbours with the same goal."""

from __future__ import annotations

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.vectors import TINY, capped, gather, lengths, normalize, scatter_add
from .crowd import Crowd, Kinematics
from .neighbours import Pairs
from .route_following import Guidance


def guided_by_flocks(
    crowd: Crowd, guidance: Guidance, now: Kinematics, pairs: Pairs, bend: Array, stalled: Array, frame: int
) -> Guidance:
    """Each member keeps its own route. Averaging what those ask for leads the flock as a whole, not into a line.

    A member's `bend` off the scenery is passed on too, so that its neighbours make room for it.
    """
    if not crowd.flocks.any():
        return guidance
    params, speed, seconds = crowd.params.flocking, lengths(guidance.velocity), frame * crowd.dt
    spacing = params.spacing * (2 * crowd.radius + crowd.personal_space)
    own = ranging(crowd, normalize(guidance.velocity), now.position, seconds)

    is_active = crowd.flocks & (speed > 0)
    pairs = pairs.subset(crowd.flock[pairs.first] == crowd.flock[pairs.second]).among(is_active).both_ways()
    offset = (gather(now.position, pairs.second) - gather(now.position, pairs.first)) * crowd.free_axes[pairs.first]
    apart = lengths(offset) / spacing[pairs.first]
    weight = np.maximum(1 - apart / params.sight, 0)
    total = np.bincount(pairs.first, weight, crowd.count)

    def summed(vectors: Array, weights: Array) -> Array:
        return scatter_add(pairs.first, vectors * weights[:, None], crowd.count)

    # A member that is held up, or is about to stop or to pass a waypoint, must be free to go its own way.
    strength = (
        crowd.flocking
        * np.minimum(total, 1)
        / (1 + stalled)
        * (guidance.remaining / (params.sight * spacing)).clip(0, 1)
    )
    mean = normalize(own + summed(gather(own + bend, pairs.second), weight))
    way = normalize(own + (mean - own) * (params.alignment * strength)[:, None])
    cohesion = summed(offset, weight) / (np.maximum(total, TINY) * spacing)[:, None]
    separation = summed(normalize(offset), -np.maximum(1 - apart, 0))
    urge = params.cohesion * cohesion + params.separation * separation + params.drift * drift(crowd, seconds)
    velocity = way * (1 - params.reserve * strength)[:, None] + capped(urge, params.max_urge) * strength[:, None]
    velocity = capped(velocity * speed[:, None], guidance.speed_setting)
    return guidance._replace(
        velocity=np.where(is_active[:, None], velocity, guidance.velocity),
        bearing=np.where(is_active[:, None], way, guidance.bearing),
        onward=np.where(is_active[:, None], way, guidance.onward),
    )


def drift(crowd: Crowd, seconds: float) -> Array:
    """Each member's own slow sway. Without it, a flock that starts in a plane would stay in it."""
    rates = (1 + crowd.phases[:, ::-1] / np.pi) / crowd.params.flocking.drift_time
    return ufuncs.sin(crowd.phases + rates * seconds) * crowd.free_axes


def ranging(crowd: Crowd, ways: Array, position: Array, seconds: float) -> Array:
    """Those that wander keep going, and turn back at the edge of their range. Random places would part them."""
    params, home = crowd.params.flocking, (crowd.range_centre - position) * crowd.free_axes
    outside = (lengths(home) / crowd.range_radius - params.inner_range).clip(0, 1)
    turn = normalize(home) * outside[:, None] + params.drift * drift(crowd, seconds) * (1, 1, 0)
    return np.where(np.isfinite(crowd.range_radius)[:, None], normalize(ways + params.ranging * turn), ways)


def within_altitudes(crowd: Crowd, velocity: Array, position: Array) -> Array:
    """For the members of flocks, which keep to no route that would see to it."""
    if not crowd.flocks.any():
        return velocity
    low, high = (crowd.altitudes.T - position[:, 2]) / crowd.params.flocking.levelling_time
    result, most = np.copy(velocity), lengths(velocity)
    np.copyto(result[:, 2], velocity[:, 2].clip(low, high).clip(-most, most), where=crowd.flocks & crowd.flies)
    return result
