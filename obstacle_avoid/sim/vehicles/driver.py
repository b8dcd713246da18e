"""Avoid: from the line, the sensors and the guard's trials to a steering angle and a speed."""

from __future__ import annotations

import math
from itertools import accumulate, pairwise
from typing import NamedTuple

from ...collision.chassis import Pose
from ...maths.easing import clamp
from ...maths.vectors import TINY
from ..shot import CarSpec
from .lookout import Lookout, Policy, Trial
from .navigator import Navigator
from .sensors import Sensors, advise
from .traffic import Traffic

CRAWL = 0.8  # wheelbases per second, for tight spots and for reversing
WATCH_TIME = 3.5  # seconds ahead that traffic is watched for
SENSOR_AUTHORITY = 0.6  # of the grip, that the sensors may ask for


class Decision(NamedTuple):
    steer: float | None  # None to follow the line
    speed: float
    trial: Trial


class Driver:
    def __init__(
        self, spec: CarSpec, navigator: Navigator, sensors: Sensors, lookout: Lookout, traffic: Traffic
    ) -> None:
        self.spec, self.navigator, self.sensors, self.lookout, self.traffic = spec, navigator, sensors, lookout, traffic
        self.crawl = CRAWL * spec.footprint.wheelbase
        self.side = 0.0  # +1 while going round something by the left, -1 by the right
        self.room = math.inf  # the way that traffic leaves free

    def decide(self, pose: Pose, steer: float, speed: float, top_speed: float) -> Decision:
        spec = self.spec
        to_stop = 0.6 * speed**2 / spec.braking + 0.4 * speed + spec.footprint.wheelbase / 2
        to_watch = (
            WATCH_TIME * min(top_speed, speed + spec.acceleration * WATCH_TIME / 2) if self.traffic.hazards else 0
        )
        reach = min(
            max(to_stop, to_watch, 0.9 * spec.sensors.length), max(self.navigator.remaining, self.lookout.margin)
        )
        decision = self._choose_way(pose, steer, speed, reach)
        seconds = self.seconds_along(decision.trial, speed, min(top_speed, self.navigator.corner_speed()))
        self.room = self.traffic.room_ahead(
            decision.trial, seconds, max(spec.wall_distance / 2, 2 * self.lookout.margin)
        )
        return decision._replace(
            speed=min(decision.speed, stopping_speed(self.room - decision.trial.stride, 0.7 * spec.braking))
        )

    def seconds_along(self, trial: Trial, speed: float, top_speed: float) -> list[float]:
        """When the car will be at each pose of a trial, if it drives on."""
        limit, gain = max(top_speed, speed, self.crawl / 4), 1.6 * self.spec.acceleration * trial.stride
        speeds = (min(math.sqrt(speed**2 + gain * index), limit) for index in range(len(trial.poses)))
        return list(accumulate((2 * trial.stride / (a + b) for a, b in pairwise(speeds)), initial=0.0))

    def _choose_way(self, pose: Pose, steer: float, speed: float, reach: float) -> Decision:
        spec, navigator, lookout = self.spec, self.navigator, self.lookout
        pace = max(speed, self.crawl / 2)
        velocity, roomy = pace * navigator.leg.gear, max(spec.wall_distance / 2, lookout.margin)
        if navigator.is_planned:
            # A hit on something that the plan clears must not pull the car off it.
            trial = lookout.drive(pose, steer, velocity, navigator.pursuit(pace), reach, lookout.margin)
            if trial.free == math.inf or (trial.met_scenery and not self.side):
                self.side = 0.0
                return Decision(None, self.speed_for(trial), trial)

        guided = navigator.pursuit(pace)(pose, 0.0)
        wish, limit = self._heed(pose, guided, speed, navigator.remaining)
        for margin in (roomy, lookout.margin):
            policy: Policy = navigator.pursuit(pace) if wish is None else lookout.swerve(wish, reach)
            angle, trial = wish, lookout.drive(pose, steer, velocity, policy, reach, margin)
            if wish is None and (
                trial.free == math.inf or (trial.met_scenery and trial.free > 0.9 * spec.sensors.length)
            ):
                self.side = 0.0  # scenery beyond the sensors is only braked for, so that they choose the side
                break
            if trial.free < math.inf:
                wanted = guided if wish is None else wish
                angle, trial = lookout.nearest_free(pose, steer, velocity, wanted, self.side or -0.1, reach, margin)
                if trial.free == math.inf:
                    self.side = math.copysign(1, angle - wanted)
            if trial.free == math.inf:
                break
        return Decision(angle, min(limit, self.speed_for(trial)), trial)

    def speed_for(self, trial: Trial) -> float:
        """The speed from which the car can stop short of what ends a trial."""
        return stopping_speed(trial.free - trial.stride / 2, self.spec.braking)

    def _heed(self, pose: Pose, guided: float, speed: float, to_end: float) -> tuple[float | None, float]:
        """The angle that the sensors ask for, if any, and the speed that suits what they see."""
        spec, rays = self.spec, self.sensors.read(pose)
        echoes = [ray.echo if ray.echo and ray.echo.distance < to_end else None for ray in rays]
        centre = echoes[2]
        points_left = (
            centre is not None and centre.normal.y * math.cos(pose.yaw) > centre.normal.x * math.sin(pose.yaw) + 1e-3
        )
        left_angled, left, ahead, right, right_angled = map(bool, echoes)
        m, is_blocked = advise(left_angled, left, ahead, right, right_angled, points_left)
        if is_blocked:
            m = -self.side or 1.0
        if not m or self.navigator.leg.gear < 0:
            return None, math.inf
        if m * self.side > 0 and ahead:
            m = -m  # with something dead ahead, changing sides now would steer across it
        if abs(m) >= 1:
            self.side = self.side or -math.copysign(1, m)

        nearness = max(1 - echo.distance / ray.length for ray, echo in zip(rays, echoes) if echo)
        grip = math.atan(SENSOR_AUTHORITY * spec.cornering * spec.footprint.wheelbase / max(speed**2, TINY))
        target = clamp(-m * spec.max_steer, -grip, grip)
        nearest = min((echo.distance for echo in echoes[1:4] if echo), default=math.inf)
        return guided + (target - guided) * nearness, max(stopping_speed(nearest, spec.braking), self.crawl)


def stopping_speed(distance: float, braking: float) -> float:
    """Allows for a moment's delay, which also makes the last of a stop gentle."""
    delay = 0.3 * braking
    return math.sqrt(delay**2 + 1.6 * braking * max(distance, 0.0)) - delay
