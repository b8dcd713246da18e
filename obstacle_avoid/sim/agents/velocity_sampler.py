"""An agent that is heading for a car or for moving scenery takes the cheapest of some candidate velocities."""

from __future__ import annotations

from functools import cache

import numpy as np

from ...maths import ufuncs
from ...maths.arrays import Array
from ...maths.vectors import directions, leftward, lengths, normalize
from .clearances import Surroundings
from .crowd import Crowd, Kinematics
from .params import SamplerParams
from .threats import Intent, Threats, closest_approach
from .veering import wall_cost


class VelocitySampler:
    """For one avoidance tick. Unlike the walking model, it may also stop, sidestep from a stand, or flee."""

    def __init__(self, crowd: Crowd, now: Kinematics, intent: Intent, setting: Array, around: Surroundings) -> None:
        self.crowd, self.now, self.intent, self.setting, self.around = crowd, now, intent, setting, around
        self.params = crowd.params.sampler

    def candidates(self, index: int) -> Array:
        """The first is the preferred velocity."""
        preferred, pattern = self.intent.velocity[index], candidate_pattern(self.params, bool(self.crowd.flies[index]))
        speed = float(lengths(preferred))
        ahead = (preferred / speed if speed else self.now.facing()[index])[None]
        left = normalize(leftward(ahead))
        scale = max(speed, self.params.sidestep_speed * self.setting[index])
        return np.vstack([preferred, scale * pattern @ np.vstack([ahead, left, np.cross(ahead, left)])])

    def cost(self, index: int, candidates: Array, last: Array, threats: Threats) -> Array:
        """Of all but the obstacles. `last` is the change to the preferred velocity that was chosen before."""
        crowd, params, change = self.crowd, self.params, candidates - candidates[0]
        effort = (lengths(change) + params.change_cost * lengths(change - last)) / crowd.max_speed[index]
        leftness = np.cross(normalize(candidates[0]), candidates)[:, 2] / crowd.max_speed[index]
        cost = effort + params.side_cost * np.maximum(-crowd.side[index] * leftness, 0)
        cost += wall_cost(crowd, candidates[None], np.array([index]), self.around)[0]
        own = threats.subset(np.arange(*threats.me.searchsorted([index, index + 1])))
        miss, closing = closest_approach(own, candidates[None, :, : crowd.dimensions])
        danger = (miss < own.span[:, None]) * closing / own.distance[:, None]  # about 1 over the time to collision
        return cost + params.collision_cost * danger.max(axis=0, initial=0)


@cache
def candidate_pattern(params: SamplerParams, with_climbs: bool) -> Array:
    """The other candidates, for a preferred velocity of (1, 0, 0)."""
    sideways = [(side * angle, share) for angle, share in params.either_side for side in (-1, 1)]
    degrees, shares = np.array([*params.straight, *sideways]).T
    yaw, pitch = np.radians(degrees), np.radians(params.climbs if with_climbs else ())
    level = directions(yaw) * shares[:, None]
    return np.vstack([level, np.column_stack([ufuncs.cos(pitch), 0 * pitch, ufuncs.sin(pitch)])])
