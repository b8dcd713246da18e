"""One step for one car, phase by phase. It moves as a bicycle does, about its rear axle."""

from __future__ import annotations

import math
from collections.abc import Callable

import numpy as np

from ...collision.chassis import Chassis, Pose
from ...maths.arrays import Array
from ...maths.easing import clamp, eased
from ...maths.vectors import TINY
from ..forecast import Forecast
from ..hazards import Hazard
from ..motion import CarMotion
from ..progress import Progress
from ..rates import frames_per_thought
from ..shot import CarSpec, Shot
from .driver import Decision, Driver, stopping_speed
from .lookout import STRIDE, Lookout, steered
from .navigator import Navigator
from .roadway import Roadway
from .sensors import Ray, Sensors
from .suspension import Suspension
from .traffic import Traffic

PEDAL_LAG = 0.2  # seconds
EMERGENCY = 1.8  # times the set braking
ARRIVAL = 0.04  # wheelbases from the end of a leg
RETRIES = 3
RETRY_AFTER = 0.6  # seconds at a standstill
BACK_UP = 1.5  # wheelbases


class Car:
    def __init__(self, shot: Shot, spec: CarSpec, locate: Callable[[str], Array]) -> None:
        self.spec, self.dt = spec, 1 / shot.fps
        # Cars think on different frames, after the agents', which keeps a preview's pace even.
        self._turn = 1 + shot.cars.index(spec)
        terrain = shot.scenery.terrain(spec.max_slope)
        self.chassis = Chassis(terrain, spec.footprint)
        x, y, z = spec.position.tolist()
        self.pose = self.chassis.stand(x, y, z, spec.yaw)
        self.velocity = spec.start_speed  # negative in reverse
        self.steer = self.braking = 0.0
        self.traffic = Traffic(self.chassis, spec, shot.fps)
        self.lookout = Lookout(self.chassis, spec, self.traffic.is_in_the_way)
        self.navigator = Navigator(shot, Roadway(self.chassis, spec, self._is_occupied), self.pose, locate)
        self.velocity = min(self.velocity, self.navigator.top_speed(0))
        self.sensors = Sensors(terrain, spec.sensors, self.traffic.echo)
        self.driver = Driver(spec, self.navigator, self.sensors, self.lookout, self.traffic)
        self.suspension = Suspension(terrain, spec, self.pose, self.lookout.margin, shot.gravity)
        self.progress = Progress(np.array([spec.footprint.wheelbase / 4]), self.dt)
        self.least_clearance = self.clearance_limit = 2 * spec.footprint.length
        self._period = frames_per_thought(shot.fps)
        self._decision: Decision | None = None
        self._standing = self._to_back_up = 0.0
        self._retries, self._retried_at = 0, math.inf
        if surface := self.chassis.touched(self.pose):
            self.progress.note_contact(0, 0, terrain.name_near(surface, self.pose[:3]))

    def thinks_on(self, frame: int) -> bool:
        return frame % self._period == self._turn % self._period or self._decision is None

    def step(self, frame: int, hazards: list[Hazard]) -> None:
        """Go from `frame` to the next."""
        thinks, top_speed = self.thinks_on(frame), self.navigator.top_speed(frame)
        self.traffic.observe(frame, hazards, thinks)
        self._guide(frame, top_speed, thinks)
        steer, velocity = self._back_up() if self._to_back_up > 0 else self._avoid(thinks, top_speed)
        self._move(steer, clamp(velocity, -top_speed, top_speed))
        self._notice_standstill(top_speed)
        # A car that moves has just been checked by the guard.
        if not self.velocity and (toucher := self.traffic.toucher(self.pose, 0.0, frame + 1)):
            self.progress.note_contact(0, frame + 1, toucher.name)
        if self.velocity or not frame:
            self.least_clearance = self.chassis.clearance(self.pose, self.least_clearance)

    def forecast(self, frame: int, has_right_of_way: bool) -> Forecast:
        """Where others can expect the car, given that it is at its pose on `frame`.

        Without right of way, it claims only the ground that it needs to stop on.
        """
        speed, decision = abs(self.velocity), self._decision
        poses, seconds = [self.pose], [0.0]
        if decision and not self.progress.arrived[0] and (top_speed := self.navigator.top_speed(frame)):
            claim = self.driver.room if has_right_of_way else min(self.driver.room, 0.6 * speed**2 / self.spec.braking)
            driven = math.dist(decision.trial.poses[0][:2], self.pose[:2])
            trial = decision.trial
            kept = [pose for index, pose in enumerate(trial.poses) if driven < index * trial.stride <= claim + driven]
            poses = [self.pose, *kept]
            seconds = self.driver.seconds_along(
                trial._replace(poses=poses), speed, top_speed if has_right_of_way else 0.0
            )
        is_parked = bool(self.progress.arrived[0]) or (not speed and self._retries >= RETRIES)
        frames = [frame + moment / self.dt for moment in seconds]
        return Forecast(self.spec.name, self.spec.footprint, frames, [pose[:4] for pose in poses], is_parked)

    def record(self, motion: CarMotion, frame: int) -> None:
        motion.matrix[frame], motion.yaw[frame] = self.pose.matrix(), self.pose.yaw
        motion.speed[frame], motion.steer[frame], motion.braking[frame] = self.velocity, self.steer, self.braking
        motion.body[frame], motion.wheels[frame] = self.suspension.shown_body(), self.suspension.wheels

    def rays(self) -> list[Ray]:
        return self.sensors.read(self.pose)

    def _guide(self, frame: int, top_speed: float, thinks: bool) -> None:
        navigator = self.navigator
        self.progress.excuse(0, navigator.update(self.pose, -1 if self.velocity < 0 else 1, frame))
        is_at_end = navigator.remaining < 2 * ARRIVAL * self.spec.footprint.wheelbase and not self.velocity
        if is_at_end and len(navigator.legs) > 1:
            navigator.next_leg()
            self._decision, is_at_end = None, False
        self.progress.arrived[0] = has_arrived = is_at_end and navigator.has_end
        self.progress.unreachable[0] = navigator.is_unreachable
        if thinks or has_arrived:
            is_waiting = top_speed <= 0.05 * self.spec.top_speed
            self.progress.update(frame, np.array([navigator.total_remaining]), np.array([is_waiting]))

    def _avoid(self, thinks: bool, top_speed: float) -> tuple[float, float]:
        """The steering angle and the velocity to aim for."""
        spec, navigator, speed = self.spec, self.navigator, abs(self.velocity)
        to_end = navigator.remaining - ARRIVAL * spec.footprint.wheelbase
        if to_end <= 0 or self.progress.arrived[0]:
            return self.steer, 0.0
        if thinks:
            self._decision = self.driver.decide(self.pose, self.steer, speed, top_speed)
        if self._decision is None:  # the leg has only just changed
            return self.steer, 0.0
        steer = self._decision.steer
        if steer is None:
            steer = navigator.pursuit(speed)(self.pose, 0.0)
        steer = clamp(steer, -spec.max_steer, spec.max_steer)
        limit = min(
            self._decision.speed,
            navigator.corner_speed(),
            math.sqrt(spec.cornering * spec.footprint.wheelbase / max(abs(math.tan(steer)), 1e-9)),
            stopping_speed(to_end, 0.7 * spec.braking) + 0.05 * self.driver.crawl,
            self.driver.crawl / 2 if navigator.leg.gear < 0 else math.inf,
        )
        if speed < self.driver.crawl and navigator.is_planned:
            limit *= clamp(1.3 - 2 * abs(steer - self.steer) / spec.max_steer, 0, 1)  # wait for the wheels to turn
        return steer, limit * navigator.leg.gear

    def _back_up(self) -> tuple[float, float]:
        """Reverse so that the nose swings toward the side to be tried next."""
        steer, lookout = -(self.driver.side or -1) * self.spec.max_steer * 0.7, self.lookout
        trial = lookout.drive(
            self.pose, self.steer, -self.driver.crawl, lambda *_: steer, self._to_back_up, lookout.margin
        )
        speed = min(
            self.driver.speed_for(trial), stopping_speed(self._to_back_up, self.spec.braking), self.driver.crawl
        )
        self._to_back_up -= abs(self.velocity) * self.dt
        if speed < 0.1 * self.driver.crawl:
            self._to_back_up, self._decision = 0.0, None
        return steer, -speed

    def _move(self, steer: float, velocity: float) -> None:
        spec, dt, before = self.spec, self.dt, self.velocity
        if velocity * before < 0:
            velocity = 0.0  # stop before changing gear
        change = (abs(velocity) - abs(before)) * eased(dt, PEDAL_LAG)
        is_late = abs(before) - abs(velocity) > 3 * PEDAL_LAG * spec.braking
        speed = abs(before) + clamp(change, -spec.braking * dt * (EMERGENCY if is_late else 1), spec.acceleration * dt)
        if abs(velocity) < 0.02 * self.driver.crawl > speed / 2:
            speed = 0.0  # easing alone would creep for ever
        grip = math.atan(1.2 * spec.cornering * spec.footprint.wheelbase / max(speed**2, TINY))
        turned = steered(spec, self.steer, clamp(steer, -grip, grip), dt)
        curvature = math.tan((self.steer + turned) / 2) / spec.footprint.wheelbase

        velocity = math.copysign(speed, before or velocity)
        if not self._roll((before + velocity) / 2 * dt, curvature):
            velocity, self._decision = 0.0, None
        self.velocity, self.steer = velocity, turned
        self.braking = clamp((abs(before) - abs(velocity)) / dt / spec.braking, 0, 1)
        self.suspension.place_wheels(self.pose, self.steer)
        self.suspension.ride(self.pose, (velocity - before) / dt, velocity**2 * curvature, dt)

    def _roll(self, distance: float, curvature: float) -> bool:
        """The last word: go as far along the arc as is free, and say whether that was all of it."""
        count = math.ceil(abs(distance) / (STRIDE * self.spec.footprint.wheelbase))
        margin = 0.8 * self.lookout.margin
        for _ in range(count):
            ahead = self.chassis.roll(self.pose, distance / count, curvature)
            if ahead is None or (self._meets(ahead, margin) and not self._is_leaving(ahead)):
                return False
            self.pose = ahead
        return True

    def _meets(self, pose: Pose, margin: float) -> bool:
        return self.chassis.touches(pose, margin) or bool(self.traffic.toucher(pose, margin, self.traffic.frame + 1))

    def _is_leaving(self, ahead: Pose) -> bool:
        """A car that is within the margin of something already may still move, so long as it touches nothing."""
        return self._meets(self.pose, self.lookout.margin * 0.8) and not self._meets(ahead, 0.0)

    def _is_occupied(self, pose: Pose, margin: float) -> bool:
        return self.chassis.touches(pose, margin) or self.traffic.is_in_the_way(pose, margin, 0.0)

    def _notice_standstill(self, top_speed: float) -> None:
        is_stuck = not self.velocity and top_speed > 0 and not self.progress.arrived[0] and self.driver.room == math.inf
        self._standing = self._standing + self.dt if is_stuck else 0.0
        if self._standing < RETRY_AFTER + 2 * self.spec.max_steer / self.spec.steer_speed:
            return
        self._standing, remaining = 0.0, self.navigator.total_remaining
        if remaining < self._retried_at - self.spec.footprint.length:
            self._retries, self._retried_at = 0, remaining
        if self._retries == RETRIES:
            return
        self._retries += 1
        if self.navigator.is_planned:
            self.navigator.give_up_line(self.pose)
            self.progress.rebase(0)
            self.driver.side, self._decision = 0.0, None
        else:
            self._to_back_up = BACK_UP * self.spec.footprint.wheelbase
