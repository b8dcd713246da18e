"""The footprint guard: drive ahead in imagination, to find a free way and to brake in time."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import NamedTuple

from ...collision.chassis import Chassis, Pose
from ...maths.easing import clamp
from ..shot import CarSpec

# In wheelbases.
MARGIN = 0.045  # the guard lets nothing come nearer
STRIDE = 0.25
STRIDE_TIME = 0.16  # seconds, where that is farther
STEER_LAG = 0.2  # seconds: the wheels ease toward their target at 5 per second
ANGLES = (0.06, 0.13, 0.22, 0.35, 0.5, 0.7, 1.0)  # of full lock, tried either way

Policy = Callable[[Pose, float], float]  # from a pose, and the distance driven to it, to a steering angle


class Trial(NamedTuple):
    poses: list[Pose]  # a stride apart, starting with the present one
    stride: float
    free: float  # infinite if nothing was in the way
    met_scenery: bool = False


class Lookout:
    def __init__(self, chassis: Chassis, spec: CarSpec, is_in_the_way: Callable[[Pose, float, float], bool]) -> None:
        """`is_in_the_way` adds what is not scenery, given a pose, a margin and the seconds from now."""
        self.chassis, self.spec, self._is_in_the_way = chassis, spec, is_in_the_way
        self.margin = MARGIN * spec.footprint.wheelbase

    def drive(self, pose: Pose, steer: float, velocity: float, policy: Policy, reach: float, margin: float) -> Trial:
        """Follow a policy for `reach`. The sign of `velocity` is the gear."""
        wheelbase, speed = self.spec.footprint.wheelbase, abs(velocity)
        count = max(1, math.ceil(reach / max(STRIDE * wheelbase, min(STRIDE_TIME * speed, wheelbase / 2))))
        poses, stride = [pose], reach / count
        if margin <= self.margin and self.chassis.touches(pose, margin):
            margin = 0.1 * margin  # parked that close to something, it can still pull away
        for index in range(count):
            before = steer
            steer = steered(self.spec, steer, policy(pose, index * stride), stride / speed)
            curvature = math.tan((before + steer) / 2) / wheelbase
            ahead = self.chassis.roll(pose, math.copysign(stride, velocity), curvature)
            if ahead is None or self.chassis.touches(ahead, margin):
                return Trial(poses, stride, index * stride, met_scenery=True)
            if self._is_in_the_way(ahead, margin, (index + 1) * stride / speed):
                return Trial(poses, stride, index * stride)
            poses.append(pose := ahead)
        return Trial(poses, stride, math.inf)

    def nearest_free(
        self, pose: Pose, steer: float, velocity: float, wish: float, side: float, reach: float, margin: float
    ) -> tuple[float, Trial]:
        """The free angle nearest to the wish, or else the one that gets farthest. `side` is a bias to the left."""
        lock = self.spec.max_steer
        angles = [0.0] + [share * lock * sign for share in ANGLES for sign in (-1, 1)]
        angles.sort(key=lambda angle: abs(angle - wish) * (1 + 2 * abs(side) * ((angle - wish) * side < 0)))
        best = None
        for angle in angles:
            trial = self.drive(pose, steer, velocity, self.swerve(angle, reach), reach, margin)
            if best is None or trial.free > best[1].free + trial.stride:
                best = angle, trial
            if trial.free == math.inf:
                break
        assert best
        return best

    def swerve(self, angle: float, reach: float) -> Policy:
        """Hold an angle, then straighten out: nobody drives in a circle to get round something."""
        hold = min(reach / 2, 1.2 * self.spec.footprint.wheelbase / max(abs(math.tan(angle)), 1e-9))
        return lambda _, driven: angle if driven < hold else 0.0


def steered(spec: CarSpec, steer: float, target: float, dt: float) -> float:
    """The steering angle `dt` later."""
    change = (clamp(target, -spec.max_steer, spec.max_steer) - steer) * (1 - math.exp(-dt / STEER_LAG))
    return steer + clamp(change, -spec.steer_speed * dt, spec.steer_speed * dt)
